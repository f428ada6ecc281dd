//! Frames as a GIF that plays in real time.

use crate::base::diagnostic::Result;
use crate::files::output::{Existing, Pending};
use crate::files::source::Sources;
use image::RgbImage;
use std::path::Path;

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

    pub fn new(path: &Path, fps: f64, sources: &Sources) -> Result<Self> {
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

    pub fn add(&mut self, picture: RgbImage, seconds: f64) -> Result<()> {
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

    pub fn finish(mut self) -> Result<()> {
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
