//! The sidebar with 100,000 elements, each of which has properties of its own and of its type.

use super::desktop::Desktop;
use super::ifc_writer::{Ifc, block, body};
use super::support::{Folder, eventually};
use super::{median, milliseconds};
use std::time::{Duration, Instant};
use worldwalk::review::{Catalog, Index};

const STOREYS: u32 = 10;
const SIDE: u32 = 100;

fn tower() -> String {
    let (mut ifc, mut rng) = (Ifc::new(), fastrand::Rng::with_seed(1));
    let set = |name: &str, values: Vec<String>| {
        let all = values
            .iter()
            .enumerate()
            .map(|(at, it)| format!("{{IFCPROPERTYSINGLEVALUE('{name} {at}',$,{it},$)}}"));
        format!("{{IFCPROPERTYSET(ID,$,'{name}',$,({}))}}", all.collect::<Vec<_>>().join(","))
    };
    for storey in 0..STOREYS {
        let z = 3.0 * f64::from(storey);
        let mut members = vec![ifc.product(
            "IFCSLAB",
            "Slab",
            &[body(&block([0.0, 0.0, z - 0.2, 300.0, 300.0, z]))],
            "$,$",
        )];
        for at in 0..SIDE * SIDE {
            let [x, y] = [at % SIDE, at / SIDE].map(|it| 3.0 * f64::from(it));
            let shape = body(&block([x, y, z, x + 0.3, y + 0.3, z + 2.8]));
            let column =
                ifc.product("IFCCOLUMN", &format!("Column {storey}-{at}"), &[shape], "$,$");
            let own =
                set("Load", (0..5).map(|_| format!("IFCREAL({:.3})", 900.0 * rng.f64())).collect());
            ifc.add(&format!("IFCRELDEFINESBYPROPERTIES(ID,$,$,$,({column}),{own})"));
            members.push(column);
        }
        let (all, shared) = (
            members.join(","),
            set("Common", (0..20).map(|at| format!("IFCLABEL('value {at}')")).collect()),
        );
        ifc.add(&format!("IFCRELDEFINESBYTYPE(ID,$,$,$,({all}),{{IFCCOLUMNTYPE(ID,$,'Square',$,$,({shared}),$,$,$,.COLUMN.)}})"));
        let level = format!(
            "{{IFCBUILDINGSTOREY(ID,$,'Level {storey}',$,$,{{IFCLOCALPLACEMENT($,#2)}},$,$,.ELEMENT.,{z:?})}}"
        );
        ifc.add(&format!("IFCRELCONTAINEDINSPATIALSTRUCTURE(ID,$,$,$,({all}),{level})"));
    }
    ifc.finish()
}

/// The milliseconds from an input to a change in the sidebar's list. They include starting xdotool.
fn answer(window: &Desktop, script: &str) -> f64 {
    std::thread::sleep(Duration::from_millis(700));
    let (before, began) = (window.part(290, 125..330), Instant::now());
    window.does(script);
    while window.part(290, 125..330) == before {
        assert!(began.elapsed().as_secs() < 60, "nothing came of `{script}`");
        std::thread::sleep(Duration::from_millis(1));
    }
    began.elapsed().as_secs_f64() * 1000.0
}

pub fn run() {
    let folder = Folder::with("tower.ifc", tower());
    let [check, list, diff] =
        ["check tower.ifc", "list tower.ifc --json", "diff tower.ifc tower.ifc"]
            .map(|command| milliseconds(|| _ = folder.run(command).succeeds()) / 1000.0);
    println!("100,000 elements: check {check:.1} s, list --json {list:.1} s, diff {diff:.1} s");

    let building = worldwalk::start::fitted(folder.load("tower.ifc").world.unwrap(), None).0.into();
    let began = Instant::now();
    let index = Index::of(&Catalog::of(building));
    println!("its catalog and search index: {:.1} s", began.elapsed().as_secs_f64());
    for query in ["e", "column 7-55", "load 3=1", "nothing"] {
        let time = median((0..9).map(|_| milliseconds(|| _ = index.find(query))));
        println!("a search for `{query}`: {time:.1} ms, {} found", index.find(query).len());
    }
    drop(index);

    let window = Desktop::sized(&folder, "tower.ifc --light simple", &[], [1280, 720]);
    let blank = window.pixel(900, 600);
    std::thread::sleep(Duration::from_secs_f64(check));
    eventually("the tower opened", || window.pixel(900, 600) != blank);
    window.does("sleep 5 key slash sleep 10 type column");
    window.does("mousemove 150 250");
    let scroll = median((0..9).map(|_| answer(&window, "click --delay 0 5")));
    window.does("key space");
    let typed = median(
        ["7", "minus", "5", "5", "BackSpace", "BackSpace", "9"]
            .into_iter()
            .map(|key| answer(&window, &format!("key {key}"))),
    );
    println!(
        "in the window: {scroll:.0} ms from the wheel to the list, and {typed:.0} ms from a letter"
    );
}
