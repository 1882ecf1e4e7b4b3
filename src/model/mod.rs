//! A whole scene as plain data: what import and the built-in scenes make, and what checking,
//! baking and the renderer take.

pub(crate) mod camera;
pub(crate) mod capacity;
pub(crate) mod clip;
mod colors;
#[cfg(feature = "detail")]
mod detail;
mod emitters;
mod extent;
pub(crate) mod fingerprint;
#[cfg(feature = "import")]
pub(crate) mod occluder_box;
mod parts;
mod player;
pub(crate) mod ray;
pub(crate) mod rig;
mod sky;
#[cfg(feature = "import")]
pub(crate) mod source;
mod stage;
mod staged_bake;
pub(crate) mod subject;

pub use camera::CameraMark;
pub use capacity::Capacity;
pub use clip::Clip;
// For the viewer, which is a crate of its own.
#[doc(hidden)]
pub use ray::Ray;
pub use stage::{Proxies, Staged};

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, DVec3, Quat, Vec2, Vec3, Vec4};

use self::rig::{Binding, Rig};
use crate::core::bounds::{Aabb, Obb};
use crate::core::error::Error;
use crate::render::lights::Light;
use crate::render::materials::material::Material;
use crate::render::meshes::mesh::Mesh;

/// A scene as plain data. Every transform is from local space to the world.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Model {
    /// The materials that `primitives` refer to.
    pub materials: Vec<Material>,
    /// The geometry that `placements` refer to.
    pub primitives: Vec<Primitive>,
    /// The instances.
    pub placements: Vec<Placement>,
    /// The authored occluders.
    pub occluders: Vec<OccluderMark>,
    /// The rooms.
    pub rooms: Vec<RoomMark>,
    /// The openings between rooms.
    pub portals: Vec<PortalMark>,
    /// The scene's own cameras.
    pub cameras: Vec<CameraMark>,
    /// The scene's own lights.
    pub lights: Vec<LightMark>,
    /// What their intensities are divided by when they are staged, if they are not on the scale of the default sun. The
    /// importer sets it to 683 for a file in Blender's standard units. Clear it to expose such lights yourself.
    pub light_unit: Option<f32>,
    /// The unit vector that is up, if that is not +Y, as in a map tile whose coordinates are from the centre of the Earth.
    pub own_up: Option<Vec3>,
    /// A path that shows the scene, if it has one.
    pub tour: Vec<Pose>,
    /// Its animations.
    pub clips: Vec<Clip>,
    /// The names of the nodes that have one.
    pub names: BTreeMap<u32, String>,
    /// The `extras` of the nodes that have any, as the JSON text of the file.
    pub extras: BTreeMap<u32, String>,
    /// The parent of each node that has one. Transforms already include those of parents.
    pub parents: BTreeMap<u32, u32>,
    /// What was left out or stood in for while loading.
    pub warnings: Vec<String>,
    /// The point of the file that everything here is measured from. It is zero unless the scene lies so far
    /// from its file's origin that single precision would round its positions coarsely.
    pub origin: DVec3,
    /// The importer has measured positions or vertices from another point than the file's origin.
    pub(crate) is_shifted: bool,
    /// The materials whose file says BLEND, whatever the importer has found them to be.
    pub(crate) exported_as_blended: BTreeSet<usize>,
    pub(crate) rig: Arc<Rig>,
    /// `None` unless it was imported.
    #[cfg(feature = "import")]
    pub(crate) source: Option<Arc<source::Source>>,
}

/// A mesh with its material.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Primitive {
    /// The geometry.
    pub mesh: Mesh,
    /// An index into [`Model::materials`].
    pub material: usize,
    /// Skinned or morphed: it never becomes a proxy, and a bake never hides it.
    pub deforms: bool,
    /// Where it is in its file, if it has one.
    pub label: Option<PrimitiveLabel>,
    /// The file's whole vertex array, if `mesh` uses only part of it. Only the scene's extent reads
    /// it, so that the bounds which are culled stay tight.
    pub(crate) listed: Option<Arc<[Vec3]>>,
}

