"""Times worldwalk beside F3D and Panda3D, and prints a table. The benchmark runs it.

Usage: peers.py WORLDWALK MODEL...

Each model has a script of `pose` lines beside it, ending in .walk. Every program draws those poses
offscreen and unlit, in a process of its own, and waits for each frame. It needs Linux, and
`pip install f3d panda3d trimesh pillow`.

A model with no script is a building. It is timed to its first picture, with the default settings.
"""

import ctypes
import json
import math
import multiprocessing
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

SIZE = (1280, 720)
FOV = 60
RUNS = 3
# A peer's frame costs the same in every lap, so it draws a sample of one.
PEER_STRIDE = 7
LAPS = 4
TILES_A_SIDE = 22

Vector = tuple[float, float, float]
Look = Callable[[Vector, Vector], None]


class Figures(NamedTuple):
    open_ms: float
    frame_ms: float
    megabytes: float


def start_f3d() -> Callable[[Path], Look]:
    import f3d

    engine = f3d.Engine.create_egl()
    engine.window.size = SIZE
    engine.options["model.unlit"] = True

    def look(eye: Vector, ahead: Vector) -> None:
        camera = engine.window.camera
        camera.position, camera.focal_point = eye, ahead
        camera.view_up, camera.view_angle = (0, 1, 0), FOV
        engine.window.render()

    def load(model: Path) -> Look:
        engine.scene.add(model)
        return look

    return load


def tiles_of(mesh: Any) -> Iterator[Any]:
    """Panda3D culls whole nodes, so one large mesh would show it at its worst."""
    import numpy as np
    from panda3d import core

    # Its Z is up.
    rows = np.column_stack([mesh.vertices[:, [0, 2, 1]] * [1, -1, 1], mesh.visual.uv])
    rows, corners = rows.astype(np.float32), np.asarray(mesh.faces)
    places = rows[corners[:, 0], :2]
    cells = np.floor(places * (TILES_A_SIDE / np.ptp(places))) @ [1, 10 * TILES_A_SIDE]
    _, sizes = np.unique(cells, return_counts=True)
    for own in np.split(corners[cells.argsort()], sizes.cumsum()[:-1]):
        kept, indices = np.unique(own, return_inverse=True)
        vertices = core.GeomVertexData("", core.GeomVertexFormat.get_v3t2(), core.Geom.UH_static)
        vertices.modify_array_handle(0).copy_data_from(rows[kept])
        triangles = core.GeomTriangles(core.Geom.UH_static)
        triangles.set_index_type(core.Geom.NT_uint32)
        triangles.modify_vertices().modify_handle().copy_data_from(indices.astype(np.uint32))
        tile, node = core.Geom(vertices), core.GeomNode("")
        tile.add_primitive(triangles)
        node.add_geom(tile)
        yield node


def start_panda3d() -> Callable[[Path], Look]:
    import trimesh
    from direct.showbase.ShowBase import ShowBase
    from panda3d import core

    for setting in ["load-display p3headlessgl", "win-size {} {}".format(*SIZE)]:
        core.load_prc_file_data("", setting)
    core.load_prc_file_data("", "audio-library-name null\nnotify-level error")
    show = ShowBase(windowType="offscreen")
    half_width = math.tan(math.radians(FOV / 2)) * SIZE[0] / SIZE[1]
    show.camLens.set_fov(2 * math.degrees(math.atan(half_width)), FOV)
    show.camLens.near = 0.02

    def look(eye: Vector, ahead: Vector) -> None:
        start, end = (core.Point3(x, -z, y) for x, y, z in (eye, ahead))
        show.cam.set_pos(start)
        show.cam.look_at(end)
        show.graphicsEngine.render_frame()

    def load(model: Path) -> Look:
        (mesh,) = trimesh.load_scene(model, process=False).geometry.values()
        for tile in tiles_of(mesh):
            show.render.attach_new_node(tile)
        image, texture = mesh.visual.material.baseColorTexture.convert("RGB"), core.Texture()
        texture.setup_2d_texture(*image.size, core.Texture.T_unsigned_byte, core.Texture.F_rgb)
        texture.set_ram_image_as(image.tobytes("raw", "RGB", 0, -1), "RGB")
        show.render.set_texture(texture)
        show.render.set_two_sided(True)
        return look

    return load


