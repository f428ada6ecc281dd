//! Finds the files of a crate that depend on each other in a circle.
//!
//! A file depends on the file that defines an item that it names, with re-exports followed. It also
//! depends on a file that adds a method to the same type, if it calls that method on `self`.

use std::collections::{BTreeMap, BTreeSet};

type Path<'a> = Vec<&'a str>;

/// Words, `::` and single marks, without comments, strings and the module of unit tests.
fn tokens(text: &str) -> Vec<&str> {
    let (mut rest, mut found) =
        (text.split("#[cfg(test)]\nmod tests {").next().unwrap(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let through = |end: &str, from: usize| from + rest[from..].find(end).unwrap() + end.len();
        let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let (length, counts) = match rest.as_bytes() {
            [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), false),
            [b'r', b'#', b'"', ..] => (through("\"#", 3), false),
            [b'r', b'"', ..] => (through("\"", 2), false),
            [b'\'', b'\\', ..] => (through("'", 3), false),
            [b'\'', _, b'\'', ..] => (3, false),
            [b'"', inside @ ..] => {
                let mut at = 0;
                while inside[at] != b'"' {
                    at += if inside[at] == b'\\' { 2 } else { 1 };
                }
                (at + 2, false)
            }
            [b':', b':', ..] => (2, true),
            _ => (word.max(first.len_utf8()), !first.is_whitespace()),
        };
        found.extend(counts.then_some(&rest[..length]));
        rest = &rest[length..];
    }
    found
}

/// Reads a path, or a tree of them such as `a::{b, c::d}`.
fn read_paths<'a>(rest: &mut &[&'a str], mut path: Path<'a>) -> Vec<Path<'a>> {
    while let [word, "::", after @ ..] = *rest {
        path.push(word);
        *rest = after;
    }
    if rest[0] != "{" {
        path.extend(rest.split_off_first().filter(|&&word| word != "self"));
        return vec![path];
    }
    let mut paths = Vec::new();
    while rest.split_off_first() != Some(&"}") {
        if !["}", ","].contains(&rest[0]) {
            paths.extend(read_paths(rest, path.clone()));
            *rest = &rest[rest.iter().position(|mark| ["}", ","].contains(mark)).unwrap()..];
        }
    }
    paths
}

#[derive(Default)]
struct File<'a> {
    /// The paths of its `use` lines.
    imports: Vec<Path<'a>>,
    /// The paths that it needs, which leaves out those that it only re-exports.
    needs: Vec<Path<'a>>,
    items: BTreeSet<&'a str>,
    /// The methods that it defines, and those that it calls on `self`, each after its type.
    defines: Vec<[&'a str; 2]>,
    calls: Vec<[&'a str; 2]>,
}

fn read_file(text: &str) -> File<'_> {
    let (all, mut file) = (tokens(text), File::default());
    let (mut rest, mut words, mut depth, mut own_type) = (&all[..], BTreeSet::new(), 0, "");
    while let Some(&first) = rest.first() {
        let is_public = matches!(all[..all.len() - rest.len()], [.., "pub" | ")"]);
        match *rest {
            ["use", next, ..] if next != "<" => {
                rest = &rest[1..];
                let paths = read_paths(&mut rest, Vec::new());
                file.needs.extend(paths.iter().filter(|_| !is_public).cloned());
                file.imports.extend(paths);
                continue;
            }
            ["mod", _, ";", ..] => rest = &rest[2..],
            ["impl", ..] if depth == 0 => {
                // A single capital is a generic parameter.
                let mut head = rest.iter().take_while(|&&mark| mark != "{");
                own_type = head
                    .find(|word| word.len() > 1 && word.starts_with(char::is_uppercase))
                    .unwrap_or(&"");
            }
            ["const" | "enum" | "fn" | "static" | "struct" | "trait" | "type", name, ..]
                if depth == 0 =>
            {
                _ = file.items.insert(name)
            }
            ["fn", name, ..] if depth == 1 => file.defines.push([own_type, name]),
            ["self", ".", name, "(", ..] | ["Self", "::", name, ..] => {
                file.calls.push([own_type, name])
            }
            [_, "::", ..] if first != ">" => {
                words.insert(first);
                file.needs.extend(read_paths(&mut rest, Vec::new()));
                continue;
            }
            _ => depth += i32::from(first == "{") - i32::from(first == "}"),
        }
        words.insert(first);
        rest = &rest[1..];
    }
    let used = file.imports.iter().filter(|path| words.contains(path[path.len() - 1]));
    file.needs.extend(used.cloned());
    file
}

