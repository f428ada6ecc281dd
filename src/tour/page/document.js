// What both kinds of page read from their HTML, and small helpers. Angles are in degrees. Yaw 0 faces -Z, and more turns left.

export const RADIAN = Math.PI / 180;

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const wrapped = (/** @type {number} */ angle) => angle - 360 * Math.round(angle / 360);

export const figures = [...document.querySelectorAll("figure.stop")];
export const floors = [...document.querySelectorAll("figure.floor")];
/** @type {(stop: number, tag?: string) => string} */
export const wordsOf = (stop, tag = "b") => figures[stop].querySelector(tag)?.textContent ?? "";

/** @type {(className: string, label: string, act: () => void) => HTMLButtonElement} */
export function button(className, label, act) {
  const made = Object.assign(document.createElement("button"), { className, onclick: act });
  made.setAttribute("aria-label", label);
  return made;
}

/** @type {<T>(items: T[], cost: (item: T) => number) => T | undefined} */
export const cheapest = (items, cost) => [...items].sort((a, b) => cost(a) - cost(b))[0];
