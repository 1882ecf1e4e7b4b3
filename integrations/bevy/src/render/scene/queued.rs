//! Reads what Bevy has queued for an entity, and decides what the plugin may do with it.
//!
//! An entity has one instance for all cameras, so it gets only what every one of them allows.

use bevy::ecs::system::SystemParam;
use bevy::material::{OpaqueRendererMethod, RenderPhaseType};
use bevy::pbr::{
    MeshCullingData, MeshCullingDataBuffer, MeshFlags, MeshInputUniform, MeshUniform,
    PendingMeshMaterialQueues, PendingPrepassMeshMaterialQueues, PendingShadowQueues, PreparedMaterial,
    RenderMaterialInstances, RenderMeshInstances, SpecializedMaterialPipelineCache,
    SpecializedPrepassMaterialPipelineCache, SpecializedShadowMaterialPipelineCache,
};
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::BatchedInstanceBuffers;
use bevy::render::camera::{DirtySpecializations, PendingQueues};
use bevy::render::erased_render_asset::ErasedRenderAssets;
use bevy::render::mesh::RenderMesh;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{CachedRenderPipelineId, PipelineCache};
use bevy::render::sync_world::{MainEntity, MainEntityHashSet};
use bevy::render::view::{RenderShadowMapVisibleEntities, RenderVisibleEntities, RetainedViewEntity};
use occlux::wgpu::FrontFace;
use occlux::{Aabb, glam};

use super::geometry::{Extent, WEIGHT_TOLERANCE};
use super::marks::Marks;
use super::meshes::{Meshes, Sides};
use super::pipelines::{Conduct, DepthUse, Pipelines};
use super::shaders::Shaders;
use crate::render::cameras::{Camera, Cascade};
use crate::render::convert;

/// What the plugin may do with a mesh, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// Nothing: it is drawn, and hides nothing.
    Untouched,
    /// It can be hidden.
    Occludee,
    /// It also hides what is behind it.
    Occluder(Sides),
}

pub(super) struct Description {
    pub(super) mesh: AssetId<Mesh>,
    pub(super) triangles: u32,
    /// Its index among Bevy's mesh inputs.
    pub(super) input: u32,
    pub(super) world_from_local: glam::Affine3A,
    /// The bounds of a skinned mesh in this frame.
    pub(super) posed_bounds: Option<Aabb>,
    /// The layers of the cameras that draw it.
    pub(super) layers: u32,
    pub(super) role: Role,
    pub(super) depth: DepthUse,
    /// Whether some cascade draws it, and could do without it.
    pub(super) is_caster: bool,
}

/// Whether a view's list of visible entities has this mesh.
pub(in crate::render) fn is_listed(listed: &RenderVisibleEntities, entity: MainEntity) -> bool {
    listed.get::<Mesh3d>().is_some_and(|meshes| {
        meshes.entities_cpu_culling.binary_search_by_key(&entity, |&(_, main)| main).is_ok()
            || meshes.entities_gpu_culling.contains_key(&entity)
    })
}

/// The state from which Bevy draws this frame.
#[derive(SystemParam)]
pub(in crate::render) struct Queued<'w, 's> {
    pub(super) pipeline_cache: Res<'w, PipelineCache>,
    camera_lists: Query<'w, 's, &'static RenderVisibleEntities>,
    light_lists: Query<'w, 's, &'static RenderShadowMapVisibleEntities>,
    dirty: Res<'w, DirtySpecializations>,
    pending: (
        Res<'w, PendingMeshMaterialQueues>,
        Res<'w, PendingPrepassMeshMaterialQueues>,
        Res<'w, PendingShadowQueues>,
    ),
    instances: Res<'w, RenderMeshInstances>,
    inputs: Res<'w, BatchedInstanceBuffers<MeshUniform, MeshInputUniform>>,
    culling_data: Res<'w, MeshCullingDataBuffer>,
    meshes: Res<'w, RenderAssets<RenderMesh>>,
    material_instances: Res<'w, RenderMaterialInstances>,
    materials: Res<'w, ErasedRenderAssets<PreparedMaterial>>,
    main_pipelines: Res<'w, SpecializedMaterialPipelineCache>,
    prepass_pipelines: Res<'w, SpecializedPrepassMaterialPipelineCache>,
    shadow_pipelines: Res<'w, SpecializedShadowMaterialPipelineCache>,
}

