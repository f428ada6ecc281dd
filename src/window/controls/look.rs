//! The colours and sizes of the controls, and the small widgets that they share.

use crate::base::diagnostic::printable;
use crate::settings::{Action, Settings};
use crate::window::panels::keys;
use crate::window::viewer::{Request, Viewer};
use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, Ui, vec2};

pub const PANEL: Color32 = Color32::from_rgb(27, 30, 36);
pub const WELL: Color32 = Color32::from_rgb(17, 19, 23);
pub const RAISED: Color32 = Color32::from_rgb(46, 51, 61);
pub const HOVERED: Color32 = Color32::from_rgb(60, 67, 80);
pub const CHOSEN: Color32 = Color32::from_rgb(36, 96, 170);
pub const TEXT: Color32 = Color32::from_gray(236);
pub const FAINT: Color32 = Color32::from_rgb(160, 170, 185);
/// In points.
pub const LETTERS: f32 = 13.5;
/// In seconds. A click counts for less when frames are slow, as they are with no GPU.
const DOUBLE_CLICK: f64 = 0.5;

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        options.input_options.max_double_click_delay = DOUBLE_CLICK;
        options.input_options.max_click_duration = f64::INFINITY;
    });
    context.style_mut(|style| {
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, FontId::proportional(LETTERS));
        }
        style.text_styles.insert(TextStyle::Small, FontId::proportional(LETTERS - 2.0));
        style.text_styles.insert(TextStyle::Heading, FontId::proportional(LETTERS + 2.0));
        // Whatever animates would keep an idle window drawing.
        (style.animation_time, style.scroll_animation) =
            (0.0, egui::style::ScrollAnimation::none());
        style.visuals.text_cursor.blink = false;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.3;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(5.0, 5.0), vec2(7.0, 3.0));
        (spacing.interact_size.y, spacing.scroll) = (22.0, egui::style::ScrollStyle::solid());
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (CHOSEN, Stroke::new(1.0, Color32::WHITE));
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, HOVERED), Some(FAINT));
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, RAISED);
        widgets.noninteractive.fg_stroke.color = TEXT;
        let fills = [
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, HOVERED),
            (&mut widgets.active, CHOSEN),
            (&mut widgets.open, HOVERED),
        ];
        for (widget, fill) in fills {
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, Stroke::NONE);
            (widget.fg_stroke.color, widget.corner_radius, widget.expansion) =
                (TEXT, CornerRadius::same(4), 0.0);
        }
    });
}

/// A tip that names the keys which do the same.
pub fn tip(words: &str, actions: &[Action], settings: &Settings) -> String {
    let keys: Vec<_> = actions.iter().map(|&action| keys(settings, action)).collect();
    format!("{words}   ({})", keys.join("  "))
}

/// A button that does what a key does.
pub fn key_button(ui: &mut Ui, label: &str, action: Action, is_enabled: bool, viewer: &mut Viewer) {
    let tip = tip(action.meaning(), &[action], &viewer.settings);
    if ui.add_enabled(is_enabled, egui::Button::new(label)).on_hover_text(tip).clicked() {
        viewer.requests.push(Request::Press(action));
    }
}

/// Text from a file, with its line breaks, and cut short where it would slow each frame.
pub fn paragraph(text: &str) -> String {
    const MOST_LETTERS: usize = 10_000;
    let kept: String = text.chars().take(MOST_LETTERS).collect();
    kept.lines().map(printable).collect::<Vec<_>>().join("\n")
        + if kept.len() < text.len() { "…" } else { "" }
}
