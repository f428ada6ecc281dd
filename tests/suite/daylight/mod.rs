//! `daylight`: where its points lie, and what it reports. `answers` holds the figures to closed formulas.

mod answers;

use crate::support::*;
use serde_json::{Value, json};

/// Inside it is 4 wide, 2.5 high and 3 deep, with walls 0.2 thick.
const ROOM: &str = "EYE 1.6\nBOX -0.2 -0.2 -0.2 4.2 2.7 3.2\nCUT 0 0 0 4 2.5 3\n";
const ZONE: &str = "ZONE room 0 0 0 4 2.5 3\n";
const WINDOW: &str = "CUT 1 1 2.9 3 2.2 3.3\n";

fn report(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("daylight --json {arguments}")).succeeds().out)
        .unwrap()
}

fn study(world: &str, options: &str) -> Value {
    report(&Folder::with("w.txt", world), &format!("w.txt {options}"))
}

/// The points of the first room. Hours that are not known are NaN.
fn points(report: &Value) -> Vec<[f64; 5]> {
    let point = |point: &Value| std::array::from_fn(|at| point[at].as_f64().unwrap_or(f64::NAN));
    report["zones"][0]["points"].as_array().unwrap().iter().map(point).collect()
}

fn mean(report: &Value) -> f64 {
    report["zones"][0]["factor"]["mean"].as_f64().unwrap()
}

#[test]
fn points_lie_on_a_grid_that_keeps_clear_of_the_walls() {
    let places = |world: &str| {
        Vec::from_iter(points(&study(world, "")).iter().map(|it| [it[0], it[1], it[2]]))
    };
    let grid =
        (1..=5).flat_map(|z| (1..=7).map(move |x| [f64::from(x) / 2.0, 0.85, f64::from(z) / 2.0]));
    let grid: Vec<_> = grid.collect();
    assert_eq!(places(&format!("{ROOM}{ZONE}")), grid);
    // A zone may be drawn through its walls and its floor.
    assert_eq!(places(&format!("{ROOM}ZONE room -0.5 -0.2 -0.5 4.5 2.7 3.5")), grid);
    let turned = places(&format!("EYE 1.6\nGROUP AT 0 3 0 TURN 30\n{}{ZONE}END", &ROOM[8..]));
    assert!(turned.len() == 35 && turned.iter().all(|at| at[1] == 3.85), "{turned:?}");
    assert_eq!(places(&format!("{ROOM}ZONE nook 1 0 1 1.8 2.5 2.6")), [[1.4, 0.85, 1.8]]);
    let column = places(&format!("{ROOM}{ZONE}BOX 1.9 0 1.4 2.1 2.5 1.6"));
    assert_eq!(column.len(), 35 - 5);
    let void = places(&format!("{ROOM}CUT 0 -1 0 1.2 0.1 3\n{ZONE}"));
    assert_eq!(void.len(), 35 - 10);
}

#[test]
fn no_point_is_inside_furniture_and_a_table_raises_none() {
    let cupboard = [0.7, 0.0, 0.7, 1.8, 1.9, 1.3];
    let panels = [
        [0.7, 0.0, 0.7, 1.8, 1.9, 0.72],
        [0.7, 0.0, 1.28, 1.8, 1.9, 1.3],
        [0.7, 0.0, 0.7, 0.72, 1.9, 1.3],
        [1.78, 0.0, 0.7, 1.8, 1.9, 1.3],
        [0.7, 1.88, 0.7, 1.8, 1.9, 1.3],
    ];
    let table = "BOX 2.2 0.7 0.2 3.8 0.75 2.8\n";
    let folder = Folder::with("solid.obj", crate::start::boxes(&[cupboard]));
    folder.write("hollow.obj", crate::start::boxes(&panels));
    for thing in ["BOX 0.7 0 0.7 1.8 1.9 1.3", "PLACE solid.obj", "PLACE hollow.obj"] {
        let found =
            points(&report(folder.write("w.txt", format!("{ROOM}{ZONE}{table}{thing}")), "w.txt"));
        let is_inside = |at: &[f64; 5]| at[2] == 1.0 && [1.0, 1.5].contains(&at[0]);
        assert!(
            found.len() == 33 && found.iter().all(|at| at[1] == 0.85 && !is_inside(at)),
            "{thing}: {found:?}"
        );
    }
}

