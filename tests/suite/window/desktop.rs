//! A real window on an X server of its own, driven by xdotool.

use crate::support::*;
use image::RgbImage;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const SCREEN_WIDTH: u32 = 1280;
const SCREEN_HEIGHT: u32 = 720;

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop<'a> {
    folder: &'a Folder,
    pub display: String,
    app: Process,
    _server: Process,
    screen: Folder,
}

impl<'a> Desktop<'a> {
    pub fn open(folder: &'a Folder, arguments: &str, environment: &[(&str, &str)]) -> Self {
        Self::sized(folder, arguments, environment, [640, 400])
    }

    pub fn sized(
        folder: &'a Folder,
        arguments: &str,
        environment: &[(&str, &str)],
        [width, height]: [u32; 2],
    ) -> Self {
        let screen = Folder::new();
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-screen",
                "0",
                &format!("{SCREEN_WIDTH}x{SCREEN_HEIGHT}x24"),
                "-fbdir",
            ])
            .arg(screen.path(""));
        let mut server = Process(
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"),
        );
        let display = format!(
            ":{}",
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
        );
        let mut app = folder.command(&format!("{arguments} --size {width}x{height}"));
        app.env("DISPLAY", &display)
            .envs(environment.iter().copied())
            .stdout(std::fs::File::create(screen.path("out")).unwrap());
        let desktop =
            Self { folder, display, app: Process(app.spawn().unwrap()), _server: server, screen };
        eventually("the window took the focus", || {
            desktop
                .tries("search --onlyvisible --name worldwalk windowfocus --sync mousemove 790 490")
        });
        desktop
    }

    fn tries(&self, script: &str) -> bool {
        Command::new("xdotool")
            .args(script.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool is installed")
            .status
            .success()
    }

    #[track_caller]
    pub fn does(&self, script: &str) {
        assert!(self.tries(script), "{script}");
    }

    /// Xvfb keeps its screen in an XWD file, which ends with the pixels.
    pub fn part(&self, width: u32, rows: std::ops::Range<u32>) -> RgbImage {
        let mut file = std::fs::File::open(self.screen.path("Xvfb_screen0")).unwrap();
        let mut pixels = vec![0; 4 * SCREEN_WIDTH as usize * rows.len()];
        file.seek(SeekFrom::End(-i64::from(4 * SCREEN_WIDTH * (SCREEN_HEIGHT - rows.start))))
            .unwrap();
        file.read_exact(&mut pixels).unwrap();
        RgbImage::from_fn(width, rows.len() as u32, |x, y| {
            [2, 1, 0].map(|channel| pixels[4 * (SCREEN_WIDTH * y + x) as usize + channel]).into()
        })
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.part(x + 1, y..y + 1)[(x, 0)].0
    }

    pub fn picture(&self) -> RgbImage {
        self.part(640, 0..400)
    }

    #[track_caller]
    pub fn shows(&self, what: &str, holds: impl Fn(&RgbImage) -> bool) {
        eventually(what, || holds(&self.picture()));
    }

    /// Takes a screenshot, and returns the arguments of the command that remakes it.
    pub fn screenshot(&self) -> String {
        let printed = || self.screen.read("out").matches('\n').count();
        let before = printed();
        self.does("key F12");
        eventually("a command was printed", || printed() > before);
        self.screen.read("out").lines().last().unwrap().strip_prefix("worldwalk ").unwrap().into()
    }

    pub fn clipboard(&self) -> String {
        let mut xclip = Command::new("xclip");
        let output =
            xclip.args(["-o", "-selection", "clipboard"]).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xclip is installed").stdout).unwrap()
    }

    pub fn printed(&self) -> String {
        self.screen.read("out")
    }

    /// X, Y, Z, yaw and pitch.
    pub fn pose(&self) -> [f64; 5] {
        let command = self.screenshot();
        let after = |option: &str| command.split(option).nth(1).unwrap().split(' ').next().unwrap();
        let numbers = after("--at ").split(',').chain([after("--yaw "), after("--pitch ")]);
        numbers.map(|number| number.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap()
    }

    pub fn resting_pose(&self) -> [f64; 5] {
        let mut pose = self.pose();
        eventually("the walker came to rest", || {
            std::thread::sleep(Duration::from_millis(300));
            std::mem::replace(&mut pose, self.pose()) == pose
        });
        pose
    }

    pub fn process_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.app.0.id())).unwrap()
    }

    /// In clock ticks.
    pub fn processor_time(&self) -> u64 {
        self.process_file("stat")
            .split(' ')
            .skip(13)
            .take(2)
            .map(|ticks| ticks.parse::<u64>().unwrap())
            .sum()
    }

    /// As a crash does, which leaves it no time to save.
    pub fn kill(mut self) -> &'a Folder {
        self.app.0.kill().unwrap();
        self.app.0.wait().unwrap();
        self.folder
    }

    /// As Ctrl-C in the terminal does.
    pub fn interrupt(mut self) -> &'a Folder {
        send_signal(self.app.0.id(), 2);
        eventually("the window closed", || self.app.0.try_wait().unwrap().is_some());
        self.folder
    }

    pub fn quit(mut self) -> &'a Folder {
        eventually("the window closed", || {
            self.does("key Escape");
            self.app.0.try_wait().unwrap().is_some_and(|status| status.success())
        });
        self.folder
    }
}
