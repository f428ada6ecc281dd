//! Times every command on a terrace of flats, at two sizes that are a factor of ten apart.

use crate::support::Folder;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::fs::File;
use std::process::Stdio;
use std::time::{Duration, Instant};

const FLATS: [u32; 2] = [2, 20];
const COMMANDS: [&str; 19] = [
    "check w.txt",
    "list w.txt --json",
    "diff old.txt w.txt",
    "plan w.txt -o p.pdf --dimensions",
    "plan works.txt -o p.png --changes",
    "reach w.txt",
    "daylight w.txt",
    "render w.txt -o p.png",
    "replay w.txt w.walk",
    "convert w.txt w.glb --force",
    "convert w.txt w.glb --force --bake",
    "tour w.txt --walk -o t.html",
    "tour w.txt -o t.html --size 128x128",
    "tour w.txt -o t.mp4 --size 320x180 --fps 2",
    "new n.txt --from flat --force",
    "help BOX",
    "lsp",
    "config",
    "completions bash",
];

/// Flats of seeded sizes, which open off one corridor.
fn terrace(flats: u32, sofa: f64) -> String {
    let mut random = fastrand::Rng::with_seed(11);
    let (mut text, mut x) = (format!("ROOM corridor {} 1.6\n", 5 * flats), 0.0);
    for at in 0..flats {
        let [width, front, back] = [4.0, 3.5, 3.0].map(|least| least + 0.8 * random.f64());
        text += &format!(
            "ROOM living{at} {width:.2} {front:.2} SOUTH OF corridor {x:.2}\nROOM bed{at} {width:.2} {back:.2} SOUTH OF living{at}\n\
            DOOR living{at} north 2.5\nDOOR bed{at} north 2.8\nWINDOW bed{at} south 1 WIDTH 2\n\
            PLACE sofa IN living{at} AGAINST west {sofa}\nPLACE bed IN bed{at} AGAINST west\n"
        );
        x += (100.0 * width).round() / 100.0 + 0.1;
    }
    text + "START 1 0 0.8 -90\n"
}

/// What an editor says to have a world checked once. Every command gets it as input, and only `lsp` reads it.
fn editor_messages(folder: &Folder) -> Vec<u8> {
    let document = json!({"uri": format!("file://{}", folder.path("w.txt").display()), "text": folder.read("w.txt")});
    let ask = |id: i32, method: &str, values| {
        Message::from(Request::new(id.into(), method.into(), values))
    };
    let tell = |method: &str, values| Message::from(Notification::new(method.into(), values));
    let mut bytes = Vec::new();
    for message in [
        ask(1, "initialize", json!({"capabilities": {}})),
        tell("initialized", json!({})),
        tell("textDocument/didOpen", json!({"textDocument": document})),
        ask(2, "shutdown", Value::Null),
        tell("exit", Value::Null),
    ] {
        message.write(&mut bytes).unwrap();
    }
    bytes
}

/// Returns the seconds that a command takes, and the most megabytes that it is seen to hold.
fn measure(folder: &Folder, command: &str) -> [f64; 2] {
    let (began, mut megabytes) = (Instant::now(), 0.0);
    let input = File::open(folder.path("editor")).unwrap();
    let mut child = folder
        .command(command)
        .stdin(input)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    loop {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status
            .split_once("VmHWM:")
            .and_then(|it| it.1.split_whitespace().next()?.parse::<f64>().ok());
        megabytes = peak.map_or(megabytes, |kilobytes| kilobytes / 1024.0);
        if let Some(status) = child.try_wait().unwrap() {
            assert!(status.success(), "{command}");
            return [began.elapsed().as_secs_f64(), megabytes];
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn run() {
    let folders = FLATS.map(|flats| {
        let folder = Folder::with("w.txt", terrace(flats, 0.5));
        folder.write("old.txt", terrace(flats, 0.7)).write("w.walk", "3 forward");
        folder.write(
            "works.txt",
            "EYE 1.6\nPLACE w.txt\nDEMOLISH BOX 1 0 1.5 2 2 1.8\nBOX 3 0 0 3.1 2.5 0.5",
        );
        folder.write("editor", editor_messages(&folder));
        folder
    });
    println!("| Command | Seconds: 2 flats, 20 | Memory, MB: 2 flats, 20 |\n|---|--:|--:|");
    for command in COMMANDS {
        let mut runs = vec![folders.each_ref().map(|folder| measure(folder, command))];
        // What takes many seconds varies little, and is run once.
        while runs.len() < crate::RUNS && runs[0][1][0] < 5.0 {
            runs.push(folders.each_ref().map(|folder| measure(folder, command)));
        }
        let of =
            |size: usize, figure: usize| crate::median(runs.iter().map(|run| run[size][figure]));
        println!(
            "| `{command}` | {:.3}, {:.3} | {:.0}, {:.0} |",
            of(0, 0),
            of(1, 0),
            of(0, 1),
            of(1, 1)
        );
    }
}
