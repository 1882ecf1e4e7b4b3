//! Chooses what to draw and what to query, on the CPU.
//!
//! Neighbours of like size form a batch, which costs one query while it is hidden. Once it shows,
//! each member gets a query too. Whatever has no answer from the last frame is drawn.

use std::collections::BTreeMap;
use std::ops::Range;

use occlux::glam::{Affine3A, Vec3};
use occlux::model::Model;
use occlux::{Aabb, Camera, Error, Obb};

use crate::NEAR;
use crate::boxes::GROWTH;

struct Member {
    placement: usize,
    never_cull: bool,
    is_hidden: bool,
}

pub struct Batches {
    /// In batch order.
    members: Vec<Member>,
    batches: Vec<Range<usize>>,
    /// One for each member, and then one for each batch.
    boxes: Vec<Obb>,
    /// For each box, whether the last frame's query passed, if it had one.
    answers: Vec<Option<bool>>,
    /// For each batch, whether all its members are hidden, so that it can be skipped whole.
    is_dormant: Vec<bool>,
    asked: Vec<u32>,
}

impl Batches {
    /// The model must have been staged, which checks its indices.
    pub fn new(model: &Model, batch_size: usize) -> Self {
        let local: Vec<_> = model.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
        let world: Vec<_> =
            model.placements.iter().map(|at| local[at.primitive].transformed(at.transform)).collect();
        let never_cull = |placement: usize| {
            let placed = &model.placements[placement];
            placed.never_cull || !model.materials[model.primitives[placed.primitive].material].depth_test
        };
        // One large member would keep a whole batch of small ones in sight.
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (placement, bounds) in world.iter().enumerate() {
            let size = bounds.aabb().half_extents().length().log(4.0).floor() as i32;
            classes.entry((never_cull(placement), size)).or_default().push(placement);
        }
        let (mut order, mut batches) = (Vec::new(), Vec::new());
        for class in classes.values_mut() {
            split(class, &world, batch_size, &mut |batch| {
                batches.push(order.len()..order.len() + batch.len());
                order.extend_from_slice(batch);
            });
        }
        let round = |batch: &Range<usize>| {
            let members = order[batch.clone()].iter().map(|&placement| world[placement].aabb());
            members.fold(Aabb::EMPTY, Aabb::union).transformed(Affine3A::IDENTITY)
        };
        let boxes: Vec<_> = order.iter().map(|&at| world[at]).chain(batches.iter().map(round)).collect();
        let member =
            |&placement: &usize| Member { placement, never_cull: never_cull(placement), is_hidden: false };
        Self {
            members: order.iter().map(member).collect(),
            answers: vec![None; boxes.len()],
            is_dormant: vec![false; batches.len()],
            asked: Vec::new(),
            batches,
            boxes,
        }
    }

    pub fn boxes(&self) -> &[Obb] {
        &self.boxes
    }

    /// The boxes to query in this frame.
    pub fn asked(&self) -> &[u32] {
        &self.asked
    }

    /// Takes the samples that passed for each box that was [asked](Self::asked).
    pub fn take_answers(&mut self, samples: &[u64]) {
        self.answers.fill(None);
        for (index, &samples) in self.asked.drain(..).zip(samples) {
            self.answers[index as usize] = Some(samples > 0);
        }
    }

    /// Chooses this frame's queries, and reports each placement that is newly hidden or shown.
    pub fn plan(
        &mut self,
        camera: &Camera,
        mut set_hidden: impl FnMut(usize, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let first_batch = self.members.len();
        // Asks about a box for the next frame, and says whether it counts as visible in this one.
        let mut shows = |index: usize, never_cull: bool| {
            let bounds = self.boxes[index];
            if !camera.sees(bounds) {
                return false;
            }
            if never_cull || may_hold(bounds, camera.eye()) {
                return true;
            }
            self.asked.push(index as u32);
            self.answers[index] != Some(false)
        };
        for (batch, range) in self.batches.iter().enumerate() {
            let is_open = shows(first_batch + batch, self.members[range.start].never_cull);
            if std::mem::replace(&mut self.is_dormant[batch], !is_open) && !is_open {
                continue;
            }
            for (index, member) in range.clone().zip(&mut self.members[range.clone()]) {
                let is_hidden = !(is_open && shows(index, member.never_cull));
                if std::mem::replace(&mut member.is_hidden, is_hidden) != is_hidden {
                    set_hidden(member.placement, is_hidden)?;
                }
            }
        }
        Ok(())
    }
}

/// Whether the near plane may cut the box as it is drawn, which would make its query meaningless.
fn may_hold(bounds: Obb, eye: Vec3) -> bool {
    let bounds = bounds.aabb();
    let farthest = bounds.center().distance(eye) + bounds.half_extents().length();
    bounds.intersects(Aabb::from_center(eye, Vec3::splat(2.0 * (NEAR + farthest * GROWTH))))
}

/// Halves a set along its longest side until the parts are small enough.
fn split(placements: &mut [usize], world: &[Obb], most: usize, emit: &mut impl FnMut(&[usize])) {
    if placements.len() <= most {
        return emit(placements);
    }
    let axis = Aabb::from_points(placements.iter().map(|&at| world[at].center)).half_extents().max_position();
    let middle = placements.len() / 2;
    placements
        .select_nth_unstable_by(middle, |&a, &b| world[a].center[axis].total_cmp(&world[b].center[axis]));
    let (low, high) = placements.split_at_mut(middle);
    split(low, world, most, emit);
    split(high, world, most, emit);
}
