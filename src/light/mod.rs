//! Real light: global illumination among matte surfaces, ray traced on the CPU. Nothing here touches OpenGL.
//!
//! **Transport** has no camera. A `Transport` holds a BVH of the scene (`ray_scene`, `tracer`) and its lights
//! (`sky`, `lamps`, `area_lights`), and path-traces the irradiance at any point. It sees the scene at time 0
//! with its doors shut, so what spins casts no shadow, and the renderer adds the lamps that move. Light goes
//! straight through glass, dimmed and tinted, with no refraction.
//!
//! **The irradiance cache** (`cache`) is a faster, biased layer over the same transport, for one view. Camera
//! rays (`eye_rays`) only say where light is needed. Each hit gets a surfel (`surfels`), which is about 26 cm
//! wide near the eye and larger far from it. A surfel casts gather rays (`gather`), and their hits get
//! surfels too. The hits are kept, so light bounces between surfels as in radiosity, with no new rays, until
//! it converges. `denoise` then fits a gradient to each surfel.
//!
//! **The lightmap** makes that light cheap to draw. Visible triangles are flattened into `charts`, which get
//! `tiles` of texels only where they are seen, behind a `page_table`. A texel holds the indirect irradiance
//! blended from nearby surfels (`compose`), the direct irradiance of lamps, and the visibility of the main
//! sun (`shadows`). So shadows are as sharp as texels, and bounces as soft as surfels. What moves gets an
//! ambient cube instead (`probes`), and what is glossy reflects an `environment_map`.
//!
//! **A still picture** can afford more. `pixels` traces the direct light and the reflections of each pixel,
//! and only the bounced light then comes from the lightmap.
//!
//! **A bake** (`bake`) is the same cache for many eyes at once, with a lightmap that needs no page table.
//!
//! An `Update` carries all of it to a renderer, which multiplies the sun's visibility by its colour and
//! cosine, and adds ambient, fill, exposure and tone mapping. Irradiance is always divided by π, so radiance
//! is albedo times irradiance. A value of 1 is about 2,146 lux, but the built-in sun gives only about 5,000,
//! so daylight is right only as a ratio. Work is split among cores and joined in a fixed order, so results
//! do not depend on their number.

mod area_lights;
pub mod bake;
mod cache;
mod charts;
mod color;
mod compose;
mod day;
mod denoise;
mod environment_map;
mod eye_rays;
mod gather;
mod ground;
mod lamps;
mod page_table;
mod paint;
mod pixels;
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
mod wide_bvh;

pub use cache::{Effort, IrradianceCache};
pub use charts::Charts;
pub use color::{Rgb, luminance};
pub use compose::SurfaceLight;
pub use environment_map::{ENVIRONMENT_SIDE, EnvironmentMap};
pub use eye_rays::Gaze;
pub use ground::GROUND;
pub use page_table::{ATLAS, LARGEST_BLOCK, PAGE_TABLE, SUBTABLE_SIDE};
pub use paint::{Paint, in_triangle};
pub use pixels::{TracedPixels, Viewer};
pub use probes::{AmbientCube, RadianceSample, SIDES};
pub use ray_scene::{RayScene, Receiver, Surface, Transmission};
pub use setup::Setup;
pub use sky::Sky;
pub use space::{Space, SurfacePoint, cosine_direction, facing, spread_in_square, spread_on_line};
pub use texels::nearest_texels;
pub use tiles::SMALLEST_CHARTED;
pub use tracer::{RayHit, Tracer};
pub use transport::{Irradiance, Transport};
pub use update::{Beginning, Block, Update, ViewSample};
