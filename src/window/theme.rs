//! The colours and the sizes, in points, that panels and marks share.

use egui::Color32;

pub const MARGIN: f32 = 12.0;
pub const TEXT_SIZE: f32 = 13.0;
pub const PAPER: Color32 = Color32::from_rgba_premultiplied(12, 14, 18, 228);
pub const AMBER: Color32 = Color32::from_rgb(255, 196, 64);
pub const BLUE: Color32 = Color32::from_rgb(110, 215, 255);
pub const RED: Color32 = Color32::from_rgb(255, 112, 104);
