//! JSON, OBJ, PLY and STL models.

use crate::start::boxes;
use crate::support::*;

const JSON: &str = r#"{"vertexPositions": [-1,-1,0, 1,-1,0, 0,1,0, 9,9,9],
"vertexNormals": [0,0.6,0.8, 0,0.6,0.8, 0,0.6,0.8, 0,0,1],
"vertexTextureCoords": [0,0, 1,0, 0,1, 0,0],
"indices": [0,1,2]}"#;

/// The colour of a model's middle in an unlit world, where it is exact.
pub fn unlit(folder: &Folder, name: &str) -> [f64; 3] {
    centre(&folder.write("unlit.txt", format!("PLACE \"{name}\"")).render("unlit.txt --at 0,0,2"))
}

#[test]
fn a_json_model_opens_and_takes_the_look_in_force_where_it_is_placed() {
    let folder = Folder::with("m.json", JSON);
    assert_bounds(&folder.check("m.json"), [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]);
    folder
        .paint("t.png", &[[[255, 255, 0]]])
        .write("w.txt", "SUN 0 -1 0\nTEXTURE t.png\nCOLOR 0 1 1\nPLACE m.json");
    assert_near(centre(&folder.render("w.txt --at 0,0,2")), [0.0, level(0.6), 0.0], 1.5);
    for (from, to, words) in [
        ("[0,1,2]", "[0,1,4]", "m.json:4:1"),
        ("[0,1,2]", "[0,1]", "multiple of 3"),
        (", 0,0,1]", "]", "4 vertices need 12"),
        ("indices", "faces", "`indices`"),
    ] {
        folder.write("m.json", JSON.replace(from, to)).run("check m.json").fails_with(words);
    }
    assert_eq!(abuse(&folder, "m.json", JSON.as_bytes()), [0; 0]);
}

const OBJ: &str = "mtllib my materials.mtl\no thing\nv -1 -1 0\nv 1 -1 0\nv 0 1 \\\n 0\nvt 0.25 0.5\nvn 0 0 1\ng front door\nusemtl red paint\nf -3/1 2/1/1 3/-1\nl 1 2 3\np 1\n";

#[test]
fn obj_materials_groups_and_indices() {
    let folder = Folder::with("m.obj", OBJ);
    assert_eq!(problems(&folder.check("m.obj")), ["warning missing-material 1"]);
    folder.paint("maps/a b.png", &[[[255, 255, 0], [0, 255, 255]]]);
    let with = |definition: &str| {
        unlit(folder.write("my materials.mtl", format!("newmtl red paint\n{definition}")), "m.obj")
    };
    assert_near(with("Kd 1 0.5 0"), [255.0, 127.5, 0.0], 1.0);
    assert_near(with("Kd 1 0 0\nd 0.5"), [127.5, 0.0, 0.0], 1.0);
    assert_eq!(with("Kd 1 0 1\nmap_Kd .\\Maps\\a b.png"), [255.0, 0.0, 0.0]);
    assert_eq!(with("map_Kd -bm 1 -o 0.5 0 0 maps/a b.png"), [0.0, 255.0, 255.0]);

    let report = folder.check("m.obj");
    assert_eq!([&report["triangles"], &report["lines"], &report["points"]], [1, 2, 1]);
    let seen = folder.end("m.obj", "pose 0 0 2 0 0", "").looking_at;
    assert_eq!((seen["name"].as_str(), seen["line"].as_u64()), (Some("front door"), Some(11)));

    folder.write(
        "wide.obj",
        format!("\u{feff}{OBJ}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(folder.check("wide.obj")["bounds"], report["bounds"]);
    assert_eq!(
        unlit(
            folder.write("c.obj", "v -1 -1 0 0 1 0\nv 1 -1 0 0 1 0\nv 0 1 0 0 1 0\nf 1 2 3"),
            "c.obj"
        ),
        [0.0, 255.0, 0.0]
    );
    for (line, words) in [
        ("f 1 2 4", "index 4"),
        ("f 0 1 2", "index 0"),
        ("f 1/2 2 3", "index 2"),
        ("v 1 2", "missing"),
    ] {
        folder
            .write("bad.obj", format!("{OBJ}{line}\n"))
            .run("check bad.obj")
            .fails_with(words)
            .fails_with("bad.obj:14");
    }
    folder
        .write("nan.obj", format!("{OBJ}vn -1.#IND00 -nan(ind) nan\nf 1//2 2//2 3//2"))
        .run("check nan.obj")
        .succeeds();
    abuse(&folder, "m.obj", OBJ.as_bytes());
    for length in 0..30 {
        assert!(
            folder
                .write("my materials.mtl", &"newmtl red paint\nKd 1 0 0\nmap_Kd -s"[..length])
                .write("m.obj", OBJ)
                .load("m.obj")
                .world
                .is_some()
        );
    }
}

#[test]
fn a_concave_polygon_covers_its_true_area() {
    for (outline, area) in
        [("-1 -1,1 -1,1 1,0.5 1,0.5 -0.5,-0.5 -0.5,-0.5 1,-1 1", 2.5), ("-1 -1,0 0,1 -1,0 1", 1.0)]
    {
        let corners: Vec<_> = outline.split(',').map(|corner| format!("v {corner} 0\n")).collect();
        let face: String = (1..=corners.len()).map(|index| format!(" {index}")).collect();
        let picture = Folder::with("m.obj", format!("{}f{face}", corners.concat()))
            .render("m.obj --at 0,0,1 --set camera.fov=90 --size 200x200");
        assert_near(
            [picture.pixels().filter(|pixel| pixel[0] > 0).count() as f64 / 1e4],
            [area],
            0.02,
        );
    }
}

fn ply(format: &str, faces: u64) -> Vec<u8> {
    let header = format!(
        "ply\nformat {format} 1.0\ncomment x\nelement vertex 4\nproperty float x\nproperty float y\nproperty double z\nproperty uchar red\n\
         property uchar green\nproperty uchar blue\nelement face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
    );
    let mut bytes = header.into_bytes();
    let mut put = |text: String, little: &[u8]| match format {
        "ascii" => bytes.extend(text.bytes()),
        "binary_little_endian" => bytes.extend(little),
        _ => bytes.extend(little.iter().rev()),
    };
    for [x, y] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0f32]] {
        [x, y].into_iter().for_each(|value| put(format!("{value} "), &value.to_le_bytes()));
        put("0.5 ".into(), &0.5f64.to_le_bytes());
        [("10 ", 10), ("128 ", 128), ("250\n", 250)]
            .into_iter()
            .for_each(|(text, value)| put(text.into(), &[value]));
    }
    if faces > 0 {
        put("4".into(), &[4]);
        (0..4i32).for_each(|index| put(format!(" {index}"), &index.to_le_bytes()));
    }
    bytes
}

