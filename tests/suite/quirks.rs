//! What exporters really write: odd names, more image formats, extensions and small flaws.

use crate::gltf::{File, PRIMITIVE};
use crate::models::unlit;
use crate::support::*;
use image::{ImageEncoder, RgbImage, RgbaImage};
use serde_json::{Value, json};

const RED: [f64; 3] = [255.0, 0.0, 0.0];
const GREEN: [f64; 3] = [0.0, 255.0, 0.0];
const BLUE: [f64; 3] = [0.0, 0.0, 255.0];
const CORNERS: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";

/// `m.obj`, a square whose material has this definition.
fn square(definition: &str) -> Folder {
    let obj = format!(
        "mtllib m.mtl\n{CORNERS}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n"
    );
    let folder = Folder::with("m.obj", obj);
    folder.write("m.mtl", format!("newmtl a\n{definition}\n"));
    folder
}

/// The middles of a square's left and right halves, unlit, before a green background.
fn halves(folder: &Folder, name: &str) -> [[f64; 3]; 2] {
    folder.write("halves.txt", format!("BACKGROUND 0 1 0\nPLACE {name}"));
    let picture =
        folder.render("halves.txt --at 0,0,1 --set camera.fov=90 --set render.filter=nearest");
    [16, 48].map(|x| pixel(&picture, x, 32))
}

fn save_row(folder: &Folder, name: &str, row: &[[u8; 4]]) {
    RgbaImage::from_raw(row.len() as u32, 1, row.concat())
        .unwrap()
        .save(folder.path(name))
        .unwrap();
}

#[track_caller]
fn only_warning(report: &Value) -> &str {
    assert!(matches!(&problems(report)[..], [one] if one.starts_with("warning")), "{report}");
    report["diagnostics"][0]["message"].as_str().unwrap()
}

/// The JSON of the GLB that `convert` makes of a file.
fn converted(folder: &Folder, name: &str) -> Value {
    assert_eq!(folder.run(&format!("convert {name} out.glb --force")).succeeds().err, "");
    let bytes = folder.bytes("out.glb");
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..20 + length]).unwrap()
}

#[test]
fn a_named_file_is_found_by_the_longest_tail_of_its_path() {
    for (name, color) in [
        (r"C:\\Work\\My Pack\\t.png", RED),
        (r"C:\Work\My Maps\t.png", BLUE),
        ("C://Work/t.png", RED),
        ("../../gone/my maps/t.png", BLUE),
        ("file:///C:/Work/My%20Maps/t.png", BLUE),
        ("file:t.png", RED),
    ] {
        let folder = square(&format!("map_Kd {name}"));
        folder.paint("t.png", &[[[255, 0, 0]]]).paint("My Maps/t.png", &[[[0, 0, 255]]]);
        assert_eq!(unlit(&folder, "m.obj"), color, "{name}");
    }
    let folder = square("Kd 1 0 0");
    folder.write("m.obj", folder.read("m.obj").replace("m.mtl", "export.mtl"));
    assert_eq!(unlit(&folder, "m.obj"), RED);
    assert_eq!(unlit(folder.write("export.mtl", "newmtl a\nKd 0 0 1"), "m.obj"), BLUE);
}

