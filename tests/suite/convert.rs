//! `convert`, by the pictures of what it writes.

use crate::support::*;

#[test]
fn every_shipped_world_keeps_its_picture_through_glb_and_back_to_text() {
    let folder = Folder::with_shipped_files();
    for name in ["classic", "gallery", "starter", "knot", "red-cube", "colour-cube", "spaceship"] {
        folder.run(&format!("convert worlds/{name}.txt {name}.glb")).succeeds();
        folder.run(&format!("convert {name}.glb {name}.txt")).succeeds();
        let draw = |world: String| {
            folder.render(&format!("{world} --size 160x120 --at 0.3,0.9,1.9 --yaw 5 --pitch -9"))
        };
        let original = draw(format!("worlds/{name}.txt"));
        for copy in [format!("{name}.glb"), format!("{name}.txt")] {
            assert_eq!(
                folder.check(&copy)["triangles"],
                folder.check(&format!("worlds/{name}.txt"))["triangles"]
            );
            assert!(difference(&original, &draw(copy.clone())) < 0.1, "{copy}");
        }
    }
    let classic = folder.read("classic.txt");
    assert!(
        classic.starts_with("NUMPOLLIES ")
            && classic.lines().skip(1).all(|line| line.is_empty()
                || line.split_whitespace().filter(|word| word.parse::<f32>().is_ok()).count() == 5)
    );
    assert_eq!(folder.check("gallery.glb")["start"], folder.check("worlds/gallery.txt")["start"]);
}

#[test]
fn an_unlit_world_is_unlit_for_other_programs_too() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let says_unlit = || {
        folder.run("convert w.txt w.glb --force").succeeds();
        String::from_utf8_lossy(&std::fs::read(folder.path("w.glb")).unwrap())
            .contains("KHR_materials_unlit")
    };
    assert!(says_unlit());
    folder.write("w.txt", format!("SUN 0 -1 0\n{TRIANGLE}"));
    assert!(!says_unlit());
}

#[test]
fn nothing_is_written_unless_everything_can_be() {
    let folder = Folder::with("w.txt", TRIANGLE);
    folder.paint("w.png", &[[[1, 2, 3]]]).write("out.png", "precious");
    folder.run("convert w.txt out.txt").fails_with("`out.png` already exists");
    assert!(!folder.path("out.txt").exists() && folder.read("out.png") == "precious");
    folder.run("convert w.txt w.txt --force").fails_with("protected");
    folder.run("convert w.txt out.txt --force").succeeds();
    assert_eq!(centre(&folder.render("out.txt")), [1.0, 2.0, 3.0]);
    assert_eq!(folder.run("convert w.txt out.fbx").status, 2);
}

#[test]
#[cfg(unix)]
fn a_file_name_cannot_write_statements() {
    let folder = Folder::with("w.txt", format!("EYE 2\n{TRIANGLE}"));
    let name = "'a\"\nBOX 0 0 0 9 9 9\n#.txt'";
    folder.run(&format!("convert w.txt {name}")).succeeds();
    let report = folder.check(name);
    assert_eq!((&report["triangles"], problems(&report)), (&1.into(), Vec::new()));
}

#[test]
fn a_model_starts_the_same_way_once_it_is_text() {
    let folder = Folder::with("room.obj", crate::start::boxes(&[[20.0, 0.0, 0.0, 28.0, 3.0, 6.0]]));
    folder.run("convert room.obj room.txt").succeeds();
    assert_near::<3>(
        numbers(&folder.check("room.txt")["start"]["eye"]),
        numbers(&folder.check("room.obj")["start"]["eye"]),
        1e-4,
    );
    folder
        .write("ball.txt", "SUN 0 -1 0\nSPHERE -5 -5 -5 5 5 5")
        .run("convert ball.txt mesh.txt")
        .succeeds();
    assert_eq!(folder.check("mesh.txt")["start"]["mode"], "orbit");
}

#[test]
fn a_refusal_names_every_file_in_the_way() {
    let folder =
        Folder::with("w.txt", format!("TEXTURE a.png\n{TRIANGLE}TEXTURE b.png\n{TRIANGLE}"));
    folder.paint("a.png", &[[[1; 3]]]).paint("b.png", &[[[2; 3]]]);
    ["out.txt", "out-1.png", "out-2.png"]
        .iter()
        .for_each(|name| _ = folder.write(name, "precious"));
    folder
        .run("convert w.txt out.txt")
        .fails_with("`out.txt`, `out-1.png`, `out-2.png` already exist");
}

