//! Draws a phase's bins, changing pipeline and textures only where they differ.

use std::ops::Range;

use wgpu::{FrontFace, RenderPass};

use crate::cull::draws::Draws;
use crate::render::bins::{self, Bin, RenderQueue};
use crate::render::lights::lighting::Shading;
use crate::render::materials::Materials;
use crate::render::materials::textures::set::Binding;
use crate::render::meshes::prepared::Emitter;
use crate::render::meshes::vertices::{ID_BUFFER, Vertices};
use crate::render::pipelines::{Output, Pipelines, Purpose, STREAM_GROUP, Subject, SurfaceState};

pub(super) fn flipped_if(flips: bool, front_face: FrontFace) -> FrontFace {
    if (front_face == FrontFace::Cw) == flips { FrontFace::Ccw } else { FrontFace::Cw }
}

/// Readies a pass for a bin of casters, and says whether it is one that the renderer can draw.
pub(super) fn prepare_casters(
    pass: &mut RenderPass<'_>,
    pipelines: &mut Pipelines,
    materials: &Materials,
    number: u32,
) -> bool {
    let bin = Bin::from_number(number);
    let Some(textures) = materials.textures.bind_group(bin.textures).filter(|_| bins::is_own(number)) else {
        return false;
    };
    pass.set_bind_group(1, textures, &[]);
    let surface = SurfaceState {
        emitter: Emitter::Stream,
        queue: bin.queue,
        topology: bin.topology,
        // A surface casts whichever side the light is on.
        double_sided: true,
        front_face: FrontFace::Ccw,
        textures: materials.textures.sampling(bin.textures, bin.queue.is_sorted()).for_coverage(),
    };
    // A flat picture takes only a mask's alpha from the vertices, and a blended caster needs its own.
    let output = Output { shading: Shading::Lit, ..Output::plain(Purpose::Cast) };
    pass.set_pipeline(pipelines.get(output, Subject::Surface(surface)));
    true
}

pub(super) struct Drawer<'a, 'pass> {
    pass: &'a mut RenderPass<'pass>,
    pipelines: &'a mut Pipelines,
    materials: &'a Materials,
    vertices: &'a Vertices,
    output: Output,
    /// What the pass last had set.
    subject: Option<Subject>,
    textures: Option<Binding>,
}

impl<'a, 'pass> Drawer<'a, 'pass> {
    pub(super) fn new(
        pass: &'a mut RenderPass<'pass>,
        pipelines: &'a mut Pipelines,
        materials: &'a Materials,
        vertices: &'a Vertices,
        output: Output,
    ) -> Self {
        Self { pass, pipelines, materials, vertices, output, subject: None, textures: None }
    }

    fn choose(&mut self, subject: Subject) {
        if self.subject.replace(subject) != Some(subject) {
            self.pass.set_pipeline(self.pipelines.get(self.output, subject));
        }
    }

    /// Readies the pass for a bin, and says whether it is one that the renderer can draw.
    fn prepare(&mut self, number: u32, emitter: Emitter, front_face: FrontFace) -> bool {
        let mut bin = Bin::from_number(number);
        // A probe takes a cut-out to be whole, which can only find more ties.
        if self.output.purpose == Purpose::Probe {
            bin.queue = RenderQueue::Opaque;
        }
        // Depth and flat colour need no texture, unless the surface is masked.
        if bin.queue == RenderQueue::Opaque && self.output.shading == Shading::Flat {
            bin.textures = Binding::Nothing;
        }
        let is_request = matches!(self.output.purpose, Purpose::Request { .. });
        if self.textures != Some(bin.textures) && !is_request {
            let Some(textures) = self.materials.textures.bind_group(bin.textures) else { return false };
            self.pass.set_bind_group(1, textures, &[]);
            self.textures = Some(bin.textures);
        }
        let mut textures = self.materials.textures.sampling(bin.textures, bin.queue.is_sorted());
        if self.output.shading == Shading::Flat {
            textures = textures.for_coverage();
        }
        self.choose(Subject::Surface(SurfaceState {
            emitter,
            queue: bin.queue,
            topology: bin.topology,
            double_sided: self.materials.draws_both_sides(bin),
            front_face: flipped_if(self.output.flips_winding, front_face),
            textures,
        }));
        true
    }

    /// Records go first, so that a streamed poster wins a tie with the many instanced tiles that it lies on.
    pub(super) fn draw(&mut self, draws: &Draws<'_>, bins: Range<u32>) {
        for (nth, (bin, front_face)) in draws.bins(bins.clone()).enumerate() {
            if nth == 0 {
                self.vertices.bind(self.pass);
            }
            if self.prepare(bin, Emitter::Records, front_face) {
                draws.draw_facing(self.pass, ID_BUFFER, bin, front_face);
            }
        }
        for bin in draws.stream(bins) {
            if self.prepare(bin.bin, Emitter::Stream, bin.front_face) {
                draws.draw_stream(self.pass, STREAM_GROUP, bin);
            }
        }
    }

    /// `texels` is a level of this pass's own pyramid, with how many vertices cover it.
    pub(super) fn draw_sky(&mut self, texels: Option<(&wgpu::BindGroup, u32)>) {
        let Some((pyramid, vertices)) = texels else {
            self.choose(Subject::Sky);
            return self.pass.draw(0..3, 0..1);
        };
        self.choose(Subject::UncoveredSky);
        self.pass.set_bind_group(1, pyramid, &[]);
        self.textures = None;
        self.pass.draw(0..vertices, 0..1);
    }
}
