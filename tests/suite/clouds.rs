//! Point clouds: their formats, and standing in them.

use crate::support::*;

/// With Z up, as scanners write them.
const POINTS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.5, -2.0, 0.25], [-1.0, 0.5, 3.0]];
const COLOR: [u8; 3] = [200, 100, 50];

#[track_caller]
fn holds_the_points(folder: &Folder, name: &str, color: Option<[u8; 3]>) {
    let report = folder.check(name);
    assert_eq!(report["points"], 3, "{report}");
    assert_bounds(&report, [-1.0, 0.0, -0.5], [1.5, 3.0, 2.0]);
    if let Some(color) = color {
        assert_near(
            centre(&folder.render(&format!("{name} --at 0,0,1"))),
            color.map(f64::from),
            1.0,
        );
    }
}

fn rows(row: impl Fn([f32; 3]) -> String) -> String {
    POINTS.map(row).join("\n") + "\n"
}

#[test]
fn pts_and_xyz_with_any_usual_columns_and_separators() {
    let pts = format!("3\n{}", rows(|[x, y, z]| format!("{x} {y} {z} -900 200 100 50")));
    for (name, text, color) in [
        ("a.pts", pts.clone(), Some(COLOR)),
        ("a.xyz", rows(|[x, y, z]| format!("{x}\t{y}\t{z}\t200\t100\t50\r")), Some(COLOR)),
        ("a.xyz", format!("X,Y,Z\n{}", rows(|[x, y, z]| format!("{x},{y},{z}"))), None),
        (
            "a.xyz",
            format!(
                "//X Y Z R G B Intensity\n{}",
                rows(|[x, y, z]| format!("{x} {y} {z} 200 100 50 7"))
            ),
            Some(COLOR),
        ),
        ("a.xyz", rows(|[x, y, z]| format!("{x} {y} {z} 200 100 50 3000 0 0 1")), Some(COLOR)),
        (
            "a.xyz",
            format!("ID,\"Y (m)\",X (m),Z (m)\n{}", rows(|[x, y, z]| format!("9,{y},{x},{z}"))),
            None,
        ),
        ("a.xyz", rows(|[x, y, z]| format!("{x};{y};{z}").replace('.', ",")), None),
        ("a.xyz", rows(|[x, y, z]| format!("{x} {y} {z} 0 0.6 0.8")), None),
    ] {
        let folder = Folder::with(name, &text);
        holds_the_points(&folder, name, color);
        abuse(&folder, name, text.as_bytes());
    }
    let folder = Folder::with("a.pts", pts.replacen('3', "4", 1));
    folder.run("check a.pts").fails_with("1 point early");
    folder.write("a.pts", "60000000\n").run("check a.pts").fails_with("50 million");
    folder
        .write("a.xyz", "1 2 3\n1 2\n")
        .run("check a.xyz")
        .fails_with("a.xyz:2")
        .fails_with(".txt");
}

fn pcd(encoding: &str) -> Vec<u8> {
    let header = format!(
        "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\n\
         WIDTH 3\nHEIGHT 1\nPOINTS 3\nDATA {encoding}\n"
    );
    let packed = u32::from_be_bytes([0, COLOR[0], COLOR[1], COLOR[2]]);
    let field = |point: usize, field: usize| {
        POINTS[point].get(field).map_or(packed.to_le_bytes(), |value| value.to_le_bytes())
    };
    let data: Vec<u8> = match encoding {
        "ascii" => rows(|[x, y, z]| format!("{x} {y} {z} {packed}")).into(),
        "binary" => (0..12).flat_map(|at| field(at / 4, at % 4)).collect(),
        _ => {
            // In LZF, a byte below 32 comes before that many plain bytes and one more.
            let plain: Vec<u8> = (0..12).flat_map(|at| field(at % 3, at / 3)).collect();
            let sizes = [50u32, 48].map(u32::to_le_bytes).concat();
            [&sizes[..], &[23], &plain[..24], &[23], &plain[24..]].concat()
        }
    };
    [header.into_bytes(), data].concat()
}

