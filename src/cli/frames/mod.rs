//! Where `replay` puts its frames: a GIF, or a folder of PNG files.

mod folder;
mod gif;

use crate::base::diagnostic::Result;
use crate::files::output::{Existing, cannot_write};
use crate::files::source::Sources;
use folder::Folder;
use gif::Gif;
use image::RgbImage;
use std::path::Path;

pub enum Frames {
    Gif(Gif),
    Folder(Folder),
}

impl Frames {
    /// `strangers` is what becomes of other people's files that have the names of frames.
    pub fn new(
        path: &Path,
        count: u64,
        fps: f64,
        sources: &Sources,
        strangers: Existing,
    ) -> Result<Self> {
        match crate::files::extension(path).as_str() {
            "gif" => Gif::new(path, fps, sources).map(Self::Gif),
            "png" | "jpg" | "mp4" | "webm" | "mov" | "avi" | "mkv" | "webp" if !path.is_dir() => {
                Err(cannot_write(path, "frames go to a .gif or to a folder")
                    .advise("for a video, run ffmpeg on the folder"))
            }
            _ => Folder::new(path, count, sources, strangers).map(Self::Folder),
        }
    }

    pub fn add(&mut self, picture: RgbImage, seconds: f64) -> Result<()> {
        match self {
            Self::Gif(gif) => gif.add(picture, seconds),
            Self::Folder(folder) => folder.add(&picture),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Gif(gif) => gif.finish(),
            Self::Folder(folder) => folder.finish(),
        }
    }
}
