// Keeps the feet to the navigation grid. X and Z are in the grid's own steps here, and Y is a height.

import { clamp } from "../document.js";
import { body, grid, integers } from "./data.js";

/** @typedef {{id: number, x: number, z: number, y: number, viewpoint: number, leeway: number, stoop: number}} Foothold
 * `leeway` has four bits for each of +X, +Z, -X and -Z: the fifteenths of a step that the body can take that way. */
/** @typedef {{x: number, z: number, on: Foothold}} Feet `on` is the foothold that is nearest to them. */

export const FREE = 0xffff;
/** From each corner of a square to the next. */
const WAYS = [[1, 0], [0, 1], [-1, 0], [0, -1]];
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
/** A move is made in strides of at most this many steps, so that it cannot pass through anything. */
const STRIDE = 0.45;
/** In the search for the nearest place, a height counts this many times as much as a length. A point in the air belongs to the floor below. */
const HEIGHT_WEIGHT = { up: 3, down: 0.5 };

/** @type {Int32Array[][]} The columns of each are Z, X, height, viewpoint and two more. See `footing.rs`. */
let [plates, footholds] = [];

export async function loadGrid() {
  const columns = (/** @type {Int32Array} */ all) => [0, 1, 2, 3, 4, 5].map((at) => all.subarray((at * all.length) / 6, ((at + 1) * all.length) / 6));
  [plates, footholds] = (await Promise.all([grid.plates, grid.footholds].map(integers))).map(columns);
}

/** @type {(columns: Int32Array[], x: number, z: number) => number[]} The rows at a point, by a binary search. */
function rowsAt([zs, xs], x, z) {
  let [low, high] = [0, zs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((zs[middle] - z || xs[middle] - x) < 0) low = middle + 1;
    else high = middle;
  }
  const rows = [];
  while (zs[low] === z && xs[low] === x) rows.push(low++);
  return rows;
}

/** @type {(row: number) => Foothold} */
function footholdIn(row) {
  const [z, x, y, viewpoint, leeway, stoop] = footholds.map((column) => column[row]);
  return { id: row, x, z, y: y * grid.heightUnit, viewpoint, leeway, stoop: stoop * grid.heightUnit };
}

/** @type {(row: number, x: number, z: number) => Foothold} The point of a plate that is nearest to this one. */
function onPlate(row, x, z) {
  const [[blockZ, blockX, middle, viewpoint, riseX, riseZ], { block }] = [plates.map((column) => column[row]), grid];
  const [across, along] = [x - blockX * block, z - blockZ * block].map((at) => clamp(Math.round(at), 0, block - 1));
  const y = middle * grid.heightUnit + (riseX * (across - (block - 1) / 2) + riseZ * (along - (block - 1) / 2)) * grid.riseUnit;
  const id = footholds[0].length + (row * block + along) * block + across;
  return { id, x: blockX * block + across, z: blockZ * block + along, y, viewpoint, leeway: FREE, stoop: 0 };
}

/** @type {(x: number, z: number, y: number) => Foothold | undefined} The one at a point that is within a step of this height. */
export function footholdAt(x, z, y) {
  const onPlates = rowsAt(plates, Math.floor(x / grid.block), Math.floor(z / grid.block)).map((row) => onPlate(row, x, z));
  const near = [...onPlates, ...rowsAt(footholds, x, z).map(footholdIn)].filter((it) => Math.abs(it.y - y) <= body.step);
  return near.sort((a, b) => Math.abs(a.y - y) - Math.abs(b.y - y))[0];
}

/** @type {(corners: (Foothold | undefined)[]) => number[][]} Marching squares: the convex part of a square where the feet can be. */
function freePart(corners) {
  return corners.flatMap((own, at) => {
    if (!own) return [];
    const toward = (/** @type {number} */ way) => [own.x, own.z].map((from, axis) => from + (WAYS[way][axis] * ((own.leeway >> (4 * way)) & 15)) / 15);
    return [...(corners[(at + 3) % 4] ? [] : [toward((at + 1) % 4)]), [own.x, own.z], ...(corners[(at + 1) % 4] ? [] : [toward(at)])];
  });
}

