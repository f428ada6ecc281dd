//! A forward renderer on OpenGL 3.3. The window, `render`, `replay` and `bench` all come through here.
//!
//! A `Renderer` gets real light from `light_feed`, shaped by `fill` and held in a `lightmap`. A `FramePlan`
//! chooses the passes, and `painter` runs them. In each pass `waves` and `occlusion` cull the scene's trees
//! to clusters, or to the levels of detail from `detail`. A `draw_list` turns those into calls, and `pass`
//! draws each with the shader `variant` that it needs.

mod atlas;
pub mod baked;
mod batching;
mod canvas;
mod chunk;
mod chunk_builder;
mod cloud;
pub mod context;
mod cross_fade;
mod depth_map;
mod depth_shading;
mod depth_slices;
mod detail;
mod draw_list;
mod exposure;
mod failure;
mod fill;
mod frame_plan;
mod fxaa;
mod gain;
mod gpu_scene;
mod lens;
mod light_feed;
mod light_thread;
mod lightmap;
mod lights;
mod look_values;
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
mod spare_cores;
mod textures;
mod tiles;
pub mod tone;
mod traced;
mod translucent;
mod uniforms;
mod variant;
mod vertices;
mod warm_up;
mod waves;
pub mod web;

pub use canvas::Canvas;
pub use detail::Haste;
pub use frame_plan::{Driver, FramePlan, Step};
pub use lens::DepthPath;
pub use light_feed::setup_for;
pub use outdoors::ground_look;
pub use renderer::{Frame, Renderer};
pub use shot::Shot;
pub use variant::{Attributes, RealConditions};
