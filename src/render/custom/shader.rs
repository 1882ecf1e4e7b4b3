//! A material's own shader as the host sets it up.

use std::collections::BTreeMap;
use std::sync::Arc;

use wgpu::{AddressMode, FilterMode, TextureViewDimension};

use super::program::Program;
use crate::core::error::Error;
use crate::render::materials::textures::{adopted, set};

/// WGSL that moves a material's vertices or changes its surface, with the textures that it reads. The
/// [guide](crate::guide::custom_materials) says what the WGSL may hold.
///
/// It needs no device, so make it on any thread. Clones are cheap, and materials that have clones of one share its pipelines.
#[derive(Debug, Clone)]
#[doc(alias("custom material", "wind"))]
pub struct MaterialShader {
    pub(crate) program: Arc<Program>,
    margin: f32,
    textures: BTreeMap<String, wgpu::Texture>,
    samplers: BTreeMap<String, (AddressMode, FilterMode)>,
}

/// A shader's textures and samplers, in the order of their bindings.
pub(crate) struct Resources {
    pub(crate) views: Vec<wgpu::TextureView>,
    pub(crate) samplers: Vec<wgpu::Sampler>,
}

impl MaterialShader {
    /// Compiles WGSL that has a `fn vertex`, a `fn surface` or both.
    ///
    /// # Errors
    /// [`Error::Shader`] has the line of the first fault.
    pub fn new(wgsl: &str) -> Result<Self, Error> {
        Ok(Self {
            program: Program::compile(wgsl)?.into(),
            margin: 0.0,
            textures: BTreeMap::new(),
            samplers: BTreeMap::new(),
        })
    }

    /// Lets `fn vertex` move a vertex this far, in the mesh's own units. It starts at 0. A longer move is cut short, so culling
    /// stays exact whatever the shader does.
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Gives it the texture that its WGSL declares by this name. It may be written to between frames.
    #[must_use]
    pub fn with_texture(mut self, name: &str, texture: &wgpu::Texture) -> Self {
        self.textures.insert(name.into(), texture.clone());
        self
    }

    /// Sets up the sampler that its WGSL declares by this name. One that is not set up repeats, and filters smoothly.
    #[must_use]
    pub fn with_sampler(mut self, name: &str, wrap: AddressMode, filter: FilterMode) -> Self {
        self.samplers.insert(name.into(), (wrap, filter));
        self
    }

    /// How far it can really move a vertex.
    pub(super) fn checked_margin(&self) -> Result<f32, Error> {
        if !(0.0..f32::INFINITY).contains(&self.margin) {
            return Err(Error::Invalid(format!(
                "the margin is {}, and must be finite and not negative",
                self.margin
            )));
        }
        // That makes a negative zero a plain one.
        Ok(self.program.vertex.map_or(0.0, |_| self.margin.abs()))
    }

    pub(super) fn reads(&self, texture: &wgpu::Texture) -> bool {
        self.textures.values().any(|own| own == texture)
    }

    pub(super) fn resources(&self, device: &wgpu::Device) -> Result<Resources, Error> {
        let Program { textures, samplers, .. } = &*self.program;
        let unknown_texture =
            self.textures.keys().find(|&name| textures.iter().all(|(known, _)| known != name));
        let unknown_sampler = self.samplers.keys().find(|&name| !samplers.contains(name));
        for (kind, unknown) in [("texture", unknown_texture), ("sampler", unknown_sampler)] {
            if let Some(name) = unknown {
                return Err(Error::Invalid(format!("the shader declares no {kind} `{name}`")));
            }
        }
        let view = |(name, dimension): &(String, TextureViewDimension)| {
            let refusal = |fault: String| Error::Invalid(format!("the shader's texture `{name}` {fault}"));
            let texture = self.textures.get(name).ok_or_else(|| refusal("was not given".into()))?;
            adopted::check(device, texture, *dimension).map_err(refusal)?;
            let layers = match dimension {
                TextureViewDimension::D2 => Some(1),
                TextureViewDimension::Cube => Some(6),
                _ => None,
            };
            Ok(texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(*dimension),
                array_layer_count: layers,
                ..Default::default()
            }))
        };
        let sampler = |name: &String| match self
            .samplers
            .get(name)
            .copied()
            .unwrap_or((AddressMode::Repeat, FilterMode::Linear))
        {
            (AddressMode::ClampToBorder, _) => {
                Err(Error::Invalid(format!("the shader's sampler `{name}` cannot clamp to a border")))
            }
            (wrap, filter) => Ok(set::sampler(
                device,
                set::SamplerKey { wrap: [wrap; 2], mag_filter: filter, min_filter: filter, mipmaps: true },
            )),
        };
        Ok(Resources {
            views: textures.iter().map(view).collect::<Result<_, _>>()?,
            samplers: samplers.iter().map(sampler).collect::<Result<_, _>>()?,
        })
    }
}
