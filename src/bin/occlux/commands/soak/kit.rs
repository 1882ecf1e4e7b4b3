//! One mesh and one material of each kind that the culler treats differently.

use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use occlux::glam::{Vec3, vec3};
use occlux::{
    Alpha, Detail, Error, Image, Map, Material, MaterialId, Mesh, MeshId, MeshOptions, PreparedMesh,
    Renderer, Texture, Topology,
};

use super::poses::rigged;
use super::{sway, within};

const MATERIALS: usize = 60;
/// The kinds of mesh that have generated levels of detail.
const DETAILED: [usize; 3] = [3, 10, 15];
/// The kinds that are lines on the faces of the cube.
pub const HOOPS: [usize; 2] = [16, 17];

/// The meshes that an instance may be drawn with, each with its generated levels of detail.
pub type Levels = Rc<[(Mesh, Option<Detail>)]>;

/// What the judge of strays must know of a material, or of those of a mesh's levels.
#[derive(Clone, Copy)]
pub struct Look {
    pub is_blended: bool,
    /// One of [`sway::AMOUNTS`], or 0.
    pub sway: f32,
}

pub struct Kit {
    /// The first is an opaque cube. All lie within the cube from -1 to 1 until they are posed.
    pub meshes: Vec<(MeshId, Levels, Look)>,
    /// The first few sway.
    pub materials: Vec<(MaterialId, Material)>,
}

/// A bumpy sheet of `2 * side * side` triangles.
fn terrain(side: u32) -> Mesh {
    let point = |i: u32| {
        let (x, y) = ((i % (side + 1)) as f32 / side as f32, (i / (side + 1)) as f32 / side as f32);
        vec3(x * 2.0 - 1.0, y * 2.0 - 1.0, 0.3 * (x * 7.0).sin() * (y * 5.0).cos())
    };
    let quad = |i: u32| [0, 1, side + 2, 0, side + 2, side + 1].map(|corner| i + i / side + corner);
    Mesh::new((0..(side + 1) * (side + 1)).map(point).collect(), (0..side * side).flat_map(quad).collect())
}

/// Boxes of all shapes in one mesh, as an exporter merges a level.
fn merged(boxes: u32, random: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    for _ in 0..boxes {
        let (cube, center) = (
            Mesh::cuboid(within(random, Vec3::ONE).abs().powf(3.0) * 0.3 + 0.001),
            within(random, Vec3::splat(0.69)),
        );
        mesh.indices.extend(cube.indices.iter().map(|index| index + mesh.positions.len() as u32));
        mesh.positions.extend(cube.positions.iter().map(|&position| position + center));
        mesh.uvs.extend(cube.uvs);
    }
    mesh
}

/// Boxes within boxes, each of its own colour, with a pane across them all. Seen from both sides, its middle has more layers
/// than a pixel's list holds.
fn glassware(random: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    let boxes = (1..=9).map(|nth| Mesh::cuboid(Vec3::splat(nth as f32 / 9.0)));
    for part in boxes.chain([terrain(2)]) {
        mesh.indices.extend(part.indices.iter().map(|index| index + mesh.positions.len() as u32));
        mesh.positions.extend(part.positions);
        mesh.colors.resize(mesh.positions.len(), within(random, Vec3::ONE).abs().extend(0.3));
    }
    mesh
}

/// Lines round the cube, which lie on its faces and along its edges.
fn hoops() -> Mesh {
    let mut mesh = Mesh::default();
    for (axis, height) in (0..3).flat_map(|axis| [-1.0, -0.4, 0.3, 1.0].map(|height| (axis, height))) {
        let ([up, u, v], first) =
            ([0, 1, 2].map(|k| Vec3::AXES[(axis + k) % 3]), mesh.positions.len() as u32);
        mesh.positions.extend([u + v, v - u, -u - v, u - v].map(|corner| corner + up * height));
        mesh.indices.extend([0, 1, 1, 2, 2, 3, 3, 0].map(|corner| first + corner));
    }
    (mesh.normals, mesh.topology) = (mesh.positions.clone(), Topology::Lines);
    mesh
}

