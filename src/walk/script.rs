//! Reads walk scripts, and plays them as frames.

use super::{Entry, Event, Mode, STEPS_A_SECOND, Walk};
use crate::base::Named;
use crate::base::camera::Pose;
use crate::base::diagnostic::{Diagnostic, Place, Report, Result, quoted};
use crate::base::geometry::{Vec3, array, rounded};
use crate::base::limits;
use crate::base::number::{coordinate, finite_float};
use crate::files::source::{self, Sources};
use crate::settings::{Action, Held, RETIRED_ACTION};
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Zone(String),
    /// A point on a floor.
    Spot(Vec3),
}

/// A line whose meaning depends on where the walk has got to.
#[derive(Clone, Debug)]
enum Errand {
    GoTo { goal: Goal, jumps: bool },
    Expect(String),
}

#[derive(Debug, Default)]
pub struct Script {
    entries: Vec<Entry>,
    /// Each errand comes with the number of entries before it.
    errands: Vec<(usize, Errand, Place)>,
    seconds: f64,
    steps: u64,
}

const EVENTS: [&str; 6] = ["look", "pose", "wheel", "mode", "goto", "expect"];

/// An error, and the word that it is about.
type Fault<'a> = (Diagnostic, &'a str);

fn bad<'a>(problem: &str, word: &'a str) -> Fault<'a> {
    (Diagnostic::error("bad-script", problem), word)
}

impl Script {
    pub fn load(path: &Path, sources: &mut Sources) -> Result<Self, Vec<Diagnostic>> {
        let (mut script, mut report) = (Self::default(), Report::default());
        let read = sources.open(path).and_then(|file| {
            source::for_each_line(path, file, |line, bytes| {
                let text = String::from_utf8_lossy(bytes);
                if let Err((error, word)) = script.add_line(&text, || Place::line(path, line)) {
                    let start = nom::Offset::offset(&*text, word);
                    report.add(error.at(Place::span(path, line, start..start + word.len())));
                }
                Ok(!report.is_full())
            })
        });
        if let Err(error) = read {
            report.add(error.at(Place::file(path)));
        } else if script.entries.is_empty() && script.errands.is_empty() && report.errors() == 0 {
            let error = Diagnostic::error("empty-script", "the script does nothing");
            report.add(error.advise("add a line such as `1.5 forward`").at(Place::file(path)));
        }
        source::quote(&mut report.diagnostics);
        if report.errors() == 0 { Ok(script) } else { Err(report.diagnostics) }
    }

