//! What the command line asked the window to show.

use crate::settings::{Choice, Shading, SunChoice};
use crate::start::Request;
use std::path::PathBuf;

#[derive(Clone)]
pub struct Launch {
    /// The files to open, of which there is at least one.
    pub worlds: Vec<PathBuf>,
    pub options: crate::load::Options,
    pub request: Request,
    pub view: Shading,
    pub sun: Option<SunChoice>,
    pub choice: Choice,
    pub notes: Option<PathBuf>,
    /// The older version that changes are shown against.
    pub since: Option<PathBuf>,
}

impl Launch {
    /// What the command line said of its own world does not hold for another.
    pub fn of_other(&self, worlds: Vec<PathBuf>) -> Self {
        Self {
            worlds,
            options: Default::default(),
            request: Request::default(),
            sun: None,
            notes: None,
            since: None,
            ..self.clone()
        }
    }
}
