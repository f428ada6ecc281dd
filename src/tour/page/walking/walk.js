// Starts the page, and draws a frame whenever something has changed.

import { readAddress, writeAddress } from "../address.js";
import { byId, clamp, figures, wordsOf, wrapped } from "../document.js";
import { fillList, growPlan, isPlanLarge } from "../panels.js";
import { wayThrough } from "./camera.js";
import { body, minus, world } from "./data.js";
import { loadGrid } from "./footing.js";
import { listen, takeIntent } from "./input.js";
import { adapt } from "./light.js";
import { loadZones, showWhereabouts } from "./map.js";
import { advanceMovers, shutDoors } from "./movers.js";
import { paint, painterFor } from "./painter.js";
import { advanceShafts } from "./shafts.js";
import { loadTriangles, pick } from "./triangles.js";
import { advanceWalker, eyePlace, restingEye, standAt, turnBy, walkTo, walker } from "./walker.js";

/** A slow frame moves the world on by at most this many seconds, and the first after a rest by the second. */
const LONGEST_FRAME = 0.5;
const FIRST_FRAME = 1 / 60;

/** @type {import("./painter.js").Painter} */
let painter;
/** @type {number | null} It is null while no frames are being drawn. */
let lastFrame = null;
let [isAwake, written] = [false, ""];

function address() {
  const at = restingEye().map((at, axis) => Number((at + world.origin[axis]).toFixed(world.decimals)));
  return { at, yaw: walker.yaw, pitch: walker.pitch };
}

function frame(/** @type {number} */ now) {
  const seconds = lastFrame === null ? FIRST_FRAME : clamp((now - lastFrame) / 1000, 0, LONGEST_FRAME);
  const isWalking = [advanceWalker(takeIntent(), seconds), advanceShafts(seconds)].includes(true);
  const [isMoving, isAdapting] = [advanceMovers(restingEye(), walker.velocity, seconds), adapt(walker.feet.on.viewpoint, walker.yaw, seconds)];
  if (isWalking) byId("hint").classList.add("read");
  if (written !== (written = JSON.stringify(address()))) writeAddress(address());
  paint(painter);
  showWhereabouts((eye) => jump(eye, walker, true));
  byId("tour").ariaBusy = `${isWalking || isAdapting}`;
  isAwake = isWalking || isMoving || isAdapting;
  lastFrame = isAwake ? now : null;
  if (isAwake) requestAnimationFrame(frame);
}

function wake() {
  byId("tour").ariaBusy = "true";
  if (!isAwake) requestAnimationFrame(frame);
  isAwake = true;
}

/** @type {(eye: number[], facing: {yaw?: number, pitch?: number}, isNewPlace: boolean) => void} Back returns from a new place. */
function jump(eye, { yaw = world.start.yaw, pitch = 0 }, isNewPlace) {
  standAt(eye);
  [walker.yaw, walker.pitch] = [wrapped(yaw), clamp(pitch, -89, 89)];
  shutDoors();
  if (isNewPlace) byId("hint").classList.add("read");
  adapt(walker.feet.on.viewpoint, walker.yaw, Infinity);
  writeAddress(address(), isNewPlace);
  wake();
}

/** @type {(view: import("../address.js").Address, isNewPlace: boolean) => void} */
const show = (view, isNewPlace) => jump(minus(view.at, world.origin), view, isNewPlace);
const followAddress = () => show(readAddress() ?? world.start, false);

/** @type {import("./input.js").Acts} */
const acts = {
  wake,
  look(yaw, pitch) {
    turnBy(yaw, pitch);
    byId("hint").classList.add("read");
  },
  tap(x, y) {
    const [eye, way] = [eyePlace(), wayThrough(x, y)];
    const hit = pick(eye, way);
    // A click on a wall or a riser leads to the floor before it, and not to the room beyond.
    const before = hit && minus(hit.point, way.map((length) => (length * body.radius) / Math.hypot(...way)));
    const floor = hit?.isFloor ? hit : before && pick(before, [0, -1, 0]);
    if (floor) walkTo(floor.point);
    wake();
  },
  press(action) {
    if (action === "restart") show(world.start, true);
    if (action === "plan" || action === "dismiss") growPlan(action === "plan" && !isPlanLarge());
    wake();
  },
};

async function begin() {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("view").firstChild);
  byId("notice").textContent = "Opening…";
  await Promise.all([loadGrid(), loadZones(), loadTriangles()]);
  painter = await painterFor(canvas);
  // The address holds the view, so a reload loses nothing.
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => location.reload());
  listen(acts);
  [onhashchange, onresize] = [followAddress, wake];
  fillList(figures.length > 1 ? figures.map((_, stop) => wordsOf(stop)) : [], (stop) => show(world.stops[stop], true));
  byId("hint").textContent = matchMedia("(hover: none)").matches
    ? "Your left thumb walks and your right looks. Or tap the floor to walk there."
    : "The arrow keys or W, A, S and D walk. Drag to look, or click the floor to walk there.";
  [byId("album").hidden, byId("tour").hidden] = [true, false];
  followAddress();
}

begin().catch((error) => {
  byId("notice").textContent = `This browser cannot draw the walk, because ${error.message}. Here is a picture of each room.`;
});
