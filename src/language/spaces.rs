//! Finds a room or a zone by its name in what a file has placed.

use crate::base::Affine;
use crate::base::figure::{self, Figure};
use crate::base::geometry::{Bounds, Vec3, ZERO, widen};
use crate::base::plane::in_plan;
use crate::world::{Placing, Spot};
use std::sync::Arc;

#[derive(Clone)]
pub struct Space {
    pub bounds: Bounds,
    /// What it covers on a plan.
    pub outline: Vec<Figure>,
}

impl Space {
    pub fn of_box(bounds: Bounds, frame: Affine) -> Self {
        let corners = bounds.corners().map(|corner| frame.point(corner));
        let outline = vec![vec![figure::convex_hull(corners.map(in_plan).into())]];
        Self { bounds: Bounds::around(corners), outline }
    }

    /// The space that a placing is, with the names that it answers to.
    fn of(placing: &Placing, transform: Affine) -> Option<(Self, Vec<&str>)> {
        if let Some(room) =
            placing.element.as_deref().filter(|it| it.is_zone() && !it.shell.is_empty())
        {
            let shell =
                room.shell.iter().map(|corners| corners.map(|at| transform.point(widen(at))));
            let outline = figure::union(shell.clone().map(|corners| corners.map(in_plan).into()));
            let names = placing.name.as_deref().into_iter().chain(room.number.as_deref());
            return Some((
                Self { bounds: Bounds::around(shell.flatten()), outline },
                names.collect(),
            ));
        }
        let mark = placing.content.mark.as_deref()?;
        let Spot::Zone { corner, edges, .. } = mark.spot else { return None };
        let frame = transform * Affine { linear: edges.into(), offset: corner.into() };
        Some((
            Self::of_box(Bounds { min: ZERO, max: Vec3::new(1.0, 1.0, 1.0) }, frame),
            vec![&mark.name],
        ))
    }
}

/// Every space in these placings with its names, and how many nodes that took a look at.
pub fn within(placings: &[Arc<Placing>]) -> (Vec<(Space, Vec<String>)>, u64) {
    let mut open: Vec<_> = placings.iter().rev().map(|it| (it, it.transform)).collect();
    let (mut spaces, mut work) = (Vec::new(), 0);
    while let Some((placing, transform)) = open.pop() {
        let found = Space::of(placing, transform);
        spaces.extend(
            found.map(|(space, names)| (space, names.into_iter().map(Into::into).collect())),
        );
        open.extend(placing.content.children.iter().rev().map(|it| (it, transform * it.transform)));
        work += 1;
    }
    (spaces, work)
}
