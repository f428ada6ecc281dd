// Turns keys, the mouse and two thumbs into what the visitor wants to do.

import { RADIAN, byId, clamp } from "../document.js";
import { halfField } from "./camera.js";
import { body } from "./data.js";

/** @typedef {{look: (yaw: number, pitch: number) => void, tap: (x: number, y: number) => void, press: (action: string) => void, wake: () => void}} Acts */

/** In pixels. A pointer that has moved more was dragged, and the stick goes at full pace from the second. */
const TAP = 8;
const STICK_REACH = 44;
/** A thumb cannot cross the screen as a mouse can, so it turns the view this many times as far. */
const THUMB_GAIN = 1.6;

/** The codes of the keys that are down, and of those that were since the last frame. */
const [held, tapped] = [new Set(), new Set()].map((codes) => /** @type {Set<string>} */ (codes));
/** @type {Map<number, {from: PointerEvent, last: PointerEvent, isStick: boolean, isDrag: boolean}>} */
const pointers = new Map();

/** @type {() => number[]} How far the stick is pushed, to the right and down, from -1 to 1. */
function stickOffset() {
  const stick = [...pointers.values()].find(({ isStick, isDrag }) => isStick && isDrag);
  if (!stick) return [0, 0];
  const offset = [stick.last.clientX - stick.from.clientX, stick.last.clientY - stick.from.clientY];
  return offset.map((length) => length / Math.max(Math.hypot(...offset), STICK_REACH));
}

/** @type {() => import("./walker.js").Intent} The briefest tap of a key counts for one frame. */
export function takeIntent() {
  const actions = [...held, ...tapped].map((code) => body.keys[code]);
  /** @type {(more: string, less: string) => number} */
  const axis = (more, less) => Number(actions.includes(more)) - Number(actions.includes(less));
  const [right, down] = stickOffset();
  tapped.clear();
  return {
    ahead: clamp(axis("forward", "back") - down, -1, 1),
    aside: clamp(axis("strafe_right", "strafe_left") + right, -1, 1),
    turn: axis("turn_left", "turn_right"),
    tilt: axis("look_up", "look_down"),
    runs: actions.includes("run"),
  };
}

/** The stick comes to the thumb, and goes back to its corner afterwards. */
function showStick() {
  const [stick, [right, down]] = [[...pointers.values()].find(({ isStick, isDrag }) => isStick && isDrag), stickOffset()];
  Object.assign(byId("stick").style, { left: stick ? `${stick.from.clientX}px` : "", top: stick ? `${stick.from.clientY}px` : "" });
  byId("stick").querySelector("i")?.style.setProperty("transform", `translate(${right * STICK_REACH}px, ${down * STICK_REACH}px)`);
}

/** @type {(acts: Acts, event: PointerEvent) => void} */
function drag({ look, wake }, event) {
  const pointer = pointers.get(event.pointerId);
  if (!pointer) return;
  pointer.isDrag ||= Math.hypot(event.clientX - pointer.from.clientX, event.clientY - pointer.from.clientY) >= TAP;
  if (!pointer.isDrag) return;
  const degrees = ((2 * halfField()[1]) / innerHeight / RADIAN) * (event.pointerType === "touch" ? THUMB_GAIN : 1);
  if (!pointer.isStick) look((event.clientX - pointer.last.clientX) * degrees, (event.clientY - pointer.last.clientY) * degrees);
  pointer.last = event;
  showStick();
  wake();
}

export function listen(/** @type {Acts} */ acts) {
  byId("stick").hidden = !matchMedia("(any-pointer: coarse)").matches;
  byId("view").onpointerdown = (event) => {
    if (event.button !== 0) return;
    const isStick = event.pointerType === "touch" && event.clientX < innerWidth / 2 && ![...pointers.values()].some((it) => it.isStick);
    pointers.set(event.pointerId, { from: event, last: event, isStick, isDrag: false });
    acts.press("dismiss");
  };
  onpointermove = (event) => drag(acts, event);
  onpointerup = onpointercancel = (event) => {
    if (pointers.get(event.pointerId)?.isDrag === false && event.type === "pointerup") acts.tap(event.clientX, event.clientY);
    pointers.delete(event.pointerId);
    showStick();
  };
  // A pinch on a trackpad comes as the wheel with Ctrl, and would magnify the whole page.
  byId("tour").onwheel = (event) => event.ctrlKey && event.preventDefault();
  onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
    if (event.code === "Escape") acts.press("dismiss");
    if (!Object.hasOwn(body.keys, event.code)) return;
    event.preventDefault();
    if (event.repeat) return;
    [held, tapped].forEach((codes) => codes.add(event.code));
    acts.press(body.keys[event.code]);
  };
  onkeyup = (event) => held.delete(event.code);
  onblur = () => held.clear();
}