    fn add_line<'a>(&mut self, line: &'a str, place: impl Fn() -> Place) -> Result<(), Fault<'a>> {
        let code = without_comment(line);
        let is_gap = |letter: char| {
            letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\x1a')
        };
        let words = code.split(is_gap).map(|word| word.trim_end_matches([',', ';']));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let Some((&first, rest)) = words.split_first() else { return Ok(()) };
        let usage = |form: &str| bad(&format!("this line should be `{form}`"), first);
        let numbers = || rest.iter().map(|word| number(word)).collect::<Result<Vec<_>, _>>();
        let event = match first.to_lowercase().as_str() {
            "look" => match numbers()?[..] {
                [yaw, pitch] => Event::Look { yaw, pitch },
                _ => return Err(usage("look yaw pitch")),
            },
            "pose" => match numbers()?[..] {
                [x, y, z, yaw, pitch @ -90.0..=90.0] => {
                    Event::Pose(Pose { eye: [x, y, z].into(), yaw, pitch })
                }
                [_, _, _, _, _] => return Err(bad("a pitch runs from -90 to 90", rest[4])),
                _ => return Err(usage("pose x y z yaw pitch")),
            },
            word @ ("goto" | "expect") => {
                let after = &code[nom::Offset::offset(code, first) + first.len()..];
                let errand = errand(word == "goto", after.trim_matches(is_gap), rest);
                let form = match word {
                    "goto" => "goto zone [jump]` or `goto x y z [jump]",
                    _ => "expect zone",
                };
                let errand = errand.ok_or_else(|| usage(form))?;
                self.errands.push((self.entries.len(), errand, place()));
                return Ok(());
            }
            RETIRED_ACTION => return Ok(()),
            "wheel" => match numbers()?[..] {
                [notches] => Event::Wheel(notches),
                _ => return Err(usage("wheel notches")),
            },
            "mode" => match rest {
                [name] if let Some(mode) = Mode::named(name) => Event::Mode(mode),
                _ => return Err(usage("mode walk|fly|orbit")),
            },
            _ if !first.starts_with(char::is_alphabetic) => return self.add_hold(first, rest),
            _ => match action(first, &EVENTS)? {
                action if action.is_held() => {
                    return Err(usage(&format!("seconds {}", action.name())));
                }
                action if rest.is_empty() => Event::Press(action),
                action => return Err(usage(action.name())),
            },
        };
        self.entries.push(Entry::Event(event));
        Ok(())
    }

    fn add_hold<'a>(&mut self, time: &'a str, names: &[&'a str]) -> Result<(), Fault<'a>> {
        let seconds = number(time)?;
        let names = names.iter().filter(|name| **name != RETIRED_ACTION);
        let actions = names.map(|name| action(name, &[])).collect::<Result<Vec<_>, _>>()?;
        if seconds < 0.0 {
            return Err(bad("a time cannot be negative", time));
        } else if self.seconds + seconds > limits::SCRIPT_SECONDS {
            return Err((Diagnostic::over_limit("the script is too long", "a day"), time));
        }
        let (held, pressed): (Vec<_>, Vec<_>) =
            actions.into_iter().partition(|action| action.is_held());
        self.entries.extend(pressed.into_iter().map(|action| Entry::Event(Event::Press(action))));
        self.seconds += seconds;
        let steps = (self.seconds * STEPS_A_SECOND).round() as u64 - self.steps;
        self.steps += steps;
        self.entries.push(Entry::Hold { steps, held: held.into_iter().collect() });
        Ok(())
    }

    /// Simulates the script, to turn each `goto` into keys and to try each `expect`. If one fails, the script ends
    /// there, and the error is returned.
    pub fn resolve(
        &mut self,
        walk: &Walk,
        go_to: impl Fn(&mut Walk, &Goal, bool) -> Result<Vec<Entry>>,
    ) -> Result<(), Vec<Diagnostic>> {
        let (mut walk, mut done, written) = (walk.clone(), 0, std::mem::take(&mut self.entries));
        let mut errands = std::mem::take(&mut self.errands).into_iter();
        let outcome = errands.try_for_each(|(before, errand, place)| {
            for &entry in &written[std::mem::replace(&mut done, before)..before] {
                match entry {
                    Entry::Hold { steps, held } => {
                        _ = walk.advance_to(walk.clock() + steps as f64, held)
                    }
                    Entry::Event(event) => walk.apply(event),
                }
                self.entries.push(entry);
            }
            let entries = match errand {
                Errand::GoTo { goal, jumps } => go_to(&mut walk, &goal, jumps),
                Errand::Expect(name) => expect(&walk, &name).map(|()| Vec::new()),
            };
            self.entries.extend(entries.map_err(|error| vec![error.at(place)])?);
            Ok(())
        });
        self.entries.extend(written[done..].iter().filter(|_| outcome.is_ok()));
        let steps = |entry: &Entry| if let Entry::Hold { steps, .. } = entry { *steps } else { 0 };
        self.steps = self.entries.iter().map(steps).sum();
        outcome.map_err(|mut errors: Vec<_>| {
            source::quote(&mut errors);
            errors
        })
    }

    /// Returns the advances, events and frames that playing consists of, in order.
    fn moments(&self, fps: f64) -> impl Iterator<Item = Moment> + '_ {
        let time_of = move |frame: u64| rounded(frame as f64 * STEPS_A_SECOND / fps, 6);
        let (mut entries, mut hold) = (self.entries.iter(), None);
        let (mut frame, mut now, mut shown, mut frame_owed) = (0, 0.0, false, false);
        std::iter::from_fn(move || {
            loop {
                if std::mem::take(&mut frame_owed) {
                    shown = true;
                    return Some(Moment::Frame);
                }
                if let Some((end, held)) = hold {
                    // A `pose` line's frame stands in for a regular one that falls at the same time.
                    frame += u64::from(shown && time_of(frame) == now);
                    (now, shown) = (time_of(frame).min(end), false);
                    frame_owed = now < end;
                    hold = hold.filter(|_| frame_owed);
                    return Some(Moment::Advance(now, held));
                }
                match entries.next() {
                    Some(&Entry::Hold { steps, held }) => {
                        hold = (steps > 0).then_some((now + steps as f64, held))
                    }
                    Some(&Entry::Event(event)) => {
                        (frame_owed, shown) = (matches!(event, Event::Pose(_)), false);
                        return Some(Moment::Event(event));
                    }
                    None if shown => return None,
                    None => frame_owed = true,
                }
            }
        })
    }

    /// Counts the frames, but no further than `most`.
    pub fn frame_count(&self, fps: f64, most: u64) -> u64 {
        let frames = self.moments(fps).filter(|moment| matches!(moment, Moment::Frame));
        frames.take(most as usize).count() as u64
    }

    /// Calls `observe` at each frame with `None`, and with each action that is pressed between
    /// frames. It also hears what fraction of the script is done.
    pub fn play<E>(
        &self,
        walk: &mut Walk,
        fps: f64,
        mut observe: impl FnMut(&Walk, Option<Action>, f64) -> Result<(), E>,
    ) -> Result<(), E> {
        let all_events =
            self.entries.iter().filter(|entry| matches!(entry, Entry::Event(_))).count() as u64;
        let mut events = 0.0;
        for moment in self.moments(fps) {
            let done = (walk.clock() + events) / (self.steps + all_events) as f64;
            match moment {
                Moment::Advance(clock, held) => _ = walk.advance_to(clock, held),
                Moment::Frame => observe(walk, None, done)?,
                Moment::Event(event) => {
                    walk.apply(event);
                    events += 1.0;
                    if let Event::Press(action) = event {
                        observe(walk, Some(action), done)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Strips a comment from a line. A name in double quotes may hold `#` and `//`.
fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let mut letters = line.char_indices();
    let end = letters.find(|&(at, letter)| {
        is_quoted ^= letter == '"';
        !is_quoted && (letter == '#' || line[at..].starts_with("//"))
    });
    &line[..end.map_or(line.len(), |(at, _)| at)]
}

/// Parses a `goto` or an `expect`. `text` is all that follows the keyword, and `words` is that text split up.
fn errand(is_goto: bool, text: &str, words: &[&str]) -> Option<Errand> {
    let jumps = is_goto && words.len() > 1 && words.last()?.eq_ignore_ascii_case("jump");
    let text =
        if jumps { text[..text.to_ascii_lowercase().rfind("jump")?].trim_end() } else { text };
    let numbers = text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).map(number);
    let name = text.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(text);
    let goal = match numbers.collect::<Result<Vec<_>, _>>().as_deref() {
        _ if name.is_empty() => return None,
        _ if !is_goto => return Some(Errand::Expect(name.into())),
        Ok(&[x, y, z]) => Goal::Spot(Vec3::new(x, y, z)),
        Ok([_, _, ..]) => return None,
        _ => Goal::Zone(name.into()),
    };
    Some(Errand::GoTo { goal, jumps })
}

fn expect(walk: &Walk, name: &str) -> Result<()> {
    let (zone, feet) = (walk.building.places().zone_named(name)?, walk.body().feet);
    if walk.build().stands_in(zone, feet) {
        return Ok(());
    }
    let [x, y, z] = array(feet).map(|at| rounded(at, 3));
    let other = walk.zone().map(|zone| format!(", in {}", quoted(&zone.name))).unwrap_or_default();
    let problem = format!("the feet are not in {}: they are at {x},{y},{z}{other}", quoted(name));
    Err(Diagnostic::error("unexpected-place", problem))
}

enum Moment {
    Advance(f64, Held),
    Event(Event),
    Frame,
}

fn number(word: &str) -> Result<f64, Fault<'_>> {
    finite_float(word.replace('\u{2212}', "-").as_bytes())
        .and_then(coordinate)
        .map_err(|error| (error, word))
}

fn action<'a>(word: &'a str, other_words: &[&str]) -> Result<Action, Fault<'a>> {
    Action::named(word).ok_or_else(|| {
        let valid =
            Action::ALL.iter().map(|action| action.name()).chain(other_words.iter().copied());
        let error =
            Diagnostic::error("unknown-action", format!("{} is not an action", quoted(word)));
        let error = match word {
            "wait" | "pause" | "sleep" => error.advise("a time alone on a line waits"),
            _ if EVENTS.contains(&word) => {
                error.advise("it takes no time, so give it a line of its own")
            }
            _ => error.suggest(word, valid),
        };
        (error, word)
    })
}
