// Visits a page to walk in, and prints what it showed and asked for, as JSON.
// Usage: node walk.js PAGE DEVICE STEP...
// A step is one of the `acts` below, a colon and its arguments, as in `hold:KeyW,2` or `picture:NAME`.

import { open } from "./visit.js";

const [file, device, ...steps] = process.argv.slice(2);
const hasNoWebGl = steps[0] === "blind:";
const switches = hasNoWebGl ? ["--disable-webgl2"] : ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const { browser, page, address, viewport, isPhone, seen, tapAt, settle } = await open(file, device, switches);
Object.assign(seen, { addresses: [], names: [], hints: [], trail: [], heights: [] });

/** Runs in the page. It gives each frame a set length, so that a walk does not depend on the machine's speed. */
function watch() {
  const [real, { prototype }] = [requestAnimationFrame.bind(window), window.WebGL2RenderingContext ?? Object];
  const probe = (window.probe = { now: 0, frameMs: 100, calls: 0, mostCalls: 0, bytes: 0, frames: 0, isBlind: false, lastTime: 0 });
  window.requestAnimationFrame = (act) =>
    real((time) => {
      if (time !== probe.lastTime) [probe.now, probe.lastTime] = [probe.now + probe.frameMs, time];
      act(probe.now);
    });
  const spy = (name, note) => {
    const own = prototype[name];
    prototype[name] = function (...all) {
      return note(...all) === false ? undefined : own.apply(this, all);
    };
  };
  const drawn = () => (probe.mostCalls = Math.max(probe.mostCalls, ++probe.calls)) && !probe.isBlind;
  spy("clear", () => {
    [probe.calls, probe.frames] = [0, probe.frames + 1];
    probe.onFrame?.();
    return !probe.isBlind;
  });
  ["drawElements", "drawArrays"].forEach((name) => spy(name, drawn));
  spy("texStorage2D", (target, levels, format, width, height) => (probe.bytes += (format === WebGL2RenderingContext.RGBA32F ? 16 : 8) * width * height * (levels > 1 ? 4 / 3 : 1)));
  spy("texImage2D", (...all) => (probe.bytes += (4 * all.at(-1).width * all.at(-1).height * 4) / 3));
}

/** Lets this many seconds of the page's time go by, and then lets go of every key and finger, within the frame. */
function during(seconds) {
  const wait = (seconds) =>
    new Promise((done) => {
      let left = Math.round((1000 * seconds) / window.probe.frameMs);
      window.probe.onFrame = () => {
        if (--left > 0) return;
        window.probe.onFrame = null;
        dispatchEvent(new Event("blur"));
        window.fingers?.splice(0).forEach((pointerId) => dispatchEvent(new PointerEvent("pointercancel", { pointerId })));
        done();
      };
    });
  return page.evaluate(wait, seconds);
}

/** Puts fingers down, each at a share of the screen, and moves each by some pixels. */
async function touch(fingers, seconds) {
  const screen = await page.context().newCDPSession(page);
  const points = (share) => fingers.map(([x, y, right, down], id) => ({ id, x: x * viewport.width + right * share, y: y * viewport.height + down * share }));
  await page.evaluate(() => addEventListener("pointerdown", ({ pointerId }) => (window.fingers ??= []).push(pointerId)));
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: points(0) });
  await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: points(1) });
  await (seconds ? during(seconds) : settle());
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  // A flick would swallow the next tap.
  await page.waitForTimeout(200);
}

async function hold(keys, seconds) {
  for (const key of keys.split("+")) await page.keyboard.down(key);
  await during(seconds);
  for (const key of keys.split("+")) await page.keyboard.up(key);
}

async function drag(pixels) {
  await page.mouse.move(viewport.width / 2, viewport.height / 2);
  await page.mouse.down();
  await page.mouse.move(viewport.width / 2 + pixels, viewport.height / 2);
  await page.mouse.up();
}