#[test]
fn ply_in_each_encoding_with_colours_and_as_points() {
    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let folder = Folder::with("m.ply", ply(format, 1));
        assert_bounds(&folder.check("m.ply"), [-1.0, -1.0, 0.5], [1.0, 1.0, 0.5]);
        assert_eq!(unlit(&folder, "m.ply"), [10.0, 128.0, 250.0]);
        assert_eq!(folder.write("m.ply", ply(format, 0)).check("m.ply")["points"], 4);
        assert_eq!(folder.render("m.ply --at 1,1,2")[(32, 32)].0, [10, 128, 250]);
        folder.write("m.ply", ply(format, u64::MAX)).run("check m.ply").fails_with("cannot hold");
        assert_eq!(abuse(&folder, "m.ply", &ply(format, 1)), [0; 0]);
    }
}

fn binary_stl(header: &[u8], color: u16) -> Vec<u8> {
    let floats = [0.0, 0.0, 1.0, -1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0f32]
        .map(f32::to_le_bytes)
        .concat();
    [header, &vec![b' '; 80 - header.len()], &1u32.to_le_bytes(), &floats, &color.to_le_bytes()]
        .concat()
}

#[test]
fn stl_as_text_and_binary_with_both_kinds_of_colour() {
    let text = "solid a b\nfacet normal 0 0 1\nouter loop\nvertex -1 -1 0\nvertex 1 -1 0\nvertex 0 1e0 0\nendloop\nendfacet\nendsolid";
    let folder = Folder::new();
    for (bytes, color) in [
        (text.as_bytes().to_vec(), [255.0; 3]),
        (binary_stl(b"solid, but binary", 0), [255.0; 3]),
        (binary_stl(b"VisCAM", 0x8000 | 31), [0.0, 0.0, 255.0]),
        (binary_stl(b"COLOR=\0\xff\0\xff", 31), [255.0, 0.0, 0.0]),
        (binary_stl(b"COLOR=\0\xff\0\xff", 0x8000), [0.0, 255.0, 0.0]),
    ] {
        assert_bounds(
            &folder.write("m.stl", &bytes).check("m.stl"),
            [-1.0, -1.0, 0.0],
            [1.0, 1.0, 0.0],
        );
        assert_eq!(unlit(&folder, "m.stl"), color);
        assert_eq!(abuse(&folder, "m.stl", &bytes), [0; 0]);
    }
}

