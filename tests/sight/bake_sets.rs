//! What a bake's sets hold, and which cameras get one.

use occlux::bake::BakeOptions;
use occlux::glam::camera::rh::{proj::directx::orthographic, view::look_to_mat4};
use occlux::glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use occlux::model::{Model, OccluderShape, PortalMark, RoomMark};
use occlux::{Aabb, Alpha, Camera, DepthOrder, Mesh, Topology};

use crate::anywhere;
use crate::rays::{assert_sound, eyes};
use crate::stage::{
    PROP, WALL, baked, carry, empty, look, offices, one_wall, prop, set_at, town, wall, within,
};

/// Whether the last instance is hidden from a cell before the wall at Z = 0.
fn hides_last(model: &Model) -> bool {
    let set = set_at(&baked(model, &within([-2.0, -2.0, 3.0], [2.0, 2.0, 7.0])), Vec3::Z * 5.0).unwrap();
    !set.contains(&(model.placements.len() as u32 - 1))
}

/// [`hides_last`] for [`one_wall`] after a change.
fn hides_after(change: impl FnOnce(&mut Model)) -> bool {
    let mut model = one_wall();
    change(&mut model);
    hides_last(&model)
}

#[test]
fn a_town_loses_nothing_however_it_is_turned_scaled_or_placed() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for (turn, scale, offset) in
        [(0.0, 1.0, 0.0), (0.6, 1.0, 0.0), (0.0, 1e-3, 0.0), (0.3, 1e3, 0.0), (0.0, 1.0, 1e4)]
    {
        for authored in [true, false] {
            let mut model = town(rng, turn);
            let by = Affine3A::from_scale_rotation_translation(
                Vec3::splat(scale),
                Quat::IDENTITY,
                vec3(offset, 0.0, -offset),
            );
            carry(&mut model, by);
            let mut options = BakeOptions::default();
            options.region =
                Some(Aabb::new(vec3(-22.0, -1.0, -6.0), vec3(10.0, 7.0, 10.0)).transformed(by).aabb());
            (options.cell_size, options.authored_proxies) = (8.0 * scale, authored);
            let bake = baked(&model, &options);
            let tally = assert_sound(&model, &bake, &eyes(&bake, 200, rng), 0.1 * scale, rng);
            assert!(
                tally.served > 50 && tally.kept < 0.7,
                "{tally:?} at {turn}, {scale}, {offset}, {authored}"
            );
        }
    }
}

#[test]
fn offices_lose_nothing_by_rooms_by_boxes_or_by_generated_proxies() {
    let rng = &mut fastrand::Rng::with_seed(2);
    for (rooms, authored, generated, turn) in [
        (true, true, true, 0.0),
        (true, false, false, 0.0),
        (false, true, false, 0.0),
        (false, false, true, 0.0),
        (true, true, false, 0.4),
    ] {
        let mut model = offices(rng);
        let by = Affine3A::from_rotation_y(turn);
        carry(&mut model, by);
        model.rooms.retain(|_| rooms);
        let mut options = within([-2.0, 0.0, 4.0], [22.0, 3.0, 20.0]);
        (options.authored_proxies, options.generated_proxies) = (authored, generated);
        let bake = baked(&model, &options);
        let mut eyes = eyes(&bake, 150, rng);
        let corners = model
            .rooms
            .iter()
            .flat_map(|room| room.bounds().corners().map(|c| c.lerp(room.bounds().center, 0.14)));
        eyes.extend(corners.chain(
            model.portals.iter().map(|door| Vec3::from(door.transform.translation) + anywhere(rng) * 0.2),
        ));
        if !authored {
            // With no box to say so, the bake cannot know that an eye in a wall is not in open space.
            let in_wall = |eye: Vec3, wall: &Aabb| wall.intersects(Aabb::from_center(eye, Vec3::splat(0.1)));
            let walls = model.placements.iter().filter(|placed| placed.primitive == WALL);
            let walls: Vec<_> = walls
                .map(|placed| Aabb::new(-Vec3::ONE, Vec3::ONE).transformed(placed.transform).aabb())
                .collect();
            eyes.retain(|&eye| !rooms || !walls.iter().any(|wall| in_wall(eye, wall)));
        }
        let tally = assert_sound(&model, &bake, &eyes, 0.1, rng);
        assert!(
            tally.served > 80 && tally.kept < 0.85,
            "{tally:?} with {rooms}, {authored}, {generated}, {turn}"
        );
    }
}

#[test]
fn what_shows_only_from_a_cells_corner_is_in_its_set() {
    let mut model = empty();
    wall(&mut model, Vec3::ZERO, vec3(5.0, 20.0, 0.01), 0.0);
    // From the cell's corner at (4, 10), sight past the wall's edge at (5, 0) reaches (6, -10).
    let [shown, hidden] = [5.9, 5.4].map(|x| prop(&mut model, vec3(x, 0.0, -10.0)));
    let set = set_at(&baked(&model, &within([-4.0, -1.0, 2.0], [4.0, 1.0, 10.0])), Vec3::Z * 6.0).unwrap();
    assert!(set.contains(&shown) && !set.contains(&hidden), "{set:?}");
}

