//! The options that commands share, and how their values are read.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use occlux::glam::DVec3;
use occlux::headless::{Canvas, Gpu};
use occlux::import::LoadOptions;
use occlux::model::{Capacity, Proxies};
use occlux::{Settings, Shading, wgpu};

/// The longest side of a picture. Devices may allow less.
const MAX_SIDE: u32 = 16384;
/// The most pixels in a picture: an 8K screen, twice over.
const MAX_PIXELS: u64 = 1 << 26;

pub const SCENE_HELP: &str = "A .gltf or .glb file, or a built-in scene: city, offices, train or field";
pub const MODE_HELP: &str =
    "off, frustum, proxy, hybrid, late, portal or baked. Filters join with +, as in baked+hybrid";

#[derive(clap::Args, Clone)]
pub struct ViewArgs {
    #[arg(default_value = "city", help = SCENE_HELP)]
    pub scene: PathBuf,
    #[arg(long, value_name = "MODE", default_value = "hybrid", help = MODE_HELP)]
    pub cull: Settings,
    #[command(flatten)]
    pub options: DrawOptions,
}

/// The option of every command that opens a scene.
#[derive(clap::Args, Clone)]
pub struct Assets {
    /// The scene may name files under this folder, as well as under its own. It can be given more than once
    #[arg(long = "assets", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
}

impl Assets {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.assets.clone_from(&self.folders);
        options
    }
}

/// The options that the viewer, `render` and `compare` share.
#[derive(clap::Args, Clone)]
pub struct DrawOptions {
    #[command(flatten)]
    pub assets: Assets,
    /// Camera path, one frame a line: eye x y z, target x y z [default: the scene's tour, or else its camera or a view of the whole. For those two, compare generates a tour, which `occlux tour` saves]
    #[arg(long, value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Picture size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// Samples in each pixel, for smooth edges [default: 4 in the viewer and compare on a hardware GPU, else 1]
    #[arg(long, value_name = "1|4", value_parser = samples)]
    pub samples: Option<u32>,
    /// Flat shows each base colour alone, with no light or textures except for alpha cut-outs
    #[arg(long, value_enum, default_value = "lit")]
    pub shading: ShadingArg,
    /// Which proxies to use. Both generates them for the meshes that have no authored one
    #[arg(long, value_enum, default_value = "both")]
    pub proxies: ProxiesArg,
    /// The table for the baked mode, from `occlux bake`
    #[arg(long, value_name = "FILE")]
    pub baked: Option<PathBuf>,
    /// Keep hybrid testing occlusion even where that does not pay
    #[arg(long)]
    pub always_cull: bool,
    /// Whether the sun and the file's lamps cast shadows [default: on in the viewer and compare, off in render]
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub shadows: Option<bool>,
    /// How far the sun's shadows reach, in the file's units [default: all of a small scene, a street's length in a large one]
    #[arg(long, value_name = "DISTANCE", value_parser = positive)]
    pub shadow_distance: Option<f32>,
    /// Brightens lit pictures by this many stops, or darkens them if it is negative
    #[arg(long, value_name = "STOPS", default_value = "0", allow_negative_numbers = true, value_parser = stops)]
    pub exposure: f32,
    /// Vertical field of view in degrees [default: 60, or that of the file's own camera]
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view)]
    pub fov: Option<f32>,
    /// Distance to the near plane [default: 0.1, that of the file's own camera, or less for a view of the whole of a tiny scene]
    #[arg(long, value_name = "DISTANCE", value_parser = positive)]
    pub near: Option<f32>,
    /// Play the file's first animation, looping, 1/N of a second further at each pose
    #[arg(long, value_name = "N", value_parser = positive)]
    pub fps: Option<f32>,
    /// Draw generated levels of detail, within this error on screen
    #[arg(long, value_name = "PIXELS", value_parser = pixels)]
    pub detail: Option<f32>,
    /// Always draw the instances that carry an authored occluder
    #[arg(long, help_heading = "Exceptions to occlusion")]
    pub draw_occluders: bool,
    /// Always draw what has a larger bounding radius
    #[arg(long, value_name = "RADIUS", value_parser = positive, help_heading = "Exceptions to occlusion")]
    pub draw_above_radius: Option<f32>,
    /// Always draw what has fewer triangles
    #[arg(long, value_name = "COUNT", default_value = "0", help_heading = "Exceptions to occlusion")]
    pub draw_below_triangles: u32,
}

