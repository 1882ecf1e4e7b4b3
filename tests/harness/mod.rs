//! Builds scenes, and renders them in two modes to compare depth, ids and colour exactly.

// Each suite uses only some of it.
#![allow(dead_code, unused_imports)]

#[cfg(occlux_suspends)]
mod browser;
pub mod devices;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

pub use fastrand::Rng;
use occlux::glam::camera::rh::{proj::directx as lens, view::look_at_mat4};
pub use occlux::glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4, vec3};
pub use occlux::headless::{Canvas, Gpu, Picture};
pub use occlux::*;

use self::devices::Kind;

/// Keeps what wgpu and the Vulkan validation layer complain of. wgpu's own validation panics.
struct Complaints(Mutex<Vec<String>>);
static COMPLAINTS: Complaints = Complaints(Mutex::new(Vec::new()));

impl log::Log for Complaints {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() == log::Level::Error
    }

    fn log(&self, record: &log::Record<'_>) {
        let text = record.args().to_string();
        // Layers from before SPIR-V had a number for WGSL reject the debug information that names it.
        let layer_is_old = text.contains("Invalid source language operand");
        if self.enabled(record.metadata()) && text.contains("VALIDATION") && !layer_is_old {
            self.0.lock().unwrap().push(text);
        }
    }

    fn flush(&self) {}
}

/// The adapter at its best.
pub fn best_gpu() -> Gpu {
    _ = log::set_logger(&COMPLAINTS);
    log::set_max_level(log::LevelFilter::Error);
    devices::borrow(Kind::Best)
}

/// Runs a test on the adapter at its best, and with WebGPU's default limits and no optional feature.
pub fn on_each_device(test: impl Fn(&mut Scene)) {
    test(&mut Scene::new(&best_gpu()));
    test(&mut Scene::new(&devices::borrow(Kind::Plain)));
}

pub const EXACT_MODES: [Mode; 2] = [Mode::Proxy, Mode::Hybrid];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lens {
    Perspective,
    OrdinaryDepth,
    OffCenter,
    Orthographic,
}

pub const LENSES: [Lens; 4] = [Lens::Perspective, Lens::OrdinaryDepth, Lens::OffCenter, Lens::Orthographic];

pub struct Scene {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub canvas: Canvas,
    pub lens: Lens,
    /// From -1 to 1.
    pub cube: MeshId,
    /// From -1 to 1 in the XY plane, facing +Z.
    pub sheet: MeshId,
    /// The mesh of each block and where it was put, by which a multisampled picture's strays are told.
    pub placed: BTreeMap<u32, (Mesh, Affine3A)>,
    /// The canvas's depth format, if it is multisampled.
    multisampled: Option<wgpu::TextureFormat>,
    reference: RenderView,
    /// It has the default settings, under which these small scenes back off and come back. It is given every camera
    /// that a test checks a view with, so each such test holds the default's picture too.
    default_view: RenderView,
}

pub fn sheet() -> Mesh {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let mut mesh = Mesh::new(corners.map(|(x, y)| vec3(x, y, 0.0)).to_vec(), vec![0, 1, 2, 0, 2, 3]);
    mesh.uvs = corners.map(|(x, y)| Vec2::new(x, -y) * 0.5 + 0.5).to_vec();
    mesh
}

pub fn placed(center: Vec3, half: Vec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(half, Quat::IDENTITY, center)
}

/// `count` seeded places in a box.
pub fn scattered(count: usize, center: Vec3, half: Vec3) -> impl Iterator<Item = Vec3> {
    let mut random = Rng::with_seed(count as u64);
    (0..count).map(move |_| center + half * (vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0))
}

/// Settings that never back off, since test scenes are too small for culling to pay.
pub fn always(settings: impl Into<Settings>) -> Settings {
    let mut settings = settings.into();
    settings.always_cull = true;
    settings
}

