//! Draws a phase's bins, changing pipeline and textures only where they differ.

use std::ops::Range;

use wgpu::{FrontFace, RenderPass};

use crate::cull::draws::Draws;
use crate::render::bins::{Bin, Stage};
use crate::render::lights::lighting::Shading;
use crate::render::materials::Materials;
use crate::render::materials::textures::Binding;
use crate::render::meshes::vertices::{ID_SLOT, Vertices};
use crate::render::pipelines::{Emitter, Output, Pipelines, STREAM_GROUP, Style, Subject};

pub(super) struct Painter<'a, 'pass> {
    pub(super) pass: &'a mut RenderPass<'pass>,
    pub(super) pipelines: &'a mut Pipelines,
    pub(super) materials: &'a Materials,
    pub(super) vertices: &'a Vertices,
    pub(super) output: Output,
    /// Whether the camera is a mirror image of the one that culled.
    pub(super) flip: bool,
    /// What the pass last had set.
    pub(super) subject: Option<Subject>,
    pub(super) textures: Option<Binding>,
}

impl Painter<'_, '_> {
    fn choose(&mut self, subject: Subject) {
        if self.subject.replace(subject) != Some(subject) {
            self.pass.set_pipeline(self.pipelines.get(self.output, subject));
        }
    }

    /// Readies the pass for a bin, and says whether it is one that the renderer can draw.
    fn prepare(&mut self, number: u32, emitter: Emitter, front_face: FrontFace) -> bool {
        let mut bin = Bin::from_number(number);
        // Depth and flat colour need no texture, cut-outs aside.
        if bin.stage == Stage::Opaque && self.output.shading == Shading::Flat {
            bin.textures = Binding::Nothing;
        }
        if self.textures != Some(bin.textures) {
            let Some(group) = self.materials.textures.bind_group(bin.textures) else { return false };
            self.pass.set_bind_group(1, group, &[]);
            self.textures = Some(bin.textures);
        }
        let mut textures = self.materials.textures.sampling(bin.textures, bin.stage.is_sorted());
        if self.output.shading == Shading::Flat {
            textures = textures.for_coverage();
        }
        // A surface casts a shadow whichever side the sun is on.
        let double_sided = self.output.color.is_none()
            || if bin.stage.is_sorted() {
                self.materials.sorted_from_both_sides > 0
            } else {
                bin.double_sided
            };
        self.choose(Subject::Surface(Style {
            emitter,
            stage: bin.stage,
            topology: bin.topology,
            double_sided,
            front_face: if (front_face == FrontFace::Cw) == self.flip {
                FrontFace::Ccw
            } else {
                FrontFace::Cw
            },
            textures,
        }));
        true
    }

    /// Records go first, so that a lone poster wins a tie with the many tiles that it lies on.
    pub(super) fn draw(&mut self, draws: &Draws<'_>, bins: Range<u32>) {
        for (nth, (bin, front_face)) in draws.bins(bins.clone()).enumerate() {
            if nth == 0 {
                self.vertices.bind(self.pass);
            }
            if self.prepare(bin, Emitter::Records, front_face) {
                draws.draw_facing(self.pass, ID_SLOT, bin, front_face);
            }
        }
        for bin in draws.stream(bins) {
            if self.prepare(bin.bin, Emitter::Stream, bin.front_face) {
                draws.draw_stream(self.pass, STREAM_GROUP, bin);
            }
        }
    }

    pub(super) fn draw_sky(&mut self) {
        self.choose(Subject::Sky);
        self.pass.draw(0..3, 0..1);
    }
}
