//! FBX.

use crate::models::unlit;
use crate::support::*;

/// Two copies of a square in inches with Z up, one of them inside a node that is moved.
const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "UpAxisSign", "int", "Integer", "",1
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "CoordAxis", "int", "Integer", "",0
  P: "CoordAxisSign", "int", "Integer", "",1
  P: "UnitScaleFactor", "double", "Number", "",2.54
} }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *12 { a: -10,0,-10, 10,0,-10, 10,0,10, -10,0,10 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
    LayerElementUV: 0 {
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *8 { a: 0,0, 1,0, 1,1, 0,1 }
    }
  }
  Model: 2, "Model::panel", "Mesh" { }
  Model: 3, "Model::shelf", "Null" { Properties70: {
    P: "Lcl Translation", "Lcl Translation", "", "A",0,0,90
  } }
  Model: 4, "Model::other", "Mesh" { }
  Material: 5, "Material::paint", "" { Properties70: {
    P: "DiffuseColor", "Color", "", "A",1,0,0
  } }
  Texture: 6, "Texture::map", "" { RelativeFilename: "C:\maps\paint.png" }
}
Connections: {
  C: "OO",2,0
  C: "OO",3,0
  C: "OO",4,3
  C: "OO",1,2
  C: "OO",1,4
  C: "OO",5,2
}
"#;

#[test]
fn nodes_units_axes_materials_and_textures() {
    let folder = Folder::with("m.fbx", FBX);
    let report = folder.check("m.fbx");
    assert!(report["triangles"] == 4 && report["units"] == 0.0254 && report["up"] == "z");
    assert_bounds(&report, [-0.254, -0.254, 0.0], [0.254, 2.54, 0.0]);
    assert_eq!(folder.end("m.fbx", "0", "--at 0,0,1").looking_at["name"], "panel");
    assert_eq!(unlit(&folder, "m.fbx"), [255.0, 0.0, 0.0]);
    let textured = FBX.replace("C: \"OO\",5,2", "C: \"OO\",5,2\nC: \"OP\",6,5, \"DiffuseColor\"");
    folder.write("m.fbx", textured).paint("paint.png", &[[[0, 90, 255]]]);
    assert_eq!(unlit(&folder, "m.fbx"), [0.0, 90.0, 255.0]);
}

#[test]
fn damage_is_an_ordinary_error() {
    let folder = Folder::with("m.fbx", FBX.replace("0,1,2,-4", "0,1,9,-4"));
    folder.run("check m.fbx").fails_with("as FBX");
    folder.write("m.fbx", "Kaydara FBX Binary  \0\x1a\0").run("check m.fbx").fails_with("as FBX");
    let whole = FBX.rfind('}').unwrap();
    assert!(abuse(&folder, "m.fbx", FBX.as_bytes()).iter().all(|&cut| cut > whole));
}

/// A square 2 m wide that faces +Z. Its set of UVs `turned` is its first one, upside down.
fn square(objects: &str, connections: &str) -> String {
    let uvs = |index: u32, name: &str, uvs: &str| {
        format!(
            "LayerElementUV: {index} {{\nName: \"{name}\"\nMappingInformationType: \"ByPolygonVertex\"
            ReferenceInformationType: \"Direct\"\nUV: *8 {{ a: {uvs} }}\n}}\n"
        )
    };
    let sets = [uvs(0, "plain", "0,0,1,0,1,1,0,1"), uvs(1, "turned", "1,1,0,1,0,0,1,0")].concat();
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{ FBXVersion: 7400 }}\nObjects: {{
        Geometry: 1, \"Geometry::\", \"Mesh\" {{\nVertices: *12 {{ a: -1,-1,0,1,-1,0,1,1,0,-1,1,0 }}
        PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}\n{sets}}}\nModel: 2, \"Model::Wall\", \"Mesh\" {{ }}
        {objects}\n}}\nConnections: {{\nC: \"OO\",2,0\nC: \"OO\",1,2\n{connections}\n}}\n"
    )
}

fn with_properties(head: &str, properties: &str) -> String {
    format!("{head} {{ Properties70: {{\n{properties}\n}} }}\n")
}

/// The colours at the square's top left and bottom right.
fn corners(folder: &Folder, fbx: &str) -> [[f64; 3]; 2] {
    let view = "m.fbx --units m --at 0,0,2 --light none --set render.filter=nearest";
    let picture = folder.write("m.fbx", fbx).render_lit(view);
    [pixel(&picture, 20, 20), pixel(&picture, 44, 44)]
}

