//! What the overlay says.

use super::inspect::length;
use super::overlay::{AMBER, Panel, RED};
use super::tape::Tape;
use crate::base::Named;
use crate::base::camera::wrapped;
use crate::base::diagnostic::{Diagnostic, counted};
use crate::base::geometry::array;
use crate::settings::{Action, Settings};
use crate::walk::{Mode, Walk};
use egui::Align2;
use std::time::{Duration, Instant};

pub const OPEN_KEYS: &str = if cfg!(target_os = "macos") { "Cmd+O" } else { "Ctrl+O" };
const LONG_READ: Duration = Duration::from_secs(7);

/// Messages that go away by themselves.
#[derive(Default)]
pub struct Notices {
    note: Option<(String, Instant)>,
    warnings: Option<(Vec<Diagnostic>, Instant)>,
    announcement: Option<(String, Instant)>,
}

impl Notices {
    pub fn note(&mut self, text: String) {
        let reading_time = Duration::from_millis(1200 + 55 * text.len().min(120) as u64);
        self.note = Some((text, Instant::now() + reading_time));
    }

    pub fn warn(&mut self, warnings: Vec<Diagnostic>) {
        self.warnings = (!warnings.is_empty()).then(|| (warnings, Instant::now() + LONG_READ));
    }

    /// Like a note, but at the top and for longer.
    pub fn announce(&mut self, text: String) {
        self.announcement = Some((text, Instant::now() + LONG_READ));
    }

    pub fn withdraw(&mut self) {
        self.announcement = None;
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.note
            .iter()
            .chain(&self.announcement)
            .map(|note| note.1)
            .chain(self.warnings.iter().map(|warnings| warnings.1))
            .min()
    }

    /// Returns whether anything went.
    pub fn expire(&mut self) -> bool {
        let now = Instant::now();
        self.note.take_if(|note| note.1 <= now).is_some()
            | self.announcement.take_if(|note| note.1 <= now).is_some()
            | self.warnings.take_if(|warnings| warnings.1 <= now).is_some()
    }

    pub fn panels(&self) -> impl Iterator<Item = Panel> {
        let note = self.note.as_ref().map(|(text, _)| Panel::text(Align2::CENTER_BOTTOM, text));
        let warnings = self.warnings.as_ref().map(|(warnings, _)| {
            let (notes, faults): (Vec<_>, Vec<_>) = warnings.iter().partition(|one| one.is_note());
            let kinds = [(faults.len(), "warning"), (notes.len(), "note")]
                .into_iter()
                .filter(|kind| kind.0 > 0);
            let title = kinds
                .map(|(count, noun)| counted(count as u64, noun))
                .collect::<Vec<_>>()
                .join(" and ");
            Panel::table(Align2::LEFT_TOP, faults.into_iter().chain(notes).take(3).map(brief))
                .titled(title, AMBER)
        });
        let corner = if warnings.is_some() { Align2::RIGHT_TOP } else { Align2::CENTER_TOP };
        let announcement = self.announcement.as_ref().map(|(text, _)| Panel::text(corner, text));
        warnings.into_iter().chain(announcement).chain(note)
    }
}

/// The keys of an action as a keyboard labels them.
pub fn keys(settings: &Settings, action: Action) -> String {
    let label = |key| match format!("{key:?}").as_str() {
        "ShiftLeft" | "ShiftRight" => "Shift".into(),
        "Escape" => "Esc".into(),
        "Period" => ".".into(),
        "Comma" => ",".into(),
        "BracketLeft" => "[".into(),
        "BracketRight" => "]".into(),
        name => ["Key", "Digit", "Arrow"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name)
            .replace("Page", "Page "),
    };
    let mut labels: Vec<String> = settings.keys_of(action).map(label).collect();
    labels.dedup();
    if labels.is_empty() { "(no key)".into() } else { labels.join(", ") }
}

pub fn welcome(settings: &Settings, mode: Mode) -> String {
    let moves = [Action::Forward, Action::Back, Action::TurnLeft, Action::TurnRight]
        .map(|action| keys(settings, action));
    let usual = moves
        .iter()
        .zip(["Up", "Down", "Left", "Right"])
        .all(|(keys, arrow)| keys.starts_with(arrow));
    let moves = if usual { "Arrow keys".into() } else { moves.join(" / ") };
    format!(
        "{moves} to {}   ·   Click to look around   ·   {OPEN_KEYS} to open   ·   {} for help",
        mode.name(),
        keys(settings, Action::Help)
    )
}

