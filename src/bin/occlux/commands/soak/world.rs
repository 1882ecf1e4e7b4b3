//! A random scene with true markup, and random edits that keep it true.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use occlux::bake::{BakeOptions, bake};
use occlux::glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, Vec4, vec3};
use occlux::model::{
    Model, OccluderMark, OccluderShape, Placement, PortalMark, Primitive, Proxies, RoomMark, Staged,
};
use occlux::{
    Aabb, Alpha, Error, Image, Instance, InstanceId, Material, Mesh, MeshId, MeshOptions, Occluder, Renderer,
    Texture, Topology,
};

use super::{between, within};
use crate::cli::failure::Failure;

/// Half the size of the space that things are scattered in, in metres.
pub const REACH: Vec3 = vec3(14.0, 3.0, 14.0);
const ROOM: Vec3 = vec3(2.5, 1.5, 2.5);
const WALL: f32 = 0.1;

/// One mesh of each kind that the culler treats differently. The first is an opaque cube.
pub struct Kit(Vec<MeshId>, Vec<Levels>);

/// The meshes that an instance may be drawn with.
type Levels = Rc<[Mesh]>;
/// What each instance is made of and where it is, by its index.
pub type Geometry = HashMap<u32, (Levels, Affine3A)>;

/// A bumpy sheet of `2 * side * side` triangles.
fn terrain(side: u32) -> Mesh {
    let point = |i: u32| {
        let (x, y) = ((i % (side + 1)) as f32 / side as f32, (i / (side + 1)) as f32 / side as f32);
        vec3(x * 2.0 - 1.0, y * 2.0 - 1.0, 0.3 * (x * 7.0).sin() * (y * 5.0).cos())
    };
    let quad = |i: u32| [0, 1, side + 2, 0, side + 2, side + 1].map(|corner| i + i / side + corner);
    Mesh::new((0..(side + 1) * (side + 1)).map(point).collect(), (0..side * side).flat_map(quad).collect())
}

impl Kit {
    pub fn new(renderer: &mut Renderer) -> Result<Self, Error> {
        let cube = Mesh::cuboid(Vec3::ONE);
        let wire = |topology| {
            let mut mesh = cube.clone();
            mesh.topology = topology;
            mesh
        };
        let holes = Texture::new(Arc::new(Image::new(2, 2, [[255; 4], [0; 4], [0; 4], [255; 4]].concat())));
        type Finish<'a> = &'a dyn Fn(&mut Material);
        let kinds: [(Mesh, Finish<'_>); 9] = [
            (cube.clone(), &|_| {}),
            (terrain(1), &|_| {}),
            (terrain(3), &|material| material.double_sided = true),
            (terrain(8), &|material| material.double_sided = true),
            (cube.clone(), &|material| {
                (material.alpha, material.texture) = (Alpha::Mask(0.5), Some(holes.clone()))
            }),
            (cube.clone(), &|material| (material.alpha, material.base_color.w) = (Alpha::Blend, 0.4)),
            (terrain(1), &|material| material.depth_test = false),
            (wire(Topology::Lines), &|_| {}),
            (wire(Topology::Points), &|_| {}),
        ];
        let mut options = MeshOptions::default();
        options.part_triangles = 40;
        let mut meshes = Vec::new();
        let mut sources: Vec<Levels> = kinds.iter().map(|(mesh, _)| [mesh.clone()].into()).collect();
        for (index, (mesh, finish)) in (1..).zip(&kinds) {
            let mut material =
                Material::new((Vec3::splat(index as f32) * vec3(0.11, 0.37, 0.71)).fract().extend(1.0));
            finish(&mut material);
            let material = renderer.add_material(&material)?;
            meshes.push(renderer.add_mesh_with(mesh, material, options)?);
        }
        for levels in [[0, 2, 1], [3, 0, 5]] {
            meshes.push(renderer.add_levels(&[
                (meshes[levels[0]], 0.4),
                (meshes[levels[1]], 0.1),
                (meshes[levels[2]], 0.0),
            ])?);
            sources.push(levels.map(|level| kinds[level].0.clone()).into());
        }
        Ok(Self(meshes, sources))
    }
}

struct Thing {
    id: InstanceId,
    scale: Vec3,
    levels: Levels,
}

pub struct World {
    /// From metres about the middle of the scene to the world.
    pub world_from_scene: Affine3A,
    /// The length of a metre.
    pub metre: f32,
    /// Whether every occluder lies inside its solid. If not, only `hybrid` is exact.
    pub occluders_fit: bool,
    building: Staged,
    /// The mesh of all the building's instances.
    block: Levels,
    things: Vec<Thing>,
}

impl World {
    pub fn new(renderer: &mut Renderer, kit: &Kit, random: &mut Rng) -> Result<Self, Failure> {
        let (metre, origin) = match random.u32(..6) {
            0 => (1000.0, Vec3::ZERO),
            1 => (1.0, vec3(10_000.0, 50.0, -7_000.0)),
            _ => (1.0, Vec3::ZERO),
        };
        let turn = Quat::from_rotation_y(if random.bool() { 0.0 } else { between(random, 0.0, 6.0) });
        let world_from_scene = Affine3A::from_scale_rotation_translation(Vec3::splat(metre), turn, origin);
        let model = building(world_from_scene, metre, random);
        let building = model.stage(renderer, Proxies::Both)?;
        if random.u32(..3) == 0 {
            let mut options = BakeOptions::default();
            options.cell_size = 4.0 * metre;
            let table = bake(&model, &options, |_, _| ControlFlow::Continue(())).map_err(Failure::input)?;
            building.set_bake(&model, renderer, Arc::new(table))?;
        }
        let mut world = Self {
            world_from_scene,
            metre,
            occluders_fit: random.u32(..5) > 0,
            building,
            block: [model.primitives[0].mesh.clone()].into(),
            things: Vec::new(),
        };
        (0..random.u32(..120)).try_for_each(|_| world.add(renderer, kit, random))?;
        Ok(world)
    }

