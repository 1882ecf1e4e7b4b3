//! A host that culls by rooms, and shuts a door.

use occlux::glam::{Affine3A, Vec2, Vec3, vec3};
use occlux::headless::{Canvas, Gpu};
use occlux::{Aabb, Camera, Culler, DepthTarget, Draw, Error, Instance, Reason, Settings, Shape, View};

#[test]
fn the_next_room_shows_only_through_its_open_door() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, 128, 128)?;
    let at = |x, z| Affine3A::from_translation(vec3(x, 0.0, z));
    let mut culler = Culler::new(&gpu.device, &gpu.queue)?;
    culler.add_room(at(0.0, 5.0), Vec3::splat(5.0))?;
    culler.add_room(at(0.0, -5.0), Vec3::splat(5.0))?;
    let door = culler.add_portal(at(0.0, 0.0), Vec2::splat(0.5))?;
    let vase =
        culler.add_shape(&Shape::new(Aabb::new(Vec3::splat(-0.2), Vec3::splat(0.2)), Draw::new(0..36)))?;
    let ahead = culler.add_instance(Instance::new(vase, at(0.0, -5.0)))?;
    let aside = culler.add_instance(Instance::new(vase, at(3.5, -5.0)))?;

    let camera = Camera::look_at(Vec3::Z * 5.0, Vec3::ZERO, 1.0, 1.0, 0.1)?;
    let mut view = View::new(&culler, "portal".parse::<Settings>()?);
    for (is_open, reason) in [(true, Reason::Visible), (false, Reason::Portals)] {
        culler.set_portal_open(door, is_open)?;
        let mut encoder = gpu.encoder();
        culler.cull(&mut encoder, &mut view, &camera, &DepthTarget::new(canvas.depth()))?;
        gpu.finish(encoder)?;
        view.poll();
        assert_eq!(view.reason(&culler, ahead), reason);
        assert!(view.visibility(&culler, aside).is_hidden());
    }
    Ok(())
}
