// The tour's data, and where the eye looks.

import { RADIAN, byId } from "../document.js";

/** @typedef {{to: number, way: number[], bends: boolean, rises: boolean, storey: number | null}} Link
 * `way` runs to its mark, in eye heights. If it climbs or descends, `storey` is the floor that it leads to. */
/** @typedef {{eye: number[], yaw: number, pitch: number, isStep: boolean, floor: number | null, spot: number[] | null, links: Link[]}} Stop */

/** Across the longer side of the screen. */
export const FIELD = { least: 35, usual: 100, most: 115 };

export const yawOf = (/** @type {Link} */ { way }) => Math.atan2(-way[0], -way[2]) / RADIAN;

/** @type {{first: number, sides: number[][], spread: number, stops: Stop[]}} */
export const { first, sides, spread, stops } = JSON.parse(byId("data").textContent ?? "");

export const eye = { yaw: 0, pitch: 0, field: FIELD.usual };
export const focal = () => Math.max(innerWidth, innerHeight) / 2 / Math.tan((eye.field / 2) * RADIAN);

/** @type {(way: number[]) => number[]} To the right, down and ahead of the eye. */
export function seen([x, y, z]) {
  const [yaw, pitch] = [eye.yaw * RADIAN, eye.pitch * RADIAN];
  const level = -x * Math.sin(yaw) - z * Math.cos(yaw);
  const right = x * Math.cos(yaw) - z * Math.sin(yaw);
  return [right, level * Math.sin(pitch) - y * Math.cos(pitch), level * Math.cos(pitch) + y * Math.sin(pitch)];
}
