//! A scene as OpenGL holds it, and the passes that draw it, in their order.

use super::cloud::Relief;
use super::draw_list::{Chunks, DrawList};
use super::occlusion::Occlusion;
use super::pass::Pass;
use super::variant::Role;
use super::waves::{Open, Waves};
use super::{occluders, outdoors, translucent};
use crate::base::diagnostic::Result;
use crate::scene::{Kind, Scene, Selection};
use crate::settings::{Render, Shading};
use crate::world::{Alpha, Look};
use std::collections::BTreeSet;

/// A software renderer starts on the pixels of what is flushed while this thread shades more vertices.
const TRIANGLES_A_FLUSH: u64 = 12_000;
/// A cluster this large for its distance hides enough to be worth a pass of its depth alone.
const LOOMING: f64 = 0.4;
const HIGHLIGHT: Look = Look { color: [1.0, 0.55, 0.03, 0.35], alpha: Alpha::Blend, ..Look::PLAIN };

#[derive(Default)]
pub struct Stage {
    /// What the chunks were made without.
    hidden: BTreeSet<Selection>,
    chunks: Chunks,
    relief: Relief,
    highlight: Option<(Selection, Chunks)>,
}

impl Stage {
    pub fn draw(
        &mut self,
        pass: &mut Pass,
        scene: &Scene,
        settings: &Render,
        occlusion: Option<&mut Occlusion>,
        highlight: Option<Selection>,
    ) -> Result<()> {
        let culling = settings.culling;
        if self.hidden != scene.state.hidden {
            *self = Self { hidden: scene.state.hidden.clone(), ..Self::default() };
        }
        self.chunks.forget_old_charts();
        if culling && !pass.conditions.writes_depth {
            occluders::draw(pass, scene)?;
        }
        let drawn = self.draw_surfaces(pass, scene, culling, occlusion)?;
        outdoors::draw(pass)?;
        if settings.lines || scene.branches(Kind::Triangles).total() == 0 {
            self.draw_marks(pass, scene, Kind::Lines, culling)?;
        }
        self.draw_marks(pass, scene, Kind::Points, culling)?;
        // The view is tested even with culling off, since the relief shades other surfaces too.
        let view = Some(pass.lens.frustum(pass.points.most.into()));
        if scene.has_cloud()
            && Waves::new(scene.branches(Kind::Points), pass.lens.eye, view)
                .next_wave(|_| false)
                .is_some()
        {
            self.relief.draw(pass)?;
        }
        if pass.conditions.shading == Shading::Shaded {
            translucent::draw(pass, scene)?;
        }
        highlight.map_or(Ok(()), |selection| self.draw_highlight(pass, scene, selection, &drawn))
    }

    /// Returns the clusters that were not culled.
    fn draw_surfaces(
        &mut self,
        pass: &mut Pass,
        scene: &Scene,
        culling: bool,
        mut occlusion: Option<&mut Occlusion>,
    ) -> Result<Vec<Open>> {
        let (branches, eye) = (scene.branches(Kind::Triangles), pass.lens.eye);
        let mut waves = Waves::new(branches, eye, culling.then(|| pass.lens.frustum(0.0)));
        // Only the shaded view blends. The others draw translucent triangles like any other.
        let blends = pass.conditions.shading == Shading::Shaded;
        let (mut drawn, mut last) = (Vec::new(), 0);
        while let Some(wave) = match &mut occlusion {
            Some(occlusion) => occlusion.next_wave(pass, &mut waves, &drawn[last..])?,
            None => waves.next_wave(|_| false),
        } {
            let list = DrawList::new(pass, &mut self.chunks, &branches, &wave, None)?;
            let wants_depth_first = pass.conditions.wants_depth_first();
            for draw in
                list.draws.iter().filter(|draw| wants_depth_first && draw.apparent_size > LOOMING)
            {
                list.submit(pass, draw, Role::Depth, |look| {
                    (look.alpha == Alpha::Opaque).then_some(*look)
                })?;
            }
            for draw in &list.draws {
                let before = pass.triangles;
                list.submit(pass, draw, Role::Surface, |look| {
                    (!blends || look.alpha != Alpha::Blend).then_some(*look)
                })?;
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
        scene: &Scene,
        kind: Kind,
        culling: bool,
    ) -> Result<()> {
        let (branches, eye) = (scene.branches(kind), pass.lens.eye);
        let mut waves =
            Waves::new(branches, eye, culling.then(|| pass.lens.frustum(pass.points.most.into())));
        while let Some(wave) = waves.next_wave(|_| false) {
            let list = DrawList::new(pass, &mut self.chunks, &branches, &wave, None)?;
            for draw in &list.draws {
                list.submit(
                    pass,
                    draw,
                    if kind == Kind::Lines { Role::Line } else { Role::Mark },
                    |look| Some(Look { texture: None, ..*look }),
                )?;
            }
            pass.context.flush();
        }
        Ok(())
    }

    /// Tints what `hide` would take away.
    fn draw_highlight(
        &mut self,
        pass: &mut Pass,
        scene: &Scene,
        selection: Selection,
        drawn: &[Open],
    ) -> Result<()> {
        self.highlight.take_if(|(earlier, _)| *earlier != selection);
        let (_, chunks) = self.highlight.get_or_insert_with(|| (selection, Chunks::default()));
        let branches = scene.branches(Kind::Triangles);
        let list = DrawList::new(pass, chunks, &branches, drawn, Some(selection))?;
        list.draws
            .iter()
            .try_for_each(|draw| list.submit(pass, draw, Role::Highlight, |_| Some(HIGHLIGHT)))
    }
}
