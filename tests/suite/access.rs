//! Bodies other than the usual walker's: wide ones, and a wheelchair.

use crate::start::boxes;
use crate::support::*;
use serde_json::Value;

fn reach(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("reach --json {arguments}")).succeeds().out).unwrap()
}

/// Two halls, turned by this many degrees, with `between` in the 4 m that part them. Returns whether
/// `reach` and `goto` get from the first to the second, which is at this height.
#[track_caller]
fn crosses(between: &str, far: f64, degrees: f64, options: &str) -> bool {
    let world = format!(
        "EYE 1.6\nSTART 0 0 0\nGROUP TURN {degrees}\nBOX -2.2 -3 -9.2 2.2 4 2.2\nCUT -2 0 -2 2 3.8 2
CUT -2 -2.9 -6 2 3.8 -2\nCUT -2 {far} -9 2 3.8 -6\n{between}\nZONE far -2 {far} -9 2 3 -6.5\nEND"
    );
    let folder = Folder::with("w.txt", world);
    let is_reached = reach(&folder, &format!("w.txt {options}"))["zones"][0]["reached"] == true;
    let walked =
        folder.write("go.walk", "goto far").run(&format!("replay w.txt go.walk {options}"));
    assert_eq!(walked.status == 0, is_reached, "{between} at {degrees}: {}", walked.err);
    is_reached
}

const FLOOR: &str = "BOX -2 -1 -6 2 0 -2";

#[test]
fn a_body_passes_a_gap_with_2_cm_to_spare_and_none_that_is_1_cm_too_narrow() {
    let mut random = fastrand::Rng::with_seed(5);
    for width in [0.3, 0.7, 1.2, 2.6] {
        let body = if width == 0.7 { "--body wheelchair" } else { "" };
        let (degrees, options) = (360.0 * random.f64(), format!("--width {width} {body}"));
        let passes = |gap: f64| {
            let half = gap / 2.0;
            let walls = format!(
                "{FLOOR}\nBOX -2 0 -4.1 -{half} 3.8 -4\nBOX {half} 0 -4.1 2 3.8 -4\nBOX -2 1.9 -4.1 2 3.8 -4"
            );
            crosses(&walls, 0.0, degrees, &options)
        };
        assert!(passes(width + 0.02) && !passes(width - 0.01), "{width} at {degrees}");
    }
}

#[test]
fn a_doors_frame_and_its_open_leaf_count_for_a_body_with_a_width() {
    let mut blocks = crate::rooms::shell([3.0, 2.6, 7.0]);
    blocks.extend(crate::fit::pierced([0.0, 0.0, 3.0, 3.0, 2.6, 3.2], 0, [1.0, 0.9, 0.0, 2.05]));
    let frame = [[1.0, 0.0, 3.0, 1.05, 2.05, 3.2], [1.85, 0.0, 3.0, 1.9, 2.05, 3.2]];
    let door = boxes(&[frame[0], frame[1], [1.05, 0.0, 3.0, 1.85, 2.0, 3.04]]);
    let door = door.replace("g box0", "g door").replace("g box1\n", "").replace("g box2\n", "");
    let folder = Folder::with("m.obj", boxes(&blocks) + &door);
    folder.write("w.txt", "EYE 1.6\nSTART 1.5 0 6\nPLACE m.obj\nZONE far 0 0 0 3 2 2");
    assert_eq!(reach(&folder, "w.txt --width 0.74")["zones"][0]["reached"], true);
    let stopped = reach(&folder, "w.txt --width 0.77")["diagnostics"][0]["message"].to_string();
    assert!(stopped.contains("leaves 0.76, and the body needs 0.77"), "{stopped}");

    let swing = format!(
        "{FLOOR}\nBOX -2 0 -4.1 -0.4 3.8 -4\nBOX 0.4 0 -4.1 2 3.8 -4
GROUP AT -0.4 0 -4.05 SWING 90\nBOX 0 0 0 0.8 2.1 0.05\nEND"
    );
    let folder = Folder::with(
        "w.txt",
        format!(
            "EYE 1.6\nSTART 0 0 -2.5\nBOX -2.2 -1 -7 2.2 4 0\nCUT -2 0 -6.8 2 3.8 -0.2\n{swing}\nZONE far -2 0 -6.8 2 2 -6"
        ),
    );
    let passes = |width: f64| {
        reach(&folder, &format!("w.txt --width {width}"))["zones"][0]["reached"] == true
    };
    assert!(passes(0.73) && !passes(0.76));
}

