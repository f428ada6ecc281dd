//! What an IFC file says is there to be seen: its products, and which of their shapes is the body.

use super::edits::references;
use super::faults::Fault;
use super::records::Records;
use super::shapes::{Shapes, representation};
use ifc_lite_core::{DecodedEntity, EntityDecoder, IfcType};
use rustc_hash::{FxHashMap, FxHashSet};

/// The places of attributes, which are the same in IFC2x3, IFC4 and IFC4x3.
const OBJECT_TYPE: usize = 4;
const PLACEMENT: usize = 5;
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
    /// Whether it is a hole in another product, and so is not drawn itself.
    pub is_void: bool,
    /// The solids and surfaces that should come out as triangles.
    pub solids: Vec<u32>,
    /// Why those are not all that the file declares.
    pub fault: Option<Fault>,
}

/// Every product that has a body. Its list of shapes is rewritten to hold nothing else.
pub fn choose(records: &Records, shapes: &mut Shapes) -> Vec<Body> {
    let provisions = typed_as_provisions(records, &mut shapes.decoder);
    let voidings: FxHashMap<u32, u32> = (records.of_class(IfcType::IfcRelVoidsElement))
        .filter_map(|id| Some((shapes.read(id).ok()?.get_ref(5)?, id)))
        .collect();
    let mut bodies = Vec::new();
    for (id, class) in &records.rooted {
        let is_marker = MARKERS.iter().any(|marker| class.is_subtype_of(marker.clone()));
        let has_shape = || {
            let mut classes = records.references(*id).filter_map(|other| records.class(other));
            classes.any(|class| class == IfcType::IfcProductDefinitionShape)
        };
        let found = match class {
            IfcType::Unknown(_) if has_shape() => Err(Fault::Undrawn(class.clone())),
            _ if !class.is_subtype_of(IfcType::IfcProduct) => continue,
            _ if is_marker || provisions.contains(id) => continue,
            _ => body_of(*id, shapes),
        };
        let (solids, mut fault) = found.unwrap_or_else(|fault| (Vec::new(), Some(fault)));
        let is_void = class.is_subtype_of(IfcType::IfcFeatureElementSubtraction);
        match voidings.get(id) {
            Some(&relation) if solids.is_empty() && fault.is_some() => {
                shapes.edits.delete(relation)
            }
            None if is_void && !solids.is_empty() => fault = Some(Fault::CutsNothing),
            _ => {}
        }
        if !solids.is_empty() || fault.is_some() {
            bodies.push(Body { product: *id, is_void, solids, fault });
        }
    }
    bodies
}

/// The solids of a product's body, and why any are left out. It fails if all are.
fn body_of(id: u32, shapes: &mut Shapes) -> Result<(Vec<u32>, Option<Fault>), Fault> {
    let product = shapes.read(id)?;
    let is_there = !is_provision(&product) && !is_camera(&product);
    let Some(shape) = product.get_ref(REPRESENTATION).filter(|_| is_there) else {
        return Ok((Vec::new(), None));
    };
    let all = shapes.read(shape)?.get_refs(2).unwrap_or_default();
    let (mut claims, mut lost) = (Vec::new(), None);
    for &id in &all {
        match shapes.read(id) {
            Ok(shape) => {
                claims.extend(claim(&shape, &mut shapes.decoder).map(|claim| (claim, shape)))
            }
            Err(fault) => lost = Some(fault),
        }
    }
    claims.sort_by_key(|(claim, _)| *claim);
    let mut groups = claims.chunk_by(|a, b| a.0 == b.0);
    let Some(mut chosen) = groups.next() else { return lost.map_or(Ok((Vec::new(), None)), Err) };
    let mut is_whole = |group: &[(Claim, DecodedEntity)]| {
        group.iter().all(|(_, shape)| shapes.contents(shape.id).fault.is_none())
    };
    if !is_whole(chosen) {
        let fall_back = groups.next().filter(|next| next[0].0 == Claim::FallBack && is_whole(next));
        chosen = fall_back.unwrap_or(chosen);
    }
    if let Some(fault) = product.get_ref(PLACEMENT).and_then(|it| shapes.search.fault_under(it)) {
        return Err(fault);
    }
    let contents: Vec<_> = chosen.iter().map(|(_, shape)| shapes.contents(shape.id)).collect();
    let solids: Vec<u32> = contents.iter().flat_map(|it| &it.solids).copied().collect();
    let (claim, first) = &chosen[0];
    // ifc-lite drops a mapped shape that stands beside another, so several become one.
    let only = match chosen {
        [_] => first.id,
        _ => {
            let items: Vec<u32> = contents.iter().flat_map(|it| &it.items).copied().collect();
            shapes.edits.add(representation(first.get_ref(0).unwrap_or(id), &items))
        }
    };
    if all != [only] {
        let text = format!("IFCPRODUCTDEFINITIONSHAPE($,$,{})", references(&[only]));
        shapes.edits.replace(shape, text);
    }
    let is_declared = *claim == Claim::Body && product.ifc_type != IfcType::IfcAnnotation;
    let fault = (contents.iter().find_map(|it| it.fault.clone()))
        .or(lost.filter(|_| *claim != Claim::Body))
        .or((solids.is_empty() && is_declared).then_some(Fault::NoSurface));
    Ok((solids, fault))
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word.trim()))
}

/// The box that Bonsai saves to mark what one of its drawings shows.
fn is_camera(product: &DecodedEntity) -> bool {
    product.ifc_type == IfcType::IfcAnnotation
        && product.get_string(OBJECT_TYPE).is_some_and(|kind| is_among(kind, &["Drawing"]))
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
    let typed = |id: u32| {
        let relation = decoder.decode_by_id(id).ok()?;
        relation.get_refs(4).filter(|_| {
            relation.get_ref(5).is_some_and(|kind| {
                decoder.decode_by_id(kind).is_ok_and(|kind| is_provision(&kind))
            })
        })
    };
    records.of_class(IfcType::IfcRelDefinesByType).filter_map(typed).flatten().collect()
}

/// `None` for a shape that is something else, such as an axis or the room that a door needs.
fn claim(shape: &DecodedEntity, decoder: &mut EntityDecoder) -> Option<Claim> {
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
