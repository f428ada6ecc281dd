//! The bar of buttons along the top.

use super::look::{PANEL, tip};
use super::sun;
use crate::base::Named;
use crate::settings::{Action, OrAuto};
use crate::walk::{Event, Mode};
use crate::window::incoming::Wanted;
use crate::window::panels::OPEN_KEYS;
use crate::window::share::Shared;
use crate::window::viewer::{Request, Viewer};
use crate::world::LightKind;
use egui::{Button, Margin, Popup, PopupCloseBehavior, Response, Ui};

/// In points. A bar narrower than the first has no room for icons, and one narrower than the second none for words.
const WIDTHS: [f32; 2] = [1180.0, 790.0];

struct Bar<'a> {
    viewer: &'a mut Viewer,
    width: f32,
}

pub fn show(context: &egui::Context, viewer: &mut Viewer) {
    let frame = egui::Frame::new().fill(PANEL).inner_margin(Margin::symmetric(6, 5));
    egui::TopBottomPanel::top("bar").frame(frame).show(context, |ui| {
        let mut bar = Bar { viewer, width: context.content_rect().width() };
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding.x = if bar.width < WIDTHS[0] { 5.0 } else { 8.0 };
        ui.horizontal(|ui| bar.fill(ui));
    });
}

impl Bar<'_> {
    fn fill(&mut self, ui: &mut Ui) {
        if self.viewer.visit.is_some() {
            self.action(ui, ["☰", "Elements"], Action::Sidebar, self.viewer.sidebar.is_open);
        }
        let open = self
            .button(ui, ["📂", "Open"], false)
            .on_hover_text(format!("Open a file   ({OPEN_KEYS})"));
        self.viewer.requests.extend(open.clicked().then_some(Request::Open(Wanted::Worlds)));
        let Some(visit) = &self.viewer.visit else { return };
        let (shows_plan, is_lidless) = (visit.map.shows_plan, visit.map.is_dolls_house());
        let (is_cut, is_measuring) = (visit.section.is_on(), visit.is_measuring);
        ui.separator();
        self.modes(ui);
        ui.separator();
        self.action(ui, ["🗺", "Plan"], Action::Plan, shows_plan);
        self.action(ui, ["🏠", "Doll's house"], Action::DollsHouse, is_lidless);
        self.action(ui, ["✂", "Section"], Action::Section, is_cut);
        self.action(ui, ["📏", "Measure"], Action::Measure, is_measuring);
        self.action(ui, ["⊞", "Grid"], Action::Grid, self.viewer.shows_grid);
        ui.separator();
        self.light(ui);
        let time = self.button(ui, ["🕓", "Time"], false);
        let time = time.on_hover_text(tip(
            "The date and time, or the sun",
            &[Action::SunEarlier, Action::SunLater],
            &self.viewer.settings,
        ));
        Popup::menu(&time)
            .gap(8.0)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| sun::show(ui, self.viewer));
        ui.separator();
        self.action(ui, ["📷", "Picture"], Action::Screenshot, false);
        self.share(ui);
        let shows_help = self.viewer.notices.shows_help;
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            self.action(ui, ["❓", "Help"], Action::Help, shows_help)
        });
    }

    fn button(&self, ui: &mut Ui, [icon, words]: [&str; 2], is_on: bool) -> Response {
        let label = match WIDTHS.map(|least| self.width >= least) {
            [true, _] => format!("{icon} {words}"),
            [_, true] => words.into(),
            _ => icon.into(),
        };
        ui.add(Button::selectable(is_on, label))
    }

    fn action(&mut self, ui: &mut Ui, label: [&str; 2], action: Action, is_on: bool) {
        let button = self.button(ui, label, is_on).on_hover_text(tip(
            action.meaning(),
            &[action],
            &self.viewer.settings,
        ));
        self.viewer.requests.extend(button.clicked().then_some(Request::Press(action)));
    }

    fn share(&mut self, ui: &mut Ui) {
        let button = self.button(ui, ["📤", "Share"], false);
        let button = button.on_hover_text(tip(
            Action::Share.meaning(),
            &[Action::Share],
            &self.viewer.settings,
        ));
        if std::mem::take(&mut self.viewer.offers_to_share) {
            Popup::open_id(ui.ctx(), Popup::default_response_id(&button));
        }
        let choices = [
            (Shared::Page, "A web page to walk in", "One HTML file, which works offline"),
            (Shared::Plan, "Plans of every storey", "A PDF, to scale on A3"),
            (Shared::Picture, "A picture of this view", "A PNG, in settled light"),
        ];
        Popup::menu(&button).gap(8.0).show(|ui| {
            for (shared, label, tip) in choices {
                let choice = ui
                    .add_enabled(self.viewer.progress.is_none(), Button::new(label))
                    .on_hover_text(tip);
                self.viewer.requests.extend(choice.clicked().then_some(Request::Share(shared)));
            }
        });
    }

    fn light(&mut self, ui: &mut Ui) {
        let button = self.button(ui, ["💡", "Light"], false);
        let button = button.on_hover_text(tip(
            Action::NextLight.meaning(),
            &[Action::NextLight],
            &self.viewer.settings,
        ));
        let (Some(visit), style) = (&self.viewer.visit, &mut self.viewer.style) else { return };
        let kinds = [
            (LightKind::Real, "Real light, with shadows"),
            (LightKind::Simple, "Simple light"),
            (LightKind::None, "No light"),
        ];
        Popup::menu(&button).gap(8.0).show(|ui| {
            for (kind, words) in kinds {
                if ui.radio(style.light_in(&visit.walk.scene.world) == kind, words).clicked() {
                    style.render.light = OrAuto::Chosen(kind);
                }
            }
        });
    }

    fn modes(&mut self, ui: &mut Ui) {
        for (mode, label) in [
            (Mode::Walk, ["🚶", "Walk"]),
            (Mode::Fly, ["✈", "Fly"]),
            (Mode::Orbit, ["🔄", "Orbit"]),
        ] {
            let is_on = self.viewer.visit.as_ref().is_some_and(|it| it.walk.mode() == mode);
            let words = format!("Move by {}ing", mode.name());
            let button = self.button(ui, label, is_on).on_hover_text(tip(
                &words,
                &[Action::NextMode],
                &self.viewer.settings,
            ));
            if let Some(visit) = self.viewer.visit.as_mut().filter(|_| button.clicked()) {
                visit.journey = Default::default();
                visit.walk.apply(Event::Mode(mode));
            }
        }
    }
}
