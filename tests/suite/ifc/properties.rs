//! `list` on an IFC file, and the options that find its elements.

use super::writer::*;
use crate::support::*;
use serde_json::{Value, json};

/// Two storeys in metres, 8 m by 6. Returns the text, and the id of the door, which is in the south wall at x = 4.
pub fn house() -> (String, String) {
    let mut ifc = Ifc::new();
    let thing = |ifc: &mut Ifc, class, name, corners, rest| {
        ifc.product(class, name, &[body(&block(corners))], rest)
    };
    let slab = thing(&mut ifc, "IFCSLAB", "Slab", [0.0, 0.0, -0.2, 8.0, 6.0, 0.0], "$,.FLOOR.");
    let walls = [
        ("South 1", [0.0, 0.0, 0.0, 3.55, 0.2, 2.8]),
        ("South 2", [4.45, 0.0, 0.0, 8.0, 0.2, 2.8]),
        ("North", [0.0, 5.8, 0.0, 8.0, 6.0, 2.8]),
        ("=West", [0.0, 0.2, 0.0, 0.2, 5.8, 2.8]),
        (r"\X2\6771\X0\", [7.8, 0.2, 0.0, 8.0, 5.8, 2.8]),
    ];
    let walls = walls.map(|(name, corners)| thing(&mut ifc, "IFCWALL", name, corners, "$,$"));
    let door = thing(
        &mut ifc,
        "IFCDOOR",
        "Front door",
        [3.55, 0.05, 0.0, 4.45, 0.1, 2.1],
        "'D1',2.1,0.905,$,$,$",
    );
    let table = thing(&mut ifc, "IFCFURNITURE", "Table", [2.0, 2.0, 0.0, 3.0, 3.0, 0.75], "$,$");
    let room = thing(&mut ifc, "IFCSPACE", "101", [0.2, 0.2, 0.0, 7.8, 5.8, 2.8], "'Hall',$,$,$");
    let deck = thing(&mut ifc, "IFCSLAB", "Deck", [0.0, 0.0, 2.8, 8.0, 6.0, 3.0], "$,.FLOOR.");
    let roof = thing(&mut ifc, "IFCSLAB", "Lid", [0.0, 0.0, 5.5, 8.0, 6.0, 5.7], "$,.ROOF.");
    let ghost = ifc.add("IFCCOLUMN(ID,$,'Ghost',$,$,$,$,$,$)");
    let lower = format!("{slab},{},{door},{table},{ghost}", walls.join(","));
    for (name, z, members) in [("Ground", 0.0, lower), ("Upper", 3.0, format!("{deck},{roof}"))] {
        let place = placement([0.0, 0.0, z]);
        let storey = ifc.add(&format!("IFCBUILDINGSTOREY(ID,$,'{name}',$,$,{{IFCLOCALPLACEMENT($,{place})}},$,$,.ELEMENT.,{z:?})"));
        ifc.add(&format!("IFCRELCONTAINEDINSPATIALSTRUCTURE(ID,$,$,$,({members}),{storey})"));
        (z == 0.0).then(|| ifc.add(&format!("IFCRELAGGREGATES(ID,$,$,$,{storey},({room}))")));
    }
    let single =
        |name: &str, value: &str| format!("{{IFCPROPERTYSINGLEVALUE('{name}',$,{value},$)}}");
    let set = |name: &str, properties: &[String]| {
        format!("{{IFCPROPERTYSET(ID,$,'{name}',$,({}))}}", properties.join(","))
    };
    let usual = set(
        "Pset_DoorCommon",
        &[single("FireRating", "IFCLABEL('none')"), single("IsExternal", "IFCBOOLEAN(.T.)")],
    );
    let kind =
        format!("{{IFCDOORTYPE(ID,$,'Oak door',$,$,({usual}),$,$,$,.DOOR.,.NOTDEFINED.,$,$)}}");
    ifc.add(&format!("IFCRELDEFINESBYTYPE(ID,$,$,$,({door}),{kind})"));
    let millimetre = "{IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.)}";
    let kinds = [
        single("Count", "IFCINTEGER(-3)"),
        single("Known", "IFCLOGICAL(.U.)"),
        single("Empty", "$"),
        single("Formula", "IFCTEXT('@SUM(1), it''s')"),
        format!("{{IFCPROPERTYSINGLEVALUE('Gap',$,IFCLENGTHMEASURE(4.5),{millimetre})}}"),
        "{IFCPROPERTYENUMERATEDVALUE('Status',$,(IFCLABEL('NEW')),$)}".into(),
        "{IFCPROPERTYBOUNDEDVALUE('Range',$,IFCREAL(9.),IFCREAL(1.),$,$)}".into(),
        format!(
            "{{IFCCOMPLEXPROPERTY('Lock',$,'hardware',({}))}}",
            single("Pins", "IFCINTEGER(5)")
        ),
    ];
    let sets = [
        set("Pset_DoorCommon", &[single("FireRating", "IFCLABEL('T30')")]),
        set("Kinds", &kinds),
        "{IFCELEMENTQUANTITY(ID,$,'Qto',$,$,({IFCQUANTITYAREA('Area',$,$,1.9,$)}))}".into(),
    ];
    sets.iter().for_each(|set| {
        _ = ifc.add(&format!("IFCRELDEFINESBYPROPERTIES(ID,$,$,$,({door}),{set})"))
    });
    let layer = |name, thickness| {
        format!("{{IFCMATERIALLAYER({{IFCMATERIAL('{name}',$,$)}},{thickness},$,$,$,$,$)}}")
    };
    let layers = format!(
        "{{IFCMATERIALLAYERSET(({},{}),'Wall 200',$)}}",
        layer("Brick", "0.185"),
        layer("Plaster", "0.015")
    );
    ifc.add(&format!("IFCRELASSOCIATESMATERIAL(ID,$,$,$,({}),{{IFCMATERIALLAYERSETUSAGE({layers},.AXIS2.,.POSITIVE.,0.,$)}})", walls[2]));
    (ifc.finish(), global_id(&door))
}

fn listed(folder: &Folder, options: &str) -> Vec<Value> {
    folder.json(&format!("list m.ifc {options}"))["elements"].as_array().unwrap().clone()
}

fn names(folder: &Folder, options: &str) -> Vec<String> {
    listed(folder, options).iter().map(|it| it["name"].as_str().unwrap().into()).collect()
}

#[test]
fn an_element_has_its_own_properties_over_those_of_its_type() {
    let (text, id) = house();
    let folder = Folder::with("m.ifc", text);
    let door = &listed(&folder, &format!("--only {id}"))[0];
    assert_eq!(
        [&door["id"], &door["class"], &door["storey"], &door["type"]],
        [&id, "IfcDoor", "Ground", "Oak door"]
    );
    assert_eq!(
        [&door["size"], &door["attributes"]["OverallWidth"]],
        [&json!([0.9, 2.1, 0.05]), &json!(0.905)]
    );
    let kinds = json!({"Count": -3, "Known": "UNKNOWN", "Empty": null, "Formula": "@SUM(1), it's", "Gap": 4.5, "Status": ["NEW"],
        "Range": {"UpperBoundValue": 9.0, "LowerBoundValue": 1.0}, "Lock": {"UsageName": "hardware", "properties": {"Pins": 5}}});
    let common = json!({"FireRating": "T30", "IsExternal": true});
    assert_eq!(
        door["properties"],
        json!({"Pset_DoorCommon": common, "Kinds": kinds, "Qto": {"Area": 1.9}})
    );
    assert_eq!(door["units"], json!({"Kinds": {"Gap": "mm"}, "Qto": {"Area": "m²"}}));
    let layers =
        json!([{"name": "Brick", "thickness": 0.185}, {"name": "Plaster", "thickness": 0.015}]);
    assert_eq!(listed(&folder, "--only north")[0]["materials"], layers);
    let table = &listed(&folder, "--only Table")[0];
    assert_eq!(
        [&table["room"], &table["room_number"], &door["room"]],
        [&json!("Hall"), &json!("101"), &Value::Null]
    );
}

#[test]
fn what_has_no_shape_or_a_damaged_property_is_named() {
    let text = house().0;
    let folder = Folder::with("m.ifc", &text);
    assert!(folder.run("list m.ifc").succeeds().err.contains("no shape that is drawn: 1 element"));
    let lines = text.lines().filter(|line| !line.contains("'Count'"));
    let run = folder
        .write("m.ifc", lines.collect::<Vec<_>>().join("\n"))
        .run("list m.ifc --json")
        .succeeds();
    assert!(
        run.err.contains("lost-properties")
            && run.out.contains("T30")
            && !run.out.contains("Count"),
        "{run:#?}"
    );
}

#[test]
fn a_property_that_holds_itself_ends() {
    let text = house().0;
    let line = text.lines().find(|line| line.contains("IFCCOMPLEXPROPERTY")).unwrap();
    let own = line.split('=').next().unwrap();
    let looped =
        format!("{own}=IFCCOMPLEXPROPERTY('Lock',$,'hardware',({}));", [own; 50].join(","));
    let folder = Folder::with("m.ifc", text.replace(line, &looped));
    assert_eq!(
        listed(&folder, "--only IfcDoor")[0]["properties"]["Kinds"]["Lock"]["properties"],
        json!({})
    );
}

#[test]
fn a_spreadsheet_gets_text_as_text_and_numbers_as_numbers() {
    let out = Folder::with("m.ifc", house().0).run("list m.ifc --csv").succeeds().out;
    let rows: Vec<_> =
        csv::Reader::from_reader(out.as_bytes()).deserialize().map(Result::unwrap).collect();
    let cell = |name: &str, column: &str| {
        let rows: &[std::collections::HashMap<String, String>] = &rows;
        rows.iter().find(|row| row["name"] == name).unwrap()[column].clone()
    };
    assert_eq!([cell("'=West", "size_z"), cell("東", "class")], ["5.6", "IfcWall"]);
    assert_eq!(
        [cell("Front door", "Kinds.Formula"), cell("Front door", "Kinds.Count")],
        ["'@SUM(1), it's", "-3"]
    );
}

#[test]
fn only_and_hide_match_ids_classes_storeys_and_a_roofs_slabs() {
    let (text, id) = house();
    let folder = Folder::with("m.ifc", text);
    assert_eq!(names(&folder, "--only Upper"), ["Deck", "Lid"]);
    assert_eq!(names(&folder, "--only IfcSlab --hide IfcRoof"), ["Slab", "Deck"]);
    assert_eq!(names(&folder, &format!("--only IfcDoor --only Table --hide {id}")), ["Table"]);
    assert_eq!(names(&folder, "--only 101"), ["Table", "Hall"]);
    assert!(names(&folder, "--only IfcPile").is_empty());
    let seen = |options| {
        folder.end("m.ifc", "pose 4 9 -3 0 -90", &format!("--mode fly {options}")).looking_at["name"].clone()
    };
    assert_eq!(
        ["", "--hide IfcRoof", "--only Ground", "--only hall"].map(seen),
        ["Lid", "Deck", "Slab", "Slab"]
    );
}

#[test]
fn at_stands_where_an_element_is_in_the_middle_of_the_view() {
    let (text, id) = house();
    let folder = Folder::with("m.ifc", text);
    for (asked, name) in [(&*id, "Front door"), ("table", "Table"), ("North", "North")] {
        let end = folder.end("m.ifc", "0.5", &format!("--at {asked}"));
        assert!(
            end.looking_at["name"] == name && end.grounded && (end.eye[1] - 1.6).abs() < 0.3,
            "{end:?}"
        );
    }
    folder.run("render m.ifc --at Tabel -o a.png").fails_with("did you mean `Table`");
}

#[test]
fn a_search_ranks_names_first_and_takes_a_class_for_a_class() {
    use worldwalk::review::{Catalog, Index};
    let folder = Folder::with("m.ifc", house().0);
    let world = folder.load("m.ifc").world.unwrap();
    let catalog = Catalog::of(worldwalk::start::fitted(world, None).0.into());
    let index = Index::of(&catalog);
    let found = |query| {
        Vec::from_iter(index.find(query).iter().map(|&it| catalog.entry(it).label().to_string()))
    };
    assert_eq!(found("wall").len(), 5);
    assert_eq!(found("door isexternal=true"), ["Front door"]);
    assert_eq!(found("upper")[0], "Upper");
    assert_eq!(found("upper slab"), ["Deck", "Lid"]);
}
