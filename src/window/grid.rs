//! A grid on the floor with the world's axes, for finding coordinates.

use super::overlay::Panel;
use super::panels::keys;
use super::theme::AMBER;
use crate::base::camera::View;
use crate::base::geometry::{UP, Vec3, array, extra_decimals, rounded, tidied, unit_or_zero};
use crate::scene::Tint;
use crate::settings::{Action, Settings};
use crate::walk::{Mode, Walk};
use cgmath::InnerSpace;
use egui::{Align2, Color32};

/// The grid reaches this many cells each way.
const CELLS: i32 = 20;
/// In pixels.
const LINE_WIDTH: f64 = 1.5;
const AXIS_WIDTH: f64 = 4.0;
/// The eye is no more than this many cells above the grid.
const HIGHEST_EYE: f64 = 15.0;
/// In sRGB. A dark line beside a light one shows on any floor.
const LINE_COLORS: [[u8; 3]; 2] = [[0, 0, 0], [255, 255, 255]];
const AXIS_COLORS: [[u8; 3]; 3] = [[255, 60, 60], [50, 210, 70], [60, 120, 255]];
/// See-through colour is laid on this many times for an axis, which makes it stand out.
const AXIS_COATS: usize = 4;

pub struct Grid {
    step: f64,
    /// A crossing of its lines, below what is looked at.
    middle: Vec3,
}

/// As the language reads it.
pub fn point_in_words(point: Vec3, walk: &Walk) -> String {
    array(point).map(|at| rounded(at, 3 + extra_decimals(walk.eye_height())).to_string()).join(" ")
}

impl Grid {
    /// It lies on the floor under a walker, and else on the ground.
    pub fn of(walk: &Walk) -> Self {
        let (pose, scene) = (walk.pose(), &walk.scene);
        let floor = scene
            .solid_below(pose.eye)
            .filter(|_| walk.mode() == Mode::Walk)
            .map(|hit| hit.point.y);
        let y = floor.or(scene.ground).unwrap_or(0f64.max(scene.lowest()).min(scene.bulk.max.y));
        let height = (pose.eye.y - y).abs().max(walk.eye_height());
        let step = 10f64.powf((height / HIGHEST_EYE).log10().ceil());
        let ahead = (height / pose.forward().y.abs().max(1e-9)).min(step * f64::from(CELLS));
        let middle = (pose.eye + pose.forward() * ahead * f64::from(walk.mode() == Mode::Orbit))
            .map(|at| (at / step).round() * step);
        Self { step, middle: Vec3 { y, ..middle } }
    }

    pub fn tints(&self, view: &View) -> Vec<Tint> {
        let pixel = 2.0 * view.half_height().unwrap_or(0.0) / f64::from(view.size[1]);
        // A line is a ribbon that faces the eye, in pieces of a cell so that its width keeps up with its distance.
        let line = |centre: Vec3, along: Vec3, [from, to]: [f64; 2]| {
            let edges = move |cell: i32| {
                let at = centre + along * self.step * f64::from(cell);
                let (sight, side) =
                    (at - view.pose.eye, unit_or_zero(along.cross(at - view.pose.eye)));
                let side = if side.y < 0.0 { -side } else { side } * sight.magnitude() * pixel;
                [at + side * from, at + side * to]
            };
            (-CELLS..CELLS).flat_map(move |cell| {
                let ([a, b], [c, d]) = (edges(cell), edges(cell + 1));
                [[a, b, c], [b, d, c]]
            })
        };
        let (x, z) = (Vec3::unit_x(), Vec3::unit_z());
        let lines = LINE_COLORS.into_iter().zip([0.0, LINE_WIDTH]).map(|(color, from)| {
            let offsets = (-CELLS..=CELLS).map(|cell| self.step * f64::from(cell));
            let both =
                offsets.flat_map(|it| [(self.middle + z * it, x), (self.middle + x * it, z)]);
            Tint {
                color,
                triangles: both
                    .flat_map(|(centre, along)| line(centre, along, [from, from + LINE_WIDTH]))
                    .collect(),
            }
        });
        let axes = [x, UP, z].into_iter().zip(AXIS_COLORS).map(|(along, color)| {
            let centre = UP * self.middle.y
                + if along == UP {
                    UP * self.step * f64::from(CELLS)
                } else {
                    along * self.middle.dot(along)
                };
            Tint {
                color,
                triangles: Vec::from_iter(line(centre, along, [0.0, AXIS_WIDTH]))
                    .repeat(AXIS_COATS),
            }
        });
        lines.chain(axes).collect()
    }

    pub fn panel(&self, walk: &Walk, aimed: Option<Vec3>, settings: &Settings) -> Panel {
        let (pose, names) = (walk.pose(), ["x", "y", "z"]);
        let values =
            aimed.map(|point| point_in_words(point, walk)).unwrap_or_else(|| "- - -".into());
        let rows = values.split(' ').enumerate().map(|(axis, value)| {
            let (ahead, right) = (pose.heading()[axis], pose.right()[axis]);
            let way = match axis {
                1 => "up",
                _ if ahead.abs() > right.abs() => {
                    if ahead > 0.0 {
                        "ahead"
                    } else {
                        "behind"
                    }
                }
                _ => {
                    if right > 0.0 {
                        "right"
                    } else {
                        "left"
                    }
                }
            };
            [names[axis].into(), format!("{value:<8} + {way}")]
        });
        let title = format!(
            "Grid of {} {} at y = {}",
            tidied(self.step),
            walk.unit(),
            rounded(self.middle.y, 3)
        );
        Panel {
            label_colors: AXIS_COLORS.map(|[r, g, b]| Color32::from_rgb(r, g, b)).into(),
            footer: Some(format!("{} copies this point", keys(settings, Action::CopyPoint))),
            ..Panel::table(Align2::RIGHT_BOTTOM, rows).titled(title, AMBER)
        }
    }
}
