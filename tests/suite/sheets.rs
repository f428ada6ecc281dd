//! Plans that are drawn to a scale.

use crate::support::*;

/// Two storeys of 10 × 6, with walls 0.5 thick, on a lawn.
const HOUSE: &str = "EYE 1.6\nSTART 2 0 1\nBOX -40 -0.5 -40 40 -0.3 40\nBOX 0 -0.3 0 10 6 6\nCUT 0.5 0 0.5 9.5 2.7 5.5\nCUT 0.5 3 0.5 9.5 5.5 5.5\nZONE \"Küche (%%d)\" 0.5 0 0.5 9.5 2.7 5.5\nZONE 寝室 0.5 3 0.5 9.5 5.5 5.5\n";
const POINTS_A_MILLIMETRE: f64 = 72.0 / 25.4;

/// A PDF's text outside its streams, and each stream unpacked.
fn unpacked(pdf: &[u8]) -> (String, Vec<String>) {
    let starts = memchr::memmem::find_iter(pdf, b"\nstream\n");
    let unpack = |at: usize| miniz_oxide::inflate::decompress_to_vec_zlib(&pdf[at + 8..]).unwrap();
    let streams = starts.map(|at| String::from_utf8_lossy(&unpack(at)).into());
    (String::from_utf8_lossy(pdf).into(), streams.collect())
}

fn numbers_in(text: &str) -> Vec<f64> {
    text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

/// The width and height of the dark fill that a page begins with, in millimetres.
fn walls_on(page: &str) -> [f64; 2] {
    let is_dark =
        |part: &&str| part.lines().any(|it| it.starts_with("0.125") && it.ends_with("rg"));
    let layer = page.split("\nQ").find(is_dark).unwrap().split_once(" rg").unwrap().1;
    let corners = numbers_in(layer);
    [0, 1].map(|axis| {
        let along = || corners.iter().copied().skip(axis).step_by(2);
        (along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)) / POINTS_A_MILLIMETRE
    })
}

fn paper_of(pdf: &str) -> [f64; 2] {
    let sides = numbers_in(pdf.split_once("/MediaBox [").unwrap().1.split(']').next().unwrap());
    [sides[2], sides[3]].map(|side| side / POINTS_A_MILLIMETRE)
}

#[test]
fn a_pdf_has_a_page_for_each_storey_on_which_walls_measure_true() {
    let folder = Folder::with("w.txt", HOUSE);
    folder.run("plan w.txt -o p.pdf --storey all --scale 1:100 --paper A4").succeeds();
    let (pdf, streams) = unpacked(&folder.bytes("p.pdf"));
    assert!(pdf.contains("/Count 2"));
    assert_near(paper_of(&pdf), [297.0, 210.0], 0.01);
    streams[..2].iter().for_each(|page| assert_near(walls_on(page), [100.0, 60.0], 0.01));
    // The glyphs are mapped to ü and 寝, whether or not any font has them.
    assert!(streams.iter().any(|map| map.contains("<00FC>") && map.contains("<5BDD>")));
}

#[test]
fn the_scale_is_the_largest_usual_one_that_fits() {
    let folder = Folder::with("w.txt", HOUSE);
    folder.run("plan w.txt -o p.pdf").succeeds();
    let (pdf, streams) = unpacked(&folder.bytes("p.pdf"));
    assert_near(paper_of(&pdf), [420.0, 297.0], 0.01);
    assert_near(walls_on(&streams[0]), [200.0, 120.0], 0.01);
    folder.run("plan w.txt -o p.pdf --scale 1:20").fails_with("`--scale 1:50`, or `--paper A2`");
    folder.run("plan w.txt -o p.png --scale 1:50").fails_with("PNG");
    folder.run("plan w.txt -o p.svg --storey all").fails_with("PDF");
    folder.run("plan w.txt -o p.pdf --storey attic").fails_with("no storey");
}

