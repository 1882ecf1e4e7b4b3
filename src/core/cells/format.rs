//! The bake file, as `docs/baking.md` lays it out. Every version that was released must stay readable.

use fixedbitset::FixedBitSet;
use glam::{DVec3, UVec3, Vec3};

use super::Bake;
use super::error::BakeError;
use super::grid::Grid;
use super::record::{Reader, write_number};
use crate::core::bounds::Aabb;
use crate::core::rooms::block::Block;

const MAGIC: [u8; 8] = *b"OCCLUXBK";
/// The version that is written. The earlier ones differ only in what [`read_origin`] reads.
const VERSION: u32 = 3;
/// The magic, the version and the length.
const HEADER: usize = 20;
const CHECKSUM: usize = 4;
const SOLID: usize = 48;

impl Bake {
    /// The bake as a file holds it. The same bake always gives the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 8]].concat();
        bytes.extend(self.origin.to_array().into_iter().flat_map(f64::to_le_bytes));
        bytes.extend(self.fingerprint.into_iter().flat_map(u64::to_le_bytes));
        let Grid { region, cell_size, margin, counts } = self.grid;
        let floats = |vector: Vec3| vector.to_array().into_iter().flat_map(f32::to_le_bytes);
        bytes.extend([region.min, region.max].into_iter().flat_map(floats));
        bytes.extend([cell_size, margin].into_iter().flat_map(f32::to_le_bytes));
        let counts = [counts.x, counts.y, counts.z, self.order.len() as u32, self.solids.len() as u32];
        bytes.extend(counts.into_iter().flat_map(u32::to_le_bytes));
        for solid in &self.solids {
            bytes.extend(
                [solid.center, solid.half, solid.axes.x_axis, solid.axes.y_axis].into_iter().flat_map(floats),
            );
        }
        self.order.iter().for_each(|&instance| write_number(&mut bytes, instance));
        bytes.extend(&self.records);
        let length = (bytes.len() + CHECKSUM) as u64;
        bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote, in this or an earlier release. It takes at most six times
    /// the memory of `bytes`, whatever they claim. [`verify`](crate::bake::verify) tells whether the
    /// bake fits a scene.
    ///
    /// # Errors
    /// If the bytes are not a bake, are from a later release, or are truncated or damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BakeError> {
        let (version, mut body) = unwrap(bytes)?;
        let damaged = BakeError::Damaged;
        let origin = read_origin(&mut body, version).ok_or(damaged("its origin is impossible"))?;
        let (fingerprint, grid, [instances, solids]) =
            read_head(&mut body).ok_or(damaged("its header is incomplete"))?;
        let sized =
            grid.cell_size.is_normal() && grid.cell_size > 0.0 && (0.0..f32::MAX).contains(&grid.margin);
        if !sized || grid.region.validate().is_err() || !(1..=u32::MAX.into()).contains(&grid.len()) {
            return Err(damaged("its grid is impossible"));
        }
        // Checked before anything is allocated: an instance takes a byte at least, and a cell two.
        if u64::from(instances) + u64::from(solids) * SOLID as u64 + 2 * grid.len() > body.0.len() as u64 {
            return Err(damaged("it counts more than it holds"));
        }
        let solids: Option<Vec<Block>> = (0..solids).map(|_| read_solid(&mut body)).collect();
        let solids = solids.ok_or(damaged("one of its solids is not a box"))?;
        let order = read_order(&mut body, instances).ok_or(damaged("it does not list each instance once"))?;
        let records = body.0;
        let mut starts = Vec::with_capacity(grid.len() as usize);
        for _ in 0..grid.len() {
            starts.push(records.len() - body.0.len());
            body.check_record(solids.len(), order.len())
                .ok_or(damaged("a cell refers to what is not there"))?;
        }
        if !body.0.is_empty() {
            return Err(damaged("it holds more than it counts"));
        }
        Ok(Self { fingerprint, origin, grid, order, solids, records: records.to_vec(), starts })
    }
}

/// Checks the magic, version, length and checksum, and gives the version and what lies between them.
fn unwrap(bytes: &[u8]) -> Result<(u32, Reader<'_>), BakeError> {
    if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(BakeError::NotABake);
    }
    let found = bytes.len() as u64;
    let short = || BakeError::Truncated { found, expected: (HEADER + CHECKSUM) as u64 };
    let (checked, checksum) = bytes.split_last_chunk::<CHECKSUM>().ok_or_else(short)?;
    let mut reader = Reader(checked.get(MAGIC.len()..).ok_or_else(short)?);
    let version = u32::from_le_bytes(reader.take().ok_or_else(short)?);
    if !(1..=VERSION).contains(&version) {
        return Err(BakeError::Version(version));
    }
    let expected = u64::from_le_bytes(reader.take().ok_or_else(short)?);
    if found < expected {
        Err(BakeError::Truncated { found, expected })
    } else if found > expected {
        Err(BakeError::Damaged("it is longer than it says"))
    } else if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) {
        Err(BakeError::Damaged("its checksum does not match"))
    } else {
        Ok((version, reader))
    }
}

fn read_origin(body: &mut Reader, version: u32) -> Option<DVec3> {
    if version == 1 {
        return Some(DVec3::ZERO);
    }
    let origin = DVec3::from([body.take()?, body.take()?, body.take()?].map(f64::from_le_bytes));
    if version == 2 {
        // The fingerprints of the scene rounded to its file's coordinates, which no model now is.
        body.take::<24>()?;
    }
    origin.is_finite().then_some(origin)
}

fn read_head(body: &mut Reader) -> Option<([u64; 3], Grid, [u32; 2])> {
    let fingerprint = [body.take()?, body.take()?, body.take()?].map(u64::from_le_bytes);
    let region = Aabb::new(read_vector(body)?, read_vector(body)?);
    let [cell_size, margin] = [body.take()?, body.take()?].map(f32::from_le_bytes);
    let counts = UVec3::from([body.take()?, body.take()?, body.take()?].map(u32::from_le_bytes));
    let lengths = [body.take()?, body.take()?].map(u32::from_le_bytes);
    Some((fingerprint, Grid { region, cell_size, margin, counts }, lengths))
}

fn read_vector(body: &mut Reader) -> Option<Vec3> {
    Some(Vec3::from([body.take()?, body.take()?, body.take()?].map(f32::from_le_bytes)))
}

fn read_solid(body: &mut Reader) -> Option<Block> {
    let [center, half, x, y] =
        [read_vector(body)?, read_vector(body)?, read_vector(body)?, read_vector(body)?];
    let solid = Block { half, ..Block::frame(center, x, y) };
    let square = x.is_normalized() && y.is_normalized() && x.dot(y).abs() < 1e-3;
    (square && center.is_finite() && half.is_finite() && half.min_element() >= 0.0).then_some(solid)
}

fn read_order(body: &mut Reader, instances: u32) -> Option<Vec<u32>> {
    let mut listed = FixedBitSet::with_capacity(instances as usize);
    let mut order = Vec::with_capacity(listed.len());
    for _ in 0..instances {
        let instance = body.number()?;
        if instance >= instances || listed.put(instance as usize) {
            return None;
        }
        order.push(instance);
    }
    Some(order)
}
