//! Packs rectangles into the layers of an array texture, by shelf packing (next fit, decreasing height).
//!
//! At each mip level a rectangle's corner and size are both halved and rounded down, so neighbours never overlap
//! until a side would fall below one texel.

use std::collections::BTreeMap;

use wgpu::Origin3d;

use super::limits::{MOST_BYTES, TextureLimits, layer_bytes};
use crate::core::error::Error;

pub(super) fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

/// Fills layers in rows, from the top left. Rectangles that come tallest first leave little unused.
#[derive(Clone, Copy, Default)]
pub(super) struct Shelves {
    layer_size: [u32; 2],
    next: Origin3d,
    row_height: u32,
}

impl Shelves {
    pub(super) fn new(layer_size: [u32; 2]) -> Self {
        Self { layer_size, ..Self::default() }
    }

    /// `None` if the rectangle is larger than a layer.
    pub(super) fn take(&mut self, [width, height]: [u32; 2]) -> Option<Origin3d> {
        if width > self.layer_size[0] || height > self.layer_size[1] {
            return None;
        }
        if self.next.x + width > self.layer_size[0] {
            (self.next.x, self.next.y, self.row_height) = (0, self.next.y + self.row_height, 0);
        }
        if self.next.y + height > self.layer_size[1] {
            (self.next, self.row_height) = (Origin3d { x: 0, y: 0, z: self.next.z + 1 }, 0);
        }
        let origin = self.next;
        (self.next.x, self.row_height) = (origin.x + width, self.row_height.max(height));
        Some(origin)
    }

    /// Takes space for many rectangles of one size, a row at a time.
    fn take_many(&mut self, size: [u32; 2], mut count: u32) -> Option<()> {
        while count > 0 {
            self.take(size)?;
            let beside = (count - 1).min((self.layer_size[0] - self.next.x) / size[0]);
            self.next.x += beside * size[0];
            count -= 1 + beside;
        }
        Some(())
    }
}

/// The rectangles that an atlas must hold.
#[derive(Clone, Default)]
pub(super) struct Rectangles {
    /// How many there are of each height and width.
    counts: BTreeMap<[u32; 2], u32>,
    /// A size of layer with which they are known to fit one texture. Removing some never takes more layers.
    fitting_size: Option<[u32; 2]>,
}

impl Rectangles {
    /// The same rectangles with some more, if one texture can hold them all.
    pub(super) fn with(
        &self,
        more: impl IntoIterator<Item = [u32; 2]>,
        limits: TextureLimits,
    ) -> Result<Self, Error> {
        let mut all = self.clone();
        more.into_iter().for_each(|[width, height]| *all.counts.entry([height, width]).or_default() += 1);
        let fits = |size| all.layers(size).is_some_and(|layers| layers <= limits.most_layers(size));
        if !all.fitting_size.is_some_and(fits) {
            let (size, layers) = all.best_layout(limits);
            if !fits(size) {
                let needed = layer_bytes(size) * u64::from(limits.layers_to_make(layers));
                let limit = MOST_BYTES.min(layer_bytes(size) * u64::from(limits.layers));
                return Err(Error::Limit { what: "the atlas of blended textures, in bytes,", needed, limit });
            }
            all.fitting_size = Some(size);
        }
        Ok(all)
    }

    pub(super) fn remove(&mut self, [width, height]: [u32; 2]) {
        self.counts.entry([height, width]).and_modify(|count| *count -= 1);
        if self.counts.get(&[height, width]) == Some(&0) {
            self.counts.remove(&[height, width]);
        }
    }

    /// How many layers of this size they fill, taken tallest first. `None` if one is larger than a layer.
    fn layers(&self, layer_size: [u32; 2]) -> Option<u32> {
        let mut shelves = Shelves::new(layer_size);
        for (&[height, width], &count) in self.counts.iter().rev() {
            shelves.take_many([width, height], count)?;
        }
        Some(shelves.next.z + 1)
    }