#[test]
fn an_svg_with_a_scale_has_a_size_in_millimetres_a_title_block_and_no_start() {
    let folder = Folder::with("w.txt", HOUSE);
    folder.run("plan w.txt -o p.svg --scale 1:50 --paper a3").succeeds();
    let svg = folder.read("p.svg");
    assert!(svg.contains(r#" 21 14.85" width="420mm" height="297mm""#), "{svg}");
    for wanted in [">1:50<", ">Storey 0<", ">N<", ">Küche (%%d)<"] {
        assert!(svg.contains(wanted), "{wanted}");
    }
    assert!(!svg.contains("start"));
}

#[test]
fn a_dxf_is_in_millimetres_with_north_up_and_its_text_is_only_text() {
    let folder = Folder::with("w.txt", HOUSE);
    folder.run("plan w.txt -o p.dxf").succeeds();
    let dxf = folder.read("p.dxf");
    let mut corners: Vec<[i64; 2]> = Vec::new();
    for wall in dxf.split("\n  0\n").filter(|entity| entity.contains("\n  8\nWALLS\n")) {
        let points = wall.split("\n 10\n").skip(1).map(numbers_in);
        corners.extend(points.map(|pair| [pair[0], pair[2]].map(|at| at.round() as i64)));
    }
    for corner in [[0, 0], [10_000, -6000], [500, -500], [9500, -5500]] {
        assert!(corners.contains(&corner), "{corner:?} {corners:?}");
    }
    assert!(dxf.contains("$INSUNITS\n 70\n4\n") && dxf.contains("\n  1\nKüche (%%%%%%d)\n"));
}

#[test]
fn a_label_keeps_off_a_void_and_a_small_room_goes_in_the_key() {
    let text = format!("{HOUSE}CUT 0.5 2.7 0.5 7 3 5.5\nZONE Staubsaugerschrank 9 3 5 9.5 5 5.5");
    let folder = Folder::with("w.txt", text);
    folder.run("plan w.txt -o p.svg --storey 1 --scale 1:100 --paper A4").succeeds();
    let svg = folder.read("p.svg");
    let label = svg.lines().find(|line| line.contains(">寝室<")).unwrap();
    assert!(label.split('"').nth(1).unwrap().parse::<f64>().unwrap() > 7.0, "{label}");
    assert!(svg.contains(">#3<") && svg.contains(">#3 · Staubsaugerschrank · "), "{svg}");
}

#[test]
fn dimensions_give_the_size_of_a_room_and_the_openings_of_outer_walls() {
    let inner = "BOX 2.78 0.9 0.2 2.82 2 0.3\nBOX 0.5 0 3 2 2.7 3.1\nBOX 2.77 0 3 4 2.7 3.1";
    let folder = Folder::with(
        "w.txt",
        format!("{HOUSE}CUT 2.1 0.9 -1 3.5 2 0.5\nCUT 9.5 0 1.25 11 2 2.2\n{inner}"),
    );
    folder.run("plan w.txt -o p.svg --scale 1:50 --dimensions").succeeds();
    let svg = folder.read("p.svg");
    for wanted in ["9.00 × 5.00", "2.10", "1.40", "6.50", "1.25", "0.95", "3.80", "10.00 m"] {
        assert!(svg.contains(&format!(">{wanted}<")), "{wanted}");
    }
    assert!(!svg.contains(">0.77<"));
}

#[test]
fn a_terrace_is_measured_by_its_parapet() {
    let text = "EYE 1.6\nSTART 2 0 1\nBOX 0 -0.3 0 10 0.9 6\nCUT 0.3 0 0.3 9.7 1 5.7\nBOX 12 -0.3 2 12.4 4 2.4\nZONE terrace 0.3 0 0.3 9.7 2 5.7";
    let folder = Folder::with("w.txt", text);
    folder.run("plan w.txt -o p.svg --scale 1:100").succeeds();
    assert!([">10.00 m<", ">6.00 m<"].iter().all(|size| folder.read("p.svg").contains(size)));
}