impl Queued<'_, '_> {
    fn cascade_list(&self, cascade: &Cascade) -> Option<&RenderVisibleEntities> {
        Some(&self.light_lists.get(cascade.light).ok()?.subviews.get(&cascade.view)?.1)
    }

    /// Marks as stale what Bevy has queued or unqueued in this frame, or else all that it has queued.
    pub(super) fn note_changes(&self, cameras: &[Camera], take_all: bool, stale: &mut MainEntityHashSet) {
        let mut note =
            |view: RetainedViewEntity, list: Option<&RenderVisibleEntities>, pending: &[&PendingQueues]| {
                let Some(list) = list.and_then(RenderVisibleEntities::get::<Mesh3d>) else { return };
                if take_all {
                    stale.extend(list.iter_visible().map(|(_, main)| *main));
                }
                stale.extend(self.dirty.iter_to_dequeue(view, list).copied());
                let retried =
                    pending.iter().filter_map(|pending| pending.get(&view)).flat_map(|it| &it.prev_frame);
                stale.extend(list.added_entities.iter().chain(retried).map(|&(_, main)| main));
            };
        let (main, prepass, shadows) = &self.pending;
        for camera in cameras {
            note(camera.view, self.camera_lists.get(camera.entity).ok(), &[main, prepass]);
            for cascade in &camera.cascades {
                note(cascade.view, self.cascade_list(cascade), &[shadows]);
            }
        }
    }

    /// `None` if none of these cameras draws it, nor any of their cascades.
    pub(super) fn describe(
        &self,
        entity: MainEntity,
        cameras: &[Camera],
        (marks, meshes): (&Marks, &Meshes),
        (pipelines, shaders): (&mut Pipelines, &Shaders),
    ) -> Option<Description> {
        let instance = self.instances.render_mesh_queue_data(entity).filter(|_| !cameras.is_empty())?;
        let (mesh, input) = (instance.mesh_asset_id(), instance.current_uniform_index.0);
        let uniform = self.inputs.current_input_buffer.get_unchecked(input);
        let [x, y, z] = uniform.world_from_local;
        let world_from_local =
            glam::Affine3A::from_mat4(convert::mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose()));
        let flags = MeshFlags::from_bits_retain(uniform.flags);
        let bevy_bounds = self.bounds_of(input);

        let (mark, extent) = (marks.of(entity), meshes.extent(mesh));
        let mut role = match extent {
            _ if mark.never_cull || flags.contains(MeshFlags::NO_FRUSTUM_CULLING) => Role::Untouched,
            // Bevy drops a mesh by its own `Aabb` and its visibility range, even where its triangles would show.
            Extent::Rigid(bounds)
                if holds(bevy_bounds, bounds) && flags.contains(MeshFlags::LOD_INDEX_MASK) =>
            {
                Role::Occluder(Sides::Both)
            }
            Extent::Rigid(_) => Role::Occludee,
            Extent::Skinned if mark.has_posed_bounds => Role::Occludee,
            _ => Role::Untouched,
        };
        let mut conduct = |id| pipelines.conduct(id, entity, (&self.pipeline_cache, shaders));

        let casts =
            |cascade: &&Cascade| self.cascade_list(cascade).is_some_and(|list| is_listed(list, entity));
        let mut casts_into = cameras.iter().flat_map(|camera| &camera.cascades).filter(casts).peekable();
        let is_in_cascades = casts_into.peek().is_some();
        let is_caster = is_in_cascades
            && role != Role::Untouched
            && casts_into.all(|cascade| {
                let id = self.shadow_pipelines.get(&cascade.view).and_then(|all| all.get(&entity));
                id.and_then(|&(id, ..)| conduct(id))
                    .is_some_and(|it| it.has_stock_vertices && it.depth == DepthUse::Tested)
            });

