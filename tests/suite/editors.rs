//! Help while typing: the language server, `help` and `new --from`.

use crate::support::*;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

struct Editor {
    server: Child,
    answers: BufReader<ChildStdout>,
    uri: String,
}

impl Editor {
    fn start(folder: &Folder) -> Self {
        let mut server =
            folder.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap());
        let uri = format!("file://{}my%20flat.txt", folder.path("").display());
        let mut editor = Self { server, answers, uri };
        assert_eq!(
            editor.request("initialize", json!({"capabilities": {}}))["capabilities"]["colorProvider"],
            true
        );
        editor.tell("initialized", json!({}));
        editor
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn next(&mut self) -> Value {
        serde_json::to_value(Message::read(&mut self.answers).unwrap().unwrap()).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        self.next()["result"].clone()
    }

    /// Returns the diagnostics.
    fn type_in(&mut self, method: &str, text: &str) -> Value {
        let params = json!({"textDocument": {"uri": self.uri, "text": text}, "contentChanges": [{"text": text}]});
        self.tell(&format!("textDocument/{method}"), params);
        self.next()["params"]["diagnostics"].clone()
    }

    fn ask(&mut self, method: &str, line: u32, character: u32) -> Value {
        let params = json!({"textDocument": {"uri": self.uri}, "position": {"line": line, "character": character}});
        self.request(&format!("textDocument/{method}"), params)
    }

    fn offers(&mut self, line: u32, character: u32, label: &str) -> bool {
        self.ask("completion", line, character)
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["label"] == label)
    }
}

const FLAT: &str = "INCLUDE sizes.txt
LET w 2+2
OBJECT post WITH w 0.5
  BOX 0 0 0 w 1 1
END
ROOM den w D
COLOR #ff8000
PLACE post IN den
PLACE sofa IN den AGAINST north";

#[test]
fn the_language_server_checks_completes_and_explains_what_is_not_yet_saved() {
    let folder = Folder::with("sizes.txt", "\nLET D 3");
    let mut editor = Editor::start(&folder);
    let errors = editor.type_in("didOpen", "ZONE \"é😀\" 0 0 0 1 oops 1\nBOX 0 0 0 1 1 1");
    let range = json!({"start": {"line": 0, "character": 19}, "end": {"line": 0, "character": 23}});
    assert_eq!(
        (&errors[0]["range"], &errors[0]["severity"], &errors[1]),
        (&range, &json!(1), &Value::Null)
    );
    let misfit = format!("{FLAT} 3");
    let (warnings, checked) = (
        editor.type_in("didChange", &misfit),
        folder.write("saved.txt", &misfit).check("saved.txt"),
    );
    assert_eq!(
        (&warnings[0]["code"], &warnings[0]["message"]),
        (&json!("does-not-fit"), &checked["diagnostics"][0]["message"])
    );
    assert_eq!(editor.type_in("didChange", FLAT), json!([]));

    for (line, character, words) in [
        (5, 9, "w = 4"),
        (3, 12, "w = 0.5"),
        (5, 11, "D = 3"),
        (5, 1, "inside ones"),
        (8, 8, "cushion"),
        (7, 8, "OBJECT post"),
    ] {
        let hover = editor.ask("hover", line, character);
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|it| it.contains(words)),
            "{words}: {hover}"
        );
    }
    for (line, character, file, wanted) in
        [(5, 9, "my%20flat.txt", 1), (7, 15, "my%20flat.txt", 5), (5, 11, "sizes.txt", 1)]
    {
        let place = editor.ask("definition", line, character);
        assert!(
            place["uri"].as_str().unwrap().ends_with(file)
                && place["range"]["start"]["line"] == wanted,
            "{place}"
        );
    }
    for (line, character, label) in [
        (6, 2, "WINDOW"),
        (7, 6, "post"),
        (7, 6, "sofa"),
        (7, 14, "den"),
        (8, 18, "AGAINST"),
        (5, 9, "D"),
    ] {
        assert!(editor.offers(line, character, label), "{label}");
    }
    assert!(!editor.offers(7, 14, "sofa") && !editor.offers(99, 99, "den"));
    let swatch = editor.ask("documentColor", 0, 0)[0].clone();
    assert_eq!(
        (&swatch["range"]["start"]["character"], &swatch["range"]["end"]["character"]),
        (&json!(6), &json!(13))
    );
    assert_eq!(editor.request("textDocument/colorPresentation", swatch)[0]["label"], "#ff8000");

    editor.request("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn help_prints_each_statement_with_an_example_that_is_clean() {
    let folder = Folder::with_shipped_files();
    for keyword in worldwalk::language::KEYWORDS {
        let said = folder.run(&format!("help {}", keyword.word)).succeeds().out;
        let example =
            Vec::from_iter(said.lines().filter_map(|line| line.strip_prefix("    "))).join("\n");
        assert!(said.starts_with(keyword.word) && example.contains(keyword.word), "{said}");
        folder
            .write("worlds/example.txt", example)
            .run("check --strict worlds/example.txt")
            .succeeds();
    }
    assert!(folder.run("help render").succeeds().out.contains("worldwalk render"));
    folder.run("help sofas").fails_with("did you mean `sofa`");
    let page = std::fs::read_to_string(project("docs/statements.md")).unwrap();
    assert!(
        folder.run("help manual").out == page,
        "run `worldwalk help manual > docs/statements.md`"
    );
}

#[test]
fn new_writes_any_shipped_world_with_what_it_needs() {
    let (shipped, folder) = (Folder::with_shipped_files(), Folder::new());
    for file in shipped.names("worlds").iter().filter(|name| name.ends_with(".txt")) {
        folder.run(&format!("new my-{file} --from {file}")).succeeds();
        let (written, original) =
            (folder.check(&format!("my-{file}")), shipped.check(&format!("worlds/{file}")));
        assert_eq!(
            (problems(&written), &written["triangles"]),
            (Vec::new(), &original["triangles"]),
            "{file}"
        );
        assert_eq!(
            written["textures"].as_array().unwrap().len(),
            original["textures"].as_array().unwrap().len()
        );
    }
    folder
        .write("textures/wood.png", "mine")
        .run("new again.txt --from house")
        .fails_with("already exists");
    assert!(folder.read("textures/wood.png") == "mine" && !folder.path("again.txt").exists());
    folder.run("new again.txt --from hose").fails_with("house");
}
