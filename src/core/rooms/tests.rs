//! Portal flow against rays that are walked from room to room.

use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4, Vec4Swizzles, vec3};

use super::flood::{Flood, WHOLE};
use super::flow::Pixels;
use super::{Portal, RoomGraph, Sight, Space};
use crate::core::bounds::{Aabb, Obb};
use crate::core::camera::{Camera, DepthOrder};

/// Rooms 8 by 3 by 8 on a grid, with a door in every inner wall and a window in each outer wall at
/// low X. The plan is drawn in metres, then scaled and placed in the world.
struct Floor {
    graph: RoomGraph,
    size: [i32; 2],
    /// The middle of each door and the axis that it faces along.
    doors: Vec<(Vec3, usize)>,
    world_from_plan: Affine3A,
    scale: f32,
}

impl Floor {
    fn new(size: [i32; 2], gap: f32, scale: f32, pose: Affine3A, rng: &mut fastrand::Rng) -> Self {
        let world_from_plan = pose * Affine3A::from_scale(Vec3::splat(scale));
        let mut floor = Self { graph: RoomGraph::default(), size, doors: vec![], world_from_plan, scale };
        for (x, z) in (0..size[0]).flat_map(|x| (0..size[1]).map(move |z| (x, z))) {
            let corner = vec3(x as f32, 0.0, z as f32) * 8.0;
            let room =
                Aabb::from_center(corner + vec3(4.0, 1.5, 4.0), vec3(4.0 - gap / 2.0, 1.5, 4.0 - gap / 2.0));
            floor.graph.set_room((x * size[1] + z) as u32, Some(room.transformed(world_from_plan)));
            floor.doors.push((corner + vec3(0.0, 1.1, 3.0 + 2.0 * rng.f32()), 0));
            floor.doors.extend((z > 0).then(|| (corner + vec3(2.0 + 4.0 * rng.f32(), 1.1, 0.0), 2)));
        }
        (0..floor.doors.len()).for_each(|door| floor.set_door(door, true));
        floor
    }

    fn plain(size: [i32; 2], gap: f32) -> Self {
        Self::new(size, gap, 1.0, Affine3A::IDENTITY, &mut fastrand::Rng::with_seed(1))
    }

    fn set_door(&mut self, door: usize, open: bool) {
        let (at, axis) = self.doors[door];
        let turn = Quat::from_rotation_arc(Vec3::Z, Vec3::AXES[axis]);
        let world_from_portal = self.world_from_plan * Affine3A::from_rotation_translation(turn, at);
        let half_extents = Vec2::new(0.6, 1.1) * self.scale;
        self.graph.set_portal(door as u32, Some(Portal { world_from_portal, half_extents, open }));
    }

    fn sight(&mut self, camera: &Camera) -> Sight {
        let mut sight = Sight::default();
        self.graph.flow(camera, [1280, 720], &mut sight);
        sight
    }

    fn indoors(&self, point: Vec3) -> bool {
        point.cmpgt(Vec3::ZERO).all()
            && point.cmplt(vec3(self.size[0] as f32 * 8.0, 3.0, self.size[1] as f32 * 8.0)).all()
    }

    /// How far a ray goes before it meets a wall, a floor or a ceiling.
    fn range(&self, from: Vec3, way: Vec3) -> f32 {
        let walls = |axis: usize, count: i32| (0..=count).map(move |k| (axis, k as f32 * 8.0));
        let planes = walls(0, self.size[0]).chain(walls(2, self.size[1])).chain([(1, 0.0), (1, 3.0)]);
        let blocks = |axis: usize, point: Vec3| {
            let door = |&(at, facing): &(Vec3, usize)| {
                facing == axis && (point - at).abs().cmplt(vec3(0.6, 1.1, 0.6)).all()
            };
            [-0.01, 0.01].into_iter().any(|step| self.indoors(point + Vec3::AXES[axis] * step))
                && !self.doors.iter().any(door)
        };
        let hits = planes.map(|(axis, at)| (axis, (at - from[axis]) / way[axis]));
        hits.filter(|&(axis, t)| t > 0.0 && blocks(axis, from + way * t))
            .fold(100.0, |near, (_, t)| t.min(near))
    }

