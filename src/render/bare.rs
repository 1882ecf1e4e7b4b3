//! Issues a view's draws with positions alone, for pipelines that are not the renderer's.

use wgpu::{FrontFace, RenderPass};

use crate::core::camera::Camera;
use crate::core::error::Error;
use crate::core::topology::Topology;
use crate::cull::draws::Draws;
use crate::gpu::compat::VertexSlot;
use crate::render::bins::{self, Bin};
use crate::render::draw::flipped_if;
use crate::render::meshes::vertices::{self, ID_BUFFER};
use crate::render::{RenderView, Renderer};

/// What a pipeline must know of a bin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BareBin {
    pub(crate) is_streamed: bool,
    pub(crate) is_blended: bool,
    pub(crate) double_sided: bool,
    pub(crate) topology: Topology,
    pub(crate) front_face: FrontFace,
}

impl BareBin {
    /// A record has its position at location 0 and its instance at 1. The stream has no vertex buffer.
    pub(crate) fn vertex_buffers(self) -> Vec<VertexSlot<'static>> {
        vertices::layouts()[..if self.is_streamed { 0 } else { 2 }].to_vec()
    }
}

impl Renderer {
    /// Three floats for each vertex.
    pub(crate) fn positions(&self) -> &wgpu::Buffer {
        self.vertices.buffers()[0]
    }

    /// The lists that a view's last frame drew in colour.
    fn drawn_in_color<'a>(&'a self, view: &'a RenderView) -> Result<Vec<Draws<'a>>, Error> {
        self.color_phases(view)?.iter().map(|&phase| self.culler.draws(view, phase)).collect()
    }

    /// Draws what a view's last frame drew. `prepare` sets each bin's pipeline, which has the stream at `bind_group`.
    pub(crate) fn draw_bare(
        &self,
        pass: &mut RenderPass<'_>,
        (view, camera): (&RenderView, &Camera),
        bind_group: u32,
        mut prepare: impl FnMut(&mut RenderPass<'_>, BareBin),
    ) -> Result<(), Error> {
        let phases = self.drawn_in_color(view)?;
        let flips = view.is_mirror_image(camera);
        let bare = |number, front_face, is_streamed| {
            let bin = Bin::from_number(number);
            BareBin {
                is_streamed,
                is_blended: !bin.queue.writes_depth(),
                double_sided: bin.double_sided,
                topology: bin.topology,
                front_face: flipped_if(flips, front_face),
            }
        };
        for (range, draws) in
            [bins::SOLID, bins::LATE].iter().flat_map(|range| phases.iter().map(move |draws| (range, draws)))
        {
            for (bin, front_face) in draws.bins(range.clone()) {
                self.vertices.bind(pass);
                prepare(pass, bare(bin, front_face, false));
                draws.draw_facing(pass, ID_BUFFER, bin, front_face);
            }
            for bin in draws.stream(range.clone()) {
                prepare(pass, bare(bin.bin, bin.front_face, true));
                draws.draw_stream(pass, bind_group, bin);
            }
        }
        Ok(())
    }
}
