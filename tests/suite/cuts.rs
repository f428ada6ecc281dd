//! Cuts and openings.

use crate::shapes::{area, is_watertight, mesh_of, volume};
use crate::support::*;
use proptest::prelude::*;

#[test]
fn a_wall_with_a_door_and_four_windows_is_one_box_and_five_cuts() {
    let windows = [1, 3, 7, 9].map(|x| format!("CUT {x} 1 -1 {} 2 1\n", x + 1)).concat();
    let mesh = mesh_of(&format!("BOX 0 0 0 11 3 0.25\nCUT 5 0 -1 6 2 1\n{windows}")).unwrap();
    assert_near([volume(&mesh)], [(33.0 - 2.0 - 4.0) * 0.25], 1e-6);
    assert!(is_watertight(&mesh));
}

fn boxes(low: i32, high: i32) -> impl Strategy<Value = [[i32; 2]; 3]> {
    prop::array::uniform3((low..high, 1..5).prop_map(|(start, length)| [start, start + length]))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn cuts_leave_the_volume_and_surface_that_counting_cells_finds(solid in boxes(0, 2), cuts in prop::collection::vec(boxes(-2, 5), 0..9)) {
        let statement = |keyword, [x, y, z]: [[i32; 2]; 3]| format!("{keyword} {} {} {} {} {} {}\n", x[0], y[1], z[0], x[1], y[0], z[1]);
        let holds = |sides: &[[i32; 2]; 3], cell: [i32; 3]| (0..3).all(|axis| (sides[axis][0]..sides[axis][1]).contains(&cell[axis]));
        let filled = |cell: [i32; 3]| holds(&solid, cell) && !cuts.iter().any(|cut| holds(cut, cell));
        let cells: Vec<_> = (0..216).map(|index| [index % 6, index / 6 % 6, index / 36]).filter(|&cell| filled(cell)).collect();
        let around = |[x, y, z]: [i32; 3]| [[x - 1, y, z], [x + 1, y, z], [x, y - 1, z], [x, y + 1, z], [x, y, z - 1], [x, y, z + 1]];
        let bare_sides = cells.iter().flat_map(|&cell| around(cell)).filter(|&cell| !filled(cell)).count();

        let text = statement("BOX", solid) + &cuts.iter().map(|&cut| statement("CUT", cut)).collect::<String>();
        let mesh = mesh_of(&text).unwrap_or_default();
        // A doubled face would add to the area.
        assert_near([volume(&mesh), area(&mesh)], [cells.len() as f64, bare_sides as f64], 1e-6);
        prop_assert!(is_watertight(&mesh));
    }
}

#[test]
fn a_cut_reaches_only_earlier_boxes_of_its_own_object() {
    let text = "BOX 0 0 0 2 1 1\nOBJECT a\nBOX 0 2 0 2 3 1\nCUT 0 0 0 1 9 1\nBOX 0 4 0 2 5 1\nEND\nPLACE a";
    assert_near([volume(&mesh_of(text).unwrap())], [2.0 + 1.0 + 2.0], 1e-6);
}

type Point = [f64; 3];

/// Its text, and a test of whether it holds a point that owes nothing to the product.
struct Solid {
    text: String,
    holds: Box<dyn Fn(Point) -> bool>,
}

