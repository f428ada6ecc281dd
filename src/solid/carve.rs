//! Exact CSG for axis-aligned boxes: subtracts boxes from a box by splitting rectangles.

use super::shell::{Patch, Shell};
use crate::base::diagnostic::{Diagnostic, Result, at_most, counted};
use crate::base::geometry::{Bounds, Vec3};
use crate::base::limits;
use rustc_hash::FxHashMap;

struct Rectangle {
    area: Bounds,
    axis: usize,
    faces_up_axis: bool,
    cut: Option<usize>,
    /// The whole side that it is a piece of.
    side: Bounds,
}

/// Every cut and notch must bite into the box. A notch's walls count as the box's, and not a cut's.
pub fn surface(solid: Bounds, cuts: &[Bounds], notches: &[Bounds]) -> Result<Shell> {
    let (flat_axis, named) = ((0..3).find(|&axis| solid.size()[axis] == 0.0), cuts.len());
    let cuts: Vec<_> =
        cuts.iter().chain(notches).map(|cut| cut.intersection(solid)).enumerate().collect();
    let mut rectangles = Vec::new();
    for (axis, high) in (0..3).flat_map(|axis| [(axis, true), (axis, false)]) {
        // A box with no thickness is one sheet, not two in the same place.
        if flat_axis.is_some_and(|flat| flat != axis || !high) {
            continue;
        }
        let end = |bounds: &Bounds| if high { bounds.max[axis] } else { bounds.min[axis] };
        let mut add =
            |owner: Bounds, cut: Option<usize>, removes: &dyn Fn(usize, &Bounds) -> bool| {
                let mut side = owner;
                (side.min[axis], side.max[axis]) = (end(&owner), end(&owner));
                let mut areas = vec![side];
                for (_, hole) in
                    cuts.iter().filter(|(index, hole)| removes(*index, hole) && hole.touches(&side))
                {
                    subtract(&mut areas, hole, axis);
                    let faces = (rectangles.len() + areas.len()) as u64;
                    let problem = "the cuts leave this box too intricate";
                    at_most(faces, limits::BOX_FACES, problem, |it| counted(it, "face"))?;
                }
                let faces_up_axis = high == cut.is_none();
                rectangles.extend(areas.into_iter().map(|area| Rectangle {
                    area,
                    axis,
                    faces_up_axis,
                    cut: cut.filter(|&cut| cut < named),
                    side,
                }));
                Ok::<_, Diagnostic>(())
            };
        add(solid, None, &|_, hole| end(hole) == end(&solid))?;
        for (index, cut) in cuts.iter().filter(|(_, cut)| end(cut) != end(&solid)) {
            // A cut's wall stands where solid remains behind it, unless an earlier cut made it first.
            add(*cut, Some(*index), &|other, hole| end(hole) != end(cut) || other < *index)?;
        }
    }
    Ok(outlines(&rectangles))
}

fn subtract(areas: &mut Vec<Bounds>, hole: &Bounds, facing: usize) {
    let across = [(facing + 1) % 3, (facing + 2) % 3];
    let overlaps = |area: &mut Bounds| {
        across
            .iter()
            .all(|&axis| area.min[axis] < hole.max[axis] && hole.min[axis] < area.max[axis])
    };
    let bitten: Vec<Bounds> = areas.extract_if(.., overlaps).collect();
    for mut area in bitten {
        for axis in across {
            if area.min[axis] < hole.min[axis] {
                let mut before = area;
                (before.max[axis], area.min[axis]) = (hole.min[axis], hole.min[axis]);
                areas.push(before);
            }
            if hole.max[axis] < area.max[axis] {
                let mut after = area;
                (after.min[axis], area.max[axis]) = (hole.max[axis], hole.max[axis]);
                areas.push(after);
            }
        }
    }
}

impl Rectangle {
    fn corners(&self) -> [Vec3; 4] {
        let (mut first, mut second) = ((self.axis + 1) % 3, (self.axis + 2) % 3);
        if !self.faces_up_axis {
            (first, second) = (second, first);
        }
        let raised = |axis: usize| {
            let mut corner = self.area.min;
            corner[axis] = self.area.max[axis];
            corner
        };
        [self.area.min, raised(first), self.area.max, raised(second)]
    }
}

/// Each outline includes the corners of its neighbours, since a T-junction would show as a crack.
fn outlines(rectangles: &[Rectangle]) -> Shell {
    let line_through = |point: Vec3, along: usize| {
        (along, (point[(along + 1) % 3] + 0.0).to_bits(), (point[(along + 2) % 3] + 0.0).to_bits())
    };
    let mut stops = FxHashMap::<_, Vec<f64>>::default();
    for corner in rectangles.iter().flat_map(Rectangle::corners) {
        for along in 0..3 {
            stops.entry(line_through(corner, along)).or_default().push(corner[along]);
        }
    }
    for line in stops.values_mut() {
        line.sort_by(f64::total_cmp);
        line.dedup();
    }
    let face = |rectangle: &Rectangle| {
        let corners = rectangle.corners();
        let mut outline = Vec::with_capacity(4);
        for (index, &from) in corners.iter().enumerate() {
            let to = corners[(index + 1) % 4];
            let along = (0..3).find(|&axis| from[axis] != to[axis]).unwrap_or(0);
            let (low, high) = (from[along].min(to[along]), from[along].max(to[along]));
            let line = &stops[&line_through(from, along)];
            let between = line[line.partition_point(|&stop| stop <= low)..]
                .iter()
                .take_while(|&&stop| stop < high);
            outline.push(from);
            let first = outline.len();
            outline.extend(between.map(|&stop| {
                let mut point = from;
                point[along] = stop;
                point
            }));
            if from[along] > to[along] {
                outline[first..].reverse();
            }
        }
        let mut normal = Vec3::new(0.0, 0.0, 0.0);
        normal[rectangle.axis] = if rectangle.faces_up_axis { 1.0 } else { -1.0 };
        Patch {
            cut: rectangle.cut,
            ..Patch::piece(&outline, normal, rectangle.side.corners().into())
        }
    };
    rectangles.iter().map(face).collect()
}
