//! A scene on the GPU, set up as the options say.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use occlux::glam::Affine3A;
use occlux::headless::Gpu;
use occlux::import::escaped;
use occlux::model::{Clip, Model, Proxies, Staged};
use occlux::{Bake, Camera, Detail, Material, Mesh, RenderView, Renderer, Settings, bake, wgpu};

use super::args::{DrawOptions, ShadingArg};
use super::failure::Failure;
use super::source::Source;
use super::{memory, output};

/// No bake is larger, so a larger file is refused before it is read.
const MAX_BAKE_BYTES: u64 = 2 << 30;

pub struct Setup {
    shadow_distance: f32,
    pub renderer: Renderer,
    pub staged: Staged,
    /// The placement behind each instance index.
    placements: Vec<u32>,
    /// The clip that `--fps` plays, and that number.
    playing: Option<(Clip, f32)>,
    /// The error that `--detail` allows, and the levels of each primitive once they are generated.
    error: f32,
    pub details: Option<Vec<Option<Detail>>>,
}

/// A device with no window, whose faults end the program with a message. A `baseline` one has
/// WebGPU's default limits and no optional feature.
pub fn gpu(baseline: bool) -> Result<Gpu, Failure> {
    pollster::block_on(request_gpu(baseline))
}

/// Opens a device and then a scene, so that one which is too large for the device is refused from its counts.
/// If both fail, the fault of the scene is the one that is reported.
pub fn open(scene: &Path, options: &DrawOptions, baseline: bool) -> Result<(Gpu, Source), Failure> {
    let gpu = gpu(baseline);
    let load =
        gpu.as_ref().map_or(options.assets.load_options(), |gpu| options.load_options(&gpu.device.limits()));
    let source = Source::open(scene, &load)?;
    Ok((gpu?, source))
}

/// Stops a scene that loads on another thread from submitting work, for as long as this is held. wgpu
/// refuses to reconfigure a window's surface if work arrives meanwhile.
pub fn hold_uploads() -> MutexGuard<'static, ()> {
    static UPLOADS: Mutex<()> = Mutex::new(());
    UPLOADS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Submits a loading scene's work, once no other thread [holds it back](hold_uploads).
pub fn submit(gpu: &Gpu, encoder: wgpu::CommandEncoder) {
    let (commands, _turn) = (encoder.finish(), hold_uploads());
    gpu.queue.submit([commands]);
}

pub async fn request_gpu(baseline: bool) -> Result<Gpu, Failure> {
    memory::ensure_for_driver()?;
    let gpu = if baseline {
        Gpu::request_with(wgpu::Features::empty(), wgpu::Limits::default()).await
    } else {
        Gpu::request().await
    }?;
    memory::ensure_for_frames()?;
    gpu.device.on_uncaptured_error(Arc::new(|error| output::exit(output::report(&device_fault(&error)))));
    gpu.device.set_device_lost_callback(|reason, message| {
        if reason != wgpu::DeviceLostReason::Destroyed {
            let failure = Failure::device(format!("the graphics device was lost: {message}"));
            output::exit(output::report(&failure));
        }
    });
    Ok(gpu)
}

pub fn device_fault(error: &wgpu::Error) -> Failure {
    Failure::device(match error {
        wgpu::Error::OutOfMemory { .. } => {
            "the graphics device ran out of memory; try a smaller --size or scene".into()
        }
        other => format!(
            "the graphics device failed: {}",
            other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
        ),
    })
}

