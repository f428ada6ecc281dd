//! A scene as OpenGL holds it, and the code of each pass in a frame's plan.

use super::depth_shading::DepthShading;
use super::detail::Detail;
use super::draw_list::{Chunks, DrawList};
use super::frame_plan::Step;
use super::occlusion::Occlusion;
use super::pass::Pass;
use super::shaders::Screen;
use super::shot::Shot;
use super::variant::Role;
use super::vertices::{GpuVertex, MOST_LOOSE_TRIANGLES};
use super::waves::{Open, Waves};
use super::{occluders, outdoors, translucent};
use crate::base::diagnostic::Result;
use crate::base::geometry::{UP, Vec3, srgb_to_linear};
use crate::scene::{Branch, Highlight, Kind, Selections, Tint};
use crate::settings::Shading;
use crate::world::{Alpha, Look};
use std::sync::Arc;

/// A flush after this many triangles lets a software renderer shade pixels while more are submitted.
const TRIANGLES_A_FLUSH: u64 = 12_000;
/// A cluster this large for its distance hides enough to be worth a depth prepass.
const LOOMING: f64 = 0.4;
/// With level of detail on, only the nearest this many triangles of glass are put in exact order.
const GLASS_IN_EXACT_ORDER: u64 = 4096;
const CAP: Look = Look { color: [0.03, 0.033, 0.04, 1.0], unlit: true, ..Look::PLAIN };
const HIGHLIGHT_OPACITY: f32 = 0.35;

#[derive(Default)]
pub struct GpuScene {
    /// The selections that were hidden when the chunks were made.
    hidden: Selections,
    chunks: Chunks,
    depth_shading: DepthShading,
    /// One for each of the last shot's highlights.
    highlights: Vec<(Arc<Selections>, Chunks)>,
}

impl GpuScene {
    pub fn draw(
        &mut self,
        pass: &mut Pass,
        shot: Shot,
        mut occlusion: Option<&mut Occlusion>,
    ) -> Result<()> {
        let Pass { scene, lens, plan, .. } = *pass;
        if self.hidden != scene.state.hidden {
            *self = Self { hidden: scene.state.hidden.clone(), ..Self::default() };
        }
        self.chunks.forget_old_charts();
        let detail = plan.detail.map(|policy| Detail::new(&self.chunks.levels, lens, policy));
        let waves = |kind: Kind| {
            let pixels = if kind == Kind::Triangles { 0.0 } else { plan.points.reach() };
            let view = plan.frustum_culling.then(|| lens.frustum(pixels));
            let spread = pixels / lens.pixels_a_unit;
            let mut waves = Waves::new(scene.branches(kind), lens.eye, view, spread);
            waves.detail = detail.as_ref().filter(|_| kind != Kind::Lines);
            waves
        };
        let mut drawn = Vec::new();
        for &step in &plan.steps {
            let culler = occlusion.as_deref_mut();
            match step {
                Step::Caps => draw_caps(pass, shot.caps)?,
                Step::Tints => shot.tints.iter().try_for_each(|tint| draw_tint(pass, tint))?,
                Step::Occluders => occluders::draw(pass)?,
                Step::Surfaces => {
                    drawn = self.draw_surfaces(pass, waves(Kind::Triangles), culler)?
                }
                Step::Ground => outdoors::draw_ground(pass)?,
                Step::Sky => outdoors::draw_sky(pass)?,
                Step::Lines => self.draw_marks(pass, waves(Kind::Lines), None)?,
                Step::Points => self.draw_marks(pass, waves(Kind::Points), culler)?,
                Step::EyeDome => self.depth_shading.draw(pass, Screen::EyeDome)?,
                Step::Edges => self.depth_shading.draw(pass, Screen::Edges)?,
                Step::Glass => self.draw_glass(pass, detail.as_ref(), culler)?,
                Step::Ghosts => shot.ghosts.iter().try_for_each(|it| {
                    draw_flat(pass, &it.triangles, &see_through(it.color), Role::Highlight)
                })?,
                Step::Highlights => self.draw_highlights(pass, shot.highlights, &drawn)?,
            }
        }
        detail.into_iter().for_each(|detail| detail.finish(scene));
        Ok(())
    }

    /// Returns the clusters that were not culled.
    fn draw_surfaces(
        &mut self,
        pass: &mut Pass,
        mut waves: Waves,
        mut occlusion: Option<&mut Occlusion>,
    ) -> Result<Vec<Open>> {
        let branches = waves.branches;
        // Only the shaded view blends. The others draw translucent triangles like any other.
        let blends = pass.conditions.shading == Shading::Shaded;
        let unblended = |look: &Look| (!blends || look.alpha != Alpha::Blend).then_some(*look);
        let opaque = |look: &Look| (look.alpha == Alpha::Opaque).then_some(*look);
        let (mut drawn, mut last) = (Vec::new(), 0);
        while let Some(wave) = next_wave(pass, &mut waves, &mut occlusion, &drawn[last..])? {
            let list = DrawList::new(pass, &mut self.chunks, &branches, &wave, None)?;
            let depth_first = pass.conditions.wants_depth_first();
            for draw in list.draws.iter().filter(|it| depth_first && it.apparent_size > LOOMING) {
                list.submit(pass, draw, Role::Depth, opaque)?;
            }
            for draw in &list.draws {
                let before = pass.triangles;
                list.submit(pass, draw, Role::Surface, unblended)?;
                if before / TRIANGLES_A_FLUSH != pass.triangles / TRIANGLES_A_FLUSH {
                    pass.context.flush();
                }
            }
            last = drawn.len();
            drawn.extend(wave);
        }
        Ok(drawn)
    }

