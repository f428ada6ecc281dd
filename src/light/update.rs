//! What the irradiance cache hands to a renderer after each step.

use super::charts::Charts;
use super::environment_map::EnvironmentMap;
use super::page_table::{Entry, Texel};
use super::probes::AmbientCube;
use super::ray_scene::Receiver;
use super::setup::Setup;
use super::sky::Sky;
use crate::base::geometry::Vec3;
use std::sync::Arc;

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