#[test]
fn maps_follow_their_named_uvs_their_rotation_and_their_factors() {
    let (red, green, blue, white) = ([255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]);
    let folder = Folder::new();
    folder.paint("t.png", &[[red, green], [blue, white]]).paint("mask.png", &[[[0; 3], white]]);
    let half = level(0.5).round() as u8;
    for (material, texture, joined, wanted) in [
        ("", "", "", [red, white]),
        ("", r#"P: "UVSet", "KString", "", "", "turned""#, "", [white, red]),
        // A quarter turn takes S T (¼, ¾) to (-¾, ¼), and (¾, ¼) to (-¼, ¾).
        ("", r#"P: "Rotation", "Vector", "", "A",0,0,90"#, "", [blue, green]),
        (r#"P: "DiffuseFactor", "Number", "", "A",0.5"#, "", "", [[half, 0, 0], [half; 3]]),
        ("", "", r#"C: "OP",5,3, "TransparentColor""#, [[0; 3], white]),
    ] {
        let objects = [
            with_properties(r#"Material: 3, "Material::m", """#, material),
            with_properties(r#"Texture: 4, "Texture::t", """#, texture)
                .replace("} }", "}\nFileName: \"t.png\" }"),
            r#"Texture: 5, "Texture::mask", "" { FileName: "mask.png" }"#.into(),
        ];
        let connections = format!("C: \"OO\",3,2\nC: \"OP\",4,3, \"DiffuseColor\"\n{joined}");
        for (found, wanted) in
            corners(&folder, &square(&objects.concat(), &connections)).into_iter().zip(wanted)
        {
            assert_near(found, wanted.map(f64::from), 1.0);
        }
    }
}

#[test]
fn vertex_colours_are_srgb() {
    let colors = "LayerElementColor: 0 {\nMappingInformationType: \"AllSame\"
        ReferenceInformationType: \"Direct\"\nColors: *4 { a: 0.2,0.4,0.6,1 }\n}\nLayerElementUV: 0";
    let [found, _] = corners(&Folder::new(), &square("", "").replace("LayerElementUV: 0", colors));
    assert_near(found, [51.0, 102.0, 153.0], 1.0);
}

#[test]
fn what_is_not_meant_to_be_seen_is_left_out_and_counted() {
    let model = |id: u32, name: &str, properties: &str| {
        with_properties(&format!("Model: {id}, \"Model::{name}\", \"Mesh\""), properties)
    };
    let hidden = model(3, "Shed", r#"P: "Visibility", "Visibility", "", "A",0"#);
    let stubborn =
        model(4, "Bench", r#"P: "Visibility Inheritance", "Visibility Inheritance", "", "",0"#);
    let group = "NodeAttribute: 9, \"NodeAttribute::\", \"LodGroup\" { }\nModel: 3, \"Model::Tree\", \"LodGroup\" { }\n";
    for (objects, pairs, squares, words) in [
        (hidden.clone() + &model(4, "Bench", ""), "3,0 4,3 1,4", 1, "1 hidden object"),
        (hidden + &stubborn, "3,0 4,3 1,4 1,3", 2, "1 hidden object"),
        (model(3, "UCX_Wall_01", ""), "3,0 1,3", 1, "1 collision hull"),
        (model(3, "A_LOD1", "") + &model(4, "A_LOD0", ""), "3,0 4,0 1,3 1,4", 2, "1 coarser level"),
        (
            [group, &model(4, "Near", ""), &model(5, "Far", "")].concat(),
            "3,0 9,3 4,3 5,3 1,4 1,5",
            2,
            "1 coarser level",
        ),
    ] {
        let connections: String =
            pairs.split(' ').map(|pair| format!("C: \"OO\",{pair}\n")).collect();
        let run =
            Folder::with("m.fbx", square(&objects, &connections)).run("check m.fbx").succeeds();
        assert!(run.err.contains(&format!("note[left-out]: left out: {words}\n")), "{run:#?}");
        assert!(run.out.contains(&format!(": {} triangles", 2 * squares)), "{run:#?}");
    }
    let lamp = square("NodeAttribute: 9, \"NodeAttribute::\", \"Light\" { }", "");
    Folder::with("m.fbx", lamp).run("check --strict m.fbx").fails_with("left out: lights");
}
