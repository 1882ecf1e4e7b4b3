//! A model written as a GLB and read again.

use occlux::glam::{Affine3A, Vec3};
use occlux::import::{self, ErrorKind};
use occlux::model::{Model, OccluderMark, OccluderShape, Placement, Primitive};
use occlux::{Material, Mesh};

use crate::file::{fixture, refused};

fn round_trip(model: &Model) -> Result<Model, import::ImportError> {
    let folder = tempfile::tempdir().unwrap();
    import::export(model, folder.path().join("out.glb"))?;
    Ok(import::load(folder.path().join("out.glb")).unwrap())
}

fn cubes(placements: impl IntoIterator<Item = Placement>) -> Model {
    let mut model = Model::default();
    model.materials.push(Material::default());
    model.primitives.push(Primitive::new(Mesh::cuboid(Vec3::ONE), 0));
    model.placements.extend(placements);
    model
}

/// Claims that the lists hold matching items, in any order.
#[track_caller]
fn same<T: std::fmt::Debug>(before: &[T], after: &[T], matches: impl Fn(&T, &T) -> bool) {
    assert!(!before.is_empty() && before.len() == after.len());
    for item in before {
        assert!(after.iter().any(|other| matches(item, other)), "{item:?} is not in {after:?}");
    }
}

#[test]
fn instances_materials_and_marks_come_back() {
    let before = import::load(fixture("markup.glb")).unwrap();
    let after = round_trip(&before).unwrap();
    let near = |a: Affine3A, b: Affine3A| a.abs_diff_eq(b, 1e-5);
    same(&before.placements, &after.placements, |a, b| {
        let (old, new) = (&before.primitives[a.primitive], &after.primitives[b.primitive]);
        near(a.transform, b.transform)
            && (a.moves, a.never_cull, a.may_occlude) == (b.moves, b.never_cull, b.may_occlude)
            && old.mesh == new.mesh
            && before.materials[old.material] == after.materials[new.material]
    });
    same(&before.occluders, &after.occluders, |a, b| {
        let shapes_match = match (a.shape, b.shape) {
            (OccluderShape::Mesh(a), OccluderShape::Mesh(b))
            | (OccluderShape::Only(a), OccluderShape::Only(b)) => {
                before.primitives[a].mesh == after.primitives[b].mesh
            }
            (a, b) => a == b,
        };
        shapes_match && near(a.transform, b.transform) && a.moves == b.moves
    });
    same(&before.rooms, &after.rooms, |a, b| a.bounds() == b.bounds() && a.moves == b.moves);
    assert_eq!(
        (&before.portals, &before.cameras, &before.tour),
        (&after.portals, &after.cameras, &after.tour)
    );
    assert_eq!(before.names, after.names);
}

#[test]
fn any_affine_transform_comes_back_on_its_own_node() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut transform = || Affine3A::from_cols_array(&[(); 12].map(|()| rng.f32() * 2.0 - 1.0));
    let before = cubes((0..200).map(|node| Placement::new(node * 2, 0, transform())));
    let after = round_trip(&before).unwrap();
    same(&before.placements, &after.placements, |a, b| {
        a.node == b.node && a.transform.abs_diff_eq(b.transform, 1e-5)
    });
}

#[test]
fn marks_that_one_node_cannot_hold_go_to_new_ones() {
    let mut before = cubes([Placement::new(0, 0, Affine3A::IDENTITY)]);
    let shapes = [
        OccluderShape::Mesh(0),
        OccluderShape::Box(Vec3::ONE),
        OccluderShape::Box(Vec3::X),
        OccluderShape::Only(0),
    ];
    before.occluders.extend(shapes.map(|shape| OccluderMark::new(0, Affine3A::IDENTITY, shape)));
    let after = round_trip(&before).unwrap();
    same(&before.occluders, &after.occluders, |a, b| a.shape == b.shape);
    assert_eq!(after.placements.len(), 1);
}

#[test]
fn a_name_alone_does_not_become_markup() {
    let mut before = cubes([Placement::new(0, 0, Affine3A::IDENTITY)]);
    before.names.insert(0, "wall-occonly".into());
    let after = round_trip(&before).unwrap();
    assert_eq!((after.placements.len(), after.occluders.len(), after.name(0)), (1, 0, "wall-occonly"));
    assert!(round_trip(&Model::default()).unwrap().placements.is_empty());
}

#[test]
fn a_name_that_ends_in_gltf_gets_json() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.gltf");
    import::export(&cubes([Placement::new(0, 0, Affine3A::IDENTITY)]), &path).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().starts_with('{'));
    assert_eq!(import::load(&path).unwrap().triangles(), 12);
}

#[test]
fn a_broken_model_is_refused() {
    type Damage = fn(&mut Model);
    let breaks: [(Damage, &str); 5] = [
        (|model| model.placements[0].primitive = 9, "primitive 9"),
        (|model| model.placements[0].transform.translation.x = f32::NAN, "not finite"),
        (|model| model.primitives[0].material = 9, "material 9"),
        (|model| model.primitives[0].mesh.indices[0] = 99, "vertex 99"),
        (|model| model.materials[0].roughness = f32::NAN, "material 0"),
    ];
    for (damage, cause) in breaks {
        let mut model = cubes([Placement::new(0, 0, Affine3A::IDENTITY)]);
        damage(&mut model);
        refused(round_trip(&model), ErrorKind::Invalid, &["out.glb", cause]);
    }
    refused(
        round_trip(&cubes([Placement::new(u32::MAX, 0, Affine3A::IDENTITY)])),
        ErrorKind::Limit,
        &["nodes"],
    );
}
