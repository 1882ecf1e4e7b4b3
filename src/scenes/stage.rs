//! Puts meshes, markup and a tour together into a model.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3};

use super::builder::{heading, linear};
use super::canvas::Canvas;
use crate::core::bounds::Aabb;
use crate::model::{Model, OccluderMark, OccluderShape, Placement, PortalMark, Pose, Primitive, RoomMark};
use crate::render::materials::material::Material;
use crate::render::meshes::mesh::Mesh;

/// How many poses there are between the cuts of a tour.
const SHOT: usize = 20;

/// A primitive, and whether it is large enough for a generated proxy to be worth its memory.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    primitive: usize,
    may_occlude: bool,
}

/// A model under construction. Everything that is put on it gets a node of its own.
pub(super) struct Stage {
    pub model: Model,
    pub random: Rng,
    /// Whether what is put from now on is marked as moving.
    pub moves: bool,
    nodes: u32,
}

/// Moves to a point and turns about +Y.
pub(super) fn at(x: f32, y: f32, z: f32, yaw: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw), vec3(x, y, z))
}

impl Stage {
    /// The material that shows a mesh's own paint.
    pub const MATTE: usize = 0;

    pub fn new(seed: u64) -> Self {
        let model = Model { materials: vec![Material::default()], ..Model::default() };
        Self { model, random: Rng::with_seed(seed), moves: false, nodes: 0 }
    }

    pub fn material(&mut self, material: Material) -> usize {
        self.model.materials.push(material);
        self.model.materials.len() - 1
    }

    /// A textured material. `tone` is the base colour, which tells surfaces apart in flat shading.
    pub fn textured(&mut self, canvas: Canvas, tone: f32) -> usize {
        let color = Vec4::splat(tone).with_w(1.0);
        self.material(Material { texture: Some(canvas.texture()), ..Material::new(color) })
    }

    pub fn piece(&mut self, mesh: Mesh, material: usize) -> Piece {
        let may_occlude = mesh.bounds().half_extents().max_element() > 5.0;
        self.model.primitives.push(Primitive::new(mesh, material));
        Piece { primitive: self.model.primitives.len() - 1, may_occlude }
    }

    pub fn matte(&mut self, mesh: Mesh) -> Piece {
        self.piece(mesh, Self::MATTE)
    }

    /// A cube from -1 to 1, for [`Self::slab`]. It glows a little, in place of the lamps of a room.
    pub fn cube(&mut self, color: u32) -> Piece {
        let color = linear(color);
        let material = self.material(Material {
            emissive: color.truncate() * 0.3,
            ..Material::new((color * 0.85).with_w(1.0))
        });
        self.piece(Mesh::cuboid(Vec3::ONE), material)
    }

    fn node(&mut self) -> u32 {
        self.nodes += 1;
        self.nodes - 1
    }

    /// Places a piece, and returns its node.
    pub fn put(&mut self, piece: Piece, transform: Affine3A) -> u32 {
        let Piece { primitive, may_occlude } = piece;
        let placement = Placement::new(self.node(), primitive, transform);
        self.model.placements.push(Placement { may_occlude, moves: self.moves, ..placement });
        placement.node
    }

    /// Places one of the pieces.
    pub fn put_any(&mut self, pieces: &[Piece], transform: Affine3A) {
        let piece = self.pick(pieces);
        self.put(piece, transform);
    }

    /// Places one of the pieces, turned any way and at about `size` times its own size.
    pub fn plant(&mut self, pieces: &[Piece], position: Vec3, size: f32) {
        let turn = Quat::from_rotation_y(self.between(0.0, std::f32::consts::TAU));
        let scale = Vec3::splat(size * self.between(0.8, 1.2));
        self.put_any(pieces, Affine3A::from_scale_rotation_translation(scale, turn, position));
    }

    /// Places a piece with an occluder box about its origin.
    pub fn put_solid(&mut self, piece: Piece, transform: Affine3A, half_extents: Vec3, name: &str) {
        let node = self.put(piece, transform);
        let mark = OccluderMark::new(node, transform, OccluderShape::Box(half_extents));
        self.model.occluders.push(OccluderMark { moves: self.moves, ..mark });
        self.name(node, name);
    }

    /// Stretches a cube between two corners in `frame`, with an occluder that is flush with it.
    pub fn slab(&mut self, cube: Piece, frame: Affine3A, [min, max]: [[f32; 3]; 2], name: &str) {
        let bounds = Aabb::new(min.into(), max.into());
        let local = Affine3A::from_translation(bounds.center()) * Affine3A::from_scale(bounds.half_extents());
        self.put_solid(cube, frame * local, bounds.half_extents(), name);
    }

    pub fn room(&mut self, transform: Affine3A, half_extents: Vec3, name: &str) {
        let mark = RoomMark::new(self.node(), transform, half_extents);
        self.model.rooms.push(RoomMark { moves: self.moves, ..mark });
        self.name(mark.node, name);
    }

    pub fn portal(&mut self, transform: Affine3A, half_extents: Vec2, name: &str) {
        let mark = PortalMark::new(self.node(), transform, half_extents);
        self.model.portals.push(PortalMark { moves: self.moves, ..mark });
        self.name(mark.node, name);
    }

    pub fn name(&mut self, node: u32, name: &str) {
        self.model.names.insert(node, name.to_owned());
    }

    /// Adds a shot to the tour: a walk between two points while the heading turns between two yaws.
    pub fn shot(&mut self, [from, to]: [Vec3; 2], [first, last]: [f32; 2], rise: f32) {
        self.model.tour.extend((0..SHOT).map(|pose| {
            let along = pose as f32 / (SHOT - 1) as f32;
            let eye = from.lerp(to, along);
            Pose { eye, target: eye + (heading(first + (last - first) * along) + Vec3::Y * rise) * 10.0 }
        }));
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.f32()
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.random.f32() < share
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        // Drawn as 32 bits so that the scene is the same whatever the width of `usize`.
        choices[self.random.u32(..choices.len() as u32) as usize]
    }
}
