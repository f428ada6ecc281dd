// Spins what spins, opens the doors that the visitor comes near, and carries their lamps along.

import { clamp } from "../document.js";
import { body, gapTo, minus, world } from "./data.js";

/** A door opens within the first of these many eye heights, and shuts again the second farther off. */
const DOOR_REACH = [0.8, 0.15];
const OPENING_SECONDS = 0.45;
/** A door that cannot swing fades between these distances, in its own heights, down to this opacity. */
const FADE = { from: 0.6, to: 0.25, faintest: 0.12 };

/** For each mover, how far it is open and will be: 1 is open, and -1 is swung the other way. */
const ajar = world.movers.map(() => ({ open: 0, goal: 0 }));
/** @type {DOMMatrix[]} Each takes a mover from where it rests to where it is. */
export const motions = [];
const spins = world.movers.some(({ turns }) => turns.some(([, , speed]) => speed !== 0));
let clock = 0;
/** Until the first step after a jump, doors are as in a still picture: open if they are in the way, or else shut. */
let hasSetOut = false;

/** @type {(mover: import("./data.js").Mover, open: number) => DOMMatrix} */
function motionOf({ parent, to, from, turns, slide, rise }, open) {
  const eased = open * Math.abs(open) * (3 - 2 * Math.abs(open));
  const matrix = (parent === null ? new DOMMatrix() : motions[parent]).multiply(new DOMMatrix(to));
  for (const [[x, y, z], start, speed, swing] of turns) matrix.rotateAxisAngleSelf(x, y, z, start + speed * clock + swing * eased);
  return matrix.translateSelf(...slide.map((length) => length * eased)).translateSelf(0, rise, 0).multiplySelf(new DOMMatrix(from));
}

/** @type {(matrix: DOMMatrix, point: number[], w?: number) => number[]} */
function carried(matrix, [x, y, z], w = 1) {
  const point = matrix.transformPoint({ x, y, z, w });
  return [point.x, point.y, point.z];
}

/** @type {(index: number, eye: number[], velocity: number[]) => number} A door swings away from whoever opens it. */
function goalOf(index, eye, velocity) {
  const [mover, { open, goal }] = [world.movers[index], ajar[index]];
  if (!mover.door) return 0;
  const { bounds, sweep } = mover.door;
  const reach = hasSetOut ? Math.max(DOOR_REACH[0] * body.eye, sweep + 2 * body.radius) + (goal ? DOOR_REACH[1] * body.eye : 0) : body.radius;
  const isNear = (/** @type {number} */ seconds) => {
    const [x, y, z] = gapTo(bounds, eye.map((at, axis) => at + velocity[axis] * seconds - (axis === 1 ? body.eye / 2 : 0)));
    return Math.hypot(x, z) < reach && Math.abs(y) < body.eye / 2;
  };
  if (!isNear(0) && !isNear(OPENING_SECONDS)) return 0;
  const middle = bounds[0].map((at, axis) => (at + bounds[1][axis]) / 2);
  const distanceWhen = (/** @type {number} */ way) => Math.hypot(...minus(carried(motionOf(mover, way), middle), eye));
  return goal || Math.sign(open) || (sweep > 0 && distanceWhen(-1) > distanceWhen(1) ? -1 : 1);
}

/** @type {(eye: number[], velocity: number[], seconds: number) => boolean} Returns whether any is still moving. */
export function advanceMovers(eye, velocity, seconds) {
  const most = seconds / OPENING_SECONDS;
  clock += seconds;
  hasSetOut ||= velocity.some((speed) => speed !== 0);
  ajar.forEach((state, index) => {
    state.goal = goalOf(index, eye, velocity);
    state.open = Math.abs(state.goal - state.open) <= most ? state.goal : state.open + most * Math.sign(state.goal - state.open);
    motions[index] = motionOf(world.movers[index], state.open);
  });
  return spins || ajar.some(({ open, goal }) => open !== goal);
}

/** Shuts every door, for a visitor who is put somewhere else. */
export function shutDoors() {
  ajar.forEach((state) => Object.assign(state, { open: 0, goal: 0 }));
  hasSetOut = false;
}

/** @type {(bounds: number[][], eye: number[]) => number} */
export function opacityOf(bounds, eye) {
  const [bottom, top] = [bounds[0][1], bounds[1][1]];
  const left = (Math.hypot(...gapTo(bounds, eye)) / (top - bottom) - FADE.to) / (FADE.from - FADE.to);
  const isAbreast = eye[1] >= bottom && eye[1] <= top + FADE.to * (top - bottom);
  const opacity = isAbreast ? FADE.faintest + (1 - FADE.faintest) * clamp(left, 0, 1) : 1;
  return hasSetOut ? opacity : Math.round(opacity);
}

/** @type {(eye: number[]) => number[]} The lamps as `lamps.glsl` reads them, with the eye at the origin. */
export function lampsFrom(eye) {
  return world.lamps.flatMap(({ vectors: [place, color, cone], mover }) => {
    const [matrix, isSun] = [mover === null ? new DOMMatrix() : motions[mover], place[3] === 0];
    const moved = isSun ? carried(matrix, place, 0) : minus(carried(matrix, place), eye);
    return [...moved, place[3], ...color, ...carried(matrix, cone, 0), cone[3]];
  });
}
