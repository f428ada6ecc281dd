//! Tables of points, as surveyors and spreadsheets save them.

use crate::support::*;

/// Six points under a heading. In `row`, I is the point's number and X, Y and Z are its coordinates.
fn table(heading: &str, row: &str) -> String {
    let line = |id: u32| {
        let at = [10.5 + f64::from(id % 2), 20.25 + f64::from(id % 3), 1.5 * f64::from(id % 4)];
        let line = row.replace('I', &(100 + id).to_string()).replace('X', &at[0].to_string());
        line.replace('Y', &at[1].to_string()).replace('Z', &at[2].to_string()) + "\n"
    };
    format!("{heading}\n{}", (1..=6).map(line).collect::<String>())
}

#[track_caller]
fn assert_read(name: &str, text: &str, said: &[&str]) {
    let report = Folder::with(name, text).check(name);
    assert!(report["points"] == 6 && problems(&report) == said, "{text}\n{report}");
    assert_bounds(&report, [10.5, 0.0, -22.25], [11.5, 4.5, -20.25]);
}

#[test]
fn a_heading_names_the_columns_however_it_is_written() {
    for (heading, row) in [
        (",x,y,z", "I,X,Y,Z"),
        ("#,X,Y,Z", "I,X,Y,Z"),
        ("# x y z", "I X Y Z"),
        ("# x y z", "X Y Z I"),
        ("Unnamed: 0,x,y,z", "I,X,Y,Z"),
        ("\"x\" \"y\" \"z\"", "\"I\" X Y Z"),
        ("Point ID X Y Z", "I X Y Z"),
        ("No. X (m) Y (m) Z (m)", "I X Y Z"),
        ("Point,Northing,Easting,Height,Description", "I,Y,X,Z,lot 4 of 5"),
        ("P,N,E,Z,D", "I,Y,X,Z,\"oak, old\""),
        ("N,X,Y,Z", "I,X,Y,Z"),
        ("Nr;Rechtswert;Hochwert;Höhe", "I;X;Y;Z"),
        ("OBJECTID,a,b,c,d,e,f,g,h,j,k,l,POINT_X,POINT_Y,POINT_Z", "I,,,,,,,,,,,,X,Y,Z"),
        ("name\tx_coord\ty_coord\tz_coord", "tree I\tX\tY\tZ"),
        ("\"X\",\"Y\",\"Z\"", "\"X\",\"Y\",\"Z\""),
        ("nx,ny,nz,x,y,z,\n,,,,,,", "0,0,1,X,Y,Z,"),
        ("", "pI,X,Y,Z,wall"),
        ("", "X, Y Z"),
    ] {
        assert_read("a.xyz", &table(heading, row), &[]);
    }
    assert_read("a.xyz", &table("x;y;z", "X;Y;Z").replace('.', ","), &[]);
    assert_read("a.xyz", &table("", "X Y Z").replace('.', ","), &[]);
}

#[test]
fn no_line_is_skipped_and_no_column_guessed_in_silence() {
    assert_read("a.xyz", &table("Scan 1 of 3 from 2026\nx y z", "X Y Z"), &["note left-out 1"]);
    assert_read("a.xyz", &table("a,b,c", "X,Y,Z"), &["warning guessed-columns 1"]);
    assert_read("a.xyz", &table("", "I,X,Y,Z"), &["warning guessed-columns null"]);
    assert_read("a.pts", &table("4", "X Y Z"), &["warning count-mismatch null"]);
    assert_read("a.xyz", &table("x,y,z\n1,,3", "X,Y,Z"), &["warning bad-vertex null"]);
    for first in ["1.0 2.O 3.0 4 5 6", "1.0 2.0", "1 2 3 4 5 6 7"] {
        let folder = Folder::with("a.xyz", table(first, "X Y Z 4 5 6"));
        folder.run("check a.xyz").fails_with("a.xyz:1");
    }
    let text = table("id,x,y,z,code", "I,\"X\",Y,Z,oak");
    abuse(&Folder::new(), "a.xyz", text.as_bytes());
}

