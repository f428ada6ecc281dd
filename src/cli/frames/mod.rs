//! Where frames go: an MP4, a GIF, or a folder of PNG files.

mod folder;
mod gif;
mod mp4;

use crate::base::diagnostic::Result;
use crate::files::output::{Existing, cannot_write};
use crate::files::source::Sources;
use folder::Folder;
use gif::Gif;
use image::RgbImage;
use mp4::Mp4;
use std::path::Path;

pub enum Frames {
    Mp4(Mp4),
    Gif(Gif),
    Folder(Folder),
}

impl Frames {
    /// `strangers` is what becomes of other people's files that have the names of frames.
    pub fn new(
        path: &Path,
        count: u64,
        size: [u32; 2],
        fps: f64,
        sources: &Sources,
        strangers: Existing,
    ) -> Result<Self> {
        match crate::files::extension(path).as_str() {
            "mp4" if !path.is_dir() => Mp4::new(path, size, fps, sources).map(Self::Mp4),
            "gif" => Gif::new(path, fps, sources).map(Self::Gif),
            "png" | "jpg" | "webm" | "mov" | "avi" | "mkv" | "webp" if !path.is_dir() => {
                Err(cannot_write(path, "frames go to an .mp4, a .gif or a folder"))
            }
            _ => Folder::new(path, count, sources, strangers).map(Self::Folder),
        }
    }

    pub fn add(&mut self, picture: RgbImage, seconds: f64) -> Result<()> {
        match self {
            Self::Mp4(film) => film.add(&picture),
            Self::Gif(gif) => gif.add(picture, seconds),
            Self::Folder(folder) => folder.add(&picture),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Mp4(film) => film.finish(),
            Self::Gif(gif) => gif.finish(),
            Self::Folder(folder) => folder.finish(),
        }
    }
}
