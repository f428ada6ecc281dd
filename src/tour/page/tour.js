// Shows each stop as a cube of six pictures around the eye. CSS does the perspective, so it needs no WebGL.
// Angles are in degrees. Yaw 0 faces -Z, and more turns left.

/** @typedef {{to: number, way: number[], bends: boolean}} Link `way` runs to its mark, in eye heights. */
/** @typedef {{yaw: number, pitch: number, floor: number | null, spot: number[] | null, links: Link[]}} Stop */

/** Across the longer side of the screen. */
const FIELD = { least: 35, usual: 100, most: 115 };
/** A little down, so that the marks on the floor show. */
const RESTING_PITCH = -8;
const MOVE_MS = 450;
/** How far the eye goes into the cube that it leaves, in halves of its width. */
const DOLLY = 0.4;
const DEGREES_A_MS = 0.09;
/** In pixels. A pointer that has moved more was dragged. */
const TAP = 8;
/** The up arrow takes a link within this angle of straight ahead. */
const AHEAD = 50;
const RADIAN = Math.PI / 180;
/** @type {Record<string, number[]>} Each turns, tilts or widens the view. */
const HELD_KEYS = {
  ArrowLeft: [1, 0, 0], KeyA: [1, 0, 0], ArrowRight: [-1, 0, 0], KeyD: [-1, 0, 0],
  PageUp: [0, 1, 0], PageDown: [0, -1, 0], Minus: [0, 0, 1], Equal: [0, 0, -1],
};

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const wrapped = (/** @type {number} */ angle) => angle - 360 * Math.round(angle / 360);
const yawOf = (/** @type {Link} */ { way }) => Math.atan2(-way[0], -way[2]) / RADIAN;

/** @type {{first: number, sides: number[][], spread: number, stops: Stop[]}} */
const { first, sides, spread, stops } = JSON.parse(byId("data").textContent ?? "");
const figures = [...document.querySelectorAll("figure.stop")];
const floors = [...document.querySelectorAll("figure.floor")];
/** @type {(stop: number, tag?: string) => string} */
const wordsOf = (stop, tag = "b") => figures[stop].querySelector(tag)?.textContent ?? "";

const eye = { yaw: 0, pitch: 0, field: FIELD.usual };
let here = first;
let lastAsked = first;
/** @type {{element: HTMLElement, stop: number}[]} The last is on top, and fades while there are two. */
let cubes = [];
let move = { began: 0, way: [0, 0, 0] };
/** @type {Set<string>} */
const held = new Set();
/** @type {Map<number, PointerEvent>} */
const pointers = new Map();
let dragged = 0;
let lastFrame = 0;
let isAwake = false;

/** @type {(className: string, label: string, act: () => void) => HTMLButtonElement} */
function button(className, label, act) {
  const made = Object.assign(document.createElement("button"), { className, onclick: act });
  made.setAttribute("aria-label", label);
  return made;
}

/** @type {(parent: HTMLElement, isCurrent: (child: Element, at: number) => boolean) => void} */
function markCurrent(parent, isCurrent) {
  [...parent.children].forEach((child, at) => child.setAttribute("aria-current", `${isCurrent(child, at)}`));
}

const focal = () => Math.max(innerWidth, innerHeight) / 2 / Math.tan((eye.field / 2) * RADIAN);

/** @type {(way: number[]) => number[]} To the right, down and ahead of the eye. */
function seen([x, y, z]) {
  const [yaw, pitch] = [eye.yaw * RADIAN, eye.pitch * RADIAN];
  const level = -x * Math.sin(yaw) - z * Math.cos(yaw);
  const right = x * Math.cos(yaw) - z * Math.sin(yaw);
  return [right, level * Math.sin(pitch) - y * Math.cos(pitch), level * Math.cos(pitch) + y * Math.sin(pitch)];
}

/** @type {(cube: {element: HTMLElement, stop: number}, shift: number[]) => void} */
function drawCube({ element, stop }, [x, y, z]) {
  const corner = Math.atan(Math.hypot(innerWidth, innerHeight) / 2 / focal());
  // From the middle of a side to its corner is 55°, and more from an eye that has moved.
  const widest = Math.cos(Math.min(corner + (x || z ? 80 : 57) * RADIAN, Math.PI));
  element.querySelectorAll("img").forEach((side, at) => {
    const [yaw, pitch] = [stops[stop].yaw + sides[at][0], sides[at][1]];
    const [level, half] = [Math.cos(pitch * RADIAN), side.naturalWidth / 2 / spread];
    const normal = [-Math.sin(yaw * RADIAN) * level, Math.sin(pitch * RADIAN), -Math.cos(yaw * RADIAN) * level];
    side.style.visibility = seen(normal)[2] > widest ? "" : "hidden";
    side.style.transform = `translate(-50%, -50%) perspective(${focal()}px) translateZ(${focal()}px)
      rotateX(${eye.pitch}deg) rotateY(${-eye.yaw}deg) translate3d(${-x * half}px, ${y * half}px, ${-z * half}px)
      rotateY(${yaw}deg) rotateX(${-pitch}deg) translateZ(${-half}px)`;
  });
}