#[test]
fn points_follow_a_platform_and_a_ramp_but_no_bed_and_keep_from_under_a_worktop() {
    let heights = |thing: &str| {
        let found = points(&study(&format!("{ROOM}{ZONE}{thing}"), ""));
        [1.0, 3.0].map(|x| found.iter().find(|at| [at[0], at[2]] == [x, 1.5]).map(|at| at[1]))
    };
    assert_eq!(heights("BOX 2.1 0 0 4 0.9 3"), [Some(0.85), Some(1.75)]);
    assert_eq!(heights("RAMP 0 0 0 4 0.4 3 x"), [Some(0.95), Some(1.15)]);
    assert_eq!(heights("BOX 2 0 0.5 4 0.5 2.3"), [Some(0.85); 2]);
    assert_eq!(heights("BOX 2.1 0.7 0 4 0.75 3"), [Some(0.85); 2]);
    assert_eq!(heights("BOX 2.7 0.88 0 3.3 0.92 3"), [Some(0.85), None]);
}

#[test]
fn a_room_with_no_roof_or_little_floor_is_named_and_so_is_an_odd_metre() {
    let said = |world: &str| {
        let run =
            Folder::with("w.txt", format!("{world}\n{ZONE}")).run("daylight w.txt").succeeds();
        ["no-roof", "little-floor", "a metre is 0.25 units"]
            .map(|words| run.err.contains(words) || run.out.contains(words))
    };
    assert_eq!(said(ROOM), [false; 3]);
    assert_eq!(said(&format!("{ROOM}CUT 0 2 0 4 3 3")), [true, false, false]);
    assert_eq!(said(&format!("{ROOM}CUT 0 -1 0 2.8 1 3")), [false, true, false]);
    assert_eq!(said(&ROOM[8..]), [false, false, true]);
}

#[test]
fn doors_are_shut_and_colours_are_symbols_unless_the_settings_say_otherwise() {
    let door = format!(
        "{ROOM}CUT 1 0 2.9 2 2.1 3.3\n{ZONE}GROUP AT 1 0 3 SWING 90\nBOX 0 0 0 1 2.1 0.04\nEND"
    );
    let doorway = mean(&study(&format!("{ROOM}CUT 1 0 2.9 2 2.1 3.3\n{ZONE}"), ""));
    assert_eq!(mean(&study(&door, "")), 0.0);
    assert_near([mean(&study(&door, "--set daylight.shut_doors=false")) / doorway], [1.0], 0.02);

    let painted = |color: &str, options: &str| {
        mean(&study(&format!("COLOR {color}\n{ROOM}{WINDOW}{ZONE}"), options))
    };
    assert_eq!(painted("0 0 0", ""), painted("1 0.2 1", ""));
    let own = "--set daylight.walls=model --set daylight.ceilings=model";
    let fixed = painted("0 0 0", "--set daylight.walls=0.9 --set daylight.ceilings=0.9");
    assert_near(
        [painted(&[level(0.9) / 255.0; 3].map(|it| it.to_string()).join(" "), own) / fixed],
        [1.0],
        0.02,
    );
    Folder::with("w.txt", ROOM)
        .run("daylight w.txt --set daylight.glass=70")
        .fails_with("from 0 to 1, or \"model\"");
}

#[test]
fn the_figures_are_the_same_on_any_number_of_cores() {
    let hall = "EYE 1.6\nSITE 50 8\nBOX 0 -0.2 0 12 3 9\nCUT 0.2 0 0.2 11.8 2.8 8.8\nCUT 1 0.5 8 11 2.5 9.1";
    let folder = Folder::with("w.txt", hall);
    let [one, five] = ["1", "5"].map(|cores| {
        folder
            .command("daylight w.txt --json")
            .env("RAYON_NUM_THREADS", cores)
            .output()
            .unwrap()
            .stdout
    });
    assert!(one == five && points(&serde_json::from_slice(&one).unwrap()).len() > 300);
}

