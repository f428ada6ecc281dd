//! Daylight factors and hours of sun, against answers that are worked out here.

use super::{ROOM, WINDOW, ZONE, mean, points, study};
use crate::sun::{days, toward_sun};
use crate::support::*;
use std::f64::consts::PI;

const BLACK: &str = "--set daylight.floors=0 --set daylight.walls=0 --set daylight.ceilings=0";
/// The same room, with walls of no thickness to speak of.
const THIN: &str = "EYE 1.6\nBOX -0.001 -0.2 -0.001 4.001 2.501 3.001\nCUT 0 0 0 4 2.5 3\n";

/// The overcast sky's share, in percent, through a rectangle. `place` maps the unit square onto it, `axis` is its normal,
/// and `passes` gives its transmittance at a cosine.
fn sky_through(
    from: [f64; 5],
    area: f64,
    axis: usize,
    place: impl Fn(f64, f64) -> [f64; 3],
    passes: impl Fn(f64) -> f64,
) -> f64 {
    let cell = |index: i32| {
        let at =
            place((f64::from(index % 100) + 0.5) / 100.0, (f64::from(index / 100) + 0.5) / 100.0);
        let way = [0, 1, 2].map(|axis| at[axis] - from[axis]);
        let distance = way[0].hypot(way[1]).hypot(way[2]);
        let (up, across) = (way[1] / distance, way[axis].abs() / distance);
        (1.0 + 2.0 * up) / 3.0 * up * across * passes(across) * area / 1e4 / distance.powi(2)
    };
    // Open ground gets 7π/9 of the zenith's radiance.
    100.0 * (0..10_000).map(cell).sum::<f64>() / (7.0 * PI / 9.0)
}

/// Holds the mean to 1.5%, and the points on average to 4% of it.
#[track_caller]
fn assert_factors(found: &[[f64; 5]], truth: impl Fn([f64; 5]) -> f64) {
    let wanted: Vec<f64> = found.iter().map(|&point| truth(point)).collect();
    let errors = || found.iter().zip(&wanted).map(|(point, wanted)| point[3] - wanted);
    let total: f64 = wanted.iter().sum();
    let [bias, scatter] =
        [errors().sum::<f64>().abs() / total, errors().map(f64::abs).sum::<f64>() / total];
    assert!(found.len() == 35 && bias < 0.015 && scatter < 0.04, "{bias} {scatter}");
}

#[test]
fn a_black_room_gets_the_sky_that_its_roof_light_or_its_window_shows() {
    let lit = points(&study(&format!("{THIN}CUT 1 2 0.5 2.5 3 1.5\n{ZONE}"), BLACK));
    assert_factors(&lit, |at| {
        sky_through(at, 1.5, 1, |u, v| [1.0 + 1.5 * u, 2.5, 0.5 + v], |_| 1.0)
    });
    let lit = points(&study(&format!("{THIN}{WINDOW}{ZONE}"), BLACK));
    assert_factors(&lit, |at| {
        sky_through(at, 2.4, 2, |u, v| [1.0 + 2.0 * u, 1.0 + 1.2 * v, 3.0], |_| 1.0)
    });
    let open = study(&format!("EYE 1.6\nBOX -9 -1 -9 9 0 9\n{ZONE}"), "");
    assert_near([mean(&open)], [100.0], 0.1);
}

/// A sheet of glass with an index of 1.52, by adding up the rays that go to and fro inside it. Glass that keeps 0.763 of
/// the light which crosses it once passes 0.7 head on.
fn pane(cosine: f64) -> f64 {
    let outer = cosine.acos().max(1e-6);
    let inner = (outer.sin() / 1.52).asin();
    let kept = 0.763f64.powf(1.0 / inner.cos());
    let faces = [
        (outer - inner).sin() / (outer + inner).sin(),
        (outer - inner).tan() / (outer + inner).tan(),
    ];
    let passed = |face: f64| {
        (0..20).map(|trip| (1.0 - face).powi(2) * kept * (face * kept).powi(2 * trip)).sum::<f64>()
    };
    faces.map(|amplitude| passed(amplitude * amplitude)).iter().sum::<f64>() / 2.0
}

#[test]
fn a_window_passes_what_one_pane_does_however_many_faces_it_has() {
    assert_near([pane(1.0)], [0.7], 1e-3);
    let sheet = |from: f64, to: f64| format!("BOX 0.5 0.5 {from} 3.5 2.4 {to}\n");
    for glazing in
        [sheet(3.002, 3.002), sheet(3.002, 3.008) + &sheet(3.02, 3.026) + &sheet(3.04, 3.046)]
    {
        let world = format!("{THIN}{WINDOW}{ZONE}COLOR 0 0.3 1 0.5\n{glazing}");
        let place = |u: f64, v: f64| [1.0 + 2.0 * u, 1.0 + 1.2 * v, 3.0];
        assert_factors(&points(&study(&world, BLACK)), |at| sky_through(at, 2.4, 2, place, pane));
    }
}

