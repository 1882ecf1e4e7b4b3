//! Bevy's mesh assets as shapes of the culler.

use std::ops::Range;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::sync_world::{MainEntity, MainEntityHashSet};
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use occlux::{Aabb, Culler, Shape, ShapeId, StreamDraw, glam, wgpu};

use super::geometry::{self, Extent, Geometry, Triangles};
use super::positions::Positions;

/// A mesh that has changed must then stay the same for this many frames before it is built again, so that one which changes
/// all the time never is.
const FRAMES_TO_SETTLE: u32 = 8;

/// Which faces of an occluder are drawn. It is also the occluder's bin in the culler.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) enum Sides {
    Front,
    Both,
}

impl Sides {
    pub(in crate::render) fn draw(self, first_vertex: u32) -> StreamDraw {
        let mut draw = StreamDraw::in_bin(self as u32);
        (draw.first_vertex, draw.one_sided) = (first_vertex, self == Self::Front);
        draw
    }
}

enum Build {
    Settling { triangles: Triangles, frames_left: u32 },
    Running(Task<Option<Geometry>>),
}

/// What a mesh has in the culler and on the GPU. Each is made when an entity first needs it.
#[derive(Default)]
struct Resident {
    bounds: Option<ShapeId>,
    /// By [`Sides`].
    occluders: [Option<ShapeId>; 2],
    vertices: Option<Range<u32>>,
}

struct Known {
    extent: Extent,
    triangles: u32,
    geometry: Option<Geometry>,
    resident: Resident,
}

pub(in crate::render) struct Meshes {
    known: HashMap<AssetId<Mesh>, Known>,
    builds: HashMap<AssetId<Mesh>, Build>,
    users: HashMap<AssetId<Mesh>, MainEntityHashSet>,
    /// Of meshes that have changed or gone. Their users let go in the next update.
    replaced: Vec<Resident>,
    positions: Positions,
}

impl Meshes {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let positions = Positions::new(device, queue);
        Self { known: default(), builds: default(), users: default(), replaced: default(), positions }
    }

    pub(in crate::render) fn positions(&self) -> &wgpu::Buffer {
        &self.positions.buffer
    }

    pub(super) fn insert(&mut self, id: AssetId<Mesh>, mesh: &Mesh, stale: &mut MainEntityHashSet) {
        let is_new = !self.known.contains_key(&id);
        self.remove(id, stale);
        let (extent, triangles) = (Extent::of(mesh), geometry::triangle_count(mesh));
        self.known.insert(id, Known { extent, triangles, geometry: None, resident: default() });
        if let Extent::Rigid(_) = extent
            && let Some(triangles) = Triangles::of(mesh)
        {
            let frames_left = if is_new { 0 } else { FRAMES_TO_SETTLE };
            self.builds.insert(id, Build::Settling { triangles, frames_left });
        }
    }

    pub(super) fn remove(&mut self, id: AssetId<Mesh>, stale: &mut MainEntityHashSet) {
        self.builds.remove(&id);
        self.replaced.extend(self.known.remove(&id).map(|known| known.resident));
        stale.extend(self.users.get(&id).into_iter().flatten());
    }

    /// Starts the builds that are due, and takes in those that are done.
    pub(super) fn note_newly_built(&mut self, stale: &mut MainEntityHashSet) {
        for (id, build) in std::mem::take(&mut self.builds) {
            let build = match build {
                Build::Settling { triangles, frames_left: 0 } => {
                    Build::Running(AsyncComputeTaskPool::get().spawn(async { triangles.build() }))
                }
                Build::Settling { triangles, frames_left } => {
                    Build::Settling { triangles, frames_left: frames_left - 1 }
                }
                Build::Running(mut task) => match check_ready(&mut task) {
                    None => Build::Running(task),
                    Some(geometry) => {
                        self.known.entry(id).and_modify(|known| known.geometry = geometry);
                        stale.extend(self.users.get(&id).into_iter().flatten());
                        continue;
                    }
                },
            };
            self.builds.insert(id, build);
        }
    }

    pub(super) fn free_replaced(&mut self, culler: &mut Culler) {
        for resident in self.replaced.drain(..) {
            for shape in resident.occluders.into_iter().chain([resident.bounds]).flatten() {
                culler.remove_shape(shape).expect("each user of a replaced mesh was stale, and has let go");
            }
            resident.vertices.into_iter().for_each(|range| self.positions.remove(range));
        }
    }

    /// Moves an entity from the users of one mesh to those of another.
    pub(super) fn move_user(
        &mut self,
        user: MainEntity,
        from: Option<AssetId<Mesh>>,
        to: Option<AssetId<Mesh>>,
    ) {
        if from == to {
            return;
        }
        if let Some(from) = from
            && self.users.get_mut(&from).is_some_and(|users| users.remove(&user) && users.is_empty())
        {
            self.users.remove(&from);
        }
        if let Some(to) = to {
            self.users.entry(to).or_default().insert(user);
        }
    }

    pub(super) fn extent(&self, id: AssetId<Mesh>) -> Extent {
        self.known.get(&id).map_or(Extent::Unknown, |known| known.extent)
    }

    pub(super) fn triangles(&self, id: AssetId<Mesh>) -> u32 {
        self.known.get(&id).map_or(0, |known| known.triangles)
    }

    /// A shape that can be hidden, and hides nothing. An instance of a skinned mesh must be given bounds of its own.
    pub(super) fn bounds_shape(&mut self, id: AssetId<Mesh>, culler: &mut Culler) -> Option<ShapeId> {
        let known = self.known.get_mut(&id)?;
        if known.resident.bounds.is_none() {
            let bounds = match known.extent {
                Extent::Rigid(bounds) => bounds,
                _ => Aabb::from_center(glam::Vec3::ZERO, glam::Vec3::ONE),
            };
            known.resident.bounds = culler.add_shape(&Shape::bounds_only(bounds)).ok();
        }
        known.resident.bounds
    }

    /// A shape that is drawn into the plugin's depth. `None` until the mesh is built, or if the device has no space.
    pub(super) fn occluder_shape(
        &mut self,
        id: AssetId<Mesh>,
        sides: Sides,
        culler: &mut Culler,
    ) -> Option<ShapeId> {
        let Known { geometry, resident, .. } = self.known.get_mut(&id)?;
        let (geometry, shape) = (geometry.as_mut()?, &mut resident.occluders[sides as usize]);
        if shape.is_none() {
            if resident.vertices.is_none() {
                resident.vertices = Some(self.positions.add(&geometry.positions)?);
                geometry.positions = Vec::new();
            }
            let draw = sides.draw(resident.vertices.as_ref()?.start);
            let proxies = geometry.proxies[sides as usize].iter().cloned();
            let parts = [Shape::streamed(geometry.clusters.clone(), draw)].into_iter().chain(proxies);
            *shape = culler.add_shape(&Shape::from_parts(parts)).ok();
        }
        *shape
    }
}