    fn place(&self, scale: Vec3, random: &mut Rng) -> Affine3A {
        let angles = within(random, Vec3::splat(3.2));
        let turn = if random.bool() {
            Quat::IDENTITY
        } else {
            Quat::from_euler(EulerRot::YXZ, angles.x, angles.y, angles.z)
        };
        // Whole metres make faces meet and lie in one plane.
        let at = within(random, REACH);
        let (at, mirror) = (
            if random.u32(..4) == 0 { at.round() } else { at },
            if random.u32(..5) == 0 { -1.0 } else { 1.0 },
        );
        self.world_from_scene
            * Affine3A::from_scale_rotation_translation(scale * vec3(mirror, 1.0, 1.0), turn, at)
    }

    fn add(&mut self, renderer: &mut Renderer, kit: &Kit, random: &mut Rng) -> Result<(), Error> {
        let is_wall = random.u32(..6) == 0;
        let kind = if is_wall { 0 } else { random.usize(..kit.0.len()) };
        let scale = match is_wall {
            true => vec3(between(random, 1.0, 6.0), between(random, 1.0, 4.0), between(random, 0.005, 0.6)),
            false => (within(random, Vec3::splat(0.3)) + 0.4) * between(random, 0.05, 1.7).powi(2),
        };
        let mut instance = Instance::new(kit.0[kind], self.place(scale, random));
        (instance.never_cull, instance.use_proxies) = (random.u32(..30) == 0, !is_wall);
        let id = renderer.add_instance(instance)?;
        if is_wall {
            let swell = if self.occluders_fit { 1.0 } else { between(random, 1.0, 3.0) };
            renderer.culler_mut().add_occluder(Occluder::Box(scale * self.metre * swell), id)?;
        }
        self.things.push(Thing { id, scale, levels: kit.1[kind].clone() });
        Ok(())
    }

