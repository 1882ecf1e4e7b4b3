//! A random scene with true markup, and random edits that keep it true.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;
use occlux::bake::{BakeOptions, bake};
use occlux::glam::{Affine3A, EulerRot, Mat4, Quat, Vec2, Vec3, Vec4, vec3};
use occlux::model::{
    Model, OccluderMark, OccluderShape, Placement, PortalMark, Primitive, Proxies, RoomMark, Staged,
};
use occlux::wgpu::util::{BufferInitDescriptor, DeviceExt};
use occlux::{
    Aabb, DriverId, Error, Instance, InstanceId, Material, MaterialId, Mesh, MeshId, Occluder, Renderer,
    Shading, wgpu,
};

use super::kit::{HOOPS, Kit, Levels, Look};
use super::lamps::Lamps;
use super::style::LightStyle;
use super::sway::{self, Sway};
use super::{REACH, below, between, poses, within};
use crate::cli::failure::Failure;

const ROOM: Vec3 = vec3(2.5, 1.5, 2.5);
const WALL: f32 = 0.1;

/// What each instance is made of, how that sways and where it is, by its index.
pub type Geometry = HashMap<u32, (Levels, Sway, Affine3A)>;

struct Thing {
    id: InstanceId,
    scale: Vec3,
    levels: Levels,
    /// The same, once it has a pose.
    posed: Option<Levels>,
    /// Whether it carries an occluder, and so must stay an opaque cube.
    is_wall: bool,
    /// That of its mesh, and that of a material that it has in place of the mesh's.
    look: Look,
    own_look: Option<Look>,
    /// The mesh that was made for it alone.
    own_mesh: Option<MeshId>,
}

/// Things that a buffer moves, each with the transform that it last got there.
struct Swarm {
    driver: DriverId,
    buffer: wgpu::Buffer,
    things: Vec<(Thing, Affine3A)>,
}

pub struct World {
    /// From metres about the middle of the scene to the world.
    pub world_from_scene: Affine3A,
    /// The length of a metre.
    pub metre: f32,
    /// Whether every occluder lies inside its solid. If not, only `hybrid` is exact.
    pub occluders_fit: bool,
    pub lamps: Lamps,
    /// Whether it seldom changes, so that shadows are kept and a change that they miss shows.
    is_calm: bool,
    time: f32,
    building: Staged,
    /// The mesh of all the building's instances.
    block: Levels,
    things: Vec<Thing>,
    swarm: Option<Swarm>,
}

