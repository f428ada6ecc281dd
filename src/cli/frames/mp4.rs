//! Frames as an H.264 film, which `ffmpeg` encodes.

use crate::base::diagnostic::{Diagnostic, Result, printable};
use crate::files::output::interrupt::Temporary;
use crate::files::output::{Existing, Pending, cannot_write};
use crate::files::source::{self, Sources};
use image::RgbImage;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Phones decode H.264 up to level 5.1. That has this many pixels in a frame, on a side and in a second.
const MOST_PIXELS: f64 = 3840.0 * 2160.0;
const LONGEST_SIDE: f64 = 4096.0;
const MOST_PIXELS_A_SECOND: f64 = 30.0 * MOST_PIXELS;
const MOST_FPS: f64 = 60.0;
/// x264's constant rate factor. Less is finer.
const QUALITY: &str = "20";
/// x264's usual effort takes more than twice as long, on the cores that also draw the frames.
const EFFORT: &str = "veryfast";
/// The bit rate for encoders with no rate factor, such as OpenH264. x264 ignores it.
const BITS_A_PIXEL: f64 = 0.3;
const FEWEST_BITS_A_SECOND: f64 = 500_000.0;
/// Newer versions take these from the frames, and ignore options for them.
const COLOR_TAGS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709";

pub struct Mp4 {
    path: PathBuf,
    file: Pending,
    ffmpeg: Child,
    /// ffmpeg writes here, so that nothing is left even if it outlives an interruption.
    scratch: Temporary,
}

/// The filters and the bit rate. The film has even sides, since colour is stored for each two pixels by two.
fn picture_options(size: [u32; 2], fps: f64) -> [String; 4] {
    let [width, height] = size.map(f64::from);
    let scale = (MOST_PIXELS / (width * height)).sqrt().min(LONGEST_SIDE / width.max(height));
    let [width, height] =
        [width, height].map(|side| (side * scale.min(1.0) / 2.0).floor().max(1.0) * 2.0);
    let fastest = MOST_FPS.min((MOST_PIXELS_A_SECOND / (width * height)).floor());
    let slowed =
        if fps > fastest { format!("fps={fastest}:eof_action=pass,") } else { String::new() };
    let scaled = format!("scale={width}:{height}:out_color_matrix=bt709,setsar=1,format=yuv420p");
    let bits = (BITS_A_PIXEL * width * height * fps.min(fastest)).max(FEWEST_BITS_A_SECOND);
    ["-vf".into(), format!("{slowed}{scaled},{COLOR_TAGS}"), "-b:v".into(), format!("{bits:.0}")]
}

impl Mp4 {
    pub fn new(path: &Path, size: [u32; 2], fps: f64, sources: &Sources) -> Result<Self> {
        let file = Pending::new(path, sources, Existing::Replace)?;
        let unwritable = |error: io::Error| cannot_write(path, error.kind());
        let program = which::which("ffmpeg").map_err(|_| {
            Diagnostic::error("no-ffmpeg", "an MP4 needs the program `ffmpeg`, which is not on the path")
                .advise("install it: `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`")
        })?;
        let ((), scratch) = Temporary::beside(&source::settled(path), |name| fs::create_dir(name))
            .map_err(unwritable)?;
        let ffmpeg = Command::new(std::path::absolute(program).map_err(unwritable)?)
            .args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24"])
            .args(["-video_size", &format!("{}x{}", size[0], size[1])])
            .args(["-framerate", &fps.to_string(), "-i", "pipe:0"])
            .args(picture_options(size, fps))
            .args(["-c:v", "h264", "-preset", EFFORT, "-crf", QUALITY, "-movflags", "+faststart"])
            .args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"])
            .arg("film.mp4")
            .current_dir(scratch.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(scratch.path().join("log")).map_err(unwritable)?)
            .spawn()
            .map_err(|error| cannot_write(path, format!("ffmpeg did not start: {error}")))?;
        Ok(Self { path: path.into(), file, ffmpeg, scratch })
    }

    pub fn add(&mut self, picture: &RgbImage) -> Result<()> {
        let written = self.ffmpeg.stdin.as_mut().map_or(Ok(()), |frames| frames.write_all(picture));
        written.or_else(|error| self.wait().and(Err(cannot_write(&self.path, error))))
    }

    /// Closes ffmpeg's input, and waits for it to end.
    fn wait(&mut self) -> Result<()> {
        let status = self.ffmpeg.wait().map_err(|error| cannot_write(&self.path, error))?;
        if status.success() {
            return Ok(());
        }
        Err(self.failure(&status.to_string()))
    }

    /// Describes a failure in ffmpeg's own words, if it left any.
    fn failure(&self, otherwise: &str) -> Diagnostic {
        let log = fs::read(self.scratch.path().join("log")).unwrap_or_default();
        let cause = printable(String::from_utf8_lossy(&log).lines().next().unwrap_or(otherwise));
        cannot_write(&self.path, format!("ffmpeg failed: {cause}"))
    }

    pub fn finish(mut self) -> Result<()> {
        self.wait()?;
        let film = self.scratch.path().join("film.mp4");
        // ffmpeg reports success even if the disk refused the end of the film.
        if !File::open(&film).and_then(is_whole).unwrap_or(false) {
            return Err(self.failure("the film that it wrote is not whole"));
        }
        self.file.fill(|out| io::copy(&mut File::open(film)?, out).map(drop))?;
        self.file.commit()
    }
}

/// Whether the boxes of an MP4 fill it exactly, with the index before the frames.
fn is_whole(mut film: File) -> io::Result<bool> {
    let (length, mut at, mut kinds) = (film.metadata()?.len(), 0u64, Vec::new());
    while at < length {
        let (mut size, mut kind, mut long_size) = ([0; 4], [0; 4], [0; 8]);
        film.seek(SeekFrom::Start(at))?;
        film.read_exact(&mut size)?;
        film.read_exact(&mut kind)?;
        let size = match u32::from_be_bytes(size) {
            1 => film.read_exact(&mut long_size).map(|()| u64::from_be_bytes(long_size))?,
            size => size.into(),
        };
        if size == 0 {
            return Ok(false);
        }
        at = at.saturating_add(size);
        kinds.extend([b"moov", b"mdat"].contains(&&kind).then_some(kind));
    }
    Ok(at == length && kinds == [*b"moov", *b"mdat"])
}
