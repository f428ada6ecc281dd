//! What an IFC file says is there to be seen: its products, and which of their shapes is the body.

use super::edits::{Edits, references};
use super::records::Records;
use ifc_lite_core::{DecodedEntity, EntityDecoder, IfcType};
use rustc_hash::FxHashSet;

/// The places of attributes, which are the same in IFC2x3, IFC4 and IFC4x3.
const OBJECT_TYPE: usize = 4;
const REPRESENTATION: usize = 6;

/// Volumes that mark something out, and are not there to be seen.
const MARKERS: [IfcType; 3] =
    [IfcType::IfcVirtualElement, IfcType::IfcSpatialZone, IfcType::IfcExternalSpatialElement];
/// What a proxy is called that only asks for a hole or for room.
const PROVISIONS: [&str; 2] = ["ProvisionForVoid", "ProvisionForSpace"];
/// The schema's identifiers for shapes that are not the product itself.
const NOT_BODIES: [&str; 14] = [
    "Annotation",
    "Axis",
    "Boundary",
    "Box",
    "Clearance",
    "CoG",
    "FootPrint",
    "Lighting",
    "Outline",
    "Plan",
    "Profile",
    "Reference",
    "Row",
    "SurveyPoints",
];
/// The schema's types of shape that have no surface, or only stand in for one.
const NOT_SURFACES: [&str; 6] = ["Annotation", "BoundingBox", "Curve", "FillArea", "Point", "Text"];
/// Views in which a body is the model itself, and not a drawing of it.
const MODEL_VIEWS: [&str; 3] = ["MODEL_VIEW", "NOTDEFINED", "USERDEFINED"];

/// How good a claim a shape has to be its product's body. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Body,
    FallBack,
    /// Its identifier is absent or an exporter's own, as in old files.
    Unnamed,
    /// A body for a section, an elevation or a sketch.
    OtherView,
    Surface,
}

pub struct Body {
    pub product: u32,
    pub class: IfcType,
}

/// Also rewrites each product's list of shapes so that only the body is in it.
pub fn choose(records: &Records, edits: &mut Edits) -> Vec<Body> {
    let mut decoder = records.decoder();
    let provisions = typed_as_provisions(records, &mut decoder);
    let mut bodies = Vec::new();
    for (id, class) in &records.rooted {
        let is_marker = MARKERS.iter().any(|marker| class.is_subtype_of(marker.clone()));
        if !class.is_subtype_of(IfcType::IfcProduct) || is_marker || provisions.contains(id) {
            continue;
        }
        let Ok(product) = decoder.decode_by_id(*id) else { continue };
        let shape = product.get_ref(REPRESENTATION).filter(|_| !is_provision(&product));
        let Some(shape) = shape.and_then(|shape| decoder.decode_by_id(shape).ok()) else {
            continue;
        };
        let all = shape.get_refs(2).unwrap_or_default();
        let claims: Vec<_> =
            all.iter().filter_map(|&id| Some((claim(id, &mut decoder)?, id))).collect();
        let Some(&(best, _)) = claims.iter().min() else { continue };
        let chosen: Vec<u32> = claims.iter().filter(|it| it.0 == best).map(|it| it.1).collect();
        if chosen != all {
            edits.replace(
                shape.id,
                format!("IFCPRODUCTDEFINITIONSHAPE($,$,{})", references(&chosen)),
            );
        }
        bodies.push(Body { product: *id, class: class.clone() });
    }
    bodies
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word.trim()))
}

/// IFC4 says so in a predefined type, which comes last, and IFC2x3 in the object type.
fn is_provision(proxy: &DecodedEntity) -> bool {
    let predefined = proxy.attributes.last().and_then(|last| last.as_enum());
    let names = [predefined, proxy.get_string(OBJECT_TYPE)];
    matches!(
        proxy.ifc_type,
        IfcType::IfcBuildingElementProxy | IfcType::IfcBuildingElementProxyType
    ) && names.into_iter().flatten().any(|name| is_among(name, &PROVISIONS))
}

fn typed_as_provisions(records: &Records, decoder: &mut EntityDecoder) -> FxHashSet<u32> {
    let relations =
        records.rooted.iter().filter(|(_, class)| *class == IfcType::IfcRelDefinesByType);
    let mut typed = |id: u32| {
        let relation = decoder.decode_by_id(id).ok()?;
        relation.get_refs(4).filter(|_| {
            relation.get_ref(5).is_some_and(|kind| {
                decoder.decode_by_id(kind).is_ok_and(|kind| is_provision(&kind))
            })
        })
    };
    relations.filter_map(|&(id, _)| typed(id)).flatten().collect()
}

/// `None` for a shape that is something else, such as an axis or the room that a door needs.
fn claim(representation: u32, decoder: &mut EntityDecoder) -> Option<Claim> {
    let shape = decoder.decode_by_id(representation).ok()?;
    let context = shape.get_ref(0).and_then(|context| decoder.decode_by_id(context).ok());
    let subcontext =
        context.filter(|context| context.ifc_type == IfcType::IfcGeometricRepresentationSubContext);
    let own = shape.get_string(1).filter(|name| !name.trim().is_empty());
    let identifier = own.or(subcontext.as_ref().and_then(|it| it.get_string(0))).unwrap_or("");
    let view = subcontext.as_ref().and_then(|subcontext| subcontext.get_enum(8));
    let kind = shape.get_string(2).unwrap_or("");
    let has_surface = !NOT_SURFACES.iter().any(|word| kind.contains(word));
    let is_model_view = view.is_none_or(|view| is_among(view, &MODEL_VIEWS));
    if shape.ifc_type != IfcType::IfcShapeRepresentation || is_among(identifier, &NOT_BODIES) {
        None
    } else if is_model_view && is_among(identifier, &["Body"]) {
        Some(Claim::Body)
    } else if !has_surface {
        None
    } else if is_among(identifier, &["Body-FallBack"]) {
        Some(Claim::FallBack)
    } else if is_among(identifier, &["Surface"]) {
        Some(Claim::Surface)
    } else {
        Some(if is_model_view { Claim::Unnamed } else { Claim::OtherView })
    }
}
