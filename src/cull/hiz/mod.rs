//! The Hi-Z pyramid, and the depth of proxies that it can be built from.

pub(super) mod proxy;
pub(super) mod pyramid;
