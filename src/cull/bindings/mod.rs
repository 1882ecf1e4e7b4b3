//! What a view's passes bind: its uniforms and buffers, and where each thing lies in them.

pub(super) mod buffers;
pub(super) mod layout;
pub(super) mod uniforms;
