// Says where the visitor is: on the plan of the storey, in the heading and in the list of rooms.

import { byId, cheapest, clamp, figures, floors, wordsOf } from "../document.js";
import { growPlan, isPlanPrecise, markInList, showPlan } from "../panels.js";
import { body, floats, grid, minus, world } from "./data.js";
import { restingEye, walker } from "./walker.js";

const zoneNames = [...byId("zones").children].map(({ textContent }) => textContent ?? "");
const cone = Object.assign(document.createElement("i"), { id: "cone" });
const ownDot = Object.assign(document.createElement("i"), { className: "dot", ariaCurrent: "true" });
/** @type {Float32Array} The zone of each viewpoint, or -1. */
let zones;
/** The plan that is shown, the one that the visitor is on, the zone, and the stop that they stand at. */
let [shownFloor, ownFloor, ownZone, ownStop] = [-1, -1, NaN, -1];

export const loadZones = async () => (zones = await floats(grid.zones));

/** @type {(floor: number, go: (eye: number[]) => void) => void} */
function showFloor(floor, go) {
  const { page: [min, max], eye } = world.floors[floor];
  const choose = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    if (!isPlanPrecise()) return growPlan(true);
    const { x, y, width, height } = byId("sheet").getBoundingClientRect();
    growPlan(false);
    go([min[0] + ((max[0] - min[0]) * (clientX - x)) / width, eye ?? restingEye()[1], min[1] + ((max[1] - min[1]) * (clientY - y)) / height]);
  };
  shownFloor = floor;
  cone.hidden = ownDot.hidden = floor !== ownFloor;
  showPlan(floor, [cone, ownDot], choose, (other) => {
    showFloor(other, go);
    // The arrow keys would go on choosing storeys.
    byId("floors").blur();
  });
}

/** `go` is given the place of the eye after a click on the plan. */
export function showWhereabouts(/** @type {(eye: number[]) => void} */ go) {
  const [[x, y, z], zone] = [restingEye(), zones[walker.feet.on.viewpoint]];
  const floor = cheapest([...world.floors.keys()], (floor) => Math.abs((world.floors[floor].eye ?? Infinity) - y)) ?? -1;
  const stop = world.stops.findIndex(({ at }) => Math.hypot(...minus(minus(at, world.origin), [x, y, z])) < body.eye / 2);
  if (floor !== ownFloor || zone !== ownZone || stop !== ownStop) {
    [ownFloor, ownZone, ownStop] = [floor, zone, stop];
    if (floor !== shownFloor || cone.hidden) showFloor(floor, go);
    byId("name").textContent = zoneNames[zone] ?? (stop < 0 ? "" : wordsOf(stop));
    byId("room").textContent = floors.length > 1 ? floors[floor].textContent : "";
    const isHere = (/** @type {number} */ entry) => (zone < 0 ? entry === stop : [wordsOf(entry), wordsOf(entry, "i")].includes(zoneNames[zone]));
    markInList(stop >= 0 && isHere(stop) ? stop : figures.findIndex((_, entry) => isHere(entry)));
  }
  if (floor < 0) return;
  const [min, max] = world.floors[floor].page;
  const [left, top] = [x, z].map((at, axis) => `${clamp((100 * (at - min[axis])) / (max[axis] - min[axis]), 2, 98)}%`);
  Object.assign(ownDot.style, { left, top });
  Object.assign(cone.style, { left, top, transform: `rotate(${-walker.yaw}deg)` });
}
