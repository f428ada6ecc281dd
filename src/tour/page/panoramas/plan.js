// The plan of each storey, with a dot for each stop.

import { button, byId, cheapest, clamp, wordsOf } from "../document.js";
import { growPlan, isPlanLarge, isPlanPrecise, showPlan } from "../panels.js";
import { eye, stops } from "./common.js";

/** A click chooses the nearest dot within this many pixels: of a small plan, and of a large one. */
const DOT_REACH = [12, 44];

export function turnCone() {
  document.getElementById("cone")?.style.setProperty("transform", `rotate(${-eye.yaw}deg)`);
}

/** @type {(floor: number, here: number, go: (stop: number) => void) => void} */
export function showFloor(floor, here, go) {
  const dots = stops.flatMap(({ floor: own, spot }, stop) => {
    if (own !== floor || !spot) return [];
    const dot = button("dot", wordsOf(stop), () => {
      growPlan(false);
      go(stop);
    });
    const cone = Object.assign(document.createElement("i"), { id: "cone" });
    const [left, top] = spot.map((share) => `${clamp(100 * share, 3, 97)}%`);
    [dot, cone].forEach(({ style }) => Object.assign(style, { left, top }));
    dot.setAttribute("aria-current", `${stop === here}`);
    return stop === here ? [cone, dot] : [dot];
  });
  showPlan(floor, dots, choose, (other) => showFloor(other, here, go));
  turnCone();
}

/** Dots are too close to take their own clicks. */
function choose(/** @type {MouseEvent} */ { clientX, clientY }) {
  const distance = (/** @type {Element} */ dot) => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  const dot = cheapest([...byId("sheet").querySelectorAll("button")], distance);
  if (dot && isPlanPrecise() && distance(dot) < DOT_REACH[Number(isPlanLarge())]) dot.click();
  else growPlan(true);
}
