//! The tests of regions, their groups, their members, and the clusters of the members that remain.

use crate::cull::bindings::Binding::*;
use crate::cull::kernel::{Kernel, StepRecorder};
use crate::cull::scene::rows::LANES;
use crate::cull::uniforms::{self, STRIDE};
use crate::gpu::shader::Shader;

pub(crate) struct VisibilityPasses {
    regions: Kernel,
    groups: Kernel,
    members: Kernel,
    clusters: Kernel,
}

impl VisibilityPasses {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let groups = &Shader::at("cull/visibility/groups.wgsl").module(device);
        let members = &Shader::at("cull/visibility/members.wgsl").module(device);
        let clusters = &Shader::at("cull/visibility/clusters.wgsl").module(device);
        Self {
            regions: Kernel::new(
                device,
                groups,
                "cull_regions",
                &[Rooms, History, Pyramid, Regions],
                &[State],
            ),
            groups: Kernel::new(
                device,
                groups,
                "cull_groups",
                &[Rooms, History, Pyramid, Regions, RegionGroups, Groups],
                &[State, Dispatch],
            ),
            members: Kernel::new(
                device,
                members,
                "cull_members",
                &[Rooms, History, Pyramid, Depth, Instances, Parts, Groups, Members, Clusters],
                &[State],
            ),
            clusters: Kernel::new(
                device,
                clusters,
                "cull_clusters",
                &[Rooms, History, Pyramid, Depth, Instances, Parts, StreamMembers, Clusters],
                &[State, Lists],
            ),
        }
    }

    /// Leaves each member that passed marked in its emitter.
    pub(crate) fn cull_members(&self, step: &mut StepRecorder<'_>, groups: u32) {
        let regions = step.frame.region_count;
        if step.plan.tests_regions {
            step.run(&self.regions, regions);
        }
        step.run(&self.groups, (regions * LANES).min(STRIDE));
        step.run_up_to(&self.members, groups.saturating_mul(LANES), uniforms::Dispatch::Members);
    }

    /// Gives a verdict on each cluster that the stream has listed.
    pub(crate) fn cull_clusters(&self, step: &mut StepRecorder<'_>) {
        step.run_over_clusters(&self.clusters);
    }
}
