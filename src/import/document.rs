//! From JSON text to a [`Document`], refusing first what is too new or too large.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::container::Container;
use super::error::{At, Fault, Result, quoted, refuse};
use super::limits::{ENTRIES, FEW_ENTRIES};
use super::schema::{Document, objects};

/// Extensions that a file may require.
const EXTENSIONS: &[&str] = &[
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // These refine lighting alone, so leaving them out changes no shape and hides nothing.
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_variants",
    "KHR_materials_volume",
];

/// Counts a list without storing it: its items have no size.
type Count = Vec<IgnoredAny>;

objects! {
    struct Census {
        asset: Option<Asset>,
        extensions_required: Vec<String>,
        scenes: Count,
        nodes: Count,
        meshes: Vec<MeshCensus>,
        buffers: Count,
        images: Count,
        buffer_views: Count,
        accessors: Count,
        materials: Count,
        textures: Count,
        samplers: Count,
        cameras: Count,
        animations: Vec<AnimationCensus>,
        skins: Count,
    }
    struct MeshCensus { primitives: Count }
    struct AnimationCensus { channels: Count }
    struct Header { asset: Option<Asset> }
    struct Asset { version: String, min_version: Option<String> }
}

pub(crate) fn parse<'a>(container: &'a Container<'_>) -> Result<Document<'a>> {
    let census: Census = from_json(container).or_else(|fault| {
        // glTF 1 has another shape altogether, and its version is the better thing to report.
        if let Ok(header) = serde_json::from_str::<Header>(container.text()) {
            check_version(header.asset.as_ref())?;
        }
        Err(fault)
    })?;
    check_version(census.asset.as_ref())?;
    if let Some(name) = census.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
        let cause = format!("the extension {} is not supported", quoted(name));
        return Err(Fault::unsupported(cause).at("extensionsRequired"));
    }
    for (limit, list, count) in [
        (FEW_ENTRIES, "scenes", census.scenes.len()),
        (ENTRIES, "nodes", census.nodes.len()),
        (ENTRIES, "meshes", census.meshes.len()),
        (ENTRIES, "primitives", census.meshes.iter().map(|mesh| mesh.primitives.len()).sum()),
        (FEW_ENTRIES, "buffers", census.buffers.len()),
        (FEW_ENTRIES, "images", census.images.len()),
        (ENTRIES, "bufferViews", census.buffer_views.len()),
        (ENTRIES, "accessors", census.accessors.len()),
        (FEW_ENTRIES, "materials", census.materials.len()),
        (FEW_ENTRIES, "textures", census.textures.len()),
        (FEW_ENTRIES, "samplers", census.samplers.len()),
        (FEW_ENTRIES, "cameras", census.cameras.len()),
        (FEW_ENTRIES, "animations", census.animations.len()),
        (ENTRIES, "channels", census.animations.iter().map(|animation| animation.channels.len()).sum()),
        (FEW_ENTRIES, "skins", census.skins.len()),
    ] {
        limit.check(count as u64).at(list)?;
    }
    from_json(container)
}

fn check_version(asset: Option<&Asset>) -> Result<()> {
    let Some(asset) = asset else { refuse!("this is JSON, but not glTF: it has no \"asset\"") };
    let (location, version) = match &asset.min_version {
        _ if asset.version.split('.').next() != Some("2") => ("asset.version", &asset.version),
        Some(least) if least != "2.0" => ("asset.minVersion", least),
        _ => return Ok(()),
    };
    Err(Fault::unsupported(format_args!("glTF {} is not supported, only 2.0", quoted(version))).at(location))
}

/// Tracking the location slows parsing, so it is done on a second run, once the first has failed.
fn from_json<'a, T: Deserialize<'a>>(container: &'a Container<'_>) -> Result<T> {
    let text = container.text();
    serde_json::from_str(text).map_err(|error| {
        let fault = Fault::invalid(cause(&error, container));
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text)) {
            Err(tracked) if tracked.path().iter().len() > 0 => fault.at(tracked.path()),
            _ => fault,
        }
    })
}

fn cause(error: &serde_json::Error, container: &Container<'_>) -> String {
    let line = container.text().split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let found = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let within = if container.is_glb { " of the JSON chunk" } else { "" };
    if error.is_eof() {
        format!("the JSON is truncated: {error}{within}")
    } else if error.is_syntax() && ["NaN", "Inf", "inf"].iter().any(|word| found.starts_with(word)) {
        format!("a number is not finite at line {} column {}{within}", error.line(), error.column())
    } else {
        format!("{error}{within}")
    }
}