#[test]
fn pcd_in_each_encoding() {
    for encoding in ["ascii", "binary", "binary_compressed"] {
        let (bytes, folder) = (pcd(encoding), Folder::with("a.pcd", pcd(encoding)));
        holds_the_points(&folder, "a.pcd", Some(COLOR));
        // Only a cut through the last number of a text file cannot be seen.
        let unseen = if encoding == "ascii" { 8 } else { 0 };
        assert!(abuse(&folder, "a.pcd", &bytes).iter().all(|cut| cut + unseen >= bytes.len()));
    }
}

#[cfg(feature = "las")]
#[test]
fn las_and_laz() {
    for name in ["a.las", "a.laz"] {
        let (folder, mut header) = (Folder::new(), las::Builder::from((1, 2)));
        header.point_format = las::point::Format::new(2).unwrap();
        let mut writer =
            las::Writer::from_path(folder.path(name), header.into_header().unwrap()).unwrap();
        let [r, g, b] = COLOR.map(|level| u16::from(level) * 257);
        for [x, y, z] in POINTS.map(|point| point.map(f64::from)) {
            let color = Some(las::Color::new(r, g, b));
            writer.write_point(las::Point { x, y, z, color, ..Default::default() }).unwrap();
        }
        drop(writer);
        holds_the_points(&folder, name, Some(COLOR));
        let bytes = folder.bytes(name);
        for length in (0..bytes.len() - 30).step_by(29) {
            folder.write(name, &bytes[..length]).run(&format!("check {name}")).fails_with(name);
        }
    }
}

#[cfg(feature = "e57")]
#[test]
fn e57_scans_are_put_at_their_poses() {
    use e57::{E57Writer, Record, RecordValue, Transform, Translation};
    let folder = Folder::new();
    let mut writer = E57Writer::from_file(folder.path("a.e57"), "file").unwrap();
    for [x, y, z] in POINTS.map(|point| point.map(f64::from)) {
        let fields =
            vec![Record::CARTESIAN_X_F64, Record::CARTESIAN_Y_F64, Record::CARTESIAN_Z_F64];
        let mut scan = writer.add_pointcloud("scan", fields).unwrap();
        let translation = Translation { x: x - 1.0, y: y - 1.0, z: z - 1.0 };
        scan.set_transform(Some(Transform { translation, ..Transform::default() }));
        scan.add_point(vec![RecordValue::Double(1.0); 3]).unwrap();
        scan.finalize().unwrap();
    }
    writer.finalize().unwrap();
    drop(writer);
    holds_the_points(&folder, "a.e57", None);
    let mut bytes = folder.bytes("a.e57");
    folder.write("a.e57", &bytes[..bytes.len() / 2]).run("check a.e57").fails_with("as E57");
    bytes[100] ^= 1;
    folder.write("a.e57", bytes).run("check a.e57").fails_with("as E57");
}

/// A room of 6 × 4 × 2.5 m in millimetres, with Z up and its floor at 1 m.
fn scanned_room() -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let point = |index: usize| {
        let mut at = [random.f64(), random.f64(), random.f64()];
        at[[0, 1, 2, 2][index % 4]] = f64::from(random.bool());
        format!("{:.0} {:.0} {:.0}\n", 6000.0 * at[0], 4000.0 * at[1], 1000.0 + 2500.0 * at[2])
    };
    (0..60_000).map(point).collect()
}

#[test]
fn a_scanned_room_is_stood_in_and_its_walls_read_as_walls() {
    let folder = Folder::with("room.xyz", scanned_room());
    let report = folder.check("room.xyz");
    assert!(report["units"] == 0.001 && report["start"]["mode"] == "walk", "{report}");
    let end = folder.end("room.xyz", "0.2 forward\n1", "");
    assert!(end.grounded && (end.eye[1] - 2.6).abs() < 0.02, "{end:?}");
    let seen = folder.end("room.xyz", "0", "--at 3,2.6,-2").looking_at;
    assert_near([seen["distance"].as_f64().unwrap()], [2.0], 0.02);

    let picture = folder.render("room.xyz --at 3,2.25,-1.5 --size 600x600");
    let holes = picture.pixels().filter(|pixel| pixel.0 == [0; 3]).count();
    assert!(holes < 600 * 600 / 8, "{holes}");
    let warmth = |y| (0..600).map(|x| pixel(&picture, x, y)).map(|[r, _, b]| r - b).sum::<f64>();
    assert!(warmth(10) > 0.0 && warmth(590) < 0.0, "height is not shown by colour");
}

