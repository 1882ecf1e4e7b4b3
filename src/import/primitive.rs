//! From a glTF primitive to a [`Mesh`].

use std::ops::RangeInclusive;

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::deformation;
use super::draco::Decoded;
use super::error::{At, Result, refuse, spared};
use super::limits::collected;
use super::material::UvSource;
use super::schema::{Document, Primitive};
use crate::core::topology::Topology;
use crate::render::meshes::mesh::Mesh;

const TRIANGLES: u32 = 4;

/// The most vertices and indices that the primitive can come to, going by its accessors' counts.
pub(crate) fn size(primitive: &Primitive, document: &Document<'_>) -> Result<(u64, u64)> {
    let count =
        |accessor: super::schema::Int| accessor.of(&document.accessors, "accessors").map(|a| a.count.wide());
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok((0, 0)) };
    let (vertices, indices) = (count(positions)?, count(primitive.indices.unwrap_or(positions))?);
    let growth = match primitive.mode.map(|mode| mode.0) {
        Some(2 | 3) => 2,
        Some(5 | 6) => 3,
        _ => 1,
    };
    Ok((vertices.min(indices), indices * growth))
}

pub(super) fn has_triangles(primitive: &Primitive) -> bool {
    primitive.mode.is_none_or(|mode| mode.0 >= TRIANGLES)
}

pub(super) fn deforms(primitive: &Primitive) -> bool {
    !primitive.targets.is_empty() || primitive.attributes.contains_key("JOINTS_0")
}

/// The primitive's geometry and whether it leaves any vertex out, or `None` if it has none. `warn`
/// hears of what was mended.
pub(super) fn read(
    primitive: &Primitive,
    uv_source: Option<UvSource>,
    buffers: &Buffers<'_>,
    warn: &mut dyn FnMut(&str),
) -> Result<Option<(Mesh, bool)>> {
    let declared = size(primitive, buffers.document)?.1;
    let draco = primitive.extensions.draco.as_ref();
    let decoded = draco.map(|draco| Decoded::new(draco, declared, buffers).at("Draco")).transpose()?;
    let attribute = |name: &str, widths: RangeInclusive<usize>| -> Result<Option<Elements<'_>>> {
        let Some(&index) = primitive.attributes.get(name) else { return Ok(None) };
        let elements = match decoded.as_ref().zip(draco.and_then(|draco| draco.attributes.get(name))) {
            Some((decoded, &id)) => {
                decoded.attribute(id, index.of(&buffers.document.accessors, "accessors")?, widths, buffers)
            }
            None => buffers.accessor(index, widths),
        };
        elements.map(Some).at(name)
    };
    let Some(positions) = attribute("POSITION", 3..=3)? else { return Ok(None) };

    let (mode, indices) = match (&decoded, primitive.indices) {
        (Some(decoded), _) => (TRIANGLES, decoded.indices()),
        (None, index) => (
            primitive.mode.map_or(TRIANGLES, |mode| mode.0),
            match index {
                Some(index) => {
                    buffers.accessor(index, 1..=1).and_then(|all| collected(all.indices()?)).at("indices")?
                }
                None => collected(0..positions.count as u32)?,
            },
        ),
    };
    if let Some(at) = indices.iter().position(|&index| index as usize >= positions.count) {
        refuse!("indices: element {at} is {}, past the {} vertices", indices[at], positions.count);
    }
    let (topology, mut indices) = as_list(mode, indices, warn)?;
    leave_out_what_is_nowhere(&mut indices, topology, &positions, warn);
    if indices.is_empty() {
        return Ok(None);
    }
    let used = renumber(&mut indices, positions.count);

    let mut optional = |name: &str, widths| -> Result<Vec<Vec4>> {
        let Some(elements) = attribute(name, widths)? else { return Ok(Vec::new()) };
        if elements.count < positions.count {
            refuse!("{name} has {} elements for {} vertices", elements.count, positions.count);
        }
        let mut values = collected(used.iter().map(|&vertex| elements.vector(vertex as usize)))?;
        if values.iter_mut().filter(|value| !value.is_finite()).map(|value| *value = Vec4::ZERO).count() > 0 {
            warn(&format!("{name} has numbers that are not finite, which are read as zero"));
        }
        Ok(values)
    };
    let mut mesh =
        Mesh::new(collected(used.iter().map(|&vertex| positions.vector(vertex as usize).xyz()))?, indices);
    mesh.topology = topology;
    mesh.normals = collected(optional("NORMAL", 3..=3)?.iter().map(|normal| unit(normal.xyz())))?;
    mesh.colors = optional("COLOR_0", 3..=4)?;
    mesh.colors.iter_mut().for_each(|color| *color = color.clamp(Vec4::ZERO, Vec4::ONE));
    if let Some(UvSource { set, transform, second_set }) = uv_source {
        let stored = optional(&format!("TEXCOORD_{set}"), 2..=2)?;
        mesh.uvs = collected(stored.iter().map(|uv| transform.transform_point2(uv.xy())))?;
        if let Some(set) = second_set {
            mesh.second_uvs =
                collected(optional(&format!("TEXCOORD_{set}"), 2..=2)?.iter().map(|uv| uv.xy()))?;
        }
        if !mesh.uvs.iter().all(|uv| uv.is_finite()) {
            refuse!("TEXCOORD_{set} is not finite under its material's texture transform");
        }
        if mesh.uvs.is_empty() {
            warn(&format!("its material has a texture, but it has no TEXCOORD_{set}"));
        }
        if let Some(set) = second_set.filter(|_| mesh.second_uvs.is_empty()) {
            warn(&format!("a map shows its mean, since there is no TEXCOORD_{set}"));
        }
    }
    let skin = deformation::skin(|name| attribute(name, 4..=4), &used, buffers);
    (mesh.joints, mesh.joint_weights) =
        spared(skin, |fault| warn(&format!("{fault}; it is not skinned")))?.unwrap_or_default();
    let targets = deformation::targets(primitive, &used, buffers);
    mesh.targets = spared(targets, |fault| warn(&format!("{fault}; it is not morphed")))?.unwrap_or_default();
    Ok(Some((mesh, decoded.is_none() && used.len() < positions.count)))
}

