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
