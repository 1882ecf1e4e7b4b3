//! The checker finds portals that join nothing, and openings with no portal.

use occlux::Alpha;
use occlux::check::{Fault, FaultKind};
use occlux::glam::{Affine3A, Vec2, Vec3, vec2, vec3};
use occlux::model::{Model, PortalMark, RoomMark};

use crate::shapes::{block, faults, model_of, worlds};

const ROOM: Vec3 = vec3(4.0, 1.5, 4.0);
const DOOR: (Vec3, Vec2) = (vec3(1.5, -0.4, 4.0), vec2(0.5, 1.1));

/// A room of slabs with a doorway in its +Z wall. The first mesh is its -Z wall.
fn office(world: Affine3A, scale: f32, half_extents: Vec3, portals: &[(Vec3, Vec2)]) -> Model {
    let mut model = model_of(
        [
            block(vec3(0.0, 0.0, -4.0), vec3(4.0, 1.5, 0.05)),
            block(vec3(-4.0, 0.0, 0.0), vec3(0.05, 1.5, 4.05)),
            block(vec3(4.0, 0.0, 0.0), vec3(0.05, 1.5, 4.05)),
            block(vec3(0.0, -1.55, 0.0), vec3(4.05, 0.05, 4.05)),
            block(vec3(0.0, 1.55, 0.0), vec3(4.05, 0.05, 4.05)),
            block(vec3(-1.5, 0.0, 4.0), vec3(2.5, 1.5, 0.05)),
            block(vec3(3.0, 0.0, 4.0), vec3(1.0, 1.5, 0.05)),
            block(vec3(1.5, 1.1, 4.0), vec3(0.5, 0.4, 0.05)),
        ],
        world,
    );
    model.rooms.push(RoomMark::new(20, world, half_extents * scale));
    for (&(at, half), node) in portals.iter().zip(30..) {
        model.portals.push(PortalMark::new(node, world * Affine3A::from_translation(at), half * scale));
    }
    model
}

fn summary(faults: &[Fault]) -> Vec<(u32, FaultKind)> {
    faults.iter().map(|fault| (fault.node, fault.kind)).collect()
}

#[test]
fn a_doorway_needs_a_portal_that_covers_all_of_it() {
    for (world, scale) in worlds() {
        for room in [ROOM, ROOM - 0.1, ROOM + 0.15] {
            let with = |portals: &[_]| faults(&office(world, scale, room, portals));
            assert_eq!(with(&[DOOR]), [], "{room} in {world}");
            assert_eq!(with(&[(DOOR.0, DOOR.1 + 0.2)]), []);
            assert_eq!(
                summary(&with(&[(DOOR.0, DOOR.1 - Vec2::X * 0.05)])),
                [(20, FaultKind::UncoveredOpening)]
            );

            let found = with(&[]);
            assert_eq!(summary(&found), [(20, FaultKind::UncoveredOpening)]);
            let position = world.inverse().transform_point3(found[0].position.expect("a position"));
            assert!(position.distance(DOOR.0) < 0.5, "{}", found[0]);
        }
    }
}

#[test]
fn a_glass_wall_is_an_opening() {
    let mut model = office(Affine3A::IDENTITY, 1.0, ROOM, &[DOOR]);
    let mut glass = occlux::Material::default();
    glass.alpha = Alpha::Blend;
    model.materials.push(glass);
    model.primitives[0].material = 1;
    let found = faults(&model);
    assert!(found.len() == 1 && found[0].message.contains("-Z side"), "{found:?}");
}

#[test]
fn a_portal_out_in_the_open_or_in_the_middle_of_a_room_joins_nothing() {
    for (world, scale) in worlds() {
        let portals = [DOOR, (Vec3::X * 30.0, DOOR.1), (Vec3::ZERO, DOOR.1), (DOOR.0, Vec2::NAN)];
        assert_eq!(
            summary(&faults(&office(world, scale, ROOM, &portals))),
            [
                (31, FaultKind::PortalJoinsNothing),
                (32, FaultKind::PortalJoinsNothing),
                (33, FaultKind::Unusable)
            ]
        );
    }
}

#[test]
fn a_room_in_blenders_axes_is_named_only_where_the_swap_fits() {
    for (world, scale) in worlds() {
        let is_named = |portals: &[_]| {
            let found = faults(&office(world, scale, vec3(ROOM.x, ROOM.z, ROOM.y), portals));
            found.iter().find(|fault| fault.node == 20).expect("a fault").message.contains("Y and Z swapped")
        };
        assert!(is_named(&[DOOR]) && !is_named(&[]), "{world}");
    }
}
