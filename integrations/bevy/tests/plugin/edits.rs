//! Entities and assets that come, change and go.

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::VisibilityRange;
use bevy::mesh::PrimitiveTopology;
use fastrand::Rng;

use crate::harness::*;

fn wall_at(x: f32) -> Transform {
    Transform::from_xyz(x, 1.4, 0.0)
}

fn replace_walls_mesh(world: &mut World, mesh: impl Into<Mesh>) {
    let id = the::<Wall>(world).get::<Mesh3d>().unwrap().id();
    world.resource_mut::<Assets<Mesh>>().insert(id, mesh.into()).unwrap();
}

#[test]
fn a_wall_that_moves_hides_or_goes_uncovers_things_at_once() {
    let mut pair = Pair::hiding(default(), yard);
    assert!(pair.show(|world| _ = the::<Wall>(world).insert(wall_at(4.0))).meshes_hidden < BALLS);
    assert_eq!(pair.show(|world| _ = the::<Wall>(world).insert(wall_at(0.0))).meshes_hidden, BALLS);
    pair.show(|world| _ = the::<Wall>(world).insert(Visibility::Hidden));
    assert_eq!(pair.show(|world| _ = the::<Wall>(world).insert(Visibility::Visible)).meshes_hidden, BALLS);
    pair.show(|world| _ = the::<Wall>(world).insert(wall_at(0.0).with_scale(Vec3::ZERO)));
    assert_eq!(pair.show(|world| _ = the::<Wall>(world).insert(wall_at(0.0))).meshes_hidden, BALLS);
    pair.show(|world| the::<Wall>(world).despawn());
}

#[test]
fn a_wall_whose_mesh_changes_hides_by_its_new_shape() {
    let mut pair = Pair::hiding(default(), yard);
    pair.show(|world| replace_walls_mesh(world, Cuboid::new(2.0, 3.2, 0.2)));
    pair.show(|world| {
        let mut mesh = Mesh::from(Cuboid::new(9.0, 3.2, 0.2)).with_duplicated_vertices();
        mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
        replace_walls_mesh(world, mesh);
    });
    pair.until(|counters| counters.meshes_hidden == BALLS);
    pair.tour();
}

#[test]
fn a_wall_that_bevy_drops_hides_nothing() {
    let mut pair = Pair::hiding(default(), yard);
    pair.show(|world| _ = the::<Wall>(world).insert(VisibilityRange::abrupt(0.0, 5.0)));
    assert_eq!(pair.show(|world| _ = the::<Wall>(world).remove::<VisibilityRange>()).meshes_hidden, BALLS);
    // A box that is past the far side of the frustum's left plane.
    pair.show(|world| {
        _ = the::<Wall>(world).insert(Aabb { center: vec3a(-30.0, 0.0, 0.0), half_extents: Vec3A::ONE })
    });
    assert_eq!(pair.show(|world| _ = the::<Wall>(world).remove::<Aabb>()).meshes_hidden, BALLS);
    pair.show(|world| _ = the::<Wall>(world).remove::<MeshMaterial3d<Paint>>());
}

#[test]
fn a_sheet_hides_things_only_from_the_sides_that_are_drawn() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        replace_walls_mesh(world, Rectangle::new(8.0, 3.2));
    });
    let (turned, mirrored) =
        (wall_at(0.0).looking_to(Vec3::Z, Vec3::Y), wall_at(0.0).with_scale(vec3(-1.0, 1.0, 1.0)));
    for away in [turned, mirrored] {
        pair.show(|world| _ = the::<Wall>(world).insert(away));
        assert_eq!(pair.show(|world| _ = the::<Wall>(world).insert(wall_at(0.0))).meshes_hidden, BALLS);
    }
    pair.edit(|world| {
        let both = paint(world, Quirk::TwoSided, AlphaMode::Opaque);
        the::<Wall>(world).insert((both, turned));
    });
    pair.tour();
}

#[test]
fn lines_and_points_are_hidden_and_come_back() {
    let mut pair = Pair::hiding(default(), |world| {
        yard(world);
        for (topology, z) in [(PrimitiveTopology::LineStrip, -7.0), (PrimitiveTopology::PointList, -8.0)] {
            let points: Vec<_> =
                (0..9).map(|step| vec3(step as f32 * 0.4 - 1.6, 1.0 + (step % 2) as f32, z)).collect();
            let thin =
                Mesh::new(topology, default()).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points);
            let bundle = (mesh(world, thin), plain(world));
            world.spawn(bundle);
        }
    });
    assert_eq!(pair.settle().meshes_hidden, BALLS + 2);
    pair.tour();
}

/// A number that is the same in both apps, which an `Entity` is not.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Serial(u64);

fn edit_at_random(world: &mut World, seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let within =
        |random: &mut Rng, reach: Vec3| (vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0) * reach;
    let place = |random: &mut Rng| {
        let at = Transform::from_translation(within(random, vec3(7.0, 1.5, 6.0)) + Vec3::Y * 1.5);
        at.with_rotation(Quat::from_scaled_axis(within(random, Vec3::ONE)))
            .with_scale(within(random, Vec3::splat(2.0)))
    };
    let mut things: Vec<_> =
        world.query::<(&Serial, Entity)>().iter(world).map(|(&serial, entity)| (serial, entity)).collect();
    things.sort();
    let chosen = random.choice(things).map(|(_, entity)| entity);
    match (random.u32(..10), chosen) {
        (0, Some(thing)) => _ = world.despawn(thing),
        (1, Some(thing)) => world.get_mut::<Visibility>(thing).unwrap().toggle_inherited_hidden(),
        (2 | 3, Some(thing)) => _ = world.entity_mut(thing).insert(place(random)),
        (4, Some(thing)) => {
            let id = world.get::<Mesh3d>(thing).unwrap().id();
            world
                .resource_mut::<Assets<Mesh>>()
                .insert(id, Sphere::new(random.f32() + 0.1).mesh().uv(7, 5))
                .unwrap();
        }
        (5, _) => {
            let eye = Transform::from_translation(within(random, vec3(10.0, 1.0, 10.0)) + Vec3::Y * 1.5);
            the::<Camera3d>(world).insert(eye.looking_at(Vec3::Y, Vec3::Y));
        }
        (kind, like) => {
            let shared = like.filter(|_| kind > 7).map(|thing| world.get::<Mesh3d>(thing).unwrap().clone());
            let shape = shared.unwrap_or_else(|| mesh(world, Cuboid::new(2.0, 1.5, 0.3)));
            let material =
                paint(world, if random.bool() { Quirk::TwoSided } else { Quirk::None }, AlphaMode::Opaque);
            world.spawn((Serial(seed), shape, material, place(random)));
        }
    }
}

#[test]
fn random_edits_and_cuts_change_no_pixel() {
    let mut pair = Pair::hiding(default(), yard);
    let mut hidden = 0;
    for frame in 0..100 {
        pair.edit(|world| (0..4).for_each(|edit| edit_at_random(world, frame * 4 + edit)));
        pair.frame();
        hidden += pair.counters().meshes_hidden;
    }
    assert!(hidden > 1000, "{hidden}");
}