#[test]
fn a_heading_may_give_units_or_degrees() {
    let folder = Folder::with("a.xyz", "x [mm],y [mm],z [ft]\n0,0,0\n2000,1000,10\n");
    assert_bounds(&folder.check("a.xyz"), [0.0, 0.0, -1.0], [2.0, 3.048, 0.0]);
    // At the equator, a degree of longitude is 111,319.5 m long, and one of latitude 110,574.3 m.
    folder.write("a.xyz", "lat,lon,alt\n0,30,0\n0.0001,30.0001,2\n");
    assert_bounds(&folder.check("a.xyz"), [0.0, 0.0, -11.05743], [11.13195, 2.0, 0.0]);
}

#[test]
fn a_long_table_may_change_its_heading() {
    let text = format!("x y z\n{}z y x\n{}", "1 2 3\n".repeat(600_000), "7 8 9\n".repeat(100_000));
    let report = Folder::with("a.xyz", text).check("a.xyz");
    assert_bounds(&report, [1.0, 3.0, -8.0], [9.0, 7.0, -2.0]);
}

#[test]
fn a_csv_or_asc_is_points_unless_it_is_a_world() {
    assert_read("a.csv", &table("x,y,z,intensity,class", "X,Y,Z,I,1"), &[]);
    assert_read("a.csv", &table("code,x,y,z", "WALL,X,Y,Z"), &[]);
    assert_read("a.ASC", &table("", "X Y Z 200 100 50"), &[]);
    for (heading, row) in [
        ("", "X,Y,Z,0,1"),
        ("x,y,z,s,t", "X,Y,Z,0,1"),
        ("COLUMNS x y z", "X,Y,Z"),
        ("// x y z\nCOLUMNS x y z r g b", "X Y Z 1 0 0"),
    ] {
        let report = Folder::with("a.csv", table(heading, row)).check("a.csv");
        assert!(report["triangles"] == 2 && report["points"] == 0, "{heading}: {report}");
    }
    assert_eq!(
        Folder::with("a.asc", table("", "box 0 0 -1 X Y Z")).check("a.asc")["triangles"],
        72
    );
    let grid = Folder::with("a.asc", "ncols 3\nnrows 1\n1 2 3\n");
    grid.run("check a.asc").fails_with("grid of heights");
    let text = Folder::with("a.txt", table("", "X Y Z"));
    text.run("check a.txt").fails_with("COLUMNS x y z").fails_with("end in .xyz");
}

#[test]
fn ids_in_any_order_and_units_in_any_spelling() {
    let ids = table("", "I,X,Y,Z");
    for (id, other) in [("101", "9000"), ("104", "103"), ("106", "STN6")] {
        assert_read("a.xyz", &ids.replace(id, other), &["warning guessed-columns null"]);
    }
    for (heading, metres) in [
        ("Northing,Easting,Height (ft)", 0.3048),
        ("y (US ft),x (US ft),z (ftUS)", 1200.0 / 3937.0),
        ("y [meters],x,z", 1.0),
    ] {
        let report = Folder::with("a.csv", table(heading, "Y,X,Z")).check("a.csv");
        assert_near([report["units"].as_f64().unwrap()], [metres], 1e-9);
    }
}

#[test]
fn a_table_that_ends_inside_a_number_is_warned_of() {
    let rows: String = (0..6).map(|at| format!("{at}.5 {}.5 100.125\n", at % 2)).collect();
    for (lost, said) in [(1, &[][..]), (3, &["warning truncated 6"]), (7, &["warning truncated 6"])]
    {
        assert_eq!(
            problems(&Folder::with("a.xyz", &rows[..rows.len() - lost]).check("a.xyz")),
            said
        );
    }
}

#[test]
fn a_survey_that_passes_for_a_broken_world_is_told_to_be_renamed() {
    Folder::with("a.csv", table("", "I,X,Y,Z,7") + "107,1,2,3,7\n")
        .run("check a.csv")
        .fails_with(".xyz");
}
