//! The schema's profiles and solids have the volume and the place that geometry gives them.

use super::writer::*;
use crate::support::*;
use std::f64::consts::PI;

/// Circles are polygons, which lose about this share of their area.
const ROUNDING: f64 = 0.02;

/// `within` is the box around it, in the file's axes.
#[track_caller]
fn assert_solid(item: &str, volume: f64, within: [f64; 6]) {
    let mut ifc = Ifc::new();
    ifc.wall("It", item);
    let folder = Folder::with("m.ifc", ifc.finish());
    let report = folder.check("m.ifc");
    assert!(problems(&report).is_empty(), "{item}: {report}");
    let (min, max) =
        (numbers::<3>(&report["bounds"]["min"]), numbers::<3>(&report["bounds"]["max"]));
    assert_near([min[0], -max[2], min[1], max[0], -min[2], max[1]], within, 0.02);
    let found = super::volume(&folder);
    assert!((found - volume).abs() <= ROUNDING * volume + 1e-6, "{item}: {found}, not {volume}");
}

#[track_caller]
fn assert_profile(profile: &str, area: f64, [x1, y1, x2, y2]: [f64; 4]) {
    let solid = format!("{{IFCEXTRUDEDAREASOLID({{{profile}}},#2,#7,2.)}}");
    assert_solid(&solid, 2.0 * area, [x1, y1, 0.0, x2, y2, 2.0]);
}

fn points<const N: usize>(corners: &[[f64; N]]) -> String {
    corners.iter().map(|corner| point(corner)).collect::<Vec<_>>().join(",")
}

fn polyline<const N: usize>(corners: &[[f64; N]]) -> String {
    format!("{{IFCPOLYLINE(({}))}}", points(corners))
}

fn outline(class: &str, curves: &[&str]) -> String {
    let segment = |curve: &&str| format!("{{IFCCOMPOSITECURVESEGMENT(.CONTINUOUS.,.T.,{curve})}}");
    let segments: Vec<String> = curves.iter().map(segment).collect();
    format!("IFCARBITRARYCLOSEDPROFILEDEF(.AREA.,$,{{{class}(({}),.F.)}})", segments.join(","))
}

#[test]
fn ellipses_trapezia_and_centre_lines() {
    let turned =
        format!("{{IFCAXIS2PLACEMENT2D({},{{IFCDIRECTION((0.,1.))}})}}", point(&[5.0, 1.0]));
    let ellipse = format!("IFCELLIPSEPROFILEDEF(.AREA.,$,{turned},2.,1.)");
    assert_profile(&ellipse, 2.0 * PI, [4.0, -1.0, 6.0, 3.0]);
    assert_profile("IFCTRAPEZIUMPROFILEDEF(.AREA.,$,$,4.,2.,1.,3.)", 3.0, [-2.5, -0.5, 2.5, 0.5]);
    let bent = polyline(&[[0.0, 0.0], [3.0, 0.0], [3.0, 2.0]]);
    let strip = format!("IFCCENTERLINEPROFILEDEF(.AREA.,$,{bent},0.2)");
    assert_profile(&strip, 5.0 * 0.2, [0.0, -0.1, 3.1, 2.0]);
    let ring = polyline(&[[0.0, 0.0], [0.0, 2.0], [3.0, 2.0], [3.0, 0.0], [0.0, 0.0]]);
    let tube = format!("IFCCENTERLINEPROFILEDEF(.AREA.,$,{ring},0.2)");
    assert_profile(&tube, 10.0 * 0.2, [-0.1, -0.1, 3.1, 2.1]);
    let grown =
        format!("IFCARBITRARYCLOSEDPROFILEDEF(.AREA.,$,{{IFCOFFSETCURVE2D({ring},0.5,.F.)}})");
    assert_profile(&grown, 4.0 * 3.0, [-0.5, -0.5, 3.5, 2.5]);
}

