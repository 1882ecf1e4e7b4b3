//! Primitives under `KHR_draco_mesh_compression`.

use std::ops::RangeInclusive;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

use super::accessor::{Elements, Format};
use super::buffers::Buffers;
use super::error::{ErrorKind, Fault, Result, refuse};
use super::limits::{INDICES, VERTICES};
use super::schema::{Accessor, Draco, Int};

/// A decompressed primitive.
pub(super) struct Decoded(draco_core::Mesh);

impl Decoded {
    /// `indices` is the count that the file declares and that the limits have admitted. The stream
    /// may not have many more: exporters' counts are often a little off, but a bomb's are far off.
    pub fn new(draco: &Draco, indices: u64, buffers: &Buffers<'_>) -> Result<Self> {
        let faces = (indices + 1024).min(INDICES.most() / 3);
        let limits = DecodeLimits::default()
            .with_max_faces(faces)
            .with_max_points((faces * 3).min(VERTICES.most()))
            .with_max_decoded_bytes(buffers.budget.left().min(faces * 3 * 256));
        let mut source = DecoderBuffer::new(buffers.view(draco.buffer_view)?.0).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| match error.kind() {
            draco_core::ErrorKind::LimitExceeded => Fault::new(
                ErrorKind::Limit,
                format_args!("it holds far more than its accessors say ({error})"),
            ),
            _ => Fault::invalid(format_args!("the compressed data is damaged ({error})")),
        })?;
        VERTICES.check(mesh.num_points() as u64)?;
        let values: usize =
            (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data_size()).sum();
        buffers.budget.spend(values as u64 + mesh.num_faces() as u64 * 12)?;
        Ok(Self(mesh))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute with this id in the stream, read as its accessor says.
    pub fn attribute(
        &self,
        id: Int,
        accessor: &Accessor,
        widths: RangeInclusive<usize>,
        buffers: &Buffers<'_>,
    ) -> Result<Elements<'static>> {
        let format = Format::new(accessor, widths)?;
        let Some(attribute) = self.0.attribute_by_unique_id(id.0) else {
            refuse!("the Draco data has no attribute {id}");
        };
        if usize::from(attribute.num_components()) != format.width {
            refuse!("the Draco data has {} components, not {}", attribute.num_components(), format.width);
        }
        buffers.budget.spend(self.0.num_points() as u64 * format.width as u64 * 4)?;
        let stored = attribute.read_f32s(self.0.num_points(), format.width);
        Ok(Elements::from_floats(stored.into_iter().map(|number| format.value(number)), format.width))
    }
}
