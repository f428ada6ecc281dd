//! Only what is really there is drawn.

use super::writer::*;
use crate::support::*;

const CUBE: [f64; 6] = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
const HALL: [f64; 6] = [0.0, 0.0, 0.0, 9.0, 9.0, 9.0];

#[track_caller]
fn assert_only_the_cube(ifc: &Ifc) {
    let report = Folder::with("m.ifc", ifc.finish()).check("m.ifc");
    assert_bounds(&report, [0.0, 0.0, -1.0], [1.0, 1.0, 0.0]);
    assert!(report["triangles"] == 12 && problems(&report).is_empty(), "{report}");
}

#[test]
fn the_best_shape_of_a_product_is_its_body() {
    for (best, other) in [
        ("Body", "Clearance"),
        ("Body", "Body-FallBack"),
        ("BODY", "Lighting"),
        ("Body", "Surface"),
        ("Body-FallBack", "Box"),
        ("Facetation", "Reference"),
        ("", "Clearance"),
    ] {
        let mut ifc = Ifc::new();
        let shapes =
            [shape(other, "SweptSolid", &block(HALL)), shape(best, "SweptSolid", &block(CUBE))];
        ifc.product("IFCDOOR", "D", &shapes, "$,$,$,$,$,$");
        ifc.product(
            "IFCDOOR",
            "E",
            &[shape("Clearance", "SweptSolid", &block(HALL))],
            "$,$,$,$,$,$",
        );
        assert_only_the_cube(&ifc);
    }
    let mut ifc = Ifc::new();
    let sketch =
        "{IFCGEOMETRICREPRESENTATIONSUBCONTEXT('Body','Model',*,*,*,*,#3,$,.SKETCH_VIEW.,$)}";
    let shapes = [body(&block(HALL)).replace("#3", sketch), body(&block(CUBE))];
    ifc.product("IFCWALL", "W", &shapes, "$,$");
    assert_only_the_cube(&ifc);
}

#[test]
fn provisions_for_voids_are_not_drawn() {
    let (mut ifc, hall) = (Ifc::new(), [body(&block(HALL))]);
    ifc.wall("W", &block(CUBE));
    ifc.product("IFCBUILDINGELEMENTPROXY", "Own", &hall, "$,.PROVISIONFORVOID.");
    ifc.product("IFCVIRTUALELEMENT", "Virtual", &hall, "$");
    let typed = ifc.product("IFCBUILDINGELEMENTPROXY", "Typed", &hall, "$,$");
    let kind = ifc.add("IFCBUILDINGELEMENTPROXYTYPE(ID,$,'T',$,$,$,$,$,$,.PROVISIONFORSPACE.)");
    ifc.add(&format!("IFCRELDEFINESBYTYPE(ID,$,$,$,({typed}),{kind})"));
    let shapes = format!("{{IFCPRODUCTDEFINITIONSHAPE($,$,({}))}}", hall[0]);
    ifc.add(&format!("IFCBUILDINGELEMENTPROXY(ID,$,'Old',$,'ProvisionForVoid',$,{shapes},$,$)"));
    assert_only_the_cube(&ifc);
}

#[test]
fn every_subtraction_feature_cuts_and_is_not_drawn() {
    for class in
        ["IFCOPENINGSTANDARDCASE", "IFCVOIDINGFEATURE", "IFCCHAMFEREDGEFEATURE", "IFCEARTHWORKSCUT"]
    {
        let mut ifc = Ifc::new();
        let wall = ifc.wall("W", &block([0.0, 0.0, 0.0, 4.0, 0.2, 3.0]));
        let hole = ifc.product(class, "H", &[body(&block([1.0, -1.0, 0.5, 2.0, 1.0, 2.5]))], "$,$");
        ifc.add(&format!("IFCRELVOIDSELEMENT(ID,$,$,$,{wall},{hole})"));
        let volume = super::volume(&Folder::with("m.ifc", ifc.finish()));
        assert_near([volume], [0.2 * (4.0 * 3.0 - 1.0 * 2.0)], 1e-4);
    }
}

#[test]
fn the_pane_of_a_window_that_is_all_one_colour_is_glass() {
    use worldwalk::scene::{Mask, Ray};
    let mut ifc = Ifc::new();
    let grey = ifc.add("IFCSURFACESTYLE('grey',.BOTH.,({IFCSURFACESTYLESHADING({IFCCOLOURRGB($,0.5,0.5,0.5)},0.)}))");
    let (pane, bar) = ([0.0, 0.0, 0.0, 1.0, 0.02, 1.0], [1.0, 0.0, 0.0, 1.06, 0.05, 1.0]);
    let (sill, casing) = ([0.0, -0.3, -0.03, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0, 0.2, 1.3]);
    let boarded_sash = [-0.1, -0.04, 0.0, 1.0, 0.06, 1.0];
    let solids = [pane, bar, sill, casing, boarded_sash]
        .map(|sides| ifc.add(block(sides).trim_matches(['{', '}'])));
    solids.iter().for_each(|solid| _ = ifc.add(&format!("IFCSTYLEDITEM({solid},({grey}),$)")));
    ifc.product("IFCWINDOW", "W", &[body(&solids.join(","))], "$,$,$,$,$,$");
    let scene = Folder::with("m.ifc", ifc.finish()).scene("m.ifc");
    let is_opaque = |[x, y]: [f64; 2]| {
        scene.occluded(Ray::endless([x, y, 2.0].into(), [0.0, 0.0, -1.0].into()), Mask::Opaque)
    };
    assert_eq!(
        [[0.5, 0.4], [1.03, 0.5], [0.5, -0.01], [0.5, 1.2], [-0.05, 0.5]].map(is_opaque),
        [false, true, true, true, true]
    );
}

#[test]
fn real_light_pales_a_grey_slab_and_keeps_a_lawn_from_tinting_it() {
    let mut ifc = Ifc::new();
    for (color, sides) in [
        ("0.55,0.55,0.5", [-3.0, -3.0, 2.5, 3.0, 3.0, 2.7]),
        ("0.1,0.9,0.1", [-30.0, -30.0, -0.2, 30.0, 30.0, 0.0]),
    ] {
        let solid = ifc.add(block(sides).trim_matches(['{', '}']));
        let style = format!(
            "IFCSURFACESTYLE($,.BOTH.,({{IFCSURFACESTYLESHADING({{IFCCOLOURRGB($,{color})}},0.)}}))"
        );
        ifc.add(&format!("IFCSTYLEDITEM({solid},({{{style}}}),$)"));
        ifc.wall("W", &solid);
    }
    let folder = Folder::with("m.ifc", ifc.finish());
    folder.run("convert m.ifc m.glb").succeeds();
    for model in ["m.ifc", "m.glb"] {
        let seen =
            |options: &str| centre(&folder.render_lit(&format!("{model} --at 0,1.6,0 {options}")));
        let ([r, g, b], lawn) = (seen("--pitch 90"), seen("--pitch -90"));
        assert!(
            r.min(b) > 150.0 && g - r.min(b) < 14.0 && lawn[1] > 2.0 * lawn[0],
            "{r} {g} {b} {lawn:?}"
        );
        assert_near(seen("--pitch 90 --light none"), [140.0, 140.0, 128.0], 1.0);
    }
}
