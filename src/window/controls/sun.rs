//! The menu that sets the date and time, or the sun itself in a world that has no site.

use crate::settings::{OrAuto, SunChoice};
use crate::window::viewer::Viewer;
use crate::world::{Almanac, LightKind, SunAngles, When};
use egui::{Slider, Ui};
use jiff::civil::Time;

/// In points.
const SLIDER_WIDTH: f32 = 200.0;
/// In minutes.
const CLOCK_STEP: i16 = 5;

pub fn show(ui: &mut Ui, viewer: &mut Viewer) {
    let (Some(visit), style) = (&viewer.visit, &mut viewer.style) else { return };
    let world = &visit.walk.scene.world;
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    let chosen = match Almanac::of(&world.environment.site) {
        Ok(_) => date(ui, style.date().unwrap_or(When::USUAL)).map(SunChoice::Date),
        Err(_) => {
            angles(ui, style.sun_in(world).unwrap_or(SunAngles::USUAL)).map(SunChoice::Angles)
        }
    };
    if chosen.is_some() {
        (style.sun, style.render.light) = (chosen, OrAuto::Chosen(LightKind::Real));
    }
    if ui
        .add_enabled(style.sun.is_some(), egui::Button::new("Back to the world's own sun"))
        .clicked()
    {
        style.sun = None;
    }
}

/// Returns whether it was moved.
fn row(ui: &mut Ui, slider: Slider, reading: String) -> bool {
    ui.horizontal(|ui| (ui.add(slider.show_value(false)).changed(), ui.label(reading)).0).inner
}

fn date(ui: &mut Ui, when: When) -> Option<When> {
    let mut day = when.day.day_of_year();
    let mut steps =
        when.time.map_or(12 * 60, |it| i16::from(it.hour()) * 60 + i16::from(it.minute()))
            / CLOCK_STEP;
    let clock = |steps: i16| {
        Time::new((steps * CLOCK_STEP / 60) as i8, (steps * CLOCK_STEP % 60) as i8, 0, 0).ok()
    };
    let readings =
        [when.day.strftime("%-d %B").to_string(), clock(steps)?.strftime("%H:%M").to_string()];
    let [day_reading, time_reading] = readings;
    let is_moved = row(ui, Slider::new(&mut day, 1..=when.day.days_in_year()), day_reading)
        | row(ui, Slider::new(&mut steps, 0..=24 * 60 / CLOCK_STEP - 1), time_reading);
    is_moved.then_some(When {
        day: when.day.with().day_of_year(day).build().ok()?,
        time: clock(steps),
        ..when
    })
}

fn angles(ui: &mut Ui, SunAngles { yaw, height }: SunAngles) -> Option<SunAngles> {
    let mut sun =
        SunAngles { yaw: yaw.rem_euclid(360.0).round(), height: height.clamp(0.0, 90.0).round() };
    let is_moved =
        row(ui, Slider::new(&mut sun.yaw, 0.0..=360.0).integer(), format!("Yaw {yaw:.0}°"))
            | row(
                ui,
                Slider::new(&mut sun.height, 0.0..=90.0).integer(),
                format!("Height {height:.0}°"),
            );
    ui.weak("A date needs a site: give --site LAT,LON.");
    is_moved.then_some(sun)
}