    /// Asserts that points along many of the camera's rays are kept, and counts the rooms listed.
    fn check(&mut self, camera: &Camera, rng: &mut fastrand::Rng) -> usize {
        let sight = self.sight(camera);
        let world_from_clip =
            (camera.clip_from_view().as_dmat4() * camera.view_from_world().as_dmat4()).inverse();
        let plan_from_world = self.world_from_plan.as_daffine3().inverse();
        let near = f32::from(camera.depth_order() == DepthOrder::Reversed);
        for _ in 0..150 {
            let pixel = Vec2::new(rng.f32(), rng.f32()) * 2.0 - 1.0;
            let at = |depth| {
                plan_from_world
                    .transform_point3(world_from_clip.project_point3(pixel.extend(depth).as_dvec3()))
            };
            let (from, way) = (at(near).as_vec3(), (at(0.5) - at(near)).normalize().as_vec3());
            let range = self.range(from, way);
            for point in [0.0, 0.4, 0.7, 0.99].map(|share| from + way * range * share) {
                let world = self.world_from_plan.transform_point3(point);
                let through = |rect: Vec4| rect.xy().cmple(pixel).all() && pixel.cmple(rect.zw()).all();
                let kept = sight.rooms.iter().any(|&(room, rect)| holds(room, world) && through(rect))
                    || !self.indoors(point) && sight.outside.is_some_and(through);
                assert!(kept, "{point} is lost from {from}: {sight:?}");
            }
        }
        sight.rooms.len()
    }
}

fn holds(room: Obb, point: Vec3) -> bool {
    room.half_axes.iter().all(|axis| (point - room.center).dot(*axis).abs() <= axis.length_squared())
}

fn look(eye: Vec3, way: Vec3) -> Camera {
    Camera::look_at(eye, eye + way * 10.0, 1.05, 16.0 / 9.0, 0.1).unwrap()
}

fn cube(center: Vec3, half: f32) -> Option<Obb> {
    Some(Aabb::from_center(center, Vec3::splat(half)).into())
}

fn door(at: Vec3) -> Option<Portal> {
    Some(Portal {
        world_from_portal: Affine3A::from_translation(at),
        half_extents: Vec2::splat(0.5),
        open: true,
    })
}

fn sight(graph: &mut RoomGraph, eye: Vec3, way: Vec3) -> Sight {
    let mut sight = Sight::default();
    graph.flow(&look(eye, way), [1280, 720], &mut sight);
    sight
}

#[test]
fn no_ray_is_lost_with_any_gap_lens_scale_or_place() {
    use glam::camera::rh::{proj::directx, view::look_to_mat4};
    let mut rng = fastrand::Rng::with_seed(7);
    let far_away = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.7), vec3(1e4, 20.0, -1e4));
    for (scale, pose) in
        [(1.0, Affine3A::IDENTITY), (1e-3, Affine3A::IDENTITY), (1e3, Affine3A::IDENTITY), (1.0, far_away)]
    {
        for gap in [0.0, 0.05, -0.05, 0.25] {
            let mut floor = Floor::new([6, 6], gap, scale, pose, &mut rng);
            let mut listed = 0;
            for frame in 0..60 {
                let eye = vec3(rng.f32() * 54.0 - 6.0, 0.1 + rng.f32() * 2.8, rng.f32() * 48.0);
                let way = vec3(rng.f32() - 0.5, (rng.f32() - 0.5) * 0.2, rng.f32() - 0.5).normalize();
                let view = look_to_mat4(floor.world_from_plan.transform_point3(eye), way, Vec3::Y);
                let (near, far) = (0.1 * scale, 200.0 * scale);
                let (lens, order) = match frame % 3 {
                    0 => (directx::perspective_infinite_reverse(1.05, 1.8, near), DepthOrder::Reversed),
                    1 => (
                        Mat4::from_translation(vec3(0.6, -0.3, 0.0))
                            * directx::perspective(0.8, 1.8, near, far),
                        DepthOrder::Ordinary,
                    ),
                    _ => (
                        directx::orthographic(-scale, scale, -0.5 * scale, 0.5 * scale, 0.0, far),
                        DepthOrder::Ordinary,
                    ),
                };
                listed += floor.check(&Camera::new(view, lens, order).unwrap(), &mut rng);
            }
            assert!(listed < 60 * 6, "{listed} rooms in 60 frames with a gap of {gap} at scale {scale}");
        }
    }
}