fn noise(width: u32, height: u32, random: &mut Rng) -> Texture {
    let bytes = (0..width * height * 4).map(|_| random.u8(..)).collect();
    Texture::new(Arc::new(Image::new(width, height, bytes)))
}

fn material(random: &mut Rng) -> Material {
    let mut material = Material::new(within(random, Vec3::ONE).abs().extend(0.6));
    material.alpha = [Alpha::Opaque, Alpha::Opaque, Alpha::Mask(0.3), Alpha::Blend][random.u32(..4) as usize];
    (material.double_sided, material.depth_test) = (random.u32(..3) == 0, random.u32(..20) > 0);
    if random.bool() {
        material.texture = Some(noise(random.u32(1..9), random.u32(1..9), random));
    }
    material
}

/// Gives a mesh generated levels of detail if it is to have them, and returns all that it may then draw.
fn simplified(renderer: &mut Renderer, id: MeshId, mesh: Mesh, is_detailed: bool) -> Result<Levels, Error> {
    let detail = is_detailed.then(|| Detail::generate(&mesh, &mut |_| {})).transpose()?;
    detail.iter().try_for_each(|detail| renderer.add_detail(id, detail))?;
    Ok([(mesh, detail)].into())
}

impl Kit {
    /// Makes one of the materials another, which is blended only if it was.
    pub fn edit_a_material(&self, renderer: &mut Renderer, random: &mut Rng) -> Result<(), Error> {
        let ((id, first), mut edited) =
            (&self.materials[random.u32(..MATERIALS as u32) as usize], material(random));
        if (first.alpha == Alpha::Blend) != (edited.alpha == Alpha::Blend) {
            edited.alpha = first.alpha;
        }
        renderer.replace_material(*id, &edited)
    }

