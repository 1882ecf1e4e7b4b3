//! What an app says to the plugin, and hears from it.

use std::path::Path;

use bevy::diagnostic::DiagnosticsStore;

use crate::harness::*;

#[test]
fn never_cull_keeps_a_mesh_for_as_long_as_it_is_there() {
    let mut pair = Pair::hiding(default(), yard);
    pair.edit(|world| _ = the::<Ball>(world).insert(NeverCull));
    assert_eq!(pair.settle().meshes_hidden, BALLS - 1);
    pair.edit(|world| _ = the::<Ball>(world).remove::<NeverCull>());
    assert_eq!(pair.settle().meshes_hidden, BALLS);
}

#[test]
fn a_box_hides_in_proxy_mode_and_a_wrong_one_does_no_harm_in_hybrid() {
    let settings = OccluxSettings { mode: OccluxMode::Proxy, always_cull: true, ..default() };
    let mut pair = Pair::new(Setup { settings, ..default() }, |world| {
        yard(world);
        the::<Wall>(world).insert(NeverCull);
    });
    assert_eq!(pair.settle().meshes_hidden, 0);
    pair.edit(|world| _ = the::<Wall>(world).insert(OccluderBox { half_extents: vec3(3.95, 1.55, 0.05) }));
    pair.tour();
    pair.show(|world| _ = the::<Wall>(world).insert(Visibility::Hidden));

    pair.edit_each::<Camera3d>(|mut camera| {
        _ = camera.insert(OccluxSettings { mode: OccluxMode::Hybrid, ..settings })
    });
    pair.edit(|world| {
        _ = world.spawn((OccluderBox { half_extents: vec3(9.0, 9.0, 0.1) }, Transform::IDENTITY))
    });
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(front().looking_to(Vec3::Z, Vec3::Y)));
    pair.frame();
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(front()));
    assert!(pair.settle().meshes_drawn > BALLS / 2);
}

#[test]
fn seen_follows_an_entity_and_its_descendants_even_where_culling_does_not_pay() {
    #[derive(Component)]
    struct Owner;
    let mut pair = Pair::hiding(Setup { settings: default(), ..default() }, |world| {
        yard(world);
        let ball = the::<Ball>(world).id();
        world.spawn((Owner, Seen::default(), Transform::IDENTITY, Visibility::Visible)).add_child(ball);
        the::<Wall>(world).insert(Seen::default());
    });
    let seen = |pair: &mut Pair| {
        pair.settle();
        let world = pair.ours.world_mut();
        [the::<Wall>(world).get::<Seen>().unwrap().get(), the::<Owner>(world).get::<Seen>().unwrap().get()]
    };
    assert_eq!(seen(&mut pair), [true, false]);
    pair.edit(|world| _ = the::<Owner>(world).insert(Transform::from_xyz(2.5, 1.0, 4.0)));
    assert_eq!(seen(&mut pair), [true, true]);
    pair.edit_each::<Camera3d>(|mut camera| _ = camera.insert(front().looking_to(Vec3::Z, Vec3::Y)));
    assert_eq!(seen(&mut pair), [false, false]);
}

#[test]
fn the_counters_are_in_bevys_diagnostics() {
    let mut pair = Pair::hiding(default(), yard);
    pair.settle();
    let store = pair.ours.world().resource::<DiagnosticsStore>();
    let latest = |path| store.get(&path).unwrap().value().unwrap();
    assert_eq!(latest(OccluxCounters::MESHES_HIDDEN), f64::from(BALLS));
    // The floor and the wall.
    assert_eq!(latest(OccluxCounters::TRIANGLES_DRAWN), 2.0 + 12.0);
}

const MARKED_GLTF: &str = r#"{
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0, 1, 2, 3]}],
    "nodes": [
        {"name": "box", "extras": {"occluder": "2, 1.5, 0.1"}},
        {"name": "by its mesh", "mesh": 0},
        {"name": "overruled", "mesh": 0, "extras": {"cull": "auto"}},
        {"name": "wrong", "extras": {"occluder": [1, 2]}}
    ],
    "meshes": [{"extras": {"cull": "never"}, "primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]
}"#;

#[test]
fn gltf_markup_becomes_components() {
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("marked.gltf"), MARKED_GLTF).unwrap();
    let mut pair = Pair::new(default(), |world| {
        let scene = world.load_asset(GltfAssetLabel::Scene(0).from_asset("marked.gltf"));
        world.spawn(WorldAssetRoot(scene));
    });
    pair.wait_until(|app| all::<Mesh3d>(app.world_mut()).len() == 2);
    let world = pair.ours.world_mut();
    let boxes: Vec<_> = world
        .query::<(&Name, &OccluderBox)>()
        .iter(world)
        .map(|(name, it)| (name.as_str(), it.half_extents))
        .collect();
    assert_eq!(boxes, [("box", vec3(2.0, 1.5, 0.1))]);
    let mut kept = world.query_filtered::<&ChildOf, With<NeverCull>>();
    let kept: Vec<_> =
        kept.iter(world).map(|node| world.get::<Name>(node.parent()).unwrap().as_str()).collect();
    assert_eq!(kept, ["by its mesh"]);
}
