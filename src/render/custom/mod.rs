//! Materials with a shader of their own.
//!
//! Each has a *slot*, which is part of its bins' numbers and names its [slab](join::SLAB_BINDING) of one uniform buffer.
//! It is drawn with its own copy of the frame's bind group, which has that and its textures too.

pub(crate) mod join;
pub(crate) mod program;
pub(crate) mod shader;

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use self::join::{LAST_UNIFORMS_AT, MARGIN_AT, MOST_UNIFORM_BYTES, SLAB_BYTES};
use self::program::Reads;
use self::shader::{MaterialShader, Resources};
use crate::core::error::Error;
use crate::core::slots::{Key, Slots};
use crate::gpu::grow::GrowBuffer;
use crate::render::Renderer;
use crate::render::bins::{CustomState, EVERY_FRAME, MOST_CUSTOM, RenderQueue};
use crate::render::materials::MaterialId;

/// One material's uniforms. Views remember those of their last frames by a clone.
type Uniforms = Arc<[u8; MOST_UNIFORM_BYTES as usize]>;
pub(crate) type AllUniforms = HashMap<Key, Uniforms>;

pub(crate) struct StoredCustom {
    material: u32,
    pub(crate) shader: MaterialShader,
    pub(crate) resources: Resources,
    uniforms: Uniforms,
    /// What its slab has as the uniforms of the last frame.
    last_uniforms: Option<Uniforms>,
    /// What has changed since the last frame.
    has_new_shader: bool,
    has_new_uniforms: bool,
}

pub(crate) struct Customs {
    pub(crate) stored: Slots<StoredCustom>,
    pub(crate) slabs: GrowBuffer,
    /// Rises whenever a material gets or loses a shader.
    pub(crate) version: u64,
    pub(crate) time: f32,
    /// The time and the origin in the last frame.
    last_frame: (f32, DVec3),
}

impl Customs {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let slabs = GrowBuffer::new(
            device,
            "the buffer of materials' uniforms, in bytes,",
            wgpu::BufferUsages::UNIFORM,
        );
        Self { stored: Slots::new("shader"), slabs, version: 0, time: 0.0, last_frame: (0.0, DVec3::ZERO) }
    }

    pub(crate) fn uniforms(&self) -> impl Iterator<Item = (Key, Uniforms)> {
        self.stored.iter().map(|(key, custom)| (key, custom.uniforms.clone()))
    }

    /// Gives the slabs the uniforms of a view's last frame. A shader that is new since then has always had those that it has now.
    pub(crate) fn recall(&mut self, last: &AllUniforms) {
        for slot in 0..self.stored.end() {
            let Some(key) = self.stored.key(slot) else { continue };
            let custom = &mut self.stored[slot];
            let wanted = last.get(&key).unwrap_or(&custom.uniforms);
            if custom.last_uniforms.replace(wanted.clone()).is_none_or(|there| !Arc::ptr_eq(&there, wanted)) {
                self.slabs.write((slot * SLAB_BYTES + LAST_UNIFORMS_AT).into(), &wanted[..]);
            }
        }
    }

    pub(crate) fn read(&self, texture: &wgpu::Texture) -> bool {
        self.stored.iter().any(|(_, custom)| custom.shader.reads(texture))
    }
}

/// Each of these takes effect from the next [`Renderer::render`]. One that returns an error changes nothing.
impl Renderer {
    /// Gives a material a shader of its own, or with `None` takes it away. The material's uniforms start as zeros, and stay
    /// when one shader replaces another. A new margin costs an edit for each instance.
    ///
    /// # Errors
    /// If the handle is stale, the margin is negative or not finite, a texture is lacking or is not what the WGSL declares, or
    /// 2,047 materials have a shader already.
    pub fn set_shader(&mut self, id: MaterialId, shader: Option<&MaterialShader>) -> Result<(), Error> {
        let material = self.materials.stored.slot(id.0)?;
        let old = self.materials.stored[material].state.custom;
        let new = shader.map(|shader| self.store_shader(material, shader, old)).transpose()?;
        self.forget_shader(old.filter(|_| new.is_none()));
        self.edit_material(material, |stored| stored.state.custom = new)
    }