/// Reads the bake that the options name, and refuses one that is not of this scene.
pub fn read_bake(source: &Source, options: &DrawOptions) -> Result<Option<Arc<Bake>>, Failure> {
    let Some(path) = options.baked.as_deref() else { return Ok(None) };
    let bake = Bake::from_bytes(&read_bounded(path).map_err(|error| Failure::in_file(path, error))?);
    let about = |error| Failure::in_file(path, error);
    let bake = bake.and_then(|bake| bake::verify(&bake, &source.model).map(|()| bake)).map_err(about)?;
    let Some(mut renewal) = bake::renewal(&bake, &source.model) else { return Ok(Some(Arc::new(bake))) };
    output::note(escaped(&format!(
        "occlux: warning: {} was made from rounded coordinates, so its cells are baked again. Run `occlux bake` \
         to store the result",
        path.display()
    )));
    let (proxies, mut progress) = (Proxies::from(options.proxies), output::Progress::new("baking"));
    (renewal.authored_proxies, renewal.generated_proxies) = (proxies.authored(), proxies.generated());
    let renewed = bake::bake(&source.model, &renewal, |done, all| progress.step(done, all));
    Ok(Some(Arc::new(renewed.map_err(about)?)))
}

fn read_bounded(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_BAKE_BYTES {
        return Err(std::io::Error::other(format!(
            "a bake is an ordinary file of at most {MAX_BAKE_BYTES} bytes"
        )));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_BAKE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Refuses a filter that has no table, and notes one that has no markup.
pub fn check_filters(source: &Source, options: &DrawOptions, settings: &Settings) -> Result<(), Failure> {
    if settings.baked && options.baked.is_none() {
        return Err(Failure::input(format!(
            "{settings} needs --baked FILE; make one with: occlux bake {} --out FILE",
            source.name
        )));
    }
    if settings.portals && source.model.rooms.is_empty() {
        output::note(escaped(&format!(
            "occlux: warning: {} has no rooms, so portals cull nothing",
            source.name
        )));
    }
    Ok(())
}

/// How far shadows reach in a scene: all of a small one, and a street's length in a large one.
fn shadow_distance(source: &Source) -> f32 {
    /// A street is about this many times as long as the radius of a typical thing in it.
    const THINGS: f32 = 100.0;
    // A built-in scene is in metres, and its size is mostly the ground that runs to the horizon. A file's unit
    // is not known.
    let street = if source.file.is_none() {
        300.0
    } else {
        (source.radius() / 8.0).max(THINGS * source.typical_radius)
    };
    (source.radius() * 2.0).min(street)
}

/// Flat shading samples only the maps that say where a surface transmits, so the rest need not take the GPU's memory.
fn drop_maps(material: &mut Material) {
    if !material.transmits() {
        let kept = material.texture.take();
        material.retain_textures(|_| false);
        material.texture = kept;
    }
}

impl Setup {
    /// A file's images move to the GPU, so to set the scene up again, [reload](Source::reloaded) it.
    pub fn new(
        gpu: &Gpu,
        source: &mut Source,
        options: &DrawOptions,
        bake: Option<Arc<Bake>>,
    ) -> Result<Self, Failure> {
        if let Some(capacity) = options.load_options(&gpu.device.limits()).capacity {
            capacity.check(&source.model).map_err(|error| Failure::in_file(&source.name, error))?;
        }
        memory::ensure_for_meshes(&source.model).map_err(|cause| Failure::in_file(&source.name, cause))?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        if options.shading == ShadingArg::Flat && source.file.is_some() {
            source.model.materials.iter_mut().for_each(drop_maps);
        }
        source.model.lights.iter_mut().for_each(|mark| mark.light.casts_shadows = true);
        let about = |error| Failure::from(error).about(&source.name);
        let staged = source.model.stage(&mut renderer, options.proxies.into()).map_err(about)?;
        if let Some(bake) = bake {
            staged.set_bake(&source.model, &mut renderer, bake).map_err(about)?;
        }
        if gpu.is_software() {
            memory::ensure_for_textures(&source.model)
                .map_err(|cause| Failure::in_file(&source.name, cause))?;
        }
        // A built-in scene keeps its few images, since the editor saves it from the model.
        if source.file.is_some() {
            source.model.materials.iter_mut().for_each(|material| material.retain_textures(|_| false));
        }
        let mut more = true;
        while more {
            let mut encoder = gpu.encoder();
            more = renderer.upload_textures(&mut encoder);
            submit(gpu, encoder);
            gpu.wait()?;
        }
        let lighting = renderer.lighting_mut();
        lighting.shading = options.shading.into();
        let upright = source.model.upright();
        (lighting.up, lighting.toward_sun) = (upright * lighting.up, upright * lighting.toward_sun);
        lighting.exposure = options.exposure.exp2();
        // Haze gives depth to the built-in scenes, whose unit is known to be the metre.
        lighting.haze = if source.file.is_none() { 0.0006 } else { 0.0 };

        let mut placements =
            vec![u32::MAX; staged.instances.iter().map(|id| id.index() as usize + 1).max().unwrap_or(0)];
        for (placement, id) in (0..).zip(&staged.instances) {
            placements[id.index() as usize] = placement;
        }
        let playing = source.model.clips.first().cloned().zip(options.fps);
        if options.fps.is_some() && playing.is_none() {
            let name = &source.name;
            output::note(escaped(&format!("occlux: warning: {name} has no animation for --fps to play")));
        }
        let error = options.detail.unwrap_or(0.0);
        let shadow_distance = options.shadow_distance.unwrap_or_else(|| shadow_distance(source));
        let mut setup = Self { renderer, staged, placements, playing, error, details: None, shadow_distance };
        setup.set_shadows(options.shadows == Some(true));
        if error > 0.0 {
            let mut progress = output::Progress::new("simplifying");
            let details = source.model.generate_detail(&mut |share| progress.set(share));
            details
                .and_then(|details| setup.add_detail(details))
                .map_err(|error| Failure::from(error).about(&source.name))?;
        }
        Ok(setup)
    }

    /// Turns the shadows of the sun and of the lamps on or off.
    pub fn set_shadows(&mut self, on: bool) {
        let lighting = self.renderer.lighting_mut();
        (lighting.shadow_distance, lighting.lamp_shadows) = (on.then_some(self.shadow_distance), on);
    }

    pub fn add_detail(&mut self, details: Vec<Option<Detail>>) -> Result<(), occlux::Error> {
        self.staged.add_detail(&mut self.renderer, self.details.insert(details))
    }

    /// A view at the detail that the options ask for.
    pub fn view(&self, settings: Settings) -> RenderView {
        let mut view = RenderView::new(&self.renderer, settings);
        view.set_detail(self.error).expect("the option's parser has checked it");
        view
    }

    /// Shows the scene as `--fps` has it at a pose of the path.
    pub fn play(&mut self, pose: usize) -> Result<(), occlux::Error> {
        let Some((clip, fps)) = &self.playing else { return Ok(()) };
        self.staged.play(&mut self.renderer, Some(clip), clip.looped(pose as f64 / f64::from(*fps)))
    }

    /// A placement's mesh and transform as they now are, with the triangles of all the levels of detail that a view may draw.
    pub fn geometry<'a>(
        &self,
        model: &'a Model,
        placement: usize,
        pixels: f32,
        view: (&Camera, [u32; 2]),
    ) -> Option<(Cow<'a, Mesh>, Affine3A)> {
        let transform = self.renderer.culler().transform(*self.staged.instances.get(placement)?).ok()?;
        let mut mesh = self.staged.posed(model, placement).ok()?;
        if let Some(detail) =
            self.details.as_ref().and_then(|all| all[model.placements[placement].primitive].as_ref())
        {
            mesh =
                Cow::Owned(Mesh::new(mesh.positions.clone(), detail.indices_within(pixels, view, transform)));
        }
        Some((mesh, transform))
    }

    /// The model's placement that has this instance index.
    pub fn placement(&self, index: u32) -> Option<usize> {
        self.placements
            .get(index as usize)
            .filter(|&&placement| placement != u32::MAX)
            .map(|&placement| placement as usize)
    }
}
