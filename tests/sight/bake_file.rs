//! A bake as a file, its tie to one scene, and what baking refuses.

use std::ops::ControlFlow;

use occlux::bake::{self, BakeOptions};
use occlux::glam::{Affine3A, Vec2, Vec3, Vec4, vec3};
use occlux::model::{Model, PortalMark, RoomMark};
use occlux::{Alpha, Bake, BakeError, Mesh};

use crate::stage::{WALL, baked, empty, one_wall, prop, set_at, town, within};

/// The bake of [`fixture_scene`] that the first release wrote. It must never be written again.
const VERSION_1: &[u8] = include_bytes!("version-1.bake");

fn fixture_scene() -> Model {
    let mut model = one_wall();
    let at = |z| Affine3A::from_translation(vec3(0.0, 0.0, z));
    model.rooms.push(RoomMark::new(3, at(-40.0), Vec3::splat(2.0)));
    model.portals.push(PortalMark::new(4, at(-42.0), Vec2::ONE));
    prop(&mut model, Vec3::Z * -40.0);
    model
}

fn refusal(model: &Model, options: &BakeOptions) -> BakeError {
    bake::bake(model, options, |_, _| panic!("it should be refused before any work")).unwrap_err()
}

#[test]
fn a_version_1_file_still_opens_and_fits_its_scene() {
    let bake = Bake::from_bytes(VERSION_1).unwrap();
    assert_eq!(bake::verify(&bake, &fixture_scene()), Ok(()));
    assert_eq!((bake.instances(), bake.cells(), bake.cell_size()), (4, [2, 1, 3], 8.0));
    assert_eq!(set_at(&bake, vec3(1.0, 1.0, 9.0)), Some(vec![0, 1]));
    assert_eq!(set_at(&bake, vec3(1.0, 1.0, -9.0)), Some(vec![0, 2]));
    assert_eq!(set_at(&bake, vec3(1.0, 1.0, 0.0)), None);
}

#[test]
fn a_bake_repeats_and_survives_its_file() {
    let model = town(&mut fastrand::Rng::with_seed(4), 0.3);
    let options = within([-30.0, 0.0, -30.0], [30.0, 4.0, 30.0]);
    let bake = baked(&model, &options);
    assert_eq!(Bake::from_bytes(&baked(&model, &options).to_bytes()), Ok(bake));
}

#[test]
fn a_truncated_changed_or_alien_file_is_refused_with_the_cause() {
    for len in 1..VERSION_1.len() {
        assert!(matches!(Bake::from_bytes(&VERSION_1[..len]), Err(BakeError::Truncated { .. })), "at {len}");
    }
    let changed = |at: usize| {
        let mut bytes = VERSION_1.to_vec();
        bytes[at] ^= 8;
        Bake::from_bytes(&bytes)
    };
    assert_eq!(changed(0), Err(BakeError::NotABake));
    assert_eq!(changed(8), Err(BakeError::Version(9)));
    assert!(
        (20..VERSION_1.len()).all(|at| changed(at) == Err(BakeError::Damaged("its checksum does not match")))
    );
    assert_eq!(Bake::from_bytes(b""), Err(BakeError::NotABake));
    assert!(matches!(Bake::from_bytes(&[VERSION_1, b"x"].concat()), Err(BakeError::Damaged(_))));
}

