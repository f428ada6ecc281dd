// Brings lifts and rides them, and climbs ladders. Lengths are in eye heights.

import { RADIAN, clamp } from "../document.js";
import { body, minus, world } from "./data.js";
import { feetPlace, standAt, walker } from "./walker.js";

/** @typedef {import("./data.js").Shaft} Shaft */

/** A lift comes for feet that are this near to its shaft. A ladder is held from this many radii away. */
const CALLING_REACH = 2;
const HOLDING_RADII = 2.5;
/** For each second: with the visitor, and for a lift that is fetching them. */
const SHAFT_SPEEDS = [1, 3];
const DWELL_SECONDS = 0.6;
/** Someone who looks down by more degrees than this climbs down. */
const LOOKING_DOWN = 40;

/** @type {{shaft: Shaft, path: number[][]} | null} The points that the feet have still to pass. */
let trip = null;
/** A lift that has carried the visitor stays until they have stepped out of it. */
let [dwelt, hasCarried, goesDown] = [0, false, false];

/** @type {(stop: import("./data.js").Stop) => number[]} */
const offsetFrom = (stop) => minus(feetPlace(), stop.inside);

/** @type {(shaft: Shaft, at: number, down: boolean) => number} The next stop that way, or else the other way. */
const nextStop = ({ stops }, at, down) => (stops[at + (down ? -1 : 1)] ? at + (down ? -1 : 1) : at + (down ? 1 : -1));

/** @type {(shaft: Shaft, at: number) => void} */
function tryLadder(shaft, at) {
  const [x, , z] = offsetFrom(shaft.stops[at]);
  if (!walker.isPushing || Math.hypot(x, z) > HOLDING_RADII * body.radius) return;
  const { inside, landings } = shaft.stops[nextStop(shaft, at, walker.pitch < -LOOKING_DOWN)];
  const ahead = (/** @type {number[]} */ landing) => {
    const [across, , along] = minus(landing, inside);
    return -(across * Math.sin(walker.yaw * RADIAN) + along * Math.cos(walker.yaw * RADIAN)) / Math.hypot(across, along);
  };
  trip = { shaft, path: [shaft.stops[at].inside, inside, landings.reduce((a, b) => (ahead(b) > ahead(a) ? b : a))] };
}

/** @type {(shaft: Shaft, at: number, seconds: number) => string} Says whether the visitor is `aboard`, or the lift is `coming`. */
function serveLift(shaft, at, seconds) {
  const [{ car, stops }, [x, , z]] = [shaft, offsetFrom(shaft.stops[at])];
  const [outX, outZ] = [Math.abs(x) - (car?.half[0] ?? 0), Math.abs(z) - (car?.half[2] ?? 0)];
  if (!car || Math.hypot(Math.max(outX, 0), Math.max(outZ, 0)) > CALLING_REACH * body.eye) return "";
  const [mover, isAboard] = [world.movers[car.mover], Math.max(outX, outZ) < 0];
  // The grid has a floor at every stop, so the lift must be there before the visitor is.
  const most = isAboard ? Infinity : (SHAFT_SPEEDS[1] * body.eye * seconds) / car.scale;
  mover.rise = clamp(stops[at].rise, mover.rise - most, mover.rise + most);
  if (!isAboard) return mover.rise === stops[at].rise ? "" : "coming";
  const isInside = outX <= -Math.min(body.radius, car.half[0] / 2) && outZ <= -Math.min(body.radius, car.half[2] / 2);
  const isReady = isInside && !hasCarried && (walker.isPushing || walker.velocity.every((speed) => speed === 0));
  dwelt = isReady ? dwelt + Math.max(seconds, Number.EPSILON) : 0;
  if (dwelt >= DWELL_SECONDS) {
    const next = nextStop(shaft, at, goesDown);
    trip = { shaft, path: [stops[next].inside.map((middle, axis) => middle + [x, 0, z][axis])] };
    [dwelt, hasCarried, goesDown] = [0, true, next < at];
  }
  return "aboard";
}

/** @type {(shaft: Shaft, path: number[][], seconds: number) => void} */
function travel({ car }, path, seconds) {
  const [from, way] = [feetPlace(), minus(path[0], feetPlace())];
  const share = Math.min((SHAFT_SPEEDS[0] * body.eye * seconds) / (Math.hypot(...way) || Number.EPSILON), 1);
  const [x, y, z] = (walker.aloft = from.map((at, axis) => at + way[axis] * share));
  if (car) world.movers[car.mover].rise += (Math.sign(way[1]) * Math.hypot(...way) * share) / car.scale;
  if (share === 1) path.shift();
  if (!path.length) standAt([x, y + body.eye, z]);
}

/** @type {(seconds: number) => boolean} Returns whether there is more to do. */
export function advanceShafts(seconds) {
  if (trip && walker.aloft) {
    travel(trip.shaft, trip.path, seconds);
    return true;
  }
  trip = null;
  const states = world.shafts.map((shaft) => {
    const at = shaft.stops.findIndex((stop) => Math.abs(offsetFrom(stop)[1]) <= body.step);
    if (at >= 0 && !shaft.car) tryLadder(shaft, at);
    return at < 0 ? "" : serveLift(shaft, at, seconds);
  });
  if (!states.includes("aboard")) [dwelt, hasCarried] = [0, false];
  if (trip) walker.aloft = feetPlace();
  return trip !== null || dwelt > 0 || states.includes("coming");
}
