//! Which views share a cache of shadows. Any choice gives the same picture, so a wrong one costs only time.

use std::sync::Arc;

use crate::core::camera::Camera;
use crate::cull::Culler;
use crate::cull::settings::Settings;
use crate::cull::shadows::cache::ShadowCache;

/// Two cameras stand together if they are within this many times the distance to the near plane.
const NEAR_DISTANCES: f32 = 16.0;
/// Both eyes jump at a cut, so a view leaves a cache only when this many turns in a row have stood apart.
const PATIENCE: u32 = 2;

/// Views share only if they agree in all this. So neither redraws the other's pages, and no mode is timed on another's work.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Kind {
    pub(super) settings: Settings,
    pub(super) layers: u32,
    /// The error of detail and the LOD bias.
    pub(super) detail: [f32; 2],
    pub(super) size: [u32; 2],
}

/// A view's hold on a cache. The cache goes with the last one.
pub(crate) struct Share(Arc<()>);

struct Shared {
    cache: ShadowCache,
    shares: Arc<()>,
    kind: Kind,
    /// The camera of the latest frame, and how many frames in a row have been far from the one before.
    camera: Camera,
    apart: u32,
}

#[derive(Default)]
pub(super) struct Caches(Vec<Shared>);

fn stand_together(a: &Camera, b: &Camera) -> bool {
    let near = a.near_corners()[0].distance(a.eye());
    a.eye().distance(b.eye()) <= NEAR_DISTANCES * near && a.forward().dot(b.forward()) > 0.5
}

impl Caches {
    /// Frees the caches that no view holds.
    pub(super) fn drop_unused(&mut self) {
        self.0.retain(|shared| Arc::strong_count(&shared.shares) > 1);
    }

    pub(super) fn clear(&mut self) {
        self.0.iter_mut().for_each(|shared| shared.cache.clear());
    }

    pub(super) fn bytes(&self) -> u64 {
        self.0.iter().map(|shared| shared.cache.memory()).sum()
    }

    /// The cache for a view's frame: the oldest of its kind that it stands with, else its own, else a new one.
    pub(super) fn choose(
        &mut self,
        share: &mut Option<Share>,
        kind: Kind,
        camera: &Camera,
        culler: &Culler,
    ) -> &mut ShadowCache {
        let is_near = |shared: &Shared| shared.kind == kind && stand_together(&shared.camera, camera);
        let is_own =
            |shared: &Shared| share.as_ref().is_some_and(|Share(own)| Arc::ptr_eq(own, &shared.shares));
        let may_stay = |shared: &Shared| {
            let is_alone = Arc::strong_count(&shared.shares) == 2;
            is_own(shared) && (is_alone || shared.kind == kind && shared.apart + 1 < PATIENCE)
        };
        let found = self.0.iter().position(is_near).or_else(|| self.0.iter().position(may_stay));
        let index = found.unwrap_or_else(|| {
            self.0.push(Shared {
                cache: ShadowCache::new(culler),
                shares: Arc::default(),
                kind,
                camera: *camera,
                apart: 0,
            });
            self.0.len() - 1
        });
        let shared = &mut self.0[index];
        shared.apart = if is_near(shared) { 0 } else { shared.apart + 1 };
        (shared.kind, shared.camera, *share) = (kind, *camera, Some(Share(shared.shares.clone())));
        &mut shared.cache
    }

    /// The cache that was chosen for a view.
    pub(super) fn of(&mut self, Share(share): &Share) -> Option<&mut ShadowCache> {
        self.0.iter_mut().find(|shared| Arc::ptr_eq(share, &shared.shares)).map(|shared| &mut shared.cache)
    }
}
