//! Takes cuts out of a shape: exactly where all are boxes, and as meshes otherwise.

use super::shell::{Patch, Shell, Skin};
use super::terrain::{self, Terrain};
use super::{Finish, Form, Shape, carve, subtract};
use crate::base::Affine;
use crate::base::diagnostic::{Result, at_most};
use crate::base::geometry::{Bounds, tidied};
use crate::base::limits;
use std::sync::Arc;

#[derive(Clone)]
pub struct Cut {
    pub shape: Arc<Shape>,
    /// The transform of an opening, from the object that brought it.
    pub transform: Option<Box<Affine>>,
    pub finish: Finish,
}

impl Cut {
    pub fn bounds(&self) -> Bounds {
        self.transform.as_ref().map_or(self.shape.reach(), |transform| {
            let Bounds { min, max } = transform.bounds(&self.shape.reach());
            Bounds { min: min.map(tidied), max: max.map(tidied) }
        })
    }

    fn as_box(&self) -> Option<Bounds> {
        let is_box = self.shape.form == Form::Box;
        (is_box && self.transform.as_deref().is_none_or(Affine::keeps_axes)).then(|| self.bounds())
    }

    fn shells(&self, index: usize) -> Result<Vec<Shell>> {
        let mut shells = self.shape.shells(&self.finish.coats)?;
        for patch in shells.iter_mut().flatten() {
            patch.cut = Some(index);
            self.transform.iter().for_each(|transform| patch.transform(transform));
        }
        Ok(shells)
    }

    /// Merely touching does nothing, unless the shape is a sheet.
    pub fn may_bite(&self, shape: &Shape) -> bool {
        let (shared, flat) = (self.bounds().intersection(shape.reach()), shape.flat_axis());
        (0..3).all(|axis| {
            shared.min[axis] < shared.max[axis]
                || flat == Some(axis) && shared.min[axis] == shared.max[axis]
        })
    }
}

/// The surface that the cuts leave. They are in the order that they were written.
pub fn remains(shape: &Shape, finish: &Finish, cuts: &[&Cut]) -> Result<Vec<Patch>> {
    let problem = "this shape has too many cuts";
    at_most(cuts.len() as u64, limits::CUTS_IN_A_SHAPE as u64, problem, |it| it)?;
    let boxes: Option<Vec<Bounds>> = cuts.iter().map(|cut| cut.as_box()).collect();
    if let Some((notches, boxes)) = shape.notches().zip(boxes) {
        return carve::surface(shape.bounds, &boxes, &notches);
    }
    let cutters = cuts.iter().enumerate().map(|(index, cut)| cut.shells(index));
    let triangles: u64 = cuts.iter().map(|cut| cut.shape.fewest_triangles()).sum();
    let large_terrain = match &shape.form {
        Form::Terrain(heights)
            if !cuts.is_empty()
                && shape.flat_axis().is_none()
                && !terrain::is_one_block(heights) =>
        {
            Some(Terrain::new(shape.bounds, heights, finish.coats.floor.mapping))
        }
        _ => None,
    };
    let own = if large_terrain.is_some() { 0 } else { shape.fewest_triangles() };
    subtract::check_intricacy(if cuts.is_empty() { 0 } else { triangles + own })?;
    let cutters = cutters.collect::<Result<Vec<_>>>()?.concat();
    if let Some(terrain) = large_terrain {
        return terrain::cut(&terrain, &cutters);
    }
    let Some(axis) = shape.flat_axis() else {
        let pieces = shape.shells(&finish.coats)?.into_iter();
        return pieces
            .map(|piece| subtract::subtract(piece, &cutters))
            .collect::<Result<Vec<_>>>()
            .map(|left| left.concat());
    };
    // A sheet is cut as the top of a slab.
    let mut slab = shape.clone();
    slab.bounds.min[axis] -= shape.bounds.diagonal();
    let mut left = subtract::subtract(slab.shells(&finish.coats)?.concat(), &cutters)?;
    left.retain(|patch| {
        patch.cut.is_none() && matches!(patch.skin, Skin::Flat { normal, .. } if normal[axis] > 0.5)
    });
    Ok(left)
}