/** To the nearest, or 0 if there is none. */
function turnToMark() {
  const turns = stops[here].links.map((link) => wrapped(yawOf(link) - eye.yaw));
  return turns.sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? 0;
}

function drawMarks() {
  byId("marks").querySelectorAll("button").forEach((mark, at) => {
    const { way } = stops[here].links[at];
    const [[right, down, ahead], distance] = [seen(way), Math.hypot(...way)];
    const [x, y] = [(focal() * right) / ahead, (focal() * down) / ahead];
    const isInView = ahead > 0 && Math.abs(x) < innerWidth / 2 + 60 && Math.abs(y) < innerHeight / 2 + 60;
    const size = clamp(focal() / distance / 230, 0.6, 1.3);
    const ring = /** @type {HTMLElement} */ (mark.firstChild);
    mark.hidden = !isInView || cubes.length > 1;
    mark.style.transform = `translate(${innerWidth / 2 + x}px, ${innerHeight / 2 + y}px)`;
    ring.style.transform = `scale(${size}, ${size * clamp(-way[1] / distance, 0.42, 1)})`;
  });
  const turn = turnToMark();
  byId("cue").hidden = !turn || cubes.length > 1 || byId("marks").querySelector(":scope > :not([hidden])") !== null;
  byId("cue").className = turn > 0 ? "left" : "right";
}

function frame(/** @type {number} */ now) {
  const elapsed = clamp(now - lastFrame, 0, 100) * DEGREES_A_MS;
  lastFrame = now;
  for (const [yaw, pitch, field] of [...held].map((key) => HELD_KEYS[key])) {
    look(yaw * elapsed, pitch * elapsed, 1 + (field * elapsed) / 100);
  }
  const done = matchMedia("(prefers-reduced-motion)").matches ? 1 : clamp((now - move.began) / MOVE_MS, 0, 1);
  if (done === 1) cubes.splice(1).forEach((old) => old.element.remove());
  drawCube(cubes[0], [0, 0, 0]);
  if (cubes[1]) {
    drawCube(cubes[1], move.way.map((length) => length * DOLLY * done));
    cubes[1].element.style.opacity = `${1 - done * done}`;
  }
  drawMarks();
  document.getElementById("cone")?.style.setProperty("transform", `rotate(${-eye.yaw}deg)`);
  isAwake = false;
  if (held.size || cubes.length > 1) wake();
}

function wake() {
  if (!isAwake && cubes.length) requestAnimationFrame(frame);
  isAwake = cubes.length > 0;
}

/** @type {(yaw: number, pitch: number, zoom?: number) => void} */
function look(yaw, pitch, zoom = 1) {
  eye.yaw = wrapped(eye.yaw + yaw);
  eye.pitch = clamp(eye.pitch + pitch, -89, 89);
  eye.field = clamp(eye.field * zoom, FIELD.least, FIELD.most);
  wake();
}

function showFloor(/** @type {number} */ floor) {
  const dots = stops.flatMap(({ floor: own, spot }, stop) => {
    if (own !== floor || !spot) return [];
    const dot = button("dot", wordsOf(stop) || "Go here", () => {
      growPlan(false);
      go(stop);
    });
    const cone = Object.assign(document.createElement("i"), { id: "cone" });
    const [left, top] = spot.map((share) => `${clamp(100 * share, 3, 97)}%`);
    [dot, cone].forEach(({ style }) => Object.assign(style, { left, top }));
    dot.setAttribute("aria-current", `${stop === here}`);
    return stop === here ? [cone, dot] : [dot];
  });
  byId("sheet").replaceChildren(Object.assign(new Image(), { src: floors[floor].querySelector("img")?.src }), ...dots);
  markCurrent(byId("floors"), (_, at) => at === floor);
  wake();
}

function growPlan(/** @type {boolean} */ isLarge) {
  byId("plan").classList.toggle("large", isLarge);
  byId("grow").setAttribute("aria-pressed", `${isLarge}`);
}

function markFor(/** @type {Link} */ link) {
  const mark = button("mark", `Go to ${wordsOf(link.to) || "the next stop"}`, () => dragged < TAP && go(link.to, link));
  const label = document.createElement("span");
  label.textContent = [wordsOf(here), wordsOf(here, "i")].includes(wordsOf(link.to)) ? "" : wordsOf(link.to);
  mark.append(document.createElement("b"), label);
  return mark;
}