        // The shadow of diffuse transmission is looked up behind the surface.
        let lit_from_behind = flags.contains(MeshFlags::TRANSMITTED_SHADOW_RECEIVER);
        let (mut layers, mut depth) =
            (0, if lit_from_behind { DepthUse::ShowsThrough } else { DepthUse::Tested });
        let is_mirrored = world_from_local.matrix3.determinant() < 0.0;
        for camera in cameras {
            if self.camera_lists.get(camera.entity).is_ok_and(|list| is_listed(list, entity)) {
                let (allowed, its_depth) = self.role_in(camera, (entity, mesh, is_mirrored), &mut conduct);
                (layers, role, depth) = (layers | camera.layer, role.min(allowed), depth.max(its_depth));
            }
        }
        (layers != 0 || is_in_cascades).then(|| Description {
            mesh,
            triangles: meshes.triangles(mesh),
            input,
            world_from_local,
            posed_bounds: (extent == Extent::Skinned)
                .then(|| allow_for_weights(bevy_bounds, world_from_local)),
            layers,
            role,
            depth,
            is_caster,
        })
    }

    /// The entity's `Aabb`, which is infinite if it has none.
    fn bounds_of(&self, input: u32) -> Aabb {
        if input >= self.culling_data.len() {
            return Aabb::EMPTY;
        }
        let MeshCullingData { aabb_center, aabb_half_extents } = self.culling_data.get(input);
        Aabb::from_center(convert::vec3(aabb_center.xyz()), convert::vec3(aabb_half_extents.xyz()))
    }

    /// The most that one camera's pipelines allow.
    fn role_in(
        &self,
        camera: &Camera,
        (entity, mesh, is_mirrored): (MainEntity, AssetId<Mesh>, bool),
        conduct: &mut impl FnMut(CachedRenderPipelineId) -> Option<Conduct>,
    ) -> (Role, DepthUse) {
        let main = self
            .main_pipelines
            .get(&camera.view)
            .and_then(|all| all.get(&entity))
            .and_then(|&id| conduct(id));
        let prepass_id = self.prepass_pipelines.get(&camera.view).and_then(|all| all.get(&entity));
        let prepass = prepass_id.filter(|_| camera.setup.has_prepass).and_then(|&(_, id, _)| conduct(id));
        let passes = || main.iter().chain(&prepass);
        let depth = passes().map(|pass| pass.depth).max().unwrap_or(DepthUse::Tested);
        let material =
            self.material_instances.instances.get(&entity).and_then(|it| self.materials.get(it.asset_id));
        let (Some(main), Some(PreparedMaterial { properties, .. })) = (main, material) else {
            return (Role::Untouched, depth);
        };
        if depth != DepthUse::Tested || !passes().all(|pass| pass.has_stock_vertices && !pass.clamps_depth) {
            return (Role::Untouched, depth);
        }

        // What a prepass writes is read by later effects, so an occluder must hide things there too.
        let is_in_every_pass = self.meshes.get(mesh).is_some()
            && prepass.is_some() == camera.setup.has_prepass
            && match properties.render_method {
                OpaqueRendererMethod::Deferred => camera.setup.is_deferred,
                _ => !camera.setup.is_deferred || camera.setup.has_depth_prepass,
            };
        let is_opaque = matches!(properties.render_phase_type, RenderPhaseType::Opaque)
            && passes().all(|pass| pass.is_solid && pass.culled_winding == main.culled_winding);
        let back = if is_mirrored == camera.setup.is_mirrored { FrontFace::Cw } else { FrontFace::Ccw };
        let role = match main.culled_winding {
            _ if !(is_in_every_pass && is_opaque) => Role::Occludee,
            None => Role::Occluder(Sides::Both),
            Some(culled) if culled == back => Role::Occluder(Sides::Front),
            Some(_) => Role::Occludee,
        };
        (role, depth)
    }
}

/// Allows for the rounding of a box that is stored as a centre and half extents.
fn holds(outer: Aabb, inner: Aabb) -> bool {
    let rounding = inner.min.abs().max(inner.max.abs()) * 4.0 * f32::EPSILON;
    (outer.min - rounding).cmple(inner.min).all() && (outer.max + rounding).cmpge(inner.max).all()
}

/// Weights that do not sum to exactly 1 move a skinned vertex toward the world's origin, or away from it.
fn allow_for_weights(bounds: Aabb, world_from_local: glam::Affine3A) -> Aabb {
    let origin = world_from_local.inverse().transform_point3(glam::Vec3::ZERO);
    let reach = (bounds.center() - origin).abs() + bounds.half_extents();
    Aabb::from_center(bounds.center(), bounds.half_extents() + reach * 2.0 * WEIGHT_TOLERANCE)
}
