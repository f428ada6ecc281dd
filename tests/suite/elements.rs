//! `list`, `diff` and `--since` on worlds that have no ids.

use crate::support::*;
use serde_json::{Value, json};

const OLD: &str = "EYE 1.6
COLOR 0.5 0.5 0.5
OBJECT chair
BOX 0 0 0 0.5 0.9 0.4
END
BOX -9 -1 -9 9 0 9
PLACE chair AT -4 0 -5
PLACE chair AT -2 0 -5
PLACE chair AT 0 0 -5
GROUP desk AT 2 0 -5
BOX 0 0 0 1.5 0.7 0.8
END
BOX 4 0 -6 5 2 -5
0 0 5 0 0
1 0 5 0 0
0 1 5 0 0
";

/// Each change as its list, its class, its name and what has changed.
fn changes(folder: &Folder, files: &str) -> Vec<String> {
    let diff = folder.json(&format!("diff {files}"));
    let words = |list, it: &Value| {
        format!("{list} {} {} {}", it["class"], it["name"], it["what"])
            .replace(['"'], "")
            .replace(" null", "")
    };
    let lists = ["added", "removed", "changed"].into_iter();
    lists
        .flat_map(|list| diff[list].as_array().unwrap().iter().map(move |it| words(list, it)))
        .collect()
}

#[test]
fn a_text_world_lists_its_objects_groups_and_shapes() {
    let listed = Folder::with("w.txt", OLD).json("list w.txt");
    let rows = listed["elements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["id"], it["class"], it["name"], it["line"], it["size"]]));
    let chair = |line| json!([null, "object", "chair", line, [0.5, 0.9, 0.4]]);
    let wanted = [
        json!([null, "shape", null, 6, [18.0, 1.0, 18.0]]),
        json!([null, "shape", null, 13, [1.0, 2.0, 1.0]]),
        json!([null, "polygons", null, 14, [1.0, 1.0, 0.0]]),
        chair(7),
        chair(8),
        chair(9),
        json!([null, "object", "desk", 10, [1.5, 0.7, 0.8]]),
    ];
    assert_eq!(rows.collect::<Vec<_>>(), wanted);
}

#[test]
fn each_kind_of_edit_is_found_by_name_and_place_in_text_and_in_a_glb() {
    let edits: [(&str, &str, &[&str]); 9] = [
        ("EYE 1.6", "# Every line moves.\n\nEYE 1.6", &[]),
        ("PLACE chair AT -4 0 -5\n", "", &["removed object chair"]),
        ("AT -2 0 -5", "AT -2 0 -4 TURN 30", &["changed object chair [moved]"]),
        ("1.5 0.7 0.8", "1.6 0.7 0.8", &["changed object desk [shape]"]),
        ("GROUP desk", "GROUP table", &["changed object table [properties]"]),
        ("BOX 4 0 -6 5 2 -5", "BOX 4 0 6 5 2 7", &["changed shape [moved]"]),
        ("BOX 4 0 -6 5 2 -5", "BOX 4 0 -6 5 2 -5\nSPHERE 0 5 0 1 6 1", &["added shape"]),
        (
            "BOX 4 0 -6 5 2 -5",
            "COLOR 1 0 0\nBOX 4 0 -6 5 2 -5\nCOLOR 0.5 0.5 0.5",
            &["changed shape [properties]"],
        ),
        ("0 1 5 0 0", "0 2 5 0 0", &["changed polygons [shape]"]),
    ];
    let folder = Folder::with("old.txt", OLD);
    folder.run("convert old.txt old.glb").succeeds();
    for (index, (from, to, wanted)) in edits.into_iter().enumerate() {
        assert_eq!(
            changes(folder.write("new.txt", OLD.replace(from, to)), "old.txt new.txt"),
            wanted,
            "{to}"
        );
        // A GLB does not keep the shapes of a world's own mesh apart.
        if index < 5 {
            folder.run("convert new.txt new.glb --force").succeeds();
            assert_eq!(changes(&folder, "old.glb new.glb"), wanted, "{to}");
        }
    }
}

#[test]
fn groups_of_an_obj_are_listed_and_kept_by_only() {
    let text = "v 0 0 -2\nv 1 0 -2\nv 0 1 -2\nv -1 0 -2\ng left\nf 4 1 3\ng right\nf 1 2 3\n";
    let folder = Folder::with("m.obj", text);
    let seen = |x: f64| {
        folder
            .end(
                "m.obj",
                &format!("pose {x} 0.2 0 0 0"),
                "--only right --mode fly --units m --up y",
            )
            .looking_at["name"]
            .clone()
    };
    assert_eq!([-0.3, 0.3].map(seen), [Value::Null, "right".into()]);
    let listed = folder.json("list m.obj --hide right");
    assert_eq!(
        listed["elements"].as_array().unwrap().iter().map(|it| &it["name"]).collect::<Vec<_>>(),
        ["left"]
    );
}

#[test]
fn since_colours_a_picture_and_a_plan() {
    let world = |boxes: &str| {
        format!("EYE 1.6\nCOLOR 0.5 0.5 0.5\nBOX -9 -1 -9 9 0 9\nBOX -9 0 -9 9 3 -8\n{boxes}")
    };
    let folder = Folder::with("old.txt", world("BOX -4 0 -6 -2 3 -5\nBOX -1 0 -6 1 2.9 -5.5"));
    folder.write("new.txt", world("\n\nBOX -1 0 -6 1 2.9 -5\nBOX 2.2 0 -6 4 2.5 -5"));
    let picture = folder.render("new.txt --since old.txt --at 0,1.6,0 --size 200x100");
    // At 5 m, a metre is 17 pixels.
    let [removed, changed, added, same] = [48, 100, 152, 185].map(|x| pixel(&picture, x, 50));
    assert!(removed[0] > removed[1] + 50.0 && added[1] > added[0] + 50.0, "{removed:?} {added:?}");
    assert!(
        changed[2] > changed[1] + 50.0 && changed[0] > changed[1] && same[0] == same[2],
        "{changed:?} {same:?}"
    );
    folder.run("plan new.txt --since old.txt -o p.svg").succeeds();
    for (class, left) in [("removed", -4.0), ("changed", -1.0), ("added", 2.2)] {
        let svg = folder.read("p.svg");
        let path = svg
            .split(&format!(r#"class="{class}""#))
            .nth(1)
            .unwrap()
            .split(" d=\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap();
        let numbers = path
            .split(|it: char| it.is_alphabetic() || " ,".contains(it))
            .filter_map(|it| it.parse::<f64>().ok());
        assert_eq!(numbers.step_by(2).fold(f64::INFINITY, f64::min), left, "{class}: {path}");
    }
    folder.run("plan new.txt --since lost.txt -o p.svg").fails_with("lost.txt");
}
