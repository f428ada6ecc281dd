//! Compares the bodies that an IFC file declares with what came out as triangles, and names each
//! product that is not whole.

use super::bodies::Body;
use super::faults::Fault;
use super::records::Records;
use crate::base::diagnostic::{Diagnostic, Place, counted, quoted};
use crate::base::limits;
use ifc_lite_core::IfcType;
use ifc_lite_processing::{MeshData, ProductGeometryAudit};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::path::Path;

const CODE: &str = "missing-element";
const NAME: usize = 2;

/// A product that is not as the file declares it.
struct Loss {
    /// Where the product's record begins in the file.
    offset: usize,
    id: Option<u32>,
    outcome: &'static str,
    cause: String,
}

pub fn warnings(
    records: &Records,
    bodies: &[Body],
    meshes: &[MeshData],
    receipts: &ProductGeometryAudit,
    path: &Path,
) -> Vec<Diagnostic> {
    let mut drawn = FxHashMap::<u32, FxHashSet<Option<u32>>>::default();
    for mesh in meshes.iter().filter(|mesh| !mesh.indices.is_empty()) {
        drawn.entry(mesh.express_id).or_default().insert(mesh.geometry_item_id);
    }
    let mut decoder = records.decoder();
    let hosts: FxHashSet<u32> = (records.of_class(IfcType::IfcRelVoidsElement))
        .filter_map(|id| decoder.decode_by_id(id).ok()?.get_ref(4))
        .collect();
    let loss_of = |body: &Body| {
        let items = drawn.get(&body.product);
        // An opening may take a whole item away, and a mesh that names no item may hold any.
        let lacks = |solid: &&u32| {
            items.is_none_or(|items| {
                !items.contains(&Some(**solid))
                    && !items.contains(&None)
                    && !hosts.contains(&body.product)
            })
        };
        let fault = (body.fault.clone())
            .or_else(|| body.solids.iter().find(lacks).map(|&solid| Fault::Empty(solid)))
            .or_else(|| reported_fault(receipts, body.product))?;
        let outcome = match (body.is_void, items) {
            (true, None) => "is not cut",
            (true, _) if fault == Fault::CutsNothing => "is not cut",
            (false, None) => "is left out",
            _ => "is not whole",
        };
        let (offset, id) = (records.start(body.product)?, Some(body.product));
        Some(Loss { offset, id, outcome, cause: fault.to_string() })
    };
    let unreadable = records.unreadable.iter().filter_map(|&offset| {
        let (class, _) = records.identity_at(offset)?;
        let (outcome, cause) = ("is left out", "its record cannot be read".into());
        let loss = Loss { offset, id: None, outcome, cause };
        class.is_subtype_of(IfcType::IfcProduct).then_some(loss)
    });
    let losses: Vec<Loss> = unreadable.chain(bodies.iter().filter_map(loss_of)).collect();
    in_words(&losses, records, path)
}

/// ifc-lite gives its reasons only as text.
fn reported_fault(receipts: &ProductGeometryAudit, product: u32) -> Option<Fault> {
    let reasons = receipts.require_complete(product).err()?;
    match reasons.contains("dropped representation items") || reasons.contains("refused") {
        true => Some(Fault::Incomplete),
        false => reasons.contains("CSG").then_some(Fault::RoughCut),
    }
}

/// The first losses get a warning each, and one last warning lists the rest by their causes.
fn in_words(losses: &[Loss], records: &Records, path: &Path) -> Vec<Diagnostic> {
    let fits = losses.len() <= limits::WARNINGS_OF_A_KIND;
    let (first, rest) =
        losses.split_at(if fits { losses.len() } else { limits::WARNINGS_OF_A_KIND - 1 });
    let mut decoder = records.decoder();
    let identity = |loss: &Loss| {
        records.identity_at(loss.offset).unwrap_or((IfcType::IfcProduct, String::new()))
    };
    let warning = |loss: &Loss| {
        let ((class, global_id), Loss { outcome, cause, .. }) = (identity(loss), loss);
        let product = loss.id.and_then(|id| decoder.decode_by_id(id).ok());
        let name = product.as_ref().and_then(|product| product.get_string(NAME));
        let name = name.map(|name| format!(" {}", quoted(name))).unwrap_or_default();
        let problem = format!("the {}{name} ({global_id}) {outcome}: {cause}", class.name());
        Diagnostic::warning(CODE, problem).at(records.place(path, loss.offset))
    };
    let mut warnings: Vec<Diagnostic> = first.iter().map(warning).collect();
    if !rest.is_empty() {
        let mut by_cause = BTreeMap::<&str, Vec<String>>::new();
        rest.iter()
            .for_each(|loss| by_cause.entry(&loss.cause).or_default().push(identity(loss).1));
        let count = counted(rest.len() as u64, "more element");
        let summary = Diagnostic::warning(CODE, format!("{count} are left out or not whole"));
        warnings.push(
            by_cause.iter().fold(summary.at(Place::file(path)), |summary, (cause, ids)| {
                summary.advise(format!("{}: {cause}", ids.join(", ")))
            }),
        );
    }
    warnings
}