    fn draw_marks(
        &mut self,
        pass: &mut Pass,
        mut waves: Waves,
        mut occlusion: Option<&mut Occlusion>,
    ) -> Result<()> {
        let (branches, mut last) = (waves.branches, Vec::new());
        let role = if branches.kind == Kind::Lines { Role::Line } else { Role::Mark };
        while let Some(wave) = next_wave(pass, &mut waves, &mut occlusion, &last)? {
            let list = DrawList::new(pass, &mut self.chunks, &branches, &wave, None)?;
            list.submit_all(pass, role, |look| Some(Look { texture: None, ..*look }))?;
            pass.context.flush();
            last = wave;
        }
        Ok(())
    }

    /// The nearest glass is put in exact order. The rest is ordered by cluster, and costs what walls do.
    fn draw_glass(
        &mut self,
        pass: &mut Pass,
        detail: Option<&Detail>,
        mut occlusion: Option<&mut Occlusion>,
    ) -> Result<()> {
        let branches = pass.scene.branches(Kind::Glass);
        // The view is tested even with culling off, since the order depends on the set.
        let mut waves = Waves::new(branches, pass.lens.eye, Some(pass.lens.frustum(0.0)), 0.0);
        let (mut near, mut far, mut count) = (Vec::new(), Vec::new(), 0);
        while far.is_empty()
            && let Some(wave) = waves.next_wave(|_| false)
        {
            for open in wave {
                if detail.is_none() || count < GLASS_IN_EXACT_ORDER { &mut near } else { &mut far }
                    .push(open);
                count += branches.count(open.branch);
            }
        }
        waves.detail = detail;
        while let Some(wave) = next_wave(pass, &mut waves, &mut occlusion, &[])? {
            far.extend(wave);
        }
        far.reverse();
        let list = DrawList::new(pass, &mut self.chunks, &branches, &far, None)?;
        list.submit_all(pass, Role::Surface, |it| (it.alpha == Alpha::Blend).then_some(*it))?;
        translucent::draw(pass, &near)
    }

    fn draw_highlights(
        &mut self,
        pass: &mut Pass,
        highlights: &[Highlight],
        drawn: &[Open],
    ) -> Result<()> {
        let (scene, branches) = (pass.scene, pass.scene.branches(Kind::Triangles));
        self.highlights.resize_with(highlights.len(), Default::default);
        for (Highlight { color, selections }, cached) in highlights.iter().zip(&mut self.highlights)
        {
            if cached.0 != *selections {
                *cached = (selections.clone(), Chunks::default());
            }
            let may_have_it = |open: &Open| match open.branch {
                Branch::Mesh { instance, .. } => scene.has_selection(instance, selections),
                _ => true,
            };
            let candidates = drawn.iter().copied().filter(may_have_it).collect();
            let clusters = Waves::in_full(branches, pass.lens.eye, candidates);
            let list = DrawList::new(pass, &mut cached.1, &branches, &clusters, Some(selections))?;
            list.submit_all(pass, Role::Highlight, |_| Some(see_through(*color)))?;
        }
        Ok(())
    }
}

fn linear(color: [u8; 3], opacity: f32) -> [f32; 4] {
    let [r, g, b] = color.map(|level| srgb_to_linear(f32::from(level) / 255.0));
    [r, g, b, opacity]
}

fn see_through(color: [u8; 3]) -> Look {
    Look { color: linear(color, HIGHLIGHT_OPACITY), alpha: Alpha::Blend, ..Look::PLAIN }
}

fn draw_caps(pass: &mut Pass, caps: &[[Vec3; 3]]) -> Result<()> {
    // Caps lie in a clip plane, which would cut them at random.
    let planes = std::mem::take(&mut pass.conditions.clip_planes);
    draw_flat(pass, caps, &CAP, Role::Surface)?;
    pass.conditions.clip_planes = planes;
    Ok(())
}

fn draw_tint(pass: &mut Pass, tint: &Tint) -> Result<()> {
    draw_flat(pass, &tint.triangles, &Look { color: linear(tint.color, 1.0), ..CAP }, Role::Surface)
}

fn draw_flat(pass: &mut Pass, triangles: &[[Vec3; 3]], look: &Look, role: Role) -> Result<()> {
    let eye = pass.lens.eye;
    triangles.chunks(MOST_LOOSE_TRIANGLES).try_for_each(|triangles| {
        let corners = triangles.as_flattened().iter().map(|&at| GpuVertex::plain(at - eye, UP));
        pass.draw_loose(&Vec::from_iter(corners), None, look, role)
    })
}

fn next_wave(
    pass: &mut Pass,
    waves: &mut Waves,
    occlusion: &mut Option<&mut Occlusion>,
    last: &[Open],
) -> Result<Option<Vec<Open>>> {
    match occlusion {
        Some(occlusion) => occlusion.next_wave(pass, waves, last),
        None => Ok(waves.next_wave(|_| false)),
    }
}
