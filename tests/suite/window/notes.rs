//! Notes, as other programs read and write them. `tests/run` installs bcf-client and the schemas.

use super::review::{DOOR, open, row};
use crate::ifc::properties::house;
use crate::support::*;
use serde_json::{Value, json};
use std::io::{Cursor, Read, Write};
use std::path::Path;
use worldwalk::review::notes::{Notebook, Remark};

const TOPIC: &str = "11111111-2222-3333-4444-555555555555";

/// What bcf-client reads, once every XML file has been validated.
fn as_others_read(file: &Path) -> Value {
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("linters");
    let mut python = std::process::Command::new(tools.join("bin/python"));
    let output = python
        .arg(project("tests/bcf/read.py"))
        .arg(tools.join("schemas/bcf/v2/xsd"))
        .arg(file)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn zipped(entries: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn unzipped(folder: &Folder, name: &str) -> String {
    let (mut zip, mut text) =
        (zip::ZipArchive::new(Cursor::new(folder.bytes("n.bcf"))).unwrap(), String::new());
    zip.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

/// Another tool's file. Its note looks north at the door from (4, -3, 5), with all that is above 2 m cut away.
fn theirs(version: &str, door: &str) -> Vec<(String, String)> {
    let xyz =
        |name, [x, y, z]: [i32; 3]| format!("<{name}><X>{x}</X><Y>{y}</Y><Z>{z}</Z></{name}>");
    let markup = format!(
        "\u{feff}<Markup><!-- theirs --><Topic Guid='{TOPIC}'><Title>Tür</Title><Priority>High</Priority>
<CreationDate>2020-01-01T00:00:00</CreationDate><CreationAuthor>A</CreationAuthor></Topic>
<Viewpoints Guid='{TOPIC}'><Viewpoint>own.bcfv</Viewpoint></Viewpoints></Markup>"
    );
    let viewpoint = format!(
        "<VisualizationInfo Guid='{TOPIC}'><Components><Selection><Component IfcGuid='{door}'/></Selection>
<Visibility DefaultVisibility='true'/></Components><PerspectiveCamera>{}{}{}<FieldOfView>50</FieldOfView></PerspectiveCamera>
<Lines><Line>{}{}</Line></Lines><ClippingPlanes><ClippingPlane>{}{}</ClippingPlane></ClippingPlanes></VisualizationInfo>",
        xyz("CameraViewPoint", [4, -3, 5]),
        xyz("CameraDirection", [0, 1, -1]),
        xyz("CameraUpVector", [0, 1, 1]),
        xyz("StartPoint", [1, 2, 0]),
        xyz("EndPoint", [3, 2, 1]),
        xyz("Location", [0, 0, 2]),
        xyz("Direction", [0, 0, 1]),
    );
    vec![
        ("bcf.version".into(), format!("<Version VersionId='{version}'/>")),
        (format!("{TOPIC}/markup.bcf"), markup),
        (format!("{TOPIC}/own.bcfv"), viewpoint),
        ("extras/survey.dat".into(), "not ours".into()),
    ]
}

#[test]
#[ignore = "needs Xvfb, xdotool and bcf-client"]
fn a_note_is_valid_has_its_camera_and_survives_a_kill() {
    let (text, door) = house();
    let folder = Folder::with("m.ifc", text);
    let window =
        open(&folder, "m.ifc --notes n.bcf --at 4,1.6,-5 --yaw 150 --pitch -30 --hide Table");
    window.open_sidebar();
    window.click(row(DOOR));
    window.selects(DOOR);
    window.click([248, 261]);
    ["type Too<narrow>&", "key Return", "type widen"].into_iter().for_each(|it| window.does(it));
    // Esc leaves the field and closes the sidebar, but will not quit over a draft.
    window.does("key Escape sleep 1 key Escape sleep 1 key Escape sleep 1");
    for spot in [[40, 50], row(DOOR), [108, 50], [44, 137]] {
        window.click(spot);
    }
    eventually("the note was saved", || folder.path("n.bcf").exists());
    let read = as_others_read(&window.kill().path("n.bcf"));
    let note = &read["topics"][0];
    assert_eq!(read["validated"], 3);
    assert_eq!(
        [&note["title"], &note["description"], &note["selected"][0]],
        ["Too<narrow>&", "widen", &door]
    );
    // In the file's axes a yaw of 150° faces 30° west of south.
    let level = 0.75f64.sqrt();
    assert_near(numbers(&note["eye"]), [4.0, 5.0, 1.6], 1e-6);
    assert_near(numbers(&note["direction"]), [-0.5 * level, -0.75, -0.5], 1e-6);
    assert_near(numbers(&note["up"]), [-0.25, -0.5 * level, level], 1e-6);
    let hidden = &folder.json("list m.ifc --only Table")["elements"][0]["id"];
    let rest = json!([note["fov"], note["shows_all"], note["exceptions"], note["has_snapshot"]]);
    assert_eq!(rest, json!([60.0, true, [hidden], true]));
}

#[test]
#[ignore = "needs Xvfb, xdotool and bcf-client"]
fn another_tools_note_opens_at_its_view_and_keeps_all_it_had() {
    let (text, door) = house();
    let (folder, before) = (Folder::with("m.ifc", text), theirs("2.1", &door));
    let window = open(folder.write("n.bcf", zipped(&before)), "m.ifc --notes n.bcf");
    window.open_sidebar();
    window.click([108, 50]);
    window.click([150, 174]);
    assert_near(window.resting_pose(), [4.0, 5.0, 3.0, 0.0, -45.0], 1e-4);
    assert!(window.screenshot().contains("--cut y=2 "));
    window.click([150, 345]);
    window.does("type Agreed");
    window.does("key ctrl+Return sleep 1");
    window.click([220, 77]);
    window.does("type rMine");
    window.does("key ctrl+Return");
    eventually("a second note was saved", || {
        Notebook::open(&folder.path("n.bcf")).unwrap().notes.len() == 2
    });

    let read = as_others_read(&window.kill().path("n.bcf"));
    let topic = |title: &str| {
        read["topics"].as_array().unwrap().iter().find(|it| it["title"] == title).unwrap()
    };
    assert_eq!(
        json!([topic("Tür")["comments"], topic("Tür")["status"]]),
        json!([["Agreed"], "Closed"])
    );
    assert_eq!(
        json!([topic("Mine")["planes"], topic("Mine")["selected"]]),
        json!([[[0.0, 0.0, 2.0, 0.0, 0.0, 1.0]], [door]])
    );
    assert_near(numbers(&topic("Mine")["lines"][0]), [1.0, 2.0, 0.0, 3.0, 2.0, 1.0], 1e-9);
    let markup = unzipped(&folder, &before[1].0);
    assert!(
        markup.contains("<!-- theirs -->") && markup.contains("<Priority>High</Priority>"),
        "{markup}"
    );
    assert!([0, 2, 3].into_iter().all(|at| unzipped(&folder, &before[at].0) == before[at].1));
}

#[test]
fn a_file_that_is_not_bcf_2_1_is_never_written() {
    let folder = Folder::with("w.txt", TRIANGLE);
    folder
        .write("n.bcf", "my diary")
        .run("w.txt --notes n.bcf")
        .fails_with("not a whole ZIP archive");
    folder
        .write("n.bcf", zipped(&[("a.txt".into(), "a".into())]))
        .run("w.txt --notes n.bcf")
        .fails_with("lacks `bcf.version`");
    folder.run("w.txt --notes lost/n.bcf").fails_with("its folder does not exist");

    let bytes = zipped(&theirs("3.0", "door"));
    let mut book = Notebook::open(&folder.write("n.bcf", &bytes).path("n.bcf")).unwrap();
    let entry = book.notes[0].entry.clone();
    let refusal = book.reply(&entry, &Remark::now("no"), &Default::default()).unwrap_err();
    assert!(refusal.problem.contains("writes only 2.1") && folder.bytes("n.bcf") == bytes);
}

#[test]
fn a_broken_topic_is_named_and_kept_and_no_damage_panics() {
    let mut entries = theirs("2.1", "door");
    entries.push(("broken/markup.bcf".into(), "<a>".repeat(100_000)));
    let folder = Folder::with("n.bcf", zipped(&entries));
    let mut book = Notebook::open(&folder.path("n.bcf")).unwrap();
    assert!(book.notes.len() == 1 && book.warnings[0].problem.contains("broken/markup.bcf"));
    book.set_closed(&entries[1].0, true, &Default::default()).unwrap();
    assert!(book.notes[0].is_closed() && unzipped(&folder, "broken/markup.bcf") == entries[4].1);

    let whole = zipped(&entries[..4]);
    let opened = (0..whole.len()).filter(|&at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x55;
        Notebook::open(&folder.write("n.bcf", bytes).path("n.bcf"))
            .is_ok_and(|it| it.notes.len() == 1)
    });
    assert!((1..whole.len()).contains(&opened.count()));
}
