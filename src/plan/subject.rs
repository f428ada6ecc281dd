//! Chooses where a plan is cut, and how much of the world it shows.

use crate::base::diagnostic::{Diagnostic, Result, counted};
use crate::base::geometry::{Bounds, Vec3, area_normal, rounded};
use crate::base::plane::{Area, Plane, Point};
use crate::scene::{ALL_NODES, Scene, Zone};
use crate::walk::{Mode, Walk};
use cgmath::InnerSpace;

/// A plan is cut `CUT_HEIGHT` eye heights above the floor. Whatever is lower than `KERB` does not stand up.
pub const CUT_HEIGHT: f64 = 0.75;
const KERB: f64 = 0.1;
/// In eye heights, a floor that is this far above a cut may have its slab in the cut.
const THICKEST_SLAB: f64 = 0.35;
/// A site that is no more than this many times as wide as what stands on it is shown whole.
const LARGEST_SITE: f64 = 2.5;
/// This share of the subject's size is left clear around it.
const SURROUNDINGS: f64 = 0.05;
const POINTS_SAMPLED: u64 = 20_000;
/// This share of a cloud's points may be left out at each side.
const STRAYS: f64 = 0.004;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    /// Cuts the storey that the walker is on.
    Here,
    Storey(usize),
    At(Plane),
}

pub struct Subject {
    pub plane: Plane,
    /// The height that the plan is of. For a section, that of the walker's storey.
    pub floor: f64,
    pub storey: Option<usize>,
    pub storeys: Vec<f64>,
}

/// The usual height of a cut, or just above a split level whose slab may be there.
fn cut_above(floor: f64, storeys: &[f64], h: f64) -> f64 {
    let usual = floor + CUT_HEIGHT * h;
    let in_the_way = usual - KERB * h..usual + THICKEST_SLAB * h;
    storeys.iter().find(|level| in_the_way.contains(level)).map_or(usual, |level| level + KERB * h)
}

impl Subject {
    pub fn of(walk: &Walk, cut: Cut) -> Result<Self> {
        let (scene, h) = (&walk.scene, walk.eye_height());
        let storeys = walk.building.heights();
        let feet = if walk.mode() == Mode::Orbit { scene.bulk.min.y } else { walk.body().feet.y };
        let (storey, feet) = match cut {
            Cut::Storey(storey) if storey >= storeys.len().max(1) => {
                let count = counted(storeys.len() as u64, "storey");
                let problem =
                    format!("there is no storey {storey}: this world has {count}, counted from 0");
                return Err(Diagnostic::error("bad-cut", problem)
                    .advise("`--cut y=HEIGHT` cuts at any height"));
            }
            Cut::Storey(storey) => ((storey < storeys.len()).then_some(storey), feet),
            Cut::At(plane) if plane.is_level() => {
                let beneath = storeys
                    .iter()
                    .rposition(|&floor| floor <= plane.value && plane.value - floor < 2.0 * h);
                (beneath, plane.value - CUT_HEIGHT * h)
            }
            _ => match walk.building.storey_at(feet) {
                None => (None, walk.building.roofed_floor_above(feet).unwrap_or(feet)),
                storey => (storey, feet),
            },
        };
        let floor = storey.map_or(feet, |storey| storeys[storey]);
        let plane = match cut {
            Cut::At(plane) => plane,
            _ if storey.is_none() && walk.mode() == Mode::Orbit => {
                Plane::level(scene.bulk.centre().y)
            }
            _ => Plane::level(cut_above(floor, &storeys, h)),
        };
        let (low, high) = (scene.bounds.min[plane.axis], scene.bounds.max[plane.axis]);
        if plane.value < low || plane.value > high && !plane.is_level() {
            let [low, high] = [low, high].map(|end| rounded(end, 3));
            let problem =
                format!("the cut misses the world, which runs from {low} to {high} on that axis");
            return Err(Diagnostic::error("bad-cut", problem));
        }
        Ok(Self { plane, floor, storey, storeys })
    }

    /// The same, with the world's x to the right.
    pub fn unturned(&self) -> Self {
        Self {
            plane: Plane { right: Point::unit_x(), ..self.plane },
            storeys: self.storeys.clone(),
            ..*self
        }
    }

