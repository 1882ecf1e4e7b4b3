//! All that the scene tells the two *emitters*, which turn the visible set into draws in a fixed order.

use super::records::batches::Batches;
use super::scene::rows::{Member, PartRow};
use super::shadows::bins::CasterBins;
use super::shape::{Caster, Content};
use super::stream::tables::StreamTables;
use crate::core::error::Error;
use crate::gpu::NONE;
use crate::gpu::table::{Table, Uploader};

/// Each call goes to both, and each takes only the parts whose [`Content`] is its own.
pub(crate) struct Emitters {
    pub(crate) records: Batches,
    pub(crate) stream: StreamTables,
    pub(crate) caster_bins: CasterBins,
}

impl Emitters {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            records: Batches::new(device),
            stream: StreamTables::new(device),
            caster_bins: CasterBins::new(),
        }
    }

    /// A new instance set has this part. Fills in what the emitters keep in its row.
    pub(crate) fn add_part(
        &mut self,
        set: u32,
        mirrored: bool,
        part: u32,
        row: &mut PartRow,
        content: &Content,
    ) {
        self.records.add_part(set, mirrored, part, content);
        row.errors = self.stream.errors_of(content).unwrap_or(NONE);
    }

    /// Tells the row of a new part which clusters cast its shadow.
    pub(crate) fn add_caster(&self, row: &mut PartRow, content: &Content, caster: &Caster) {
        let Some((headers, clusters)) = self.stream.casting_clusters(content, caster) else { return };
        (row.caster_headers, row.caster_clusters_and_bin) =
            (headers, self.caster_bins.index_of(caster.bin) << 16 | clusters);
    }

    /// An instance has joined a set, at this place in it.
    pub(crate) fn add_instance(&mut self, set: u32, place: u32) {
        self.records.reserve_rank(set, place);
    }

    /// The last instance has left a set.
    pub(crate) fn remove_set(&mut self, set: u32) {
        self.records.remove_set(set);
    }

    /// A member is shown. It comes with its instance's place in the set as its rank, which is what the records go
    /// by. The stream gives it another.
    pub(crate) fn add_member(&mut self, member: &mut Member, part: &PartRow, content: &Content) {
        member.rank = self.stream.add_member(*member, part, content).unwrap_or(member.rank);
    }

    pub(crate) fn remove_member(&mut self, member: Member, part: &PartRow, content: &Content) {
        self.stream.remove_member(member, part, content);
    }

    /// Uploads their tables. This may edit `parts`, so flush that afterwards.
    pub(crate) fn flush(
        &mut self,
        uploader: &mut Uploader<'_>,
        parts: &mut Table<PartRow>,
    ) -> Result<(), Error> {
        self.records.lay_out(parts);
        self.records.flush(uploader)?;
        self.stream.flush(uploader)
    }
}
