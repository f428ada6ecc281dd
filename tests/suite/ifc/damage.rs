//! Every product of an IFC is drawn, or is named in a warning.

use super::writer::*;
use crate::support::*;

fn wall_at(x: f64) -> [f64; 6] {
    [x, 0.0, 0.0, x + 3.0, 0.2, 2.5]
}

/// The one warning about elements, which must fail `--strict`.
#[track_caller]
fn lost(text: &str) -> (String, u64) {
    let folder = Folder::with("m.ifc", text);
    folder.run("check --strict m.ifc").fails_with("missing-element");
    let report = folder.check("m.ifc");
    let all = report["diagnostics"].as_array().unwrap().iter();
    let named: Vec<_> = all.filter(|message| message["code"] == "missing-element").collect();
    assert_eq!(named.len(), 1, "{report}");
    (named[0]["message"].as_str().unwrap().into(), report["triangles"].as_u64().unwrap())
}

#[test]
fn a_product_that_is_not_whole_is_named_with_its_global_id_and_the_cause() {
    let whole = block(wall_at(4.0));
    let mapped = |items: &str| {
        let operator = "{IFCCARTESIANTRANSFORMATIONOPERATOR3D($,$,#1,$,$)}";
        format!("{{IFCMAPPEDITEM({{IFCREPRESENTATIONMAP(#2,{})}},{operator})}}", body(items))
    };
    let line = format!("{{IFCPOLYLINE((#1,{}))}}", point(&[1.0, 0.0, 0.0]));
    for (items, words, triangles) in [
        ("#999".into(), "is left out: it needs #999, which the file lacks", 12),
        (whole.replace("#7", "#999"), "is left out: it needs #999", 12),
        (whole.replace("EXTRUDEDAREA", "MAGIC"), "cannot draw an IFCMAGICSOLID", 12),
        (whole.replace("#7,2.5", "#7,0."), "is left out: its shape", 12),
        (whole.replace("#7,2.5", "#7,2,5"), "decimal comma", 12),
        (whole.replace("#7,2.5", "#7,2.x5"), "is left out", 12),
        (format!("{whole},{}", whole.replace("#7,2.5", "#7,0.")), "is not whole", 24),
        (mapped(&format!("{whole},{}", whole.replace("#7,2.5", "#7,0."))), "is not whole", 24),
        (mapped(&format!("{whole},#999")), "is not whole: it needs #999", 24),
        (line, "its body has no solid or surface", 12),
    ] {
        let mut ifc = Ifc::new();
        ifc.wall("Sound", &block(wall_at(0.0)));
        let id = global_id(&ifc.wall("Broken", &items));
        let (message, drawn) = lost(&ifc.finish());
        assert!(message.starts_with(&format!("the IfcWall `Broken` ({id}) ")), "{message}");
        assert!(message.contains(words) && drawn == triangles, "{message}, {drawn}");
    }
}

#[test]
fn broken_records_placements_and_openings_are_named() {
    let mut ifc = Ifc::new();
    let wall = ifc.wall("Sound", &block(wall_at(0.0)));
    let other = ifc.wall("Other", &block(wall_at(4.0)));
    let hole = [body(&block([1.0, -1.0, 1.0, 2.0, 1.0, 2.0]))];
    let hole = ifc.product("IFCOPENINGELEMENT", "Hole", &hole, "$,$");
    let relation = ifc.add(&format!("IFCRELVOIDSELEMENT(ID,$,$,$,{wall},{hole})"));
    let text = ifc.finish();
    let before = |record: &str, by: u32| format!("#{}", record[1..].parse::<u32>().unwrap() - by);
    let placed = |record: &str| format!("{}=IFCLOCALPLACEMENT($", before(record, 7));
    let looped = |record: &str| placed(record).replace('$', &before(record, 7));
    for (from, to, record, words) in [
        ("'Other'".into(), "'Bob's'".into(), &other, "its record cannot be read"),
        ("'Other'".into(), "'Bob's and Al's'".into(), &other, "cannot be read"),
        (format!("{other}=IFCWALL"), format!("{other}=IFCWAL"), &other, "cannot draw an IFCWAL"),
        (placed(&other), looped(&other), &other, "refers back to itself"),
        (placed(&hole), looped(&hole), &hole, "is not cut"),
        (format!("{relation}=IFCRELVOIDS"), format!("{relation}=IFCRELFILLS"), &hole, "cut from"),
    ] {
        assert!(text.contains(&from), "{from} is not in {text}");
        let (message, _) = lost(&text.replace(&from, &to));
        assert!(message.contains(&global_id(record)) && message.contains(words), "{message}");
    }
}

#[test]
fn a_record_that_is_written_twice_is_drawn_once() {
    let mut ifc = Ifc::new();
    ifc.wall("Once", &block(wall_at(0.0)));
    let text = ifc.finish();
    let wall = text.lines().find(|line| line.contains("'Once'")).unwrap();
    let report =
        Folder::with("m.ifc", text.replace(wall, &format!("{wall}\n{wall}"))).check("m.ifc");
    assert!(report["triangles"] == 12 && problems(&report).is_empty(), "{report}");
}

#[test]
fn a_fall_back_stands_in_for_a_body_that_cannot_be_drawn() {
    let mut ifc = Ifc::new();
    let shapes = [
        body("{IFCSECTIONEDSURFACE($,$,$)}"),
        shape("Body-FallBack", "Brep", &block(wall_at(0.0))),
    ];
    ifc.product("IFCWALL", "W", &shapes, "$,$");
    Folder::with("m.ifc", ifc.finish()).run("check --strict m.ifc").succeeds();
}