/** Runs in the page, with nothing drawn. It holds random keys, and returns each address that the page wanted to write. */
async function wander([seed, turns]) {
  const [trail, { probe }, later] = [[], window, setTimeout];
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const key = (type, code) => dispatchEvent(new KeyboardEvent(type, { code }));
  const frames = (count) => new Promise((done) => (probe.onFrame = () => --count <= 0 && done()));
  const [own, real] = [history.replaceState, window.requestAnimationFrame];
  history.replaceState = (state, title, hash) => trail.push(hash);
  window.setTimeout = (act) => queueMicrotask(act);
  window.requestAnimationFrame = (act) => scheduler.postTask(() => act((probe.now += 30 + 400 * random() ** 3)));
  probe.isBlind = true;
  for (let turn = 0; turn < turns; turn++) {
    const odds = { KeyW: 1, KeyA: 0.2, KeyD: 0.2, ArrowLeft: 0.15, ArrowRight: 0.15, ShiftLeft: 0.3 };
    const codes = Object.keys(odds).filter((code) => random() < odds[code]);
    codes.forEach((code) => key("keydown", code));
    await frames(1 + 12 * random());
    codes.forEach((code) => key("keyup", code));
  }
  [history.replaceState, window.setTimeout, window.requestAnimationFrame, probe.isBlind, probe.onFrame] = [own, later, real, false, null];
  return trail;
}

const acts = {
  blind: () => {},
  /** Walks ahead for so many seconds, by key or by thumb. */
  ahead: (seconds) => (isPhone ? touch([[0.25, 0.6, 0, -60]], Number(seconds)) : hold("ArrowUp", Number(seconds))),
  hold: (keys, seconds) => hold(keys, Number(seconds)),
  look: (pixels) => (isPhone ? touch([[0.6, 0.6, Number(pixels), 0]]) : drag(Number(pixels))),
  thumbs: (seconds, pixels) => touch([[0.25, 0.6, 0, -60], [0.6, 0.6, Number(pixels), 0]], Number(seconds)),
  tap: (x, y) => tapAt(x * viewport.width, y * viewport.height),
  list: (name) => page.locator("#list").getByRole("button", { name, exact: true }).click(),
  async plan(x, y) {
    await page.locator("#grow").click();
    const box = await page.locator("#sheet").boundingBox();
    await tapAt(box.x + x * box.width, box.y + y * box.height);
  },
  at: (...hash) => page.goto(`${address}#at=${hash}`),
  back: () => page.goBack(),
  reload: () => page.reload(),
  wander: async (seed, turns) => (seen.trail = seen.trail.concat(await page.evaluate(wander, [Number(seed), Number(turns)]))),
  /** Notes the height of the eye in each frame of a walk, from the first matrix that is set. */
  async bob(seconds) {
    await page.evaluate(() => {
      const [{ prototype }, { probe }] = [WebGL2RenderingContext, window];
      const own = prototype.uniformMatrix4fv;
      Object.assign(probe, { frameMs: 50, heights: [] });
      prototype.uniformMatrix4fv = function (location, transposes, matrix) {
        if (matrix[15] === 1 && probe.calls === 0) probe.heights.push(-matrix[13]);
        own.call(this, location, transposes, matrix);
      };
    });
    await hold("ArrowUp", Number(seconds));
    seen.heights = await page.evaluate(() => window.probe.heights);
  },
  picture: (name) => page.screenshot({ path: `${name}.png`, style: "#tour > :not(#view) { display: none }" }),
  screen: (name) => page.screenshot({ path: `${name}.png` }),
};

async function note() {
  await settle();
  await page.waitForTimeout(400);
  seen.addresses.push(await page.evaluate(() => location.hash));
  seen.names.push(await page.locator("#name").textContent());
  seen.hints.push(await page.locator("#hint:not(.read)").allTextContents());
}

try {
  await page.addInitScript(watch);
  await page.goto(address);
  await page.waitForFunction(() => !/^Open/.test(document.querySelector("#notice").textContent) || !document.querySelector("#tour").hidden);
  const isShown = await page.locator("#tour").isVisible();
  for (const step of ["blind:", ...steps]) {
    const [, act, what] = step.match(/(\w+):(.*)/);
    await acts[act](...(act === "list" ? [what] : what.split(",")));
    if (isShown && !["picture", "screen"].includes(act)) await note();
  }
  seen.notice = isShown ? null : await page.locator("#notice").textContent();
  seen.pictures = await page.locator("#album .stop img:visible").count();
  seen.list = await page.locator("#list button").allTextContents();
  Object.assign(seen, await page.evaluate(() => ({ drawCalls: window.probe.mostCalls, textureBytes: window.probe.bytes })));
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
