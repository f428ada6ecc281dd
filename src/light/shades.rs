//! Finds lampshades: the small closed shapes around a lamp, which glow with it and do not block it.
//!
//! They are found as connected triangles, since few files say where one object ends.

use crate::base::geometry::{Bounds, Vec3, array, spread_directions};
use crate::scene::{Hit, Ray, Scene};
use cgmath::MetricSpace;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::ops::ControlFlow;

/// A shade reaches at most this many eye heights from its lamp.
const LARGEST_SHADE: f64 = 0.4;
const RAYS: usize = 24;
/// A shape counts as closed if no more than this many rays escape it.
const MOST_GAPS: usize = 2;
const MOST_TRIANGLES: usize = 50_000;
/// Corners are welded on a grid of this share of the reach.
const WELD: f64 = 1e-5;

/// Each triangle is given by its instance and its index.
type Triangles = Vec<(u32, u32)>;

pub fn around(scene: &Scene, lamp: Vec3, eye_height: f64) -> Triangles {
    let reach = LARGEST_SHADE * eye_height;
    let is_near = |(instance, triangle)| {
        let is_within = |corner: &Vec3| corner.distance(lamp) <= reach;
        !scene.moves(instance) && scene.triangle(instance, triangle).iter().all(is_within)
    };
    let crossed = |way| {
        let all = RefCell::new(Triangles::new());
        scene.nearest_where(Ray::new(lamp, way, reach), |hit: &Hit| {
            all.borrow_mut().extend(Some((hit.instance, hit.triangle)).filter(|&id| is_near(id)));
            false
        });
        all.into_inner()
    };
    let crossings: Vec<Triangles> = spread_directions(RAYS).map(crossed).collect();
    let is_closed = |has: &dyn Fn(&(u32, u32)) -> bool| {
        crossings.iter().filter(|crossed| !crossed.iter().any(has)).count() <= MOST_GAPS
    };
    if !is_closed(&|_| true) {
        return Triangles::new();
    }
    let welded = |corner: Vec3| array(corner - lamp).map(|at| (at / reach / WELD).round() as i64);
    let corners = |(instance, triangle)| scene.triangle(instance, triangle).map(welded);
    let mut at_corner: FxHashMap<[i64; 3], Triangles> = FxHashMap::default();
    let nearby = touching(scene, &Bounds::around([lamp]).grown(reach));
    for id in nearby.into_iter().filter(|&id| is_near(id)) {
        corners(id).into_iter().for_each(|corner| at_corner.entry(corner).or_default().push(id));
    }
    let mut shades = Triangles::new();
    for &seed in crossings.iter().flatten() {
        let (mut joined, mut open) = (FxHashSet::default(), vec![seed]);
        while let Some(id) = open.pop() {
            joined.insert(id);
            open.extend(corners(id).iter().filter_map(|corner| at_corner.remove(corner)).flatten());
        }
        if is_closed(&|id| joined.contains(id)) {
            shades.extend(joined);
        }
    }
    shades
}

/// The triangles that touch a region, and perhaps some that are only near it.
fn touching(scene: &Scene, region: &Bounds) -> Triangles {
    let mut found = Triangles::new();
    let _ = scene.instances_near(region, |instance, _, local| {
        scene.triangle_tree(instance).try_near(local, &mut |triangle| {
            found.push((instance, triangle));
            if found.len() < MOST_TRIANGLES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })
    });
    found
}