#[test]
fn a_wheelchair_needs_a_smooth_floor_under_its_whole_width() {
    let trench = |width: f64| format!("BOX -2 -1 -4 2 0 -2\nBOX -2 -1 -6 2 0 -4-{width}");
    let plank = |width: f64| format!("BOX -{width}/2 -0.1 -6 {width}/2 0 -2");
    let step = |rise: f64| format!("BOX -2 -1 -4 2 0 -2\nBOX -2 -1 -6 2 {rise} -4");
    let ramp =
        |rise: f64| format!("QUADS\n-2 0 -2 0 0\n2 0 -2 0 0\n2 {rise} -6 0 0\n-2 {rise} -6 0 0");
    let lintel = |height: f64| format!("{FLOOR}\nBOX -2 {height} -4.1 2 3.8 -4");
    let kerbs =
        |gap: f64| format!("{FLOOR}\nBOX -2 0 -5 -{gap}/2 0.03 -3\nBOX {gap}/2 0 -5 2 0.03 -3");
    let bend = "BOX -2 -1 -6 2 3.8 -2\nCUT -1.5 0 -4.4 -0.76 3 -2\nCUT -1.5 0 -4.4 1 3 -3.66\nCUT 0.26 0 -6 1 3 -3.66";
    let cases = [
        (kerbs(0.68), 0.0, false),
        (kerbs(0.73), 0.0, true),
        (format!("{FLOOR}\nSTAIRS -2 0 -6 2 0.36 -4.8 -z 20"), 0.36, false),
        (bend.into(), 0.0, true),
        (plank(0.68), 0.0, false),
        (plank(0.76), 0.0, true),
        (trench(0.018), 0.0, true),
        (trench(0.018), 0.0, true),
        (trench(0.018), 0.0, true),
        (trench(0.018), 0.0, true),
        (trench(0.023), 0.0, false),
        (trench(0.03), 0.0, false),
        (trench(0.9), 0.0, false),
        (plank(0.05), 0.0, false),
        (plank(0.6), 0.0, false),
        (plank(1.3), 0.0, true),
        (step(0.02), 0.02, true),
        (step(0.03), 0.03, false),
        (step(-0.02), -0.02, true),
        (step(-0.03), -0.03, false),
        (step(-0.17), -0.17, false),
        (ramp(0.33), 0.33, true),
        (ramp(0.4), 0.4, false),
        (ramp(-0.33), -0.33, true),
        (ramp(-0.4), -0.4, false),
        (lintel(1.37), 0.0, true),
        (lintel(1.33), 0.0, false),
    ];
    let wrong = cases.iter().zip([0.0, 31.0, 45.0, 200.0].iter().cycle()).filter(
        |((between, far, wanted), degrees)| {
            crosses(between, *far, **degrees, "--body wheelchair") != *wanted
        },
    );
    assert_eq!(Vec::from_iter(wrong), []);
}

#[test]
fn a_wheelchair_sits_low_and_stops_at_a_brink() {
    let folder = Folder::with("w.txt", "EYE 1.6\nBOX -9 -3 -9 9 -2 9\nBOX -2 -2 -2 2 0 2");
    let end = folder.end("w.txt", "0.1 jump\n3 forward jump", "--body wheelchair");
    assert!(end.grounded && (-2.0 + 0.33..-2.0 + 0.36).contains(&end.eye[2]), "{end:?}");
    assert_near([folder.end("w.txt", "1", "--body wheelchair").eye[1]], [1.35 / 1.1], 1e-3);
}