impl World {
    pub fn new(
        device: &wgpu::Device,
        renderer: &mut Renderer,
        kit: &Kit,
        light: LightStyle,
        random: &mut Rng,
    ) -> Result<Self, Failure> {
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
            lamps: Lamps::new(renderer, light, world_from_scene, metre, random)?,
            is_calm: renderer.lighting().shading == Shading::Lit && random.u32(..3) > 0,
            time: 0.0,
            building,
            block: [(model.primitives[0].mesh.clone(), None)].into(),
            things: Vec::new(),
            swarm: None,
        };
        renderer.set_time(world.time)?;
        (0..random.u32(..120)).try_for_each(|_| world.add(renderer, kit, random))?;
        let is_free = |thing: &mut Thing| !thing.is_wall && random.u32(..8) == 0;
        let things: Vec<_> =
            world.things.extract_if(.., is_free).map(|thing| (thing, world_from_scene)).collect();
        if !things.is_empty() {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("swarm"),
                size: things.len() as u64 * 48,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            let ids: Vec<_> = things.iter().map(|(thing, _)| thing.id).collect();
            world.swarm =
                Some(Swarm { driver: renderer.culler_mut().add_driver(&ids, &buffer)?, buffer, things });
        }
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
        let boxes = match random.u32(..120) {
            _ if is_wall => 0,
            0 => 250,
            1..15 => random.u32(1..6),
            _ => 0,
        };
        // Some walls have lines drawn on them, as in a CAD file.
        let has_lines =
            !is_wall && boxes == 0 && self.things.last().is_some_and(|it| it.is_wall) && random.bool();
        let (mesh, levels, look) = match boxes {
            _ if has_lines => kit.meshes[HOOPS[below(random, HOOPS.len())]].clone(),
            0 => kit.meshes[if is_wall { 0 } else { below(random, kit.meshes.len()) }].clone(),
            _ => kit.unique(renderer, boxes, random)?,
        };
        let scale = match is_wall {
            true => vec3(between(random, 1.0, 6.0), between(random, 1.0, 4.0), between(random, 0.005, 0.6)),
            false if boxes > 100 => REACH,
            false => (within(random, Vec3::splat(0.3)) + 0.4) * between(random, 0.05, 1.7).powi(2),
        };
        // Some take another's very place, so that their faces lie in the same planes.
        let twin = self.things.last().filter(|_| has_lines || !is_wall && random.u32(..5) == 0);
        let place =
            twin.map_or_else(|| Ok(self.place(scale, random)), |twin| renderer.culler().transform(twin.id))?;
        let mut instance = Instance::new(mesh, place);
        (instance.never_cull, instance.use_proxies) = (random.u32(..30) == 0, !is_wall);
        let id = renderer.add_instance(instance)?;
        if is_wall {
            let swell = if self.occluders_fit { 1.0 } else { between(random, 1.0, 3.0) };
            renderer.culler_mut().add_occluder(Occluder::Box(scale * self.metre * swell), id)?;
        }
        let mut thing = Thing {
            id,
            scale,
            levels,
            posed: None,
            is_wall,
            look,
            own_look: None,
            own_mesh: (boxes > 0).then_some(mesh),
        };
        if !is_wall && random.u32(..8) == 0 {
            thing.set_material(renderer, Some(kit.material(below(random, sway::AMOUNTS.len()))))?;
        }
        thing.pose(renderer, random)?;
        self.things.push(thing);
        Ok(())
    }

    /// Makes some edits, often none, and returns how many.
    pub fn edit(&mut self, renderer: &mut Renderer, kit: &Kit, random: &mut Rng) -> Result<u64, Error> {
        let edits = if self.is_calm { [0, 0, 0, 1, 1, 2] } else { [0, 0, 1, 2, 6, 30] }[below(random, 6)];
        let driven = self.swarm.iter_mut().flat_map(|swarm| &mut swarm.things).map(|(thing, _)| thing);
        let mut poses = 0;
        for thing in self.things.iter_mut().chain(driven).filter(|_| edits > 1) {
            poses += u64::from(thing.pose(renderer, random)?);
        }
        for _ in 0..edits {
            if self.things.is_empty() || random.u32(..4) == 0 {
                self.add(renderer, kit, random)?;
                continue;
            }
            let index = below(random, self.things.len());
            let Thing { id, scale, is_wall, .. } = self.things[index];
            match random.u32(..16) {
                0..3 => self.things.swap_remove(index).remove(renderer)?,
                3..5 => renderer.set_transform(id, self.place(scale, random))?,
                5..7 => {
                    let nudge = Affine3A::from_translation(within(random, Vec3::splat(0.2 * self.metre)));
                    renderer.set_transform(id, nudge * renderer.culler().transform(id)?)?;
                }
                8 if !is_wall => {
                    let (mesh, levels, look) = kit.meshes[below(random, kit.meshes.len())].clone();
                    renderer.set_mesh(id, mesh)?;
                    (self.things[index].levels, self.things[index].posed) = (levels, None);
                    (self.things[index].look, self.things[index].own_look) = (look, None);
                }
                9 if !is_wall => {
                    let material = kit.material(below(random, kit.materials.len()));
                    self.things[index].set_material(renderer, (random.u32(..4) > 0).then_some(material))?;
                }
                10 => {
                    let tint = within(random, Vec3::ONE).abs();
                    renderer.set_tint(id, tint.extend(1.0))?;
                    kit.edit_a_material(renderer, &mut Rng::with_seed(tint.x.to_bits().into()))?;
                }
                11 => renderer.culler_mut().set_layers(id, random.u32(1..8))?,
                12 => {
                    let some = self.things[index..].iter().take(5);
                    let moves: Vec<_> =
                        some.map(|thing| (thing.id, self.place(thing.scale, random))).collect();
                    renderer.set_transforms(&moves)?;
                }
                13 if random.u32(..8) == 0 => {
                    let to = within(random, REACH * self.metre).round();
                    renderer.culler_mut().move_origin(to)?;
                    self.world_from_scene = Affine3A::from_translation(-to) * self.world_from_scene;
                }
                // A scale of zero is refused, and the pictures show that this changed nothing.
                13 => _ = renderer.set_transform(id, self.place(scale * Vec3::X, random)),
                15 => renderer.set_casts_shadows(id, random.bool())?,
                7 => renderer.set_hidden(id, random.u32(..3) == 0)?,
                _ if self.things[index].posed.is_some() => {}
                _ => {
                    let bounds = Aabb::from_center(
                        Vec3::ZERO,
                        Vec3::splat(between(random, 1.0 + sway::FARTHEST, 2.0)),
                    );
                    renderer.culler_mut().set_bounds(id, random.bool().then_some(bounds))?;
                }
            }
        }
        if edits > 1 {
            self.time = random.f32();
            renderer.set_time(self.time)?;
        }
        self.lamps.stir(renderer, self.world_from_scene, random)?;
        Ok(edits + poses)
    }

    /// Writes the swarm's transforms, as a host's compute pass would. Some are new, and some of those have no size.
    pub fn drive(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, random: &mut Rng) {
        let Some(mut swarm) = self.swarm.take() else { return };
        for (thing, transform) in &mut swarm.things {
            if random.u32(..if self.is_calm { 60 } else { 3 }) == 0 {
                *transform = self.place(if random.u32(..8) == 0 { Vec3::ZERO } else { thing.scale }, random);
            }
        }
        let rows = swarm.things.iter().flat_map(|&(_, transform)| {
            Mat4::from(transform).transpose().to_cols_array().into_iter().take(12)
        });
        let contents: Vec<u8> = rows.flat_map(f32::to_le_bytes).collect();
        let descriptor =
            BufferInitDescriptor { label: None, contents: &contents, usage: wgpu::BufferUsages::COPY_SRC };
        encoder.copy_buffer_to_buffer(&device.create_buffer_init(&descriptor), 0, &swarm.buffer, 0, None);
        self.swarm = Some(swarm);
    }

    /// The scene as it stands, for judging a frame after later edits.
    pub fn geometry(&self, renderer: &Renderer) -> Result<Geometry, Error> {
        let of = |thing: &Thing, transform| {
            (
                thing.id.index(),
                (thing.drawn().clone(), Sway { amount: thing.look().sway, time: self.time }, transform),
            )
        };
        let blocks = (self.building.instances.iter()).map(|&id| {
            Ok((id.index(), (self.block.clone(), Sway::default(), renderer.culler().transform(id)?)))
        });
        let things = self.things.iter().map(|thing| Ok(of(thing, renderer.culler().transform(thing.id)?)));
        let driven = self
            .swarm
            .iter()
            .flat_map(|swarm| &swarm.things)
            .map(|(thing, transform)| Ok(of(thing, *transform)));
        blocks.chain(things).chain(driven).collect()
    }

    /// The indices of the instances that are blended.
    pub fn blended(&self) -> Vec<u32> {
        let driven = self.swarm.iter().flat_map(|swarm| &swarm.things).map(|(thing, _)| thing);
        let all = self.things.iter().chain(driven);
        all.filter(|thing| thing.look().is_blended).map(|thing| thing.id.index()).collect()
    }

    pub fn remove(mut self, renderer: &mut Renderer) -> Result<(), Error> {
        self.building.remove(renderer);
        self.lamps.remove(renderer)?;
        if let Some(swarm) = self.swarm {
            renderer.culler_mut().remove_driver(swarm.driver)?;
            self.things.extend(swarm.things.into_iter().map(|(thing, _)| thing));
        }
        self.things.into_iter().try_for_each(|thing| thing.remove(renderer))
    }
}