/// Here `//tmp/x` is `/tmp/x`, so a network path that was followed would find the image.
#[cfg(unix)]
#[test]
fn a_network_path_or_a_url_is_only_looked_for_beside_the_model() {
    let elsewhere = Folder::new();
    let path = elsewhere.paint("t.png", &[[[0, 0, 255]]]).path("t.png").display().to_string();
    for local in [format!("file://{path}"), format!("file://localhost{path}")] {
        assert_eq!(unlit(&square(&format!("map_Kd {local}")), "m.obj"), BLUE);
    }
    for (name, words) in [
        (format!("/{path}").replace('/', "\\"), "network path"),
        (format!("file:/{path}"), "network path"),
        (format!("file:///%2F{path}"), "network path"),
        (format!("asset:/{path}?v=1"), "URL"),
    ] {
        let folder = square(&format!("map_Kd {name}"));
        assert!(only_warning(&folder.check("m.obj")).contains(words), "{name}");
        assert_eq!(unlit(folder.paint("t.png", &[[[255, 0, 0]]]), "m.obj"), RED);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_are_told_apart() {
    use std::os::unix::ffi::OsStrExt;
    let folder = square("");
    for (name, color) in [(b"\xb0\xd7.png", [255, 0, 0]), (b"\xba\xec.PNG", [0, 0, 255])] {
        let file = folder.path("").join(std::ffi::OsStr::from_bytes(name));
        std::fs::rename(folder.paint("t.png", &[[color]]).path("t.png"), file).unwrap();
    }
    folder.write(
        "m.mtl",
        b"newmtl \xb0\xd7\nmap_Kd \xb0\xd7.png\nnewmtl \xba\xec\nmap_Kd \xba\xec.png\n",
    );
    let obj = folder.read("m.obj");
    let (before, after) = obj.split_once("usemtl a").unwrap();
    for (name, color) in [(b"\xb0\xd7", RED), (b"\xba\xec", BLUE)] {
        folder.write("m.obj", [before.as_bytes(), b"usemtl ", name, after.as_bytes()].concat());
        assert_eq!(unlit(&folder, "m.obj"), color);
        folder.write("w.txt", [b"TEXTURE ", &name[..], b".png\n", TRIANGLE.as_bytes()].concat());
        assert_eq!(centre(&folder.render("w.txt --at 0,0.3,0")), color);
    }
}

#[test]
fn tiff_is_read_as_it_is_and_exr_as_light() {
    let folder = square("map_Kd t.tif");
    assert_eq!(unlit(folder.paint("t.tif", &[[[10, 128, 250]]]), "m.obj"), [10.0, 128.0, 250.0]);
    let folder = square("map_Kd t.exr\nnorm n.exr");
    for name in ["t.exr", "n.exr"] {
        image::Rgb32FImage::from_pixel(2, 2, [0.5, 0.05, 7.0].into())
            .save(folder.path(name))
            .unwrap();
    }
    assert!(converted(&folder, "m.obj")["materials"][0]["normalTexture"].is_object());
    for name in ["m.obj", "out.glb"] {
        assert_near(unlit(&folder, name), [0.5, 0.05, 1.0].map(level), 1.0);
    }
}

#[test]
fn an_exr_of_normals_keeps_its_numbers() {
    for (statement, normal) in [("norm", [0.5, 0.2, 0.9]), ("bump", [0.0, -0.6, 0.8])] {
        let folder = square(&format!("{statement} n.exr"));
        image::Rgb32FImage::from_pixel(2, 2, normal.into()).save(folder.path("n.exr")).unwrap();
        let images = folder.load("m.obj").world.unwrap().images;
        let [r, g, b, _] = images[0].decoded().unwrap()[(0, 0)].0.map(f64::from);
        assert_near([r, g, b], [127.5, 51.0, 229.5], 0.6);
    }
}

#[test]
fn only_a_text_world_turns_a_photo_and_convert_keeps_what_was_seen() {
    let photo =
        RgbImage::from_fn(32, 32, |_, y| if y < 16 { [255, 0, 0] } else { [0, 0, 255] }.into());
    let mut jpeg = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100);
    // Orientation 6: the stored top row is the right side.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder.encode_image(&photo).unwrap();
    let folder = square("map_Kd p.jpg");
    let vertices = "-1 -1 0 0 0\n1 -1 0 1 0\n1 1 0 1 1\n-1 -1 0 0 0\n1 1 0 1 1\n-1 1 0 0 1\n";
    folder.write("p.jpg", jpeg).write("w.txt", format!("TEXTURE p.jpg\n{vertices}"));
    for (source, upper_left) in [("w.txt", BLUE), ("m.obj", RED)] {
        for name in [source, "out.glb", "out.txt"] {
            if name != source {
                folder.run(&format!("convert {source} {name} --force")).succeeds();
            }
            folder.write("placed.txt", format!("PLACE {name}"));
            let picture = folder.render("placed.txt --at 0,0,1 --set camera.fov=90");
            assert_near(pixel(&picture, 16, 16), upper_left, 6.0);
        }
    }
}

/// One UASTC block, in the mode that is a single colour.
#[cfg(feature = "ktx2")]
fn ktx2([r, g, b]: [u8; 3]) -> Vec<u8> {
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0, 148, 0, 16, 0, 16, 0];
    let format = [44, 0, 0x28_0002, 0x2_01a6, 0x303, 16, 0, 0x7f_0000, 0, 0, u32::MAX];
    let words: Vec<u8> = header.iter().chain(&format).flat_map(|word| word.to_le_bytes()).collect();
    let block = 0x17 | u128::from(u32::from_le_bytes([r, g, b, 255])) << 5;
    [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &words, &block.to_le_bytes()].concat()
}

