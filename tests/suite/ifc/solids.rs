//! The schema's profiles and solids have the volume and the place that geometry gives them.

use super::writer::*;
use crate::support::*;
use std::f64::consts::PI;

/// Circles are polygons, which lose about this share of their area.
const ROUNDING: f64 = 0.015;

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