#[test]
fn wrong_contents_under_a_right_checksum_are_refused_or_harmless() {
    let body = VERSION_1.len() - 4;
    let mut refused = 0;
    for (at, byte) in (20..body).flat_map(|at| [0, 1, 0x7f, 0x80, 0xff].map(|byte| (at, byte))) {
        let mut bytes = VERSION_1[..body].to_vec();
        bytes[at] = byte;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        match Bake::from_bytes(&bytes) {
            Ok(bake) => {
                let sets = [-9.0, 2.0, 9.0]
                    .into_iter()
                    .flat_map(|z| [-4.0, 4.0].map(|x| set_at(&bake, vec3(x, 1.0, z))));
                assert!(sets.flatten().flatten().all(|instance| (instance as usize) < bake.instances()));
            }
            Err(error) => refused += usize::from(matches!(error, BakeError::Damaged(_))),
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn a_bake_goes_stale_only_when_sight_may_have_changed() {
    let bake = Bake::from_bytes(VERSION_1).unwrap();
    let after = |change: fn(&mut Model)| {
        let mut model = fixture_scene();
        change(&mut model);
        bake::verify(&bake, &model)
    };
    let reorder = |model: &mut Model| {
        let mesh = &mut model.primitives[WALL].mesh;
        mesh.positions.reverse();
        mesh.indices.iter_mut().for_each(|index| *index = 23 - *index);
        mesh.indices.rotate_left(9);
        mesh.indices[..3].rotate_left(1);
    };
    assert_eq!(after(reorder), Ok(()));
    assert_eq!(after(|model| model.materials[WALL].base_color = Vec4::X), Ok(()));
    let [meshes, instances, markup] = ["meshes or materials", "instances", "markup or choice of meshes"]
        .map(|part| Err(BakeError::Stale(part)));
    assert_eq!(after(|model| model.primitives[WALL].mesh.indices.swap(0, 1)), meshes);
    assert_eq!(after(|model| model.materials[WALL].alpha = Alpha::Blend), meshes);
    assert_eq!(after(|model| _ = prop(model, Vec3::ONE)), instances);
    assert_eq!(after(|model| _ = model.placements.remove(0)), instances);
    assert_eq!(after(|model| model.placements.swap(1, 2)), instances);
    assert_eq!(after(|model| model.placements[0].transform.translation.x += 0.001), instances);
    assert_eq!(after(|model| model.occluders.clear()), markup);
    assert_eq!(after(|model| model.portals[0].half_extents.x = 2.0), markup);
    let another = |model: &mut Model| {
        model.placements.truncate(1);
        model.primitives[WALL].mesh = Mesh::cuboid(Vec3::splat(2.0));
    };
    assert_eq!(after(another), Err(BakeError::Foreign { baked: 4, found: 1 }));
}

#[test]
fn too_small_a_cell_is_refused_at_once_with_a_size_that_fits() {
    let mut options = BakeOptions::default();
    for cell_size in [0.01, 1e-30] {
        (options.cell_size, options.memory_limit) = (cell_size, 20_000);
        let BakeError::TooLarge { fits, needed, limit, .. } = refusal(&one_wall(), &options) else {
            panic!()
        };
        assert!(needed > limit && fits < 8.0);
        options.cell_size = fits;
        assert!(baked(&one_wall(), &options).to_bytes().len() < 20_000);
    }
}

#[test]
fn nonsense_is_refused_by_name() {
    let message = |model: &Model, change: fn(&mut BakeOptions)| {
        let mut options = BakeOptions::default();
        change(&mut options);
        refusal(model, &options).to_string()
    };
    let mut model = one_wall();
    assert!(message(&model, |options| options.cell_size = f32::NAN).contains("cell size"));
    assert!(message(&model, |options| options.cell_size = 0.0).contains("cell size"));
    assert!(message(&model, |options| options.margin = Some(-1.0)).contains("margin"));
    assert!(message(&model, |options| *options = within([1.0; 3], [0.0; 3])).contains("region"));
    assert!(message(&model, |options| options.memory_limit = 0).contains("memory limit"));
    assert!(message(&empty(), |_| {}).contains("no instances"));
    model.placements[1].primitive = 9;
    assert!(message(&model, |_| {}).contains("instance 1 refers to primitive 9"));
    assert!(bake::verify(&Bake::from_bytes(VERSION_1).unwrap(), &model).is_err());
}

#[test]
fn numbers_that_are_not_finite_or_are_vast_hide_nothing_that_shows() {
    for bad in [f32::NAN, f32::INFINITY, f32::MAX, 1e25, 0.0] {
        for part in 0..6 {
            let mut model = fixture_scene();
            match part {
                0 => model.occluders[0].transform.translation.x = bad,
                1 => model.placements[0].transform.matrix3.x_axis.x = bad,
                2 => model.rooms[0].half_extents.y = bad,
                3 => model.portals[0].half_extents.x = bad,
                4 => model.placements[2].transform.translation.y = bad,
                _ => model.primitives[WALL].mesh.positions[0].y = bad,
            }
            for authored in [true, false] {
                let mut options = within([0.0, 0.0, 2.0], [4.0, 4.0, 6.0]);
                options.authored_proxies = authored;
                let bake = Bake::from_bytes(&baked(&model, &options).to_bytes()).unwrap();
                assert!(
                    set_at(&bake, vec3(1.0, 1.0, 4.0)).is_none_or(|set| set.contains(&1)),
                    "{bad} in {part}"
                );
            }
        }
    }
}

#[test]
fn progress_counts_every_cell_and_can_cancel() {
    let options = within([0.0; 3], [100.0, 1.0, 100.0]);
    let mut calls = Vec::new();
    let record = |done, all| {
        calls.push((done, all));
        ControlFlow::Continue(())
    };
    bake::bake(&one_wall(), &options, record).unwrap();
    assert!(calls.is_sorted() && calls[0] == (0, 169) && calls.last() == Some(&(169, 169)));
    let stop = |done, _| if done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert_eq!(bake::bake(&one_wall(), &options, stop), Err(BakeError::Cancelled));
}