    fn store_shader(
        &mut self,
        material: u32,
        shader: &MaterialShader,
        old: Option<CustomState>,
    ) -> Result<CustomState, Error> {
        let customs = &mut self.customs;
        let slot = old.map_or(customs.stored.next_slot(), |old| old.slot);
        if slot >= MOST_CUSTOM {
            return Err(Error::Limit {
                what: "the scene, in materials with a shader,",
                needed: u64::from(slot) + 1,
                limit: MOST_CUSTOM.into(),
            });
        }
        let slab = u64::from(slot * SLAB_BYTES);
        customs.slabs.check(slab + u64::from(SLAB_BYTES))?;
        let (margin, resources, shader) =
            (shader.checked_margin()?, shader.resources(&self.device)?, shader.clone());

        customs.version += 1;
        let uniforms = old.map_or_else(|| Arc::new([0; _]), |old| customs.stored[old.slot].uniforms.clone());
        customs.slabs.write(slab, &uniforms[..]);
        customs.slabs.write(slab + u64::from(MARGIN_AT), bytemuck::bytes_of(&margin));
        let custom = StoredCustom {
            material,
            shader,
            resources,
            uniforms,
            last_uniforms: None,
            has_new_shader: true,
            has_new_uniforms: false,
        };
        match old {
            Some(_) => customs.stored[slot] = custom,
            None => _ = customs.stored.insert(custom),
        }
        Ok(CustomState { slot, margin: margin.to_bits() })
    }

    /// Frees a slot, if one is given, and the pipelines of every shader that no material has.
    pub(crate) fn forget_shader(&mut self, custom: Option<CustomState>) {
        if let Some(CustomState { slot, .. }) = custom {
            self.customs.stored.remove(slot);
            self.customs.version += 1;
        }
        let in_use = self.customs.stored.iter().map(|(_, custom)| custom.shader.program.stamp).collect();
        self.pipelines.keep_only_programs(&in_use);
    }

    /// Sets the first bytes of the uniform that a material's shader declares, laid out as WGSL lays it out.
    ///
    /// # Errors
    /// If the handle is stale, the material has no shader, or the bytes are more than its uniform has or are not whole words.
    pub fn set_uniforms(&mut self, id: MaterialId, bytes: &[u8]) -> Result<(), Error> {
        let Some(CustomState { slot, .. }) = self.materials.stored.get(id.0)?.state.custom else {
            return Err(Error::Invalid("the material has no shader, and so no uniforms".into()));
        };
        let custom = &mut self.customs.stored[slot];
        let declared = custom.shader.program.uniform_bytes;
        if bytes.len() > declared as usize || !bytes.len().is_multiple_of(4) {
            return Err(Error::Invalid(format!(
                "{} bytes are not some words of the shader's uniform, which has {declared}",
                bytes.len()
            )));
        }
        if !custom.uniforms.starts_with(bytes) {
            Arc::make_mut(&mut custom.uniforms)[..bytes.len()].copy_from_slice(bytes);
            custom.has_new_uniforms = true;
            self.customs.slabs.write((slot * SLAB_BYTES).into(), bytes);
        }
        Ok(())
    }

    /// Sets the `time` that custom shaders see, which starts at 0. The renderer reads no clock of its own.
    ///
    /// # Errors
    /// If it is not finite.
    pub fn set_time(&mut self, seconds: f32) -> Result<(), Error> {
        if !seconds.is_finite() {
            return Err(Error::NotFinite("the time"));
        }
        self.customs.time = seconds;
        Ok(())
    }
}

impl Renderer {
    /// Journals the uniforms, and tells the culler whose shadows have changed since the last frame.
    pub(crate) fn flush_customs(&mut self) -> Result<(), Error> {
        let customs = &mut self.customs;
        let size = u64::from(customs.stored.end() * SLAB_BYTES);
        self.materials.uploaded += customs.slabs.flush(&self.device, &mut self.journal, size)?;

        let (last_time, last_origin) =
            std::mem::replace(&mut customs.last_frame, (customs.time, self.culler.origin()));
        // Any shader may read a position in the world.
        let (has_time_passed, has_world_moved) =
            (customs.time != last_time, self.culler.origin() != last_origin);
        let mut clocks = EVERY_FRAME;
        for custom in customs.stored.values_mut() {
            let (state, program) = (self.materials.stored[custom.material].state, &custom.shader.program);
            let casting = [program.vertex, program.surface.filter(|_| state.queue != RenderQueue::Opaque)];
            let has_changed = |reads: Reads| {
                reads.textures || reads.time && has_time_passed || reads.uniforms && custom.has_new_uniforms
            };
            if custom.has_new_shader || has_world_moved || casting.into_iter().flatten().any(has_changed) {
                clocks |= state.custom.map_or(0, CustomState::clock);
            }
            (custom.has_new_shader, custom.has_new_uniforms) = (false, false);
        }
        self.culler.tick(if self.materials.textures.has_adopted() { clocks } else { clocks & !EVERY_FRAME });
        Ok(())
    }
}
