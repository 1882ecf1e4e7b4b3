//! What the host tells the culler about its geometry.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::core::bounds::{Aabb, MARGIN_SLACK};
use crate::core::clusters::detail::Detail;
use crate::core::clusters::{Clusters, MOST_PRIMITIVES};
use crate::core::error::Error;
use crate::core::proxy::ProxyMesh;
use crate::core::slots::handle;
use crate::core::topology::Topology;

handle! {
    /// Names a [`Shape`] in a culler.
    ShapeId;
    /// Names an [`Instance`] in a culler or renderer.
    InstanceId;
    /// Names an [`Occluder`] in a culler.
    OccluderId;
    /// Names a room in a culler.
    RoomId;
    /// Names a portal in a culler.
    PortalId;
    /// Names a buffer of transforms that [drives](crate::Culler::add_driver) some instances.
    DriverId;
}

impl InstanceId {
    /// The number that the vertex shader gets for this instance, for indexing the host's own
    /// buffers and [`Culler::instance_buffer`](crate::Culler::instance_buffer). Numbers are small,
    /// may have gaps, and are reused after a removal.
    pub fn index(self) -> u32 {
        self.0.slot
    }
}

/// An indexed draw from the host's own buffers.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draw {
    /// The range of the index buffer.
    pub indices: Range<u32>,
    /// Added to each index.
    pub base_vertex: i32,
    /// The host's number for a pipeline and its bindings. A bin is drawn with one call.
    pub bin: u32,
    /// What the draw adds to the triangle counter. Set it to 0 for lines, points and conservative
    /// rasterisation: they reach pixels whose centres they do not cover, and get a wider test.
    pub triangles: u32,
    /// Occlusion never refuses it. Set this for draws with the depth test off.
    pub never_cull: bool,
}

impl Draw {
    /// A list of triangles in bin 0.
    pub fn new(indices: Range<u32>) -> Self {
        Self { triangles: indices.len() as u32 / 3, indices, base_vertex: 0, bin: 0, never_cull: false }
    }

    /// The same draw in another bin.
    #[must_use]
    pub fn in_bin(self, bin: u32) -> Self {
        Self { bin, ..self }
    }

    /// The same draw with a base vertex.
    #[must_use]
    pub fn with_base_vertex(self, base_vertex: i32) -> Self {
        Self { base_vertex, ..self }
    }
}

/// How the stream draws a mesh's [`Clusters`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamDraw {
    /// The host's number for a pipeline and its bindings. A bin is drawn with one call, however
    /// many meshes are in it.
    pub bin: u32,
    /// Any number for the vertex shader, such as a row of the host's materials.
    pub tag: u32,
    /// Added to each index: where the mesh's vertices start in the host's buffers.
    pub first_vertex: u32,
    /// The pipeline culls back faces, so clusters that face away need not be drawn.
    pub one_sided: bool,
    /// Its clusters are drawn from back to front, among all the sorted ones of the bin, and only in
    /// the frame's last phase. Set this for blending.
    pub sorted: bool,
    /// It is drawn only in the frame's last phase, in the same order in every mode, and is not expected to hide
    /// anything. Set this for what needs the finished depth, or blends in a way that needs no sort.
    pub last_phase: bool,
    /// Occlusion never refuses it. Set this for draws with the depth test off.
    pub never_cull: bool,
}

impl StreamDraw {
    /// A two-sided, unsorted draw in a bin, with a tag and a first vertex of 0.
    pub fn in_bin(bin: u32) -> Self {
        Self { bin, ..Self::default() }
    }
}

/// The indices of a box occluder, which is drawn as three faces.
pub(crate) const BOX_INDICES: u32 = 18;

/// A proxy, split into clusters for the stream.
#[derive(Debug)]
pub(crate) struct ClusteredProxy {
    pub(crate) mesh: ProxyMesh,
    pub(crate) clusters: Arc<Clusters>,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    /// Bounds that are tested and draw nothing.
    Nothing,
    Draw(Draw),
    /// One part of some clusters.
    Stream(Arc<Clusters>, usize, StreamDraw),
    Proxy(Arc<ClusteredProxy>),
    /// The proxy that every box occluder has.
    Box,
}

/// What casts a part's shadow.
#[derive(Debug, Clone)]
pub(crate) struct Caster {
    pub(crate) bin: u32,
    /// All the clusters of a part that is drawn by a record. A streamed part casts its own.
    pub(crate) clusters: Option<Content>,
}

/// A piece of a shape that is culled by itself.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub(crate) bounds: Aabb,
    pub(crate) content: Content,
    /// The sizes on screen at which it exists, if the shape has levels of detail.
    pub(crate) sizes: Option<Range<f32>>,
    pub(crate) caster: Option<Caster>,
    pub(crate) effects: ShaderEffects,
}

/// What the host's shaders do to a part. [`Shape`] has a method for each field.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ShaderEffects {
    pub(crate) margin: f32,
    pub(crate) clocks: u32,
    pub(crate) vertices: u32,
}

