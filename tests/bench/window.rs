//! Times the window, on Xvfb: while it is idle, and from a save to its picture.

use crate::support::{self, Folder};
use crate::{desktop, median, milliseconds};
use std::time::{Duration, Instant};

/// Long enough for the light to settle, as it has when a person saves.
const BETWEEN_SAVES: Duration = Duration::from_secs(2);

pub fn idling() {
    const SECONDS: u64 = 5;
    let folder = Folder::with("w.txt", support::TRIANGLE);
    (0..50_000).for_each(|number| _ = folder.write(&format!("other-{number}"), ""));
    let mut log = std::fs::File::create(folder.path("log")).unwrap();
    let window = desktop::Desktop::open(&folder, "w.txt", &[]);
    std::thread::sleep(Duration::from_secs(8));
    let (before, began) = (window.processor_time(), Instant::now());
    while began.elapsed().as_secs() < SECONDS {
        std::io::Write::write_all(&mut log, b"more\n").unwrap();
        std::thread::sleep(Duration::from_micros(200));
    }
    // A clock tick is a hundredth of a second.
    let percent = (window.processor_time() - before) as f64 / SECONDS as f64;
    println!("an idle window, beside 50,000 files of which one grows: {percent}% of a core");
}

/// Each save gives a patch at the view's left edge another colour, and the clock stops when the screen shows it.
pub fn reloading(folder: &Folder) {
    for (world, patch, saves) in [
        ("worlds/gallery.txt", "BOX -1 1 4.9 -0.25 2 4.91", 10),
        (
            "worlds/house.txt",
            "GROUP AT 9.6 1.45 13 TURN 18\nBOX -0.6 -0.2 -0.5 -0.4 0.3 -0.49\nEND",
            10,
        ),
        ("maze.txt", "BOX -0.45 0.1 -0.2 -0.17 0.9 -0.19", 10),
    ] {
        let (text, window) =
            (folder.read(world), desktop::Desktop::sized(folder, world, &[], [1280, 720]));
        let (mut times, mut memory) = (Vec::new(), Vec::new());
        for save in 0..=saves {
            let (color, channel) = [("1 0 0", 0), ("0 1 0", 1)][save % 2];
            folder.write("saved.new", format!("{text}TEXTURE NONE\nCOLOR {color}\n{patch}\n"));
            std::thread::sleep(BETWEEN_SAVES);
            let began = Instant::now();
            times.push(milliseconds(|| {
                std::fs::rename(folder.path("saved.new"), folder.path(world)).unwrap();
                while !matches!(window.pixel(4, 360), pixel if pixel[channel] > 60 && pixel[1 - channel] < pixel[channel] / 6) {
                    assert!(began.elapsed().as_secs() < 20, "the save never showed");
                    std::thread::sleep(Duration::from_millis(2));
                }
            }));
            let status = window.process_file("status");
            memory.push(
                status
                    .split_once("VmRSS:")
                    .unwrap()
                    .1
                    .split_whitespace()
                    .next()
                    .unwrap()
                    .parse::<f64>()
                    .unwrap()
                    / 1024.0,
            );
        }
        let typical = |saves: &[f64]| median(saves.iter().copied());
        println!(
            "{world}: {:.0} ms from save to picture; {:.0} MB over the first half of {saves} saves, {:.0} MB over the last tenth",
            typical(&times[1..]),
            typical(&memory[..saves / 2]),
            typical(&memory[saves * 9 / 10..])
        );
        window.quit().write(world, text);
    }
}