impl Scene {
    pub fn new(gpu: &Gpu) -> Self {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
        renderer.lighting_mut().shading = Shading::Flat;
        let [cube, sheet] = [(Mesh::cuboid(Vec3::ONE), 0.5), (sheet(), 0.9)].map(|(mesh, red)| {
            let material = renderer.add_material(&Material::new([red, 0.4, 0.3, 1.0])).unwrap();
            renderer.add_mesh(&mesh, material).unwrap()
        });
        let (mut reference, canvas) =
            (RenderView::new(&renderer, Mode::Off), Canvas::new(gpu, 192, 108).unwrap());
        // The truth is one plain pass, so that it can show a fault of the prepass.
        reference.set_depth_first(Some(false));
        Self {
            gpu: gpu.clone(),
            default_view: RenderView::new(&renderer, Settings::default()),
            renderer,
            canvas,
            lens: Lens::Perspective,
            cube,
            sheet,
            placed: BTreeMap::new(),
            multisampled: None,
            reference,
        }
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.canvas = Canvas::new(&self.gpu, width, height).unwrap();
    }

    /// False if the back end has no such canvas: GL, which must refuse to multisample.
    pub fn set_canvas(&mut self, format: wgpu::TextureFormat, samples: u32) -> bool {
        let canvas = Canvas::with(&self.gpu, 192, 108, format, samples);
        assert_eq!(canvas.is_err(), samples > 1 && self.is_gl());
        self.multisampled = (samples > 1).then_some(format);
        canvas.map(|canvas| self.canvas = canvas).is_ok()
    }