#[cfg(feature = "ktx2")]
#[test]
fn ktx2_is_drawn_and_converted_and_a_damaged_one_is_a_warning() {
    let folder = File::new()
        .with("extensionsRequired", json!(["KHR_texture_basisu"]))
        .with("images", json!([{"uri": "t.ktx2"}]))
        .with("textures", json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]))
        .with("materials/0/pbrMetallicRoughness/baseColorTexture", json!({"index": 0}))
        .saved();
    let whole = ktx2([10, 128, 250]);
    converted(folder.write("t.ktx2", &whole), "m.glb");
    for name in ["m.glb", "out.glb"] {
        assert_eq!(unlit(&folder, name), [10.0, 128.0, 250.0]);
    }
    for at in (12..whole.len()).step_by(3) {
        let mut damaged = whole.clone();
        damaged[at] ^= 0xff;
        let run = folder.write("t.ktx2", damaged).run("check m.glb");
        assert!(run.status == 0 || run.err.contains("over-limit"), "{run:?}");
        assert!(!run.err.contains("panicked"), "{run:?}");
    }
    assert!(only_warning(&folder.write("t.ktx2", &whole[..150]).check("m.glb")).contains("KTX2"));
}

#[test]
fn the_missing_images_of_a_model_are_one_warning() {
    let report = square("map_Kd a.png\nmap_Ke b.png\nmap_d c.png").check("m.obj");
    let message = only_warning(&report);
    assert!(["3 images", "a.png", "b.png", "c.png"].iter().all(|words| message.contains(words)));
}

#[test]
fn mtl_masks_glows_and_gloss() {
    let with = |definition: &str| {
        let folder = square(definition);
        save_row(&folder, "red.png", &[[255, 0, 0, 255]]);
        save_row(&folder, "gloss.png", &[[255, 0, 0, 51]]);
        save_row(&folder, "grey.png", &[[255; 4], [0, 0, 0, 255]]);
        save_row(&folder, "holes.png", &[[255, 0, 0, 0], [255, 0, 0, 255]]);
        converted(&folder, "m.obj");
        let seen = halves(&folder, "m.obj");
        assert_eq!(halves(&folder, "out.glb"), seen, "{definition}");
        seen
    };
    assert_eq!(with("d 1\nmap_Kd red.png\nmap_d grey.png"), [RED, GREEN]);
    assert_eq!(with("map_Kd red.png\nmap_d -o 0.5 grey.png"), [GREEN, RED]);
    assert_eq!(with("Kd 0 0 1\nmap_d holes.png"), [GREEN, BLUE]);
    assert_eq!(with("map_Kd red.png\nmap_d red.png"), [RED, RED]);
    assert_eq!(with("d 1\nmap_Kd holes.png"), [GREEN, RED]);
    assert_eq!(with("d 1\nmap_Kd gloss.png"), [RED, RED]);
    assert_near(with("map_Kd gloss.png")[0], [51.0, 204.0, 0.0], 1.0);
    for emission in ["Ke 1 1 1", "Ke 0 0 0"] {
        assert_eq!(with(&format!("Kd 0 0 1\n{emission}\nmap_Ke grey.png")), [[255.0; 3], BLUE]);
    }
}