#[test]
fn outlines_of_splines_and_old_composite_curves() {
    let base = polyline(&[[0.0, 0.0], [2.0, 0.0]]);
    let roof = polyline(&[[2.0, 0.0], [1.0, 1.0], [0.0, 0.0]]);
    assert_profile(&outline("IFC2DCOMPOSITECURVE", &[&base, &roof]), 1.0, [0.0, 0.0, 2.0, 1.0]);

    // Archimedes: a parabola encloses two thirds of the box around it.
    let arch = points(&[[2.0, 0.0], [1.0, 2.0], [0.0, 0.0]]);
    let wide = points(&[[3.0, -3.0], [1.0, 5.0], [-1.0, -3.0]]);
    let wide = format!(
        "{{IFCBSPLINECURVEWITHKNOTS(2,({wide}),.UNSPECIFIED.,.F.,.F.,(3,3),(0.,4.),.UNSPECIFIED.)}}"
    );
    let ends = [[2.0, 0.0], [0.0, 0.0]].map(|end| point(&end));
    for parabola in [
        format!("{{IFCBEZIERCURVE(2,({arch}),.UNSPECIFIED.,.F.,.F.)}}"),
        format!(
            "{{IFCTRIMMEDCURVE({wide},(IFCPARAMETERVALUE(1.)),(IFCPARAMETERVALUE(3.)),.T.,.PARAMETER.)}}"
        ),
        format!("{{IFCTRIMMEDCURVE({wide},({}),({}),.T.,.CARTESIAN.)}}", ends[0], ends[1]),
    ] {
        let profile = outline("IFCCOMPOSITECURVE", &[&base, &parabola]);
        assert_profile(&profile, 4.0 / 3.0, [0.0, 0.0, 2.0, 1.0]);
    }
    let half = points(&[[2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]]);
    let weight = 0.5f64.sqrt();
    let half = format!(
        "{{IFCRATIONALBSPLINECURVEWITHKNOTS(2,({half}),.UNSPECIFIED.,.F.,.F.,(3,2,3),(0.,1.,2.),.UNSPECIFIED.,(1.,{weight},1.,{weight},1.))}}"
    );
    assert_profile(&outline("IFCCOMPOSITECURVE", &[&base, &half]), PI / 2.0, [0.0, 0.0, 2.0, 1.0]);
}

#[test]
fn csg_primitives_alone_in_a_tree_and_in_a_boolean() {
    let at = placement([1.0, 2.0, 3.0]);
    for (primitive, volume, within) in [
        (
            format!("IFCRIGHTCIRCULARCYLINDER({at},2.,0.5)"),
            PI / 2.0,
            [0.5, 1.5, 3.0, 1.5, 2.5, 5.0],
        ),
        (format!("IFCRIGHTCIRCULARCONE({at},2.,0.5)"), PI / 6.0, [0.5, 1.5, 3.0, 1.5, 2.5, 5.0]),
        (format!("IFCRECTANGULARPYRAMID({at},1.,3.,2.)"), 2.0, [0.5, 0.5, 3.0, 1.5, 3.5, 5.0]),
    ] {
        assert_solid(&format!("{{{primitive}}}"), volume, within);
        assert_solid(&format!("{{IFCCSGSOLID({{{primitive}}})}}"), volume, within);
        let around = [0.0, 0.0, 3.0, 2.5, 4.5, 5.5];
        let hollow =
            format!("{{IFCBOOLEANRESULT(.DIFFERENCE.,{},{{{primitive}}})}}", block(around));
        assert_solid(&hollow, 2.5 * 4.5 * 2.5 - volume, around);
    }
    let at = point(&[1.0, 2.0, 3.0]);
    assert_solid(
        &format!("{{IFCBOUNDINGBOX({at},1.,2.,3.)}}"),
        6.0,
        [1.0, 2.0, 3.0, 2.0, 4.0, 6.0],
    );
}