/// What instances are instances of: bounds in local space, and what to draw when they are visible.
#[derive(Debug, Clone)]
pub struct Shape {
    pub(crate) parts: Vec<Part>,
}

impl Shape {
    pub(crate) fn of(bounds: Aabb, content: Content) -> Self {
        Self { parts: vec![Part::new(bounds, content)] }
    }

    /// One draw, which must lie inside `bounds`.
    pub fn new(bounds: Aabb, draw: Draw) -> Self {
        Self::of(bounds, Content::Draw(draw))
    }

    /// A mesh that is culled cluster by cluster and drawn from the stream: see
    /// [`Draws::stream`](crate::Draws::stream).
    pub fn streamed(clusters: impl Into<Arc<Clusters>>, draw: StreamDraw) -> Self {
        let clusters: Arc<Clusters> = clusters.into();
        let parts = (clusters.parts.iter().enumerate())
            .map(|(index, part)| Part::new(part.bounds, Content::Stream(clusters.clone(), index, draw)));
        Self { parts: parts.collect() }
    }

    /// A streamed mesh with generated levels of detail, among which each view [chooses](crate::View::set_detail).
    /// An instance with [bounds of its own](crate::Culler::set_bounds) is drawn in full.
    pub fn detailed(detail: &Detail, draw: StreamDraw) -> Self {
        Self::streamed(detail.clusters.clone(), draw)
    }

    /// Bounds that draw nothing, such as a light's or a trigger's. Their instances have a
    /// [visibility](crate::View::visibility) and are left out of the counters.
    pub fn bounds_only(bounds: Aabb) -> Self {
        Self::of(bounds, Content::Nothing)
    }

    /// A proxy alone, for [`Occluder::Mesh`].
    pub fn proxy(proxy: ProxyMesh) -> Self {
        let clusters =
            Clusters::of_valid(proxy.positions(), proxy.indices(), Topology::Triangles, MOST_PRIMITIVES)
                .into();
        Self::of(proxy.bounds(), Content::Proxy(ClusteredProxy { mesh: proxy, clusters }.into()))
    }

    /// Adds a proxy that each instance brings with it. It must lie inside what the shape draws.
    #[must_use]
    pub fn with_proxy(self, proxy: ProxyMesh) -> Self {
        Self::from_parts([self, Self::proxy(proxy)])
    }

    /// Has it cast into a [`ShadowCache`](crate::ShadowCache), in the draw's bin of the
    /// [`ShadowDraws`](crate::ShadowDraws). `clusters` are the shape's own triangles. Those of a streamed shape are
    /// stored once, with the tag and first vertex that it has there. Lines and points cast nothing.
    #[must_use]
    pub fn with_shadow(mut self, clusters: impl Into<Arc<Clusters>>, draw: StreamDraw) -> Self {
        let (clusters, bin): (Arc<Clusters>, _) = (clusters.into(), draw.bin);
        for part in &mut self.parts {
            part.caster = match &part.content {
                Content::Draw(_) if clusters.topology() == Topology::Triangles => {
                    Some(Caster { bin, clusters: Some(Content::Stream(clusters.clone(), 0, draw)) })
                }
                Content::Stream(own, ..) if own.topology() == Topology::Triangles => {
                    Some(Caster { bin, clusters: None })
                }
                _ => None,
            };
        }
        self
    }

    /// Says that the vertex shader moves no vertex further than this, in the shape's own space, as wind or waves do. Its
    /// bounds and clusters grow by that, and a cluster is refused for facing away only if no such move could turn it.
    ///
    /// Unless the margin is 0 it loses its proxies, so add afterwards any that always stays inside it. Bounds that an
    /// instance has [of its own](crate::Culler::set_bounds) must hold the margin too.
    #[must_use]
    #[doc(alias("sway", "wind", "displacement"))]
    pub fn with_margin(mut self, margin: f32) -> Self {
        self.parts.retain(|part| !(margin > 0.0 && part.is_proxy()));
        self.parts.iter_mut().for_each(|part| part.effects.margin = margin * MARGIN_SLACK);
        self
    }

    /// Says that its shadow changes whenever one of the clocks whose bits are set [ticks](crate::Culler::tick).
    #[must_use]
    pub fn on_clocks(mut self, clocks: u32) -> Self {
        self.parts.iter_mut().for_each(|part| part.effects.clocks = clocks);
        self
    }

    /// Has each of its instances that a frame draws add this to [`Counters::deformed_vertices`](crate::Counters::deformed_vertices).
    /// It holds for instances with [bounds of their own](crate::Culler::set_bounds).
    #[must_use]
    pub fn with_deformed_vertices(mut self, vertices: u32) -> Self {
        self.parts.iter_mut().for_each(|part| part.effects.vertices = vertices);
        self
    }

    /// Several shapes that are culled apart but make one instance with one id.
    pub fn from_parts(parts: impl IntoIterator<Item = Self>) -> Self {
        Self { parts: parts.into_iter().flat_map(|shape| shape.parts).collect() }
    }