    /// The size of layer that holds them in the least memory, and how many layers that takes.
    pub(super) fn best_layout(&self, limits: TextureLimits) -> ([u32; 2], u32) {
        let largest = [1, 0].map(|axis| self.counts.keys().map(|size| size[axis]).max().unwrap_or(1));
        let times = |axis: usize, times: u32| (largest[axis] * times).min(limits.side);
        let near = (1..=8).flat_map(|across| (1..=8).map(move |down| [times(0, across), times(1, down)]));
        let far = (2..16).map(|power| [0, 1].map(|axis| times(axis, 1 << power)));
        let sizes = near.chain(far).chain(self.fitting_size);
        let cost = |&(size, layers): &([u32; 2], u32)| {
            let is_too_large = layers > limits.most_layers(size);
            // Half of the layers are left for growing into.
            let crowding = layers.max(limits.layers / 2);
            // A layer is cleared whole while the images that will fill it are still in memory. That lasts only
            // for a load, so the 1 weighs just enough to choose the smaller of two layers that do about as well.
            (is_too_large, crowding, area(size) * (16 * u64::from(layers) + 1))
        };
        sizes.filter_map(|size| Some((size, self.layers(size)?))).min_by_key(cost).unwrap_or((largest, 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(backend: wgpu::Backend) -> TextureLimits {
        TextureLimits::new(&wgpu::Limits::default(), backend)
    }

    fn place(mut sizes: Vec<[u32; 2]>, layer_size: [u32; 2]) -> Vec<(Origin3d, [u32; 2])> {
        sizes.sort_by_key(|&[width, height]| std::cmp::Reverse([height, width]));
        let mut shelves = Shelves::new(layer_size);
        sizes.into_iter().map(|size| (shelves.take(size).unwrap(), size)).collect()
    }

    #[test]
    fn images_of_any_sizes_fill_most_of_an_atlas_and_stay_apart_at_every_level() {
        let (limits, mut random) = (limits(wgpu::Backend::Vulkan), fastrand::Rng::with_seed(1));
        let mixed = (0..200).map(|_| [random.u32(1..600), random.u32(1..600)]).collect();
        for sizes in [mixed, vec![[1500; 2]; 20], vec![[2048, 1024]; 20], vec![[3, 5]; 1000]] {
            let all = Rectangles::default().with(sizes.clone(), limits).unwrap();
            let (layer_size, layers) = all.best_layout(limits);
            let needed: u64 = sizes.iter().copied().map(area).sum();
            assert!(area(layer_size) * u64::from(layers) * 4 <= needed * 5, "{layers} of {layer_size:?}");
            let placed = place(sizes, layer_size);
            for level in 0..12 {
                let spans = |&(at, size): &(Origin3d, [u32; 2])| {
                    let span = |start: u32, side: u32| start >> level..(start >> level) + (side >> level);
                    (size[0].min(size[1]) >> level > 0)
                        .then(|| [span(at.x, size[0]), span(at.y, size[1]), at.z..at.z + 1])
                };
                let boxes: Vec<_> = placed.iter().filter_map(spans).collect();
                for (nth, a) in boxes.iter().enumerate() {
                    assert!((0..2).all(|k| a[k].end <= layer_size[k] >> level));
                    let is_apart = |b: &[std::ops::Range<u32>; 3]| {
                        (0..3).any(|k| a[k].end <= b[k].start || b[k].end <= a[k].start)
                    };
                    assert!(boxes[..nth].iter().all(is_apart));
                }
            }
        }
    }

    #[test]
    fn whatever_comes_and_goes_an_atlas_that_was_accepted_fits_one_texture() {
        for backend in [wgpu::Backend::Vulkan, wgpu::Backend::Gl] {
            let (limits, mut random) = (limits(backend), fastrand::Rng::with_seed(2));
            let (mut all, mut sizes, mut refusals) = (Rectangles::default(), Vec::new(), 0);
            for _ in 0..600 {
                let size = [(); 2].map(|()| random.u32(1..=8192) >> random.u32(0..3)).map(|side| side.max(1));
                match all.with([size], limits) {
                    Ok(more) => {
                        all = more;
                        sizes.push(size);
                    }
                    Err(_) => {
                        refusals += 1;
                        all.remove(sizes.swap_remove(random.usize(..sizes.len())));
                    }
                }
                let (layer_size, layers) = all.best_layout(limits);
                assert!(place(sizes.clone(), layer_size).iter().all(|(origin, _)| origin.z < layers));
                let texels = area(layer_size) * u64::from(limits.layers_to_make(layers));
                assert!(texels * 16 / 3 < 1 << 31, "{layers} layers of {layer_size:?}");
            }
            assert!(refusals > 50, "{refusals}");
        }
    }
}