#[test]
fn a_bump_map_is_kept_only_if_it_holds_normals() {
    for (line, texel, scale) in [
        ("map_Bump -bm 0.5", [128, 140, 253], json!(0.5)),
        ("norm", [128, 128, 255], json!(1.0)),
        ("bump", [201, 201, 201], Value::Null),
        ("map_bump", [200, 90, 60], Value::Null),
    ] {
        let folder = square(&format!("{line} n.png"));
        let root = converted(folder.paint("n.png", &[[texel]]), "m.obj");
        assert_eq!(root["materials"][0]["normalTexture"]["scale"], scale, "{line}");
    }
}

#[test]
fn a_smoothing_group_rounds_the_edges_inside_it() {
    // Two slopes of 45 degrees meet in a ridge along Y, which faces the sun and the eye.
    let ridge = "v 0 -1 0\nv 0 1 0\nv -1 -1 -1\nv -1 1 -1\nv 1 -1 -1\nv 1 1 -1\n";
    for (left, right, light) in
        [("1", "1", 1.0), ("1", "2", 0.5f64.sqrt()), ("off", "0", 0.5f64.sqrt())]
    {
        let folder =
            Folder::with("m.obj", format!("{ridge}s {left}\nf 3 1 2 4\ns {right}\nf 1 5 6 2\n"));
        folder.write("w.txt", "SUN 0 0 -1\nPLACE m.obj");
        assert_near(centre(&folder.render("w.txt --at 0.001,0.3,2")), [level(light); 3], 1.5);
    }
}

#[test]
fn obj_lists_that_are_absent_and_a_last_line_that_is_cut() {
    let folder = Folder::with("m.obj", format!("{CORNERS}f 1/1/1 2/2/2 3/3/3\n"));
    assert_eq!(problems(&folder.check("m.obj")), [""; 0]);
    folder.write("m.obj", format!("{CORNERS}f 1/1 2/1 3/1\nvt 0 0\n"));
    folder.run("check m.obj").fails_with("m.obj:5");
    for (ending, triangles) in
        [("v 1 2", 1), ("vn 0 0 -", 1), ("f 1 3", 1), ("f 1 \\", 1), ("f 1 3 4", 2)]
    {
        let report = folder.write("m.obj", format!("{CORNERS}f 1 2 3\n{ending}")).check("m.obj");
        assert_eq!(problems(&report), ["warning truncated 6"], "{ending}");
        assert_eq!(report["triangles"], triangles);
    }
    folder
        .write("m.obj", format!("{CORNERS}f 1 2 3\nf 1 9\n"))
        .run("check m.obj")
        .fails_with("index 9");
}

fn text_ply(properties: &[&str], vertices: &[&str], faces: &[&str]) -> String {
    let properties: String = properties.iter().map(|words| format!("property {words}\n")).collect();
    format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n{properties}\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n{}\n{}\n",
        vertices.len(),
        faces.len(),
        vertices.join("\n"),
        faces.join("\n")
    )
}

fn text_stl(facets: &[&[&str]]) -> String {
    let facet = |corners: &&[&str]| {
        format!(
            "facet normal 0 0 1\nouter loop\nvertex {}\nendloop\nendfacet\n",
            corners.join("\nvertex ")
        )
    };
    format!("solidScene\n{}endsolidScene\n", facets.iter().map(facet).collect::<String>())
}