/// Within the cube from -2 to 2. On a grid, most of them touch or share a plane.
fn random_solid(random: &mut fastrand::Rng, on_grid: bool) -> Solid {
    let kind = random.u8(..12);
    let mut span = || {
        let mut end = || {
            if on_grid {
                f64::from(random.i8(-2..=2))
            } else {
                (random.f64() * 400.0).round() / 100.0 - 2.0
            }
        };
        std::iter::repeat_with(|| [end(), end()]).find(|[low, high]| high - low > 0.9).unwrap()
    };
    let sides @ [[x0, x1], [y0, y1], [z0, z1]] = [span(), span(), span()];
    let corners = format!("{x0} {y0} {z0} {x1} {y1} {z1}");
    // From -1 to 1 across the box.
    let boxed = |text: String, test: Box<dyn Fn(Point) -> bool>| Solid {
        text,
        holds: Box::new(move |point| {
            let inner: Point = std::array::from_fn(|axis| {
                2.0 * (point[axis] - sides[axis][0]) / (sides[axis][1] - sides[axis][0]) - 1.0
            });
            inner.iter().all(|at| at.abs() < 1.0) && test(inner)
        }),
    };
    let simple = |keyword: &str, ending: &str, test: fn(Point) -> bool| {
        boxed(format!("{keyword} {corners} {ending}"), Box::new(test))
    };
    let (xm, zm) = ((x0 + x1) / 2.0, (z0 + z1) / 2.0);
    match kind {
        0 => simple("BOX", "", |_| true),
        1 => simple("RAMP", "-z", |[_, y, z]| y < -z),
        2 => simple("STAIRS", "+x 2", |[x, y, _]| y < 0.0 || x > 0.0),
        3 => simple("CYLINDER", "", |[x, _, z]| x.hypot(z) < 1.0),
        4 => simple("SPHERE", "", |[x, y, z]| x.hypot(z).hypot(y) < 1.0),
        5 => simple("CONE", "", |[x, y, z]| x.hypot(z) < (1.0 - y) / 2.0),
        6 => simple("DOME", "", |[x, y, z]| x.hypot(z).hypot((y + 1.0) / 2.0) < 1.0),
        7 => simple("GABLE", "x", |[_, y, z]| (y + 1.0) / 2.0 < 1.0 - z.abs()),
        8 => {
            let rise = ((x1 - x0) / (y1 - y0)).min(2.0);
            boxed(
                format!("ARCH {corners} z"),
                Box::new(move |[x, y, _]| x.hypot(((y - 1.0) / rise + 1.0).max(0.0)) < 1.0),
            )
        }
        9 => boxed(
            format!("PRISM {y0} {y1}  {x0} {z0}  {x1} {z0}  {x1} {z1}  {xm} {zm}  {x0} {z1}"),
            Box::new(|[x, _, z]| z < x.abs()),
        ),
        10 => Solid {
            text: format!("LATHE 1 {y0}  2 {y0}  2 {y1}  1 {y1}  1 {y0}"),
            holds: Box::new(move |[x, y, z]| {
                (1.0..2.0).contains(&x.hypot(z)) && (y0..y1).contains(&y)
            }),
        },
        _ => Solid {
            text: format!("WALL {y0} {y1} 1  -1.5 -2  -1.5 0.5  {} 0.5", x1.max(0.0)),
            holds: Box::new(move |[x, y, z]| {
                (y0..y1).contains(&y) && z < 1.0 && (x < -1.0 || z > 0.0 && x < x1.max(0.0))
            }),
        },
    }
}

/// `WORLDWALK_CUTS` sets how many are tried, for a longer run.
#[test]
fn any_shape_cut_from_any_is_watertight_with_the_volume_that_sampling_finds() {
    const SAMPLES: u32 = 200_000;
    for seed in 0..std::env::var("WORLDWALK_CUTS").map_or(300, |count| count.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(2..6);
        let solids: Vec<Solid> =
            (0..count).map(|_| random_solid(&mut random, seed % 3 > 0)).collect();
        let text =
            solids.iter().map(|solid| solid.text.as_str()).collect::<Vec<_>>().join("\nCUT ");
        // Roberts' sequence, which is far more even than chance.
        let point = |at: u32| {
            [0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_97]
                .map(|step: f64| 4.0 * (0.5 + step * f64::from(at)).fract() - 2.0)
        };
        let (mut whole, mut left) = (0.0, 0.0);
        for point in (0..SAMPLES).map(point).filter(|&point| (solids[0].holds)(point)) {
            whole += 64.0 / f64::from(SAMPLES);
            left += f64::from(!solids[1..].iter().any(|cut| (cut.holds)(point))) * 64.0
                / f64::from(SAMPLES);
        }
        // The speck keeps a world in which nothing is left from being an error.
        let mesh = mesh_of(&format!("{text}\nBOX 9 9 9 9.01 9.01 9.01"))
            .unwrap_or_else(|| panic!("{text}"));
        assert!(is_watertight(&mesh), "{text}");
        assert!(
            (volume(&mesh) - left).abs() < 0.012 * whole + 0.015,
            "{text}\n{} is not {left}",
            volume(&mesh)
        );
    }
}

