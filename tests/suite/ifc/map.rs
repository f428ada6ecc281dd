//! Files that open together line up by their places on the map.

use super::writer::*;
use crate::support::*;

/// A block of 10 × 8 × 3 m. `conversion` is from the eastings on.
fn building(conversion: &str) -> String {
    let mut ifc = Ifc::new();
    ifc.wall("It", &block([0.0, 0.0, 0.0, 10.0, 8.0, 3.0]));
    if !conversion.is_empty() {
        let map = "{IFCPROJECTEDCRS('EPSG:25832',$,$,$,$,$,$)}";
        ifc.add(&format!("IFCMAPCONVERSION(#3,{map},{conversion})"));
    }
    ifc.finish()
}

const HERE: &str = "500000.,5400000.,100.,1.,0.,1.";

#[test]
fn a_second_building_stands_where_the_map_puts_it() {
    let folder = Folder::with("a.ifc", building(HERE));
    assert_bounds(&folder.check("a.ifc"), [0.0, 0.0, -8.0], [10.0, 3.0, 0.0]);
    let in_millimetres = |text: String| {
        let text = text.replace("$,.METRE.", ".MILLI.,.METRE.").replace("10.0,8.0", "10000.,8000.");
        text.replace("5.0,4.0", "5000.,4000.").replace("#7,3.0", "#7,3000.")
    };
    let metres = "#99=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);\nENDSEC;\nEND";
    let unscaled = in_millimetres(building("500020.,5400000.,100.,1.,0.,$"));
    for (other, max) in [
        (building("500010.,5400000.,101.,1.,0.,1."), [20.0, 4.0, 0.0]),
        // Its x axis points north, so its 8 m run west from 30 m east, and its 10 m north from 10 m south.
        (building("500030.,5399990.,100.,0.,1.,1."), [30.0, 3.0, 10.0]),
        (in_millimetres(building("500020.,5400000.,100.,1.,0.,0.001")), [30.0, 3.0, 0.0]),
        (
            unscaled
                .replace("32',$,$,$,$,$,$", "32',$,$,$,$,$,#99")
                .replace("ENDSEC;\nEND", metres),
            [30.0, 3.0, 0.0],
        ),
        (building(""), [10.0, 3.0, 0.0]),
        (building("0.,0.,0.,1.,0.,1."), [10.0, 3.0, 0.0]),
    ] {
        let report = folder.write("b.ifc", other).check("a.ifc b.ifc");
        assert_bounds(&report, [0.0, 0.0, -8.0], max);
    }
    folder.write("b.ifc", building(HERE).replace("25832", "25833"));
    assert_eq!(problems(&folder.check("a.ifc b.ifc")), ["warning other-map null"]);
}

#[test]
fn a_survey_falls_on_its_building_in_the_first_files_coordinates() {
    let folder = Folder::with("a.ifc", building("500000.,5400000.,100.,0.,1.,1."));
    folder.write("s.xyz", "499992 5400010 100\n500000 5400000 105\n");
    assert_bounds(&folder.check("a.ifc s.xyz"), [0.0, 0.0, -8.0], [10.0, 5.0, 0.0]);
    assert_bounds(
        &folder.check("s.xyz a.ifc"),
        [499_992.0, 100.0, -5_400_010.0],
        [500_000.0, 105.0, -5_400_000.0],
    );
}
