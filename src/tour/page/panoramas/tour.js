// Moves from stop to stop, and draws a frame whenever something has changed.

import { readAddress, writeAddress } from "../address.js";
import { RADIAN, byId, cheapest, clamp, figures, wordsOf, wrapped } from "../document.js";
import { fillList, growPlan, markInList } from "../panels.js";
import { FIELD, eye, first, stops, yawOf } from "./common.js";
import { cubeOf, drawCube } from "./cube.js";
import { applyHeldKeys, listen, wasDragged } from "./input.js";
import { drawMarks, markFor, turnToMark } from "./marks.js";
import { showFloor, turnCone } from "./plan.js";

/** A little down, so that the marks on the floor show. */
const RESTING_PITCH = -8;
/** A move fades from one cube to the next, and then turns to face the room at this speed. */
const FADE_MS = 450;
const TURN_MS_A_DEGREE = 4;
/** How far the eye goes into the cube that it leaves, in halves of its width. */
const DOLLY = 0.4;
/** The up arrow takes a link within this angle of straight ahead. */
const AHEAD = 50;

let here = first;
let asked = 0;
/** @type {import("./cube.js").Cube[]} The last is on top, and fades while there are two. */
let cubes = [];
/** @type {{began: number, ms: number, way: number[], from: typeof eye, to: typeof eye} | null} */
let move = null;
/** @type {number | null} It is null while no frames are being drawn. */
let lastFrame = null;

const acts = { look, step, dismiss: () => growPlan(false) };
const listed = stops.map((_, stop) => stop).filter((stop) => figures[stop].classList.contains("listed") && stops.length > 1);
const address = () => ({ ...(move?.to ?? eye), at: stops[here].eye });

function frame(/** @type {number} */ now) {
  const isHeld = applyHeldKeys(acts, clamp(now - (lastFrame ?? now), 0, 100));
  const elapsed = !move || matchMedia("(prefers-reduced-motion)").matches ? Infinity : Math.max(now - move.began, 0);
  if (elapsed >= FADE_MS) cubes.splice(1).forEach((old) => old.element.remove());
  if (move) {
    const [{ from, to }, done] = [move, Math.min(elapsed / move.ms, 1)];
    const eased = done * done * (3 - 2 * done);
    eye.yaw = wrapped(from.yaw + wrapped(to.yaw - from.yaw) * eased);
    eye.pitch = from.pitch + (to.pitch - from.pitch) * eased;
    eye.field = from.field + (to.field - from.field) * eased;
    if (cubes[1]) {
      drawCube(cubes[1], move.way.map((length) => (length * DOLLY * elapsed) / FADE_MS));
      cubes[1].element.style.opacity = `${1 - (elapsed / FADE_MS) ** 2}`;
    }
    if (done === 1) move = null;
  }
  drawCube(cubes[0], [0, 0, 0]);
  drawMarks(here, move !== null);
  turnCone();
  byId("tour").ariaBusy = `${move !== null}`;
  lastFrame = isHeld || move ? now : null;
  if (lastFrame !== null) requestAnimationFrame(frame);
}

function wake() {
  if (lastFrame !== null || !cubes.length) return;
  lastFrame = performance.now();
  requestAnimationFrame(frame);
}

/** @type {(yaw: number, pitch: number, zoom?: number) => void} It takes over from a move. */
function look(yaw, pitch, zoom = 1) {
  eye.yaw = wrapped(eye.yaw + yaw);
  eye.pitch = clamp(eye.pitch + pitch, -89, 89);
  eye.field = clamp(eye.field * zoom, FIELD.least, FIELD.most);
  move = null;
  byId("hint").classList.add("read");
  if (cubes.length) writeAddress(address());
  wake();
}

/** @type {(stop: number, link?: import("./common.js").Link, view?: {yaw?: number, pitch?: number}) => Promise<void>} A view comes from the address. */
async function go(stop, link, view) {
  const ticket = ++asked;
  byId("tour").ariaBusy = "true";
  const cube = await cubeOf(stop);
  if (ticket !== asked) return;
  const [{ yaw, pitch, isStep, links, floor }, straight] = [stops[stop], link?.bends ? undefined : link];
  // On the way to somewhere else you face onward, and anywhere else into the room.
  const facing = view?.yaw ?? (straight && isStep ? yawOf(straight) : yaw);
  const to = { yaw: wrapped(facing), pitch: clamp(view?.pitch ?? (pitch || RESTING_PITCH), -89, 89), field: FIELD.usual };
  if (cubes.length) byId("hint").classList.add("read");
  cubes = [cube, ...cubes.slice(0, straight ? 1 : 0)];
  byId("view").replaceChildren(...cubes.map(({ element }) => element));
  if (straight) {
    const [heading, ms] = [yawOf(straight) * RADIAN, FADE_MS + TURN_MS_A_DEGREE * Math.abs(wrapped(to.yaw - eye.yaw))];
    move = { began: performance.now(), ms, way: [-Math.sin(heading), 0, -Math.cos(heading)], from: { ...eye }, to };
  } else {
    move = null;
    Object.assign(eye, to);
  }
  const isNewPlace = !view && stop !== here;
  here = stop;
  writeAddress(address(), isNewPlace);
  byId("name").textContent = wordsOf(stop);
  byId("room").textContent = wordsOf(stop, "i");
  byId("marks").replaceChildren(...links.map((next) => markFor(stop, next, () => wasDragged() || go(next.to, next))));
  showInList(stop);
  if (floor !== null) showFloor(floor, stop, go);
  wake();
}

/** A stop that is not in the list counts as the one that has its name. */
function showInList(/** @type {number} */ stop) {
  const own = listed.indexOf(stop);
  markInList(own >= 0 ? own : listed.findIndex((other) => wordsOf(other) === wordsOf(stop)));
}

function step(/** @type {number} */ turn) {
  const off = (/** @type {import("./common.js").Link} */ link) => Math.abs(wrapped(yawOf(link) - eye.yaw - turn));
  const link = cheapest(stops[here].links, off);
  if (move || !link) return;
  if (off(link) < AHEAD) go(link.to, link);
  else if (turn === 0) showMark();
}

function showMark() {
  byId("hint").classList.add("read");
  const [yaw, pitch] = turnToMark(here);
  look(yaw, pitch);
}

/** Goes to the stop that is nearest to the address. */
function followAddress() {
  const view = readAddress();
  const distance = (/** @type {number} */ stop) => Math.hypot(...stops[stop].eye.map((at, axis) => at - (view?.at[axis] ?? 0)));
  go((view && cheapest([...stops.keys()], distance)) ?? first, undefined, view ?? {});
}

listen(acts);
onhashchange = followAddress;
new ResizeObserver(wake).observe(byId("plan"));
onresize = wake;
byId("cue").onclick = showMark;
fillList(listed.map((stop) => wordsOf(stop)), (entry) => go(listed[entry]));
const canMove = stops[first].links.length > 0;
const keysHint = matchMedia("(hover: none)").matches ? "" : ` The arrow keys ${canMove ? "do both" : "turn"}, and + and − zoom.`;
byId("hint").textContent = `Drag to look.${canMove ? " Choose a ring to move." : ""}${keysHint}`;
byId("album").hidden = true;
byId("tour").hidden = false;
followAddress();
