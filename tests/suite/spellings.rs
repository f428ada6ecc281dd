//! A random world reads back the same however it is typed or saved.

use crate::support::*;
use proptest::prelude::*;

/// In hundredths.
type Vertex = [i32; 5];

#[derive(Clone, Debug)]
struct Spelling {
    line_end: &'static str,
    gap: &'static str,
    wrapper: [&'static str; 2],
    comment: &'static [u8],
    header: &'static str,
    number: usize,
    last_line_end: bool,
    encoding: usize,
}

fn spellings() -> impl Strategy<Value = Spelling> {
    use prop::sample::select;
    (
        select(vec!["\n", "\r\n", "\r"]),
        select(vec![" ", "\t", "\u{a0}", ", ", "; ", "  ", "-"]),
        select(vec![["", ""], ["{", "},"], ["  ", " ;"]]),
        select(vec![&b""[..], b" // wall", b" # 1,5 2", b"//\xe9\xff\x00\x1b"]),
        select(vec!["NUMPOLLIES", "numpollies", "NumPolys", "// no count"]),
        0..7usize,
        any::<bool>(),
        0..4usize,
    )
        .prop_map(
            |(line_end, gap, wrapper, comment, header, number, last_line_end, encoding)| Spelling {
                line_end,
                gap,
                wrapper,
                comment,
                header,
                number,
                last_line_end,
                encoding,
            },
        )
}

fn spell(hundredths: i32, style: usize) -> String {
    let value = f64::from(hundredths) / 100.0;
    match style {
        0 => format!("{value}"),
        1 => format!("{value:+}"),
        2 => format!("{value:.2}f"),
        3 => format!("{hundredths}e-2"),
        4 if value.fract() == 0.0 => format!("{value}."),
        4 => format!("{value}").replacen("0.", if value.abs() < 1.0 { "." } else { "0." }, 1),
        5 => format!("{value:.3E}"),
        _ => format!("{value}").replace('.', ","),
    }
}

fn write(vertices: &[Vertex], spelling: &Spelling) -> Vec<u8> {
    let mut bytes = format!("{} {}", spelling.header, vertices.len() / 3).into_bytes();
    for vertex in vertices {
        let numbers = vertex.map(|number| spell(number, spelling.number));
        let line = if spelling.gap == "-" {
            numbers.join(" ").replace(" -", "-")
        } else {
            numbers.join(spelling.gap)
        };
        bytes.extend(
            [spelling.line_end, spelling.wrapper[0], &line, spelling.wrapper[1]].concat().bytes(),
        );
        bytes.extend(spelling.comment);
    }
    bytes.extend(spelling.line_end.bytes().filter(|_| spelling.last_line_end));
    let marked = format!("\u{feff}{}", String::from_utf8_lossy(&bytes));
    match spelling.encoding {
        0 => bytes,
        1 => marked.into_bytes(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_spelling_reads_the_same(triangles in prop::collection::vec(any::<[[i8; 5]; 3]>(), 1..6), spelling in spellings()) {
        let vertices: Vec<Vertex> = triangles.concat().iter().map(|vertex| vertex.map(|number| 5 * i32::from(number))).collect();
        let loaded = Folder::with("world.txt", write(&vertices, &spelling)).load("world.txt");
        prop_assert_eq!(loaded.diagnostics, []);
        let world = loaded.world.unwrap();
        let mesh = &world.meshes[0];
        let read_back = mesh.triangles.corners.concat().into_iter().map(|corner| {
            let (at, [s, t]) = (mesh.position(corner), mesh.uv(0, corner));
            [at.x, at.y, at.z, s.into(), t.into()].map(|number| (number * 100.0).round() as i32)
        });
        prop_assert_eq!(read_back.collect::<Vec<_>>(), vertices);
        prop_assert!(mesh.triangles.tags.iter().map(|tag| tag.line).eq((0..triangles.len() as u32).map(|index| 2 + 3 * index)));
    }
}

#[test]
fn no_truncation_or_corruption_of_a_world_panics() {
    let statements = "EYE 1.6\nSTART 0 0 3 10\nFOG 1 9\nSUN 0 -1 0\nTEXTURE \"a b.png\" TILE 2\nOBJECT a\nBOX 0 0 0 2 2 2\nCUT 1 1 1 3 3 3\n\
        LIGHT 0 1 0 1 1 1 5\nEND\nPLACE a AT 1 2 3 TURN 5 6 SCALE 2 SPIN 4\nCOLOR 1 0 0 .5\nSTAIRS 0 0 0 1 1 1 -z 3\nRAMP 0 0 0 1 1 1 +x\n\
        COLUMNS x y z _\nQUADS\n0 0 0\n1 0 0 7\n1 1 0\n0 1 0 # é\n";
    let world = format!("NUMPOLLIES 3\n{TRIANGLE}{statements}");
    abuse(&Folder::new(), "world.txt", world.as_bytes());

    // A classic world that is cut inside a triangle never opens.
    let classic = TRIANGLE.repeat(2);
    for length in abuse(&Folder::new(), "world.txt", classic.as_bytes()) {
        assert_eq!(
            classic[..length].split_whitespace().count() % 15,
            0,
            "{:?}",
            &classic[..length]
        );
    }
}

#[test]
fn blocks_of_a_long_file_keep_their_line_numbers_and_order() {
    for line_end in ["\n", "\r\n", "\r"] {
        let mut lines: Vec<String> = (0..60_000)
            .map(|index| format!("{} {} {} 0 0", index % 977, index % 3, index % 31))
            .collect();
        for broken in [3, 20_001, 59_999] {
            lines[broken - 1] = "1 2 x 4 5".into();
        }
        let report = Folder::with("long.txt", lines.join(line_end)).check("long.txt");
        assert_eq!(
            problems(&report),
            ["error bad-number 3", "error bad-number 20001", "error bad-number 59999"]
        );
    }
}

#[test]
fn commas_are_decided_once_for_the_file() {
    let folder = Folder::new();
    let check = |text: &str| folder.write("w.txt", text).check("w.txt");
    assert_bounds(&check("0,0,0,0,0\n1,5,0,1,0\n0,2,3,0,1\n"), [0.0; 3], [1.0, 5.0, 3.0]);
    assert_eq!(problems(&check("0,5 0 0 0 0\n1,5,0,1,0\n0 2 3 0 1\n")), ["error bad-number 2"]);

    // Either reading fits a `START`, so a later line has to tell.
    assert_near(
        numbers(&check("START 0 0 1,5\nBOX -2,5 -1 -2 2 0 2\n")["start"]["eye"]),
        [0.0, 0.4, 1.5],
        0.0,
    );
    assert_eq!(check("START 0 0 1,5\nBOX -2,-1,-2,2,0,2\n")["start"]["yaw"], 5.0);
    assert_eq!(
        problems(&check("START 0 0 1,5\nBOX -2 -1 -2 2 0 2\n")),
        ["error ambiguous-comma 1"]
    );
}

#[test]
fn a_second_reading_for_decimal_commas_keeps_what_placed_files_said() {
    let idle = "OBJECT a\nCUT 0 0 0 1 1 1\nEND\nPLACE a";
    let folder =
        Folder::with("w.txt", format!("START 0,5 1 2\nPLACE part.txt\n{idle}\nBOX 0 0 0 1,5 1 1"));
    assert_eq!(
        problems(&folder.write("part.txt", "\nBOX 1 2").check("w.txt")),
        ["error missing-number 2"]
    );
    let report = folder.write("part.txt", format!("A title\n{TRIANGLE}")).check("w.txt");
    assert_eq!(problems(&report), ["warning unknown-statement 1", "warning unused-cut 4"]);
    assert_eq!(report["triangles"], 13);
}
