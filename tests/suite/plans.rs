//! Floor plans and sections.

use crate::support::*;

/// Two rooms with a doorway between them, a table, a wall of one face, and a loft.
const HOUSE: &str = "EYE 1.6\nSTART 2 0 1\nBOX 0 -0.3 0 10 6 6\nCUT 0.5 0 0.5 5 2.7 5.5\nCUT 5.5 0 0.5 9.5 2.7 5.5\nCUT 5 0 2 5.5 2.1 3\nCUT 0.5 3 0.5 9.5 5.5 5.5\nBOX 1 0.7 4 3 0.75 5\nBOX 6 0 4 9 2 4\nZONE \"<b>&\u{1b}hall\" 0.5 0 0.5 5 2.7 5.5\nZONE loft 0.5 3 0.5 9.5 5.5 5.5";

struct Drawing {
    svg: String,
    picture: image::RgbImage,
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap()
}

impl Drawing {
    fn of(folder: &Folder, command: &str) -> Self {
        for name in ["p.svg", "p.png"] {
            folder.run(&format!("{command} -o {name}")).succeeds();
        }
        Self { svg: folder.read("p.svg"), picture: folder.picture("p.png") }
    }

    /// The darkest pixel near a point of the SVG, which has the same page as the picture.
    fn color(&self, [x, y]: [f64; 2]) -> [u8; 3] {
        let page: Vec<f64> =
            attribute(&self.svg, "viewBox").split(' ').map(|at| at.parse().unwrap()).collect();
        let [x, y] = [
            (x - page[0]) / page[2] * f64::from(self.picture.width()),
            (y - page[1]) / page[3] * f64::from(self.picture.height()),
        ]
        .map(|at| at as u32);
        (0..25).map(|at| self.picture[(x + at % 5 - 2, y + at / 5 - 2)].0).min().unwrap()
    }

    fn tones<const N: usize>(&self, points: [[f64; 2]; N]) -> [&str; N] {
        points.map(|point| match self.color(point)[0] {
            ..60 => "dark",
            60..200 => "thin",
            _ => "light",
        })
    }

    fn words(&self) -> Vec<&str> {
        self.svg
            .split("</text>")
            .filter_map(|part| Some(part.rsplit_once("<text")?.1.split_once('>')?.1))
            .collect()
    }
}

#[test]
fn a_plan_has_walls_doorways_furniture_and_names_where_they_are() {
    let plan = Drawing::of(&Folder::with("w.txt", HOUSE), "plan w.txt");
    assert_eq!(
        plan.tones([[0.25, 3.0], [5.25, 1.0], [7.0, 4.0], [2.0, 4.0], [3.0, 4.5]]),
        ["dark", "dark", "dark", "thin", "thin"]
    );
    assert_eq!(
        plan.tones([[5.25, 2.5], [7.0, 1.0], [2.0, 4.5], [1.5, 4.25], [7.0, 5.0]]),
        ["light"; 5]
    );
    assert_eq!(plan.color([2.0, 0.95]), [214, 84, 28]);
    let words = plan.words();
    for wanted in ["&#60;b&#62;&#38;\\u{1b}hall", "22.5 m²", "10.00 m", "6.00 m"] {
        assert!(words.contains(&wanted), "{wanted} {words:?}");
    }
    assert!(!words.contains(&"loft"));
}

#[test]
fn a_storey_a_height_or_a_section_can_be_chosen() {
    let folder = Folder::with("w.txt", HOUSE);
    for options in ["--storey 1", "--cut y=4", "--at loft"] {
        let plan = Drawing::of(&folder, &format!("plan w.txt {options}"));
        assert!(
            plan.tones([[5.25, 1.0], [0.25, 3.0]]) == ["light", "dark"]
                && plan.words().contains(&"45.0 m²"),
            "{options}"
        );
    }
    let across = Drawing::of(&folder, "plan w.txt --cut z=2.5");
    assert_eq!(
        across.tones([[2.0, -2.85], [5.25, -2.4], [5.25, -1.0], [8.0, -5.0]]),
        ["dark", "dark", "light", "light"]
    );
    assert!(across.words().contains(&"+3.00"));
    assert_eq!(
        Drawing::of(&folder, "plan w.txt --cut x=2").tones([
            [4.5, -0.725],
            [2.0, -1.0],
            [1.0, -0.725]
        ]),
        ["dark", "thin", "light"]
    );
    folder.run("plan w.txt -o p.svg --storey 2").fails_with("2 storeys");
    folder.run("plan w.txt -o p.svg --cut x=11").fails_with("0 to 10");
}

