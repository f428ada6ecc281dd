//! Shader warm-up: while the eye stands still, makes every kind of draw call that a walk may need, so that none
//! compiles a shader in mid-walk.
//!
//! A driver finishes compiling only when it knows the rest of a call's state, so each call really is made. It draws
//! a triangle of no size.

use super::batching::is_in_crowd;
use super::detail::impostor::{self, Picture};
use super::outdoors::ground_look;
use super::pass::{Instancing, Pass, Surfaces};
use super::shaders::{Screen, Shader};
use super::textures::ImpostorMaps;
use super::variant::{Attributes, Conditions, LightLookup, Role, Variant};
use super::vertices::{GpuChart, GpuCopy, GpuVertex, Vertices, bounds_of, in_order, stream};
use crate::base::Affine;
use crate::base::camera::Pose;
use crate::base::diagnostic::Result;
use crate::base::geometry::{UP, ZERO};
use crate::light::AmbientCube;
use crate::scene::is_cloud;
use crate::world::{Alpha, Look, UV_SETS};
use rustc_hash::FxHashSet;
use std::time::{Duration, Instant};

/// A frame begins no more calls once they have taken this long.
const TIME_A_FRAME: Duration = Duration::from_millis(25);

#[derive(Clone, Copy)]
struct Call {
    look: Look,
    has: Attributes,
    role: Role,
    instanced: bool,
    light: LightLookup,
    sees_sun: bool,
}

/// It serves one world.
#[derive(Default)]
pub struct WarmUp {
    last_pose: Option<Pose>,
    /// The conditions that the calls were listed for.
    conditions: Option<Conditions>,
    left: Vec<Call>,
}

impl WarmUp {
    /// Makes the next few calls if the eye has not moved. Returns whether any are left for a later frame.
    pub fn advance(&mut self, pass: &mut Pass, pose: Pose) -> Result<bool> {
        let (conditions, began) = (pass.conditions.seeing_sun(false), Instant::now());
        let is_listed = self.conditions == Some(conditions);
        if self.last_pose.replace(pose) != Some(pose) {
            return Ok(!is_listed || !self.left.is_empty());
        }
        if !is_listed {
            prepare_other_shaders(pass)?;
            (self.conditions, self.left) = (Some(conditions), distinct_calls(pass));
        }
        while let Some(call) = self.left.pop() {
            make(pass, call)?;
            if began.elapsed() > TIME_A_FRAME {
                break;
            }
        }
        Ok(!self.left.is_empty())
    }
}

fn prepare_other_shaders(pass: &mut Pass) -> Result<()> {
    pass.shaders.query_box()?;
    if pass.scene.has_cloud() {
        let variant = Variant { samples: 1, ..Variant::default() };
        pass.shaders.get(Shader::Screen(Screen::EyeDome), variant)?;
    }
    let Some(real) = pass.real else { return Ok(()) };
    pass.shaders.get(Shader::Screen(Screen::CrossFade), Variant::default())?;
    [false, true].into_iter().try_for_each(|skyline| {
        let variant = Variant { adapts: real.adapts, skyline, ..Variant::default() };
        pass.shaders.get(Shader::Screen(Screen::Sky), variant).map(drop)
    })
}

/// One call for each variant, with each way of sampling its maps.
fn distinct_calls(pass: &mut Pass) -> Vec<Call> {
    let (mut known, mut calls) = (FxHashSet::default(), Vec::new());
    for call in possible_calls(pass) {
        let Call { look, has, role, instanced, light, sees_sun } = call;
        pass.conditions = pass.conditions.seeing_sun(sees_sun);
        let variant = pass.variant_of(&look, has, role, instanced, light);
        let samplers =
            look.textures().map(|it| (it.wrap.map(|wrap| wrap as u8), it.nearest, it.has_mipmaps));
        if known.insert((variant, Vec::from_iter(samplers))) {
            calls.push(call);
        }
    }
    calls
}

