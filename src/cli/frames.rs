//! Where `replay` puts its frames: a GIF, or a folder of PNG files.

use crate::diagnostic::Result;
use crate::output::{self, Existing, Pending, cannot_write};
use crate::source::{self, Sources};
use image::RgbImage;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub enum Frames {
    Gif(Gif),
    Folder(Folder),
}

impl Frames {
    pub fn new(path: &Path, count: u64, fps: f64, sources: &Sources) -> Result<Self> {
        match crate::format::extension(path).as_str() {
            "gif" => Gif::new(path, fps, sources).map(Self::Gif),
            "png" | "jpg" | "mp4" | "webm" | "mov" | "avi" | "mkv" | "webp" if !path.is_dir() => {
                Err(cannot_write(path, "frames go to a .gif or to a folder")
                    .advise("for a video, run ffmpeg on the folder"))
            }
            _ => Folder::new(path, count, sources).map(Self::Folder),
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

pub struct Gif {
    file: Pending,
    /// Encodes into memory, which is emptied into the file after each frame.
    encoder: Option<gif::Encoder<Vec<u8>>>,
    frame_centiseconds: f64,
    /// A frame is written when the next one shows how long it lasts. This has the time it began.
    waiting: Option<(RgbImage, u64)>,
    last_seconds: f64,
    /// Frames that take no time in the script, such as `pose` lines, still need some on screen.
    added_centiseconds: f64,
}

impl Gif {
    /// Browsers slow down any frame that is shorter.
    const SHORTEST_CENTISECONDS: u64 = 2;

    fn new(path: &Path, fps: f64, sources: &Sources) -> Result<Self> {
        let file = Pending::new(path, sources, Existing::Replace)?;
        Ok(Self {
            file,
            encoder: None,
            frame_centiseconds: 100.0 / fps,
            waiting: None,
            last_seconds: f64::NAN,
            added_centiseconds: 0.0,
        })
    }

    fn one_frame(&self) -> f64 {
        self.frame_centiseconds.max(Self::SHORTEST_CENTISECONDS as f64)
    }

    fn add(&mut self, picture: RgbImage, seconds: f64) -> Result<()> {
        if std::mem::replace(&mut self.last_seconds, seconds) == seconds {
            self.added_centiseconds += self.one_frame();
        }
        let now = (seconds * 100.0 + self.added_centiseconds).round() as u64;
        let began = match self.waiting.take() {
            Some((_, began)) if now < began + Self::SHORTEST_CENTISECONDS => began,
            Some((earlier, began)) => self.write(&earlier, now - began).map(|()| now)?,
            None => now,
        };
        self.waiting = Some((picture, began));
        Ok(())
    }

    fn write(&mut self, picture: &RgbImage, centiseconds: u64) -> Result<()> {
        let (width, height) = (picture.width() as u16, picture.height() as u16);
        let mut frame = gif::Frame::from_rgb_speed(width, height, picture, 20);
        frame.delay = centiseconds.try_into().unwrap_or(u16::MAX);
        self.file.fill(|out| {
            let mut encode = || {
                let encoder = match &mut self.encoder {
                    Some(encoder) => encoder,
                    empty => {
                        let encoder =
                            empty.insert(gif::Encoder::new(Vec::new(), width, height, &[])?);
                        encoder.set_repeat(gif::Repeat::Infinite)?;
                        encoder
                    }
                };
                encoder.write_frame(&frame).map(|()| std::mem::take(encoder.get_mut()))
            };
            out.write_all(&encode().map_err(std::io::Error::other)?)
        })
    }

    fn finish(mut self) -> Result<()> {
        if let Some((picture, _)) = self.waiting.take() {
            self.write(&picture, self.one_frame().round() as u64)?;
        }
        if let Some(encoder) = self.encoder {
            self.file
                .fill(|out| out.write_all(&encoder.into_inner().map_err(std::io::Error::other)?))?;
        }
        self.file.commit()
    }
}

/// Frames gather in a hidden folder, and move into place when all are there.
pub struct Folder {
    path: PathBuf,
    gathering: TempDir,
    written: u64,
    /// Frames of an earlier, longer run, which would play on after this one's end.
    stale: Vec<PathBuf>,
}

fn frame_name(index: u64) -> String {
    format!("{index:05}.png")
}

impl Folder {
    fn new(path: &Path, count: u64, sources: &Sources) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(cannot_write(path, "it is not a folder")
                .advise("name a folder, or a file that ends in .gif"));
        }
        let frames = |range| Iterator::map(range, |index| path.join(frame_name(index)));
        let stale: Vec<_> = frames(count..u64::MAX).take_while(|frame| frame.is_file()).collect();
        let settled = source::settled(path);
        let read_here =
            sources.paths().any(|read| source::folder_of(&source::settled(read)) == settled);
        for frame in
            frames(0..count + stale.len() as u64).filter(|frame| read_here || frame.exists())
        {
            output::check_destination(&frame, sources, Existing::Replace)?;
        }
        let nearest = settled.ancestors().find(|folder| folder.is_dir()).unwrap_or(&settled);
        let gathering = tempfile::Builder::new()
            .prefix(".worldwalk-")
            .tempdir_in(nearest)
            .map_err(|error| cannot_write(path, error.kind()))?;
        Ok(Self { path: path.into(), gathering, written: 0, stale })
    }

    fn add(&mut self, picture: &RgbImage) -> Result<()> {
        picture
            .save(self.gathering.path().join(frame_name(self.written)))
            .map_err(|error| cannot_write(&self.path, error))?;
        self.written += 1;
        Ok(())
    }

    fn finish(self) -> Result<()> {
        let mut names = (0..self.written).map(frame_name);
        fs::create_dir_all(&self.path)
            .and_then(|()| {
                names.try_for_each(|name| {
                    fs::rename(self.gathering.path().join(&name), self.path.join(&name))
                })
            })
            .and_then(|()| self.stale.iter().try_for_each(fs::remove_file))
            .map_err(|error| cannot_write(&self.path, error))
    }
}