#[test]
fn an_opening_that_is_flush_with_a_wall_at_any_angle_leaves_no_film() {
    for degrees in (0..360).step_by(7) {
        let text = format!(
            "LET a {degrees}\nOBJECT hole\nOPENING BOX -0.5 0 -0.1 0.5 2 0.1\nEND\nWALL 0 3 0.2  7 3  7+4*cos(a) 3-4*sin(a)\nPLACE hole AT 7+2*cos(a) 0 3-2*sin(a) TURN a"
        );
        let mesh = mesh_of(&text).unwrap();
        assert_near([volume(&mesh), area(&mesh)], [2.0, 20.0 + 0.2 * (14.0 + 4.0)], 1e-4);
        assert!(is_watertight(&mesh), "{degrees}");
    }
    let sum = mesh_of("BOX 0 0 0 1 1 0.1+0.2\nCUT 0.25 0.25 0 0.75 0.75 0.3").unwrap();
    assert_near([area(&sum)], [1.5 + 0.3 * 6.0], 1e-6);
    let printed = mesh_of("BOX 0 0 0 1 1 0.30000000000000004\nCUT 0.25 0.25 0 0.75 0.75 0.3");
    assert_near([area(&printed.unwrap())], [1.5 + 0.3 * 6.0], 1e-6);
}

#[test]
fn an_opening_passes_outward_and_cuts_only_what_is_above_it() {
    let folder = Folder::with("hole.txt", "OPENING BOX 0 0 0 1 9 1\nBOX 0 20 0 1 21 1");
    let text = "OBJECT inner\nBOX 0 0 0 2 1 1\nPLACE hole.txt\nBOX 0 1 0 2 2 1\nEND\nBOX 5 3 0 9 4 1\nPLACE inner AT 5 0 0 SCALE -1 1 1\nPLACE inner AT 6 0 0\nBOX 5 5 0 9 6 1";
    let mesh = all_triangles(&folder.write("w.txt", text).scene("w.txt"));
    assert_near([volume(&mesh)], [2.0 * (1.0 + 1.0 + 2.0) + 3.0 + 4.0], 1e-6);
    assert_eq!(problems(&folder.check("hole.txt")), ["warning unused-cut 1"]);
}

#[test]
fn the_short_cut_spares_what_stands_in_a_room() {
    for (shape, is_spared) in [
        ("RAMP -1 0 -1 1 1 1 +x", true),
        ("STAIRS -1 0 -1 1 1 1 +x 20", true),
        ("SPIRAL -1 0 -1 1 1 1 90 20", true),
        ("ROD 0 0 0 0 1 0 0.5", true),
        ("CYLINDER -1 0 -1 1 1 1", true),
        ("SPHERE -1 0 -1 1 1 1", true),
        ("DOME -1 0 -1 1 1 1", false),
        ("WALL 0 1 0.1 0 0 1 1", false),
    ] {
        let left = |cut: &str| {
            volume(
                &mesh_of(&format!("BOX -3 -1 -3 3 0 3\n{shape}\n{cut} -2 -0.5 -2 2 2 2")).unwrap(),
            ) - 28.0
        };
        assert_eq!([left("CUT") > 0.01, left("CUT BOX") > 1e-6], [is_spared, false], "{shape}");
    }
    let lints = |text: &str| problems(&Folder::with("w.txt", text).check("w.txt"));
    assert_eq!(lints("CYLINDER 1 0 -1 3 3 1\nCUT 1.8 0 0 2.2 2 2"), ["warning uncut-shape 2"]);
    assert_eq!(lints("SPHERE 1 0 -1 3 3 1\nCUT BOX 1.8 0 0 2.2 2 2"), [""; 0]);
    assert_eq!(lints("BOX -9 -1 -9 9 9 9\nCYLINDER 1 0 -1 3 9 1\nCUT -8 0 -8 8 3 8"), [""; 0]);
}