    pub fn new(renderer: &mut Renderer) -> Result<Self, Error> {
        let (cube, mut random) = (Mesh::cuboid(Vec3::ONE), Rng::with_seed(0));
        let wire = |topology| {
            let mut mesh = cube.clone();
            mesh.topology = topology;
            mesh
        };
        let holes = Texture::new(Arc::new(Image::new(2, 2, [[255; 4], [0; 4], [0; 4], [255; 4]].concat())));
        // Only the cut-out has maps, since each kind of material that has them is many more pipelines to compile.
        let map = Map::new(noise(64, 64, &mut Rng::with_seed(1)));
        type Finish<'a> = &'a dyn Fn(&mut Material);
        let kinds: [(Mesh, Finish<'_>); 20] = [
            (cube.clone(), &|_| {}),
            (terrain(1), &|_| {}),
            (terrain(3), &|material| material.double_sided = true),
            (terrain(8), &|material| material.double_sided = true),
            (cube.clone(), &|material| {
                (material.alpha, material.texture) = (Alpha::Mask(0.5), Some(holes.clone()));
                (material.emissive, material.emissive_map) = (Vec3::splat(0.3), Some(map.clone()));
                material.normal_map = Some(map.clone());
            }),
            (cube.clone(), &|material| (material.alpha, material.base_color.w) = (Alpha::Blend, 0.4)),
            (terrain(1), &|material| material.depth_test = false),
            (wire(Topology::Lines), &|_| {}),
            (wire(Topology::Points), &|_| {}),
            (terrain(9), &|_| {}),
            (terrain(6), &|material| (material.alpha, material.base_color.w) = (Alpha::Blend, 0.4)),
            (rigged(cube.clone(), &mut random), &|_| {}),
            (rigged(terrain(9), &mut random), &|_| {}),
            (rigged(terrain(3), &mut random), &|material| {
                (material.alpha, material.base_color.w) = (Alpha::Blend, 0.4)
            }),
            (rigged(wire(Topology::Lines), &mut random), &|_| {}),
            (terrain(14), &|_| {}),
            (hoops(), &|_| {}),
            (hoops(), &|material| (material.alpha, material.base_color.w) = (Alpha::Blend, 0.7)),
            (glassware(&mut random), &|material| {
                (material.alpha, material.double_sided) = (Alpha::Blend, true)
            }),
            (cube.clone(), &|material| (material.transmission, material.roughness) = (0.8, 0.2)),
        ];
        let mut options = MeshOptions::default();
        options.part_triangles = 40;
        let mut meshes: Vec<(_, Levels, Look)> = Vec::new();
        for (index, (mesh, finish)) in (1..).zip(&kinds) {
            let mut material =
                Material::new((Vec3::splat(index as f32) * vec3(0.11, 0.37, 0.71)).fract().extend(1.0));
            finish(&mut material);
            options.emitter = if random.bool() { occlux::Emitter::Records } else { occlux::Emitter::Stream };
            let is_blended = material.alpha == Alpha::Blend || material.transmits();
            let (prepared, material) =
                (PreparedMesh::new(mesh, &material, options)?, renderer.add_material(&material)?);
            let id = renderer.add_prepared(&prepared, material)?;
            let levels = simplified(renderer, id, mesh.clone(), DETAILED.contains(&(index - 1)))?;
            meshes.push((id, levels, Look { is_blended, sway: 0.0 }));
        }
        for levels in [[0, 2, 1], [3, 0, 5], [12, 11, 1]] {
            let sizes = [0.4, 0.1, 0.0];
            let group =
                renderer.add_levels(&[0, 1, 2].map(|level| (meshes[levels[level]].0, sizes[level])))?;
            let is_blended = levels.iter().any(|&level| meshes[level].2.is_blended);
            meshes.push((
                group,
                levels.map(|level| meshes[level].1[0].clone()).into(),
                Look { is_blended, sway: 0.0 },
            ));
        }
        let mut materials: Vec<_> = (0..MATERIALS).map(|_| material(&mut random)).collect();
        // Those that sway are of every kind.
        for (material, alpha) in
            materials.iter_mut().zip([Alpha::Opaque, Alpha::Blend, Alpha::Mask(0.3), Alpha::Opaque])
        {
            material.alpha = alpha;
        }
        let materials =
            materials.into_iter().map(|material| Ok((renderer.add_material(&material)?, material)));
        let materials: Vec<_> = materials.collect::<Result<_, Error>>()?;
        sway::set_shaders(renderer, materials.iter().map(|&(id, _)| id))?;
        Ok(Self { meshes, materials })
    }

    pub fn material(&self, index: usize) -> (MaterialId, Look) {
        let (id, material) = &self.materials[index];
        (
            *id,
            Look {
                is_blended: material.alpha == Alpha::Blend,
                sway: sway::AMOUNTS.get(index).copied().unwrap_or(0.0),
            },
        )
    }

    /// A mesh of this many boxes that nothing else has.
    pub fn unique(
        &self,
        renderer: &mut Renderer,
        boxes: u32,
        random: &mut Rng,
    ) -> Result<(MeshId, Levels, Look), Error> {
        let (mesh, index) = (merged(boxes, random), random.u32(..MATERIALS as u32) as usize);
        let (id, material) = &self.materials[index];
        let mesh = if random.u32(..4) == 0 { rigged(mesh, random) } else { mesh };
        let prepared = PreparedMesh::new(&mesh, material, MeshOptions::default())?;
        let (id, is_detailed) = (
            renderer.add_prepared(&prepared, *id)?,
            mesh.joints.is_empty() && mesh.targets.is_empty() && random.bool(),
        );
        Ok((id, simplified(renderer, id, mesh, is_detailed)?, self.material(index).1))
    }
}
