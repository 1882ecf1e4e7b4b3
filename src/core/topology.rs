//! How indices make primitives.

use glam::Vec3;

use super::error::Error;

/// What a mesh's indices describe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Topology {
    /// Three indices for each triangle, counter-clockwise from the front.
    #[default]
    Triangles,
    /// Two indices for each line.
    Lines,
    /// One index for each point.
    Points,
}

impl Topology {
    /// Indices in each primitive.
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }

    /// Refuses indices that do not make whole primitives of these positions.
    pub(crate) fn validate(self, positions: &[Vec3], indices: &[u32]) -> Result<(), Error> {
        if indices.is_empty() || !indices.len().is_multiple_of(self.corners()) {
            return Err(Error::Invalid(format!("{} indices do not make whole {self:?}", indices.len())));
        }
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return Err(Error::OutOfRange {
                what: "vertex",
                index: index.into(),
                len: positions.len() as u64,
            });
        }
        if !positions.iter().all(|position| position.is_finite()) {
            return Err(Error::NotFinite("a vertex position"));
        }
        Ok(())
    }
}