#[test]
fn a_slit_shows_what_a_seam_does_not() {
    for (gap, hidden) in [(0.0, true), (0.002, false)] {
        for authored in [true, false] {
            let mut model = empty();
            (-12..12)
                .for_each(|k| wall(&mut model, Vec3::X * k as f32 * (0.5 + gap), vec3(0.25, 9.0, 0.01), 0.0));
            model.occluders.retain(|_| authored);
            prop(&mut model, Vec3::Z * -9.0);
            assert_eq!(hides_last(&model), hidden, "with a gap of {gap}");
        }
    }
}

#[test]
fn what_moves_or_lets_light_through_hides_nothing() {
    assert!(hides_after(|_| {}));
    assert!(!hides_after(|model| model.occluders[0].moves = true));
    let unmarked = |change: fn(&mut Model)| {
        hides_after(|model| {
            model.occluders.clear();
            change(model);
        })
    };
    assert!(unmarked(|_| {}));
    assert!(!unmarked(|model| model.placements[0].moves = true));
    assert!(!unmarked(|model| model.placements[0].may_occlude = false));
    assert!(!unmarked(|model| model.primitives[WALL].deforms = true));
    assert!(!unmarked(|model| model.materials[WALL].alpha = Alpha::Blend));
    assert!(!unmarked(|model| model.materials[WALL].alpha = Alpha::Mask(0.5)));
    assert!(!unmarked(|model| model.materials[WALL].depth_test = false));
}

#[test]
fn what_moves_or_draws_through_walls_is_never_hidden() {
    assert!(!hides_after(|model| model.placements[2].moves = true));
    assert!(!hides_after(|model| model.placements[2].never_cull = true));
    assert!(!hides_after(|model| model.materials[PROP].depth_test = false));
    assert!(!hides_after(|model| model.primitives[PROP].deforms = true));
    assert!(!hides_after(|model| model.primitives[PROP].mesh.topology = Topology::Points));
    assert!(!hides_after(|model| model.placements[2].transform.translation.x = f32::NAN));
}

#[test]
fn a_single_sided_sheet_hides_from_its_front_only() {
    let corners =
        vec![vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(1.0, 1.0, 0.0), vec3(-1.0, 1.0, 0.0)];
    for shape in [None, Some(OccluderShape::Mesh(WALL)), Some(OccluderShape::Only(WALL))] {
        for (flip, double_sided, hidden) in [
            (Vec3::ONE, false, true),
            (vec3(-1.0, 1.0, 1.0), false, true),
            (vec3(1.0, 1.0, -1.0), false, false),
            (vec3(-1.0, 1.0, -1.0), false, false),
            (vec3(-1.0, 1.0, -1.0), true, true),
        ] {
            let mut model = one_wall();
            model.primitives[WALL].mesh = Mesh::new(corners.clone(), vec![0, 1, 2, 0, 2, 3]);
            model.materials[WALL].double_sided = double_sided;
            model.placements[0].transform *= Affine3A::from_scale(flip);
            model.occluders[0].transform = model.placements[0].transform;
            model.occluders.retain_mut(|mark| shape.map(|shape| mark.shape = shape).is_some());
            assert_eq!(hides_last(&model), hidden, "{shape:?}, {flip}, {double_sided}");
        }
    }
}

#[test]
fn a_hole_in_a_mesh_stays_open() {
    // A sheet of five by five squares, whole or without its middle one.
    for (hole, hidden) in [(false, true), (true, false)] {
        let positions =
            (0..36).map(|i| vec3((i % 6) as f32, (i / 6) as f32, 0.0) * 0.4 - vec3(1.0, 1.0, 0.0)).collect();
        let squares = (0..25).filter(|&square| !hole || square != 12).map(|square| square + square / 5);
        let mesh = Mesh::new(positions, squares.flat_map(|i| [i, i + 1, i + 7, i, i + 7, i + 6]).collect());
        let change = |model: &mut Model| {
            model.primitives[WALL].mesh = mesh;
            model.occluders.clear();
            model.placements[0].transform =
                Affine3A::from_rotation_z(0.3) * Affine3A::from_scale(Vec3::splat(6.0));
        };
        assert_eq!(hides_after(change), hidden);
    }
}

#[test]
fn a_poster_on_a_wall_and_the_wall_itself_stay() {
    let mut model = one_wall();
    model.placements[1].transform =
        Affine3A::from_scale_rotation_translation(vec3(1.0, 1.0, 1e-6), Quat::IDENTITY, Vec3::Z * 0.25);
    assert_eq!(
        set_at(&baked(&model, &within([-2.0, -2.0, 3.0], [2.0, 2.0, 7.0])), Vec3::Z * 5.0),
        Some(vec![0, 1])
    );
}

