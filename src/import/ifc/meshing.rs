//! Has ifc-lite make the triangles of the products that have a body.

use super::bodies::Body;
use super::records::Records;
use crate::base::diagnostic::Result;
use crate::import::guard::unreadable;
use ifc_lite_processing::{
    Features, MeshData, ProcessingRequest, ProcessingResult, ProcessingSink, ProductGeometryAudit,
};
use std::sync::{Arc, mpsc};

/// A smaller file takes about a second at most. It is meshed in one go, which is quicker but tells no progress.
const LONG_READ_BYTES: usize = 20 << 20;

struct Listener {
    progress: mpsc::Sender<f64>,
    receipts: ProductGeometryAudit,
}

impl ProcessingSink for Listener {
    fn product_geometry_audit(&self) -> Option<ProductGeometryAudit> {
        Some(self.receipts.clone())
    }

    fn on_batch(&mut self, _: &[MeshData], done: usize, total: usize) {
        // Nobody listens after a panic on the other side.
        _ = self.progress.send(done as f64 / total.max(1) as f64);
    }
}

/// `meanwhile` runs on this thread while others work. `receipts` hears what each product has lost.
pub fn mesh<T>(
    records: &Records,
    bodies: &[Body],
    receipts: &ProductGeometryAudit,
    progress: &dyn Fn(f64),
    meanwhile: impl FnOnce() -> T,
) -> Result<(ProcessingResult, T)> {
    // Its own remarks would reach the terminal raw.
    ifc_lite_core::set_report_sink(|_| {});
    let request = match records.bytes().len() > LONG_READ_BYTES {
        true => ProcessingRequest::default(),
        false => ProcessingRequest::full_pass(),
    };
    let ids = bodies.iter().filter(|body| !body.solids.is_empty()).map(|body| body.product);
    let request = (request.index(records.spans()).ids(Some(Arc::new(ids.collect()))))
        .features(Features::default().properties(false).presentation_layers(false));
    let (sender, fractions) = mpsc::channel();
    let mut listener = Listener { progress: sender, receipts: receipts.clone() };
    let work = move || ifc_lite_processing::process(records.bytes(), &request, &mut listener);
    std::thread::scope(|scope| {
        let meshing = scope.spawn(|| ifc_lite_processing::run_on_geometry_pool(work));
        let found = meanwhile();
        fractions.into_iter().for_each(progress);
        let result = meshing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((result.map_err(|error| unreadable("IFC", error))?, found))
    })
}
