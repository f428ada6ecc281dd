//! `cargo bench`: makes its own worlds, and prints the tables of `docs/performance.md`.
//!
//! Name sections to run only those: `cargo bench --bench speed -- buildings commands frames outdoors lighting walking scans growth surveying copies reloading idling reviewing`.
//! The section `peers` runs only when it is named, since it needs other programs.

mod commands;
#[allow(dead_code, reason = "shared with the tests, which use all of it")]
#[path = "../suite/window/desktop.rs"]
mod desktop;
#[allow(dead_code, reason = "shared with the tests, which use all of it")]
#[path = "../suite/ifc/writer.rs"]
mod ifc_writer;
mod reviewing;
#[allow(dead_code, reason = "shared with the tests, which use all of it")]
#[path = "../suite/tripod/flat.rs"]
mod scanned_flat;
#[allow(dead_code, reason = "shared with the tests, which use all of it")]
#[path = "../suite/support.rs"]
mod support;
mod window;
mod worlds;

use serde_json::Value;
use std::path::PathBuf;
use std::time::Instant;
use support::Folder;
use worlds::Mesh;

const RUNS: usize = 3;

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1000.0
}

/// Takes turns among the cases, so that a busy moment of the machine falls on all alike.
fn bench<const N: usize>(folder: &Folder, cases: [&str; N]) -> [impl Fn(&str) -> f64 + use<N>; N] {
    let mut runs: [Vec<Value>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..RUNS {
        for (case, runs) in cases.iter().zip(&mut runs) {
            let run =
                folder.run(&format!("bench --json --set render.filter=linear {case}")).succeeds();
            runs.push(serde_json::from_str(&run.out).unwrap());
        }
    }
    runs.map(|runs| {
        move |figure: &str| {
            median(
                runs.iter()
                    .map(|run| run.pointer(figure).and_then(Value::as_f64).unwrap_or(f64::NAN)),
            )
        }
    })
}

fn write_with_tour(folder: &Folder, name: &str, mesh: &Mesh) {
    folder.write(&format!("{name}.walk"), &mesh.tour);
    mesh.write_text(folder, &format!("{name}.txt"), |_| String::new());
}

fn write_cloud(folder: &Folder) {
    let maze = Mesh::maze(2e7);
    maze.write_points(folder.write("cloud.walk", &maze.tour), "cloud.ply");
}

/// A first lap, in which coarser levels are still being made, and then the usual frame of many.
fn outdoors(folder: &Folder) {
    write_with_tour(folder, "terrain", &Mesh::terrain(1e6));
    write_with_tour(folder, "range", &Mesh::terrain(1e7));
    write_cloud(folder);
    let turn: String = (0..15).map(|step| format!("pose 0 12 0 {} -15\n", step * 24)).collect();
    folder.write("wood.txt", worlds::forest(1000)).write("forest.txt", worlds::forest(10_000));
    folder.write("wood.walk", &turn).write("forest.walk", &turn);
    println!(
        "| World | Open, ms | Frame, ms: first lap, later, in full | Memory, MB |\n|---|--:|--:|--:|"
    );
    for (name, world) in [
        ("terrain 1e6", "terrain.txt"),
        ("terrain 1e7", "range.txt"),
        ("maze 2e7 as points", "cloud.ply"),
        ("1,000 trees", "wood.txt"),
        ("10,000 trees", "forest.txt"),
    ] {
        let tour = folder.read(&format!("{}.walk", world.split('.').next().unwrap()));
        let few: String = tour.split_inclusive('\n').step_by(tour.lines().count() / 5).collect();
        // A terrain's levels take several laps to make.
        let laps = if name.starts_with("terrain") { 16 } else { 4 };
        folder
            .write("lap.walk", &tour)
            .write("laps.walk", tour.repeat(laps))
            .write("few.walk", few);
        let cases = ["lap.walk", "laps.walk", "few.walk --set render.detail=0"]
            .map(|case| format!("{world} {case} --light none --units m --up y"));
        let [first, later, full] = bench(folder, cases.each_ref().map(String::as_str));
        println!(
            "| {name} | {:.0} | {:.1}, {:.1}, {:.0} | {} |",
            first("/open_ms"),
            first("/frame_ms/mean"),
            later("/frame_ms/median"),
            full("/frame_ms/mean"),
            later("/peak_mb")
        );
    }
    folder.write("sunny.txt", "DAYLIGHT\nPLACE forest.txt");
    let [lit] = bench(folder, ["sunny.txt forest.walk"]);
    println!(
        "10,000 trees in real light: settled after {:.0} ms, and then {:.0} ms a frame",
        lit("/light_ms"),
        lit("/frame_ms/median")
    );
}

fn peers(folder: &Folder) {
    write_with_tour(folder, "terrain", &Mesh::terrain(1e6));
    write_cloud(folder);
    for name in ["maze", "terrain"] {
        folder.run(&format!("convert {name}.txt {name}.glb --force")).succeeds();
        // So that every program filters linearly: F3D would take mipmaps from the file, and be far slower.
        let (name, mipmaps) = (format!("{name}.glb"), br#""minFilter":9987"#);
        let mut glb = folder.bytes(&name);
        let at = memchr::memmem::find(&glb, mipmaps).unwrap();
        glb[at..][..mipmaps.len()].copy_from_slice(br#""minFilter":9729"#);
        folder.write(&name, glb);
    }
    let mut script = std::process::Command::new("python3");
    script.arg(support::project("tests/bench/peers.py")).arg(env!("CARGO_BIN_EXE_worldwalk"));
    script.args(["maze.glb", "terrain.glb", "cloud.ply"].map(|name| folder.path(name)));
    script.args(other_buildings());
    assert!(script.status().unwrap().success());
}

fn frames(folder: &Folder, maze: &Mesh) {
    write_with_tour(folder, "small", &Mesh::maze(1e4));
    write_with_tour(folder, "huge", &Mesh::maze(1e7));
    maze.write_obj(folder, "maze.obj");
    folder.run("convert maze.txt maze.glb").succeeds();
    (0..200).for_each(|tint| worlds::write_texture(folder, &format!("t{tint}.png"), tint));
    maze.write_text(folder, "textures.txt", |sheet| format!("TEXTURE t{}.png\n", sheet * 7 % 200));
    maze.write_text(folder, "tints.txt", |sheet| {
        format!("COLOR 1 {} 0.8\n", (sheet * 7 % 200) as f64 / 200.0)
    });
    let [placed, written] = worlds::posts();
    folder
        .write("placed.txt", placed)
        .write("written.txt", written)
        .write("turn.walk", "1 turn_left");

    let cases = [
        ("maze 1e4", "small.txt small.walk"),
        ("maze 1e6", "maze.txt maze.walk"),
        ("maze 1e6, OBJ in simple light", "maze.obj maze.walk --light simple"),
        ("maze 1e6, GLB", "maze.glb maze.walk"),
        ("maze 1e6, 200 textures", "textures.txt maze.walk"),
        ("maze 1e6, 200 colours", "tints.txt maze.walk"),
        ("maze 1e7", "huge.txt huge.walk"),
        ("10,000 parts placed", "placed.txt turn.walk"),
        ("the same written out", "written.txt turn.walk"),
        ("the built-in world, in simple light", "worlds/gallery.txt turn.walk --light simple"),
    ];
    println!(
        "| World | Open, ms | Frame, ms | Triangles drawn | Memory, MB |\n|---|--:|--:|--:|--:|"
    );
    for ((name, _), figure) in cases.iter().zip(bench(folder, cases.map(|case| case.1))) {
        println!(
            "| {name} | {:.0} | {:.1} | {} | {} |",
            figure("/open_ms"),
            figure("/frame_ms/mean"),
            figure("/triangles_drawn"),
            figure("/peak_mb")
        );
    }
}

fn lighting(folder: &Folder) {
    folder
        .write("stand.walk", "3")
        .write("stroll.walk", "0.4 forward\n1 turn_left\n0.4 back\n1 turn_right")
        .write("lit.txt", "EYE 0.4\nDAYLIGHT\nPLACE maze.txt");
    println!(
        "| World | Open, ms: unlit, real | Settled, ms | Frame, ms: unlit, settled, refining | Memory, MB |\n|---|--:|--:|--:|--:|"
    );
    for (name, world) in [
        ("the built-in world", "worlds/gallery.txt"),
        ("loft.txt", "worlds/loft.txt"),
        ("maze 1e6", "lit.txt"),
    ] {
        let cases = ["stand.walk --light none", "stand.walk", "stroll.walk"]
            .map(|case| format!("{world} {case} --set render.filter=mipmap"));
        let [unlit, still, moving] = bench(folder, cases.each_ref().map(String::as_str));
        println!(
            "| {name} | {:.0}, {:.0} | {:.0} | {:.1}, {:.1}, {:.1} | {} |",
            unlit("/open_ms"),
            still("/open_ms"),
            still("/light_ms"),
            unlit("/frame_ms/median"),
            still("/frame_ms/median"),
            moving("/refining_frame_ms"),
            moving("/peak_mb")
        );
    }
}

/// The files that `WORLDWALK_BUILDINGS` lists, as `PATH` lists folders.
fn other_buildings() -> Vec<PathBuf> {
    let list = std::env::var_os("WORLDWALK_BUILDINGS").unwrap_or_default();
    std::env::split_paths(&list).filter(|path| path.is_file()).collect()
}

/// Turns on the spot in `house.txt`, and in each of the other buildings.
fn buildings(folder: &Folder) {
    folder.write("stand.walk", "1").write("round.walk", "3.6 turn_left");
    println!(
        "| World | Open, ms | Settled, ms | Standing, ms: unlit, lit | Turning, ms: unlit, lit, lit at worst | Late shaders |\n|---|--:|--:|--:|--:|--:|"
    );
    for world in [folder.path("worlds/house.txt")].into_iter().chain(other_buildings()) {
        let cases =
            ["stand.walk --light none", "stand.walk", "round.walk --light none", "round.walk"].map(
                |case| format!("'{}' {case} --fps 30 --set render.filter=mipmap", world.display()),
            );
        let figures = bench(folder, cases.each_ref().map(String::as_str));
        let [plain, still, round, turning] =
            figures.each_ref().map(|figure| figure("/frame_ms/median"));
        let (open, settled, worst) =
            (figures[1]("/open_ms"), figures[1]("/light_ms"), figures[3]("/frame_ms/max"));
        let name = world.file_name().unwrap().display();
        println!(
            "| {name} | {open:.0} | {settled:.0} | {plain:.1}, {still:.1} | {round:.1}, {turning:.1}, {worst:.0} | {} |",
            figures[3]("/late_shaders")
        );
    }
}

fn walking(folder: &Folder) {
    folder.write(
        "wander.walk",
        "0.5 forward turn_left\n0.5 forward strafe_right run\n0.1 forward jump\nlook 77 0\n"
            .repeat(4),
    );
    let [solid, ghost] = bench(
        folder,
        ["maze.txt wander.walk", "maze.txt wander.walk --set movement.collision=false"],
    );
    println!(
        "a step in maze 1e6: {:.1} µs, beside a frame of {:.1} ms",
        solid("/step_us"),
        solid("/frame_ms/mean")
    );
    println!(
        "opening: {:.0} ms with collision, {:.0} ms without",
        solid("/open_ms"),
        ghost("/open_ms")
    );
    println!("check: {:.0} ms", time_of(folder, "check maze.txt"));
}

/// A random flat, with its stations moved a little and scanned again until there are so many points.
fn scans(folder: &Folder) {
    let (mut random, mut points) = (fastrand::Rng::with_seed(3), Vec::new());
    let mut flat = scanned_flat::Flat::new(&mut random);
    folder.write(
        "roam.walk",
        "0.6 forward\n0.4 forward turn_left\nlook 77 0\n0.8 forward\n1 turn_right\n".repeat(8),
    );
    println!(
        "| Points | Open, ms: solid, not | Memory, MB: solid, not | Step, µs | `plan`, `reach`, ms |\n|---|--:|--:|--:|--:|"
    );
    for count in [2_000_000, 20_000_000] {
        while points.len() < count {
            points.extend(flat.scan());
            flat.stations.iter_mut().for_each(|station| station.y += 0.01);
        }
        folder.write(
            "flat.ply",
            scanned_flat::ply(&points[..count], cgmath::Matrix3::from_angle_y(cgmath::Deg(20.0))),
        );
        let cases = ["", "--up y --set movement.collision=false"]
            .map(|it| format!("flat.ply roam.walk --fps 10 {it}"));
        let [solid, ghost] = bench(folder, cases.each_ref().map(String::as_str));
        let [plan, reach] =
            ["plan -o plan.png", "reach"].map(|it| time_of(folder, &format!("{it} flat.ply")));
        let [open, memory] =
            ["/open_ms", "/peak_mb"].map(|it| format!("{:.0}, {:.0}", solid(it), ghost(it)));
        println!(
            "| {count} | {open} | {memory} | {:.0} | {plan:.0}, {reach:.0} |",
            solid("/step_us")
        );
    }
}

fn time_of(folder: &Folder, command: &str) -> f64 {
    median((0..RUNS).map(|_| milliseconds(|| _ = folder.run(command).succeeds())))
}

/// Each case at two sizes, a factor of ten apart.
fn growth(folder: &Folder) {
    for count in [1000, 10_000] {
        for (name, text) in worlds::heaps(count) {
            let time = time_of(folder.write("heap.txt", text), "check heap.txt");
            println!("check, {count} {name}: {time:.0} ms");
        }
    }
    for count in [1, 10, 100] {
        let street = format!(
            "EYE 1.6\nREPEAT {count} AS i\nPLACE worlds/house.txt AT i*130 0 0 WITH H 2.4+i/200 S 8+i/250\nEND"
        );
        folder.write("street.txt", street).write("one.walk", "0");
        let [figure] = bench(folder, ["street.txt one.walk --light simple"]);
        println!("a street of {count} houses: {:.0} ms to the first picture", figure("/open_ms"));
    }
    for primitives in [3000, 30_000] {
        worlds::write_shared_vertices(folder, primitives);
        let time = time_of(folder, "check shared.gltf --at 0,0,0");
        println!("check, {primitives} glTF primitives on one vertex list: {time:.0} ms");
    }
}

fn surveying(folder: &Folder) {
    Mesh::maze(1e5).write_text(folder, "tenth.txt", |_| String::new());
    for world in ["worlds/house.txt", "tenth.txt", "maze.txt"] {
        let [plan, reach] = ["plan -o plan.png", "reach"]
            .map(|command| time_of(folder, &format!("{command} {world}")));
        println!("{world}: plan {plan:.0} ms, reach {reach:.0} ms");
    }
}

/// Forty million triangles as large parts and as nearly the most that can be placed.
fn copies(folder: &Folder) {
    for (shape, side) in [("SPHERE 0 0 0 1 1 1", 135), ("STAIRS 0 0 0 1 0.3 1 +x 3", 930)] {
        folder
            .write("grid.txt", worlds::grid(shape, side))
            .write("on.walk", "2 forward")
            .write("one.walk", "0");
        let [figure] = bench(folder, ["grid.txt one.walk --at 1.5,0.1,1.5 --yaw -135 --pitch -80"]);
        let fits = folder.run_within(200, "replay grid.txt on.walk").status == 0;
        println!(
            "{} triangles in {} copies: replay {:.0} ms, in 200 MB: {fits}; {} MB with OpenGL",
            figure("/triangles"),
            side * side,
            time_of(folder, "replay grid.txt on.walk"),
            figure("/peak_mb")
        );
    }
}

fn out_of_view(folder: &Folder) {
    let floor = "BOX -9 -1 -9 9 0 9\n";
    let glass: String =
        (0..200).map(|at| format!("SPHERE {at} 0 300 {} 1 301\n", at + 1)).collect();
    let points: String =
        (0..2_000_000).map(|at| format!("v {} {} 300\n", at % 2000, at / 2000)).collect();
    folder.write("bare.txt", floor).write("glass.txt", format!("{floor}COLOR 1 1 1 0.5\n{glass}"));
    folder
        .write("cloud.obj", points)
        .write("points.txt", format!("{floor}PLACE cloud.obj"))
        .write("stand.walk", "1");
    let [bare, glass, points] =
        bench(folder, ["bare.txt stand.walk", "glass.txt stand.walk", "points.txt stand.walk"])
            .map(|figure| figure("/frame_ms/mean"));
    println!(
        "a frame of a floor: {bare:.1} ms; with 441,600 translucent triangles behind: {glass:.1}; with 2 million points: {points:.1}"
    );
}

fn main() {
    let named: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wanted = |section: &str| named.is_empty() || named.iter().any(|name| name == section);
    let (folder, maze) = (Folder::with_shipped_files(), Mesh::maze(1e6));
    worlds::write_texture(&folder, "mud.png", 50);
    write_with_tour(&folder, "maze", &maze);
    if named.iter().any(|name| name == "peers") {
        peers(&folder);
    }
    if wanted("buildings") {
        buildings(&folder);
    }
    if wanted("commands") {
        commands::run();
    }
    if wanted("outdoors") {
        outdoors(&folder);
    }
    if wanted("frames") {
        frames(&folder, &maze);
    }
    if wanted("lighting") {
        lighting(&folder);
    }
    if wanted("walking") {
        walking(&folder);
    }
    if wanted("scans") {
        scans(&folder);
    }
    if wanted("growth") {
        growth(&folder);
    }
    if wanted("surveying") {
        surveying(&folder);
    }
    if wanted("copies") {
        copies(&folder);
        out_of_view(&folder);
    }
    if wanted("reviewing") {
        reviewing::run();
    }
    if wanted("idling") {
        window::idling();
    }
    if wanted("reloading") {
        window::reloading(&folder);
    }
}