#[test]
fn millimetre_steps_through_a_doorway_lose_nothing_and_still_cull() {
    let mut rng = fastrand::Rng::with_seed(2);
    for gap in [0.0, 0.05, -0.05] {
        let mut floor = Floor::plain([3, 3], gap);
        let (at, _) = *floor.doors.iter().find(|(at, axis)| *axis == 0 && at.x == 16.0).unwrap();
        for (step, way) in (-160..=160).zip([Vec3::X, Vec3::NEG_X, vec3(0.2, 0.0, 1.0)].into_iter().cycle()) {
            let camera = look(at + vec3(step as f32 * 1e-3, 0.5, 0.0), way);
            assert!((1..8).contains(&floor.check(&camera, &mut rng)));
            assert_ne!(floor.sight(&camera).outside, Some(WHOLE));
        }
    }
}

#[test]
fn a_closed_door_stops_sight_until_it_opens() {
    let mut floor = Floor::plain([2, 1], 0.0);
    let camera = look(vec3(2.0, 1.5, 4.0), Vec3::X);
    for (open, rooms) in [(true, 2), (false, 1), (true, 2)] {
        floor.set_door(1, open);
        let sight = floor.sight(&camera);
        assert_eq!((sight.rooms.len(), sight.outside), (rooms, None));
    }
}

#[test]
fn a_corridor_of_forty_is_seen_to_its_end_and_a_limit_gives_up() {
    let mut graph = RoomGraph::default();
    for k in 0..40 {
        graph.set_room(k, cube(Vec3::Z * k as f32 * 4.0, 2.0));
        graph.set_portal(k, door(Vec3::Z * (k as f32 * 4.0 + 2.0)));
    }
    let seen = sight(&mut graph, Vec3::ZERO, Vec3::Z);
    assert_eq!(seen.rooms.len(), 40);
    assert!(seen.outside.is_some_and(|rect| rect.abs().max_element() < 0.02));
    assert_eq!(sight(&mut graph, Vec3::ZERO, Vec3::NEG_Z).rooms.len(), 1);

    let mut flood = Flood::default();
    flood.admit(Space::room(0), WHOLE);
    assert!(!flood.spread_within(&graph, &Pixels::new(&look(Vec3::ZERO, Vec3::Z), [64, 64]), 10));
}

#[test]
fn a_room_with_two_portals_is_seen_through_both() {
    let mut graph = RoomGraph::default();
    graph.set_room(0, cube(Vec3::ZERO, 4.0));
    graph.set_room(1, cube(Vec3::Z * 8.0, 4.0));
    graph.set_portal(0, door(vec3(-2.0, 0.0, 4.0)));
    let one = sight(&mut graph, Vec3::ZERO, Vec3::Z).rooms[1].1;
    graph.set_portal(1, door(vec3(2.0, 0.0, 4.0)));
    let both = sight(&mut graph, Vec3::ZERO, Vec3::Z).rooms[1].1;
    assert!(one.x > 0.0 && both.z == one.z && (both.x + one.z).abs() < 1e-4, "{one} {both}");
}

#[test]
fn a_nested_room_sees_the_hall_through_its_door_only() {
    // The second hall leaves a passage that is narrower than the door is high.
    for hall in [Vec3::ZERO, Vec3::Z * -7.6] {
        let mut graph = RoomGraph::default();
        graph.set_room(0, cube(hall, 10.0));
        graph.set_room(1, cube(Vec3::ZERO, 2.0));
        graph.set_portal(0, door(Vec3::Z * 2.0));
        let seen = sight(&mut graph, Vec3::ZERO, Vec3::Z);
        assert!(seen.rooms.len() == 2 && seen.rooms[1].1.abs().max_element() < 0.5, "{seen:?}");
        assert_eq!(sight(&mut graph, Vec3::ZERO, Vec3::NEG_Z).rooms.len(), 1);
        if hall == Vec3::ZERO {
            assert_eq!((graph.joins(0), seen.outside), ([Some(1), Some(0)], None));
        }
    }
}