/// Drops the triangles, lines or points that have a corner which is not finite.
fn leave_out_what_is_nowhere(
    indices: &mut Vec<u32>,
    topology: Topology,
    positions: &Elements<'_>,
    warn: &mut dyn FnMut(&str),
) {
    let is_somewhere = |vertex: &u32| positions.vector(*vertex as usize).xyz().is_finite();
    // A shared array may be far longer than the indices.
    let are_all = if positions.count < indices.len() {
        (0..positions.count as u32).all(|vertex| is_somewhere(&vertex))
    } else {
        indices.iter().all(is_somewhere)
    };
    let Some(&first) = indices.iter().take_while(|_| !are_all).find(|vertex| !is_somewhere(vertex)) else {
        return;
    };
    let (corners, mut kept) = (topology.corners(), 0);
    for start in (0..indices.len()).step_by(corners) {
        if indices[start..start + corners].iter().all(is_somewhere) {
            indices.copy_within(start..start + corners, kept);
            kept += corners;
        }
    }
    let (left_out, all) = ((indices.len() - kept) / corners, indices.len() / corners);
    warn(&format!(
        "POSITION: vertex {first} is not finite, so {left_out} of its {all} elements are left out"
    ));
    indices.truncate(kept);
}

/// Leaves a normal that is already of unit length as it is, so that it survives being saved.
pub(crate) fn unit(normal: Vec3) -> Vec3 {
    if normal.is_normalized() { normal } else { normal.normalize_or_zero() }
}

/// Strips, fans and loops become lists with the same winding.
fn as_list(mode: u32, mut indices: Vec<u32>, warn: &mut dyn FnMut(&str)) -> Result<(Topology, Vec<u32>)> {
    let mut whole = |mut indices: Vec<u32>, corners: usize| {
        if !indices.len().is_multiple_of(corners) {
            warn(&format!(
                "{} indices are not a multiple of {corners}, so the last are left out",
                indices.len()
            ));
            indices.truncate(indices.len() / corners * corners);
        }
        indices
    };
    if mode == 2 && indices.len() > 1 {
        indices.push(indices[0]);
    }
    let triangles = indices.windows(3);
    Ok(match mode {
        0 => (Topology::Points, indices),
        1 => (Topology::Lines, whole(indices, 2)),
        2 | 3 => (Topology::Lines, collected(indices.windows(2).map(|w| [w[0], w[1]]))?.into_flattened()),
        TRIANGLES => (Topology::Triangles, whole(indices, 3)),
        5 => {
            let strip = triangles.enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]);
            (Topology::Triangles, collected(strip)?.into_flattened())
        }
        6 => (Topology::Triangles, collected(triangles.map(|w| [w[1], w[2], indices[0]]))?.into_flattened()),
        _ => refuse!("{mode} is not a primitive mode"),
    })
}

/// Lists the vertices in use and makes the indices point into that list. CAD exporters share one
/// huge vertex array among thousands of primitives, so the cost must follow the indices alone.
fn renumber(indices: &mut [u32], vertices: usize) -> Vec<u32> {
    if vertices <= indices.len() {
        let mut seen = vec![false; vertices];
        indices.iter().for_each(|&index| seen[index as usize] = true);
        if !seen.contains(&false) {
            return (0..vertices as u32).collect();
        }
    }
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|vertex| vertex < index) as u32;
    }
    used
}
