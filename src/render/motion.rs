//! What a view remembers of its last frame, for motion vectors.
//!
//! It copies whole tables, and not just the rows that it drew: what comes into sight must have the same vector in every mode.

use std::sync::Arc;

use glam::DVec3;
use wgpu::CommandEncoder;

use super::custom::AllUniforms;
use super::lights::lighting::LastFrame;
use super::{RenderView, Renderer};
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::gpu::receipt::Receipt;
use crate::gpu::texels::{self, TexelTexture};

pub(super) struct Memento {
    /// Copies of the culler's instances, the supplements and the poses, and the version of each that was copied.
    pub(super) tables: [TexelTexture; 3],
    versions: [Option<u64>; 3],
    uniforms: AllUniforms,
    camera: Camera,
    origin: DVec3,
    time: f32,
    /// Is lost if an encoder with some of the copies never ran.
    receipt: Receipt,
    _watches_supplements: Arc<()>,
}

impl Memento {
    /// What the shaders need beside the copies, in a frame with this camera and origin.
    pub(super) fn seen_from(&self, camera: &Camera, origin: DVec3) -> LastFrame {
        let eye_step =
            (camera.eye().as_dvec3() - self.camera.eye().as_dvec3() + (origin - self.origin)).as_vec3();
        LastFrame { camera: self.camera, time: self.time, eye_step }
    }
}

impl Renderer {
    /// Call this before a frame's uploads. A view forgets its memento if the frame has no motion vectors.
    pub(super) fn recall_motion(&mut self, view: &mut RenderView, has_motion: bool) {
        view.memento.take_if(|memento| !has_motion || memento.receipt.is_lost());
        if has_motion {
            self.customs
                .recall(view.memento.as_ref().map_or(&AllUniforms::new(), |memento| &memento.uniforms));
        }
    }

    /// Readies a view's memento for a frame that has been culled. In its first frame with motion vectors nothing has moved.
    pub(super) fn begin_motion(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut RenderView,
        camera: &Camera,
    ) -> Result<(), Error> {
        texels::check(
            &self.device,
            "a view's copy of the instances, in bytes,",
            self.culler.instance_buffer().size(),
        )?;
        if view.memento.is_none() {
            let memento = view.memento.insert(Memento {
                tables: [(); 3].map(|()| TexelTexture::new(&self.device, 0)),
                versions: [None; 3],
                uniforms: AllUniforms::new(),
                camera: *camera,
                origin: DVec3::ZERO,
                time: 0.0,
                receipt: Receipt::default(),
                _watches_supplements: self.supplements.watchers.clone(),
            });
            self.remember_frame(encoder, memento, camera);
        }
        Ok(())
    }

    /// Copies what has changed since the view's last frame.
    pub(super) fn remember_frame(
        &self,
        encoder: &mut CommandEncoder,
        memento: &mut Memento,
        camera: &Camera,
    ) {
        let Memento { tables: [instances, copies @ ..], versions: [revision, versions @ ..], .. } = memento;
        let copied_before = (*revision, *versions);
        if revision.replace(self.culler.revision()) != Some(self.culler.revision())
            || self.culler.has_drivers()
        {
            instances.copy_buffer(&self.device, encoder, self.culler.instance_buffer());
        }
        for ((copy, version), table) in
            copies.iter_mut().zip(&mut *versions).zip([&self.supplements.table, &self.poses.table])
        {
            if version.replace(table.version) != Some(table.version) {
                copy.copy_texture(&self.device, encoder, &table.gpu);
            }
        }
        // Those are not made again until the next edit, so their loss must be known.
        if copied_before != (*revision, *versions) {
            Receipt::default().prove(&memento.receipt, &self.device, encoder);
        }
        memento.uniforms.clear();
        memento.uniforms.extend(self.customs.uniforms());
        (memento.camera, memento.origin, memento.time) = (*camera, self.culler.origin(), self.customs.time);
    }
}
