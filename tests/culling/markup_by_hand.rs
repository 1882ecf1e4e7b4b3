//! A host that gives the culler its rooms, portals and occluders by hand, and then changes them.

use crate::harness::*;

fn at(x: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(vec3(x, 0.0, z))
}

/// Renders a frame. The rooms here have no walls to draw, so what is left out is the whole claim.
fn reasons<const N: usize>(scene: &mut Scene, view: &mut RenderView, ids: [InstanceId; N]) -> [Reason; N] {
    scene.render(view, &scene.camera(Vec3::Z * 3.0, Vec3::ZERO));
    ids.map(|id| view.reason(scene.renderer.culler(), id))
}

#[test]
fn the_next_room_shows_only_through_its_portal_as_both_are_moved_closed_and_removed() {
    use Reason::{Occluded, Portals, Visible};
    let scene = &mut Scene::new(&best_gpu());
    let props = [scene.prop(vec3(0.0, 0.0, -9.0), 0.2), scene.prop(vec3(3.0, 0.0, -9.0), 0.2)];
    let mut view = scene.view("portal".parse::<Settings>().unwrap());
    let culler = scene.renderer.culler_mut();
    let rooms = [0.0, -8.0].map(|z| culler.add_room(at(0.0, z), vec3(4.0, 2.0, 4.0)).unwrap());
    let door = culler.add_portal(at(0.0, -4.0), Vec2::new(0.5, 1.0)).unwrap();
    assert_eq!(reasons(scene, &mut view, props), [Visible, Occluded]);
    assert_eq!(view.rooms_in_sight().count(), 2);

    scene.renderer.culler_mut().set_portal_transform(door, at(1.75, -4.0)).unwrap();
    assert_eq!(reasons(scene, &mut view, props), [Occluded, Visible]);
    for (is_open, expected) in [(false, [Portals; 2]), (true, [Occluded, Visible])] {
        scene.renderer.culler_mut().set_portal_open(door, is_open).unwrap();
        assert_eq!(reasons(scene, &mut view, props), expected);
    }
    scene.renderer.culler_mut().remove_portal(door).unwrap();
    assert_eq!(reasons(scene, &mut view, props), [Portals; 2]);

    // The camera is then outside, and so are the props once their room is gone too.
    scene.renderer.culler_mut().set_room_transform(rooms[0], at(50.0, 0.0)).unwrap();
    assert_eq!(reasons(scene, &mut view, props), [Portals; 2]);
    scene.renderer.culler_mut().remove_room(rooms[1]).unwrap();
    assert_eq!(reasons(scene, &mut view, props), [Visible; 2]);
}

#[test]
fn an_occluder_that_stands_alone_hides_where_it_is_put_until_it_is_hidden_or_removed() {
    let scene = &mut Scene::new(&best_gpu());
    for x in [-3.0, 3.0] {
        scene.block(placed(Vec3::X * x, vec3(2.0, 2.0, 0.1)));
    }
    scene.props(5, vec3(-4.0, 0.0, -3.0), Vec3::splat(0.5));
    scene.props(9, vec3(4.0, 0.0, -3.0), Vec3::splat(0.5));
    let wall =
        scene.renderer.culler_mut().add_occluder(Occluder::Box(vec3(2.0, 2.0, 0.1)), at(-3.0, 0.0)).unwrap();
    let mut view = scene.view(Mode::Proxy);
    let mut occluded_and_proxies = |edit: &dyn Fn(&mut Culler) -> Result<(), Error>| {
        edit(scene.renderer.culler_mut()).unwrap();
        let mut proxies = 0;
        scene.renderer.culler().visit_proxies(|_, _| proxies += 1);
        (scene.step(&mut view, &scene.front()).occluded, proxies)
    };
    assert_eq!(occluded_and_proxies(&|_| Ok(())), (5, 1));
    assert_eq!(occluded_and_proxies(&|culler| culler.set_occluder_transform(wall, at(3.0, 0.0))), (9, 1));
    assert_eq!(occluded_and_proxies(&|culler| culler.set_occluder_hidden(wall, true)), (0, 0));
    assert_eq!(occluded_and_proxies(&|culler| culler.set_occluder_hidden(wall, false)), (9, 1));
    assert_eq!(occluded_and_proxies(&|culler| culler.remove_occluder(wall)), (0, 0));
}
