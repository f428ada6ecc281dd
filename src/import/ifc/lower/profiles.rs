//! Profiles that become polygons.

use super::curves::{is_closed, to_the_left};
use super::workshop::{self, Workshop, positive};
use crate::base::geometry::Vec3;
use crate::import::ifc::edits::list;
use cgmath::MetricSpace;
use ifc_lite_core::DecodedEntity;

/// The attribute of a parameterised profile.
const POSITION: usize = 2;

pub fn ellipse(shop: &mut Workshop, profile: &DecodedEntity) -> Option<String> {
    positioned(shop, profile, workshop::ellipse(positive(profile, 3)?, positive(profile, 4)?))
}

/// Its origin is the middle of the box around it.
pub fn trapezium(shop: &mut Workshop, profile: &DecodedEntity) -> Option<String> {
    let (bottom, top, height) =
        (positive(profile, 3)?, positive(profile, 4)?, positive(profile, 5)?);
    let shift = profile.get_float(6)?;
    let middle = (shift.min(0.0) + bottom.max(shift + top)) / 2.0;
    let corners = [(0.0, -0.5), (bottom, -0.5), (shift + top, 0.5), (shift, 0.5)];
    positioned(shop, profile, corners.map(|(x, y)| Vec3::new(x - middle, y * height, 0.0)).into())
}

/// ifc-lite's own is mirrored and crosses itself. The fillets are left out.
pub fn z_shape(shop: &mut Workshop, profile: &DecodedEntity) -> Option<String> {
    let [depth, width, web, flange] = [3, 4, 5, 6].map(|attribute| positive(profile, attribute));
    let (bottom, back) = (-depth? / 2.0, -web? / 2.0);
    let (tip, shelf) = (back + width?, bottom + flange?);
    let half = [(back, bottom), (tip, bottom), (tip, shelf), (-back, shelf)];
    let half = half.map(|(x, y)| Vec3::new(x, y, 0.0));
    positioned(shop, profile, [half, half.map(|corner| -corner)].concat())
}

/// ifc-lite needs the width, which the schema lets an angle with equal legs leave out.
pub fn equal_angle(shop: &mut Workshop, profile: &DecodedEntity) -> Option<String> {
    let mut attributes =
        shop.attributes(profile).filter(|_| profile.get(4).is_some_and(|it| it.is_null()))?;
    *attributes.get_mut(4)? = attributes.get(3)?.clone();
    Some(format!("IFCLSHAPEPROFILEDEF{}", list(attributes)))
}

pub fn centre_line(shop: &mut Workshop, profile: &DecodedEntity) -> Option<String> {
    let (curve, half) = (shop.follow(profile, 2)?, positive(profile, 3)? / 2.0);
    let line = shop.curve(&curve, [None; 2])?;
    let mut sides = [-half, half].map(|distance| to_the_left(&line, distance));
    if !is_closed(&line) {
        sides[1].reverse();
        return Some(polygon(shop, sides.concat()));
    }
    let length =
        |side: &[Vec3]| side.windows(2).map(|piece| piece[0].distance(piece[1])).sum::<f64>();
    sides.sort_by(|a, b| length(a).total_cmp(&length(b)));
    let [inner, outer] = sides.map(|side| shop.add_polyline(&side));
    Some(format!("IFCARBITRARYPROFILEDEFWITHVOIDS(.AREA.,$,#{outer},(#{inner}))"))
}

fn positioned(shop: &mut Workshop, profile: &DecodedEntity, outline: Vec<Vec3>) -> Option<String> {
    let position = shop.placement(profile.get_ref(POSITION))?;
    Some(polygon(shop, outline.into_iter().map(|point| position.point(point)).collect()))
}

fn polygon(shop: &mut Workshop, mut outline: Vec<Vec3>) -> String {
    outline.push(outline[0]);
    format!("IFCARBITRARYCLOSEDPROFILEDEF(.AREA.,$,#{})", shop.add_polyline(&outline))
}
