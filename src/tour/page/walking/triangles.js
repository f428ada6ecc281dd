// The triangles on the CPU: finds the one under a click, and puts glass in order.

import { floats, integers, minus, world } from "./data.js";

/** Glass with more triangles than this in a batch is left in the order that it came in. */
const MOST_SORTED = 4000;

/** The cosine of the steepest slope that counts as a floor. */
const FLOOR_NORMAL_Y = 0.64;

export const mesh = { positions: /** @type {Float32Array} */ (new Float32Array()), indices: new Uint32Array() };

export async function loadTriangles() {
  const { attributes, indices } = world.geometry;
  if (attributes.position) mesh.positions = await floats(attributes.position.values);
  mesh.indices = new Uint32Array((await integers(indices)).buffer);
}

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: number[], b: number[]) => number[]} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(at: number, from: number[]) => number[]} The way from a point to the vertex of an index. */
function toVertex(at, from) {
  const [first, { positions }] = [3 * mesh.indices[at], mesh];
  return [positions[first] - from[0], positions[first + 1] - from[1], positions[first + 2] - from[2]];
}

/** @type {(eye: number[], way: number[]) => {point: number[], isFloor: boolean} | undefined} The nearest point along a ray that is on something still and solid. */
export function pick(eye, way) {
  let [nearest, isFloor] = [Infinity, false];
  for (const { first, count } of world.geometry.batches.filter((it) => it.mover === null && !it.door && !it.isBackdrop)) {
    for (let at = first; at < first + count; at += 3) {
      const [a, b, c] = [toVertex(at, eye), toVertex(at + 1, eye), toVertex(at + 2, eye)];
      const side = dot(cross(a, b), way);
      if (side * dot(cross(b, c), way) < 0 || side * dot(cross(c, a), way) < 0) continue;
      const normal = cross(minus(b, a), minus(c, a));
      const distance = dot(normal, a) / dot(normal, way);
      if (side === 0 || !(distance > 0 && distance < nearest)) continue;
      [nearest, isFloor] = [distance, way[1] < 0 && Math.abs(normal[1]) > FLOOR_NORMAL_Y * Math.hypot(...normal)];
    }
  }
  return nearest < Infinity ? { point: eye.map((at, axis) => at + way[axis] * nearest), isFloor } : undefined;
}

/** @type {(batch: import("./data.js").Batch, eye: number[]) => Uint32Array | undefined} Its indices, from the farthest triangle. */
export function farthestFirst({ first, count }, eye) {
  if (count > 3 * MOST_SORTED) return undefined;
  const triangles = Array.from({ length: count / 3 }, (_, number) => {
    const corners = [0, 1, 2].map((corner) => toVertex(first + 3 * number + corner, eye));
    return { at: first + 3 * number, distance: Math.hypot(...[0, 1, 2].map((axis) => corners[0][axis] + corners[1][axis] + corners[2][axis])) };
  });
  return Uint32Array.from(triangles.sort((a, b) => b.distance - a.distance).flatMap(({ at }) => [...mesh.indices.subarray(at, at + 3)]));
}