#[test]
fn portals_are_joined_again_when_rooms_move() {
    let mut graph = RoomGraph::default();
    graph.set_portal(3, door(Vec3::Z * 2.0));
    assert_eq!(graph.joins(3), [None, None]);
    graph.set_room(5, cube(Vec3::ZERO, 2.0));
    for (z, joined, outside) in
        [(4.0, Some(1), false), (40.0, None, true), (4.05, Some(1), false), (4.45, Some(1), true)]
    {
        graph.set_room(1, cube(Vec3::Z * z, 2.0));
        let seen = sight(&mut graph, Vec3::ZERO, Vec3::Z);
        assert_eq!(graph.joins(3), [Some(5), joined]);
        assert_eq!((seen.rooms.len(), seen.outside.is_some()), (1 + usize::from(joined.is_some()), outside));
    }
    graph.set_portal(3, door(Vec3::ZERO));
    assert_eq!(graph.joins(3), [Some(5), Some(5)]);
    graph.set_portal(3, None);
    graph.set_room(5, None);
    assert_eq!(sight(&mut graph, Vec3::ZERO, Vec3::Z), Sight { rooms: vec![], outside: Some(WHOLE) });
}

#[test]
fn a_camera_in_a_slab_or_a_portal_that_is_not_finite_hides_nothing() {
    let mut floor = Floor::plain([4, 4], 0.0);
    let all = |sight: Sight| sight.outside == Some(WHOLE) && holds(sight.rooms[0].0, vec3(31.0, 1.0, 31.0));
    assert!(all(floor.sight(&look(vec3(4.0, 3.05, 4.0), Vec3::X))));
    let camera = look(vec3(4.0, 1.5, 4.0), Vec3::X);
    floor.graph.set_portal(99, door(Vec3::NAN));
    assert!(all(floor.sight(&camera)));
    floor.graph.set_portal(99, None);
    assert!(!all(floor.sight(&camera)));
}

#[test]
fn furniture_is_indoors_and_the_shell_is_not() {
    let floor = Floor::plain([30, 30], 0.0);
    let indoors = |min: [f32; 3], max: [f32; 3]| {
        let (bounds, mut rooms) = (Aabb::new(min.into(), max.into()), Vec::new());
        floor.graph.rooms_near(bounds, &mut rooms);
        assert!((1..=4).contains(&rooms.len()));
        floor.graph.is_indoors(&rooms, bounds.into())
    };
    assert!(indoors([3.0, 0.0, 3.0], [4.0, 0.8, 4.0]), "a table");
    assert!(indoors([99.0, 1.0, 99.0], [99.1, 1.1, 99.1]), "a lamp");
    assert!(!indoors([-0.1, 0.0, 1.0], [0.1, 2.0, 7.0]), "a wall astride the boundary");
    assert!(!indoors([0.02, 0.5, 1.0], [0.5, 2.0, 7.0]), "a wall just within it");
    assert!(!indoors([1.0, 0.0, 1.0], [7.0, 0.2, 7.0]), "a floor just within it");
    assert!(!indoors([7.0, 1.0, 3.0], [9.0, 1.2, 4.0]), "a ladder in a doorway");
}

#[test]
fn the_index_finds_what_a_scan_finds() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut index, mut boxes) = (super::BoxIndex::default(), vec![None; 3000]);
    let mut found = 0;
    for _ in 0..6000 {
        let mut any = || {
            Aabb::from_center(
                vec3(rng.f32(), rng.f32(), rng.f32()) * 60.0 - 30.0,
                Vec3::splat(0.6 + rng.f32() * 3.0),
            )
        };
        let (bounds, query, slot) = (any(), any(), rng.usize(..boxes.len()));
        boxes[slot] = (rng.u8(..5) > 0).then_some(bounds);
        index.set(slot as u32, boxes[slot]);
        let mut near = Vec::new();
        index.near(query, |slot| near.push(slot as usize));
        near.sort_unstable();
        found += near.len();
        assert!(
            near.into_iter().eq((0..boxes.len()).filter(|&i| boxes[i].is_some_and(|b| b.intersects(query))))
        );
    }
    assert!(found > 6000);
}
