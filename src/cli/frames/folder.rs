//! Frames as numbered PNG files. They gather in a hidden folder, and move when all are there.
//!
//! Each ends in a signature of its name and contents. That is how a later run knows which files it
//! may replace or delete: one that was edited or renamed since is somebody's work.

use crate::base::diagnostic::{Diagnostic, Result, counted, shown_path};
use crate::files::output::interrupt::{self, Temporary};
use crate::files::output::pictures::{png, png_chunk};
use crate::files::output::{self, Existing, cannot_write, tell};
use crate::files::source::{self, Sources};
use image::RgbImage;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// The empty `IEND` chunk that closes every PNG.
const PNG_END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

pub struct Folder {
    path: PathBuf,
    sources: Sources,
    strangers: Existing,
    gathering: Temporary,
    written: u64,
}

fn frame_name(index: u64) -> String {
    format!("{index:05}.png")
}

/// A text chunk and the end of the file, to follow the rest of a frame's PNG.
fn signature(index: u64, rest: &[u8]) -> Vec<u8> {
    let text = format!("Software\0worldwalk replay, frame {index}, {:08x}", crc32fast::hash(rest));
    [&png_chunk(b"tEXt", text.as_bytes()), PNG_END].concat()
}

fn is_signed(path: &Path, index: u64) -> bool {
    let is_plain_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
    is_plain_file
        && fs::read(path).is_ok_and(|bytes| {
            let (rest, end) =
                bytes.split_at(bytes.len().saturating_sub(signature(index, &[]).len()));
            end == signature(index, rest)
        })
}

impl Folder {
    pub fn new(path: &Path, count: u64, sources: &Sources, strangers: Existing) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(cannot_write(path, "it is not a folder")
                .advise("name a folder, or a file that ends in .mp4 or .gif"));
        }
        let settled = source::settled(path);
        let nearest = settled.ancestors().find(|folder| folder.is_dir()).unwrap_or(&settled);
        let ((), gathering) =
            Temporary::beside(&nearest.join(frame_name(0)), |name| fs::create_dir(name))
                .map_err(|error| cannot_write(path, error.kind()))?;
        let folder =
            Self { path: path.into(), sources: sources.clone(), strangers, gathering, written: 0 };
        folder.check_way_is_clear(count)?;
        Ok(folder)
    }

    fn frame(&self, index: u64) -> PathBuf {
        self.path.join(frame_name(index))
    }

    /// The numbers of the files that are named as frames are, in order.
    fn numbers_present(&self) -> Vec<u64> {
        let number = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?.to_lowercase();
            name.strip_suffix(".png")?.parse().ok().filter(|&index| frame_name(index) == name)
        };
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let mut numbers: Vec<u64> = entries.filter_map(number).collect();
        numbers.retain(|&index| self.frame(index).symlink_metadata().is_ok());
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn check_way_is_clear(&self, count: u64) -> Result<()> {
        let settled = source::settled(&self.path);
        let is_read_here =
            self.sources.paths().any(|read| source::folder_of(&source::settled(read)) == settled);
        let mut present = self.numbers_present();
        present.retain(|&index| index < count);
        for index in if is_read_here { (0..count).collect() } else { present.clone() } {
            if self.path.exists() {
                output::check_destination(&self.frame(index), &self.sources, Existing::Replace)?;
            }
        }
        present.retain(|&index| {
            self.strangers == Existing::Keep && !is_signed(&self.frame(index), index)
        });
        let Some(names) = self.describe(&present) else { return Ok(()) };
        Err(Diagnostic::error("file-exists", format!("{names} would be replaced"))
            .advise("`replay` replaces only frames that it can tell it made")
            .advise("choose another folder, or add --force"))
    }

    fn describe(&self, numbers: &[u64]) -> Option<String> {
        let name = |&index: &u64| format!("`{}`", shown_path(&self.frame(index)));
        let (first, last) = (name(numbers.first()?), name(numbers.last()?));
        Some(match numbers.len() {
            1 => first,
            count => format!("{}, from {first} to {last},", counted(count as u64, "file")),
        })
    }

    pub fn add(&mut self, picture: &RgbImage) -> Result<()> {
        let mut png = png(picture).map_err(|error| cannot_write(&self.path, error))?;
        png.truncate(png.len() - PNG_END.len());
        png.extend(signature(self.written, &png));
        let _whole = interrupt::hold_off();
        fs::write(self.gathering.path().join(frame_name(self.written)), png)
            .map_err(|error| cannot_write(&self.path, error))?;
        self.written += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        // Files may have appeared during a long run.
        self.check_way_is_clear(self.written)?;
        let may_delete = |&index: &u64| {
            let frame = self.frame(index);
            is_signed(&frame, index)
                && output::check_destination(&frame, &self.sources, Existing::Replace).is_ok()
        };
        let past_the_end = self.numbers_present().into_iter().filter(|&at| at >= self.written);
        let (stale, kept): (Vec<u64>, Vec<u64>) = past_the_end.partition(may_delete);
        self.move_into_place(&stale).map_err(|error| cannot_write(&self.path, error))?;
        if let Some(names) = self.describe(&kept) {
            let problem = format!("{names} will stay after the last frame");
            tell(&[Diagnostic::warning("frames-left", problem)
                .advise("`replay` deletes only writable frames that it can tell it made")]);
        }
        Ok(())
    }

    fn move_into_place(&self, stale: &[u64]) -> io::Result<()> {
        let _together = interrupt::hold_off();
        fs::create_dir_all(&self.path)?;
        for index in 0..self.written {
            fs::rename(self.gathering.path().join(frame_name(index)), self.frame(index))?;
        }
        stale.iter().try_for_each(|&index| fs::remove_file(self.frame(index)))
    }
}