#[test]
fn numbers_too_large_for_text_are_written_so_that_they_read_back() {
    let folder = Folder::with(
        "m.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 3e9 0\nvt 3e9 1\nvt -1e30 0.5\nf 1/1 2/2 3/3\nl 1/1 2/3",
    );
    folder.paint("t.png", &[[[9; 3]]]).run("convert m.obj m.txt --texture t.png").succeeds();
    assert_eq!(folder.check("m.txt")["triangles"], 1);

    folder.write("lit.txt", "SUN 0 -1 0\nOBJECT a\nLIGHT 0 1e9 0 1 1 1 1e9\nEND\nPLACE a SCALE 9\nPLACE a SCALE 1e-12\nBOX 0 0 0 1 1 1");
    folder.run("convert lit.txt copy.txt").succeeds();
    assert_eq!(folder.check("copy.txt")["triangles"], 12);
}

/// The JSON chunk of a GLB.
fn structure(folder: &Folder, name: &str) -> serde_json::Value {
    let bytes = folder.bytes(name);
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..20 + length]).unwrap()
}

/// Each node as `name(children)`.
fn outline(root: &serde_json::Value, nodes: &serde_json::Value) -> String {
    let describe = |index: &serde_json::Value| {
        let node = &root["nodes"][index.as_u64().unwrap() as usize];
        format!("{}({})", node["name"].as_str().unwrap(), outline(root, &node["children"]))
    };
    nodes.as_array().into_iter().flatten().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_glb_has_one_mesh_for_many_copies_and_keeps_names_and_hierarchy() {
    let text = "OBJECT leg\nTEXTURE oak.webp\nBOX 0 0 0 1 1 1\nEND\nOBJECT table\nCOLOR #aa5533\nBOX 0 1 0 3 2 1\nPLACE leg\n\
        PLACE leg AT 2 0 0\nEND\nPLACE table AT 5 0 0 TURN 90 SCALE 1 2 1\nPLACE table\nPLACE door.obj AT 0 0 9";
    let folder = Folder::with("w.txt", text);
    folder.paint("oak.webp", &[[[9; 3]]]).write("door.mtl", "newmtl red paint\nKd 1 0 0");
    folder.write(
        "door.obj",
        "mtllib door.mtl\nusemtl red paint\ng leaf\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
    );
    folder.run("convert w.txt a.glb").succeeds();
    folder.run("convert a.glb b.glb").succeeds();
    for name in ["a.glb", "b.glb"] {
        let root = structure(&folder, name);
        let list = |key: &str| root[key].as_array().unwrap();
        assert_eq!(
            outline(&root, &root["scenes"][0]["nodes"]),
            "table(leg() leg()) table(leg() leg()) door(leaf())"
        );
        let mut materials: Vec<_> =
            list("materials").iter().map(|material| material["name"].as_str().unwrap()).collect();
        materials.sort_unstable();
        assert_eq!((list("meshes").len(), materials), (3, vec!["#aa5533", "oak", "red paint"]));
        let first = &root["nodes"][root["scenes"][0]["nodes"][0].as_u64().unwrap() as usize];
        assert_near(numbers(&first["translation"]), [5.0, 0.0, 0.0], 0.0);
        assert_near(numbers(&first["rotation"]), [0.0, 0.5f64.sqrt(), 0.0, 0.5f64.sqrt()], 1e-9);
        assert_near(numbers(&first["scale"]), [1.0, 2.0, 1.0], 1e-9);
        let (file, image) = (folder.bytes(name), folder.bytes("oak.webp"));
        assert!(file.windows(image.len()).any(|bytes| bytes == image));
    }
}

#[test]
fn a_glb_takes_its_start_and_eye_from_the_options_and_keeps_its_light() {
    let folder = Folder::with("room.obj", crate::start::boxes(&[[0.0, 0.0, 0.0, 8.0, 3.0, 6.0]]));
    folder.run("convert room.obj a.glb --eye 1.7 --at 2,1.7,3 --yaw 40").succeeds();
    let start =
        serde_json::json!({"eye": [2.0, 1.7, 3.0], "yaw": 40.0, "pitch": 0.0, "mode": "walk"});
    assert_eq!(folder.check("a.glb")["start"], start);
    assert_eq!(folder.render("a.glb"), folder.render("room.obj --at 2,1.7,3 --yaw 40"));
    assert_eq!(
        structure(&folder, "a.glb")["extensionsUsed"],
        serde_json::json!(["KHR_lights_punctual"])
    );
}

/// The triples of floats that an accessor holds.
fn vectors(folder: &Folder, name: &str, accessor: &serde_json::Value) -> Vec<[f64; 3]> {
    let (root, bytes) = (structure(folder, name), folder.bytes(name));
    let number = |value: &serde_json::Value| value.as_u64().unwrap() as usize;
    let view = &root["bufferViews"][number(&root["accessors"][number(accessor)]["bufferView"])];
    let start =
        bytes.len() - number(&root["buffers"][0]["byteLength"]) + number(&view["byteOffset"]);
    let floats = bytes[start..][..number(&view["byteLength"])].as_chunks().0.iter();
    let floats: Vec<f64> = floats.map(|it| f32::from_le_bytes(*it).into()).collect();
    floats.as_chunks().0.to_vec()
}

#[test]
fn a_box_gets_the_normals_of_its_faces_for_other_programs() {
    let folder = Folder::with("w.txt", "DAYLIGHT\nCOLOR 1 1 1\nBOX -1 -1 -1 1 1 1");
    folder.run("convert w.txt w.glb").succeeds();
    let attributes = &structure(&folder, "w.glb")["meshes"][0]["primitives"][0]["attributes"];
    let [positions, normals] =
        ["POSITION", "NORMAL"].map(|it| vectors(&folder, "w.glb", &attributes[it]));
    assert_eq!(normals.len(), 24);
    let middle = [0, 1, 2].map(|axis| positions.iter().map(|it| it[axis]).sum::<f64>() / 24.0);
    for (position, normal) in positions.iter().zip(&normals) {
        let outward: f64 = (0..3).map(|axis| (position[axis] - middle[axis]) * normal[axis]).sum();
        assert_near([outward, normal.iter().map(|it| it.abs()).sum()], [1.0; 2], 1e-6);
    }
}

#[test]
fn other_programs_get_the_sun_glass_zones_and_views_and_worldwalk_reads_none_twice() {
    let world = "EYE 1.6\nDAYLIGHT 90 30\nCOLOR 1 1 1\nBOX -4 -1 -4 4 0 4\nCOLOR 0 0 1 0.25\nBOX -1 0 -2 1 2 -1.9\n\
        ZONE hall 0 0 0 4 3 2\nVIEW door 1 1.6 2 90 0";
    let folder = Folder::with("w.txt", world);
    folder.run("convert w.txt a.glb").succeeds();
    folder.run("convert a.glb b.glb").succeeds();
    for file in ["a.glb", "b.glb"] {
        let root = structure(&folder, file);
        let named = |name: &str| {
            let nodes =
                root["nodes"].as_array().unwrap().iter().filter(|node| node["name"] == name);
            let [node] = nodes.collect::<Vec<_>>()[..] else { panic!("{file} needs one {name}") };
            node.clone()
        };
        // A light or a camera points along its own -Z.
        let heading = |node: serde_json::Value| {
            let [x, y, z, w] = numbers(&node["rotation"]);
            [-2.0 * (x * z + w * y), -2.0 * (y * z - w * x), 2.0 * (x * x + y * y) - 1.0]
        };
        assert_near(heading(named("sun")), [0.75f64.sqrt(), -0.5, 0.0], 1e-6);
        assert_eq!(
            root["extensions"]["KHR_lights_punctual"]["lights"].as_array().unwrap().len(),
            1
        );
        assert_near(heading(named("door")), [-1.0, 0.0, 0.0], 1e-6);
        assert_eq!(
            ["translation", "scale"].map(|it| numbers(&named("hall")[it])),
            [[2.0, 1.5, 1.0]; 2]
        );
        let glass = root["materials"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["extensions"]["KHR_materials_transmission"]);
        assert_eq!(
            Vec::from_iter(glass.filter_map(|it| it["transmissionFactor"].as_f64())),
            [0.75]
        );
        assert!(difference(&folder.render_lit("w.txt"), &folder.render_lit(file)) < 0.1);
    }
}

#[test]
fn a_primitive_that_is_read_on_every_core_keeps_its_places_colours_and_texture() {
    const SIDE: u32 = 260;
    let vertex = |at: u32| {
        let [x, y] = [at % SIDE, at / SIDE].map(|it| f64::from(it) / f64::from(SIDE - 1));
        format!("{} {} -1 {x} {y} {x} {y} 1\n", 2.0 * x - 1.0, 2.0 * y - 1.0)
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1);
    let rows: String =
        cells.flat_map(|at| [at, at + 1, at + SIDE + 1, at + SIDE]).map(vertex).collect();
    let folder =
        Folder::with("w.txt", format!("TEXTURE t.png\nCOLUMNS x y z s t r g b\nQUADS\n{rows}"));
    folder.paint("t.png", &[[[255, 255, 255], [255, 255, 0]], [[255, 255, 0], [255, 255, 255]]]);
    folder.run("convert w.txt w.glb").succeeds();
    let [text, model] =
        ["w.txt", "w.glb"].map(|it| folder.render(&format!("{it} --at 0,0,1 --mode fly")));
    assert!(
        difference(&text, &model) < 0.5 && pixel(&text, text.width() / 2 + 5, 20) != centre(&text)
    );
}
