//! The part of glTF's JSON that Occlux reads. Nothing here is checked beyond its type.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Error, Unexpected, Visitor};
use serde_json::value::RawValue;

use super::error::{Result, refuse};

/// A count, offset or index. glTF lets it be written as `3.0` or `1e3` too. With 32 bits, sums and
/// products of two never overflow 64.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Int(pub u32);

impl Int {
    pub fn wide(self) -> u64 {
        self.0.into()
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The entry of `list` that this refers to.
    pub fn of<'a, T>(self, list: &'a [T], name: &str) -> Result<&'a T> {
        match list.get(self.index()) {
            Some(entry) => Ok(entry),
            None => refuse!("{name}[{self}] does not exist: there are {}", list.len()),
        }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Int {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Whole;
        impl Visitor<'_> for Whole {
            type Value = Int;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "a whole number from 0 to {}", u32::MAX)
            }
            fn visit_u64<E: Error>(self, n: u64) -> Result<Int, E> {
                n.try_into().map(Int).map_err(|_| E::invalid_value(Unexpected::Unsigned(n), &self))
            }
            fn visit_f64<E: Error>(self, n: f64) -> Result<Int, E> {
                let whole = Some(Int(n as u32)).filter(|whole| f64::from(whole.0) == n);
                whole.ok_or_else(|| E::invalid_value(Unexpected::Float(n), &self))
            }
        }
        deserializer.deserialize_u64(Whole)
    }
}

/// Declares JSON objects whose keys are in camel case and may each be absent.
macro_rules! objects {
    ($(struct $name:ident $(<$life:lifetime>)? { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub(crate) struct $name $(<$life>)? { $($(#[$meta])* pub $field: $type),* }
    )*};
}
pub(super) use objects;

/// Borrowed, since a data URI may be most of the file.
#[derive(Deserialize)]
pub(crate) struct Uri<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub(super) type Attributes = BTreeMap<String, Int>;

objects! {
    struct Document<'a> {
        asset: Asset,
        scene: Option<Int>,
        #[serde(borrow)] scenes: Vec<Scene<'a>>,
        #[serde(borrow)] nodes: Vec<Node<'a>>,
        #[serde(borrow)] meshes: Vec<Mesh<'a>>,
        #[serde(borrow)] buffers: Vec<Buffer<'a>>,
        #[serde(borrow)] images: Vec<Image<'a>>,
        buffer_views: Vec<View>,
        accessors: Vec<Accessor>,
        materials: Vec<Box<Material>>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        cameras: Vec<Camera>,
        animations: Vec<Animation>,
        skins: Vec<Skin>,
        extensions: DocumentExtensions,
    }
    struct Asset { generator: Option<serde_json::Value> }
    struct DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Lights,
        #[serde(rename = "CESIUM_RTC")] rtc: Rtc,
    }
    struct Rtc { center: [f64; 3] }
    struct Lights { lights: Vec<Light> }
    struct Light { r#type: Box<str>, color: Option<[f32; 3]>, intensity: Option<f32>, range: Option<f64>, spot: Spot }
    struct Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32> }
    struct LightUse { light: Option<Int> }

    struct Scene<'a> { nodes: Vec<Int>, #[serde(borrow)] extras: Option<&'a RawValue> }
    struct Node<'a> {
        name: Option<Box<str>>,
        children: Box<[Int]>,
        mesh: Option<Int>,
        camera: Option<Int>,
        skin: Option<Int>,
        weights: Box<[f32]>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: [f64; 4],
        scale: Option<[f64; 3]>,
        extensions: Option<Box<NodeExtensions>>,
        #[serde(borrow)] extras: Option<&'a RawValue>,
    }
    struct NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "KHR_lights_punctual")] punctual: LightUse,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    struct Visibility { visible: Option<bool> }
    struct Instancing { attributes: Attributes }
    struct Camera { r#type: String, perspective: Option<Perspective>, orthographic: Option<Orthographic> }
    struct Perspective { yfov: f32, znear: Option<f32>, zfar: Option<f64> }
    struct Orthographic { ymag: f32, znear: f32, zfar: f64 }
    struct Skin { joints: Vec<Int>, inverse_bind_matrices: Option<Int> }
    struct Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<AnimationSampler> }
    struct AnimationSampler { input: Int, output: Int, interpolation: Option<String> }
    struct Channel { sampler: Int, target: Target }
    struct Target { node: Option<Int>, path: String, extensions: TargetExtensions }
    struct TargetExtensions { #[serde(rename = "KHR_animation_pointer")] pointer: Pointer }
    struct Pointer { pointer: String }

    struct Mesh<'a> { name: Option<Box<RawValue>>, primitives: Vec<Primitive>, weights: Box<[f32]>, #[serde(borrow)] extras: Option<&'a RawValue> }
    struct Primitive {
        attributes: Attributes,
        indices: Option<Int>,
        material: Option<Int>,
        mode: Option<Int>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    struct PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Box<Draco>> }
    struct Draco { buffer_view: Int, attributes: Attributes }

    struct Buffer<'a> { #[serde(borrow)] uri: Option<Uri<'a>>, byte_length: Int }
    struct View { buffer: Int, byte_offset: Int, byte_length: Int, byte_stride: Int, extensions: ViewExtensions }
    struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
    }
    struct Meshopt {
        buffer: Int,
        byte_offset: Int,
        byte_length: Int,
        byte_stride: Int,
        count: Int,
        mode: String,
        filter: Option<String>,
    }
    struct Accessor {
        buffer_view: Option<Int>,
        byte_offset: Int,
        component_type: Int,
        normalized: bool,
        count: Int,
        r#type: Box<str>,
        sparse: Option<Box<Sparse>>,
    }
    struct Sparse { count: Int, indices: SparsePart, values: SparsePart }
    struct SparsePart { buffer_view: Int, byte_offset: Int, component_type: Int }

    struct Material {
        name: Option<Box<RawValue>>,
        pbr_metallic_roughness: Pbr,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureUse>,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    struct Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    struct MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_emissive_strength")] emissive: EmissiveStrength,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<Glossy>,
        #[serde(rename = "KHR_materials_ior")] ior: Ior,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
    }
    struct Ior { ior: Option<f32> }
    struct Specular { specular_factor: Option<f32>, specular_color_factor: Option<[f32; 3]> }
    struct Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse> }
    struct EmissiveStrength { emissive_strength: Option<f32> }
    struct Glossy {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureUse>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureUse>,
    }
    struct TextureUse {
        index: Int,
        tex_coord: Int,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureUseExtensions,
    }
    struct TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: UvTransform }
    struct UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<Int> }
    struct Texture { source: Option<Int>, sampler: Option<Int>, extensions: TextureExtensions }
    struct TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: Source,
        #[serde(rename = "KHR_texture_basisu")] basisu: Source,
    }
    struct Source { source: Option<Int> }
    struct Sampler { mag_filter: Int, min_filter: Int, wrap_s: Int, wrap_t: Int }
    struct Image<'a> { #[serde(borrow)] uri: Option<Uri<'a>>, buffer_view: Option<Int> }
}
