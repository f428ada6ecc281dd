//! The choices about a picture that keys can change as a walk goes on.

use super::{Action, Settings};
use crate::base::Named;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    #[default]
    Shaded,
    Wireframe,
    Normals,
    Xray,
}

impl Named for Shading {
    const NAMES: &[(Self, &str)] = &[
        (Self::Shaded, "shaded"),
        (Self::Wireframe, "wireframe"),
        (Self::Normals, "normals"),
        (Self::Xray, "xray"),
    ];
}

/// How a walk is pictured.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub shading: Shading,
    pub size: [u32; 2],
    pub fov: f64,
    pub render: super::Render,
}

impl Style {
    pub fn new(settings: &Settings, shading: Shading) -> Self {
        Self {
            shading,
            size: settings.window.size,
            fov: settings.camera.fov,
            render: settings.render,
        }
    }

    pub fn press(&mut self, action: Action) {
        match action {
            Action::NextView => self.shading = self.shading.next(),
            Action::NextFilter => self.render.filter = self.render.filter.next(),
            _ => {}
        }
    }
}
