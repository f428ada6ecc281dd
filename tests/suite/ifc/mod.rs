//! IFC.

mod altering;
mod bodies;
mod changes;
mod damage;
pub mod lifts;
mod map;
pub mod properties;
mod solids;
mod storeys;
pub mod writer;

use crate::support::*;

/// What the faces of `m.ifc` enclose, by the divergence theorem.
fn volume(folder: &Folder) -> f64 {
    use cgmath::InnerSpace;
    let triangles = all_triangles(&folder.scene("m.ifc"));
    triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

/// A storey in millimetres: a slab, a red wall with a door in its opening, and a kitchen before it.
fn house() -> String {
    let id = |number: u32| format!("'{number:022}'");
    let block = |first: u32, [x, y, z, wide, deep, high]: [f64; 6], product: &str| {
        let at = |offset: u32| format!("#{}", first + offset);
        let entities = [
            product.replace("ID", &id(first)).replace("SHAPE", &format!("#3,{}", at(1))),
            format!("IFCPRODUCTDEFINITIONSHAPE($,$,({}))", at(2)),
            format!("IFCSHAPEREPRESENTATION(#4,'Body','SweptSolid',({}))", at(3)),
            format!("IFCEXTRUDEDAREASOLID({},{},#7,{high:?})", at(4), at(5)),
            format!("IFCRECTANGLEPROFILEDEF(.AREA.,$,$,{wide:?},{deep:?})"),
            format!("IFCAXIS2PLACEMENT3D({},$,$)", at(6)),
            format!("IFCCARTESIANPOINT(({x:?},{y:?},{z:?}))"),
        ];
        entities.iter().zip(0..).map(|(text, offset)| format!("{}={text};\n", at(offset))).collect()
    };
    let blocks: [String; 5] = [
        block(100, [0.0, 0.0, -200.0, 8e3, 8e3, 200.0], "IFCSLAB(ID,$,'Floor',$,$,SHAPE,$,$)"),
        block(
            110,
            [0.0, 2e3, 0.0, 8e3, 200.0, 2600.0],
            "IFCWALLSTANDARDCASE(ID,$,'North',$,$,SHAPE,$,$)",
        ),
        block(120, [0.0, 2e3, 0.0, 900.0, 400.0, 2e3], "IFCOPENINGELEMENT(ID,$,$,$,$,SHAPE,$,$)"),
        block(130, [0.0, 2e3, 0.0, 900.0, 40.0, 2e3], "IFCDOOR(ID,$,'D1',$,$,SHAPE,$,$,$,$,$,$)"),
        block(
            140,
            [0.0, 0.0, 0.0, 6e3, 3e3, 2600.0],
            r"IFCSPACE(ID,$,'1',$,$,SHAPE,'K\X2\00FC\X0\che',$,$,$)",
        ),
    ];
    format!(
        "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('IFC4'));\nENDSEC;\nDATA;
#1=IFCCARTESIANPOINT((0.,0.,0.));\n#2=IFCAXIS2PLACEMENT3D(#1,$,$);\n#3=IFCLOCALPLACEMENT($,#2);
#4=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,#2,$);
#5=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);\n#6=IFCUNITASSIGNMENT((#5));
#7=IFCDIRECTION((0.,0.,1.));\n#8=IFCPROJECT({},$,'P',$,$,$,$,(#4),#6);
#9=IFCBUILDINGSTOREY({},$,'Ground floor',$,$,#3,$,$,$,0.);
#10=IFCRELCONTAINEDINSPATIALSTRUCTURE({},$,$,$,(#100,#110,#130),#9);
#11=IFCRELAGGREGATES({},$,$,$,#9,(#140));\n#12=IFCRELVOIDSELEMENT({},$,$,$,#110,#120);
#13=IFCCOLOURRGB($,1.,0.,0.);\n#14=IFCSURFACESTYLERENDERING(#13,0.,$,$,$,$,$,$,.FLAT.);
#15=IFCSURFACESTYLE('Red',.BOTH.,(#14));\n#16=IFCSTYLEDITEM(#113,(#15),$);
{}ENDSEC;\nEND-ISO-10303-21;\n",
        id(8), id(9), id(10), id(11), id(12), blocks.concat()
    )
}

#[test]
fn a_building_keeps_its_size_openings_rooms_classes_and_names_even_as_a_glb() {
    let folder = Folder::with("h.ifc", house());
    assert!(folder.check("h.ifc")["units"] == 0.001 && folder.check("h.ifc")["up"] == "z");
    folder.run("convert h.ifc h.glb").succeeds();
    for name in ["h.ifc", "h.glb"] {
        let report = folder.check(name);
        assert_bounds(&report, [-4.0, -0.2, -4.0], [4.0, 2.6, 4.0]);
        assert_eq!(report["zones"], serde_json::json!([{"name": "Küche"}]));
        let scene = folder.scene(name);
        let zones = [-1.0, 3.0].map(|z| {
            scene
                .places()
                .zones
                .iter()
                .find(|zone| zone.holds([0.0, 1.0, z].into()))
                .map(|zone| zone.name.as_str())
        });
        assert_eq!(zones, [Some("Küche"), None]);

        let passes = |x: f64, options: &str| {
            folder.end(name, "1 forward", &format!("--at {x},1.6,0 {options}")).eye[2] < -2.5
        };
        assert!(passes(0.0, "") && !passes(0.0, "--set body.pass_doors=false") && !passes(2.0, ""));
        assert!(
            ["IfcWall", "north", "'Ground floor'"]
                .iter()
                .all(|it| passes(2.0, &format!("--hide {it}")))
        );
        assert_eq!(folder.end(name, "0", "--at 2,1.6,0").looking_at["name"], "North");
        let [r, g, b] = centre(&folder.render(&format!("{name} --at 2,1.6,0")));
        assert!(r > 100.0 && g + b < 60.0, "{r} {g} {b}");
    }
}

#[test]
fn damage_is_an_ordinary_error() {
    let folder = Folder::with("h.ifc", "not a building");
    folder.run("check h.ifc").fails_with("as IFC");
    let whole = house().rfind(';').unwrap();
    assert!(abuse(&folder, "h.ifc", house().as_bytes()).iter().all(|&cut| cut >= whole));
}

#[test]
fn a_beam_that_is_flush_with_a_wall_is_drawn_whole() {
    // The door becomes a beam as thick as the wall, which then has no opening.
    let flush = house()
        .replace("IFCDOOR(", "IFCBEAM(")
        .replace("#3,#131,$,$,$,$,$,$)", "#3,#131,$,$)")
        .replace("900.0,40.0", "900.0,200.0")
        .replace("#110,#120);", "#100,#120);");
    let folder = Folder::with("h.ifc", flush);
    for yaw in [-3, 1, 7] {
        let picture =
            folder.render(&format!("h.ifc --at 0,1,-1 --yaw {yaw} --pitch 9 --set camera.fov=25"));
        assert!(picture.pixels().all(|pixel| pixel[1] > 20), "red shows at yaw {yaw}");
    }
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    use std::io::Write;
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_zipped_building_opens_within_the_limit_on_its_unpacked_size() {
    let house = house();
    let mut archive = zipped(&[("__MACOSX/._h.ifc", "?"), ("plans/h.IFC", &house), ("a.png", "")]);
    let folder = Folder::with("h.ifczip", &archive);
    assert_eq!(folder.check("h.ifczip"), folder.write("h.ifc", &house).check("h.ifc"));

    for (files, words) in [
        (&[("a.ifc", &*house), ("b.ifc", &*house)][..], "both `a.ifc` and `b.ifc`"),
        (&[("a.ifcxml", "")], "no .ifc file"),
    ] {
        folder.write("h.ifczip", zipped(files)).run("check h.ifczip").fails_with(words);
    }
    // The unpacked size is 24 bytes into an entry of the central directory, which is 46 long before its name.
    let entry = memchr::memmem::rfind(&archive, b"plans/h.IFC").unwrap() - 46;
    for (size, words) in [(u32::MAX - 1, "the limit is 1.00 GiB"), (100, "zipped IFC")] {
        archive[entry + 24..entry + 28].copy_from_slice(&u32::to_le_bytes(size));
        folder.write("h.ifczip", &archive).run("check h.ifczip").fails_with(words);
    }
    assert!(abuse(&folder, "h.ifczip", &zipped(&[("h.ifc", &house)])).is_empty());
}

#[test]
fn a_file_that_is_not_as_it_was_written_is_warned_of_or_refused() {
    let (house, folder) = (house(), Folder::new());
    let line_of = |text: &str| house[..house.find(text).unwrap()].lines().count() + 1;
    for (from, to, line, words) in [
        ("'North'", "'Bob's'", "#110=", "apostrophe"),
        (
            "#13=IFCCOLOURRGB($,1.,0.,0.);",
            "",
            "#14=",
            "lacks 1 record that it refers to, such as #13",
        ),
        ("#16=IFCSTYLED", "\0\0\0\0IFCSTYLED", "#16=", "cannot be read in 1 place"),
        ("(#15),$);", "(#15),\0);", "#16=", "cannot be read in 1 place"),
        ("#16=", "#13=", "#16=", "the same number"),
    ] {
        let report = folder.write("h.ifc", house.replace(from, to)).check("h.ifc");
        assert_eq!(problems(&report)[0], format!("warning damaged {}", line_of(line)), "{to}");
        assert!(report["diagnostics"][0]["message"].as_str().unwrap().contains(words), "{report}");
    }
    folder.write("h.ifc", house.repeat(2)).run("check h.ifc").fails_with("two IFC files joined");
    let commented = house.replace("\n#9=", "\n/* #77 isn't here */ #9=").replace("'D1'", "'#78'");
    folder.write("h.ifc", commented + "\0\0").run("check --strict h.ifc").succeeds();
}

#[test]
fn a_building_brings_its_site_and_true_north_and_a_default_site_is_doubted() {
    let sited = |latitude: &str, longitude: &str| {
        let site = format!(
            "#20=IFCDIRECTION((1.,1.));\n#21=IFCSITE('{:022}',$,$,$,$,#3,$,$,$,({latitude}),({longitude}),0.,$,$);\n#13=",
            21
        );
        Folder::with(
            "h.ifc",
            house().replace("1.E-5,#2,$)", "1.E-5,#2,#20)").replace("#13=", &site),
        )
    };
    let south = sited("-33,-52,-12,-360000", "-70,30,0");
    south.run("convert h.ifc h.glb").succeeds();
    for name in ["h.ifc", "h.glb"] {
        let report = south.check(&format!("{name} --date 2027-06-21T12:00Z"));
        let site =
            ["latitude", "longitude", "north"].map(|part| report["site"][part].as_f64().unwrap());
        assert_near(site, [-33.8701, -70.5, -45.0], 1e-6);
        assert_eq!(problems(&report), [""; 0]);
    }
    let boston = sited("42,21,31,181945", "-71,-3,-24,-263305");
    boston.run("check h.ifc --strict").succeeds();
    boston.run("check h.ifc --strict --date 2027-06-21T12:00Z").fails_with("an exporter's default");
    boston.run("check h.ifc --strict --date 2027-06-21T12:00Z --site 42.358,-71.057").succeeds();
}
