//! Chooses as few of a cloud's points as still cover what it does.

use crate::render::batching::SPLAT_WIDTH;
use crate::scene::{Branch, Branches, is_cloud, spacing};

/// In errors: how far apart the points that are kept may be.
const SPACING: f64 = 1.6;

/// Each comes with its width. `None` if they are marks, and no cloud.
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
        // As many as would cover the two largest sides of its box, which is enough for a corner too.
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