#[test]
fn a_bad_vertex_or_a_short_face_costs_only_itself_in_every_format() {
    let points @ [a, b, c, far, bad] = ["0 0 0", "1 0 0", "0 1 0", "9 9 9", "nan 0 inf"];
    let obj = format!("v {}\nf 1 2 3\n", points.join("\nv "));
    let json = r#"{"vertexPositions": [0,0,0, 1,0,0, 0,1,0, 9,9,9, NaN,null,0], "indices": [0,1,2, 0,3,4]}"#;
    for (name, contents, words) in [
        ("m.obj", format!("{obj}f 1 2 3 4 5\nl 4 5\n"), "3 triangles and 1 line with a vertex"),
        ("m.obj", format!("{obj}f 1 4\nf 4\n"), "2 faces with fewer"),
        ("m.ply", text_ply(&[], &points, &["3 0 1 2", "4 0 1 3 4"]), "2 triangles with a vertex"),
        ("m.ply", text_ply(&[], &points, &["2 0 3", "3 0 1 2", "0"]), "2 faces with fewer"),
        ("m.ply", text_ply(&[], &[bad, b, bad, c], &[]), "2 points with a vertex"),
        ("m.stl", text_stl(&[&[bad, far, a], &[a, b, c]]), "1 triangle with a vertex"),
        ("m.stl", text_stl(&[&[a, far], &[a, b, c]]), "1 face with fewer"),
        ("m.json", json.into(), "1 triangle with a vertex"),
    ] {
        let report = Folder::with(name, contents).check(name);
        assert!(only_warning(&report).contains(words), "{report}");
        assert_bounds(&report, [0.0; 3], [1.0, 1.0, 0.0]);
    }
    let mut file = File::new();
    let flawed =
        file.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, f32::NAN, 0.0, 0.0]);
    let mesh = json!({"primitives": [{"attributes": {"POSITION": flawed}, "indices": 2}]});
    let report = (file.with("meshes", json!([mesh, mesh])))
        .with("nodes", json!([{"mesh": 0, "children": [1]}, {"mesh": 1, "translation": [0, 0, 1]}]))
        .check();
    assert!(only_warning(&report).contains("2 triangles"));
    assert_bounds(&report, [0.0; 3], [1.0; 3]);
}

/// What is seen from the front and from behind. Each side must be of one colour.
fn sides(folder: &Folder, name: &str) -> [[f64; 3]; 2] {
    folder.write("sides.txt", format!("PLACE {name}"));
    ["0,0,0.5", "0,0,-0.5 --yaw 180"].map(|pose| {
        let picture = folder.render(&format!("sides.txt --set camera.fov=90 --at {pose}"));
        assert!(picture.pixels().all(|pixel| *pixel == picture[(0, 0)]), "{name}");
        centre(&picture)
    })
}

#[test]
fn faces_back_to_back_each_show_their_own_paint() {
    let folder = Folder::with("m.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 0 1\n");
    let hexagon = "v -1 -1 0\nv 1 -1 0\nv 2 0 0\nv 1 1 0\nv -1 1 0\nv -2 0 0\n";
    let clutter = "f 1 1 1\n".repeat(50_000);
    for (body, back) in [
        (format!("{CORNERS}usemtl a\nf 1 2 3 4\nusemtl b\nf 4 3 2 1\n"), BLUE),
        (format!("{CORNERS}f 4 3 2 1\n{CORNERS}usemtl a\nf 5 6 7 8\n"), [255.0; 3]),
        (format!("{CORNERS}{clutter}usemtl a\nf 1 2 3 4\nusemtl b\nf 1 4 3 2\n"), BLUE),
        (
            format!(
                "{hexagon}usemtl a\nf 1 3 5\nf 1 2 3\nf 3 4 5\nf 5 6 1\nusemtl b\nf 6 4 2\nf 4 3 2\nf 6 5 4\nf 2 1 6\n"
            ),
            BLUE,
        ),
        // Patches under its corners are no twin, so the square is still seen from behind.
        (format!("{CORNERS}v 0.9 -1 0\nv 1 -0.9 0\nusemtl a\nf 1 2 3 4\nusemtl b\nf 2 5 6\n"), RED),
    ] {
        assert_eq!(
            sides(folder.write("m.obj", format!("mtllib m.mtl\n{body}")), "m.obj"),
            [RED, back]
        );
    }
    let corners = ["-1 -1 0", "1 -1 0", "1 1 0", "-1 1 0"];
    let ply = text_ply(&[], &corners, &["4 0 1 2 3 255 0 0", "4 3 2 1 0 0 0 255"]);
    let colors = "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header";
    assert_eq!(
        sides(folder.write("m.ply", ply.replace("end_header", colors)), "m.ply"),
        [RED, BLUE]
    );
    folder.run("convert m.ply out.txt").succeeds();
    assert_eq!(sides(&folder, "out.txt"), [RED, BLUE]);
}

