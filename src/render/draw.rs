//! Draws a phase's bins, changing pipeline and bind groups only where they differ.

use std::ops::Range;

use wgpu::{FrontFace, RenderPass};

use crate::cull::draws::Draws;
use crate::render::bindings::FrameBindings;
use crate::render::bins::{self, Bin, RenderQueue};
use crate::render::lights::lighting::Shading;
use crate::render::materials::Materials;
use crate::render::materials::textures::set::{Binding, Roles};
use crate::render::meshes::prepared::Emitter;
use crate::render::meshes::vertices::{ID_BUFFER, Vertices};
use crate::render::pipelines::Pipelines;
use crate::render::state::{Output, Purpose, STREAM_GROUP, Subject, SurfaceState};

pub(super) fn flipped_if(flips: bool, front_face: FrontFace) -> FrontFace {
    if (front_face == FrontFace::Cw) == flips { FrontFace::Ccw } else { FrontFace::Cw }
}

/// What of the renderer's bins are drawn with.
#[derive(Clone, Copy)]
pub(super) struct Supplies<'a> {
    pub(super) bindings: &'a FrameBindings,
    pub(super) materials: &'a Materials,
    pub(super) vertices: &'a Vertices,
}

/// Borrows a renderer's [`Supplies`], and leaves its pipelines and its culler free.
macro_rules! supplies {
    ($renderer:expr) => {
        $crate::render::draw::Supplies {
            bindings: &$renderer.bindings,
            materials: &$renderer.materials,
            vertices: &$renderer.vertices,
        }
    };
}
pub(super) use supplies;

/// Draws into one pass, and remembers what it has set there.
pub(super) struct Drawer<'a> {
    pipelines: &'a mut Pipelines,
    supplies: Supplies<'a>,
    output: Output,
    subject: Option<Subject>,
    /// The slot of the shader that the frame's group is for, or that it is for none.
    frame: Option<Option<u32>>,
    textures: Option<Binding>,
}

impl<'a> Drawer<'a> {
    pub(super) fn new(pipelines: &'a mut Pipelines, supplies: Supplies<'a>, output: Output) -> Self {
        Self { pipelines, supplies, output, subject: None, frame: None, textures: None }
    }

    /// Sets the frame's group and the pipeline, unless the shader is gone.
    fn choose(&mut self, pass: &mut RenderPass<'_>, custom: Option<u32>, subject: Subject) -> bool {
        let reads_lists = matches!(self.output.purpose, Purpose::Add(_));
        let Some(frame) = self.supplies.bindings.group(custom, reads_lists) else { return false };
        let is_new_frame = self.frame.replace(custom) != Some(custom);
        if is_new_frame {
            pass.set_bind_group(0, &frame.group, &[]);
        }
        if self.subject.replace(subject) != Some(subject) || is_new_frame {
            pass.set_pipeline(self.pipelines.get(self.output, subject, frame));
        }
        true
    }

    /// Readies the pass for a bin, and says whether it is one that the renderer can draw.
    fn prepare(
        &mut self,
        pass: &mut RenderPass<'_>,
        number: u32,
        emitter: Emitter,
        front_face: FrontFace,
    ) -> bool {
        let (mut bin, Supplies { materials, .. }) = (Bin::from_number(number), self.supplies);
        let purpose = self.output.purpose;
        // A probe takes a cut-out to be whole, which can only find more ties.
        if purpose == Purpose::Probe {
            bin.queue = RenderQueue::Opaque;
        }
        // Depth and flat colour need no texture, unless the surface is masked. A custom shader may need any for its alpha.
        let is_flat = self.output.shading == Shading::Flat && bin.custom.is_none();
        if bin.queue == RenderQueue::Opaque && is_flat {
            bin.textures = Binding::Nothing;
        }
        let Some((group, roles)) = materials.textures.bound(bin.textures) else { return false };
        let is_request = matches!(purpose, Purpose::Request { .. });
        if !is_request && self.textures.replace(bin.textures) != Some(bin.textures) {
            pass.set_bind_group(1, group, &[]);
        }
        let textures = match purpose {
            Purpose::Request { .. } => Roles::default(),
            _ if is_flat || purpose == Purpose::Cast => roles.for_coverage(bin.queue.may_transmit()),
            _ => roles,
        };
        let surface = SurfaceState {
            emitter,
            queue: bin.queue,
            topology: bin.topology,
            // A surface casts whichever side the light is on.
            double_sided: purpose == Purpose::Cast || bin.double_sided,
            front_face: flipped_if(self.output.flips_winding, front_face),
            textures,
            is_posed: bin.is_posed,
        };
        self.choose(pass, bin.custom, Subject::Surface(surface))
    }

    /// As [`Self::prepare`], for a bin of casters.
    pub(super) fn prepare_casters(&mut self, pass: &mut RenderPass<'_>, number: u32) -> bool {
        bins::is_own(number) && self.prepare(pass, number, Emitter::Stream, FrontFace::Ccw)
    }

    /// Records go first, so that a streamed poster wins a tie with the many instanced tiles that it lies on.
    pub(super) fn draw(&mut self, pass: &mut RenderPass<'_>, draws: &Draws<'_>, bins: Range<u32>) {
        for (nth, (bin, front_face)) in draws.bins(bins.clone()).enumerate() {
            if nth == 0 {
                self.supplies.vertices.bind(pass);
            }
            if self.prepare(pass, bin, Emitter::Records, front_face) {
                draws.draw_facing(pass, ID_BUFFER, bin, front_face);
            }
        }
        for bin in draws.stream(bins) {
            if self.prepare(pass, bin.bin, Emitter::Stream, bin.front_face) {
                draws.draw_stream(pass, STREAM_GROUP, bin);
            }
        }
    }

    /// `texels` is a level of this pass's own pyramid, with how many vertices cover it.
    pub(super) fn draw_sky(&mut self, pass: &mut RenderPass<'_>, texels: Option<(&wgpu::BindGroup, u32)>) {
        let Some((pyramid, vertices)) = texels else {
            self.choose(pass, None, Subject::Sky);
            return pass.draw(0..3, 0..1);
        };
        self.choose(pass, None, Subject::UncoveredSky);
        pass.set_bind_group(1, pyramid, &[]);
        self.textures = None;
        pass.draw(0..vertices, 0..1);
    }
}