#[test]
fn every_lost_product_is_named_however_many_there_are() {
    let mut ifc = Ifc::new();
    ifc.wall("Sound", &block(wall_at(0.0)));
    let ids: Vec<String> = (0..60).map(|_| global_id(&ifc.wall("W", "#9999"))).collect();
    let report = Folder::with("m.ifc", ifc.finish()).check("m.ifc")["diagnostics"].to_string();
    assert!(ids.iter().all(|id| report.contains(id)), "{report}");
}

/// Twelve walls on two storeys, each with an opening, and a shape that they share.
fn terrace() -> String {
    let mut ifc = Ifc::new();
    let map = ifc
        .add(&format!("IFCREPRESENTATIONMAP(#2,{})", body(&block([0.0, 1.0, 0.0, 1.0, 2.0, 1.0]))));
    let mut relations = Vec::new();
    for level in 0..2 {
        let floor = placement([0.0, 0.0, 3.0 * f64::from(level)]);
        let floor = ifc.add(&format!("IFCLOCALPLACEMENT($,{floor})"));
        let storey = ifc.add(&format!("IFCBUILDINGSTOREY(ID,$,'S',$,$,{floor},$,$,.ELEMENT.,0.)"));
        let mut held = Vec::new();
        for x in (0..6).map(|bay| 4.0 * f64::from(bay)) {
            let mut add = |class: &str, items: &str| {
                let shape = format!("{{IFCPRODUCTDEFINITIONSHAPE($,$,({}))}}", body(items));
                let at = format!("{{IFCLOCALPLACEMENT({floor},{})}}", placement([x, 0.0, 0.0]));
                ifc.add(&format!("{class}(ID,$,'It',$,$,{at},{shape},$,$)"))
            };
            let copy = format!(
                "{{IFCMAPPEDITEM({map},{{IFCCARTESIANTRANSFORMATIONOPERATOR3D($,$,#1,$,$)}})}}"
            );
            let hole = add("IFCOPENINGELEMENT", &block([1.0, -1.0, 1.0, 2.0, 1.0, 2.0]));
            let (wall, table) = (add("IFCWALL", &block(wall_at(0.0))), add("IFCFURNITURE", &copy));
            relations.insert(0, format!("IFCRELVOIDSELEMENT(ID,$,$,$,{wall},{hole})"));
            held.extend([wall, table]);
        }
        relations.push(format!(
            "IFCRELCONTAINEDINSPATIALSTRUCTURE(ID,$,$,$,({}),{storey})",
            held.join(",")
        ));
    }
    relations.iter().for_each(|relation| _ = ifc.add(relation));
    ifc.finish()
}

#[test]
fn each_damaged_copy_is_whole_or_warned_of_or_refused() {
    let (clean, folder, mut random) = (terrace(), Folder::new(), fastrand::Rng::with_seed(21));
    let whole = all_triangles(&folder.write("m.ifc", &clean).scene("m.ifc"));
    assert!(folder.load("m.ifc").diagnostics.is_empty());
    let lines: Vec<&str> = clean.lines().collect();
    let mut outcomes = [0; 2];
    for case in 0..420 {
        let mut lines: Vec<String> = lines.iter().map(|&line| line.into()).collect();
        let mut pick = |word: &str| {
            let found: Vec<usize> =
                (7..lines.len() - 2).filter(|&at| lines[at].contains(word)).collect();
            random.choice(found).unwrap()
        };
        let at = pick(["#", "#", "'It'", ",#", "LOCALPLACEMENT(#", "SOLID(", "#"][case % 7]);
        let own = lines[at].split('=').next().unwrap().to_string();
        match case % 7 {
            // A product that is lost along with every mention of it leaves a sound file, so the last relations stay.
            0 => _ = lines.drain(at..(at + random.usize(1..60)).min(lines.len() - 4).max(at)),
            1 => {}
            2 => lines[at] = lines[at].replace("'It'", "'It's'"),
            3 => lines[at] = lines[at].replacen(",#", ",#9999", 1),
            4 => lines[at] = format!("{own}=IFCLOCALPLACEMENT({own},#2);"),
            5 => lines[at] = lines[at].replace("EXTRUDEDAREA", "UNHEARDOF"),
            _ => lines.splice(at..at, clean.lines().map(String::from)).for_each(drop),
        }
        let mut bytes = lines.join("\n").into_bytes();
        if case % 7 == 1 {
            let from = random.usize(..bytes.len());
            bytes.iter_mut().skip(from).take(1 << random.u32(..13)).for_each(|byte| *byte = 0);
        }
        let loaded = folder.write("m.ifc", bytes).load("m.ifc");
        match loaded.world {
            None => outcomes[0] += 1,
            Some(_) if loaded.diagnostics.iter().any(|said| !said.is_note()) => outcomes[1] += 1,
            Some(world) => {
                let scene = worldwalk::scene::Scene::new(world);
                assert!(all_triangles(&scene).len() == whole.len(), "case {case}, at {own}");
                assert_near([super::volume(&folder)], [12.0 * (0.2 * (7.5 - 1.0) + 1.0)], 1e-3);
            }
        }
    }
    assert!(outcomes[0] >= 60 && outcomes[1] > 300, "{outcomes:?}");
}
