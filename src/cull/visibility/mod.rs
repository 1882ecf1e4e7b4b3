//! Finds the visible set. It knows bounds and depth, and nothing of how anything is drawn.

pub(super) mod depth;
pub(super) mod history;
pub(super) mod layer;
pub(super) mod passes;
pub(super) mod proxies;
pub(super) mod pyramid;
pub(super) mod receivers;
