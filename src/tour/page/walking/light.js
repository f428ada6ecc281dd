// Baked light: unpacks the lightmap, and lets the eye adapt to what was metered at each viewpoint.

import { floats, integers, world } from "./data.js";

/** @typedef {import("./data.js").Uniforms} Uniforms */

/** What is metered, in stops: white balance and exposure, and then the light around and the share of sun in it. */
const METERED = 8;
/** The eye has adapted within this many stops. */
const ADAPTED = 0.01;

/** @type {Float32Array[]} */
let [metered, mirrored] = [];
/** @type {number[] | null} */
let adapted = null;

/** @type {(baked: NonNullable<typeof world.baked>) => Promise<Uint16Array>} The lightmap's half floats. */
export async function loadLight(baked) {
  [metered, mirrored] = await Promise.all([baked.metered, baked.mirrored].map(floats));
  const texels = new Uint16Array(4 * baked.size[0] * baked.size[1]);
  // Green comes first, since red and blue are kept as their difference from it.
  for (const channel of [1, 0, 2, 3]) {
    const [plane, { unit }] = [await integers(baked.planes[channel]), baked.planes[channel]];
    for (let at = 0; at < plane.length; at++) texels[4 * at + channel] = Math.max(plane[at] * unit + (channel % 2 ? 0 : texels[4 * at + 1]), 0);
  }
  return texels;
}

/** The index of the environment map that serves at a viewpoint, or -1. */
export const mirroredAt = (/** @type {number} */ viewpoint) => mirrored[viewpoint];

/** @type {(viewpoint: number, yaw: number, seconds: number) => boolean} Returns whether there is further to go. */
export function adapt(viewpoint, yaw, seconds) {
  const { baked, shading } = world;
  if (!baked || !shading.real) return false;
  const heading = ((yaw + 360) / 360) * baked.headings;
  const [from, to] = [0, 1].map((next) => METERED * (viewpoint * baked.headings + ((Math.floor(heading) + next) % baked.headings)));
  const suited = Array.from({ length: METERED }, (_, at) => metered[from + at] + (metered[to + at] - metered[from + at]) * (heading % 1));
  const kept = Math.exp(-seconds / shading.real.adaptingSeconds);
  const left = suited.map((stops, at) => ((adapted?.[at] ?? stops) - stops) * kept);
  const isAdapting = left.some((stops) => Math.abs(stops) > ADAPTED);
  adapted = isAdapting ? suited.map((stops, at) => stops + left[at]) : suited;
  return isAdapting;
}

/** @type {(probe: import("./data.js").Probe) => Uniforms} */
export function probeUniforms({ sides, sun }) {
  return { probe_along: [0, 2, 4].flatMap((side) => sides[side]), probe_against: [1, 3, 5].flatMap((side) => sides[side]), probe_sun: [sun] };
}

/** @type {() => Uniforms} The same as `RealLight` sets in the window. */
export function lightUniforms() {
  const { real } = world.shading;
  if (!real || !adapted) return {};
  const factors = adapted.map((stops) => 2 ** stops);
  const [balance, exposure, usual] = [factors.slice(0, 3), factors[3], real.shades.reduce((a, b) => a + b) / real.shades.length];
  const balanced = (/** @type {number[]} */ light) => light.map((own, channel) => own * balance[channel]);
  const sides = real.shades.map((shade) => factors.slice(4, 7).map((light) => (light * shade) / usual));
  return {
    ...real.uniforms,
    ...probeUniforms({ sides, sun: adapted[7] }),
    balance,
    exposure: [exposure],
    sun_color: balanced(real.sun),
    ground: balanced(real.ground),
    sky_exposure: [exposure / (1 + real.skyDimming * exposure)],
  };
}