/// In an integrating sphere, bounced light is the same everywhere, and is the sum of a geometric series.
#[test]
fn a_closed_room_sums_every_bounce_at_any_reflectance() {
    const RADIUS: f64 = 2.0;
    const CAP: f64 = 0.15;
    let world = format!(
        "EYE 1.6\nBOX -3 -1 -3 3 {} 3\nCUT SPHERE -2 0 -2 2 4 2\nZONE ball -0.1 0 -0.1 0.1 3 0.1",
        4.0 - CAP
    );
    let port = (CAP * (2.0 * RADIUS - CAP)).sqrt();
    let (sine, cosine) = (port / (4.0 - CAP - 0.85)).atan().sin_cos();
    let direct = 3.0 / 7.0 * (sine.powi(2) + 4.0 / 3.0 * (1.0 - cosine.powi(3)));
    let open = CAP / (2.0 * RADIUS);
    // A wall sees the port as that share of its sky, at half the wall's angle from the top of the sphere.
    let sky_on_wall = |sine_squared: f64| {
        let (up, below) = ((1.0 - sine_squared).sqrt(), RADIUS - 0.85);
        let reach = below * up + (RADIUS.powi(2) - below.powi(2) * sine_squared).sqrt();
        open * 3.0 / 7.0 * (1.0 + 2.0 * (((reach * up - below) / RADIUS).acos() / 2.0).sin())
    };
    let shares = (0..1000).map(|step| (f64::from(step) + 0.5) / 1000.0);
    let first_bounce =
        shares.filter(|&share| share > sine.powi(2)).map(sky_on_wall).sum::<f64>() / 1000.0;
    for reflectance in [0.5, 0.8, 0.95] {
        let options = ["floors", "walls", "ceilings"]
            .map(|it| format!("--set daylight.{it}={reflectance}"))
            .join(" ");
        let bounced = reflectance * open * (1.0 - open) / (1.0 - reflectance * (1.0 - open));
        let wanted = 100.0 * (direct + reflectance * (first_bounce + bounced * cosine.powi(2)));
        assert_near([mean(&study(&world, &options)) / wanted], [1.0], 0.03);
    }
    assert_eq!(
        mean(&study(
            &format!("{ROOM}{ZONE}"),
            "--set daylight.walls=1 --set daylight.floors=1 --set daylight.ceilings=1"
        )),
        0.0
    );
}

/// The hours of a day of 2027 in which the sun is up, and a test holds of the way to it. North is at yaw `north`.
fn hours(site: [f64; 2], north: f64, day: f64, holds: impl Fn([f64; 3]) -> bool) -> f64 {
    let is_sunny = |minute: &i32| {
        let [yaw, height] =
            toward_sun(site, days(day, (f64::from(*minute) + 0.5) / 60.0 - site[1] / 15.0));
        let (yaw, height) = ((yaw + north).to_radians(), height.to_radians());
        height > 0.0 && holds([-yaw.sin() * height.cos(), height.sin(), -yaw.cos() * height.cos()])
    };
    (0..1440).filter(is_sunny).count() as f64 / 60.0
}

#[test]
fn the_sun_reaches_a_point_while_it_is_in_the_window_and_a_room_while_any_beam_gets_in() {
    for (site, north, date, day) in
        [([50.0, 8.0], 20.0, "2027-02-10", 41.0), ([-35.0, 150.0], 130.0, "2027-05-05", 125.0)]
    {
        let options = format!("--site={},{} --north {north} --date {date}", site[0], site[1]);
        for (zone, tolerance) in [(ZONE, 0.1), ("ZONE room -0.5 -0.2 -0.5 4.5 3 3.5\n", 0.25)] {
            let found = study(
                &format!("{ROOM}{WINDOW}{zone}COLOR 1 1 1 0.2\nBOX 1 1 3 3 2.2 3.001"),
                &options,
            );
            for at in points(&found) {
                let is_through = |way: [f64; 3], z: f64| {
                    let [x, y] = [0, 1].map(|axis| at[axis] + way[axis] * (z - at[2]) / way[2]);
                    way[2] > 0.0 && (1.0..3.0).contains(&x) && (1.0..2.2).contains(&y)
                };
                assert_near(
                    [at[4]],
                    [hours(site, north, day, |way| is_through(way, 3.0) && is_through(way, 3.2))],
                    0.06,
                );
            }
            // A beam gets through the reveal while that is deeper than it shifts on the way.
            let gets_in =
                |[x, y, z]: [f64; 3]| z > 0.0 && 0.2 * x.abs() < 2.0 * z && 0.2 * y < 1.2 * z;
            assert_near(
                [found["zones"][0]["sun_hours"].as_f64().unwrap()],
                [hours(site, north, day, gets_in)],
                tolerance,
            );
        }
    }
}

#[test]
fn a_polar_day_has_24_hours_and_a_room_that_is_shut_has_none() {
    let yard = format!("EYE 1.6\nBOX -9 -1 -9 9 0 9\n{ZONE}");
    for (world, date, wanted) in [
        (&yard, "06-21", 24.0),
        (&yard, "12-21", 0.0),
        (&format!("{ROOM}ZONE room -1 0 -1 5 4 4"), "06-21", 0.0),
    ] {
        let found = study(world, &format!("--site 78.2,15.6 --date 2027-{date}"));
        let inner = points(&found).into_iter().find(|at| [at[0], at[2]] == [2.0, 1.5]).unwrap();
        assert_eq!([inner[4], found["zones"][0]["sun_hours"].as_f64().unwrap()], [wanted; 2]);
    }
}
