//! What the irradiance cache hands to a renderer after each step. It holds no ambient, fill or exposure.

use super::charts::Charts;
use super::color::Rgb;
use super::compose::SurfaceLight;
use super::lamps::Lamp;
use super::page_table::Entry;
use super::probes::{AmbientCube, RadianceSample};
use super::ray_scene::{Receiver, Surface};
use super::setup::Setup;
use super::sky::Sky;
use super::space::SurfacePoint;
use super::surfels::Surfel;
use super::transport::Transport;
use crate::base::geometry::Vec3;
use std::sync::Arc;

/// Converts each physical texel as soon as it is composed, so that they are never all held at once.
pub trait Encode<T>: Fn(&SurfaceLight) -> T + Sync {}
impl<T, F: Fn(&SurfaceLight) -> T + Sync> Encode<T> for F {}

/// What has changed since the last update. `T` is the form that the caller keeps a texel in.
#[derive(Default)]
pub struct Update<T> {
    /// Present if the lightmap starts afresh, so that all earlier updates are void.
    pub beginning: Option<Beginning>,
    pub charts: Vec<(Receiver, Arc<Charts>)>,
    /// The number of the first row of the page table that has changed, and the rows from there.
    pub page_table: (u32, Vec<Entry>),
    pub blocks: Vec<Block<T>>,
    pub samples: Vec<ReceiverSamples>,
    /// A light probe for each instance that moves, from the nearest to the eye.
    pub movers: Vec<(u32, AmbientCube)>,
    pub in_view: Vec<ViewSample>,
    /// The origin and the texels of an environment map, if any material is glossy and the last map may be out of date.
    pub surroundings: Option<(Vec3, Vec<RadianceSample>)>,
    /// The opaque triangles that fill most of the view, each as its instance and index.
    pub occluders: Vec<(u32, u32)>,
    pub is_settled: bool,
}

pub struct Beginning {
    pub setup: Setup,
    pub sky: Sky,
    pub ground: Vec<[Vec3; 3]>,
}

/// A rectangle of the lightmap's atlas.
pub struct Block<T> {
    pub corner: [u32; 2],
    pub width: u32,
    pub texels: Vec<T>,
    /// If it takes over from a coarser block, the page table's entries for this one and for that.
    pub replaces: Option<[Entry; 2]>,
}

/// The light at a few points of a receiver, which serves wherever the receiver has no tile.
pub struct ReceiverSamples {
    pub receiver: Receiver,
    /// If it has charts, the one texel of the atlas that they lead to where they have no tile.
    pub texel: Option<[u32; 2]>,
    pub lights: Vec<SurfaceLight>,
}

/// One of the points, spread over the view, from which the exposure is metered.
#[derive(Clone, Copy)]
pub struct ViewSample {
    pub light: SurfaceLight,
    pub moving_lamps: Rgb,
    /// The luminance of the surface's albedo, and of what it gives off.
    pub albedo: f32,
    pub glow: f32,
}

impl ViewSample {
    pub(super) fn of(
        surfel: &Surfel,
        surface: &Surface,
        transport: &Transport,
        moving_lamps: &[Lamp],
    ) -> Self {
        let SurfacePoint { point, normal } = surfel.shape.anchor;
        Self {
            light: SurfaceLight::of(surfel, &transport.sky),
            moving_lamps: moving_lamps.iter().map(|lamp| lamp.beam(point).on(normal)).sum(),
            albedo: transport.tracer.geometry.drawn_albedo(surface),
            glow: surface.glow,
        }
    }
}
