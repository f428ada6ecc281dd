// The page's data, and the unpacking of its long lists. Positions count from `origin` unless they say otherwise.

import { byId } from "../document.js";

/** @typedef {{text: string, count: number, strides: number[], unit: number}} Packed See `numbers.rs`. */
/** @typedef {Record<string, ArrayLike<number>>} Uniforms */
/** @typedef {{image: number, wrap: number[], isNearest: boolean, hasMipmaps: boolean}} Sampler */
/** @typedef {{program: number, uniforms: Record<string, number[]>, maps: Record<string, Sampler>}} Call */
/** @typedef {{sides: number[][], sun: number}} Probe An ambient cube. */
/** @typedef {{first: number, count: number, call: Call, isLikeLast: boolean, isGlass: boolean, isTwoSided: boolean, isBackdrop: boolean, nearer: number,
 * mover: number | null, probe: Probe | null, door: {bounds: number[][], call: Call} | null}} Batch A door here is one that fades. */
/** @typedef {{parent: number | null, to: number[], from: number[], turns: [number[], number, number, number][], slide: number[], rise: number,
 * door: {bounds: number[][], sweep: number} | null}} Mover See `movers.rs`. */
/** @typedef {{inside: number[], rise: number, landings: number[][]}} Stop */
/** @typedef {{car: {mover: number, half: number[], scale: number} | null, stops: Stop[]}} Shaft One with no car is a ladder. */
/** @typedef {{at: number[], yaw: number, pitch: number}} View Its place is in the world's own coordinates. */

/** @type {{
 * origin: number[], decimals: number, fov: number, start: View, stops: View[], floors: {page: number[][], eye: number | null}[],
 * grid: {spacing: number, block: number, heightUnit: number, riseUnit: number, plates: Packed, footholds: Packed, zones: Packed},
 * body: {keys: Record<string, string>, pace: number, run: number, turn: number, tilt: number, bobHeight: number, bobSpeed: number,
 *   eye: number, step: number, radius: number},
 * geometry: {attributes: Record<string, {width: number, values: Packed}>, indices: Packed, batches: Batch[]},
 * images: string[], movers: Mover[], shafts: Shaft[], lamps: {vectors: number[][], mover: number | null}[],
 * shading: {programs: {head: string, sources: number[]}[], sources: string[], clear: number[] | null, uniforms: Uniforms,
 *   real: {sky: number | null, uniforms: Uniforms, sun: number[], ground: number[], skyDimming: number, adaptingSeconds: number, shades: number[]} | null},
 * baked: {size: number[], planes: Packed[], sheets: Packed, headings: number, metered: Packed, mirrored: Packed, environmentSide: number,
 *   environmentMaps: {texels: Packed, origin: number[], sides: number[]}[]} | null,
 * }} */
export const world = JSON.parse(byId("data").textContent ?? "");
export const { grid, body } = world;

export function blobOf(/** @type {string} */ base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Blob([bytes]);
}

/** @type {(packed: Packed) => Promise<Int32Array<ArrayBuffer>>} They are not yet multiplied by their unit. */
export async function integers({ text, count, strides }) {
  const inflated = blobOf(text).stream().pipeThrough(new DecompressionStream("deflate"));
  const [bytes, numbers] = [new Uint8Array(await new Response(inflated).arrayBuffer()), new Int32Array(count)];
  for (let [at, next] = [0, 0]; at < count; at++) {
    let [zigzag, shift] = [0, 0];
    for (; bytes[next] >= 0x80; shift += 7) zigzag |= (bytes[next++] & 0x7f) << shift;
    zigzag |= bytes[next++] << shift;
    numbers[at] = (zigzag >>> 1) ^ -(zigzag & 1);
  }
  for (const stride of strides) for (let at = stride; at < count; at++) numbers[at] += numbers[at - stride];
  return numbers;
}

/** @type {(packed: Packed) => Promise<Float32Array>} */
export const floats = async (packed) => new Float32Array(await integers(packed)).map((value) => value * packed.unit);

/** @type {(a: ArrayLike<number>, b: ArrayLike<number>) => number[]} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
/** @type {(bounds: number[][], point: number[]) => number[]} The way from a point to the nearest point of a box. */
export const gapTo = ([min, max], point) => point.map((at, axis) => Math.max(min[axis] - at, 0) + Math.min(max[axis] - at, 0));
