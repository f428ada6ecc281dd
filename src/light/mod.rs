//! Real light: shadows, sky, glow and bounces, worked out on the CPU where the eye looks.
//!
//! Rays from the eye (`sight`) find what needs light. There `surfels` gather the light that arrives
//! from the sky and from other surfels, and `tiles` of texels add the sharp light of suns and
//! lamps. An `Update` carries the texels to a renderer. Nothing here touches OpenGL.

mod area_lights;
mod background;
mod cache;
mod charts;
mod compose;
mod denoise;
mod direct;
mod environment_map;
mod eye_rays;
mod gather;
mod ground;
mod lamps;
mod page_table;
mod paint;
mod probes;
mod ray_scene;
mod shades;
mod sky;
mod space;
mod surfels;
mod texels;
mod tiles;
mod tracer;

pub use background::Background;
pub use cache::IrradianceCache;
pub use charts::Charts;
pub use environment_map::{ENVIRONMENT_SIDE, EnvironmentMap};
pub use eye_rays::Gaze;
pub use ground::{GROUND, GROUND_COLOR};
pub use page_table::{ATLAS, Entry, LARGEST_BLOCK, PAGE_TABLE, SUBTABLE_SIDE, TEXEL_SCALE, Texel};
pub use probes::AmbientCube;
pub use sky::Sky;
pub use tiles::SMALLEST_CHARTED;

use crate::base::geometry::Vec3;
use crate::scene::{Branch, Scene};
use crate::world::SunAngles;
use std::sync::Arc;

/// Linear light, or a factor of it.
pub type Rgb = glam::Vec3A;

fn luminance(light: Rgb) -> f32 {
    light.dot(Rgb::new(0.2126, 0.7152, 0.0722))
}

/// All that decides the light, apart from the eye.
#[derive(Clone)]
pub struct Setup {
    pub scene: Scene,
    pub eye_height: f64,
    /// In place of the world's own.
    pub sun: Option<SunAngles>,
    /// Whether places that are nearly black get an even fill.
    pub fills: bool,
}

impl PartialEq for Setup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene.world, &other.scene.world)
            && self.scene.state.hidden == other.scene.state.hidden
            && (self.eye_height, self.sun, self.fills) == (other.eye_height, other.sun, other.fills)
    }
}

/// Triangles that are charted, and drawn, together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Receiver {
    Cluster(Branch),
    Ground,
}

/// A rectangle of the atlas.
pub struct Block {
    pub corner: [u32; 2],
    pub width: u32,
    pub texels: Vec<Texel>,
    /// The part of them that comes straight from lamps, if an occlusion map must leave it alone.
    pub direct: Option<Vec<Texel>>,
    /// If it takes over from something coarser: the entry that leads here, and the one that led there.
    pub replaces: Option<[Entry; 2]>,
}

/// What has changed since the last one.
pub struct Update {
    /// If all earlier ones are void: what the light is now for.
    pub beginning: Option<Beginning>,
    pub receivers: Vec<(Receiver, Arc<Charts>)>,
    /// Those that have come to need more than one step through the table.
    pub deepened: Vec<Receiver>,
    /// Whole rows of the table, with the number of the first.
    pub page_table: (u32, Vec<Entry>),
    pub blocks: Vec<Block>,
    /// For those that have no charts, or are too far off to show them.
    pub averages: Vec<(Receiver, AmbientCube)>,
    /// By instance.
    pub movers: Vec<(u32, AmbientCube)>,
    /// For whatever has nothing better.
    pub around: AmbientCube,
    /// The light that the eye adapts to.
    pub brightness: f32,
    /// If anything is shiny.
    pub environment_map: Option<EnvironmentMap>,
    /// The opaque triangles that fill most of the view, each as its instance and index.
    pub occluders: Vec<(u32, u32)>,
    pub is_settled: bool,
}

pub struct Beginning {
    pub setup: Setup,
    pub sky: Sky,
    pub ground: Vec<[Vec3; 3]>,
}
