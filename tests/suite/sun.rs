//! A world's site, and the sun at a date.

use crate::support::*;
use serde_json::{Value, json};

const FLOOR: &str = "EYE 1.6\nDAYLIGHT\nBOX -9 -1 -9 9 0 9\n";

fn sun(report: &Value) -> [f64; 2] {
    ["yaw", "height"].map(|name| report["sun"][name].as_f64().unwrap())
}

/// The Astronomical Almanac's short formula, which is good to 0.01°. Days count from noon UT on 1 January 2000.
pub fn toward_sun([latitude, longitude]: [f64; 2], days: f64) -> [f64; 2] {
    let (anomaly, tilt) =
        ((357.529 + 0.985_600_28 * days).to_radians(), (23.439 - 3.6e-7 * days).to_radians());
    let along =
        (280.459 + 0.985_647_36 * days + 1.915 * anomaly.sin() + 0.02 * (2.0 * anomaly).sin())
            .to_radians();
    let (declination, latitude) = ((tilt.sin() * along.sin()).asin(), latitude.to_radians());
    let hour = (280.460_62 + 360.985_647_37 * days + longitude).to_radians()
        - (tilt.cos() * along.sin()).atan2(along.cos());
    let north =
        latitude.cos() * declination.sin() - latitude.sin() * declination.cos() * hour.cos();
    let up = latitude.sin() * declination.sin() + latitude.cos() * declination.cos() * hour.cos();
    [
        (declination.cos() * hour.sin()).atan2(north).to_degrees().rem_euclid(360.0),
        up.asin().to_degrees(),
    ]
}

/// For a day of 2027, counted from 1, and an hour of universal time.
pub fn days(day: f64, hour: f64) -> f64 {
    9861.5 + day - 1.0 + hour / 24.0
}

#[test]
fn the_sun_is_where_an_almanac_has_it() {
    let folder = Folder::with("w.txt", FLOOR);
    let (berlin, sydney, svalbard) = ([52.52, 13.4], [-33.87, 151.21], [78.22, 15.65]);
    for (site, options, day, hour) in [
        (berlin, "2027-12-21T15:00+01:00", 355.0, 14.0),
        (berlin, "2027-12-21T14:00Z --clock Asia/Tokyo", 355.0, 14.0),
        (berlin, "2027-06-21T12:00", 172.0, 11.0),
        (berlin, "2027-03-27T12:00 --clock Europe/Berlin", 86.0, 11.0),
        (berlin, "2027-03-28T12:00 --clock Europe/Berlin", 87.0, 10.0),
        (berlin, "2027-03-28 --clock -03:30", 87.0, 15.5),
        (sydney, "2027-01-15T09:30 --clock Australia/Sydney", 14.0, 22.5),
        (sydney, "2027-07-15T09:30 --clock Australia/Sydney", 195.0, 23.5),
        (svalbard, "2027-06-21T00:00 --clock Arctic/Longyearbyen", 171.0, 22.0),
        (svalbard, "2027-12-21T12:00", 355.0, 11.0),
        ([-12.05, -77.04], "2027-09-01T17:00", 244.0, 22.0),
    ] {
        let report =
            folder.check(&format!("w.txt --site={},{} --date {options}", site[0], site[1]));
        assert_near(sun(&report), toward_sun(site, days(day, hour)), 0.05);
    }
}