#[test]
fn each_face_keeps_its_line_and_a_cut_that_only_touches_takes_none() {
    let folder = Folder::with(
        "w.txt",
        "PRISM 0 3  0 0  9 0  9 9  5 5  0 5\nCUT PRISM 1 2  1 1  4 1  4 4\nCUT CYLINDER 3 1 0.5 6 2 3.5\nCUT PRISM 0 3  5 5  9 9  8 4  9.5 4  9.5 9.5  5 9.5\nBOX 20 0 0 24 0 4\nCUT SPHERE 21 -1 1 23 1 3",
    );
    let script = "pose 3.5 1.5 2 0 -90\npose 5 1.5 2 0 -90\npose 5 1.5 2 -90 0\npose 4 9 2 0 -90\npose 20.5 1 2 0 -90\npose 22 1 2 0 -90";
    let lines: Vec<_> = folder
        .replay("w.txt", script, "")
        .iter()
        .map(|frame| frame.looking_at["line"].as_u64())
        .collect();
    assert_eq!(lines, [Some(2), Some(3), Some(3), Some(1), Some(5), None]);
    folder.write("w.txt", "PRISM 0 3  0 0  9 0  9 9\nCUT PRISM 0 3  0 0  9 9  0 9");
    assert_eq!(folder.end("w.txt", "pose 2 1 6 0 0", "").looking_at["line"], 1);
}

#[test]
fn stacked_rooms_meet_with_no_pinhole() {
    let text = "COLOR 1 0 0\nBOX -4 0 -3 4 3 3\nBOX -4 3 -3 4 5.8 3\nCOLOR 1 1 1\nCUT -3.8 0.1 -2.8 3.8 2.8 2.8\nCUT -3.8 3 -2.8 3.8 5.6 2.8\nCUT -3 3.9 2.7 -1.6 5.1 3.1\nCUT -0.7 3.9 -3.1 0.7 5.1 -2.7\nCUT -2.2 2.7 -2.8 1.8 3.1 -1.8";
    let mesh = mesh_of(text).unwrap();
    let corners: Vec<_> = mesh.as_flattened().to_vec();
    for (from, to) in mesh.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        use cgmath::MetricSpace;
        let is_within = |&at: &_| {
            at != from
                && at != to
                && from.distance(at) + to.distance(at) < from.distance(to) + 1e-12
        };
        assert_eq!(corners.iter().copied().find(is_within), None, "{from:?} {to:?}");
    }
}

#[test]
fn a_large_terrain_is_watertight_wherever_it_is_cut() {
    // A plane that rises from 2 to 6 along x, and so is 2 + x/25 high.
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(8));
    let slope = |column: u32, _| {
        image::Luma([(65_535.0 * (0.25 + 0.005 * f64::from(column))).round() as u16])
    };
    image::ImageBuffer::from_fn(101, 76, slope).save(folder.path("h.png")).unwrap();
    let mut cases = vec![
        ("CUT 31 -1 31 33 9 33".to_string(), 4.0 * 3.28),
        ("CUT 0 -1 0 50 9 75".into(), 50.0 * 75.0 * 3.0),
        ("CUT 90 -1 70 110 1 80".into(), 50.0),
        ("CUT 10 0.5 10 90 1.5 12".into(), 160.0),
        ("CUT 20 0 20 22 1 22\nCUT 40 0 40 42 1 42".into(), 8.0),
        ("CUT PRISM -1 9  5 5  7 5  72 70  70 70".into(), 130.0 * (2.0 + 38.5 / 25.0)),
    ];
    for _ in 0..12 {
        let (x, z, wide) = (80.0 * random.f64(), 55.0 * random.f64(), 20.0 * random.f64());
        let removed = wide * wide * (1.0 + (x + wide / 2.0) / 25.0);
        cases.push((format!("CUT {x} 1 {z} {} 9 {}", x + wide, z + wide), removed));
    }
    for (cuts, removed) in cases {
        let mesh = all_triangles(
            &folder.write("w.txt", format!("TERRAIN 0 0 0 100 8 75 h.png\n{cuts}")).scene("w.txt"),
        );
        assert!(is_watertight(&mesh), "{cuts}");
        assert_near([volume(&mesh)], [100.0 * 75.0 * 4.0 - removed], 0.2);
    }
}