    /// A texture with one level.
    pub fn texture(
        &self,
        [width, height, layers]: [u32; 3],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            #[cfg(occlux_wgpu_31)]
            texture_binding_view_dimension: None,
        })
    }

    /// Fills the first layer of a texture of 8-bit colours with one.
    pub fn fill(&self, texture: &wgpu::Texture, color: [u8; 4]) {
        let size = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.width * 4), ..Default::default() };
        self.gpu.queue.write_texture(
            texture.as_image_copy(),
            &color.repeat((size.width * size.height) as usize),
            layout,
            size,
        );
    }

    /// Lit, with the sun's shadows from overhead onto a floor at y = -3.
    pub fn sun_over_floor(&mut self) {
        let lighting = self.renderer.lighting_mut();
        (lighting.shading, lighting.shadow_distance, lighting.toward_sun) =
            (Shading::Lit, Some(40.0), Vec3::Y);
        self.block(placed(Vec3::Y * -3.0, vec3(20.0, 0.1, 20.0)));
    }

    /// Whether `hybrid` is charged for its chain of dispatches here, and so backs off from all but heavy scenes.
    pub fn is_on_a_gpu(&self) -> bool {
        !matches!(self.gpu.adapter.get_info().device_type, wgpu::DeviceType::Cpu | wgpu::DeviceType::Other)
    }

    pub fn is_gl(&self) -> bool {
        self.gpu.adapter.get_info().backend == wgpu::Backend::Gl
    }

    /// A streamed mesh.
    pub fn mesh(&mut self, mesh: &Mesh, finish: impl FnOnce(&mut Material)) -> MeshId {
        self.mesh_by(Emitter::Stream, mesh, finish)
    }

    pub fn mesh_by(&mut self, emitter: Emitter, mesh: &Mesh, finish: impl FnOnce(&mut Material)) -> MeshId {
        let (mut material, mut options) = (Material::new([0.2, 0.5, 0.9, 1.0]), MeshOptions::default());
        finish(&mut material);
        options.emitter = emitter;
        let prepared = PreparedMesh::new(mesh, &material, options).unwrap();
        let material = self.renderer.add_material(&material).unwrap();
        self.renderer.add_prepared(&prepared, material).unwrap()
    }

    /// An instance with whatever proxies were generated for its mesh.
    pub fn put(&mut self, mesh: MeshId, transform: Affine3A) -> InstanceId {
        self.renderer.add_instance(Instance::new(mesh, transform)).unwrap()
    }

    pub fn put_without_proxies(&mut self, mesh: MeshId, transform: Affine3A) -> InstanceId {
        self.renderer.add_instance(Instance::new(mesh, transform).without_proxies()).unwrap()
    }

    /// A cube with no proxy.
    pub fn prop(&mut self, center: Vec3, half: f32) -> InstanceId {
        self.block(placed(center, Vec3::splat(half)))
    }

    pub fn block(&mut self, transform: Affine3A) -> InstanceId {
        let id = self.put_without_proxies(self.cube, transform);
        self.placed.insert(id.index(), (Mesh::cuboid(Vec3::ONE), transform));
        id
    }

    /// `count` small props at seeded places in a box.
    pub fn props(&mut self, count: usize, center: Vec3, half: Vec3) -> Vec<InstanceId> {
        scattered(count, center, half).map(|place| self.prop(place, 0.12)).collect()
    }

    /// A block with a box occluder flush with it.
    pub fn wall(&mut self, center: Vec3, half: Vec3) -> InstanceId {
        self.turned_wall(center, half, Quat::IDENTITY)
    }

    pub fn turned_wall(&mut self, center: Vec3, half: Vec3, turn: Quat) -> InstanceId {
        let id = self.block(Affine3A::from_scale_rotation_translation(half, turn, center));
        self.renderer.culler_mut().add_occluder(Occluder::Box(half.abs()), id).unwrap();
        id
    }

    /// A wall across z = 0 that fills the view from [`Self::front`], with 50 props behind it.
    pub fn wall_and_props(&mut self) -> (InstanceId, Vec<InstanceId>) {
        (
            self.wall(Vec3::ZERO, vec3(30.0, 20.0, 0.1)),
            self.props(50, vec3(0.0, 0.0, -4.0), vec3(4.0, 3.0, 2.0)),
        )
    }

    /// From 10 units along +Z, looking at the origin.
    pub fn front(&self) -> Camera {
        self.camera(Vec3::Z * 10.0, Vec3::ZERO)
    }

    /// Every lens sees about 5.8 units up and down at a distance of 10.
    pub fn camera(&self, eye: Vec3, target: Vec3) -> Camera {
        let aspect = self.canvas.color().width() as f32 / self.canvas.color().height() as f32;
        let (fov, view) = (60f32.to_radians(), look_at_mat4(eye, target, Vec3::Y));
        let half = (fov / 2.0).tan();
        let (projection, order) = match self.lens {
            Lens::Perspective => return Camera::look_at(eye, target, fov, aspect, 0.1).unwrap(),
            Lens::OrdinaryDepth => (lens::perspective(fov, aspect, 0.1, 500.0), DepthOrder::Ordinary),
            Lens::OffCenter => {
                let shift = Mat4::from_translation(vec3(0.1037, -0.0513, 0.0));
                (shift * lens::perspective_infinite_reverse(fov, aspect, 0.1), DepthOrder::Reversed)
            }
            Lens::Orthographic => {
                let (x, y) = (10.0 * half * aspect, 10.0 * half);
                (lens::orthographic(-x, x, -y, y, 200.0, 0.1), DepthOrder::Reversed)
            }
        };
        Camera::new(view, projection, order).unwrap()
    }

    pub fn view(&self, settings: impl Into<Settings>) -> RenderView {
        RenderView::new(&self.renderer, always(settings))
    }

    /// Changes what some views show, and what the truth does.
    pub fn show(&mut self, views: &mut [RenderView], change: impl Fn(&mut RenderView)) {
        views.iter_mut().chain([&mut self.reference, &mut self.default_view]).for_each(change);
    }

    /// Has the default view start from nothing, as the views of `follow` do.
    fn restart_default_view(&mut self) {
        let (mut view, shown) = (RenderView::new(&self.renderer, Settings::default()), &self.reference);
        view.set_layers(shown.layers());
        view.set_clip_planes(shown.clip_planes()).unwrap();
        self.default_view = view;
    }

    /// Renders a frame and waits for its picture and results.
    pub fn render(&mut self, view: &mut RenderView, camera: &Camera) -> Picture {
        let mut encoder = self.gpu.encoder();
        self.renderer.render(&mut encoder, view, camera, &self.canvas.target_with_ids()).unwrap();
        let picture = self.canvas.read(encoder).unwrap();
        view.poll();
        assert_eq!(*COMPLAINTS.0.lock().unwrap(), Vec::<String>::new());
        picture
    }

    /// The picture with culling off.
    pub fn truth(&mut self, camera: &Camera) -> Picture {
        let mut encoder = self.gpu.encoder();
        self.renderer
            .render(&mut encoder, &mut self.reference, camera, &self.canvas.target_with_ids())
            .unwrap();
        self.canvas.read(encoder).unwrap()
    }

    /// Renders a view's next frame, asserts that its picture is right, and returns its counters.
    #[track_caller]
    pub fn step(&mut self, view: &mut RenderView, camera: &Camera) -> Counters {
        let truth = self.checked_truth(camera);
        self.step_against(view, camera, &truth)
    }

    /// The picture with culling off, once the default settings have given the same.
    #[track_caller]
    fn checked_truth(&mut self, camera: &Camera) -> Picture {
        let stand_in = RenderView::new(&self.renderer, Mode::Off);
        let mut default_view = std::mem::replace(&mut self.default_view, stand_in);
        default_view.copy_lod_from(&self.reference);
        let truth = self.truth(camera);
        self.step_against(&mut default_view, camera, &truth);
        self.default_view = default_view;
        truth
    }

    #[track_caller]
    fn step_against(&mut self, view: &mut RenderView, camera: &Camera, truth: &Picture) -> Counters {
        let (picture, settings) = (self.render(view, camera), *view.settings());
        // SwiftShader takes a sample's depth at another place than its coverage.
        let geometry = |index| self.placed.get(&index).map(|(mesh, transform)| (mesh, *transform));
        let difference = match self.multisampled {
            Some(format) => picture.compare(truth).excuse_strays([&picture, truth], camera, format, geometry),
            None => picture.compare(truth),
        };
        let counters = view.counters().unwrap();
        let exact = difference.wrong + difference.ties == 0;
        assert!(exact, "{settings} with {:?} from {}: {difference:?}, {counters:?}", self.lens, camera.eye());
        assert_eq!(counters.frame + 1, view.next_frame());

        // With culling off the GPU counts every instance, and the picture names some that were drawn.
        self.reference.poll();
        if self.reference.layers() == u32::MAX && self.reference.clip_planes().is_empty() {
            assert_eq!(counters.drawn + counters.culled, self.reference.counters().unwrap().drawn);
        }
        let shown: BTreeSet<_> = picture.samples.iter().filter_map(|sample| sample.instance()).collect();
        assert!(shown.len() as u32 <= counters.drawn, "{} instances show: {counters:?}", shown.len());
        counters
    }

    /// Asserts the right picture on every frame of a path in each mode, and returns all their counters.
    #[track_caller]
    pub fn follow<S: Into<Settings> + Copy>(&mut self, modes: &[S], cameras: &[Camera]) -> Vec<Counters> {
        let (mut views, mut all): (Vec<_>, Vec<_>) =
            (modes.iter().map(|&mode| self.view(mode)).collect(), Vec::new());
        for camera in cameras {
            let truth = self.checked_truth(camera);
            for view in &mut views {
                all.push(self.step_against(view, camera, &truth));
            }
        }
        all
    }

    /// Asserts the right picture in `proxy` and `hybrid`, from proxies and then from history, with
    /// exactly this many instances occluded. The default settings take fewer proxies, and must get there from history.
    #[track_caller]
    pub fn assert_occludes(&mut self, camera: Camera, occluded: u32) {
        self.restart_default_view();
        for counters in self.follow(&EXACT_MODES, &[camera; 2]) {
            assert_eq!(counters.occluded, occluded, "{:?}: {counters:?}", self.lens);
        }
        let by_default = self.default_view.counters().unwrap();
        assert_eq!(by_default.occluded, occluded, "{:?}: {by_default:?}", self.lens);
    }

    /// Asserts the right picture along a path, with at least this many instances occluded in every frame.
    #[track_caller]
    pub fn assert_occludes_along(&mut self, cameras: &[Camera], least: u32) {
        for counters in self.follow(&EXACT_MODES, cameras) {
            assert!(counters.occluded >= least, "{:?}: {counters:?}", self.lens);
        }
    }
}

/// How many samples an instance owns.
pub fn owned(picture: &Picture, id: InstanceId) -> usize {
    picture.samples.iter().filter(|sample| sample.instance() == Some(id.index())).count()
}

/// How many pixels are clearly darker in one picture than in another.
pub fn darkened(with: &Picture, without: &Picture) -> usize {
    let is_darker =
        |(with, without): &(&[u8; 4], &[u8; 4])| (0..3).any(|k| without[k].saturating_sub(with[k]) > 16);
    with.color.iter().zip(&without.color).filter(is_darker).count()
}