/** @type {(polygon: number[][], x: number, z: number) => number[][]} The point itself if it is inside, or else the nearest on each edge. */
function nearestIn(polygon, x, z) {
  const edges = polygon.map(([fromX, fromZ], at) => {
    const [toX, toZ] = polygon[(at + 1) % polygon.length];
    const [wayX, wayZ, offX, offZ] = [toX - fromX, toZ - fromZ, x - fromX, z - fromZ];
    const share = clamp((offX * wayX + offZ * wayZ) / (wayX * wayX + wayZ * wayZ || 1), 0, 1);
    return { side: wayX * offZ - wayZ * offX, point: [fromX + wayX * share, fromZ + wayZ * share] };
  });
  const isInside = edges.every(({ side }) => side >= 0) && edges.some(({ side }) => side > 0);
  return isInside ? [[x, z]] : edges.map(({ point }) => point);
}

/** @type {(x: number, z: number, y: number) => Feet | undefined} The nearest place within a square or so. */
function settled(x, z, y) {
  /** @type {Feet | undefined} */
  let best;
  const from = (/** @type {{x: number, z: number}} */ place) => Math.hypot(place.x - x, place.z - z);
  for (const square of [4, 0, 1, 2, 3, 5, 6, 7, 8]) {
    const [left, top] = [Math.floor(x) + (square % 3) - 1, Math.floor(z) + Math.floor(square / 3) - 1];
    const corners = CORNERS.map(([across, along]) => footholdAt(left + across, top + along, y));
    const [on] = corners.filter((it) => it !== undefined).sort((a, b) => from(a) - from(b));
    for (const [nearX, nearZ] of nearestIn(freePart(corners), x, z)) {
      if (!best || from({ x: nearX, z: nearZ }) < from(best)) best = { x: nearX, z: nearZ, on };
    }
    if (best && from(best) === 0) break;
  }
  return best;
}

/** @type {(feet: Feet, across: number, along: number) => Feet} Goes as far as it can, and slides along whatever stops it. */
export function slide(feet, across, along) {
  const strides = Math.ceil(Math.hypot(across, along) / STRIDE);
  for (let stride = 0; stride < strides; stride++) feet = settled(feet.x + across / strides, feet.z + along / strides, feet.on.y) ?? feet;
  return feet;
}

/** @type {(point: number[]) => Feet} The place in the whole grid that is nearest to a point, which is in the world's units. */
export function nearestFeet([across, y, along]) {
  const [x, z, { block, spacing, heightUnit }] = [across / grid.spacing, along / grid.spacing, grid];
  const nearestRow = (/** @type {Int32Array[]} */ [zs, xs, ys], /** @type {number} */ side) => {
    const off = (/** @type {number} */ at, /** @type {number} */ first) => at - clamp(at, first * side, (first + 1) * side - 1);
    let [best, least] = [-1, Infinity];
    for (let row = 0; row < zs.length; row++) {
      const rise = (ys[row] * heightUnit - y) / spacing;
      const cost = off(x, xs[row]) ** 2 + off(z, zs[row]) ** 2 + (rise * HEIGHT_WEIGHT[rise > 0 ? "up" : "down"]) ** 2;
      if (cost < least) [best, least] = [row, cost];
    }
    return { best, least };
  };
  const [plate, foothold] = [nearestRow(plates, block), nearestRow(footholds, 1)];
  const on = plate.least < foothold.least ? onPlate(plate.best, x, z) : footholdIn(foothold.best);
  const isBeside = Math.hypot(on.x - x, on.z - z) < 2;
  return (isBeside && settled(x, z, on.y)) || { x: on.x, z: on.z, on };
}
