//! Level of detail for a point cloud: keeps as few splats as still cover what all its points do.

use crate::render::batching::SPLAT_WIDTH;
use crate::scene::{Branch, Branches, is_cloud, spacing};

/// The points that are kept may be this many times the error apart.
const SPACING: f64 = 1.6;

/// Returns the kept points with their widths, or `None` if the points are not a cloud.
pub fn thinned(branches: &Branches, top: Branch, error: f64) -> Option<Vec<(u32, f32)>> {
    let (wanted, mut kept, mut open) = (SPACING * error, Vec::new(), vec![top]);
    while let Some(branch) = open.pop() {
        let (instance, points) = branches.contents(branch).next()?;
        let mesh = Some(branches.scene.mesh(instance)).filter(|mesh| is_cloud(mesh))?;
        let mut sides: [f64; 3] = branches.own_bounds(branch).size().into();
        sides.sort_by(f64::total_cmp);
        let waiting = open.len();
        open.extend(branches.children(branch).filter(|_| sides[2] > wanted));
        if open.len() > waiting {
            continue;
        }
        // Enough points are kept to cover the two largest sides of the box, which suits a corner too.
        let cells = sides.map(|side| side / wanted);
        let enough = (cells[2].max(1.0) * (cells[1] + cells[0]).max(1.0)).ceil();
        // The points are in order along a curve that fills space, so even strides cover it evenly.
        let stride = (points.len() as f64 / enough).max(1.0);
        let width = SPLAT_WIDTH * if stride > 1.0 { wanted } else { spacing(mesh, points) };
        let picks = (0..).map(|pick| ((f64::from(pick) + 0.5) * stride) as usize);
        kept.extend(picks.map_while(|pick| points.get(pick)).map(|&point| (point, width as f32)));
    }
    Some(kept)
}
