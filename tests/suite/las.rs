//! LAS and LAZ: their units, and the points that are not to be shown.

use crate::support::*;
use ::las::{Builder, Point, Transform, Vector, Vlr, Writer};

fn at([x, y, z]: [f64; 3]) -> Point {
    Point { x, y, z, ..Default::default() }
}

fn keys(pairs: &[[u16; 2]]) -> Vlr {
    let entries = pairs.iter().map(|&[key, value]| [key, 0, 1, value]);
    let words = [[1, 1, 0, pairs.len() as u16]].into_iter().chain(entries).flatten();
    let data = words.flat_map(u16::to_le_bytes).collect();
    Vlr { user_id: "LASF_Projection".into(), record_id: 34735, description: String::new(), data }
}

fn wkt(text: &str) -> Vlr {
    Vlr { record_id: 2112, data: format!("{text}\0").into(), ..keys(&[]) }
}

/// As version 1.4. `step` is that of x and y.
fn write(
    folder: &Folder,
    name: &str,
    format: u8,
    step: f64,
    system: Option<Vlr>,
    points: &[Point],
) {
    let mut header = Builder::from((1, 4));
    header.point_format = ::las::point::Format::new(format).unwrap();
    let [x, y, z] = [step, step, 0.001].map(|scale| Transform { scale, offset: 0.0 });
    (header.transforms, header.vlrs) = (Vector { x, y, z }, system.into_iter().collect());
    let mut writer = Writer::from_path(folder.path(name), header.into_header().unwrap()).unwrap();
    for point in points {
        writer
            .write_point(Point { gps_time: (format > 0).then_some(0.0), ..point.clone() })
            .unwrap();
    }
}

fn size(report: &serde_json::Value) -> [f64; 3] {
    let [min, max] = ["min", "max"].map(|end| numbers::<3>(&report["bounds"][end]));
    [0, 1, 2].map(|axis| max[axis] - min[axis])
}