    /// Levels of detail (LOD), finest first, each with the least size on screen at which it is drawn. The
    /// size is the diameter of the bounding sphere as a share of the viewport's height. The last
    /// level is drawn however small it gets.
    ///
    /// # Errors
    /// If the sizes do not fall from one level to the next, or a level has levels of its own.
    #[doc(alias = "LOD")]
    pub fn from_levels(levels: impl IntoIterator<Item = (Self, f32)>) -> Result<Self, Error> {
        let mut levels = levels.into_iter().peekable();
        let (mut parts, mut above) = (Vec::new(), f32::MAX);
        while let Some((level, least)) = levels.next() {
            if !(0.0..above).contains(&least) {
                return Err(Error::Invalid(format!(
                    "the sizes of levels must fall toward 0, and {least} does not"
                )));
            }
            if level.parts.iter().any(|part| part.sizes.is_some()) {
                return Err(Error::Invalid("a level of detail cannot have levels of its own".into()));
            }
            let sizes = Some(if levels.peek().is_some() { least } else { 0.0 }..above);
            parts.extend(level.parts.into_iter().map(|part| Part { sizes: sizes.clone(), ..part }));
            above = least;
        }
        Ok(Self { parts })
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        if self.parts.is_empty() {
            return Err(Error::Invalid("a shape needs at least one part".into()));
        }
        self.parts.iter().try_for_each(|part| {
            if !(0.0..f32::INFINITY).contains(&part.effects.margin) {
                return Err(Error::Invalid("a margin must be finite, and not negative".into()));
            }
            part.content.validate()?;
            part.caster.as_ref().map_or(Ok(()), Caster::validate)?;
            part.bounds.validate().and(part.reach().validate())
        })
    }
}

impl Content {
    fn validate(&self) -> Result<(), Error> {
        match self {
            Self::Draw(draw) if draw.indices.start > draw.indices.end => {
                Err(Error::Invalid(format!("the index range {:?} runs backwards", draw.indices)))
            }
            Self::Stream(clusters, _, draw)
                if draw.first_vertex.checked_add(clusters.last_vertex).is_none() =>
            {
                Err(Error::Invalid(format!(
                    "the first vertex {} takes an index past 32 bits",
                    draw.first_vertex
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Caster {
    fn validate(&self) -> Result<(), Error> {
        let Some(content @ Content::Stream(clusters, ..)) = &self.clusters else { return Ok(()) };
        let (needed, limit) = (clusters.count() as u64, u16::MAX.into());
        if needed > limit {
            return Err(Error::Limit { what: "the shadow of a record, in clusters,", needed, limit });
        }
        content.validate()
    }
}

impl Part {
    fn new(bounds: Aabb, content: Content) -> Self {
        Self { bounds, content, sizes: None, caster: None, effects: ShaderEffects::default() }
    }

    /// Its bounds with its margin.
    pub(crate) fn reach(&self) -> Aabb {
        self.bounds.grown(self.effects.margin)
    }

    pub(crate) fn is_proxy(&self) -> bool {
        matches!(self.content, Content::Proxy(_) | Content::Box)
    }

    /// What it keeps in the buffer of clusters, if anything.
    pub(crate) fn contents(&self) -> impl Iterator<Item = &Content> + Clone {
        std::iter::once(&self.content).chain(self.caster.iter().flat_map(|caster| &caster.clusters))
    }
}

/// One placed copy of a shape, or in a renderer of a mesh.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Instance<Of = ShapeId> {
    /// What it is a copy of.
    pub of: Of,
    /// Where it is. It may scale, shear and mirror.
    pub world_from_local: Affine3A,
    /// Occlusion never refuses it. The frustum still does.
    pub never_cull: bool,
    /// Whether it brings its shape's proxies with it.
    pub use_proxies: bool,
}

impl<Of> Instance<Of> {
    /// An instance that can be culled and that uses its shape's proxies.
    pub fn new(of: Of, world_from_local: Affine3A) -> Self {
        Self { of, world_from_local, never_cull: false, use_proxies: true }
    }

    /// The same instance, which occlusion never refuses.
    #[must_use]
    pub fn never_cull(self) -> Self {
        Self { never_cull: true, ..self }
    }

    /// The same instance without its shape's proxies.
    #[must_use]
    pub fn without_proxies(self) -> Self {
        Self { use_proxies: false, ..self }
    }
}

/// An authored proxy: something that sight does not pass through.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Occluder {
    /// A box with these half extents in world units. It takes its anchor's position and rotation,
    /// but not its scale.
    Box(Vec3),
    /// The proxies of this shape, under the anchor's whole transform.
    Mesh(ShapeId),
}

/// What places an occluder.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Anchor {
    /// A transform of its own.
    World(Affine3A),
    /// An instance. The occluder moves, hides and is removed with it.
    Instance(InstanceId),
}

impl From<Affine3A> for Anchor {
    fn from(transform: Affine3A) -> Self {
        Self::World(transform)
    }
}

impl From<InstanceId> for Anchor {
    fn from(owner: InstanceId) -> Self {
        Self::Instance(owner)
    }
}
