// The rings on the floor that lead to other stops, and the arrow that finds one when none is in sight.

import { RADIAN, button, byId, cheapest, clamp, floors, wordsOf, wrapped } from "../document.js";
import { eye, focal, seen, stops, yawOf } from "./common.js";

/** @typedef {import("./common.js").Link} Link */

/** Half the width and the height of a ring's button, in pixels. */
const HALF_MARK = [36, 28];
/** The arrow brings a ring to this share of the screen's height below its middle, if nothing covers that. */
const BELOW_THE_MIDDLE = 0.12;

/** @type {(from: number, link: Link, go: () => void) => HTMLButtonElement} */
export function markFor(from, { to, rises, storey }, go) {
  const isSameRoom = [wordsOf(from), wordsOf(from, "i")].includes(wordsOf(to));
  const stairs = storey === null ? "" : `${rises ? "Up" : "Down"} to ${floors[storey].textContent}`;
  const mark = button("mark", stairs || `Go to ${wordsOf(to)}`, go);
  const label = Object.assign(document.createElement("span"), { textContent: stairs || (isSameRoom ? "" : wordsOf(to)) });
  mark.append(document.createElement("b"), label);
  return mark;
}

/** @type {(x: number, y: number) => boolean} Whether a ring here would be whole, and under no control. */
function isFree(x, y) {
  const [left, right, top, bottom] = [x - HALF_MARK[0], x + HALF_MARK[0], y - HALF_MARK[1], y + HALF_MARK[1]];
  const covers = (/** @type {Element} */ control) => {
    const box = control.getBoundingClientRect();
    return box.left < right && box.right > left && box.top < bottom && box.bottom > top;
  };
  const controls = [...document.querySelectorAll("#tour header, #plan, #list, #hint:not(.read)")];
  return left >= 0 && right <= innerWidth && top >= 0 && bottom <= innerHeight && !controls.some(covers);
}

const nearestLink = (/** @type {number} */ here) => cheapest(stops[here].links, (link) => Math.abs(wrapped(yawOf(link) - eye.yaw)));

/** @type {(here: number, isMoving: boolean) => void} */
export function drawMarks(here, isMoving) {
  const marks = [...byId("marks").querySelectorAll("button")];
  marks.forEach((mark, at) => {
    const { way } = stops[here].links[at];
    const [[right, down, ahead], distance] = [seen(way), Math.hypot(...way)];
    const [x, y] = [innerWidth / 2 + (focal() * right) / ahead, innerHeight / 2 + (focal() * down) / ahead];
    const size = clamp(focal() / distance / 230, 0.6, 1.3);
    const ring = /** @type {HTMLElement} */ (mark.firstChild);
    mark.hidden = isMoving || !(ahead > 0 && isFree(x, y));
    mark.style.transform = `translate(${x}px, ${y}px)`;
    ring.style.transform = `scale(${size}, ${size * clamp(-way[1] / distance, 0.42, 1)})`;
  });
  const link = nearestLink(here);
  byId("cue").hidden = !link || isMoving || marks.some((mark) => !mark.hidden);
  byId("cue").className = link && wrapped(yawOf(link) - eye.yaw) > 0 ? "left" : "right";
}

/** @type {(here: number) => number[]} The turn and the tilt that bring the nearest ring into sight. */
export function turnToMark(here) {
  const link = nearestLink(here);
  if (!link) return [0, 0];
  const [x, y, z] = link.way;
  const below = [BELOW_THE_MIDDLE * innerHeight].find((it) => isFree(innerWidth / 2, innerHeight / 2 + it)) ?? 0;
  const pitch = (Math.atan2(y, Math.hypot(x, z)) + Math.atan(below / focal())) / RADIAN;
  return [wrapped(yawOf(link) - eye.yaw), pitch - eye.pitch];
}