#[test]
fn the_range_of_colours_belongs_to_the_file() {
    let floats = ["float red", "float green", "float blue", "uint64 time"];
    let rows = ["-9 -9 0 1 1 0 7", "9 -9 0 1 1 0 7", "0 9 0 1 1 0 7", "0 0 9 200 0 0 7"];
    let obj = "v -9 -9 0 1 1 0\nv 9 -9 0 1 1 0\nv 0 9 0 1 1 0\nf 1 2 3\nv 0 0 9 200 0 0\n";
    for (name, contents, level) in [
        ("m.ply", text_ply(&floats, &rows, &["3 0 1 2"]), 1.0),
        ("m.ply", text_ply(&floats, &rows[..3], &["3 0 1 2"]), 255.0),
        ("m.obj", obj.into(), 1.0),
    ] {
        assert_near(unlit(&Folder::with(name, contents), name), [level, level, 0.0], 1.0);
    }
    let header = b"ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty int64 x\nproperty uint64 y\nproperty char z\nend_header\n";
    let bytes = [&header[..], &(-5i64).to_be_bytes(), &7u64.to_be_bytes(), &[2]].concat();
    assert_bounds(&Folder::with("m.ply", bytes).check("m.ply"), [-5.0, 7.0, 2.0], [-5.0, 7.0, 2.0]);
}

#[test]
fn meshlab_has_its_own_stl_colours() {
    let mut header = b"COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f \x7f\x7f\x7f \x7f\x7f\x7f".to_vec();
    header.resize(80, b' ');
    let facet =
        [0.0, 0.0, 1.0, -1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0f32].map(f32::to_le_bytes);
    for (bits, color) in [(0u16, [255.0; 3]), (0x8000 | 31, RED)] {
        let bytes =
            [&header[..], &1u32.to_le_bytes(), &facet.concat(), &bits.to_le_bytes()].concat();
        assert_eq!(unlit(&Folder::with("m.stl", bytes), "m.stl"), color);
    }
}

#[test]
fn gltf_may_have_null_members_and_whole_numbers_with_a_point() {
    let node = json!({"skin": null, "camera": null, "name": "a \": null, 3.0", "mesh": 0.0, "children": null, "scale": [2.0, 1.5, 1.0], "matrix": null});
    let file = (File::new().with("nodes/0", node))
        .with("animations", Value::Null)
        .with("accessors/0/count", json!(4.0))
        .with("materials/0", json!({"extensions": null}))
        .with(&format!("{PRIMITIVE}/attributes/NORMAL"), Value::Null);
    assert_bounds(&file.check(), [-2.0, -1.5, 0.0], [2.0, 1.5, 0.0]);
    assert_eq!(
        file.saved().end("m.glb", "pose 0 0 2 0 0", "").looking_at["name"],
        "a \": null, 3.0"
    );
    file.with("accessors/0/count", json!(3.5)).saved().run("check m.glb").fails_with("3.5");
}

#[test]
fn khr_meshopt_with_its_colour_filter() {
    // Luma, orange and green chroma, then alpha under a bit that gives the scale.
    let packed = meshopt::encode_vertex_buffer(&[[64u8, 0, 64, 255]; 4]).unwrap();
    let mut file = File::new();
    let colors = file.accessor(
        &packed,
        json!({"componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"}),
    );
    let view = file.root["bufferViews"].as_array_mut().unwrap().last_mut().unwrap();
    view["extensions"] = json!({"KHR_meshopt_compression": {
        "buffer": 0, "byteOffset": view["byteOffset"], "byteLength": packed.len(),
        "byteStride": 4, "count": 4, "mode": "ATTRIBUTES", "filter": "COLOR",
    }});
    let file = (file.with(&format!("{PRIMITIVE}/attributes/COLOR_0"), colors.into()))
        .with("extensionsRequired", json!(["KHR_meshopt_compression"]));
    assert_near(unlit(&file.saved(), "m.glb"), [0.0, level(128.0 / 255.0), 0.0], 1.0);
}

