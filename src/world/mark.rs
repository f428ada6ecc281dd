//! Defines the named places that a file can mark: zones and views.

use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::geometry::{Bounds, Mat3};
use serde::{Deserialize, Serialize};

/// A named zone or view. `convert` keeps it in a GLB in this form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    #[serde(skip)]
    pub line: u32,
    #[serde(flatten)]
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Spot {
    /// A box, which may be turned: one corner, and the edges from there.
    Zone {
        corner: [f64; 3],
        edges: [[f64; 3]; 3],
        restarts: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_ladder: bool,
    },
    View {
        eye: [f64; 3],
        yaw: f64,
        pitch: f64,
    },
}

impl Spot {
    /// `kind` is `RESTART` or `LADDER`, for a zone that is no room.
    pub fn zone(bounds: &Bounds, kind: Option<&str>) -> Self {
        let edges = Affine::scaling(bounds.size()).linear.into();
        let [restarts, is_ladder] = ["RESTART", "LADDER"].map(|word| kind == Some(word));
        Self::Zone { corner: bounds.min.into(), edges, restarts, is_ladder }
    }

    pub fn transformed(self, transform: &Affine) -> Self {
        match self {
            _ if *transform == Affine::identity() => self,
            Self::Zone { corner, edges, restarts, is_ladder } => Self::Zone {
                corner: transform.point(corner.into()).into(),
                edges: (transform.linear * Mat3::from(edges)).into(),
                restarts,
                is_ladder,
            },
            Self::View { eye, yaw, pitch } => {
                let forward = Pose { eye: eye.into(), yaw, pitch }.forward();
                let Pose { eye, yaw, pitch } =
                    Pose::facing(transform.point(eye.into()), transform.linear * forward);
                Self::View { eye: eye.into(), yaw, pitch }
            }
        }
    }

    /// Whether its numbers are ones that a text world could have.
    pub fn is_possible(self) -> bool {
        let is_within = |point: [f64; 3]| crate::base::number::position(point).is_ok();
        match self {
            Self::Zone { corner, edges, .. } => {
                is_within(corner)
                    && edges.into_iter().all(|edge| is_within(edge.map(|at| at / 2.0)))
            }
            Self::View { eye, yaw, pitch } => {
                is_within(eye) && is_within([yaw; 3]) && pitch.abs() <= 90.0
            }
        }
    }
}
