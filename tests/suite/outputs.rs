//! Files that are written: whole, and never at the cost of another.

use crate::support::*;
use image::AnimationDecoder;
use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

fn hidden_files(folder: &Folder) -> usize {
    folder.names("").iter().filter(|name| name.starts_with('.')).count()
}

#[test]
fn no_output_lands_on_a_file_that_is_or_would_be_read() {
    let folder = Folder::with("hall.txt", TRIANGLE);
    folder.write("s.gif", "0.1");
    for arguments in [
        "render hall.txt -o hall.png",
        "render hall.txt -o ./MUD.JPG",
        "replay hall.txt s.gif -o mud.gif",
        "replay hall.txt s.gif -o s.gif",
        "new worldwalk.toml",
        "hall.txt --record hall.txt --force",
    ] {
        folder.run(arguments).fails_with("protected-file");
    }
    folder
        .paint("f/00001.png", &[[[9; 3]]])
        .run("replay hall.txt s.gif --texture f/00001.png -o f")
        .fails_with("protected-file");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("f/00001.png", folder.path("link.png")).unwrap();
        folder
            .run("render hall.txt --texture link.png -o f/00001.png")
            .fails_with("protected-file");
        folder
            .run("render hall.txt --texture f/00001.png -o link.png")
            .fails_with("protected-file");
    }
    folder.run("new hall.txt").fails_with("--force");
    assert_eq!(folder.read("hall.txt"), TRIANGLE);
    folder.run("render hall.txt -o nowhere/a.png").fails_with("folder does not exist");
    assert_eq!(hidden_files(&folder), 0);
}