#[test]
fn a_model_far_away_is_shifted_and_a_room_of_single_faces_is_not_filled() {
    let folder = Folder::with("house.txt", HOUSE);
    folder
        .write("w.txt", "EYE 1.6\nSTART 500002 0 4000001\nPLACE house.txt AT 500000 0 4000000")
        .run("convert w.txt w.glb")
        .succeeds();
    assert!(folder.run("plan w.glb -o p.svg").succeeds().err.contains("add 500000, 4000000"));
    assert_eq!(
        Drawing::of(&folder, "plan w.glb").tones([[0.25, 3.0], [7.0, 1.0], [5.25, 2.5]]),
        ["dark", "light", "light"]
    );
    folder.write("room.obj", crate::start::boxes(&[[0.0, 0.0, 0.0, 5.0, 2.5, 4.0]]));
    assert_eq!(
        Drawing::of(&folder, "plan room.obj --units m --up y --cut y=1")
            .tones([[0.0, 1.0], [1.0, 1.0]]),
        ["dark", "light"]
    );
}

#[test]
fn a_cloud_has_a_plan() {
    let at = |step: u32| f64::from(step) / 20.0;
    let floor = (0..100 * 80).map(|point| format!("v {} 0 {}\n", at(point % 100), at(point / 100)));
    let wall = (0..100 * 50)
        .map(|point| format!("v {0} {1} 0\nv {0} {1} 4\n", at(point % 100), at(point / 100)));
    let plan = Drawing::of(
        &Folder::with("c.obj", floor.chain(wall).collect::<String>()),
        "plan c.obj --units m --up y",
    );
    assert_eq!(plan.tones([[1.0, 0.0], [4.0, 4.0], [0.5, 1.0]]), ["dark", "dark", "light"]);
}

#[test]
fn the_names_of_crowded_rooms_do_not_overlap() {
    let text = "EYE 1.6\nBOX -1 -1 -1 30 0 9\nREPEAT 6 AS i\nZONE \"broom cupboard\" i*0.9 0 0 i*0.9+0.9 2 3\nEND\nZONE all 0 0 0 5.4 2 3";
    let plan = Drawing::of(&Folder::with("w.txt", text), "plan w.txt");
    let boxes: Vec<[f64; 4]> = (plan.svg.split("<text").skip(1))
        .map(|element| {
            let [x, y, size] = ["x", "y", "font-size"]
                .map(|name| attribute(element, name).parse::<f64>().unwrap());
            let letters = element.split(['>', '<']).nth(1).unwrap().chars().count() as f64;
            let [long, short] = [0.22 * letters * size, 0.4 * size];
            if element.contains("rotate") {
                [x, y - 0.35 * size, short, long]
            } else {
                [x, y - 0.35 * size, long, short]
            }
        })
        .collect();
    assert_eq!(plan.words().iter().filter(|word| word.starts_with("broom")).count(), 6);
    for (index, a) in boxes.iter().enumerate() {
        assert!(
            boxes[..index]
                .iter()
                .all(|b| (0..2).any(|axis| (a[axis] - b[axis]).abs() > a[axis + 2] + b[axis + 2])),
            "{}",
            plan.svg
        );
    }
}

#[test]
fn reach_colours_a_plan() {
    let folder = Folder::with(
        "w.txt",
        format!(
            "{HOUSE}\nBOX 0 -2 0 10 -0.3 6\nCUT 7 -1.5 1 9 0 3\nBOX 5.5 0 4 9.5 2.7 4.1\nZONE shut 5.5 0 4.1 9.5 2 5.5"
        ),
    );
    let plan = Drawing::of(&folder, "reach w.txt");
    assert_eq!(
        [[4.0, 1.2], [8.0, 2.0], [6.0, 5.0]].map(|point| plan.color(point)),
        [[191, 229, 196], [244, 154, 144], [222, 222, 226]]
    );
}

