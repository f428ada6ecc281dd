// The tour's data, and where the eye looks. Angles are in degrees. Yaw 0 faces -Z, and more turns left.

/** @typedef {{to: number, way: number[], bends: boolean, rises: boolean, storey: number | null}} Link
 * `way` runs to its mark, in eye heights. If it climbs or descends, `storey` is the floor that it leads to. */
/** @typedef {{eye: number[], yaw: number, pitch: number, isStep: boolean, floor: number | null, spot: number[] | null, links: Link[]}} Stop */

/** Across the longer side of the screen. */
export const FIELD = { least: 35, usual: 100, most: 115 };
export const RADIAN = Math.PI / 180;

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const wrapped = (/** @type {number} */ angle) => angle - 360 * Math.round(angle / 360);
export const yawOf = (/** @type {Link} */ { way }) => Math.atan2(-way[0], -way[2]) / RADIAN;

/** @type {{first: number, sides: number[][], spread: number, stops: Stop[]}} */
export const { first, sides, spread, stops } = JSON.parse(byId("data").textContent ?? "");
export const figures = [...document.querySelectorAll("figure.stop")];
export const floors = [...document.querySelectorAll("figure.floor")];
/** @type {(stop: number, tag?: string) => string} */
export const wordsOf = (stop, tag = "b") => figures[stop].querySelector(tag)?.textContent ?? "";

export const eye = { yaw: 0, pitch: 0, field: FIELD.usual };
export const focal = () => Math.max(innerWidth, innerHeight) / 2 / Math.tan((eye.field / 2) * RADIAN);

/** @type {(way: number[]) => number[]} To the right, down and ahead of the eye. */
export function seen([x, y, z]) {
  const [yaw, pitch] = [eye.yaw * RADIAN, eye.pitch * RADIAN];
  const level = -x * Math.sin(yaw) - z * Math.cos(yaw);
  const right = x * Math.cos(yaw) - z * Math.sin(yaw);
  return [right, level * Math.sin(pitch) - y * Math.cos(pitch), level * Math.cos(pitch) + y * Math.sin(pitch)];
}

/** @type {(className: string, label: string, act: () => void) => HTMLButtonElement} */
export function button(className, label, act) {
  const made = Object.assign(document.createElement("button"), { className, onclick: act });
  made.setAttribute("aria-label", label);
  return made;
}

/** @type {<T>(items: T[], cost: (item: T) => number) => T | undefined} */
export const cheapest = (items, cost) => [...items].sort((a, b) => cost(a) - cost(b))[0];
