//! Real light: shadows, sky, glow and bounces, worked out on the CPU where the eye looks.
//!
//! Rays from the eye (`sight`) find what needs light. There `surfels` gather the light that arrives
//! from the sky and from other surfels, and `tiles` of texels add the sharp light of suns and
//! lamps. An `Update` carries the texels to a renderer. Nothing here touches OpenGL.

mod area_lights;
mod cache;
mod charts;
mod color;
mod compose;
mod denoise;
mod environment_map;
mod eye_rays;
mod gather;
mod ground;
mod lamps;
mod page_table;
mod paint;
mod probes;
mod ray_scene;
mod setup;
mod shades;
mod shadows;
mod sky;
mod space;
mod surfel_shape;
mod surfels;
mod texels;
mod tiles;
mod tracer;
mod transport;
mod update;

pub use cache::{Effort, IrradianceCache};
pub use charts::Charts;
pub use color::{Rgb, luminance};
pub use compose::SurfaceLight;
pub use environment_map::{ENVIRONMENT_SIDE, EnvironmentMap};
pub use eye_rays::Gaze;
pub use ground::{GROUND, GROUND_COLOR};
pub use page_table::{ATLAS, LARGEST_BLOCK, PAGE_TABLE, SUBTABLE_SIDE};
pub use probes::{AmbientCube, SIDES, Sighting};
pub use ray_scene::Receiver;
pub use setup::Setup;
pub use sky::Sky;
pub use tiles::SMALLEST_CHARTED;
pub use transport::{Irradiance, Transport};
pub use update::{Beginning, Block, Update, ViewSample};
