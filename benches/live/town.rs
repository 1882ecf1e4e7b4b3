//! A town on a ring road, in square chunks that are in the renderer only while the camera is near.

use fastrand::Rng;
use occlux::glam::{Vec3, vec3};
use occlux::{Error, InstanceId, Material, MaterialId, Mesh, MeshId, MeshOptions, PreparedMesh};

use crate::boxes::merged;
use crate::texture::{LARGE_SIDE, textured};
use crate::world::World;

pub const ROAD_RADIUS: f32 = 64.0;
const ROAD_HALF_WIDTH: f32 = 7.0;
const CHUNK_SIDE: f32 = 16.0;
/// A chunk is loaded while its middle is this near the camera.
const REACH: f32 = 48.0;
/// The chunk with the large texture. It is on the far side of the ring, so each lap loads it once.
const LANDMARK: [i32; 2] = [-5, 0];

/// What a loader thread would hand over. Sizes vary, so that freed space seldom fits exactly.
struct Chunk {
    middle: Vec3,
    material: Material,
    mesh: PreparedMesh,
    props: Vec<Vec3>,
    loaded: Option<(MaterialId, MeshId, Vec<InstanceId>)>,
}

pub struct Town {
    chunks: Vec<Chunk>,
    prop: MeshId,
    /// How many chunks have been loaded so far.
    pub loads: u32,
}

impl Chunk {
    fn new(cell: [i32; 2], random: &mut Rng) -> Result<Self, Error> {
        let middle = vec3(cell[0] as f32, 0.0, cell[1] as f32) * CHUNK_SIDE;
        let mut boxes = vec![(Vec3::Y * -0.5, vec3(CHUNK_SIDE, 1.0, CHUNK_SIDE) / 2.0)];
        for plot in [[-4.0, -4.0], [-4.0, 4.0], [4.0, -4.0], [4.0, 4.0]].map(|[x, z]| vec3(x, 0.0, z)) {
            if ((middle + plot).length() - ROAD_RADIUS).abs() < ROAD_HALF_WIDTH {
                continue;
            }
            // A house, with a row of sills along two sides of each storey.
            let storeys = random.u32(2..6);
            let half = vec3(3.0, storeys as f32 * 1.5, 3.0);
            boxes.push((plot + Vec3::Y * half.y, half));
            let sill = |i: u32| {
                vec3((i % 4) as f32 * 1.4 - 2.1, (i / 8) as f32 * 3.0 + 1.0, [3.1, -3.1][i as usize / 4 % 2])
            };
            boxes.extend((0..storeys * 8).map(|i| (plot + sill(i), vec3(0.5, 0.08, 0.1))));
        }
        let material = match random.u32(..4) {
            _ if cell == LANDMARK => textured(LARGE_SIDE),
            0 => textured(256),
            _ => Material::new([random.f32(), random.f32(), random.f32(), 1.0]),
        };
        let props = (0..random.u32(10..50))
            .map(|_| middle + vec3(random.f32() - 0.5, 0.0, random.f32() - 0.5) * CHUNK_SIDE + Vec3::Y * 0.3)
            .collect();
        let mesh = PreparedMesh::new(&merged(boxes), &material, MeshOptions::default())?;
        Ok(Self { middle, material, mesh, props, loaded: None })
    }
}

impl Town {
    /// Prepares every chunk now. A thread that did so during the run would take a core from a software adapter.
    pub fn new(world: &mut World) -> Result<Self, Error> {
        let (mut random, most) = (Rng::with_seed(1), ((ROAD_RADIUS + REACH) / CHUNK_SIDE) as i32);
        let cells = (-most..=most).flat_map(|x| (-most..=most).map(move |z| [x, z]));
        let chunks = cells.map(|cell| Chunk::new(cell, &mut random)).collect::<Result<_, _>>()?;
        let prop = world.renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.3)), world.material)?;
        Ok(Self { chunks, prop, loads: 0 })
    }

    /// Loads and unloads all that the camera's place calls for, with no budget for a frame.
    pub fn follow(&mut self, world: &mut World) -> Result<(), Error> {
        for chunk in &mut self.chunks {
            let is_near = chunk.middle.distance(world.eye) < REACH;
            if let Some((material, mesh, instances)) = chunk.loaded.take_if(|_| !is_near) {
                instances.into_iter().try_for_each(|id| world.renderer.remove_instance(id))?;
                world.renderer.remove_mesh(mesh)?;
                world.renderer.remove_material(material)?;
            } else if is_near && chunk.loaded.is_none() {
                let material = world.renderer.add_material(&chunk.material)?;
                let mesh = world.renderer.add_prepared(&chunk.mesh, material)?;
                let all = chunk.props.iter().map(|&at| (self.prop, at)).chain([(mesh, chunk.middle)]);
                let instances = all.map(|(mesh, at)| world.place(mesh, at)).collect::<Result<_, _>>()?;
                chunk.loaded = Some((material, mesh, instances));
                self.loads += 1;
            }
        }
        Ok(())
    }
}