/** @type {(stop: number, link?: Link) => Promise<void>} By a straight link, the eye keeps its heading. */
async function go(stop, link) {
  lastAsked = stop;
  const element = Object.assign(document.createElement("div"), { className: "cube" });
  const pictures = [...figures[stop].querySelectorAll("img")].map(({ src }) => Object.assign(new Image(), { src, alt: "" }));
  await Promise.allSettled(pictures.map((picture) => picture.decode()));
  if (lastAsked !== stop) return;
  element.append(...pictures);
  cubes = [{ element, stop }, ...cubes.slice(0, link && !link.bends ? 1 : 0)];
  byId("view").replaceChildren(...cubes.map((cube) => cube.element));
  if (link) {
    const yaw = yawOf(link) * RADIAN;
    move = { began: performance.now(), way: [-Math.sin(yaw), 0, -Math.cos(yaw)] };
    byId("hint").classList.add("read");
  }
  if (!link || link.bends) {
    Object.assign(eye, { yaw: stops[stop].yaw, pitch: stops[stop].pitch || RESTING_PITCH });
  }
  here = stop;
  byId("name").textContent = wordsOf(stop);
  byId("room").textContent = wordsOf(stop, "i");
  byId("marks").replaceChildren(...stops[stop].links.map(markFor));
  markCurrent(byId("list"), (child) => child.textContent === wordsOf(stop));
  const current = byId("list").querySelector('[aria-current="true"]');
  if (current instanceof HTMLElement) byId("list").scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;
  const { floor } = stops[stop];
  if (floor !== null) showFloor(floor);
  wake();
}

function goToward(/** @type {number} */ yaw) {
  const off = (/** @type {Link} */ link) => Math.abs(wrapped(yawOf(link) - yaw));
  const [link] = stops[here].links.filter((link) => off(link) < AHEAD).sort((a, b) => off(a) - off(b));
  if (link) go(link.to, link);
}

function drag(/** @type {PointerEvent} */ event) {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  pointers.set(event.pointerId, event);
  const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) + 1;
  dragged += Math.hypot(right, down);
  if (other) look(0, 0, apart(last, other) / apart(event, other));
  else look(right / focal() / RADIAN, down / focal() / RADIAN);
  if (dragged > TAP) byId("hint").classList.add("read");
}

function press(/** @type {KeyboardEvent} */ event) {
  dragged = 0;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.code in HELD_KEYS) {
    lastFrame = held.size ? lastFrame : performance.now();
    const [yaw, pitch] = held.has(event.code) ? [0, 0] : HELD_KEYS[event.code];
    held.add(event.code);
    // The briefest tap still turns.
    look(2 * yaw, 2 * pitch);
  } else if (["ArrowUp", "KeyW", "ArrowDown", "KeyS"].includes(event.code)) {
    if (cubes.length === 1) goToward(eye.yaw + (["ArrowUp", "KeyW"].includes(event.code) ? 0 : 180));
  } else if (event.code === "Escape") growPlan(false);
  else return;
  event.preventDefault();
}

for (const layer of [byId("view"), byId("marks")]) {
  layer.onpointerdown = (event) => {
    dragged = pointers.size ? TAP : 0;
    pointers.set(event.pointerId, event);
    growPlan(false);
  };
  layer.onwheel = (event) => {
    event.preventDefault();
    look(0, 0, Math.exp(clamp(event.deltaY, -100, 100) / 1000));
  };
}
onpointermove = drag;
onpointerup = onpointercancel = (event) => pointers.delete(event.pointerId);
onkeydown = press;
onkeyup = (event) => held.delete(event.code);
onblur = () => held.clear();
onresize = wake;
byId("cue").onclick = () => look(turnToMark(), 2 * RESTING_PITCH - eye.pitch);
byId("grow").onclick = () => growPlan(!byId("plan").classList.contains("large"));
byId("sheet").onclick = (event) => event.target instanceof HTMLImageElement && growPlan(true);

figures.forEach((figure, stop) => {
  const entry = Object.assign(button("", wordsOf(stop), () => go(stop)), { textContent: wordsOf(stop) });
  if (figure.classList.contains("listed") && stops.length > 1) byId("list").append(entry);
});
floors.forEach(({ textContent: name }, floor) => {
  const entry = Object.assign(button("", name ?? "", () => showFloor(floor)), { textContent: name?.split(" ").pop() });
  if (floors.length > 1) byId("floors").append(entry);
});
byId("hint").textContent = `Drag to look.${stops[first].links.length ? " Choose a ring to move." : ""}`;
byId("plan").hidden = !floors.length;
byId("album").hidden = true;
byId("tour").hidden = false;
go(first);