    /// The heights of the floors that a plan shows.
    pub fn floors(&self, h: f64) -> std::ops::Range<f64> {
        let lower = self.storey.and_then(|storey| storey.checked_sub(1));
        lower
            .map_or(f64::NEG_INFINITY, |lower| (self.storeys[lower] + h).min(self.floor - KERB * h))
            ..self.plane.value
    }

    /// Whether a zone is one of the rooms of this plan.
    pub fn has_zone(&self, zone: &Zone, h: f64) -> bool {
        zone.bounds.min.y < self.plane.value && zone.bounds.max.y > self.floor + 0.01 * h
    }

    /// What a title block calls it.
    pub fn heading(&self, walk: &Walk) -> String {
        match self.storey {
            _ if !self.plane.is_level() => "Section".into(),
            Some(storey) => (walk.building.storeys()[storey].name.as_deref())
                .map_or_else(|| format!("Storey {storey}"), String::from),
            None => "Plan".into(),
        }
    }

    pub fn in_words(&self, walk: &Walk) -> String {
        let (axis, unit) = (["x", "y", "z"][self.plane.axis], walk.unit());
        let turn = Some(rounded(self.plane.turn(), 1)).filter(|&turn| turn != 0.0);
        let turn = turn.map(|turn| format!(", turned by {turn}°")).unwrap_or_default();
        let at = format!("{axis} = {} {unit}{turn}", rounded(self.plane.value, 2));
        match (self.plane.axis, self.storey) {
            (1, Some(storey)) => format!("{}, cut at {at}", walk.building.storey_in_words(storey)),
            (1, None) => format!("plan, cut at {at}"),
            (0, _) => format!("section at {at}, looking toward +x"),
            _ => format!("section at {at}, looking toward -z"),
        }
    }

    /// Chooses the area to show: a house, and not all of its lawn. The area includes `wanted`. Also returns the part
    /// that stands up from the floor.
    pub fn shown(&self, scene: &Scene, wanted: Area, h: f64) -> [Area; 2] {
        let whole = self.plane.area_of(&scene.bulk);
        let top = if self.plane.is_level() { self.plane.value } else { scene.bulk.max.y };
        let band = Bounds {
            min: Vec3 { y: (self.floor + KERB * h).min(top), ..scene.bulk.min },
            max: Vec3 { y: top, ..scene.bulk.max },
        };
        let mut standing = self.points(scene, &band);
        scene.for_triangles(&band, |_, _, corners| {
            let normal = area_normal(corners);
            if normal.y.abs() < 0.5 * normal.magnitude() {
                standing =
                    standing.union(Area::around(corners.map(|at| self.plane.view(at).truncate())));
            }
        });
        let mut subject =
            if standing.is_empty() { whole } else { standing.within(whole).union(wanted) };
        if !self.plane.is_level() {
            subject.max.y = whole.max.y.min(subject.max.y + subject.size().y);
        }
        let is_small_site = whole.longest() <= LARGEST_SITE * subject.longest()
            && !scene.has_cloud()
            && self.plane.turn() == 0.0;
        let shown = if is_small_site { whole.union(wanted) } else { subject };
        let shown = shown.grown(SURROUNDINGS * shown.longest().max(1e-3 * h));
        [shown, if standing.is_empty() { whole } else { standing }]
    }

    fn points(&self, scene: &Scene, band: &Bounds) -> Area {
        let points = scene.sample_points(&ALL_NODES, POINTS_SAMPLED).into_iter();
        let points = points.filter(|&point| band.distance_to(point) == 0.0);
        let mut points: Vec<Point> =
            points.map(|point| self.plane.view(point).truncate()).collect();
        let (mut area, spare) = (Area::around([]), (points.len() as f64 * STRAYS) as usize);
        for axis in (0..2).filter(|_| points.len() > 1).collect::<Vec<_>>() {
            points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            (area.min[axis], area.max[axis]) =
                (points[spare][axis], points[points.len() - 1 - spare][axis]);
        }
        area
    }
}
