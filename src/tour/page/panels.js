// The plan's frame and the list of rooms.

import { button, byId, floors } from "./document.js";

const storeyChoice = /** @type {HTMLSelectElement} */ (byId("floors"));
export const isPlanLarge = () => byId("plan").classList.contains("large");
/** On a small plan a finger is too blunt to choose a place. */
export const isPlanPrecise = () => isPlanLarge() || matchMedia("(pointer: fine)").matches;

export function growPlan(/** @type {boolean} */ isLarge) {
  byId("plan").classList.toggle("large", isLarge);
  byId("grow").setAttribute("aria-pressed", `${isLarge}`);
}

/** @type {(floor: number, marks: HTMLElement[], onclick: (event: MouseEvent) => void, choose: (floor: number) => void) => void} */
export function showPlan(floor, marks, onclick, choose) {
  const picture = Object.assign(new Image(), { src: floors[floor].querySelector("img")?.src, draggable: false, onclick });
  byId("sheet").replaceChildren(picture, ...marks);
  storeyChoice.selectedIndex = floor;
  storeyChoice.onchange = () => choose(storeyChoice.selectedIndex);
}

/** @type {(names: string[], go: (entry: number) => void) => void} */
export function fillList(names, go) {
  byId("list").append(...names.map((name, at) => Object.assign(button("", name, () => go(at)), { textContent: name })));
  byId("list").hidden = !names.length;
}

/** With -1, none is marked. */
export function markInList(/** @type {number} */ current) {
  const [list, entries] = [byId("list"), [...byId("list").querySelectorAll("button")]];
  entries.forEach((entry, at) => entry.setAttribute("aria-current", `${at === current}`));
  if (!entries[current]) return;
  list.scrollLeft = entries[current].offsetLeft - (list.clientWidth - entries[current].offsetWidth) / 2;
  list.scrollTop = entries[current].offsetTop - (list.clientHeight - entries[current].offsetHeight) / 2;
}

storeyChoice.append(...floors.map(({ textContent }) => new Option(textContent ?? "")));
storeyChoice.hidden = floors.length < 2;
byId("plan").hidden = !floors.length;
byId("grow").onclick = () => growPlan(!isPlanLarge());
// Safari has an event of its own for a pinch, which would magnify the whole page.
addEventListener("gesturestart", (event) => event.preventDefault());
