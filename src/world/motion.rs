//! Defines the ways in which a node can move: it can swing, slide, rise or spin.

use crate::base::Affine;
use crate::base::geometry::{Bounds, Mat3, UP, Vec3, ZERO, rotation, unit_or_zero};
use crate::base::number::position;
use cgmath::Deg;

/// A motion is in the axes of the node's parent. `convert` keeps the motion of a door or a lift in a GLB in this form.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    /// The node turns about a hinge through the node's origin.
    Swing {
        axis: [f64; 3],
        degrees: f64,
    },
    Slide([f64; 3]),
    /// The rise from where it rests to each stop, from the lowest. One of them is 0.
    Lift(Vec<f64>),
    #[serde(skip)]
    Spin {
        /// The part of the node's transform that comes before the turn. Only a move comes after it.
        inner: Affine,
        turn: [f64; 3],
        degrees_a_second: [f64; 3],
    },
}

impl Motion {
    /// Moves a node from its transform at rest. See `Placing::transform_at`.
    pub fn apply(&self, rest: Affine, seconds: f64, open: f64) -> Affine {
        match *self {
            Self::Slide(way) => rest.moved(Vec3::from(way) * open),
            Self::Lift(_) => rest.moved(UP * open),
            Self::Swing { axis, degrees } => {
                let turn = Mat3::from_axis_angle(unit_or_zero(axis.into()), Deg(degrees * open));
                Affine { linear: turn * rest.linear, ..rest }
            }
            Self::Spin { inner, turn, degrees_a_second } => {
                let angles = [0, 1, 2].map(|axis| turn[axis] + degrees_a_second[axis] * seconds);
                (Affine::from(rotation(angles)) * inner).moved(rest.offset)
            }
        }
    }

    /// Bounds, in the parent, everywhere that this part of the node can ever be.
    pub fn swept(&self, rest: Affine, part: &Bounds) -> Bounds {
        let (still, pivot) = (rest.bounds(part), Bounds::around([rest.offset]));
        match *self {
            Self::Spin { inner, .. } => pivot.grown(inner.bounds(part).farthest_from(ZERO)),
            Self::Slide(way) => still.union(still.moved(way.into())),
            Self::Lift(ref rises) => {
                rises.iter().map(|&rise| still.moved(UP * rise)).fold(still, Bounds::union)
            }
            Self::Swing { axis, .. } => {
                let mut ever = pivot.grown(still.farthest_from(rest.offset));
                if matches!(axis, [0.0, _, 0.0]) {
                    (ever.min.y, ever.max.y) = (still.min.y, still.max.y);
                }
                ever
            }
        }
    }

    /// Whether it is a door's or a lift's, with numbers that a text world could have.
    pub fn is_possible(&self) -> bool {
        match *self {
            Self::Swing { axis, degrees } => {
                position(axis).is_ok() && axis != [0.0; 3] && position([degrees; 3]).is_ok()
            }
            Self::Slide(way) => position(way).is_ok(),
            Self::Lift(ref rises) => {
                rises.is_sorted()
                    && rises.contains(&0.0)
                    && rises.iter().all(|&rise| position([rise / 2.0; 3]).is_ok())
            }
            Self::Spin { .. } => false,
        }
    }
}