/// The module that defines what a path names, as seen from the module `at`.
fn home<'a>(files: &BTreeMap<Path<'a>, File<'a>>, mut at: Path<'a>, path: &[&'a str]) -> Path<'a> {
    for (index, &word) in path.iter().enumerate() {
        match word {
            "crate" => at.clear(),
            "super" => _ = at.pop(),
            "self" => {}
            _ if files.contains_key(&[&at[..], &[word]].concat()) => at.push(word),
            _ => {
                let imports = || files.get(&at).into_iter().flat_map(|file| &file.imports);
                if let Some(import) = imports().find(|it| it.last() == Some(&word) && it[0] != word)
                {
                    return home(files, at, &[import, &path[index + 1..]].concat());
                }
                let globs = imports().filter_map(|import| import.strip_suffix(&["*"]));
                let mut children = globs.map(|glob| [&at[..], glob].concat());
                let defines =
                    |child: &Path| files.get(child).is_some_and(|it| it.items.contains(word));
                return children.find(defines).unwrap_or(at.clone());
            }
        }
    }
    at
}

/// Takes each file's path under `src` and its text. Returns the modules of each circle.
pub fn circles<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> BTreeSet<Vec<String>> {
    let module =
        |name: &'a str| name.trim_end_matches(".rs").split('/').filter(|&it| it != "mod").collect();
    let files: BTreeMap<Path, File> =
        sources.into_iter().map(|(name, text)| (module(name), read_file(text))).collect();
    let mut uses = BTreeMap::<&Path, BTreeSet<&Path>>::new();
    for (at, file) in &files {
        let mut homes: BTreeSet<Path> =
            file.needs.iter().map(|path| home(&files, at.clone(), path)).collect();
        for call in file.calls.iter().filter(|call| !file.defines.contains(call)) {
            let type_in = |module: &Path<'a>| home(&files, module.clone(), &call[..1]);
            let owners = files.iter().filter(|(_, other)| other.defines.contains(call));
            homes.extend(owners.map(|(it, _)| it.clone()).filter(|it| type_in(it) == type_in(at)));
        }
        uses.insert(
            at,
            files.keys().filter(|&other| other != at && homes.contains(other)).collect(),
        );
    }
    let below = |top: &Path<'a>| {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(&uses[top]));
        while let Some(&next) = pending.pop() {
            pending.extend(seen.insert(next).then_some(&uses[next]).into_iter().flatten());
        }
        seen
    };
    let reached: BTreeMap<_, _> = files.keys().map(|at| (at, below(at))).collect();
    let circle = |at| {
        reached[at].iter().filter(|it| reached[*it].contains(at)).map(|it| it.join("::")).collect()
    };
    reached.keys().map(circle).filter(|circle: &Vec<String>| !circle.is_empty()).collect()
}

#[test]
fn circles_are_found_through_parents_re_exports_and_methods() {
    let count = |parent, child, other| {
        circles([("a/mod.rs", parent), ("a/b.rs", child), ("a/c.rs", other)]).len()
    };
    assert_eq!(count("mod b; fn f() { b::g() }", "use super::f;", ""), 1);
    assert_eq!(
        count("mod b; fn f() { b::g() }", "// use super::f;\nconst S: &str = \"super::f\";", ""),
        0
    );
    assert_eq!(
        count("pub use b::B; pub use c::C;", "use super::{C};", "fn f(_: crate::a::B) {}"),
        1
    );
    assert_eq!(count("pub use b::B; pub use c::C; struct A;", "use super::{A, C};", ""), 0);
    assert_eq!(count("pub use b::*; fn f(_: c::C) {}", "pub struct B;", "use super::B;"), 0);
    let adds = "use super::b::Big; impl Big { pub fn g(&self) {} }";
    assert_eq!(count("", "struct Big; impl Big { fn f(&self) { self.g() } }", adds), 1);
    assert_eq!(count("", "struct Big; impl Big { fn f(&self) {} }", adds), 0);
}