#[test]
fn sweeps_that_bend_and_taper() {
    let bend = polyline(&[[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 4.0, 0.0]]);
    let (within, ring) = ([0.0, -0.1, -0.1, 4.1, 4.0, 0.1], PI * (0.01 - 0.0025));
    assert_solid(&format!("{{IFCSWEPTDISKSOLIDPOLYGONAL({bend},0.1,$,$,$,$)}}"), 0.08 * PI, within);
    let rounded = format!("{{IFCSWEPTDISKSOLIDPOLYGONAL({bend},0.1,0.05,$,$,1.5)}}");
    assert_solid(&rounded, ring * (5.0 + 0.75 * PI), within);

    // Pappus: the mean area, which for a frustum is a third of 4 + 2 + 1, times the way of its centre.
    let [wide, narrow] =
        [2.0, 1.0].map(|side| format!("{{IFCRECTANGLEPROFILEDEF(.AREA.,$,$,{side:?},{side:?})}}"));
    let axis =
        format!("{{IFCAXIS1PLACEMENT({},{{IFCDIRECTION((0.,1.,0.))}})}}", point(&[5.0, 0.0, 0.0]));
    let elbow =
        format!("{{IFCREVOLVEDAREASOLIDTAPERED({wide},#2,{axis},{:?},{narrow})}}", PI / 2.0);
    assert_solid(&elbow, 7.0 / 3.0 * 2.5 * PI, [-1.0, -1.0, 0.0, 5.0, 1.0, 5.5]);
    let (spine, top) = (polyline(&[[0.0; 3], [0.0, 0.0, 3.0]]), placement([0.0, 0.0, 3.0]));
    let frustum = format!("{{IFCSECTIONEDSPINE({spine},({wide},{narrow}),(#2,{top}))}}");
    assert_solid(&frustum, 7.0, [-1.0, -1.0, 0.0, 1.0, 1.0, 3.0]);
}

#[test]
fn surfaces_that_stand_alone() {
    use cgmath::InnerSpace;
    let plane = format!("{{IFCPLANE({})}}", placement([0.0, 0.0, 1.0]));
    let square = |low: f64, high: f64| {
        polyline(&[[low, low], [high, low], [high, high], [low, high], [low, low]])
    };
    let side = format!(
        "{{IFCARBITRARYOPENPROFILEDEF(.CURVE.,$,{})}}",
        polyline(&[[1.0, 0.0], [1.0, 2.0]])
    );
    let face =
        format!("{{IFCPOLYLOOP(({}))}}", points(&[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0]]));
    for (surface, area) in [
        (format!("IFCCURVEBOUNDEDPLANE({plane},{},({}))", square(0.0, 3.0), square(1.0, 2.0)), 8.0),
        (
            format!(
                "IFCGEOMETRICSET(({{IFCRECTANGULARTRIMMEDSURFACE({plane},0.,1.,2.,4.,.T.,.T.)}},#1))"
            ),
            6.0,
        ),
        (
            format!(
                "IFCSURFACEOFREVOLUTION({side},#2,{{IFCAXIS1PLACEMENT(#1,{{IFCDIRECTION((0.,1.,0.))}})}})"
            ),
            4.0 * PI,
        ),
        (format!("IFCOPENSHELL(({{IFCFACE(({{IFCFACEOUTERBOUND({face},.T.)}}))}}))"), 3.0),
    ] {
        let mut ifc = Ifc::new();
        ifc.product(
            "IFCROOF",
            "It",
            &[shape("Body", "GeometricSet", &format!("{{{surface}}}"))],
            "$,$",
        );
        let folder = Folder::with("m.ifc", ifc.finish());
        folder.run("check --strict m.ifc").succeeds();
        let triangles = all_triangles(&folder.scene("m.ifc"));
        let found: f64 =
            triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).magnitude() / 2.0).sum();
        assert_near([found], [area], ROUNDING * area);
    }
}

#[test]
fn steel_sections() {
    assert_profile("IFCLSHAPEPROFILEDEF(.AREA.,$,$,2.,$,0.1,$,$,$)", 0.39, [-1.0, -1.0, 1.0, 1.0]);
    let zed = "IFCZSHAPEPROFILEDEF(.AREA.,$,$,2.,1.,0.1,0.2,$,$)";
    assert_profile(zed, 2.0 * 0.2 + 1.6 * 0.1, [-0.95, -1.0, 0.95, 1.0]);
}
