// Visits a tour in headless Chromium, and saves a screenshot after each step.
// Usage: node drive.js PAGE desktop|phone|sideways|tiny STEP...
// A step is one of the `acts` below, a colon and its argument, as in `mark:NAME` or `drag:PIXELS`.
// It prints what the page showed and asked for, as JSON.

import { open } from "./visit.js";

const [file, device, ...steps] = process.argv.slice(2);
const { browser, page, address, viewport, isPhone, seen, tapAt, settle } = await open(file, device, ["--disable-gpu"]);
Object.assign(seen, { names: [], list: [], marks: [], addresses: [], hints: [], fields: [] });

const choose = (locator) => (isPhone ? locator.tap() : locator.click());
const named = (part, name) => page.locator(part).getByRole("button", { name, exact: true });

async function drag(pixels, button = "left") {
  const [x, y] = [viewport.width / 2, viewport.height / 2];
  if (isPhone) {
    const screen = await page.context().newCDPSession(page);
    for (const [type, touchPoints] of [["touchStart", [{ x, y }]], ["touchMove", [{ x: x + pixels, y }]], ["touchEnd", []]]) {
      await screen.send("Input.dispatchTouchEvent", { type, touchPoints });
      // A flick would swallow the next tap.
      await page.waitForTimeout(200);
    }
  } else {
    await page.mouse.move(x, y);
    await page.mouse.down({ button });
    await page.mouse.move(x + pixels, y);
    await page.mouse.up({ button });
  }
}

const tapOn = (locator) => locator.boundingBox().then((box) => tapAt(box.x + box.width / 2, box.y + box.height / 2));

/** What is wrong with the layout: a small button, a ring that is covered, or no way on. */
function faults() {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const small = shown("#tour button, #tour select").filter((it) => Math.min(it.offsetWidth, it.offsetHeight) < 44);
  const covered = shown(".mark").filter((mark) => {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const overlaps = (box) => box.left < right && box.right > left && box.top < bottom && box.bottom > top;
    const isHit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2)?.closest(".mark");
    return !isHit || shown("#tour header, #plan, #list, #cue").some((it) => overlaps(it.getBoundingClientRect()));
  });
  const stuck = shown(".mark, #cue").length ? [] : ["no way on"];
  return [...small.map((it) => `small ${it.ariaLabel}`), ...covered.map((it) => `covered ${it.ariaLabel}`), ...stuck];
}

/** Takes ring after ring, with the arrow's help where none is in sight. */
async function roam(moves) {
  for (let move = 0; move < moves; move++) {
    seen.errors.push(...(await page.evaluate(faults)));
    if (await page.locator("#cue").isVisible()) await tapOn(page.locator("#cue")).then(settle);
    seen.errors.push(...(await page.evaluate(faults)));
    const rings = await page.locator(".mark:visible").all();
    const before = page.url();
    await tapOn(rings[move % rings.length]);
    await page.waitForURL((now) => now.hash.split("&")[0] !== new URL(before).hash.split("&")[0]);
    await settle();
  }
}

const acts = {
  mark: (name) => choose(named("#marks", name)),
  list: (name) => choose(named("#list", name)),
  plan: (name) => choose(page.locator("#grow")).then(() => tapOn(named("#sheet", name))),
  key: (key) => page.keyboard.press(key),
  // A German keyboard has its plus where an American one has a bracket.
  plus: () => page.evaluate(() => ["keydown", "keyup"].map((type) => dispatchEvent(new KeyboardEvent(type, { key: "+", code: "BracketRight" })))),
  drag: (pixels) => drag(Number(pixels)),
  rightdrag: (pixels) => drag(Number(pixels), "right"),
  back: () => page.goBack(),
  reload: () => page.reload(),
  paste: (hash) => page.goto(address + hash),
  roam: (moves) => roam(Number(moves)),
};

async function note(number) {
  await settle();
  await page.waitForTimeout(500);
  await settle();
  await page.screenshot({ path: `${device}-${number}.png` });
  seen.names.push(await page.locator("#name").textContent());
  seen.marks.push(await page.locator(".mark").evaluateAll((marks) => marks.map((mark) => mark.ariaLabel)));
  seen.addresses.push(await page.evaluate(() => location.hash));
  seen.hints.push(await page.locator("#hint:not(.read)").allTextContents());
  seen.fields.push(await page.locator(".cube img").first().evaluate(({ style }) => parseFloat(style.transform.split("perspective(")[1])));
}

try {
  await page.goto(address);
  await note(0);
  for (const [at, step] of steps.entries()) {
    const [, act, what] = step.match(/(\w+):(.*)/);
    await acts[act](what);
    await note(at + 1);
  }
  seen.title = await page.title();
  seen.list = await page.locator("#list button").allTextContents();
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