#[test]
fn specular_glossiness_and_glass() {
    let seen = |extension: &str, contents: Value| {
        let pbr = json!({"baseColorFactor": [0, 0, 1, 1]});
        let folder = File::new()
            .with(
                "materials/0",
                json!({"pbrMetallicRoughness": pbr, "extensions": {extension: contents}}),
            )
            .with("extensionsRequired", json!([extension]))
            .with("images", json!([{"uri": "t.png"}]))
            .with("textures", json!([{"source": 0}]))
            .saved();
        halves(folder.paint("t.png", &[[[255, 0, 0], [0, 0, 255]]]), "m.glb")
    };
    let gloss = |contents| seen("KHR_materials_pbrSpecularGlossiness", contents);
    assert_eq!(gloss(json!({"diffuseTexture": {"index": 0}})), [RED, BLUE]);
    assert_eq!(
        gloss(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0, 0]})),
        [RED; 2]
    );
    let glass = |contents| seen("KHR_materials_transmission", contents);
    assert_near(glass(json!({"transmissionFactor": 1}))[1], [0.0, 204.0, 51.0], 1.0);
    assert_eq!(glass(json!({})), [BLUE; 2]);
    let [pane, frame] =
        glass(json!({"transmissionFactor": 1, "transmissionTexture": {"index": 0}}));
    assert_near(pane, [0.0, 204.0, 51.0], 1.0);
    assert_eq!(frame, BLUE);
}

#[test]
fn hidden_nodes_centres_morph_weights_and_further_joints_place_meshes() {
    let hidden =
        json!({"extensions": {"KHR_node_visibility": {"visible": false}}, "children": [2]});
    let nodes =
        json!([{"mesh": 0, "children": [1]}, hidden, {"mesh": 0, "translation": [9, 0, 0]}]);
    assert_bounds(&File::new().with("nodes", nodes).check(), [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]);

    let centred = File::new().with("extensions/CESIUM_RTC/center", json!([4e6, 1e6, 5e6]));
    assert_bounds(&centred.check(), [4e6 - 1.0, 5e6 - 1.0, -1e6], [4e6 + 1.0, 5e6 + 1.0, -1e6]);

    let mut file = File::new();
    let forwards = file.floats("VEC3", &[0.0, 0.0, 4.0].repeat(4));
    let morphed = (file.with(&format!("{PRIMITIVE}/targets"), json!([{"POSITION": forwards}])))
        .with("meshes/0/weights", json!([0.5]))
        .with("nodes", json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [-1]}]));
    assert_bounds(&morphed.check(), [-1.0, -1.0, -4.0], [1.0, 1.0, 2.0]);

    let mut file = File::new();
    for (set, weight) in [(0, 0.75), (1, 0.25)] {
        let joints = file.accessor(
            &[set, 0, 0, 0].repeat(4),
            json!({"componentType": 5121, "count": 4, "type": "VEC4"}),
        );
        let weights = file.floats("VEC4", &[weight, 0.0, 0.0, 0.0].repeat(4));
        file = (file.with(&format!("{PRIMITIVE}/attributes/JOINTS_{set}"), joints.into()))
            .with(&format!("{PRIMITIVE}/attributes/WEIGHTS_{set}"), weights.into());
    }
    let nodes = json!([{"mesh": 0, "skin": 0, "children": [1, 2]}, {}, {"translation": [8, 0, 0]}]);
    let skinned = file.with("nodes", nodes).with("skins", json!([{"joints": [1, 2]}]));
    assert_bounds(&skinned.check(), [1.0, -1.0, 0.0], [3.0, 1.0, 0.0]);
}

#[test]
fn metal_that_convert_keeps_is_not_called_left_out() {
    let folder = File::new().saved();
    converted(&folder, "m.glb");
    std::fs::rename(folder.path("out.glb"), folder.path("once.glb")).unwrap();
    assert_eq!(problems(&folder.check("once.glb")), [""; 0]);
    let root = converted(&folder, "once.glb");
    assert_eq!(root["materials"][0]["pbrMetallicRoughness"]["metallicFactor"], 1.0);
}
