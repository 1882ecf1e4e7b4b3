//! Scenes large enough that whole regions of groups are tested at once.

use crate::harness::*;

const SIDE: usize = 280;
const WALL: Vec3 = vec3(400.0, 300.0, 0.1);

/// Small sheets on a grid that is far wider than the view, behind z = 0.
fn crowd(scene: &mut Scene) -> Vec<InstanceId> {
    let at = |i: usize| vec3((i % SIDE) as f32 - 100.3, (i / SIDE) as f32 * 0.5 - 50.2, -70.0);
    let sheet = |i| Instance::new(scene.sheet, placed(at(i), Vec3::splat(0.2))).without_proxies();
    let sheets: Vec<_> = (0..SIDE * SIDE).map(sheet).collect();
    sheets.into_iter().map(|sheet| scene.renderer.add_instance(sheet).unwrap()).collect()
}

/// What the frustum alone draws, having checked its picture.
fn in_frustum(scene: &mut Scene, camera: Camera) -> u32 {
    scene.follow(&[Mode::Frustum], &[camera])[0].drawn
}

#[test]
fn hidden_regions_count_their_instances_once_through_edits() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall(Vec3::ZERO, WALL);
    let (camera, mut view) = (scene.front(), scene.view(Mode::Hybrid));
    scene.step(&mut view, &camera);
    scene.step(&mut view, &camera);
    let without_regions = view.dispatches();

    let (mut sheets, mut random) = (crowd(scene), Rng::with_seed(1));
    random.shuffle(&mut sheets);
    for moved in 0..4 {
        let (expected, counters) = (in_frustum(scene, camera), scene.step(&mut view, &camera));
        assert!(expected > 1000 && expected < counters.instances, "{expected} of {counters:?}");
        assert_eq!((counters.drawn, counters.occluded), (1 + moved, expected - 1 - moved));
        if moved == 0 {
            assert!(view.dispatches() >= without_regions + 2);
        }
        // Groups and regions merge, and one sheet comes out in front.
        for sheet in sheets.split_off(sheets.len() / 2) {
            scene.renderer.remove_instance(sheet).unwrap();
        }
        let in_front = placed(vec3(moved as f32, 0.0, 1.0), Vec3::splat(0.3));
        scene.renderer.set_transform(sheets.pop().unwrap(), in_front).unwrap();
    }
}

#[test]
fn a_hidden_region_still_shows_what_is_never_culled_and_what_is_added_before_the_wall() {
    let scene = &mut Scene::new(&best_gpu());
    scene.wall(Vec3::Z * -69.0, WALL);
    crowd(scene);
    let (camera, mut view) = (scene.front(), scene.view(Mode::Hybrid));
    assert_eq!(scene.step(&mut view, &camera).drawn, 1);

    scene.prop(vec3(20.0, 10.0, -68.0), 0.6);
    let exempt = Instance::new(scene.sheet, placed(vec3(-20.0, -10.0, -70.0), Vec3::splat(0.2)));
    scene.renderer.add_instance(exempt.never_cull()).unwrap();
    for _ in 0..2 {
        assert_eq!(scene.step(&mut view, &camera).drawn, 3);
    }
}

#[test]
fn what_showed_in_a_region_hides_what_is_behind_it_in_the_next_frame() {
    let scene = &mut Scene::new(&best_gpu());
    // No scale of this curtain is large enough to be drawn first for any reason but its history. There are so
    // many that some regions lie wholly in the frustum: one that crosses its edge is opened anyway.
    for i in 0..200 * 112 {
        let at = vec3((i % 200) as f32 * 0.5 - 49.7, (i / 200) as f32 * 0.5 - 27.7, -30.0);
        let scale = Instance::new(scene.sheet, placed(at, Vec3::splat(0.35))).without_proxies();
        scene.renderer.add_instance(scale).unwrap();
    }
    let curtain = in_frustum(scene, scene.front());
    crowd(scene);
    for counters in &scene.follow(&[Mode::Hybrid], &[scene.front(); 4])[2..] {
        assert!(counters.occluded > 20_000 && counters.drawn <= curtain, "{curtain}: {counters:?}");
    }
}

/// Over 8,192 words of ranks, and as many groups.
#[test]
fn queues_longer_than_their_dispatch_are_worked_through() {
    let scene = &mut Scene::new(&best_gpu());
    let (side, wall) = (520, scene.wall(Vec3::ZERO, WALL));
    for i in 0..side * side {
        let at = vec3((i % side) as f32 / 52.0 - 5.0, (i / side) as f32 / 52.0 - 5.0, -1.0);
        let sheet = Instance::new(scene.sheet, placed(at, Vec3::splat(0.008))).without_proxies();
        scene.renderer.add_instance(sheet).unwrap();
    }
    assert_eq!(scene.follow(&[Mode::Hybrid], &[scene.front()])[0].occluded, side * side);

    scene.renderer.remove_instance(wall).unwrap();
    let counters = scene.follow(&[Mode::Frustum], &[scene.front()])[0];
    assert_eq!((counters.drawn, counters.triangles), (side * side, u64::from(side * side) * 2));
}

#[test]
fn what_has_moved_all_at_once_is_back_in_its_groups_within_64_frames() {
    let scene = &mut Scene::new(&best_gpu());
    scene.resize(48, 27);
    scene.wall(Vec3::ZERO, WALL);
    let (sheets, camera, mut view) = (crowd(scene), scene.front(), scene.view(Mode::Hybrid));
    scene.render(&mut view, &camera);
    for &id in &sheets[..40_000] {
        let moved = Affine3A::from_translation(Vec3::X) * scene.renderer.culler().transform(id).unwrap();
        scene.renderer.set_transform(id, moved).unwrap();
    }
    let mut uploads = || {
        let before = scene.renderer.culler().memory().uploaded;
        scene.render(&mut view, &camera);
        scene.renderer.culler().memory().uploaded > before
    };
    let regrouping: Vec<_> = (1..=70).filter(|_| uploads()).collect();
    assert!((33..=64).contains(regrouping.last().unwrap()), "{regrouping:?}");
    assert_eq!(scene.step(&mut view, &camera).drawn, 1);
}