#[test]
fn replay_writes_the_frames_that_render_draws_and_a_gif_in_real_time() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let options = "--size 65x65 --set bob.height=0 --set render.antialias=false";
    folder.write("s.walk", "1 back");
    for fps in [9, 2] {
        folder.run(&format!("replay w.txt s.walk -o frames --fps {fps} {options}")).succeeds();
    }
    assert_eq!(std::fs::read_dir(folder.path("frames")).unwrap().count(), 3);
    assert_eq!(folder.picture("frames/00001.png"), folder.render("w.txt --at 0,0.4,1.5"));

    for (fps, frames, milliseconds) in [(10, 11, 1100), (100, 51, 1020)] {
        folder.run(&format!("replay w.txt s.walk -o s.gif --fps {fps} {options}")).succeeds();
        let file = std::io::BufReader::new(std::fs::File::open(folder.path("s.gif")).unwrap());
        let film = image::codecs::gif::GifDecoder::new(file)
            .unwrap()
            .into_frames()
            .collect_frames()
            .unwrap();
        assert_eq!(
            (film.len(), film.iter().map(|frame| frame.delay().numer_denom_ms().0).sum()),
            (frames, milliseconds)
        );
        let last = image::DynamicImage::from(film.last().unwrap().buffer().clone()).into_rgb8();
        assert!(difference(&last, &folder.picture("frames/00002.png")) < 0.5);
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let mut child = folder
        .write("s", "9000")
        .command("replay w.txt s --json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_closed_pipe_does_not_cost_the_film() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let mut replay =
        folder.write("s", "1 back").command("replay w.txt s --json -o s.gif --size 8x8");
    let mut child = replay.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    folder.run("replay w.txt s -o whole.gif --size 8x8").succeeds();
    assert_eq!(folder.bytes("s.gif"), folder.bytes("whole.gif"));
}

#[test]
fn replay_replaces_and_deletes_only_its_own_frames() {
    let folder = Folder::with("w.txt", TRIANGLE);
    let replay = |options: &str| folder.run(&format!("replay w.txt s -o f --size 8x8 {options}"));
    let photo = |number: u8| format!("f/{number:05}.png");
    let is_photo = |number: u8| folder.picture(&photo(number)).into_raw() == [number; 3];
    folder.write("s", "1 back");
    (0..50).for_each(|number| _ = folder.paint(&photo(number), &[[[number; 3]]]));

    replay("--fps 3")
        .fails_with("4 files, from `f/00000.png` to `f/00003.png`")
        .fails_with("--force");
    assert!((0..50).all(is_photo));
    assert!(replay("--fps 3 --force").succeeds().err.contains("46 files"));
    assert!(!(0..4).any(is_photo) && (4..50).all(is_photo));

    // A frame that was retouched or renamed is no longer the program's.
    fs::remove_dir_all(folder.path("f")).unwrap();
    replay("--fps 9").succeeds();
    folder.picture(&photo(5)).save(folder.path(&photo(5))).unwrap();
    fs::rename(folder.path(&photo(3)), folder.path(&photo(20))).unwrap();
    replay("--fps 9").fails_with("`f/00005.png` would be replaced");
    replay("--fps 1").succeeds();
    assert_eq!(folder.names("f"), ["00000.png", "00001.png", "00005.png", "00020.png"]);
    assert_eq!(hidden_files(&folder), 0);
}

#[test]
fn an_image_that_is_named_but_not_opened_is_protected() {
    let folder =
        Folder::with("m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write(
        "m.mtl",
        "newmtl a\nmap_Bump -bm 2 a.png\nnorm b.png\nnewmtl unused\nmap_Kd C:\\art\\c.png",
    );
    let mesh = r#""nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"}]"#;
    folder.write(
        "m.gltf",
        format!(r#"{{"asset": {{"version": "2.0"}}, "images": [{{"uri": "d%20e.png"}}], {mesh}}}"#),
    );
    let properties = "property float x\nproperty float y\nproperty float z";
    folder.write("m.ply", format!("ply\nformat ascii 1.0\ncomment TextureFile f.png\nelement vertex 1\n{properties}\nend_header\n0 0 0\n"));
    for (model, image) in [
        ("m.obj", "a.png"),
        ("m.obj", "b.png"),
        ("m.obj", "c.png"),
        ("m.obj --texture g.png", "g.png"),
        ("m.gltf", "d e.png"),
        ("m.ply", "f.png"),
    ] {
        folder
            .write(image, "precious")
            .run(&format!("render {model} -o '{image}'"))
            .fails_with("protected-file");
        assert_eq!(folder.read(image), "precious");
    }
    folder.write("other.png", "old").run("render m.obj -o other.png --size 3x2").succeeds();
    assert_eq!(folder.picture("other.png").dimensions(), (3, 2));
}

#[test]
fn a_read_only_file_is_never_replaced() {
    let folder = Folder::with("w.txt", TRIANGLE);
    folder.write("s", "0");
    for (name, command) in [
        ("a.png", "render w.txt -o a.png"),
        ("a.gif", "replay w.txt s -o a.gif"),
        ("f/00000.png", "replay w.txt s -o f --force"),
        ("a.glb", "convert w.txt a.glb --force"),
        ("a.txt", "new a.txt --force"),
    ] {
        let mut permissions =
            folder.write(name, "precious").path(name).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path(name), permissions).unwrap();
        folder.run(command).fails_with("read-only");
        assert_eq!(folder.read(name), "precious");
    }
}

#[test]
#[cfg(unix)]
fn an_interruption_leaves_nothing_behind() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::with(
        "w.txt",
        format!("OBJECT a\nSPHERE 0 0 0 1 1 1\nEND\n{}", "PLACE a\n".repeat(500)),
    );
    folder.write("one.txt", TRIANGLE).write("s", "1000 back");
    for (command, signal) in [
        ("convert w.txt out.txt", 2),
        ("replay one.txt s -o f", 2),
        ("replay one.txt s -o a.gif", 15),
    ] {
        let mut child = folder.command(command).spawn().unwrap();
        eventually("the writing began", || hidden_files(&folder) > 0);
        send_signal(child.id(), signal);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(folder.names(""), ["one.txt", "s", "w.txt"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn a_file_system_with_only_a_plain_rename_is_enough() {
    let folder = Folder::with("w.txt", TRIANGLE);
    for command in ["new a.txt", "convert w.txt b.txt", "config --init"] {
        let mut strace = Command::new("strace");
        strace.args(["-f", "-o", "trace", "-e", "inject=renameat2,link,linkat:error=EOPNOTSUPP"]);
        strace.arg(env!("CARGO_BIN_EXE_worldwalk")).args(command.split(' '));
        assert!(strace.current_dir(folder.path("")).output().unwrap().status.success());
        assert!(folder.read("trace").contains("INJECTED"));
    }
    assert_eq!(folder.names(""), ["a.txt", "b.png", "b.txt", "trace", "w.txt", "worldwalk.toml"]);
    assert_eq!(folder.check("b.txt")["triangles"], 1);
}

#[test]
fn a_file_that_is_named_in_lines_that_never_run_is_not_replaced() {
    for line in [
        "TEXTURE t.png",
        "MATERIAL m COLOR 1 (n + 1)/2 0 TEXTURE \"t.png\" TILE 2",
        "TERRAIN 0 0 0 1 1 1 t.png",
    ] {
        let folder = Folder::with(
            "w.txt",
            format!("LET n 0\nBOX 0 0 -2 1 1 -1\nREPEAT n\nGROUP\n{line}\nEND\nEND"),
        );
        assert_eq!(folder.write("t.png", "mine").run("render w.txt -o t.png").status, 1, "{line}");
        assert_eq!(folder.read("t.png"), "mine");
    }
}
