//! Stored levels of detail, as `docs/detail.md` lays them out. Every version that was released must stay readable.

use glam::Vec3;

use super::MOST_PRIMITIVES;
use super::detail::{Detail, Deviation, Origin, Patch};
use crate::core::error::Error;

const MAGIC: [u8; 8] = *b"OCCLUXLD";
const VERSION: u32 = 1;

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the stored levels of detail {cause}"))
}

fn mesh_words(origin: &Origin) -> [u32; 3] {
    [origin.vertices as u32, origin.triangles as u32, origin.checksum]
}

impl Detail {
    /// The levels as a file holds them. The mesh is not in it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words = vec![VERSION];
        words.extend(mesh_words(&self.origin));
        words.push(self.clusters.parts.len() as u32);
        for patches in self.parts() {
            words.push(patches.len() as u32);
            for Patch { triangles, level, own, coarser, .. } in patches {
                words.extend(bytemuck::cast::<_, [u32; 14]>([own, coarser]));
                words.extend([level.into(), triangles.len() as u32]);
                words.extend(triangles.as_flattened());
            }
        }
        let mut bytes: Vec<_> =
            MAGIC.into_iter().chain(words.into_iter().flat_map(u32::to_le_bytes)).collect();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote, in this or an earlier release, for the mesh with these positions and
    /// indices. It needs no Cargo feature.
    ///
    /// # Errors
    /// If the bytes are something else, are from a later release, are cut short or damaged, or were made
    /// from another mesh.
    pub fn from_bytes(bytes: &[u8], positions: &[Vec3], indices: &[u32]) -> Result<Self, Error> {
        let rest = bytes.strip_prefix(&MAGIC).ok_or_else(|| refusal("do not start as Occlux's do"))?;
        let mut words = rest.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        if let Some(version) = words.next().filter(|&version| version != VERSION) {
            return Err(refusal(format_args!("are version {version}, and this release reads {VERSION}")));
        }
        if !rest.len().is_multiple_of(4)
            || words.next_back() != Some(crc32fast::hash(&bytes[..bytes.len() - 4]))
        {
            return Err(refusal("are cut short or damaged: their checksum does not match"));
        }
        let origin = Origin::of(positions, indices);
        if take(&mut words) != Some(mesh_words(&origin)) {
            return Err(refusal("were made from another mesh"));
        }
        let parts = read_parts(&mut words, positions).filter(|_| words.next().is_none());
        let parts = parts.ok_or_else(|| refusal("are damaged: a cluster is impossible"))?;
        Ok(Self::assemble(positions, origin, &parts.iter().map(Vec::as_slice).collect::<Vec<_>>()))
    }
}

fn take<const N: usize>(words: &mut impl Iterator<Item = u32>) -> Option<[u32; N]> {
    let mut taken = [0; N];
    taken.iter_mut().try_for_each(|word| words.next().map(|next| *word = next))?;
    Some(taken)
}

fn read_parts(words: &mut impl Iterator<Item = u32>, positions: &[Vec3]) -> Option<Vec<Vec<Patch>>> {
    let parts = words.next().filter(|&count| count > 0)?;
    let read_part = |_| {
        let count = words.next().filter(|count| (1..=u16::MAX.into()).contains(count))?;
        let patches: Vec<_> = (0..count).map(|_| read_patch(words, positions)).collect::<Option<_>>()?;
        patches.is_sorted_by(|a, b| a.coarser.error >= b.coarser.error).then_some(patches)
    };
    (0..parts).map(read_part).collect()
}

fn read_patch(words: &mut impl Iterator<Item = u32>, positions: &[Vec3]) -> Option<Patch> {
    let numbers = take::<14>(words).filter(|all| all.iter().all(|&bits| f32::from_bits(bits).is_finite()))?;
    let ([own, coarser], [level, count]): ([Deviation; 2], _) = (bytemuck::cast(numbers), take(words)?);
    let is_vertex = |&index: &u32| positions.get(index as usize).is_some_and(|position| position.is_finite());
    let is_possible =
        (1..=MOST_PRIMITIVES as u32).contains(&count) && (0.0..coarser.error).contains(&own.error);
    is_possible.then_some(())?;
    let triangles = (0..count).map(|_| take(words).filter(|corners| corners.iter().all(is_vertex)));
    Some(Patch {
        triangles: triangles.collect::<Option<_>>()?,
        level: level.try_into().ok()?,
        own,
        coarser,
        kept: 1.0,
    })
}
