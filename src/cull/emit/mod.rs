//! The two emitters, which turn the visible set into draws in a fixed order.

pub(super) mod records;
pub(super) mod stream;