impl Primitive {
    /// A primitive that deforms only if its mesh has joints or morph targets.
    pub fn new(mesh: Mesh, material: usize) -> Self {
        Self { deforms: !mesh.is_rigid(), mesh, material, label: None, listed: None }
    }
}

/// How a file numbers and names a primitive, so that a person can find it there. A missing name is empty.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrimitiveLabel {
    /// The index of its glTF mesh.
    pub mesh: usize,
    /// That mesh's name.
    pub mesh_name: Arc<str>,
    /// Which of that mesh's primitives it is.
    pub index: usize,
    /// The index of its glTF material, unless it has the default one.
    pub material: Option<usize>,
    /// That material's name.
    pub material_name: Arc<str>,
}

/// One instance of a primitive.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Placement {
    /// The node that places it. A node may place several.
    pub node: u32,
    /// An index into [`Model::primitives`].
    pub primitive: usize,
    /// Where it is. Its mesh may be [posed](Model::posed) first.
    pub transform: Affine3A,
    /// A linear colour and alpha from 0 to 1, which multiply its material's.
    pub color: Vec4,
    /// Occlusion never refuses it.
    pub never_cull: bool,
    /// A proxy may be generated for it, if its node has no authored one.
    pub may_occlude: bool,
    /// It is animated, so a bake neither hides it nor hides anything behind it.
    pub moves: bool,
    /// Which of the rig's bindings moves or poses it.
    pub(crate) binding: Option<u32>,
}

impl Placement {
    /// A still instance with no markup.
    pub fn new(node: u32, primitive: usize, transform: Affine3A) -> Self {
        Self {
            node,
            primitive,
            transform,
            color: Vec4::ONE,
            never_cull: false,
            may_occlude: true,
            moves: false,
            binding: None,
        }
    }
}

/// The form of an authored occluder.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum OccluderShape {
    /// A box with these half extents in world units. The transform's scale is not read.
    Box(Vec3),
    /// This primitive, which the node also draws.
    Mesh(usize),
    /// This primitive, which is not drawn.
    Only(usize),
}

/// An authored occluder.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct OccluderMark {
    /// The node that carries it.
    pub node: u32,
    /// The node's transform.
    pub transform: Affine3A,
    /// Its form.
    pub shape: OccluderShape,
    /// It is animated, so a bake hides nothing behind it.
    pub moves: bool,
    pub(crate) binding: Option<u32>,
}

impl OccluderMark {
    /// A still occluder.
    pub fn new(node: u32, transform: Affine3A, shape: OccluderShape) -> Self {
        Self { node, transform, shape, moves: false, binding: None }
    }
}

/// A box that can be seen out of, or into, only through its portals.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RoomMark {
    /// The node that carries it.
    pub node: u32,
    /// The node's transform. Its scale is not read.
    pub transform: Affine3A,
    /// Half its size in world units.
    pub half_extents: Vec3,
    /// It or one of its walls is animated, so a bake does not use it.
    pub moves: bool,
}

impl RoomMark {
    /// A still room.
    pub fn new(node: u32, transform: Affine3A, half_extents: Vec3) -> Self {
        Self { node, transform, half_extents, moves: false }
    }

    /// The room's box in the world.
    pub fn bounds(&self) -> Obb {
        Obb::on_owner(self.transform, self.half_extents)
    }
}

/// A rectangular opening in its node's XY plane.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PortalMark {
    /// The node that carries it.
    pub node: u32,
    /// The node's transform. Its scale is not read.
    pub transform: Affine3A,
    /// Half its size in world units.
    pub half_extents: Vec2,
    /// It is animated, so a bake cannot rely on where it is.
    pub moves: bool,
}

impl PortalMark {
    /// A still portal.
    pub fn new(node: u32, transform: Affine3A, half_extents: Vec2) -> Self {
        Self { node, transform, half_extents, moves: false }
    }
}

/// A light that the scene places.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LightMark {
    /// The node that carries it.
    pub node: u32,
    /// The node's transform. Its scale is not read.
    pub transform: Affine3A,
    /// The light.
    pub light: Light,
    pub(crate) binding: Option<u32>,
}

impl LightMark {
    /// A light on a node.
    pub fn new(node: u32, transform: Affine3A, light: Light) -> Self {
        Self { node, transform, light, binding: None }
    }
}