impl Thing {
    fn drawn(&self) -> &Levels {
        self.posed.as_ref().unwrap_or(&self.levels)
    }

    fn look(&self) -> Look {
        self.own_look.unwrap_or(self.look)
    }

    fn set_material(
        &mut self,
        renderer: &mut Renderer,
        material: Option<(MaterialId, Look)>,
    ) -> Result<(), Error> {
        self.own_look = material.map(|(_, look)| look);
        renderer.set_material(self.id, material.map(|(id, _)| id))
    }

    /// Now and then gives it a new pose, if it can have one, and says whether it did.
    fn pose(&mut self, renderer: &mut Renderer, random: &mut Rng) -> Result<bool, Error> {
        let is_rigid = |(mesh, _): &(Mesh, _)| mesh.joints.is_empty() && mesh.targets.is_empty();
        if self.levels.iter().all(is_rigid) || random.bool() {
            return Ok(false);
        }
        let (joints, weights) = poses::pose(random);
        renderer.set_pose(self.id, &joints, &weights)?;
        // What is posed is drawn in full.
        let posed = self.levels.iter().map(|(mesh, _)| Ok((mesh.posed(&joints, &weights)?, None)));
        self.posed = Some(posed.collect::<Result<_, Error>>()?);
        Ok(true)
    }

    fn remove(self, renderer: &mut Renderer) -> Result<(), Error> {
        renderer.remove_instance(self.id)?;
        self.own_mesh.map_or(Ok(()), |mesh| renderer.remove_mesh(mesh))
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