#[test]
fn counts_and_gaps_that_scanners_leave_lose_nothing() {
    let two_facets = [binary_stl(b"", 0), binary_stl(b"", 0)[84..].to_vec()].concat();
    let report = Folder::with("m.stl", two_facets).check("m.stl");
    assert_eq!(
        (&report["triangles"], problems(&report)),
        (&2.into(), vec!["warning count-mismatch null".to_owned()])
    );
    let cloud = String::from_utf8(ply("ascii", 0)).unwrap().replace("\n-1 -1 0.5", "\nnan nan nan");
    assert_eq!(Folder::with("m.ply", cloud).check("m.ply")["points"], 3);
}

#[test]
fn a_format_that_is_not_read_is_named_with_the_way_to_export_it() {
    for (name, advice) in [
        ("a.BLEND", "glTF"),
        ("a.rvt", "IFC"),
        ("a.dae", "GLB"),
        ("a.sh3d", "OBJ"),
        ("a.spz", "PLY"),
        ("a.sog", "PLY"),
        ("a.splat", "PLY"),
    ] {
        let run = Folder::with(name, "x").run(&format!("check {name}"));
        run.fails_with(&name[1..].to_lowercase()).fails_with(advice);
    }
}

#[test]
fn lines_are_dark_on_a_lit_model_and_can_be_turned_off() {
    let wall = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n";
    let line = "v -1 0 0\nv 1 0 0\nl -2 -1\n";
    let folder = Folder::with("wall.obj", wall);
    folder.write("edged.obj", format!("{wall}{line}")).write("line.obj", line);
    assert!(centre(&folder.render("edged.obj --at 0,0,2"))[0] < 70.0);
    let without = "--at 0,0,2 --set render.lines=false";
    assert_eq!(
        folder.render(&format!("edged.obj {without}")),
        folder.render("wall.obj --at 0,0,2")
    );
    assert_eq!(centre(&folder.render(&format!("line.obj {without}"))), [255.0; 3]);
}

#[test]
fn default_lighting_tells_the_sides_of_an_untextured_room_apart() {
    let folder = Folder::with("room.obj", boxes(&[[-2.0, -2.0, -2.0, 2.0, 2.0, 2.0]]));
    let [floor, ceiling, north, east, south, west] =
        [(0, -90), (0, 90), (0, 0), (-90, 0), (180, 0), (90, 0)].map(|(yaw, pitch)| {
            centre(&folder.render(&format!("room.obj --at 0,0,0 --yaw {yaw} --pitch {pitch}")))[0]
        });
    for (one, other) in [(north, east), (east, south), (south, west), (west, north)] {
        assert!((one - other).abs() > 15.0 && floor - one > 30.0 && one - ceiling > 8.0);
    }
    assert!(floor < 250.0 && ceiling > 80.0);
}

#[test]
fn hiding_takes_away_a_whole_group() {
    let folder = Folder::with(
        "m.obj",
        boxes(&[[-9.0, -1.0, -9.0, 9.0, 0.0, 9.0], [-9.0, 0.0, -2.0, 9.0, 3.0, -1.0]]),
    );
    assert!(folder.end("m.obj", "2 forward", "--at 0,1.6,0").eye[2] > -1.0);
    assert_eq!(folder.end("m.obj", "hide\n2 forward", "--at 0,1.6,0").eye[2], -6.0);
}

#[test]
fn stl_is_told_from_text_whatever_its_header_holds() {
    let corners = [0.0f32, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let facet = [corners.map(f32::to_le_bytes).as_flattened(), &[0; 2]].concat();
    let text = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n\
        end loop\nEND FACET\nend solid a\n";
    let wide = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let binary =
        |start: &[u8]| [start, &vec![b' '; 80 - start.len()], &[1, 0, 0, 0], &facet].concat();
    let starts: [&[u8]; 4] =
        [b"\xef\xbb\xbfmade by", b"\xef\xbb\xbfsolid", b"\xff\xfes\0o\0l\0i\0d\0", b"\xfe\xff"];
    for bytes in starts.map(binary).into_iter().chain([text.into(), wide]) {
        let report = Folder::with("m.stl", bytes).check("m.stl");
        assert!(report["triangles"] == 1 && problems(&report).is_empty(), "{report}");
        assert_bounds(&report, [0.0; 3], [1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_room_from_roomplan_gets_advice_on_what_to_export() {
    let room =
        r#"{"version": 2, "walls": [], "doors": [], "windows": [], "openings": [], "objects": []}"#;
    Folder::with("room.json", room)
        .run("check room.json")
        .fails_with("RoomPlan")
        .fails_with("as OBJ");
}
