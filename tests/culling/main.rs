//! Culling on a real device. Each test is a scene, a camera and a claim: the picture is that of
//! `off`, and a stated amount was culled.

mod answers;
mod blending;
#[cfg(occlux_suspends)]
mod browser;
mod cliffs;
mod clusters;
mod counts;
#[cfg(feature = "detail")]
mod detail;
mod devices;
mod dropped;
mod errors;
mod filters;
mod harness;
mod hosts;
mod hull;
mod hybrid;
mod live;
mod look;
mod near;
mod planes;
mod poses;
mod pyramid;
mod regions;
mod shading;
mod shadows;
mod surfaces;
mod views;