impl DrawOptions {
    /// For a scene that a device with these limits will draw.
    pub fn load_options(&self, limits: &wgpu::Limits) -> LoadOptions {
        let mut options = self.assets.load_options();
        options.capacity =
            Some(Capacity::new(limits).with_detail(self.detail.is_some_and(|error| error > 0.0)));
        options
    }

    /// With the defaults of the frame that people get, which the viewer shows and `compare` measures.
    pub fn as_viewed(&self, gpu: &Gpu) -> Self {
        let samples = self.samples.unwrap_or(if gpu.is_software() { 1 } else { most_samples(gpu) });
        Self { shadows: Some(self.shadows.unwrap_or(true)), samples: Some(samples), ..self.clone() }
    }

    /// Whether anything casts a shadow. Flat shading has none.
    pub fn has_shadows(&self) -> bool {
        self.shadows == Some(true) && self.shading == ShadingArg::Lit
    }

    /// A canvas of the size and samples that were asked for.
    pub fn canvas(&self, gpu: &Gpu) -> Result<Canvas, occlux::Error> {
        let [width, height] = self.size;
        Canvas::with(gpu, width, height, wgpu::TextureFormat::Depth32Float, self.samples.unwrap_or(1))
    }

    /// The files that these options name, each with what to call it.
    pub fn inputs(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let named = [("the camera path", &self.path), ("the bake", &self.baked)];
        named.into_iter().filter_map(|(what, file)| Some((what, file.as_deref()?)))
    }

    /// A mode's settings with these options applied.
    pub fn settings(&self, mut settings: Settings) -> Settings {
        settings.always_cull = self.always_cull;
        settings.policy.draw_occluders = self.draw_occluders;
        settings.policy.draw_above_radius = self.draw_above_radius;
        settings.policy.draw_below_triangles = self.draw_below_triangles;
        settings
    }
}

/// The samples in each pixel of a smooth picture. wgpu's GL back end cannot read more than one.
pub fn most_samples(gpu: &Gpu) -> u32 {
    if gpu.adapter.get_info().backend == wgpu::Backend::Gl { 1 } else { 4 }
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
pub enum ShadingArg {
    Lit,
    Flat,
}

impl From<ShadingArg> for Shading {
    fn from(shading: ShadingArg) -> Self {
        if shading == ShadingArg::Flat { Self::Flat } else { Self::Lit }
    }
}

#[derive(ValueEnum, Clone, Copy)]
pub enum ProxiesArg {
    Authored,
    Auto,
    Both,
    None,
}

impl From<ProxiesArg> for Proxies {
    fn from(proxies: ProxiesArg) -> Self {
        match proxies {
            ProxiesArg::Authored => Self::Authored,
            ProxiesArg::Auto => Self::Auto,
            ProxiesArg::Both => Self::Both,
            ProxiesArg::None => Self::None,
        }
    }
}

fn samples(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|samples| [1, 4].contains(samples)).ok_or_else(|| "expected 1 or 4".into())
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(w, h)| Some([w.trim().parse::<u32>().ok()?, h.trim().parse().ok()?]));
    let [width, height] = sides.ok_or("give a width and a height in pixels, as in 1280x720")?;
    if width.min(height) == 0
        || width.max(height) > MAX_SIDE
        || u64::from(width) * u64::from(height) > MAX_PIXELS
    {
        return Err(format!(
            "each side must be from 1 to {MAX_SIDE}, with at most {MAX_PIXELS} pixels in all"
        ));
    }
    Ok([width, height])
}

pub fn positive(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|number: &f32| number.is_normal() && *number > 0.0)
        .ok_or("give a number above 0".into())
}

fn pixels(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|pixels| (0.0..f32::INFINITY).contains(pixels))
        .ok_or("give 0 or more pixels".into())
}

fn stops(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|stops: &f32| stops.abs() <= 32.0)
        .ok_or("give a number of stops from -32 to 32".into())
}

fn field_of_view(text: &str) -> Result<f32, String> {
    positive(text)
        .ok()
        .filter(|&degrees| degrees < 180.0)
        .ok_or("give a number of degrees between 0 and 180".into())
}

pub fn region(text: &str) -> Result<[DVec3; 2], String> {
    let numbers: Option<Vec<f64>> =
        text.split([',', ' ']).filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect();
    match numbers
        .filter(|numbers| numbers.len() == 6 && numbers.iter().all(|&number| (number as f32).is_finite()))
    {
        Some(numbers) => Ok([&numbers[..3], &numbers[3..]].map(DVec3::from_slice)),
        None => Err("give two corners as six numbers, as in -100,0,-100,100,4,100".into()),
    }
}
