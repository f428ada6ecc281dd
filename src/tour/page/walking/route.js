// Finds a way over the navigation grid, for a click on the floor.

import { FREE, footholdAt } from "./footing.js";

/** @typedef {import("./footing.js").Foothold} Foothold */

/** The search ends after this many places, and then leads to the nearest that it found. */
const MOST_SEARCHED = 60000;
/** The distance that is left counts this many times, which finds a good way far sooner than the best. */
const GREED = 1.6;
/** A step beside a wall costs this many more. */
const WALL_TOLL = 2;

/** @type {(a: Foothold, b: Foothold) => number} */
const stepsBetween = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

/** @type {(from: Foothold, to: Foothold) => boolean} */
function isStraight(from, to) {
  const count = Math.ceil(2 * stepsBetween(from, to));
  /** @type {Foothold | undefined} */
  let here = from;
  for (let at = 1; at <= count && here; at++) {
    here = footholdAt(Math.round(from.x + ((to.x - from.x) * at) / count), Math.round(from.z + ((to.z - from.z) * at) / count), here.y);
  }
  return here?.id === to.id;
}

/** @type {(from: Foothold, goal: Foothold) => Foothold[]} Weighted A*, with a bucket for each whole cost. */
function search(from, goal) {
  /** @typedef {{at: Foothold, cost: number, before?: Node}} Node */
  /** @type {Node[][]} */
  const buckets = [[{ at: from, cost: 0 }]];
  const left = (/** @type {Foothold} */ at) => (at.id === goal.id ? 0 : 1 + stepsBetween(at, goal));
  let [seen, lowest, nearest] = [new Set([from.id]), 0, buckets[0][0]];
  while (lowest < buckets.length && nearest.at.id !== goal.id && seen.size < MOST_SEARCHED) {
    const before = buckets[lowest]?.pop();
    if (!before) lowest++;
    for (let way = 0; before && way < 9; way++) {
      const at = footholdAt(before.at.x + (way % 3) - 1, before.at.z + Math.floor(way / 3) - 1, before.at.y);
      if (!at || seen.has(at.id)) continue;
      const node = { at, before, cost: before.cost + stepsBetween(before.at, at) + (at.leeway === FREE ? 0 : WALL_TOLL) };
      const bucket = Math.floor(node.cost + GREED * left(at));
      (buckets[bucket] ??= []).push(node);
      [lowest, nearest] = [Math.min(lowest, bucket), left(at) < left(nearest.at) ? node : nearest];
      seen.add(at.id);
    }
  }
  const way = [];
  for (let /** @type {Node | undefined} */ node = nearest; node; node = node.before) way.push(node.at);
  return way.reverse();
}

/** @type {(from: Foothold, goal: Foothold) => Foothold[]} The ends of the straight legs of a way. */
export function route(from, goal) {
  if (isStraight(from, goal)) return [goal];
  const [way, ends] = [search(from, goal), /** @type {Foothold[]} */ ([])];
  for (let at = 1; at < way.length; at++) {
    if (at + 1 === way.length || !isStraight(ends.at(-1) ?? from, way[at + 1])) ends.push(way[at]);
  }
  return ends;
}
