//! Typed arrays over buffer views.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use glam::Vec4;

use super::buffers::Buffers;
use super::error::{At, Result, quoted, refuse};
use super::limits::{UNBACKED, reserved};
use super::schema::{Accessor, Int, SparsePart};

/// The type of one number, with glTF's code for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    fn new(code: Int) -> Result<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        match all.into_iter().find(|&component| component as u32 == code.0) {
            Some(component) => Ok(component),
            None => refuse!("{code} is not a componentType"),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The number that stands for 1 when normalised.
    fn one(self) -> f32 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 => u32::MAX as f32,
            Self::F32 => 1.0,
        }
    }
}

/// How the numbers of one element are stored.
#[derive(Clone, Copy)]
pub(super) struct Format {
    component: Component,
    pub width: usize,
    normalized: bool,
}

impl Format {
    /// The accessor's format, if its elements have one of the wanted widths. 16 is a matrix.
    pub fn new(accessor: &Accessor, widths: RangeInclusive<usize>) -> Result<Self> {
        let wanted = TYPES.get(widths.start() - 1..*widths.end()).unwrap_or(&["MAT4"]);
        let Some(offset) = wanted.iter().position(|name| **name == *accessor.r#type) else {
            refuse!("its type is {}, but must be {}", quoted(&accessor.r#type), wanted.join(" or "));
        };
        let component = Component::new(accessor.component_type)?;
        let normalized = accessor.normalized && component != Component::F32;
        Ok(Self { component, width: widths.start() + offset, normalized })
    }

    /// What a stored number stands for.
    pub fn value(self, stored: f32) -> f32 {
        if self.normalized { (stored / self.component.one()).max(-1.0) } else { stored }
    }

    fn size(self) -> usize {
        self.component.size() * self.width
    }
}

/// glTF's names for elements of one to four numbers.
pub(crate) const TYPES: [&str; 4] = ["SCALAR", "VEC2", "VEC3", "VEC4"];

/// An array whose every element is known to lie inside `bytes`.
pub(super) struct Elements<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    format: Format,
    pub count: usize,
}

impl<'a> Elements<'a> {
    pub fn from_floats(values: impl Iterator<Item = f32>, width: usize) -> Self {
        let bytes: Vec<u8> = values.flat_map(f32::to_le_bytes).collect();
        let format = Format { component: Component::F32, width, normalized: false };
        Self { count: bytes.len() / format.size(), bytes: bytes.into(), stride: format.size(), format }
    }

    /// An element, with the numbers that it lacks set to 1.
    pub fn vector(&self, index: usize) -> Vec4 {
        let mut vector = Vec4::ONE;
        self.numbers(index).enumerate().for_each(|(lane, number)| vector[lane] = number);
        vector
    }

    /// The numbers of an element.
    pub fn numbers(&self, index: usize) -> impl Iterator<Item = f32> {
        self.raw(index).chunks_exact(self.format.component.size()).map(unsigned).map(|bits| {
            self.format.value(match self.format.component {
                Component::I8 => (bits as i8).into(),
                Component::I16 => (bits as i16).into(),
                Component::F32 => f32::from_bits(bits),
                Component::U8 | Component::U16 | Component::U32 => bits as f32,
            })
        })
    }

    /// The elements of a scalar array, as indices.
    pub fn indices(&self) -> Result<impl ExactSizeIterator<Item = u32>> {
        if !matches!(self.format.component, Component::U8 | Component::U16 | Component::U32) {
            refuse!("componentType {} is not an unsigned integer", self.format.component as u32);
        }
        Ok((0..self.count).map(|index| unsigned(self.raw(index))))
    }

    fn raw(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.format.size()]
    }
}

fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

impl Buffers<'_> {
    /// An accessor whose elements must have one of the given widths.
    pub fn accessor(&self, index: Int, widths: RangeInclusive<usize>) -> Result<Elements<'_>> {
        let accessor = index.of(&self.document.accessors, "accessors")?;
        let read = || {
            let format = Format::new(accessor, widths)?;
            if let (Some(view), None) = (accessor.buffer_view, &accessor.sparse) {
                return self.elements(view, accessor.byte_offset, accessor.count, format);
            }
            let bytes = self.expanded.get(index, || self.expand(accessor, format))?;
            Ok(Elements { bytes: bytes.into(), stride: format.size(), format, count: accessor.count.index() })
        };
        read().at(format_args!("accessors[{index}]"))
    }

    fn elements(&self, view: Int, offset: Int, count: Int, format: Format) -> Result<Elements<'_>> {
        let ((bytes, stride), size) = (self.view(view)?, format.size());
        let stride = if stride == 0 { size } else { stride };
        if stride < size {
            refuse!("elements of {size} bytes overlap at the stride of {stride} in bufferViews[{view}]");
        }
        let end =
            offset.wide() + count.wide().checked_sub(1).map_or(0, |last| last * stride as u64 + size as u64);
        if end > bytes.len() as u64 {
            refuse!(
                "{count} elements end at byte {end}, past the {} bytes of bufferViews[{view}]",
                bytes.len()
            );
        }
        Ok(Elements { bytes: bytes[offset.index()..].into(), stride, format, count: count.index() })
    }

    /// Packs an accessor's own elements, or zeros, and lays its sparse values over them.
    fn expand(&self, accessor: &Accessor, format: Format) -> Result<Vec<u8>> {
        let (count, size) = (accessor.count, format.size());
        let base = match accessor.buffer_view {
            Some(view) => Some(self.elements(view, accessor.byte_offset, count, format)?),
            None => UNBACKED.check(count.wide()).map(|()| None)?,
        };
        self.budget.spend(count.wide() * size as u64)?;
        let mut bytes = reserved(count.wide() * size as u64)?;
        match base {
            Some(base) => (0..base.count).for_each(|index| bytes.extend(base.raw(index))),
            None => bytes.resize(count.index() * size, 0),
        }
        let Some(sparse) = &accessor.sparse else { return Ok(bytes) };
        if sparse.count.0 > count.0 {
            refuse!("it has {} sparse values for {count} elements", sparse.count);
        }
        let part = |part: &SparsePart, format| {
            self.elements(part.buffer_view, part.byte_offset, sparse.count, format)
        };
        let component = Component::new(sparse.indices.component_type).at("sparse.indices")?;
        let targets =
            part(&sparse.indices, Format { component, width: 1, normalized: false }).at("sparse.indices")?;
        let values = part(&sparse.values, format).at("sparse.values")?;
        for (value, target) in targets.indices().at("sparse.indices")?.enumerate() {
            if target >= count.0 {
                refuse!("the sparse index {target} is past the {count} elements");
            }
            bytes[target as usize * size..][..size].copy_from_slice(values.raw(value));
        }
        Ok(bytes)
    }
}