#[cfg(feature = "e57")]
#[test]
fn each_e57_scan_has_its_own_range_of_colours_and_intensities() {
    use e57::{E57Writer, Record, RecordDataType as Kind, RecordName as Name, RecordValue};
    let folder = Folder::new();
    let mut writer = E57Writer::from_file(folder.path("a.e57"), "file").unwrap();
    // The field's largest value, a colour, and the colour that its second point should show.
    let scans = [
        (65_535, [200, 100, 50], [200, 100, 50]),
        (65_535, [65_535, 0, 257 * 50], [255, 0, 50]),
        (1023, [1023, 341, 0], [255, 85, 0]),
        (255, [0; 3], [255; 3]),
    ];
    for (index, &(max, color, _)) in scans.iter().enumerate() {
        let channels = [Name::ColorRed, Name::ColorGreen, Name::ColorBlue];
        let mut fields =
            vec![Record::CARTESIAN_X_F64, Record::CARTESIAN_Y_F64, Record::CARTESIAN_Z_F64];
        fields
            .extend(channels.map(|name| Record { name, data_type: Kind::Integer { min: 0, max } }));
        fields.push(Record {
            name: Name::Intensity,
            data_type: Kind::Single { min: None, max: None },
        });
        let mut scan = writer.add_pointcloud("scan", fields).unwrap();
        for (z, intensity) in [(0.0, 0.1), (1.0, 0.4)] {
            let mut values = Vec::from([index as f64, 0.0, z].map(RecordValue::Double));
            values.extend(
                color.map(RecordValue::Integer).into_iter().chain([RecordValue::Single(intensity)]),
            );
            scan.add_point(values).unwrap();
        }
        scan.finalize().unwrap();
    }
    writer.finalize().unwrap();
    drop(writer);
    let mesh = &folder.load("a.e57").world.unwrap().meshes[0];
    let shown =
        |point: usize| [0, 1, 2].map(|channel| level(mesh.color(point as u32)[channel].into()));
    for (index, (.., wanted)) in scans.into_iter().enumerate() {
        assert_near(shown(2 * index + 1), wanted.map(f64::from), 1.0);
    }
    assert!(
        shown(6)[0] > 30.0 && shown(6)[0] < 100.0,
        "the weakest return shows as {:?}",
        shown(6)
    );
}

#[test]
fn pcd_with_split_colours_or_a_low_count() {
    let header =
        "FIELDS x y z red green blue\nSIZE 4 4 4 1 1 1\nTYPE F F F U U U\nPOINTS 3\nDATA ascii\n";
    let text = format!("{header}{}", rows(|[x, y, z]| format!("{x} {y} {z} 200 100 50")));
    holds_the_points(&Folder::with("a.pcd", text), "a.pcd", Some(COLOR));
    for encoding in ["ascii", "binary", "binary_compressed"] {
        let mut bytes = pcd(encoding);
        let folder = Folder::with("a.pcd", [&bytes[..], &[0; 99]].concat());
        folder.run("check --strict a.pcd").succeeds();
        let count = memchr::memmem::find(&bytes, b"POINTS 3").unwrap() + 7;
        bytes[count] = b'2';
        holds_the_points(folder.write("a.pcd", bytes), "a.pcd", Some(COLOR));
        assert_eq!(problems(&folder.check("a.pcd")), ["warning count-mismatch null"]);
    }
}

#[test]
fn a_binary_ply_with_a_low_count_is_warned_of() {
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 2\n\
        property float x\nproperty float y\nproperty float z\nend_header\n";
    let bytes: Vec<u8> = header
        .bytes()
        .chain(POINTS.as_flattened().iter().flat_map(|at| at.to_le_bytes()))
        .collect();
    assert_eq!(
        problems(&Folder::with("a.ply", bytes).check("a.ply")),
        ["warning count-mismatch null"]
    );
}
