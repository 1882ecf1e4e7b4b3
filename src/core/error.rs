//! The error type of the culler and the renderer.

/// Why a call was refused. A refused call changes nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A handle names something that was removed, or that belongs to another culler or renderer.
    #[error("the {0} was removed, or belongs to another scene")]
    Stale(&'static str),
    /// Something cannot be removed while other things refer to it.
    #[error("the {0} is still in use")]
    InUse(&'static str),
    /// A number is NaN or infinite.
    #[error("{0} is not finite")]
    NotFinite(&'static str),
    /// A matrix has no inverse.
    #[error("{0} is singular")]
    Singular(&'static str),
    /// An index points past the end of what it indexes.
    #[error("{what} {index} is out of range: there are {len}")]
    OutOfRange {
        /// What was being indexed.
        what: &'static str,
        /// The index given.
        index: u64,
        /// How many there are.
        len: u64,
    },
    /// A value makes no sense, for the reason given.
    #[error("{0}")]
    Invalid(String),
    /// A texture or viewport cannot be used as a target, for the reason given.
    #[error("unusable target: {0}")]
    Target(String),
    /// A material's shader does not compile, or does something that it may not.
    #[error("line {line} of the shader: {message}")]
    Shader {
        /// The line of the WGSL that was given, counting from 1.
        line: u32,
        /// What is wrong there.
        message: String,
    },
    /// The device lacks something that Occlux needs.
    #[error("the device lacks {0}")]
    Device(String),
    /// wgpu found no adapter.
    #[error(
        "no graphics adapter was found. Install your GPU's Vulkan, Metal or DirectX 12 driver, or Mesa's \
         software Vulkan (on Debian and Ubuntu: apt-get install mesa-vulkan-drivers libvulkan1)"
    )]
    NoAdapter,
    /// The device was lost or ran out of memory, so a result never came.
    #[error("the graphics device failed: {0}")]
    Lost(String),
    /// The scene needs more than the device's limits allow.
    #[error("{what} needs {needed}, but the device allows {limit}")]
    Limit {
        /// What is too large, with its unit.
        what: &'static str,
        /// How much it needs.
        needed: u64,
        /// How much there is.
        limit: u64,
    },
    /// The calls of one frame came in the wrong order.
    #[error("{0}")]
    Order(&'static str),
}