#[test]
fn a_room_hides_its_contents_unless_it_or_its_portal_moves() {
    let hidden = |change: fn(&mut Model)| {
        let mut model = empty();
        let at = |z| Affine3A::from_translation(Vec3::Z * z);
        model.rooms.push(RoomMark::new(7, at(-9.0), Vec3::splat(3.0)));
        model.portals.push(PortalMark::new(8, at(-12.0), Vec2::ONE));
        prop(&mut model, Vec3::Z * -9.0);
        change(&mut model);
        hides_last(&model)
    };
    assert!(hidden(|_| {}));
    assert!(!hidden(|model| model.portals[0].transform.translation.z = -6.0));
    assert!(!hidden(|model| model.portals[0].moves = true));
    assert!(!hidden(|model| model.rooms[0].moves = true));
}

#[test]
fn a_camera_gets_a_set_only_where_it_holds() {
    let bake = baked(&one_wall(), &within([-8.0, 0.0, -8.0], [8.0, 4.0, 8.0]));
    for border in [vec3(0.0, 2.0, 4.0), vec3(8.0, 4.0, 8.0), vec3(-8.0, 0.0, -8.0)] {
        for way in [Vec3::X, Vec3::NEG_X, Vec3::ONE, Vec3::NEG_ONE] {
            assert!(bake.cell_bounds(&look(border, way)).is_some(), "{border} toward {way}");
        }
    }
    assert_eq!(set_at(&bake, vec3(8.01, 2.0, 4.0)), None, "outside the region");
    assert_eq!(set_at(&bake, vec3(1.0, 2.0, 0.0)), None, "inside the wall");
    assert_eq!(set_at(&bake, vec3(1.0, 2.0, 0.34)), None, "with its near plane in the wall");
    assert_eq!(set_at(&bake, vec3(1.0, 2.0, 0.5)), Some(vec![0, 1]));
    let view = look_to_mat4(vec3(4.0, 2.0, 4.0), Vec3::NEG_Z, Vec3::Y);
    for (half, served) in [(1.5, true), (30.0, false)] {
        let camera =
            Camera::new(view, orthographic(-half, half, -half, half, 0.0, 50.0), DepthOrder::Ordinary)
                .unwrap();
        assert_eq!(bake.visible_from(&camera).is_some(), served);
    }
}

#[test]
fn a_box_hides_nothing_from_within_the_solid_that_it_stands_for() {
    let mut model = one_wall();
    model.placements[0].transform = Affine3A::from_scale(vec3(20.0, 20.0, 8.0));
    assert!(!hides_last(&model));
    assert_eq!(
        set_at(&baked(&model, &within([0.0, 0.0, 12.0], [1.0, 1.0, 13.0])), vec3(0.5, 0.5, 12.5)),
        Some(vec![0, 1])
    );
}

#[test]
fn a_cell_at_the_edge_of_a_building_does_not_keep_all_its_walls() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let model = offices(rng);
    let bake = baked(&model, &Default::default());
    let is_wall = |placed: &&occlux::model::Placement| placed.primitive == WALL;
    let walls = model.placements.iter().filter(is_wall).count();
    let set = set_at(&bake, vec3(36.0, 1.5, 4.0)).unwrap();
    let kept = set.iter().map(|&index| &model.placements[index as usize]).filter(is_wall).count();
    assert!(kept < walls * 3 / 4, "{kept} of {walls}");
    let rim: Vec<_> =
        (0..300).map(|_| vec3(39.9, 3.0, 20.0) + anywhere(rng) * vec3(0.4, 0.4, 20.0)).collect();
    assert!(assert_sound(&model, &bake, &rim, 0.1, rng).served > 0);
}

#[test]
fn sight_must_pass_every_portal_of_a_row_however_long_it_is() {
    let mut model = empty();
    for room in 0..80 {
        let at = |z: f32| Affine3A::from_translation(Vec3::Z * (room as f32 * 8.0 + z));
        model.rooms.push(RoomMark::new(0, at(0.0), vec3(4.0, 2.0, 4.0)));
        let half = Vec2::new(if room == 0 { 3.0 } else { 0.2 }, 1.0);
        model.portals.extend((room < 79).then(|| occlux::model::PortalMark::new(0, at(4.0), half)));
    }
    // The wide first door sees the second prop past the third door, but not through the second as well.
    let ahead = [vec3(0.0, 0.0, 24.0), vec3(2.5, 0.0, 24.0), vec3(0.0, 0.0, 632.0)];
    let [near, _, far] = ahead.map(|at| prop(&mut model, at));
    let bake = baked(&model, &within([-3.0, -1.0, -3.0], [3.0, 1.0, 3.0]));
    assert_eq!(set_at(&bake, Vec3::ZERO).unwrap(), [near, far]);
}
