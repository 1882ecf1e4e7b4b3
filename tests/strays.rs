//! Strays are the rasteriser's faults. They must excuse none of the culler's.
#![cfg(feature = "headless")]

use occlux::glam::camera::rh::{proj::directx as lens, view::look_to_mat4};
use occlux::glam::{Affine3A, Quat, Vec3, vec3};
use occlux::headless::{Canvas, Gpu, Picture};
use occlux::wgpu::TextureFormat::{self, Depth16Unorm, Depth24PlusStencil8, Depth32Float};
use occlux::{
    Aabb, Camera, DepthOrder, Instance, InstanceId, Material, Mesh, Mode, Occluder, RenderView, Renderer,
    Topology,
};

const WALL: Vec3 = vec3(2.0, 2.0, 0.2);

/// A wall with a fitting occluder, and a crate that shows past its edge.
struct Yard {
    gpu: Gpu,
    renderer: Renderer,
    canvas: Canvas,
    format: TextureFormat,
    camera: Camera,
    wall: InstanceId,
    prop: InstanceId,
}

impl Yard {
    /// The crate faces the camera squarely in some, where only rounding parts its depth from the bound.
    fn each() -> impl Iterator<Item = Self> {
        let gpu = Gpu::new().unwrap();
        let kinds = [
            (Depth32Float, 1, 0.0, 0.0),
            (Depth32Float, 4, 0.6, 0.0),
            (Depth32Float, 1, 0.0, 9000.3),
            (Depth24PlusStencil8, 1, 0.0, 0.0),
            (Depth16Unorm, 1, 0.0, 0.0),
        ];
        kinds.into_iter().map(move |(format, samples, turn, far)| {
            let (mut renderer, origin) = (Renderer::new(&gpu.device, &gpu.queue).unwrap(), Vec3::splat(far));
            let material = renderer.add_material(&Material::default()).unwrap();
            let cube = renderer.add_mesh(&Mesh::cuboid(Vec3::ONE), material).unwrap();
            let places = [(WALL, 0.0, Vec3::ZERO), (Vec3::ONE, turn, vec3(2.8, 0.3, -4.1))];
            let [wall, prop] = places.map(|(half, turn, at)| {
                let place =
                    Affine3A::from_scale_rotation_translation(half, Quat::from_rotation_y(turn), origin + at);
                renderer.add_instance(Instance::new(cube, place)).unwrap()
            });
            renderer.culler_mut().add_occluder(Occluder::Box(WALL), wall).unwrap();
            let eye = origin + Vec3::Z * 9.0;
            let camera = match format {
                Depth32Float => Camera::look_at(eye, origin, 1.0, 1.5, 0.1),
                Depth16Unorm => {
                    let parallel = lens::orthographic(-6.0, 6.0, -4.0, 4.0, 0.1, 60.0);
                    Camera::new(look_to_mat4(eye, Vec3::NEG_Z, Vec3::Y), parallel, DepthOrder::Ordinary)
                }
                _ => {
                    let ordinary = lens::frustum(-0.06, 0.06, -0.04, 0.04, 0.1, 60.0);
                    Camera::new(look_to_mat4(eye, Vec3::NEG_Z, Vec3::Y), ordinary, DepthOrder::Ordinary)
                }
            };
            let canvas = Canvas::with(&gpu, 192, 128, format, samples).unwrap();
            Self { gpu: gpu.clone(), renderer, canvas, format, camera: camera.unwrap(), wall, prop }
        })
    }

    fn picture(&mut self, mode: Mode) -> Picture {
        let (mut view, mut encoder) = (RenderView::new(&self.renderer, mode), self.gpu.encoder());
        self.renderer.render(&mut encoder, &mut view, &self.camera, &self.canvas.target_with_ids()).unwrap();
        self.canvas.read(encoder).unwrap()
    }

    /// The wrong pixels and the strays.
    fn judge(&self, picture: &Picture, reference: &Picture) -> (u64, u64) {
        let (cube, culler) = (Mesh::cuboid(Vec3::ONE), self.renderer.culler());
        let geometry = |index| {
            culler.instance_then(index, culler.revision()).map(|id| (&cube, culler.transform(id).unwrap()))
        };
        let found = picture.compare(reference).excuse_strays(
            [picture, reference],
            &self.camera,
            self.format,
            geometry,
        );
        (found.wrong, found.strays)
    }

    #[track_caller]
    fn assert_no_pixel_is_excused(&mut self) {
        let [reference, culled] = [Mode::Off, Mode::Proxy].map(|mode| self.picture(mode));
        let wrong = culled.compare(&reference).wrong;
        assert!(wrong > 50, "{wrong}");
        assert_eq!(self.judge(&culled, &reference), (wrong, 0), "{:?}", self.format);
    }
}

#[test]
fn bounds_that_are_shrunk_still_make_wrong_pixels() {
    for mut yard in Yard::each() {
        let behind_the_wall = Aabb::from_center(Vec3::X * -2.5, Vec3::splat(0.05));
        yard.renderer.culler_mut().set_bounds(yard.prop, Some(behind_the_wall)).unwrap();
        yard.assert_no_pixel_is_excused();
    }
}

#[test]
fn a_proxy_that_sticks_out_still_makes_wrong_pixels() {
    for mut yard in Yard::each() {
        yard.renderer.culler_mut().add_occluder(Occluder::Box(WALL * 2.8), yard.wall).unwrap();
        yard.assert_no_pixel_is_excused();
    }
}