    /// Makes some edits, often none, and returns how many.
    pub fn edit(&mut self, renderer: &mut Renderer, kit: &Kit, random: &mut Rng) -> Result<u64, Error> {
        let edits = [0, 0, 1, 2, 6, 30][random.usize(..6)];
        for _ in 0..edits {
            if self.things.is_empty() || random.u32(..4) == 0 {
                self.add(renderer, kit, random)?;
                continue;
            }
            let index = random.usize(..self.things.len());
            let Thing { id, scale, .. } = self.things[index];
            match random.u32(..9) {
                0..3 => renderer.remove_instance(self.things.swap_remove(index).id)?,
                3..5 => renderer.set_transform(id, self.place(scale, random))?,
                5..7 => {
                    let nudge = Affine3A::from_translation(within(random, Vec3::splat(0.2 * self.metre)));
                    renderer.set_transform(id, nudge * renderer.culler().transform(id)?)?;
                }
                7 => renderer.set_hidden(id, random.u32(..3) == 0)?,
                _ => {
                    let bounds = Aabb::from_center(Vec3::ZERO, Vec3::splat(between(random, 1.0, 2.0)));
                    renderer.culler_mut().set_bounds(id, random.bool().then_some(bounds))?;
                }
            }
        }
        Ok(edits)
    }

    /// The scene as it stands, for judging a frame after later edits.
    pub fn geometry(&self, renderer: &Renderer) -> Result<Geometry, Error> {
        let blocks = self.building.instances.iter().map(|&id| (id, &self.block));
        let all = blocks.chain(self.things.iter().map(|thing| (thing.id, &thing.levels)));
        all.map(|(id, levels)| Ok((id.index(), (levels.clone(), renderer.culler().transform(id)?)))).collect()
    }

    pub fn remove(self, renderer: &mut Renderer) -> Result<(), Error> {
        self.building.remove(renderer);
        self.things.into_iter().try_for_each(|thing| renderer.remove_instance(thing.id))
    }
}

/// A row of furnished rooms, with a portal in some of the walls across it.
fn building(world_from_scene: Affine3A, metre: f32, random: &mut Rng) -> Model {
    let mut model = Model::default();
    model.materials.push(Material::new(Vec4::new(0.6, 0.5, 0.4, 1.0)));
    model.primitives.push(Primitive::new(Mesh::cuboid(Vec3::ONE), 0));
    let at = |center: Vec3| world_from_scene * Affine3A::from_translation(center);
    let block = |model: &mut Model, center: Vec3, half: Vec3| {
        let (node, transform) = (model.placements.len() as u32, at(center) * Affine3A::from_scale(half));
        model.placements.push(Placement::new(node, 0, transform));
        if half.min_element() <= WALL {
            model.occluders.push(OccluderMark::new(node, transform, OccluderShape::Box(half * metre)));
        }
    };
    let rooms = random.u32(1..=4);
    let length = ROOM.z * rooms as f32;
    for side in [-1.0, 1.0] {
        block(&mut model, Vec3::Y * ROOM.y * side, vec3(ROOM.x + WALL, WALL, length + WALL));
        block(&mut model, Vec3::X * ROOM.x * side, vec3(WALL, ROOM.y + WALL, length + WALL));
    }
    for wall in 0..=rooms {
        let z = 2.0 * ROOM.z * wall as f32 - length;
        let (door, half_width) =
            (between(random, -1.5, 1.5), if random.u32(..4) == 0 { 0.0 } else { between(random, 0.02, 0.7) });
        for (from, to) in [(-ROOM.x, door - half_width), (door + half_width, ROOM.x)] {
            // Walls with no door overlap, since two that only touch can show a crack.
            let overlap = if half_width == 0.0 { WALL } else { 0.0 };
            block(
                &mut model,
                vec3((from + to) / 2.0, 0.0, z),
                vec3((to - from) / 2.0 + overlap, ROOM.y, WALL),
            );
        }
        if half_width > 0.0 {
            model.portals.push(PortalMark::new(
                1000 + wall,
                at(vec3(door, 0.0, z)),
                Vec2::new(half_width, ROOM.y) * metre,
            ));
        }
        if wall < rooms {
            let center = vec3(0.0, 0.0, z + ROOM.z);
            model.rooms.push(RoomMark::new(2000 + wall, at(center), ROOM * metre));
            (0..8).for_each(|_| {
                block(
                    &mut model,
                    center + within(random, ROOM * 0.8),
                    Vec3::splat(between(random, 0.11, 0.3)),
                )
            });
        }
    }
    model
}