fn possible_calls<'a>(pass: &Pass<'a>) -> impl Iterator<Item = Call> + use<'a> {
    let (scene, mut meshes, mut uses) = (pass.scene, FxHashSet::default(), FxHashSet::default());
    let mut has_foliage = false;
    for (placed, instance) in scene.instances().iter().zip(0..) {
        let (node, mesh) = (scene.world.node(placed.node), scene.mesh(instance));
        let (fades, is_crowd) = (scene.has_fading_door(placed.node), is_in_crowd(scene, instance));
        if !meshes.insert((placed.mesh, node.bare, fades, is_crowd)) {
            continue;
        }
        has_foliage |= is_crowd && scene.is_foliage(instance);
        let roles = [
            (!mesh.triangles.corners.is_empty()).then_some(Role::Surface),
            (!mesh.lines.corners.is_empty()).then_some(Role::Line),
            (!mesh.points.is_empty())
                .then(|| if is_cloud(mesh) { Role::Splat } else { Role::Mark }),
        ];
        for (role, part) in roles
            .into_iter()
            .flatten()
            .flat_map(|role| mesh.parts.iter().map(move |part| (role, part)))
        {
            let mut has = Attributes::of(mesh);
            has.uvs[0] |= role == Role::Splat;
            uses.insert((node.material(part.material), has, role, fades, is_crowd));
        }
    }
    let light = LightLookup::Around;
    let plain = Call {
        look: Look::PLAIN,
        has: Attributes::default(),
        role: Role::Surface,
        instanced: false,
        light,
        sees_sun: false,
    };
    let ground = pass
        .real
        .filter(|real| real.map.beginning.sky.is_daylight)
        .map(|real| Call { look: ground_look(&real.map.beginning.sky, real.adapts), ..plain });
    let of_use =
        move |(material, has, role, fades, is_crowd): (u32, Attributes, Role, bool, bool)| {
            let look = scene.world.materials[material as usize].look;
            let look = if role == Role::Surface { look } else { Look { texture: None, ..look } };
            let (own, is_solid) = (Call { look, has, role, ..plain }, look.alpha != Alpha::Blend);
            let light = if is_solid { LightLookup::Probe(AmbientCube::default()) } else { light };
            [
                Some(Call { light, ..own }),
                is_solid.then(|| charted(own)),
                is_crowd.then_some(Call { instanced: true, ..own }),
                is_crowd.then_some(Call { instanced: true, role: Role::Depth, ..plain }),
                fades.then_some(Call { look: Look { alpha: Alpha::Blend, ..look }, ..own }),
            ]
        };
    let [lit, unlit] = [false, true].map(|unlit| {
        let look = impostor::look(&Look { unlit, ..Look::PLAIN });
        has_foliage.then_some(Call { look, has: impostor::ATTRIBUTES, instanced: true, ..plain })
    });
    let others =
        [lit, unlit, Some(Call { role: Role::Depth, ..plain }), ground, ground.map(charted)];
    let (calls, is_real) =
        (uses.into_iter().flat_map(of_use).chain(others).flatten(), pass.real.is_some());
    let calls = calls.filter(move |call| {
        !matches!(call.light, LightLookup::Charts) || is_real && call.role == Role::Surface
    });
    calls.flat_map(|call| [false, true].map(|sees_sun| Call { sees_sun, ..call }))
}

/// What has charts always has normals.
fn charted(call: Call) -> Call {
    Call { light: LightLookup::Charts, has: Attributes { normals: true, ..call.has }, ..call }
}

fn make(pass: &mut Pass, Call { look, has, role, instanced, light, sees_sun }: Call) -> Result<()> {
    const ALL: Attributes =
        Attributes { uvs: [true; UV_SETS], normals: true, colors: true, is_impostor: false };
    let (context, corners) = (pass.context, [GpuVertex::plain(ZERO, UP); 3]);
    let vertices = &Vertices::upload(context, &corners, ALL, &[GpuChart::default(); 3])?;
    let indices = in_order(context, corners.len())?;
    let indices = indices.slice(..).expect("a buffer lies within itself");
    let copies = stream(context, instanced.then(GpuCopy::default).into_iter())?;
    let instancing = match copies.as_ref().and_then(|all| all.slice(..)) {
        Some(copies) => Instancing::Many { copies, mirrored: false },
        None => Instancing::One(Affine::identity()),
    };
    let blank = Picture { size: [3; 2], colors: vec![[0; 4]; 9], normals: vec![[0; 4]; 9] };
    let maps = has.is_impostor.then(|| ImpostorMaps::upload(context, &blank)).transpose()?;
    pass.conditions = pass.conditions.seeing_sun(sees_sun);
    let surfaces = Surfaces {
        vertices,
        indices,
        attributes: has,
        light,
        impostor: maps.as_ref(),
        bounds: bounds_of(&corners),
    };
    pass.draw(surfaces, &look, &instancing, role)
}