PEERS = {"F3D": start_f3d, "Panda3D, cut into tiles": start_panda3d}


def time_peer(name: str, model: Path) -> Figures:
    load, opengl = PEERS[name](), ctypes.CDLL("libGL.so.1")
    marks = [time.perf_counter()]
    look = load(model)
    for line in model.with_suffix(".walk").read_text().splitlines()[::PEER_STRIDE]:
        x, y, z, *angles = (float(word) for word in line.split()[1:])
        yaw, pitch = (math.radians(angle) for angle in angles)
        look((x, y, z), (x - math.sin(yaw), y + math.tan(pitch), z - math.cos(yaw)))
        opengl.glFinish()
        marks.append(time.perf_counter())
    return Figures(
        1000 * (marks[1] - marks[0]),
        1000 * (marks[-1] - marks[1]) / (len(marks) - 2),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    )


def time_in_new_process(name: str, model: Path) -> Figures:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(time_peer, name, model).result()


def time_worldwalk(binary: str, model: Path) -> Figures:
    options = ["--json", "--light=none", "--units=m", "--up=y", "--set=render.filter=linear"]
    options += ["--size", "{}x{}".format(*SIZE), "--set", f"camera.fov={FOV}"]
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "laps.walk")
        script.write_text(model.with_suffix(".walk").read_text() * LAPS)
        report = json.loads(subprocess.check_output([binary, "bench", model, script, *options]))
    return Figures(report["open_ms"], report["frame_ms"]["mean"], report["peak_mb"])


def first_picture_of_f3d(model: Path) -> float:
    import f3d

    engine = f3d.Engine.create_egl()
    f3d.Engine.autoload_plugins()
    engine.window.size = SIZE
    began = time.perf_counter()
    try:
        engine.scene.add(model)
    except RuntimeError:
        # F3D cannot read every file that worldwalk can.
        return math.nan
    engine.window.render()
    ctypes.CDLL("libGL.so.1").glFinish()
    return 1000 * (time.perf_counter() - began)


def first_pictures(binary: str, model: Path) -> tuple[float, float]:
    with tempfile.NamedTemporaryFile("w", suffix=".walk") as script:
        print(0, file=script, flush=True)
        report = subprocess.check_output([binary, "bench", model, script.name, "--json"])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return json.loads(report)["open_ms"], process.submit(first_picture_of_f3d, model).result()


def compare_buildings(binary: str, models: list[Path]) -> None:
    print("| Building | First picture, ms: worldwalk, F3D |\n|---|--:|")
    for model in models:
        turns = [first_pictures(binary, model) for _ in range(RUNS)]
        own, peer = map(statistics.median, zip(*turns, strict=True))
        print(f"| {model.name} | {own:.0f}, {peer:.0f} |")


def compare_walks(binary: str, models: list[Path]) -> None:
    print("| World | Program | Open, ms | Frame, ms | Memory, MB |\n|---|---|--:|--:|--:|")
    for model in models:
        peers = list(PEERS) if model.suffix == ".glb" else ["F3D"]
        # In turns, so that a busy moment of the machine falls on all alike.
        turns = [
            [time_worldwalk(binary, model), *(time_in_new_process(name, model) for name in peers)]
            for _ in range(RUNS)
        ]
        for name, runs in zip(["worldwalk", *peers], zip(*turns, strict=True), strict=True):
            opening, frame, memory = map(statistics.median, zip(*runs, strict=True))
            print(f"| {model.name} | {name} | {opening:.0f} | {frame:.1f} | {memory:.0f} |")


if __name__ == "__main__":
    named = [Path(name) for name in sys.argv[2:]]
    walked = [model for model in named if model.with_suffix(".walk").exists()]
    compare_walks(sys.argv[1], walked)
    compare_buildings(sys.argv[1], [model for model in named if model not in walked])
