//! Runs the examples in the README and in `docs/`, each page in a folder of its own.

use crate::circles::circles;
use crate::support::*;
use serde_json::Value;

fn keys(value: &Value) -> Vec<&String> {
    value.as_object().unwrap().keys().collect()
}

fn run_command(folder: &Folder, line: &str) {
    // The other commands build the project or run these tests.
    let Some(arguments) =
        line.strip_prefix("worldwalk").or(line.strip_prefix("cargo run --release"))
    else {
        return;
    };
    let arguments = arguments.split(['#', '>']).next().unwrap().trim_start_matches(" -- ");
    // At full size and in real light these would take minutes.
    let is_slow = arguments.contains("tour ") || arguments.contains("--panorama");
    let draft = if is_slow { "--size 64x32 --light simple" } else { "" };
    let run = folder.run(&format!("{arguments} {draft}"));
    if run.err.contains("no-display") {
        // It would open a window. Draw what it would show, with the options that a picture shares.
        let mut words = shell_words::split(arguments).unwrap();
        if let Some(at) = words.iter().position(|word| word == "--record") {
            words.drain(at..at + 2);
        }
        assert_ne!(
            folder.render(&shell_words::join(words)),
            image::RgbImage::new(65, 65),
            "{line}"
        );
    } else if !run.err.contains("no-ffmpeg") {
        run.succeeds();
    }
}

/// A fence's first word is its language. A second names a file that it is added to.
fn run_example(folder: &Folder, label: &str, text: &str) {
    let (language, file) = label.split_once(' ').unwrap_or((label, ""));
    let earlier = std::fs::read_to_string(folder.path(file)).unwrap_or_default();
    let name = if file.is_empty() { "worlds/example.txt" } else { file };
    match language {
        "sh" => text.lines().for_each(|line| run_command(folder, line)),
        "world" => {
            _ = folder.write(name, earlier + text).run(&format!("check --strict {name}")).succeeds()
        }
        "walk" => {
            _ = folder
                .write(name, text)
                .run(&format!("replay worlds/gallery.txt {name}"))
                .succeeds()
        }
        "toml" => {
            _ = folder.write("example.toml", text).run("config --config example.toml").succeeds()
        }
        "json" => {
            let shown: Value = serde_json::from_str(text).unwrap();
            let frame =
                folder.write("one.walk", "0").run("replay worlds/classic.txt one.walk --json").out;
            let real = if shown["area"].is_number() {
                serde_json::from_str(&folder.run("reach worlds/classic.txt --json").out).unwrap()
            } else if shown["assumptions"].is_object() {
                serde_json::from_str(&folder.run("daylight worlds/classic.txt --json").out).unwrap()
            } else if shown["time"].is_null() {
                folder.check("worlds/classic.txt")
            } else {
                serde_json::from_str(&frame).unwrap()
            };
            assert_eq!(keys(&shown), keys(&real));
        }
        "text" => {}
        other => panic!("no test runs examples in `{other}`"),
    }
}

#[test]
fn every_example_runs_and_every_link_leads_somewhere() {
    let pages = std::fs::read_dir(project("docs"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .filter(|path| path.is_file());
    let mut examples = 0;
    for page in pages.chain([project("README.md")]) {
        println!("{}", page.display());
        let (text, folder) =
            (std::fs::read_to_string(&page).unwrap(), Folder::with_shipped_files());
        folder.write("house.obj", crate::start::boxes(&[[0.0, 0.0, 0.0, 9000.0, 6000.0, 3000.0]]));
        folder.write("docs/pictures/.keep", "");
        for fence in text.split("```").skip(1).step_by(2) {
            let (label, example) = fence.split_once('\n').unwrap();
            run_example(&folder, label, example);
            examples += 1;
        }
        for link in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(link.starts_with("http") || page.with_file_name(link).exists(), "{link}");
        }
    }
    assert!(examples > 20);
}

#[test]
fn the_tutorial_house_can_be_climbed() {
    let (text, folder) =
        (std::fs::read_to_string(project("docs/tutorial-house.md")).unwrap(), Folder::new());
    folder.run("new house.txt").succeeds();
    for (label, example) in text
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|fence| fence.split_once('\n'))
        .filter(|(label, _)| label.contains(' '))
    {
        let name = label.split_once(' ').unwrap().1;
        folder
            .write(name, std::fs::read_to_string(folder.path(name)).unwrap_or_default() + example);
    }
    let end = folder.end("house.txt", &folder.read("upstairs.walk"), "");
    assert!(end.grounded && (end.eye[1] - 3.02 - 1.6).abs() < 1e-6, "{end:?}");
}

fn sources(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// The table in the architecture page says what each module may use.
#[test]
fn imports_run_one_way() {
    let page = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| `"));
    let mut may_use = std::collections::BTreeMap::<&str, Vec<&str>>::new();
    for cells in rows.map(|row| row.split('|').map(str::trim).collect::<Vec<_>>()) {
        let name = cells[1].trim_matches('`');
        // Indexing fails for a module that is further down the table.
        let below = cells[3]
            .split(", ")
            .filter(|used| !used.is_empty())
            .flat_map(|used| may_use[used].clone());
        may_use.insert(name, below.chain([name]).collect());
    }
    for file in sources(&project("src")) {
        let module =
            file.strip_prefix(project("src")).unwrap().iter().next().unwrap().to_str().unwrap();
        for rest in std::fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
            let used = rest.split(|letter: char| !letter.is_alphabetic()).next().unwrap();
            assert!(may_use[module].contains(&used), "{} uses {used}", file.display());
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let read = |file: std::path::PathBuf| {
        let name = file.strip_prefix(project("src")).unwrap().to_str().unwrap().replace('\\', "/");
        (name, std::fs::read_to_string(file).unwrap())
    };
    let files: Vec<_> = sources(&project("src")).into_iter().map(read).collect();
    let found = circles(files.iter().map(|(name, text)| (&**name, &**text)));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_editor_grammar_knows_every_keyword_and_function() {
    let grammar: Value = serde_json::from_slice(
        &std::fs::read(project("editor/worldwalk.tmLanguage.json")).unwrap(),
    )
    .unwrap();
    let rules = [&["statement", "option"][..], &["function"]];
    for (rules, mut words) in rules.into_iter().zip(worldwalk::language::vocabulary()) {
        let patterns =
            rules.iter().map(|rule| grammar["repository"][rule]["match"].as_str().unwrap());
        let lists = patterns
            .map(|pattern| pattern.split_once("(?i:").unwrap().1.split_once(')').unwrap().0);
        let mut known: Vec<&str> = lists.flat_map(|list| list.split('|')).collect();
        for list in [&mut known, &mut words] {
            list.sort_unstable();
            list.dedup();
        }
        assert_eq!(known, words);
    }
}
