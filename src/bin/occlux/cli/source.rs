//! A scene as the user names it, and the poses to show it from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use occlux::glam::Vec3;
use occlux::import::{LoadOptions, escaped};
use occlux::model::{Model, Pose};
use occlux::{Aabb, Camera, import, scenes};

use super::args::DrawOptions;
use super::failure::Failure;
use super::lens::Lens;
use super::memory;
use super::output::{self, Progress};

pub struct Source {
    /// As the user gave it.
    pub name: String,
    /// `None` for a built-in scene.
    pub file: Option<PathBuf>,
    pub model: Model,
    pub bounds: Aabb,
    /// What a first view shows, once one has been asked for.
    subject: OnceLock<Aabb>,
    /// The median radius of an instance.
    pub typical_radius: f32,
    options: LoadOptions,
}

impl Source {
    /// Loads a scene, showing progress and warnings on standard error.
    pub fn open(scene: &Path, options: &LoadOptions) -> Result<Self, Failure> {
        let mut progress = Progress::new("loading");
        let source = Self::load(scene, options, &mut |share| progress.set(share))?;
        drop(progress);
        for warning in &source.model.warnings {
            output::note(escaped(&format!("occlux: warning: {}: {warning}", source.name)));
        }
        Ok(source)
    }

    /// As [`Self::open`], for a command that goes on to cast rays through the scene.
    pub fn open_to_survey(scene: &Path, options: &LoadOptions) -> Result<Self, Failure> {
        let source = Self::open(scene, options)?;
        memory::ensure_for_survey(&source.model).map_err(|cause| Failure::in_file(scene, cause))?;
        Ok(source)
    }

    pub fn load(scene: &Path, options: &LoadOptions, progress: &mut dyn FnMut(f32)) -> Result<Self, Failure> {
        let name = scene.display().to_string();
        let (model, file) = match scenes::by_name(&name) {
            Some(model) => (model, None),
            None if scene.extension().is_none() && !scene.exists() => {
                return Err(Failure::in_file(
                    scene,
                    format!("no such file, command or built-in scene ({})", scenes::NAMES.join(", ")),
                ));
            }
            None => (options.load(scene, progress)?, Some(scene.to_owned())),
        };
        let bounds = Some(model.bounds())
            .filter(|bounds| !bounds.is_empty())
            .unwrap_or(Aabb::from_center(Vec3::ZERO, Vec3::ONE));
        Ok(Self {
            name,
            file,
            typical_radius: typical_radius(&model),
            model,
            bounds,
            subject: OnceLock::new(),
            options: options.clone(),
        })
    }

    /// The same scene, with the images that a [`Setup`](super::setup::Setup) has taken from this one.
    pub fn reloaded(&self) -> Result<Self, Failure> {
        Self::load(self.file.as_deref().unwrap_or(self.name.as_ref()), &self.options, &mut |_| {})
    }

    /// Refuses to write any of `outputs` over a file that the scene uses, or over one of the other inputs.
    pub fn protect<'a>(
        &'a self,
        outputs: impl IntoIterator<Item = impl AsRef<Path>>,
        others: impl IntoIterator<Item = (&'static str, &'a Path)>,
    ) -> Result<(), Failure> {
        let own = self.file.as_deref().map(|file| ("the scene itself", file));
        let named = self.model.files().map(|file| ("a buffer or an image of the scene", file));
        let inputs: HashMap<_, _> = (named.chain(own).chain(others))
            .filter_map(|(what, file)| Some((file.canonicalize().ok()?, what)))
            .collect();
        for output in outputs {
            if let Some(what) = output.as_ref().canonicalize().ok().and_then(|file| inputs.get(&file)) {
                return Err(Failure::in_file(output, format!("is {what}, so it is not written over")));
            }
        }
        Ok(())
    }

    /// The path that the options name, or else the scene's tour, its camera, or a view of the whole.
    pub fn poses(&self, options: &DrawOptions) -> Result<(Vec<Pose>, Lens), Failure> {
        let lens = Lens::new(options, &self.model);
        Ok(match (&options.path, self.model.cameras.first()) {
            (Some(path), _) => (import::read_path(path, &self.model)?, lens),
            (None, _) if !self.model.tour.is_empty() => (self.model.tour.clone(), lens),
            (None, Some(camera)) => (vec![camera.pose], lens.of_file(camera)),
            (None, None) => {
                (vec![self.whole(lens.fov_y, options.size)], lens.within(radius_of(self.subject()) / 8.0))
            }
        })
    }

    /// A camera for each of the [poses](Self::poses).
    pub fn cameras(&self, options: &DrawOptions) -> Result<Vec<Camera>, Failure> {
        let (poses, lens) = self.poses(options)?;
        self.cameras_at(&poses, lens, options)
    }

    pub fn cameras_at(
        &self,
        poses: &[Pose],
        lens: Lens,
        options: &DrawOptions,
    ) -> Result<Vec<Camera>, Failure> {
        let file = options.path.as_deref().unwrap_or(self.name.as_ref());
        let camera = |(frame, &pose)| {
            lens.camera(pose, options.size)
                .map_err(|error| Failure::in_file(file, format!("frame {frame}: {error}")))
        };
        poses.iter().enumerate().map(camera).collect()
    }

    /// What to know of a built-in scene before judging culling by it.
    pub fn remark(&self) -> Option<&'static str> {
        (self.file.is_none() && self.name == "field").then_some(
            "field is the case where nothing is hidden. It shows what culling costs when it cannot help.",
        )
    }

    pub fn radius(&self) -> f32 {
        radius_of(self.bounds)
    }

    /// A box round the scene, without its backdrop and what lies far from the rest.
    pub fn subject(&self) -> Aabb {
        *self
            .subject
            .get_or_init(|| Some(self.model.subject()).filter(|it| !it.is_empty()).unwrap_or(self.bounds))
    }

    /// A pose that shows all the [subject](Self::subject), from the front, a little above and to the right.
    pub fn whole(&self, fov_y: f32, [width, height]: [u32; 2]) -> Pose {
        let narrowest = ((fov_y / 2.0).tan() * (width as f32 / height as f32).min(1.0)).atan();
        let (target, outward) =
            (self.subject().center(), self.model.upright() * Vec3::new(0.35, 0.4, 1.0).normalize());
        Pose { eye: target + outward * radius_of(self.subject()) / narrowest.sin(), target }
    }
}

fn radius_of(bounds: Aabb) -> f32 {
    Some(bounds.half_extents().length()).filter(|radius| radius.is_normal()).unwrap_or(1.0)
}

fn typical_radius(model: &Model) -> f32 {
    const SAMPLES: usize = 1024;
    let mut local = HashMap::new();
    let sample = model.placements.iter().step_by(model.placements.len() / SAMPLES + 1);
    let mut radii: Vec<f32> = sample
        .map(|placed| {
            let bounds = local
                .entry(placed.primitive)
                .or_insert_with(|| model.primitives[placed.primitive].mesh.bounds());
            bounds.transformed(placed.transform).aabb().half_extents().length()
        })
        .collect();
    radii.sort_by(f32::total_cmp);
    radii.get(radii.len() / 2).copied().unwrap_or(1.0)
}
