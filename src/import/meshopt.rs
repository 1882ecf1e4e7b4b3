//! Buffer views under `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::{cast_slice, cast_slice_mut};

use super::error::{Fault, Result, quoted, refuse};
use super::limits::Budget;
use super::schema::Meshopt;

/// The codec spends at least two bits on each byte lane of a block of 256 vertices.
const BEST_RATIO: u64 = 1024;

/// The codec asserts its preconditions, so each is checked here first.
pub(super) fn decode(view: &Meshopt, source: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let (count, stride) = (view.count.index(), view.byte_stride.index());
    let size = view.count.wide() * view.byte_stride.wide();
    if size > source.len() as u64 * BEST_RATIO {
        refuse!("{} bytes cannot hold {count} elements of {stride} bytes", source.len());
    }
    budget.spend(size)?;
    let indices = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            let mut words = vertices(source, count, stride / 4).map_err(damaged)?;
            unfilter(&mut words, view.filter.as_deref().unwrap_or("NONE"), stride)?;
            return Ok(cast_slice(&words).to_vec());
        }
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
            ::meshopt::decode_index_buffer::<u32>(source, count)
        }
        ("INDICES", 2 | 4) => ::meshopt::decode_index_sequence::<u32>(source, count),
        (mode, _) => {
            refuse!("the mode {} does not go with a count of {count} and a stride of {stride}", quoted(mode))
        }
    };
    Ok(indices
        .map_err(damaged)?
        .iter()
        .flat_map(|index| index.to_le_bytes().into_iter().take(stride))
        .collect())
}

fn damaged(error: ::meshopt::Error) -> Fault {
    Fault::invalid(format_args!("the compressed data is damaged ({error})"))
}

fn unfilter(words: &mut [u32], filter: &str, stride: usize) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => ::meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => ::meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => ::meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => ::meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => ::meshopt::decode_filter_color::<i8>(cast_slice_mut(words)),
        ("COLOR", 8) => ::meshopt::decode_filter_color::<i16>(cast_slice_mut(words)),
        _ => refuse!("the filter {} does not go with a stride of {stride}", quoted(filter)),
    }
    Ok(())
}

/// The safe binding takes the stride from a type, so there is one for each of the 64 strides.
fn vertices(source: &[u8], count: usize, words: usize) -> ::meshopt::Result<Vec<u32>> {
    #[derive(Clone)]
    #[repr(transparent)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    fn sized<const WORDS: usize>(source: &[u8], count: usize) -> ::meshopt::Result<Vec<u32>> {
        let vertices = ::meshopt::decode_vertex_buffer::<Vertex<WORDS>>(source, count)?;
        Ok(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
    }

    macro_rules! decoders {
        ($($words:literal)*) => { [$(sized::<$words>),*] };
    }
    let decoders = decoders!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    );
    decoders[words - 1](source, count)
}