#[test]
fn what_is_not_known_is_null_and_what_is_assumed_is_said() {
    let folder = Folder::with(
        "w.txt",
        format!("{ROOM}{WINDOW}{ZONE}ZONE air 0 9 0 4 12 3\nZONE pit 0 -9 0 4 -8 3 RESTART"),
    );
    let found = report(&folder, "w.txt");
    let nothing = json!({"mean": null, "median": null, "least": null});
    assert_eq!(
        found["zones"][1],
        json!({"name": "air", "factor": nothing, "sun_hours": null, "points": []})
    );
    assert!(
        found["zones"][2].is_null()
            && found["zones"][0]["sun_hours"].is_null()
            && points(&found)[0][4].is_nan()
    );
    assert_eq!(found["diagnostics"][0]["code"], "no-points");
    assert_eq!(
        [&found["assumptions"]["ceilings"], &found["assumptions"]["date"]],
        [&json!(0.7), &json!("2027-03-21")]
    );
    let mut factors: Vec<f64> = points(&found).iter().map(|point| point[3]).collect();
    factors.sort_by(f64::total_cmp);
    let summary =
        ["mean", "median", "least"].map(|name| found["zones"][0]["factor"][name].as_f64().unwrap());
    assert_near(summary, [factors.iter().sum::<f64>() / 35.0, factors[17], factors[0]], 0.002);

    let text = folder.run("daylight w.txt --set daylight.walls=0.6").succeeds().out;
    for words in [
        &format!("{:.1}%", mean(&report(&folder, "w.txt --set daylight.walls=0.6"))),
        "walls 0.6",
        "no site",
    ] {
        assert!(text.contains(words), "{text}");
    }
    folder.run("daylight w.txt --date 2027-12-21").fails_with("--site");
    folder.run("daylight w.txt -o p.svg --show sun").fails_with("--site");
    folder.write("w.txt", "BOX 0 -1 0 9 0 9").run("daylight w.txt").fails_with("ZONE living");
    folder
        .write("w.txt", "EYE 1.6\nBOX 0 -1 0 900 0 900\nZONE park 0 0 0 900 9 900")
        .run("daylight w.txt")
        .fails_with("`park`");
}

#[test]
fn a_plan_has_each_points_colour_a_legend_and_the_assumptions() {
    let folder =
        Folder::with("w.txt", format!("SITE 50 8\n{ROOM}CUT 1.5 0.9 2.9 3.9 2.4 3.3\n{ZONE}"));
    for (show, column, bright, legend) in
        [("factor", 3, 10.0, "10% or more"), ("sun", 4, 6.0, "6 h or more")]
    {
        let found = report(&folder, &format!("w.txt -o p.svg --show {show} --date 2027-12-21"));
        let (svg, brightest) =
            (folder.read("p.svg"), points(&found).into_iter().filter(|it| it[column] >= bright));
        assert!(
            [legend, "CIE overcast", "21 December 2027"].iter().all(|words| svg.contains(words)),
            "{svg}"
        );
        let band = svg
            .lines()
            .find(|line| line.contains("daylight-7"))
            .unwrap()
            .split(" d=\"")
            .nth(1)
            .unwrap();
        let numbers =
            band.split(['M', 'L', 'Z', ' ', '"']).filter_map(|word| word.parse::<f64>().ok());
        let numbers: Vec<f64> = numbers.collect();
        let corners = || numbers.as_chunks::<2>().0.iter();
        let least = |axis: usize| corners().map(|at| at[axis]).fold(f64::MAX, f64::min);
        let wanted =
            [0, 2].map(|axis| brightest.clone().map(|at| at[axis] - 0.25).fold(f64::MAX, f64::min));
        assert_near([least(0), least(1)], wanted, 1e-3);
    }
    for file in ["p.png", "p.pdf", "p.dxf"] {
        folder.run(&format!("daylight w.txt -o {file}")).succeeds();
    }
    assert!(
        folder.read("p.dxf").contains("DAYLIGHT-7")
            && folder.read("p.dxf").contains("Doors are shut")
    );
    assert!(
        folder.picture("p.png").pixels().filter(|pixel| pixel.0 == [248, 152, 92]).count() > 20_000
    );
    folder.run("daylight w.txt -o p.png --cut x=2").fails_with("only on a plan from above");
}
