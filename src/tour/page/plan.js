// The plan of each storey, with a dot for each stop.

import { button, byId, cheapest, clamp, eye, floors, stops, wordsOf } from "./common.js";

/** A click chooses the nearest dot within this many pixels: of a small plan, and of a large one. */
const DOT_REACH = [12, 44];

const storeyChoice = /** @type {HTMLSelectElement} */ (byId("floors"));
const isPlanLarge = () => byId("plan").classList.contains("large");

export function growPlan(/** @type {boolean} */ isLarge) {
  byId("plan").classList.toggle("large", isLarge);
  byId("grow").setAttribute("aria-pressed", `${isLarge}`);
}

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
  const picture = Object.assign(new Image(), { src: floors[floor].querySelector("img")?.src, draggable: false, onclick: choose });
  byId("sheet").replaceChildren(picture, ...dots);
  storeyChoice.selectedIndex = floor;
  storeyChoice.onchange = () => showFloor(storeyChoice.selectedIndex, here, go);
  turnCone();
}

/** Dots are too close to take their own clicks, and on a small plan a finger is too blunt to choose one. */
function choose(/** @type {MouseEvent} */ { clientX, clientY }) {
  const distance = (/** @type {Element} */ dot) => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  const dot = cheapest([...byId("sheet").querySelectorAll("button")], distance);
  const isPrecise = isPlanLarge() || matchMedia("(pointer: fine)").matches;
  if (dot && isPrecise && distance(dot) < DOT_REACH[Number(isPlanLarge())]) dot.click();
  else growPlan(true);
}

storeyChoice.append(...floors.map(({ textContent }) => new Option(textContent ?? "")));
storeyChoice.hidden = floors.length < 2;
byId("plan").hidden = !floors.length;
byId("grow").onclick = () => growPlan(!isPlanLarge());
