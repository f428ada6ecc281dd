//! What has changed in the window's world since an older version, which is read only once.

use super::job::Job;
use super::launch::Launch;
use super::overlay::Panel;
use super::panels;
use super::theme::AMBER;
use super::update::Mailbox;
use crate::base::diagnostic::Diagnostic;
use crate::files::source::Sources;
use crate::load;
use crate::review::{Catalog, Coloring, Diff, Verdict};
use crate::start;
use egui::{Align2, Color32};
use std::sync::Arc;

type Found = Result<(Arc<Diff>, Coloring), Vec<Diagnostic>>;

#[derive(Default)]
pub struct Changes {
    found: Option<Found>,
    old: Option<Arc<Catalog>>,
    job: Job<Found>,
    /// Whether the colours have been switched off.
    pub is_plain: bool,
    /// The index of the change that was last clicked.
    pub chosen: Option<usize>,
}

impl Changes {
    pub fn outdate(&mut self) {
        self.job.cancel();
        (self.found, self.chosen) = (None, None);
    }

    /// Returns what a new comparison has to say.
    pub fn refresh(
        &mut self,
        launch: &Launch,
        new: Option<&Arc<Catalog>>,
        window: &Mailbox,
    ) -> Vec<Diagnostic> {
        if let Some(found) = self.job.answer() {
            let diff = self.found.insert(found).as_ref().map(|it| &it.0);
            self.old = diff.ok().map(|diff| diff.old.clone());
            return diff.map_or_else(Clone::clone, |diff| diff.messages.clone());
        }
        if let Some((path, new)) = launch
            .since
            .as_ref()
            .zip(new)
            .filter(|_| self.found.is_none() && !self.job.is_pending())
        {
            let (old, path, new, launch) =
                (self.old.clone(), path.clone(), new.clone(), launch.clone());
            let read = move || {
                let loaded = load::load(&[path], &launch.options, &mut Sources::default(), &|_| {});
                let building = start::fitted(
                    loaded.world.ok_or(loaded.diagnostics)?,
                    launch.request.eye_height,
                )
                .0;
                Ok::<_, Vec<Diagnostic>>(Arc::new(Catalog::of(building.into())))
            };
            self.job.start(window, move || {
                let diff = Diff::between(old.map_or_else(read, Ok)?, new);
                let coloring = Coloring::of(&diff);
                Ok((diff.into(), coloring))
            });
        }
        Vec::new()
    }

    pub fn diff(&self) -> Option<&Arc<Diff>> {
        self.found.as_ref()?.as_ref().ok().map(|it| &it.0)
    }

    pub fn coloring(&self) -> Option<&Coloring> {
        self.found.as_ref()?.as_ref().ok().filter(|_| !self.is_plain).map(|it| &it.1)
    }

    /// The key to the colours. With no colours and no panel, it would seem that nothing had changed.
    pub fn panel(&self) -> Option<Panel> {
        let diff = match self.found.as_ref().filter(|_| !self.is_plain) {
            None => {
                return self
                    .job
                    .is_pending()
                    .then(|| Panel::text(Align2::RIGHT_BOTTOM, "Comparing…"));
            }
            Some(Err(errors)) => {
                return panels::errors(
                    errors,
                    "The older version did not open, so no changes are shown.",
                );
            }
            Some(Ok((diff, _))) => diff,
        };
        let colors = Verdict::ALL.map(Verdict::color).map(|[r, g, b]| Color32::from_rgb(r, g, b));
        let table = Panel::table(
            Align2::RIGHT_BOTTOM,
            Verdict::ALL.map(|it| ["██".into(), diff.tally(it)]),
        );
        Some(Panel { label_colors: colors.into(), ..table }.titled(diff.title(), AMBER))
    }
}