#[test]
fn a_sliding_slab_is_drawn() {
    let text = format!("{HOUSE}\nGROUP lid SLIDE 1 0 0\nBOX 6 0 1 8 0.2 2\nEND");
    let plan = Drawing::of(&Folder::with("w.txt", text), "plan w.txt");
    assert_eq!(plan.tones([[7.0, 1.0], [7.0, 1.5]]), ["thin", "light"]);
}

#[test]
fn a_split_level_is_not_cut_inside_its_slab() {
    let text = "EYE 1.6\nSTART 2 0 1\nBOX 0 -0.3 0 12 5 6\nCUT 0.3 0 0.3 11.7 4.5 5.7\nBOX 6 1.1 0.3 11.7 1.3 5.7\nSTAIRS 4 0 4 6 1.3 5 +x 7";
    let plan = Drawing::of(&Folder::with("w.txt", text), "plan w.txt --storey 0");
    assert_eq!(plan.tones([[11.0, 1.0], [11.85, 1.0]]), ["light", "dark"]);
}

#[test]
fn a_wardrobe_is_pale_a_pillar_is_dark_and_glass_is_blue() {
    let text = format!(
        "{HOUSE}\nBOX 0.5 0 2 1.1 2 3.5\nBOX 4 0 4 4.4 2.7 4.4\nCOLOR #a8c8d830\nBOX 6 0 2 9 2 2"
    );
    let plan = Drawing::of(&Folder::with("w.txt", text), "plan w.txt");
    assert_eq!(plan.tones([[0.8, 3.0], [4.2, 4.2]]), ["light", "dark"]);
    let [red, _, blue] = plan.color([7.0, 2.0]);
    assert!(blue > red + 50, "{red} {blue}");
}

#[test]
fn an_arrow_points_up_the_stairs_as_far_as_the_cut() {
    let text = format!("{HOUSE}\nSTAIRS 6 0 1 9 1.8 2 +x 10");
    let svg = Drawing::of(&Folder::with("w.txt", text), "plan w.txt").svg;
    let path = attribute(svg.lines().find(|line| line.contains("\"stairs\"")).unwrap(), "d");
    let head = path.rsplit('M').next().unwrap().split(['L', ' ']);
    let head: Vec<f64> = head.map(|number| number.parse().unwrap()).collect();
    assert_near([head[2], head[3]], [7.8, 1.5], 0.15);
    assert!(head[0] < head[2] && head[4] < head[2], "{head:?}");
}

#[test]
fn trees_and_fences_are_not_measured_and_the_building_fills_the_page() {
    let text = format!(
        "{HOUSE}\nBOX -9 -1 -9 20 -0.3 15\nBOX 14 -0.3 2 14.4 4 2.4\nBOX -6 -0.3 -5 18 1.8 -4.9"
    );
    let plan = Drawing::of(&Folder::with("w.txt", text), "plan w.txt");
    assert!(plan.words().contains(&"10.00 m") && plan.words().contains(&"6.00 m"));
    let width: f64 = attribute(&plan.svg, "viewBox").split(' ').nth(2).unwrap().parse().unwrap();
    assert!(width < 15.0, "{width}");
}

#[test]
fn the_diagonal_of_a_narrow_face_is_not_drawn() {
    let text = format!("{HOUSE}\nBOX 6 0 1 9 0.5 1.05");
    let svg = Drawing::of(&Folder::with("w.txt", text), "plan w.txt").svg;
    let path = attribute(svg.lines().find(|line| line.contains("\"beyond\"")).unwrap(), "d");
    for line in path.split('M').skip(1) {
        let ends: Vec<&str> = line.split(['L', ' ']).collect();
        assert!(ends[0] == ends[2] || ends[1] == ends[3], "{line}");
    }
}

#[test]
fn a_section_is_measured_between_its_walls() {
    let text = format!("{HOUSE}\nBOX -1 6 -1 11 6.2 7\nBOX 14 -0.3 2 14.4 4 3");
    let section = Drawing::of(&Folder::with("w.txt", text), "plan w.txt --cut z=2.5");
    assert!(section.words().contains(&"10.00 m"), "{:?}", section.words());
}