#[test]
fn the_grid_and_the_heights_each_have_their_unit() {
    let (foot, survey_foot, folder) = (0.3048, 1200.0 / 3937.0, Folder::new());
    let base = r#"GEOGCS["a [b",UNIT["degree",0.0174532925199433]]"#;
    let heights = r#"VERT_CS["h",VERT_DATUM["d",2005],UNIT["foot",0.3048]]"#;
    for (system, grid, height) in [
        (keys(&[[3072, 2263]]), survey_foot, survey_foot),
        (keys(&[[3072, 2263], [4099, 9001]]), survey_foot, 1.0),
        (keys(&[[3072, 25832], [4099, 9002]]), 1.0, foot),
        (keys(&[[3072, 26918], [4096, 6360]]), 1.0, survey_foot),
        (keys(&[[1024, 1], [2048, 4269], [3072, 32767], [3076, 9002]]), foot, foot),
        (wkt(&format!(r#"COMPD_CS["c",PROJCS["p",{base},UNIT["metre",1]],{heights}]"#)), 1.0, foot),
        (wkt(&format!(r#"PROJCS["p",{base},AUTHORITY["EPSG","2265"]]"#)), foot, foot),
        (
            wkt(
                r#"PROJCRS["p",CONVERSION["c",PARAMETER["e",0,LENGTHUNIT["metre",1]]],AXIS["x",east,LENGTHUNIT["foot",0.3048]]]"#,
            ),
            foot,
            foot,
        ),
    ] {
        write(&folder, "a.las", 0, 0.01, Some(system), &[[0.0; 3], [1000.0; 3]].map(at));
        assert_near(
            size(&folder.check("a.las")),
            [grid, height, grid].map(|unit| 1000.0 * unit),
            2e-4,
        );
    }
}

#[test]
fn degrees_become_metres_and_tiles_lie_side_by_side() {
    // At 60° north, a degree of longitude is 55,800 m long, and one of latitude 111,412 m.
    let (folder, corners) =
        (Folder::new(), |east: f64| [[east, 60.0, 5.0], [east + 0.001, 60.001, 15.0]].map(at));
    for system in [Some(keys(&[[1024, 2], [2048, 4326]])), Some(wkt(r#"GEOGCS["WGS 84"]"#)), None] {
        write(&folder, "a.las", 0, 1e-7, system.clone(), &corners(10.0));
        write(&folder, "b.las", 0, 1e-7, system, &corners(10.001));
        assert_near(size(&folder.check("a.las")), [55.8, 10.0, 111.412], 0.01);
        assert_near(size(&folder.check("a.las b.las")), [111.6, 10.0, 111.412], 0.01);
    }
}

#[test]
fn version_1_5_opens() {
    let folder = Folder::new();
    write(&folder, "a.las", 6, 0.01, None, &[[0.0; 3], [1.0, 2.0, 3.0]].map(at));
    let mut bytes = folder.bytes("a.las");
    // Its header is 393 bytes long, where that of 1.4 is 375.
    bytes.splice(375..375, [0; 18]);
    bytes[25] = 5;
    bytes[94..100].copy_from_slice(&[137, 1, 137, 1, 0, 0]);
    assert_bounds(&folder.write("a.las", bytes).check("a.las"), [0.0, 0.0, -2.0], [1.0, 3.0, 0.0]);
}

#[test]
fn withheld_and_noise_points_are_left_out_and_counted() {
    use ::las::point::Classification::{HighNoise, LowPoint};
    let folder = Folder::new();
    for (name, format) in [("a.las", 0), ("a.laz", 6)] {
        let points = [
            at([0.0; 3]),
            Point { is_key_point: true, is_synthetic: true, ..at([1.0; 3]) },
            Point { is_withheld: true, ..at([0.0, 0.0, 70.0]) },
            Point { classification: LowPoint, ..at([0.0, 0.0, -30.0]) },
            Point { classification: HighNoise, ..at([0.0, 0.0, 900.0]) },
        ];
        write(&folder, name, format, 0.01, None, &points);
        assert_eq!(size(&folder.check(name)), [1.0; 3]);
        let said = folder.run(&format!("check --strict {name}")).succeeds().err;
        assert!(said.contains("left out: 1 withheld point and 2 noise points"), "{said}");
    }
}

#[test]
fn a_low_count_is_a_warning_and_points_far_outside_the_bounds_are_damage() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(4));
    let points: Vec<Point> = (0..60_000).map(|_| at([0; 3].map(|_| 50.0 * random.f64()))).collect();
    let changed = |name: &str, change: &dyn Fn(&mut Vec<u8>)| {
        write(&folder, name, 0, 0.01, None, &points);
        let mut bytes = folder.bytes(name);
        change(&mut bytes);
        folder.write(name, bytes).check(name)
    };
    let undercount = |bytes: &mut Vec<u8>| bytes[107..111].copy_from_slice(&40u32.to_le_bytes());
    for (name, drawn) in [("a.las", 60_000), ("a.laz", 40)] {
        assert!(problems(&changed(name, &|_| {})).is_empty());
        let report = changed(name, &undercount);
        assert!(
            report["points"] == drawn && problems(&report) == ["warning count-mismatch null"],
            "{report}"
        );
    }
    assert_eq!(
        problems(&changed("a.laz", &|bytes| bytes[9000..13_096].fill(0))),
        ["error bad-file null"]
    );
    let report = changed("a.las", &|bytes| bytes[9000..13_096].fill(0x40));
    assert_eq!(problems(&report), ["warning damaged null"]);
    assert_near(size(&report), [50.0; 3], 0.1);
    // The largest and the least x are the first of the bounds.
    let moved = [9050.0, 9000.0].map(f64::to_le_bytes).concat();
    let report = changed("a.las", &|bytes| bytes[179..195].copy_from_slice(&moved));
    assert!(
        report["points"] == 60_000 && problems(&report) == ["warning damaged null"],
        "{report}"
    );
}

#[test]
fn web_maps_and_earth_centred_coordinates_become_true_metres() {
    // At 60° north, Web Mercator doubles lengths, apart from 0.25% and 0.08% for the ellipsoid.
    let (folder, north) = (Folder::new(), 8_399_737.89);
    let corners = [[0.0, north, 5.0], [100.0, north + 200.0, 15.0]].map(at);
    write(&folder, "a.las", 0, 0.01, Some(keys(&[[3072, 3857]])), &corners);
    assert_near(size(&folder.check("a.las")), [50.126, 10.0, 100.083], 0.01);
    // Where the equator meets the prime meridian, x is up, y is east and z is north.
    let corners = [[6_378_137.0, 0.0, 0.0], [6_378_147.0, 50.0, 100.0]].map(at);
    write(&folder, "a.las", 0, 0.01, Some(keys(&[[1024, 3], [2048, 4978]])), &corners);
    assert_near(size(&folder.check("a.las")), [50.0, 10.0, 100.0], 0.01);
    write(&folder, "a.las", 0, 0.01, Some(keys(&[[3072, 32000 - 999]])), &corners);
    assert_eq!(problems(&folder.check("a.las")), ["warning unknown-unit null"]);
}

#[test]
fn a_count_of_chunks_that_the_file_cannot_hold_is_damage() {
    let folder = Folder::new();
    write(&folder, "a.laz", 6, 0.01, None, &[[0.0; 3], [1.0; 3]].map(at));
    let mut bytes = folder.bytes("a.laz");
    let number = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let table = number(number(96));
    bytes[table + 4..table + 8].fill(0xfe);
    folder.write("a.laz", bytes).run("check a.laz").fails_with("larger than the file");
}
