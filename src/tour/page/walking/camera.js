// The camera's matrices, and the ray through a pixel. The eye is at the origin, as the shaders expect.

import { RADIAN } from "../document.js";
import { body, world } from "./data.js";
import { walker } from "./walker.js";

/** The near plane, in eye heights. Its corners stay inside the body. */
const NEAR = 0.05;
/** On an upright screen the field of view goes across, until the height would take in more than this. */
const TALLEST_FIELD = 92;

/** @type {() => number[]} The tangents of half the field of view, across and up. */
export function halfField() {
  const [aspect, usual] = [innerWidth / innerHeight, Math.tan((world.fov / 2) * RADIAN)];
  const up = Math.max(usual, Math.min(usual / aspect, Math.tan((TALLEST_FIELD / 2) * RADIAN)));
  return [up * aspect, up];
}

const orientation = () => new DOMMatrix().rotateAxisAngle(0, 1, 0, walker.yaw).rotateAxisAngle(1, 0, 0, walker.pitch);

/** The far plane is endless. */
export function toClip() {
  const [across, up] = halfField();
  const lens = new DOMMatrix([1 / across, 0, 0, 0, 0, 1 / up, 0, 0, 0, 0, -1, -1, 0, 0, -2 * NEAR * body.eye, 0]);
  return lens.multiply(orientation().inverse());
}

/** @type {(matrix: DOMMatrix) => number[]} */
export const linearPart = (matrix) => [...matrix.toFloat64Array()].filter((_, at) => at < 12 && at % 4 < 3);

/** The matrix from X, Y and 1 in clip space to a direction. */
export const toWay = () => linearPart(orientation().scale(halfField()[0], halfField()[1], -1));

/** @type {(x: number, y: number) => number[]} The direction through a pixel of the page. */
export function wayThrough(x, y) {
  const [matrix, across, up] = [toWay(), (2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight];
  return [0, 1, 2].map((axis) => matrix[axis] * across + matrix[3 + axis] * up + matrix[6 + axis]);
}