pub fn help(settings: &Settings) -> Panel {
    let mouse = [
        ["Click", "Look with the mouse"],
        ["Double click", "Walk there"],
        ["Wheel", "Speed, or orbit distance"],
        [OPEN_KEYS, "Open a file, or drop one"],
    ]
    .map(|row| row.map(String::from));
    let row = |&action: &Action| [keys(settings, action), action.meaning().into()];
    let (moving, tools) =
        Action::ALL[..Action::View1 as usize].split_at(Action::Restart as usize + 1);
    let views = [Action::View1, Action::View9].map(|action| keys(settings, action)).join(" to ");
    let moving = moving.iter().map(row).chain([[views, Action::View1.meaning().into()]]);
    let all: Vec<_> = moving.chain(mouse).chain(tools.iter().map(row)).collect();
    let (left, right) = all.split_at(all.len().div_ceil(2));
    let right = right.iter().cloned().chain([Default::default()]);
    let rows = left.iter().cloned().zip(right).map(|([a, b], [c, d])| [a, b, c, d]);
    Panel {
        footer: Some("Keys can be changed in worldwalk.toml".into()),
        ..Panel::table(Align2::CENTER_CENTER, rows).titled("Keys", AMBER)
    }
}

/// `next` says what happens now, or what to do.
pub fn errors(errors: &[Diagnostic], next: &str) -> Option<Panel> {
    const MOST_OTHERS: usize = 4;
    let mut errors = errors.iter().filter(|error| error.is_error());
    let first = errors.next()?.render(false);
    let (title, details) = first.split_once('\n').unwrap_or((&first, ""));
    let mut panel = Panel::text(Align2::LEFT_TOP, details).titled(title, RED);
    panel.rows.extend(errors.by_ref().take(MOST_OTHERS).map(|error| vec![brief(error).join("  ")]));
    let unshown = Some(errors.count() as u64).filter(|&count| count > 0);
    panel.rows.extend(unshown.map(|count| vec![format!("and {}", counted(count, "more error"))]));
    Some(Panel { footer: Some(next.into()), ..panel })
}

fn brief(message: &Diagnostic) -> [String; 2] {
    [message.place.as_ref().map(ToString::to_string).unwrap_or_default(), message.problem.clone()]
}

pub fn fitted(note: &Diagnostic, settings: &Settings) -> String {
    let [unit, axis] = [Action::NextUnit, Action::NextAxis].map(|action| keys(settings, action));
    format!(
        "{}.\n{unit} tries the next unit, and {axis} the next axis.",
        note.problem.replacen('o', "O", 1)
    )
}

pub fn stats(walk: &Walk, frame_time: Duration, triangles: u64) -> Panel {
    let pose = walk.pose();
    let rows = [
        ("frame", format!("{:.1} ms", frame_time.as_secs_f64() * 1000.0)),
        (
            "drawn",
            format!(
                "{} of {}",
                indicatif::HumanCount(triangles),
                counted(walk.scene.world.triangle_count(), "triangle")
            ),
        ),
        ("eye", array(pose.eye).map(length).join("  ")),
        ("view", format!("yaw {:.1}  pitch {:.1}", wrapped(pose.yaw), pose.pitch)),
        (
            "mode",
            format!(
                "{} at {} units a second",
                walk.mode().name(),
                crate::base::geometry::rounded(walk.speed(), 3)
            ),
        ),
    ];
    Panel::table(Align2::RIGHT_TOP, rows.map(|(label, value)| [label.into(), value]))
}

pub fn inspection(rows: Option<Vec<[String; 2]>>, tape: &Tape, settings: &Settings) -> Panel {
    let measure = if tape.is_measuring() { "second point" } else { "measure" };
    let offers = [
        (Action::Edit, "edit"),
        (Action::Measure, measure),
        (Action::LockAxis, if tape.is_locked { "free the axis" } else { "lock an axis" }),
        (Action::Hide, "hide"),
        (Action::Inspect, "close"),
    ];
    let footer =
        Some(offers.map(|(action, what)| format!("{} {what}", keys(settings, action))).join("   "));
    Panel {
        footer,
        ..rows.map_or(Panel::text(Align2::LEFT_BOTTOM, "Nothing under the crosshair"), |rows| {
            Panel::table(Align2::LEFT_BOTTOM, rows)
        })
    }
}
