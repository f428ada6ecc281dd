//! `diff` between two exports of an IFC file.

use super::writer::*;
use crate::support::*;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
struct Wall {
    id: String,
    name: String,
    at: [f64; 3],
    /// In radians.
    turn: f64,
    length: f64,
    /// How far along it a notch is cut from its top.
    notch: f64,
    rating: f64,
}

impl Wall {
    fn random(rng: &mut Rng) -> Self {
        let mut within = |least: f64, most: f64| least + (most - least) * rng.f64();
        let (at, turn, length) =
            ([within(-40.0, 40.0), within(-40.0, 40.0), 0.0], within(0.0, 6.0), within(5.0, 9.0));
        let id = (0..22).map(|_| rng.alphanumeric()).collect();
        Self {
            id,
            name: "Wall".into(),
            at,
            turn,
            length,
            notch: 1.0 + rng.f64(),
            rating: rng.f64(),
        }
    }

    /// Each export starts the outline at another corner, and may put a needless one in the middle of an edge.
    fn write(&self, ifc: &mut Ifc, rng: &mut Rng) {
        let Self { id, name, at, turn, length, notch, rating } = self;
        let (end, top) = (notch + 0.5, 2.5);
        let mut corners = vec![
            [0.0, 0.0],
            [*length, 0.0],
            [*length, top],
            [end, top],
            [end, 2.0],
            [*notch, 2.0],
            [*notch, top],
            [0.0, top],
        ];
        rng.bool().then(|| corners.insert(1, [length / 2.0, 0.0]));
        corners.rotate_left(rng.usize(..8));
        let first = ifc.add(point(&corners[0]).trim_matches(['{', '}']));
        let outline = format!(
            "{first},{},{first}",
            corners[1..].iter().map(|it| point(it)).collect::<Vec<_>>().join(",")
        );
        let upright =
            "{IFCAXIS2PLACEMENT3D(#1,{IFCDIRECTION((0.,-1.,0.))},{IFCDIRECTION((1.,0.,0.))})}";
        let shape = body(&format!(
            "{{IFCEXTRUDEDAREASOLID({{IFCARBITRARYCLOSEDPROFILEDEF(.AREA.,$,{{IFCPOLYLINE(({outline}))}})}},{upright},#7,0.2)}}"
        ));
        let place = format!(
            "{{IFCAXIS2PLACEMENT3D({},#7,{{IFCDIRECTION(({:.9},{:.9},0.))}})}}",
            point(at),
            turn.cos(),
            turn.sin()
        );
        let wall = ifc.add(&format!("IFCWALL('{id}',$,'{name}',$,$,{{IFCLOCALPLACEMENT($,{place})}},{{IFCPRODUCTDEFINITIONSHAPE($,$,({shape}))}},$,$)"));
        let rating = format!(
            "{{IFCPROPERTYSINGLEVALUE('Rating',$,IFCREAL({rating:.*}),$)}}",
            rng.usize(11..15)
        );
        ifc.add(&format!("IFCRELDEFINESBYPROPERTIES(ID,$,$,$,({wall}),{{IFCPROPERTYSET(ID,$,'Own',$,({rating}))}})"));
    }
}

/// Gives every record another number, and another place in the file.
fn export(walls: &[Wall], rng: &mut Rng) -> String {
    let mut ifc = Ifc::new();
    walls.iter().for_each(|wall| wall.write(&mut ifc, rng));
    let text = ifc.finish();
    let mut lines: Vec<&str> = text.lines().collect();
    let (first, last) = (lines.iter().position(|it| it.starts_with('#')).unwrap(), lines.len() - 2);
    let mut numbers: Vec<usize> = (1..=lines.len()).collect();
    rng.shuffle(&mut numbers);
    rng.shuffle(&mut lines[first..last]);
    let text = lines.join("\n");
    let renumbered = text.split('#').skip(1).map(|rest| {
        let (number, rest) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap());
        format!("#{}{rest}", numbers[number.parse::<usize>().unwrap()])
    });
    text.split('#').next().unwrap().to_owned() + &renumbered.collect::<String>()
}

/// From each id to `added`, `removed`, or what has changed.
fn found(folder: &Folder) -> BTreeMap<String, BTreeSet<String>> {
    let diff = folder.json("diff old.ifc new.ifc");
    let all = ["added", "removed", "changed"].into_iter().flat_map(|list| {
        diff[list].as_array().unwrap().iter().map(move |it| {
            assert_eq!(it["class"], "IfcWall");
            let what = serde_json::from_value(it["what"].clone()).unwrap_or([list.into()].into());
            (it["id"].as_str().unwrap().into(), what)
        })
    });
    all.collect()
}

#[test]
fn exactly_the_edits_are_found_in_a_renumbered_file() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let old: Vec<_> = (0..40).map(|_| Wall::random(rng)).collect();
        let (mut new, mut edits) = (Vec::new(), BTreeMap::new());
        for mut wall in old.clone() {
            let mut what = Vec::new();
            match rng.u8(..12) {
                0 => {
                    wall.at[rng.usize(..3)] += 0.004;
                    what.push("moved")
                }
                1 => {
                    wall.turn += 0.1 + 3.0 * rng.f64();
                    what.push("moved")
                }
                2 => {
                    wall.length += 0.01;
                    what.push("shape")
                }
                3 => {
                    wall.notch += 0.01;
                    what.push("shape")
                }
                4 => {
                    wall.notch += 0.3;
                    wall.at[2] += 1.0;
                    what.extend(["moved", "shape"])
                }
                5 => {
                    edits.insert(wall.id, ["removed".to_string()].into());
                    (wall, what) = (Wall::random(rng), vec!["added"]);
                }
                _ => {}
            }
            match rng.u8(..8) {
                _ if what == ["added"] => {}
                0 => {
                    wall.name += " B";
                    what.push("properties")
                }
                1 => {
                    wall.rating += 0.001;
                    what.push("properties")
                }
                _ => {}
            }
            edits.extend(
                (!what.is_empty())
                    .then(|| (wall.id.clone(), what.into_iter().map(String::from).collect())),
            );
            new.push(wall);
        }
        rng.shuffle(&mut new);
        let folder = Folder::with("old.ifc", export(&old, rng));
        assert_eq!(found(folder.write("new.ifc", export(&new, rng))), edits, "seed {seed}");
    }
}

#[test]
fn a_new_export_has_no_changes_even_with_new_ids() {
    let rng = &mut Rng::with_seed(1);
    let mut walls: Vec<_> = (0..30).map(|_| Wall::random(rng)).collect();
    let folder = Folder::with("old.ifc", export(&walls, rng));
    walls.iter_mut().for_each(|wall| wall.id = Wall::random(rng).id);
    assert_eq!(found(folder.write("new.ifc", export(&walls, rng))), BTreeMap::new());
}

#[test]
fn a_glb_has_the_same_shapes_and_says_that_it_lacks_the_properties() {
    let folder = Folder::with("m.ifc", super::properties::house().0);
    folder.run("convert m.ifc m.glb").succeeds();
    let run = folder.run("diff m.ifc m.glb").succeeds();
    assert!(
        run.out.starts_with("No elements") && run.err.contains("were not compared"),
        "{run:#?}"
    );
}
