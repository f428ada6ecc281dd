//! What the overlay says.

use super::overlay::Panel;
use super::theme::{AMBER, RED};
use crate::base::Named;
use crate::base::camera::wrapped;
use crate::base::diagnostic::{Diagnostic, counted, counts};
use crate::base::geometry::{array, rounded};
use crate::files::output::tell;
use crate::settings::{Action, Settings};
use crate::walk::{Mode, Walk};
use egui::Align2;
use std::time::{Duration, Instant};

pub const OPEN_KEYS: &str = if cfg!(target_os = "macos") { "Cmd+O" } else { "Ctrl+O" };
const LONG_READ: Duration = Duration::from_secs(7);

/// All that the overlay says apart from the tools. A message with a time goes away at that time.
#[derive(Default)]
pub struct Notices {
    pub shows_help: bool,
    pub shows_stats: bool,
    pub world_errors: Vec<Diagnostic>,
    pub settings_errors: Vec<Diagnostic>,
    note: Option<(String, Instant)>,
    warnings: Option<(Vec<Diagnostic>, Instant)>,
    announcement: Option<(String, Instant)>,
    /// What was last said about the unit and axis, so that a save does not say it again.
    fit: Option<Diagnostic>,
}

impl Notices {
    pub fn note(&mut self, text: impl Into<String>) {
        let text = text.into();
        let reading_time = Duration::from_millis(1200 + 55 * text.len().min(120) as u64);
        self.note = Some((text, Instant::now() + reading_time));
    }

    pub fn extend(&mut self, note: Option<impl Into<String>>) {
        note.into_iter().for_each(|text| self.note(text));
    }

    pub fn forget_world(&mut self) {
        (self.note, self.warnings, self.announcement, self.fit) = Default::default();
    }

    /// Shows warnings, and prints them to the terminal too.
    pub fn warn(&mut self, warnings: Vec<Diagnostic>) {
        tell(&warnings);
        self.warnings = (!warnings.is_empty()).then(|| (warnings, Instant::now() + LONG_READ));
    }

    /// The same, but none leave those that are shown alone.
    pub fn add_warnings(&mut self, warnings: Vec<Diagnostic>) {
        if !warnings.is_empty() {
            self.warn(warnings);
        }
    }

    /// Like a note, but at the top and for longer.
    pub fn announce(&mut self, text: String) {
        self.announcement = Some((text, Instant::now() + LONG_READ));
    }

    pub fn announce_fit(&mut self, note: Diagnostic, settings: &Settings) {
        if self.fit.replace(note.clone()).as_ref() != Some(&note) {
            let [unit, axis] = [Action::NextUnit, Action::NextAxis].map(|it| keys(settings, it));
            let news = note.problem.replacen('o', "O", 1);
            self.announce(format!(
                "{news}.\n{unit} tries the next unit, and {axis} the next axis."
            ));
            tell(&[note]);
        }
    }

    /// Takes away the help and the greeting, which tell of clicks as they are with no tool.
    pub fn make_way(&mut self) {
        (self.note, self.shows_help) = (None, false);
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

    pub fn errors(&self, has_world: bool) -> impl Iterator<Item = Panel> {
        let next = match has_world {
            true => "The last good version stays until this is mended.".into(),
            false => format!("Waiting for this to be mended. {OPEN_KEYS} opens another file."),
        };
        [&self.world_errors, &self.settings_errors]
            .into_iter()
            .flat_map(move |it| errors(it, &next))
    }

    pub fn panels(&self, settings: &Settings) -> Vec<Panel> {
        if self.shows_help {
            return vec![help(settings)];
        }
        let note = self.note.as_ref().map(|(text, _)| Panel::text(Align2::CENTER_BOTTOM, text));
        let warnings = self.warnings.as_ref().map(|(warnings, _)| {
            let (notes, faults): (Vec<_>, Vec<_>) = warnings.iter().partition(|one| one.is_note());
            let title = counts([(faults.len() as u64, "warning"), (notes.len() as u64, "note")]);
            Panel::table(Align2::LEFT_TOP, faults.into_iter().chain(notes).take(3).map(brief))
                .titled(title.join(" and "), AMBER)
        });
        let corner = if warnings.is_some() { Align2::RIGHT_TOP } else { Align2::CENTER_TOP };
        let announcement = self.announcement.as_ref().map(|(text, _)| Panel::text(corner, text));
        warnings.into_iter().chain(announcement).chain(note).collect()
    }
}

/// The keys of an action as a keyboard labels them.
pub fn keys(settings: &Settings, action: Action) -> String {
    let label = |key| match format!("{key:?}").as_str() {
        "ShiftLeft" | "ShiftRight" => "Shift".into(),
        "Escape" => "Esc".into(),
        "Period" => ".".into(),
        "Slash" => "/".into(),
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

fn help(settings: &Settings) -> Panel {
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

pub fn stats(walk: &Walk, frame_time: Duration, triangles: u64) -> Panel {
    let pose = walk.pose();
    let total = counted(walk.scene.world.triangle_count(), "triangle");
    let rows = [
        ("frame", format!("{:.1} ms", frame_time.as_secs_f64() * 1000.0)),
        ("drawn", format!("{} of {total}", indicatif::HumanCount(triangles))),
        ("eye", array(pose.eye).map(length).join("  ")),
        ("view", format!("yaw {:.1}  pitch {:.1}", wrapped(pose.yaw), pose.pitch)),
        ("mode", format!("{} at {} units a second", walk.mode().name(), rounded(walk.speed(), 3))),
    ];
    Panel::table(Align2::RIGHT_TOP, rows.map(|(label, value)| [label.into(), value]))
}

pub fn length(value: f64) -> String {
    format!("{:.3}", rounded(value, 3))
}
