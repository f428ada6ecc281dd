//! Makes the catalog of the window's world when it is first wanted, and again after each save.

use super::browser::Browser;
use super::job::Job;
use super::update::Mailbox;
use crate::base::diagnostic::Diagnostic;
use crate::review::{Catalog, counterparts};
use crate::scene::Scene;
use crate::walk::Walk;
use std::sync::Arc;

#[derive(Default)]
pub struct Review {
    /// `None` while it is being made.
    pub browser: Option<Browser>,
    /// The browser of the last version, and the entries that were hidden then.
    earlier: Option<(Browser, Vec<u32>)>,
    job: Job<(Browser, Vec<Option<u32>>)>,
}

impl Review {
    /// To be called while the scene is still the old one.
    pub fn outdate(&mut self, scene: &Scene) {
        self.job.cancel();
        if let Some(browser) = self.browser.take() {
            let hidden = browser.hidden_entries(scene);
            self.earlier = Some((browser, hidden));
        }
    }

    /// Returns what a new catalog has to say.
    pub fn refresh(
        &mut self,
        walk: &mut Walk,
        is_wanted: bool,
        window: &Mailbox,
    ) -> Vec<Diagnostic> {
        if let Some((browser, became)) = self.job.answer() {
            let browser = self.browser.insert(browser);
            match self.earlier.take() {
                Some((earlier, hidden)) => browser.carry_on_from(&earlier, &hidden, &became, walk),
                None => return browser.catalog.messages.clone(),
            }
        } else if self.browser.is_none()
            && !self.job.is_pending()
            && (is_wanted || self.earlier.is_some())
        {
            let (building, earlier) =
                (walk.building.clone(), self.earlier.as_ref().map(|it| it.0.catalog.clone()));
            self.job.start(window, move || {
                let catalog = Arc::new(Catalog::of(building));
                let became = earlier.map(|earlier| counterparts(&earlier, &catalog));
                (Browser::new(catalog), became.unwrap_or_default())
            });
        }
        Vec::new()
    }
}
