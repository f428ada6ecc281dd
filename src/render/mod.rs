//! Draws a view of a scene. The window, `render`, `replay` and `bench` all come through here.
//!
//! A `View` becomes a `Lens`. `Waves` and `Occlusion` cull the scene's branches to clusters, or to the LODs
//! that `detail` makes for them. A `DrawList` turns those into calls, and the `GpuScene` runs its passes over them. Real light
//! comes through a `light_feed`, and is held in a `Lightmap`.

mod atlas;
mod batching;
mod canvas;
mod chunk;
mod chunk_builder;
mod cloud;
pub mod context;
mod cross_fade;
mod depth_map;
mod depth_slices;
mod detail;
mod draw_list;
mod exposure;
mod eye_dome;
mod failure;
mod fill;
mod frame_plan;
mod gpu_scene;
mod lens;
mod light_feed;
mod light_thread;
mod lightmap;
mod lights;
mod occluders;
mod occlusion;
mod outdoors;
mod painter;
pub mod panorama;
mod pass;
mod raw;
mod real;
mod renderer;
mod shaders;
mod shot;
mod textures;
mod tiles;
mod translucent;
mod uniforms;
mod variant;
mod vertices;
mod waves;

pub use canvas::Canvas;
pub use detail::Haste;
pub use frame_plan::{Driver, FramePlan, Step};
pub use lens::DepthPath;
pub use renderer::{Frame, Renderer};
pub use shot::Shot;
pub use variant::RealConditions;
