//! What a view shows, apart from how it culls. All of it holds in every mode, from the next frame.

use glam::{Vec4, Vec4Swizzles};

use super::View;
use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::cull::uniforms::MAX_PLANES;

impl View {
    /// The most [clip planes](Self::set_clip_planes) that a view can have.
    pub const MAX_CLIP_PLANES: usize = MAX_PLANES - 1;

    /// Shows only the instances and occluders that are in any of these [layers](crate::Culler::set_layers).
    /// The rest hide nothing. While any instance is left out, rooms and bakes stand aside, since it may
    /// be one of their walls.
    pub fn set_layers(&mut self, mask: u32) {
        self.layers = mask;
    }

    /// The layers that it shows. At first that is all of them.
    pub fn layers(&self) -> u32 {
        self.layers
    }

    /// Keeps the clusters of [one-sided](crate::StreamDraw::one_sided) shapes that face away, for a host whose
    /// pipeline culls no faces in this view, as a shadow map's may. It is off at first.
    pub fn keep_back_faces(&mut self, keep: bool) {
        self.back_faces = keep;
    }

    /// Says that the host clamps depth in this view, by `unclipped_depth` or in its vertex shader, as most shadow
    /// cascades do. Neither the near nor the far plane then culls. Proxies, rooms and bakes know nothing of what lies
    /// before the near plane, so a view that asks for one culls as `hybrid` does, and like that needs
    /// [`Culler::confirm`](crate::Culler::confirm) and a depth texture that can be bound. It is off at first.
    #[doc(alias("pancaking", "unclipped_depth"))]
    pub fn clamp_depth(&mut self, clamp: bool) {
        self.clamps_depth = clamp;
    }

    /// Says that the host makes its own draws from [`Culler::visible_bits`](crate::Culler::visible_bits), and draws the first
    /// phase only for the depth that it leaves. In `hybrid` that phase then leaves out whatever has too many triangles for
    /// the pixels that it could hide, and there is no second phase to draw. It is off at first, and the
    /// [`Renderer`](crate::Renderer) turns it off for its own views.
    pub fn take_answers_only(&mut self, answers_only: bool) {
        self.answers_only = answers_only;
    }

    /// Whether the view lists the culler's [lights](crate::Culler::set_lights), which it does at first. Turn it off for
    /// a view that shades nothing, such as a shadow map's. Its lists then hold every light. The
    /// [`Renderer`](crate::Renderer) sets it for its own views.
    pub fn list_lights(&mut self, list: bool) {
        self.lists_lights = list;
    }

    /// Says what shading a pixel costs, where flat colour costs 1, as at first. The dearer a pixel, the less
    /// `hybrid` must hide to go on culling. The [`Renderer`](crate::Renderer) sets it for its own views.
    ///
    /// # Errors
    /// If it is not between 0 and 100.
    pub fn set_shading_cost(&mut self, cost: f32) -> Result<(), Error> {
        if !(0.0..=100.0).contains(&cost) {
            return Err(Error::Invalid(format!("a shading cost of {cost} is not between 0 and 100")));
        }
        self.shading_cost = cost;
        Ok(())
    }

    /// Clips every point for which `plane.dot(point.extend(1.0))` is negative, as for a section or a
    /// mirror. A solid that a plane passes through hides nothing. The [`Renderer`](crate::Renderer) discards those pixels, and
    /// a host with its own pipelines must do the same.
    ///
    /// # Errors
    /// If there are more than [`Self::MAX_CLIP_PLANES`], or one is not finite or has no normal.
    pub fn set_clip_planes(&mut self, planes: &[Vec4]) -> Result<(), Error> {
        let (needed, limit) = (planes.len() as u64, Self::MAX_CLIP_PLANES as u64);
        if needed > limit {
            return Err(Error::Limit { what: "a view, in clip planes,", needed, limit });
        }
        let unit = |plane: &Vec4| (plane.as_dvec4() / plane.xyz().as_dvec3().length()).as_vec4();
        if !planes.iter().all(|plane| unit(plane).is_finite()) {
            return Err(Error::NotFinite("a clip plane, once its normal is made a unit,"));
        }
        self.clip_planes.clear();
        self.clip_planes.extend(planes.iter().map(unit));
        Ok(())
    }

    /// Its clip planes, with unit normals.
    pub fn clip_planes(&self) -> &[Vec4] {
        &self.clip_planes
    }

    /// Draws the coarsest [generated levels of detail](crate::Detail) whose error on screen is at most this many
    /// pixels. At first it is 0, which draws meshes in full. Every mode chooses the same.
    ///
    /// A coarse surface may not hide all that the full one does. So while the view draws any, `proxy`, `late`,
    /// portals and bakes are not trusted: a view that asks for one culls as `hybrid` does, and like that
    /// needs [`Culler::confirm`](crate::Culler::confirm) and a depth texture that can be bound.
    ///
    /// # Errors
    /// If it is negative or not finite.
    #[doc(alias = "LOD")]
    pub fn set_detail(&mut self, pixels: f32) -> Result<(), Error> {
        if !(0.0..f32::INFINITY).contains(&pixels) {
            return Err(Error::Invalid(format!(
                "the error of detail is {pixels} pixels, and must be 0 or more"
            )));
        }
        self.detail = pixels;
        Ok(())
    }

    /// The error set by [`Self::set_detail`].
    pub fn detail(&self) -> f32 {
        self.detail
    }

    /// Multiplies each instance's size on screen before its level of detail is chosen, so 2 keeps each
    /// level to twice the distance.
    ///
    /// # Errors
    /// If it is not a finite number above 0.
    pub fn set_lod_bias(&mut self, bias: f32) -> Result<(), Error> {
        if !(bias.is_finite() && bias > 0.0) {
            return Err(Error::Invalid(format!("the LOD bias is {bias}, and must be above 0")));
        }
        self.lod.bias = bias;
        Ok(())
    }

    /// The bias set by [`Self::set_lod_bias`]. At first it is 1.
    pub fn lod_bias(&self) -> f32 {
        self.lod.bias
    }

    /// Whether levels of detail stay as they are while the camera sways by about 1% of the distance
    /// at which they first change. It is on at first. Views that are given the same cameras choose the same.
    pub fn set_lod_hysteresis(&mut self, on: bool) {
        self.lod.hysteresis = on;
    }

    /// Takes another view's bias and hysteresis as they now stand. With that view's camera as its
    /// [detail camera](Self::set_detail_camera), it then chooses the very same levels.
    pub fn copy_lod_from(&mut self, other: &Self) {
        self.lod.clone_from(&other.lod);
    }

    /// Chooses levels of detail as another camera would, so that a shadow view draws the same
    /// meshes as the player's. `None` goes back to the view's own camera.
    #[doc(alias = "LOD")]
    pub fn set_detail_camera(&mut self, camera: Option<Camera>) {
        self.lod.camera = camera;
    }

    /// The camera set by [`Self::set_detail_camera`].
    pub fn detail_camera(&self) -> Option<Camera> {
        self.lod.camera
    }
}
