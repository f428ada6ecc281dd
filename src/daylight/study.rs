//! Measures every room of a building, block by block and on every core.

use super::assumptions::Assumptions;
use super::grid::{Footprint, Grid};
use super::interior::HEIGHT;
use super::optics::Optics;
use super::{factor, omissions, sunlight};
use crate::base::diagnostic::{Diagnostic, Place, Result, quoted};
use crate::base::geometry::{Bounds, Vec3, narrow};
use crate::base::limits;
use crate::base::plane::{Point, in_plan};
use crate::building::Building;
use crate::scene::{Scene, Zone};
use crate::world::{Almanac, metre};
use glam::Vec3A;
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A day is cut into this many moments, of two minutes each.
const MOMENTS: i64 = 720;
/// Up to this many neighbouring points share their bounces.
const LARGEST_BLOCK: usize = 128;
/// In metres. A point is lifted by this much, so that a table top at its height does not bury it.
const LIFT: f32 = 0.001;

pub struct Study {
    pub rooms: Vec<RoomLight>,
    pub assumptions: Assumptions,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct RoomLight {
    /// Its index among the building's zones.
    pub zone: usize,
    /// A room with no floor, or none that is free, has no readings.
    pub readings: Vec<Reading>,
    /// The time for which the sun reaches any part of it.
    pub sun_hours: Option<f64>,
    step: Point,
}

pub struct Reading {
    pub at: Vec3,
    /// The height of the floor beneath it.
    pub floor: f64,
    /// In percent.
    pub factor: f64,
    pub sun_hours: Option<f64>,
}

impl RoomLight {
    fn factors(&self) -> impl ExactSizeIterator<Item = f64> {
        self.readings.iter().map(|reading| reading.factor)
    }

    pub fn mean(&self) -> Option<f64> {
        self.factors().reduce(|a, b| a + b).map(|sum| sum / self.readings.len() as f64)
    }

    pub fn median(&self) -> Option<f64> {
        let mut factors: Vec<f64> = self.factors().collect();
        factors.sort_by(f64::total_cmp);
        let upper = factors.get(factors.len() / 2)?;
        Some((factors[(factors.len() - 1) / 2] + upper) / 2.0)
    }

    pub fn least(&self) -> Option<f64> {
        self.factors().reduce(f64::min)
    }

    /// The square of floor that a reading stands for.
    pub fn square(&self, reading: &Reading) -> Vec<Point> {
        let (along, aside) = (self.step / 2.0, Point::new(-self.step.y, self.step.x) / 2.0);
        [along + aside, aside - along, -along - aside, along - aside]
            .map(|it| in_plan(reading.at) + it)
            .into()
    }
}

/// Is told the share of the work that is done, and may call the study off.
type Watcher<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

impl Study {
    /// `scene` is the building's own, with whatever has been hidden since.
    pub fn of(
        building: &Building,
        scene: &Scene,
        assumptions: Assumptions,
        watch: Watcher,
    ) -> Result<Self> {
        let (mut scene, place) = (scene.clone(), Place::file(scene.world.path()));
        scene.state.rewind();
        let placed = |message: Diagnostic| message.at(place.clone());
        let almanac =
            assumptions.site.position.map(|_| Almanac::of(&assumptions.site)).transpose()?;
        let course = almanac.map(|almanac| almanac.course(assumptions.day, MOMENTS)).transpose()?;
        let suns = course.map(|all| {
            all.into_iter()
                .filter(|sun| sun.height > 0.0)
                .map(|sun| narrow(sun.toward()).into())
                .collect()
        });

        let (zones, h) = (&building.places().zones, building.eye_height());
        let footprints = footprints(building).map_err(placed)?;
        let focus =
            footprints.iter().fold(Bounds::EMPTY, |all, (zone, _)| all.union(zones[*zone].bounds));
        let levels: Vec<_> = building
            .rooms()
            .iter()
            .map(|room| Some(building.storeys()[room.storey?].height))
            .collect();
        let lay = |(zone, footprint): &(usize, Option<Footprint>)| {
            let grid = footprint
                .as_ref()
                .and_then(|it| Grid::of(&zones[*zone], it, levels[*zone], &scene, metre(h)));
            (*zone, grid)
        };
        let (grids, optics): (Vec<_>, _) = rayon::join(
            || footprints.par_iter().map(lay).collect(),
            || {
                Optics::new(
                    &scene,
                    assumptions.surfaces,
                    if focus.is_empty() { scene.bulk } else { focus }.centre(),
                    h,
                )
            },
        );
        let doubts = omissions::in_rooms(building, &footprints, &grids);
        let diagnostics = omissions::of(&scene).into_iter().chain(doubts).map(placed).collect();
        let total = grids.iter().flat_map(|(_, grid)| grid).map(|grid| grid.points.len()).sum();
        let work = Work {
            optics,
            suns,
            height: HEIGHT * metre(h),
            total,
            done: AtomicUsize::new(0),
            watch,
        };
        let rooms = grids.into_par_iter().with_max_len(1).map(|(zone, grid)| match grid {
            Some(grid) => work.room(zone, &zones[zone], grid),
            None => Some(RoomLight {
                zone,
                readings: Vec::new(),
                sun_hours: None,

                step: Point::new(0.0, 0.0),
            }),
        });
        let rooms: Vec<_> = rooms
            .collect::<Option<_>>()
            .ok_or_else(|| Diagnostic::error("called-off", "the study was called off"))?;

        Ok(Self { rooms, assumptions, diagnostics })
    }
}

/// The zones that are rooms, unless there are none or they are too large.
fn footprints(building: &Building) -> Result<Vec<(usize, Option<Footprint>)>> {
    let (zones, metre) = (&building.places().zones, metre(building.eye_height()));
    let rooms = zones.par_iter().enumerate().filter(|(_, zone)| zone.is_room());
    let rooms: Vec<_> = rooms.map(|(index, zone)| (index, Footprint::of(zone))).collect();
    let count = |(_, footprint): &(usize, Option<Footprint>)| {
        footprint.as_ref().map_or(0.0, |it| it.count(metre))
    };
    let Some((largest, _)) = rooms.iter().max_by_key(|room| count(room).to_bits()) else {
        let error =
            Diagnostic::error("no-rooms", "daylight is measured in rooms, and this world has none");
        return Err(error.advise("mark one in a text world, as in `ZONE living 0 0 0 5 2.5 4`; that world may `PLACE` a model"));
    };
    if rooms.iter().map(count).sum::<f64>() > limits::DAYLIGHT_POINTS as f64 {
        let error = Diagnostic::over_limit(
            "the rooms need too many points",
            indicatif::HumanCount(limits::DAYLIGHT_POINTS),
        );
        return Err(error.advise(format!(
            "leave some out; the largest is {}",
            quoted(zones[*largest].label())
        )));
    }
    Ok(rooms)
}

/// Some readings, each with its place in the grid, and the moments at which any of them has sun.
type Measured = (Vec<(usize, Reading)>, Vec<bool>);

struct Work<'a> {
    optics: Optics,
    /// The way to the sun at each moment of daytime, if the site is known.
    suns: Option<Vec<Vec3A>>,
    /// Of the working plane above the floor.
    height: f64,
    total: usize,
    done: AtomicUsize,
    watch: Watcher<'a>,
}

