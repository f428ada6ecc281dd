//! Lowering, as in a compiler: each shape that ifc-lite lacks is rewritten as one that it has. The
//! record keeps its number, and so its colour, its openings and its place in any boolean.

mod curves;
mod loft;
mod profiles;
mod solids;
mod spline;
mod surfaces;
mod workshop;

use super::records::Records;
use ifc_lite_core::{DecodedEntity, IfcType};
use workshop::Workshop;

/// Gives the record's new text. One that cannot is left as it is, and the audit names its product.
type Rule = fn(&mut Workshop, &DecodedEntity) -> Option<String>;

/// A later stage builds on the results of earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Curve,
    OffsetCurve,
    Profile,
    Solid,
    /// These are lowered only as items of a body. As a part of something else, such as the
    /// reference surface of a sweep, they stay as they are.
    Item,
}

fn rule_for(class: &IfcType) -> Option<(Stage, Rule)> {
    use IfcType::*;
    Some(match class {
        Ifc2DCompositeCurve
        | IfcCompositeCurveOnSurface
        | IfcBoundaryCurve
        | IfcOuterBoundaryCurve => {
            (Stage::Curve, |shop, curve| shop.renamed(curve, "IFCCOMPOSITECURVE", 2))
        }
        IfcReparametrisedCompositeCurveSegment => {
            (Stage::Curve, |shop, segment| shop.renamed(segment, "IFCCOMPOSITECURVESEGMENT", 3))
        }
        IfcBSplineCurveWithKnots
        | IfcRationalBSplineCurveWithKnots
        | IfcBezierCurve
        | IfcRationalBezierCurve => (Stage::Curve, curves::spline),
        IfcTrimmedCurve => (Stage::Curve, curves::trimmed_spline),
        IfcOffsetCurve2D => (Stage::OffsetCurve, curves::offset),
        IfcEllipseProfileDef => (Stage::Profile, profiles::ellipse),
        IfcTrapeziumProfileDef => (Stage::Profile, profiles::trapezium),
        IfcZShapeProfileDef => (Stage::Profile, profiles::z_shape),
        IfcLShapeProfileDef => (Stage::Profile, profiles::equal_angle),
        IfcCenterLineProfileDef => (Stage::Profile, profiles::centre_line),
        IfcCsgSolid => (Stage::Solid, solids::csg_solid),
        IfcRightCircularCylinder | IfcRightCircularCone | IfcRectangularPyramid => {
            (Stage::Solid, solids::primitive)
        }
        IfcSweptDiskSolidPolygonal => (Stage::Solid, solids::polygonal_disk),
        IfcRevolvedAreaSolidTapered => (Stage::Solid, solids::tapered_revolution),
        IfcSectionedSpine => (Stage::Solid, solids::sectioned_spine),
        IfcDirectrixDerivedReferenceSweptAreaSolid => {
            (Stage::Solid, |shop, solid| shop.renamed(solid, "IFCFIXEDREFERENCESWEPTAREASOLID", 6))
        }
        IfcBoundingBox => (Stage::Item, solids::bounding_box),
        IfcCurveBoundedPlane => (Stage::Item, surfaces::bounded_plane),
        IfcRectangularTrimmedSurface => (Stage::Item, surfaces::trimmed_plane),
        IfcSurfaceOfRevolution => (Stage::Item, surfaces::revolution),
        IfcOpenShell | IfcClosedShell | IfcConnectedFaceSet => (Stage::Item, surfaces::shell),
        _ => return None,
    })
}

pub fn has_rule(class: &IfcType, is_item: bool) -> bool {
    rule_for(class).is_some_and(|(stage, _)| is_item || stage != Stage::Item)
}

pub fn rewrite(records: &mut Records, ids: &[u32]) {
    let with_rule = |&id: &u32| Some((rule_for(&records.class(id)?)?, id));
    let mut jobs: Vec<((Stage, Rule), u32)> = ids.iter().filter_map(with_rule).collect();
    jobs.sort_by_key(|&((stage, _), _)| stage);
    for stage in jobs.chunk_by(|a, b| a.0.0 == b.0.0) {
        let mut shop = Workshop::new(records);
        for &((_, rule), id) in stage {
            if let Some(text) = shop.read(id).and_then(|record| rule(&mut shop, &record)) {
                shop.edits.replace(id, text);
            }
        }
        records.apply(shop.into_edits());
    }
}
