//! Bakes a lightmap, and a copy of the world whose second S and T lead to it.

use super::atlas::Atlas;
use super::remeshing::{on_first_uvs, remeshed, with_one_sided};
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::geometry::{Vec3, rounded};
use crate::light::bake::{Eye, Laid, Piece, Side, Solution, lay};
use crate::light::{GROUND, Setup, Sky};
use crate::render::baked::{BakedLight, Finisher, Outlook};
use crate::render::ground_look;
use crate::scene::Scene;
use crate::world::{Material, Vertex, World, metre};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Solving the light takes about this share of the time, and laying it on sheets most of the rest.
pub const SOLVING: f64 = 0.65;

pub struct Baked {
    /// It lacks what is hidden, buried or sealed in, and has daylight's ground as a mesh.
    pub scene: Scene,
    pub light: BakedLight,
}

/// What is glossy mirrors the surroundings of the nearest of the `stops`.
pub fn lit(
    setup: &Setup,
    adapts: bool,
    eyes: &[Eye],
    stops: &[Vec3],
    progress: &dyn Fn(f64),
) -> (Baked, Vec<Diagnostic>) {
    let (scene, sky) = (&setup.scene, Sky::of(setup));
    let solution = Solution::new(setup, eyes, &|share| progress(SOLVING * share));
    let finisher = Finisher::new(&solution, sky, adapts);
    let laying = |share: f64| progress(SOLVING + (1.0 - SOLVING) * share);
    let laid = lay(&solution, None, |light, _| finisher.texel(light), &laying);
    let atlas = Atlas::of(&laid.sheets);

    let hides_backs: Vec<bool> = (0..scene.instances().len() as u32)
        .into_par_iter()
        .map(|at| scene.hides_its_backs(at))
        .collect();
    let count = scene.world.materials.len() as u32;
    let dress = |piece: &Piece, material: u32, corners: &mut [Vertex; 3]| {
        for (corner, at) in corners.iter_mut().zip(0..) {
            corner.second_uv = piece.on_sheet.map(|(sheet, own)| atlas.second_uv(sheet, own[at]));
        }
        match piece.instance {
            GROUND => 2 * count,
            instance if hides_backs[instance as usize] => material + count,
            _ => material + count * u32::from(piece.side != Side::Either),
        }
    };
    let copy = remeshed(scene, solution.ground(), &laid.pieces, dress);
    let moved = |own: &Material| Material { look: on_first_uvs(&own.look), ..own.clone() };
    let mut materials = with_one_sided(scene.world.materials.iter().map(moved).collect());
    materials.push(Material { name: None, look: ground_look(&sky, adapts) });
    let mut baked = Scene::new(World { materials, images: scene.world.images.clone(), ..copy });
    (baked.state.passes_doors, baked.state.lamps) =
        (scene.state.passes_doors, scene.state.lamps.clone());

    let is_shiny = !setup.is_white && scene.world.materials.iter().any(|it| it.look.is_glossy());
    let stops = if is_shiny { stops } else { &[] };
    let outlook = |(number, eye): (usize, &Eye)| Outlook {
        eye: eye.place,
        headings: finisher.headings(number),
        environment_map: solution.nearest_in_sight(number, stops),
    };
    let instances: FxHashMap<u32, u32> =
        baked.instances().iter().map(|it| it.node).zip(0..).collect();
    let in_copy = |(old, cube)| Some((*instances.get(&scene.instance(old).node)?, cube));
    let light = BakedLight {
        sky,
        adapts,
        size: atlas.size.into(),
        texels: atlas.texels(&laid.sheets),
        sheets: atlas.table(),
        movers: finisher.movers().into_iter().filter_map(in_copy).collect(),
        outlooks: eyes.par_iter().enumerate().map(outlook).collect(),
        environment_maps: stops.iter().map(|&stop| finisher.environment_map(stop)).collect(),
    };
    (Baked { scene: baked, light }, Vec::from_iter(coarseness(&laid, setup)))
}

/// Says so if the world is too large for sharp light.
pub fn coarseness<T>(laid: &Laid<T>, setup: &Setup) -> Option<Diagnostic> {
    let centimetres = rounded(100.0 * laid.width / metre(setup.eye_height), 0);
    let news =
        format!("the world is large, so its baked shadows are blurred over {centimetres} cm");
    let note = Diagnostic::note("coarse-light", news).advise("`--hide` what need not be seen");
    laid.is_coarse.then(|| note.at(Place::file(setup.scene.world.path())))
}