fn hours(is_sunny: impl Iterator<Item = bool>) -> f64 {
    is_sunny.filter(|&it| it).count() as f64 * 24.0 / MOMENTS as f64
}

impl Work<'_> {
    fn local(&self, point: Vec3) -> Vec3A {
        self.optics.space().local(point) + Vec3A::Y * LIFT * self.optics.metre
    }

    /// `None` if the study has been called off.
    fn room(&self, index: usize, zone: &Zone, grid: Grid) -> Option<RoomLight> {
        let mut order: Vec<(usize, Vec3)> = grid.points.iter().copied().enumerate().collect();
        let (mut readings, mut is_sunny) = self.blocks(&mut order, grid.points.len())?;
        readings.sort_by_key(|&(place, _)| place);
        let sun_hours = self.suns.as_ref().map(|suns| {
            let points: Vec<_> = grid.points.iter().map(|&point| self.local(point)).collect();
            sunlight::mark_room(zone, &points, suns, &self.optics, &mut is_sunny);
            hours(is_sunny.into_iter())
        });
        let readings = readings.into_iter().map(|(_, reading)| reading).collect();
        Some(RoomLight { zone: index, readings, sun_hours, step: grid.step })
    }

    /// Halves the points across their longer side until they are one block.
    fn blocks(&self, points: &mut [(usize, Vec3)], in_room: usize) -> Option<Measured> {
        if points.len() <= LARGEST_BLOCK {
            let share =
                |done: usize| (self.watch)(done as f64 / self.total as f64).continue_value();
            share(self.done.load(Ordering::Relaxed))?;
            let measured = self.block(points, in_room);
            return share(self.done.fetch_add(points.len(), Ordering::Relaxed) + points.len())
                .map(|()| measured);
        }
        let size = Bounds::around(points.iter().map(|&(_, point)| point)).size();
        let axis = if size.x > size.z { 0 } else { 2 };
        points.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
        let (low, high) = points.split_at_mut(points.len() / 2);
        let (low, high) = rayon::join(|| self.blocks(low, in_room), || self.blocks(high, in_room));
        let ((mut readings, one), (more, other)) = (low?, high?);
        readings.extend(more);
        Some((readings, one.into_iter().zip(other).map(|(one, other)| one | other).collect()))
    }

    fn block(&self, points: &[(usize, Vec3)], in_room: usize) -> Measured {
        let places: Vec<_> = points.iter().map(|&(_, point)| self.local(point)).collect();
        let mut any_has_sun = vec![false; self.suns.as_ref().map_or(0, Vec::len)];
        let reading = |(&(index, at), share): (&(usize, Vec3), f32)| {
            let sun_hours = self.suns.as_ref().map(|suns| {
                hours(suns.iter().zip(&mut any_has_sun).map(|(&sun, any)| {
                    let has_sun = sunlight::reaches(self.local(at), sun, &self.optics);
                    *any |= has_sun;
                    has_sun
                }))
            });
            (
                index,
                Reading {
                    at,
                    floor: at.y - self.height,
                    factor: 100.0 * f64::from(share),
                    sun_hours,
                },
            )
        };
        (
            points.iter().zip(factor::at(&places, in_room, &self.optics)).map(reading).collect(),
            any_has_sun,
        )
    }
}
