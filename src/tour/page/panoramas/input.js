// Turns pointers, the wheel and keys into looks and steps.

import { RADIAN, byId, clamp } from "../document.js";
import { focal } from "./common.js";

/** @typedef {{look: (yaw: number, pitch: number, zoom?: number) => void, step: (turn: number) => void, dismiss: () => void}} Acts */

const DEGREES_A_MS = 0.09;
/** In pixels. A pointer that has moved more was dragged. */
const TAP = 8;
/** @type {Record<string, number[]>} Each turns, tilts or widens the view. Letters go by their place, and signs by their meaning. */
const HELD_KEYS = {
  ArrowLeft: [1, 0, 0], KeyA: [1, 0, 0], ArrowRight: [-1, 0, 0], KeyD: [-1, 0, 0], PageUp: [0, 1, 0], PageDown: [0, -1, 0],
  "-": [0, 0, 1], _: [0, 0, 1], "+": [0, 0, -1], "=": [0, 0, -1],
};
/** @type {Record<string, number>} Each steps this far round from straight ahead. */
const STEP_KEYS = { ArrowUp: 0, KeyW: 0, ArrowDown: 180, KeyS: 180 };

/** @type {Map<string, number[]>} */
const held = new Map();
/** @type {Map<number, PointerEvent>} */
const pointers = new Map();
let dragged = 0;

export const wasDragged = () => dragged >= TAP;

/** @type {(acts: Acts, ms: number) => boolean} Returns whether any key is held. */
export function applyHeldKeys({ look }, ms) {
  const degrees = ms * DEGREES_A_MS;
  held.forEach(([yaw, pitch, field]) => look(yaw * degrees, pitch * degrees, 1 + (field * degrees) / 100));
  return held.size > 0;
}

/** @type {(acts: Acts, event: PointerEvent) => void} */
function drag({ look }, event) {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  pointers.set(event.pointerId, event);
  const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) + 1;
  dragged += Math.hypot(right, down);
  if (other) look(0, 0, apart(last, other) / apart(event, other));
  else look(right / focal() / RADIAN, down / focal() / RADIAN);
}

/** @type {(acts: Acts, event: KeyboardEvent) => void} */
function press({ look, step, dismiss }, event) {
  dragged = 0;
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const change = HELD_KEYS[event.key] ?? HELD_KEYS[event.code];
  if (change) {
    // The briefest tap still counts.
    if (!held.has(event.code)) look(2 * change[0], 2 * change[1], 1 + change[2] / 20);
    held.set(event.code, change);
  } else if (event.code in STEP_KEYS) step(STEP_KEYS[event.code]);
  else if (event.code === "Escape") dismiss();
  else return;
  event.preventDefault();
}

export function listen(/** @type {Acts} */ acts) {
  for (const layer of [byId("view"), byId("marks")]) {
    layer.onpointerdown = (event) => {
      if (event.button !== 0) return;
      dragged = pointers.size ? TAP : 0;
      pointers.set(event.pointerId, event);
      acts.dismiss();
    };
  }
  // A pinch on a trackpad comes as the wheel with Ctrl, and would magnify the whole page.
  byId("tour").onwheel = (event) => {
    if (!event.ctrlKey && event.target instanceof Node && byId("list").contains(event.target)) return;
    event.preventDefault();
    acts.look(0, 0, Math.exp(clamp(event.deltaY, -100, 100) / 1000));
  };
  onpointermove = (event) => drag(acts, event);
  onpointerup = onpointercancel = (event) => pointers.delete(event.pointerId);
  onkeydown = (event) => press(acts, event);
  onkeyup = (event) => held.delete(event.code);
  onblur = () => held.clear();
}
