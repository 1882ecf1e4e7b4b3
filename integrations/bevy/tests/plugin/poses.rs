//! Skins and morph targets.

use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};

use crate::harness::*;

#[derive(Component)]
struct Joint;

/// A cube behind the wall, whose top follows a joint.
fn spawn_skinned(world: &mut World) -> EntityWorldMut<'_> {
    let cube = Mesh::from(Cuboid::from_length(0.8));
    let positions = cube.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let joints = positions.iter().map(|position| [u16::from(position[1] > 0.0), 0, 0, 0]).collect();
    let weights = vec![Vec4::X; positions.len()];
    let cube = cube
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
        .with_generated_skinned_mesh_bounds()
        .unwrap();
    let inverse_bindposes = world.add_asset(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY; 2]));
    let joints = vec![world.spawn(behind()).id(), world.spawn((Joint, behind())).id()];
    let bundle = (mesh(world, cube), plain(world), SkinnedMesh { inverse_bindposes, joints }, behind());
    world.spawn(bundle)
}

fn raise_joint(world: &mut World) {
    the::<Joint>(world).get_mut::<Transform>().unwrap().translation.y += 3.0;
}

#[test]
fn a_skinned_mesh_is_hidden_until_its_pose_shows() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        spawn_skinned(world).insert(DynamicSkinnedMeshBounds);
    });
    assert_eq!(pair.settle().meshes_hidden, BALLS + 1);
    pair.tour();
    assert_eq!(pair.show(raise_joint).meshes_hidden, BALLS);
}

#[test]
fn a_skinned_mesh_whose_bounds_do_not_follow_its_pose_is_drawn() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        spawn_skinned(world);
    });
    assert_eq!(pair.show(raise_joint).meshes_hidden, BALLS);
}

#[test]
fn a_morphed_mesh_is_drawn() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        let cube = Mesh::from(Cuboid::from_length(0.8));
        let lift = vec![MorphAttributes::new(Vec3::Y * 3.0, Vec3::ZERO, Vec3::ZERO); cube.count_vertices()];
        let weights = MeshMorphWeights::Value { weights: vec![0.0] };
        let bundle = (mesh(world, cube.with_morph_targets(lift)), plain(world), weights, behind());
        world.spawn(bundle);
    });
    let lifted = pair.show(|world| {
        _ = the::<MeshMorphWeights>(world).insert(MeshMorphWeights::Value { weights: vec![1.0] })
    });
    assert_eq!(lifted.meshes_hidden, BALLS);
}