#[test]
fn a_pixel_of_a_hidden_surface_at_a_depth_that_it_cannot_have_is_a_stray() {
    for mut yard in Yard::each() {
        let right = yard.picture(Mode::Off);
        yard.renderer.set_hidden(yard.wall, true).unwrap();
        let bare = yard.picture(Mode::Off);
        let shows =
            |picture: &Picture, at: usize, id: InstanceId| picture.samples[at].instance() == Some(id.index());
        let covered = |&at: &usize| shows(&right, at, yard.wall) && shows(&bare, at, yard.prop);
        let at = (0..bare.samples.len()).find(covered).expect("the wall covers some of the crate");

        let mut reference = right.clone();
        reference.samples[at] = bare.samples[at];
        assert_eq!(yard.judge(&right, &reference), (1, 0), "at its true depth");
        reference.samples[at].depth = 0.5 * (right.samples[at].depth + bare.samples[at].depth);
        assert_eq!(yard.judge(&right, &reference), (0, 1), "{:?}", yard.format);
    }
}

#[test]
fn a_nearer_triangle_in_the_pixel_explains_only_the_samples_that_it_covers() {
    for mut yard in Yard::each().take(2) {
        let picture = yard.picture(Mode::Off);
        let each = picture.samples.len() / picture.color.len();
        // The needle is from 0.15 to 0.3 of the way across the pixel to the right of and below the middle of the wall.
        let (pixel, width) = (64 * 192 + 96, 8.0 * 0.5f32.tan() / 64.0);
        let corners = [vec3(0.0, -1.0, 1.0), vec3(0.3 * width, -1.0, 1.0), vec3(0.3 * width, 1.0, 1.0)];
        let needle = Mesh::new(corners.into(), vec![0, 1, 2]);
        let is_stray = |sample: usize| {
            let mut reference = picture.clone();
            reference.samples[pixel * each + sample].depth = 0.1 / 8.0;
            let geometry = |_| [(&needle, Affine3A::IDENTITY)];
            let found = picture.compare(&reference);
            found.excuse_strays([&picture, &reference], &yard.camera, yard.format, geometry).strays == 1
        };
        let expected = if each == 4 { &[false, true, false, true][..] } else { &[true] };
        assert_eq!((0..each).map(is_stray).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_line_is_a_stray_only_at_a_depth_that_it_cannot_have() {
    let mut yard = Yard::each().next().unwrap();
    let without = yard.picture(Mode::Off);
    let mut line = Mesh::new(vec![vec3(-1.0, 0.2, 2.0), vec3(1.0, 0.7, 3.0)], vec![0, 1]);
    line.topology = Topology::Lines;
    let material = yard.renderer.add_material(&Material::default()).unwrap();
    let mesh = yard.renderer.add_mesh(&line, material).unwrap();
    let id = yard.renderer.add_instance(Instance::new(mesh, Affine3A::IDENTITY)).unwrap();
    let mut with = yard.picture(Mode::Off);
    let judge = |reference: &Picture| {
        let geometry = |_| [(&line, Affine3A::IDENTITY)];
        let found = without.compare(reference).excuse_strays(
            [&without, reference],
            &yard.camera,
            yard.format,
            geometry,
        );
        (found.wrong, found.strays)
    };

    let (pixels, strays) = judge(&with);
    assert!(pixels > 10 && strays == 0, "{pixels} {strays}");
    with.samples.iter_mut().find(|sample| sample.instance() == Some(id.index())).unwrap().depth = 1.0;
    assert_eq!(judge(&with), (pixels - 1, 1));
}

/// Spoils the colour of one pixel of the wall. The result counts the strays that a blended mesh excuses.
fn judge_of_a_wrong_colour() -> impl Fn(Mesh) -> u64 {
    let mut yard = Yard::each().next().unwrap();
    let picture = yard.picture(Mode::Off);
    let mut reference = picture.clone();
    // The pixel to the right of and below the middle of the wall.
    reference.color[64 * 192 + 96][0] ^= 8;
    move |mesh| {
        let (found, blended) = (picture.compare(&reference), [(mesh, Affine3A::IDENTITY)]);
        found.excuse_blended_strays([&picture, &reference], &yard.camera, yard.format, blended).strays
    }
}

#[test]
fn a_wrong_colour_is_excused_only_by_a_steep_blended_triangle_that_is_hidden() {
    let judge = judge_of_a_wrong_colour();
    let strays = |corners: [Vec3; 3]| judge(Mesh::new(corners.into(), vec![0, 1, 2]));

    let edge_on = [vec3(0.03, -1.0, -1.0), vec3(0.03, 1.0, -1.0), vec3(0.03, 0.0, -9.0)];
    assert_eq!(strays(edge_on), 1);
    assert_eq!(strays(edge_on.map(|corner| corner + Vec3::X * 0.5)), 0, "beside the pixel");
    assert_eq!(strays(edge_on.map(|corner| corner + Vec3::Z * 3.0)), 0, "in front of the wall");
    assert_eq!(
        strays([vec3(-1.0, -1.0, -1.0), vec3(1.0, -1.0, -1.0), vec3(0.0, 1.0, -1.0)]),
        0,
        "facing the camera"
    );
}

#[test]
fn a_wrong_colour_is_excused_by_a_blended_line_only_if_it_is_hidden_and_has_no_length() {
    let judge = judge_of_a_wrong_colour();
    let strays = |from: Vec3, length: f32| {
        let mut line = Mesh::new(vec![from, from + Vec3::X * length], vec![0, 1]);
        line.topology = Topology::Lines;
        judge(line)
    };

    let behind = vec3(0.03, -0.03, -2.0);
    assert_eq!(strays(behind, 0.001), 1);
    assert_eq!(strays(behind, 0.05), 0, "long enough to have a depth");
    assert_eq!(strays(behind + Vec3::X, 0.001), 0, "beside the pixel");
    assert_eq!(strays(behind.with_z(2.0), 0.001), 0, "in front of the wall");
}