/// Where a camera is and what it looks at, with the model's [up](Model::upright) at the top.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// Where the camera is.
    pub eye: Vec3,
    /// A point in the middle of the picture.
    pub target: Vec3,
}

impl Model {
    /// How many triangles the instances have between them.
    pub fn triangles(&self) -> u64 {
        let of = |placed: &Placement| Some(self.primitives.get(placed.primitive)?.mesh.triangles() as u64);
        self.placements.iter().filter_map(of).sum()
    }

    /// A box round every instance as it is posed: quick, and a little loose round turned meshes.
    pub fn bounds(&self) -> Aabb {
        let local: Vec<Aabb> = self.primitives.iter().map(|primitive| primitive.mesh.bounds()).collect();
        let mut morphed = BTreeMap::new();
        let world = |placed: &Placement| {
            let bounds = match self.binding(placed.binding) {
                // Its own space may lie at any angle to it.
                Some(Binding { skin: Some(_), .. }) => {
                    let in_world = |&position| placed.transform.transform_point3(position);
                    return Some(Aabb::from_points(self.posed(placed).ok()?.positions.iter().map(in_world)));
                }
                Some(_) if self.primitives.get(placed.primitive)?.deforms => *morphed
                    .entry((placed.node, placed.primitive))
                    .or_insert_with(|| self.posed(placed).map_or(Aabb::EMPTY, |mesh| mesh.bounds())),
                _ => *local.get(placed.primitive)?,
            };
            (!bounds.is_empty()).then(|| bounds.transformed(placed.transform).aabb())
        };
        self.placements.iter().filter_map(world).fold(Aabb::EMPTY, Aabb::union)
    }

    /// A placement's mesh as its joints and morph weights pose it with no clip playing, in the space that
    /// its transform takes to the world.
    ///
    /// # Errors
    /// If its primitive does not exist, or does not suit its pose.
    pub fn posed(&self, placed: &Placement) -> Result<Cow<'_, Mesh>, Error> {
        let mesh = &item(&self.primitives, "primitive", placed.primitive)?.mesh;
        match self.binding(placed.binding) {
            Some(binding) => self.rig.pose(binding, &self.rig.rest, mesh).map(|(mesh, _)| mesh),
            None => Ok(Cow::Borrowed(mesh)),
        }
    }

    pub(crate) fn binding(&self, index: Option<u32>) -> Option<Binding> {
        self.rig.bindings.get(index? as usize).copied()
    }

    /// A position of the model in its file's coordinates: with [`Self::origin`] added.
    pub fn in_file(&self, position: Vec3) -> DVec3 {
        crate::core::origin::in_file(position, self.origin)
    }

    pub(crate) fn primitive(&self, index: usize) -> Result<(&Primitive, &Material), Error> {
        let primitive = item(&self.primitives, "primitive", index)?;
        Ok((primitive, item(&self.materials, "material", primitive.material)?))
    }

    /// The turn that takes +Y to the model's up. It is the identity unless the model has [its own](Self::own_up).
    pub fn upright(&self) -> Quat {
        self.own_up
            .and_then(Vec3::try_normalize)
            .map_or(Quat::IDENTITY, |up| Quat::from_rotation_arc(Vec3::Y, up))
    }

    /// A light as it is staged, in the [unit](Self::light_unit) of the default sun.
    pub(crate) fn scaled(&self, mut light: Light) -> Light {
        light.intensity /= self.light_unit.unwrap_or(1.0);
        light
    }

    /// Whether something with this binding shows while no clip plays.
    #[cfg(feature = "import")]
    pub(crate) fn shows_at_rest(&self, binding: Option<u32>) -> bool {
        self.binding(binding).is_none_or(|it| self.rig.rest[it.node].visible)
    }

    /// The node's name, or an empty string.
    pub fn name(&self, node: u32) -> &str {
        self.names.get(&node).map_or("", String::as_str)
    }
}

fn item<'a, T>(items: &'a [T], what: &'static str, index: usize) -> Result<&'a T, Error> {
    items.get(index).ok_or(Error::OutOfRange { what, index: index as u64, len: items.len() as u64 })
}
