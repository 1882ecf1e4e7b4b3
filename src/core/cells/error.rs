//! Why a bake could not be made, read or used.

/// Why a bake could not be made, read or used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// The bytes do not start as a bake does.
    #[error("this is not an Occlux bake")]
    NotABake,
    /// The bake is in a version of the format that this release does not know.
    #[error("the bake is in format version {0}, which this release of Occlux cannot read")]
    Version(u32),
    /// The end of the bake is missing.
    #[error("the bake is truncated: it has {found} bytes and needs {expected}")]
    Truncated {
        /// How many bytes there are.
        found: u64,
        /// How many there should be, at least.
        expected: u64,
    },
    /// The bake's contents are wrong, in the way given.
    #[error("the bake is damaged: {0}")]
    Damaged(&'static str),
    /// The part of the scene that is named has changed since it was baked.
    #[error("the bake is stale: the scene's {0} changed since it was made, so bake it again")]
    Stale(&'static str),
    /// Neither the scene's meshes nor its instances are those that were baked.
    #[error(
        "the bake is of another scene: it was made for {baked} instances of other meshes, and this scene has {found}"
    )]
    Foreign {
        /// How many instances were baked.
        baked: usize,
        /// How many the scene has.
        found: usize,
    },
    /// The table would need more memory than is allowed.
    #[error(
        "cells of size {cell_size} need about {} MiB, and the limit is {} MiB: use a size of {fits} or more, or a smaller region",
        needed.div_ceil(1 << 20),
        limit >> 20
    )]
    TooLarge {
        /// The size asked for.
        cell_size: f32,
        /// About how many bytes it needs.
        needed: u64,
        /// How many are allowed.
        limit: u64,
        /// A size that is expected to fit.
        fits: f32,
    },
    /// The options or the scene make no sense, for the reason given.
    #[error("{0}")]
    Invalid(String),
    /// The progress callback asked to stop.
    #[error("the bake was cancelled")]
    Cancelled,
}
