// The visitor: where the feet are and where the eye looks, at the window's speeds and with its bob.

import { RADIAN, clamp, wrapped } from "../document.js";
import { body, grid } from "./data.js";
import { nearestFeet, slide } from "./footing.js";
import { route } from "./route.js";

/** @typedef {{ahead: number, aside: number, turn: number, tilt: number, runs: boolean}} Intent Each number is from -1 to 1. */

/** After a stair or a stoop, the eye makes up this share of its lag in a second, and this many eye heights more. */
const EASING = { share: 14, eyeHeights: 0.25 };
/** A step that gets less than this share of its way is pushing at a wall, and does not jog. */
const LEAST_PROGRESS = 0.05;
/** A step that gets less than this share of its way ahead takes hold of a ladder. */
const PUSHING = 0.35;
/** Chromium's software renderer drops a triangle with a corner exactly abreast of the eye, which is moved off round numbers by these eye heights. */
const NUDGE = [0.00037, 0, 0.00061];

export const walker = {
  feet: { x: 0, z: 0, on: { id: 0, x: 0, z: 0, y: 0, viewpoint: 0, leeway: 0, stoop: 0 } },
  yaw: 0,
  pitch: 0,
  /** The way that it wants to go, in the world's units a second. */
  velocity: [0, 0, 0],
  /** Whether its last step was stopped by something. */
  isPushing: false,
  /** @type {number[] | null} Where the feet are while a lift or a ladder takes them off the grid. */
  aloft: null,
};
/** @type {import("./footing.js").Foothold[]} What is left of the way to a click. */
let legs = [];
let [lag, bobDegrees] = [0, 0];

const restingHeight = () => walker.feet.on.y + body.eye - walker.feet.on.stoop;
const bob = () => body.bobHeight * Math.sin(bobDegrees * RADIAN);
export const feetPlace = () => walker.aloft ?? [walker.feet.x * grid.spacing, walker.feet.on.y, walker.feet.z * grid.spacing];
export const restingEye = () => feetPlace().map((at, axis) => at + (axis === 1 ? body.eye - walker.feet.on.stoop : 0));
export const eyePlace = () => restingEye().map((at, axis) => at + (axis === 1 ? lag + bob() : NUDGE[axis] * body.eye));

/** Stands as near to this place of the eye as the feet can be. */
export function standAt(/** @type {number[]} */ [x, y, z]) {
  [walker.feet, walker.aloft, legs, lag, bobDegrees] = [nearestFeet([x, y - body.eye, z]), null, [], 0, 0];
}

export function walkTo(/** @type {number[]} */ point) {
  legs = route(walker.feet.on, nearestFeet(point).on);
}

/** @type {(yaw: number, pitch: number) => void} */
export function turnBy(yaw, pitch) {
  [walker.yaw, walker.pitch] = [wrapped(walker.yaw + yaw), clamp(walker.pitch + pitch, -89, 89)];
}

/** @type {(intent: Intent, reach: number) => number[]} The move along X and Z, of at most this many steps of the grid. */
function wantedMove({ ahead, aside }, reach) {
  if (ahead || aside) {
    const [sin, cos, length] = [Math.sin(walker.yaw * RADIAN), Math.cos(walker.yaw * RADIAN), reach / Math.max(Math.hypot(ahead, aside), 1)];
    legs = [];
    return [(aside * cos - ahead * sin) * length, (-aside * sin - ahead * cos) * length];
  }
  while (legs.length && Math.hypot(legs[0].x - walker.feet.x, legs[0].z - walker.feet.z) < 0.5) legs.shift();
  const left = legs.length ? [legs[0].x - walker.feet.x, legs[0].z - walker.feet.z] : [0, 0];
  return left.map((length) => length * Math.min(reach / (Math.hypot(...left) || 1), 1));
}

/** @type {(intent: Intent, seconds: number) => boolean} Returns whether there is more to do. */
export function advanceWalker(intent, seconds) {
  const [before, height] = [walker.feet, restingHeight()];
  // Moving at the middle of the turn follows the arc.
  turnBy((intent.turn * body.turn * seconds) / 2, intent.tilt * body.tilt * seconds);
  const [across, along] = walker.aloft ? [0, 0] : wantedMove(intent, ((intent.runs ? body.run : body.pace) * seconds) / grid.spacing);
  turnBy((intent.turn * body.turn * seconds) / 2, 0);
  walker.feet = slide(before, across, along);
  walker.velocity = [across, 0, along].map((length) => (length * grid.spacing) / (seconds || 1));
  const isJogging = Math.hypot(walker.feet.x - before.x, walker.feet.z - before.z) > LEAST_PROGRESS * Math.hypot(across, along);
  walker.isPushing = (walker.feet.x - before.x) * across + (walker.feet.z - before.z) * along < PUSHING * (across ** 2 + along ** 2);
  lag += height - restingHeight() + (isJogging ? 0 : bob());
  bobDegrees = isJogging ? bobDegrees + body.bobSpeed * seconds : 0;
  if (!isJogging && seconds > 0) legs = [];
  lag = Math.sign(lag) * Math.max(Math.abs(lag) * Math.exp(-EASING.share * seconds) - EASING.eyeHeights * body.eye * seconds, 0);
  return isJogging || lag !== 0 || legs.length > 0 || Object.values(intent).some((value) => value !== 0 && typeof value === "number");
}