#[test]
fn a_site_is_given_by_a_statement_or_by_options_and_is_kept_by_convert() {
    let folder =
        Folder::with("w.txt", format!("{FLOOR}SITE 52.52 13.4 NORTH 30 CLOCK Europe/Berlin"));
    let site =
        json!({"latitude": 52.52, "longitude": 13.4, "north": 30.0, "clock": "Europe/Berlin"});
    let [yaw, height] = toward_sun([52.52, 13.4], days(172.0, 10.0));
    for copy in ["c.glb", "c.txt"] {
        folder.run(&format!("convert w.txt {copy}")).succeeds();
        let report = folder.check(&format!("{copy} --date 2027-06-21T12:00"));
        assert_eq!((&report["site"], problems(&report)), (&site, Vec::new()));
        assert_near(sun(&report), [yaw + 30.0, height], 0.05);
    }
    assert_eq!(sun(&folder.check("w.txt")), [140.0, 36.0]);
    let moved = folder.check("w.txt --north -5")["site"].clone();
    assert_eq!([&moved["north"], &moved["clock"]], [&json!(-5.0), &site["clock"]]);
    assert_eq!(folder.check("w.txt --site 40.7,-74")["site"]["clock"], Value::Null);
    let unlit =
        Folder::with("w.txt", "SIZE 10 20\nSITE 2\nSite 3 4\nBOX 0 0 0 1 1 1").check("w.txt");
    assert_eq!([&unlit["site"], &unlit["sun"]], [&Value::Null; 2]);
}

#[test]
fn what_is_assumed_of_a_date_is_said_and_what_is_unclear_is_refused() {
    let folder = Folder::with("w.txt", FLOOR);
    let nominal =
        folder.run("check w.txt --strict --site 40.4,-3.7 --date 2027-06-21T12:00").succeeds();
    assert!(nominal.err.contains("12:00 UTC+00:00, the nominal zone"), "{nominal:?}");
    folder.run("check w.txt --date 2027-06-21T12:00").fails_with("--site 52.52,13.40");
    let berlin = "check w.txt --site 52.5,13.4 --clock Europe/Berlin --date";
    folder.run(&format!("{berlin} 2027-03-28T02:30")).fails_with("never show 02:30 on 28 March");
    folder.run(&format!("{berlin} 2027-10-31T02:30")).fails_with("2027-10-31T02:30:00+02:00");
    for (line, problem) in [
        ("SITE 52.5 13.4 CLOCK Berlin", "did you mean `Europe/Berlin`"),
        ("SITE 113.4 52.5", "a latitude runs from -90 to 90"),
        ("SITE 52.5N 13.4E", "52.5N"),
    ] {
        folder.write("w.txt", format!("{FLOOR}{line}")).run("check w.txt").fails_with(problem);
    }
}

#[test]
fn the_picture_warms_and_darkens_through_an_afternoon_into_night() {
    let folder = Folder::with(
        "w.txt",
        format!("{FLOOR}SITE 50 0\nCOLOR 0.7 0.7 0.7\nBOX -2 0 -4 2 1.6 -3\nSTART 0 0 0"),
    );
    let wall_and_sky = |arguments: &str| {
        let picture = folder.render_lit(&format!("w.txt --size 64x64 {arguments}"));
        [pixel(&picture, 32, 40), pixel(&picture, 32, 4)]
    };
    let at = |time: &str| wall_and_sky(&format!("--date 2027-{time}Z"));
    let [noon, low, dusk, night] =
        ["03-21T12:00", "12-21T15:15", "12-21T16:35", "12-21T23:00"].map(at);
    let warmth = |[wall, _]: [[f64; 3]; 2]| wall[0] / wall[2];
    assert!(warmth(low) > 1.15 * warmth(noon), "{low:?} {noon:?}");
    for [lighter, darker] in [[noon, low], [low, dusk], [dusk, night]] {
        assert!(darker[0][1] < 0.93 * lighter[0][1], "{darker:?} {lighter:?}");
    }
    assert!(
        night.as_flattened().iter().all(|&level| level < 45.0) && night[0][1] > 8.0,
        "{night:?}"
    );
    folder.write("w.txt", "EYE 1.6\nSKY 0.002 0.004 0.012\nBOX -9 -1 -9 9 0 9");
    assert!(wall_and_sky("")[1][2] < 64.0);
}

#[test]
fn a_date_lights_a_world_that_has_no_light() {
    let folder = Folder::with("w.txt", "EYE 1.6\nSITE 50 0\nCOLOR 1 1 1\nBOX -9 -1 -9 9 0 9");
    let floor = |time: &str| {
        centre(&folder.render_lit(&format!("w.txt --pitch -90 --date 2027-03-21T{time}Z")))[1]
    };
    assert!(floor("12:00") > 200.0 && floor("23:00") < 50.0);
}
