//! The edited boxes, as the page keeps them. The page outlives a program that runs out of memory, and hands
//! them to the next.

use occlux::glam::Quat;
use occlux::import::OccluderBox;
use serde::{Deserialize, Serialize};

use crate::viewer::scene::Scene;

#[derive(Clone, Serialize, Deserialize)]
pub struct Edits {
    /// The number of each box that was edited, and the box unless it was deleted.
    boxes: Vec<(usize, Option<Kept>)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    node: Option<u32>,
    name: String,
    position: [f32; 3],
    rotation: [f32; 4],
    half_extents: [f32; 3],
}

impl Edits {
    /// `None` if nothing in the scene was edited.
    pub fn of(scene: &Scene) -> Option<Self> {
        let keep = |each: &OccluderBox| Kept {
            node: each.node,
            name: each.name.clone(),
            position: each.position.into(),
            rotation: each.rotation.into(),
            half_extents: each.half_extents.into(),
        };
        let edited = scene.editor.boxes.edited();
        let boxes: Vec<_> = edited.map(|(number, each)| (number, each.map(keep))).collect();
        (!boxes.is_empty()).then(|| Self { boxes })
    }

    pub fn restore(self, scene: &mut Scene) {
        let unpack = |Kept { node, name, position, rotation, half_extents }| {
            let mut new = OccluderBox::new(position.into(), Quat::from_array(rotation), half_extents.into());
            (new.node, new.name) = (node, name);
            new
        };
        self.boxes.into_iter().for_each(|(number, kept)| scene.editor.boxes.edit(number, kept.map(unpack)));
    }
}
