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

/// A later pass builds on the results of earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LoweringPass {
    Curve,
    OffsetCurve,
    Profile,
    Solid,
    /// These are lowered only as items of a body. As a part of something else, such as the
    /// reference surface of a sweep, they stay as they are.
    Item,
}

fn rule_for(class: &IfcType) -> Option<(LoweringPass, Rule)> {
    use IfcType::*;
    Some(match class {
        Ifc2DCompositeCurve
        | IfcCompositeCurveOnSurface
        | IfcBoundaryCurve
        | IfcOuterBoundaryCurve => {
            (LoweringPass::Curve, |shop, curve| shop.renamed(curve, "IFCCOMPOSITECURVE", 2))
        }
        IfcReparametrisedCompositeCurveSegment => (LoweringPass::Curve, |shop, segment| {
            shop.renamed(segment, "IFCCOMPOSITECURVESEGMENT", 3)
        }),
        IfcBSplineCurveWithKnots
        | IfcRationalBSplineCurveWithKnots
        | IfcBezierCurve
        | IfcRationalBezierCurve => (LoweringPass::Curve, curves::spline),
        IfcTrimmedCurve => (LoweringPass::Curve, curves::trimmed_spline),
        IfcOffsetCurve2D => (LoweringPass::OffsetCurve, curves::offset),
        IfcEllipseProfileDef => (LoweringPass::Profile, profiles::ellipse),
        IfcTrapeziumProfileDef => (LoweringPass::Profile, profiles::trapezium),
        IfcZShapeProfileDef => (LoweringPass::Profile, profiles::z_shape),
        IfcLShapeProfileDef => (LoweringPass::Profile, profiles::equal_angle),
        IfcCenterLineProfileDef => (LoweringPass::Profile, profiles::centre_line),
        IfcCsgSolid => (LoweringPass::Solid, solids::csg_solid),
        IfcRightCircularCylinder | IfcRightCircularCone | IfcRectangularPyramid => {
            (LoweringPass::Solid, solids::primitive)
        }
        IfcSweptDiskSolidPolygonal => (LoweringPass::Solid, solids::polygonal_disk),
        IfcRevolvedAreaSolidTapered => (LoweringPass::Solid, solids::tapered_revolution),
        IfcSectionedSpine => (LoweringPass::Solid, solids::sectioned_spine),
        IfcDirectrixDerivedReferenceSweptAreaSolid => (LoweringPass::Solid, |shop, solid| {
            shop.renamed(solid, "IFCFIXEDREFERENCESWEPTAREASOLID", 6)
        }),
        IfcBoundingBox => (LoweringPass::Item, solids::bounding_box),
        IfcCurveBoundedPlane => (LoweringPass::Item, surfaces::bounded_plane),
        IfcRectangularTrimmedSurface => (LoweringPass::Item, surfaces::trimmed_plane),
        IfcSurfaceOfRevolution => (LoweringPass::Item, surfaces::revolution),
        IfcOpenShell | IfcClosedShell | IfcConnectedFaceSet => {
            (LoweringPass::Item, surfaces::shell)
        }
        _ => return None,
    })
}

pub fn has_rule(class: &IfcType, is_item: bool) -> bool {
    rule_for(class).is_some_and(|(pass, _)| is_item || pass != LoweringPass::Item)
}

pub fn rewrite(records: &mut Records, ids: &[u32]) {
    let with_rule = |&id: &u32| Some((rule_for(&records.class(id)?)?, id));
    let mut jobs: Vec<((LoweringPass, Rule), u32)> = ids.iter().filter_map(with_rule).collect();
    jobs.sort_by_key(|&((pass, _), _)| pass);
    for pass in jobs.chunk_by(|a, b| a.0.0 == b.0.0) {
        let mut shop = Workshop::new(records);
        for &((_, rule), id) in pass {
            if let Some(text) = shop.read(id).and_then(|record| rule(&mut shop, &record)) {
                shop.edits.replace(id, text);
            }
        }
        records.apply(shop.into_edits());
    }
}
