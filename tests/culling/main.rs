//! Culling on a real device. Each test is a scene, a camera and a claim: the picture is that of
//! `off`, and a stated amount was culled.

mod answers;
mod casters;
mod cliffs;
mod clusters;
mod counts;
#[cfg(feature = "detail")]
mod detail;
mod dropped;
mod errors;
mod filters;
#[path = "../harness/mod.rs"]
mod harness;
mod hosts;
mod hull;
mod hybrid;
mod lights;
mod lines;
mod live;
mod markup_by_hand;
mod near;
mod own_pipeline;
mod planes;
mod pyramid;
mod regions;
mod shadows;
mod surfaces;
mod ties;
mod uncovering;
mod views;
