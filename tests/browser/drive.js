// Visits a tour in headless Chromium, and saves a screenshot after each step.
// Usage: node drive.js PAGE phone|desktop STEP...
// A step is `mark:NAME`, `list:NAME`, `plan:NAME`, `key:KEY` or `drag:PIXELS`.
// It prints what the page showed and asked for, as JSON.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [file, device, ...steps] = process.argv.slice(2);
const isPhone = device === "phone";
const viewport = isPhone ? { width: 390, height: 780 } : { width: 1280, height: 720 };
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport, isMobile: isPhone, hasTouch: isPhone });
const address = pathToFileURL(file).href;
const seen = { requests: [], errors: [], names: [], list: [], marks: [] };
page.on("request", (request) => {
  if (request.url() !== address && !request.url().startsWith("data:")) seen.requests.push(request.url());
});
page.on("pageerror", (error) => seen.errors.push(error.message));
page.on("console", (message) => message.type() === "error" && seen.errors.push(message.text()));
page.on("dialog", (dialog) => seen.errors.push(dialog.message()) && dialog.dismiss());

const choose = (locator) => (isPhone ? locator.tap() : locator.click());
const named = (part, name) => page.locator(part).getByRole("button", { name, exact: true });

async function drag(pixels) {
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
    await page.mouse.down();
    await page.mouse.move(x + pixels, y);
    await page.mouse.up();
  }
}

const acts = {
  mark: (name) => choose(named("#marks", `Go to ${name}`)),
  list: (name) => choose(named("#list", name)),
  plan: (name) => choose(page.locator("#grow")).then(() => choose(named("#sheet", name))),
  key: (key) => page.keyboard.press(key),
};

async function note(number) {
  await page.waitForFunction(() => document.querySelectorAll(".cube").length === 1);
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  await page.screenshot({ path: `${device}-${number}.png` });
  seen.names.push(await page.locator("#name").textContent());
  seen.marks.push(await page.locator(".mark").evaluateAll((marks) => marks.map((mark) => mark.ariaLabel)));
}

try {
  await page.goto(address);
  await note(0);
  for (const [at, step] of steps.entries()) {
    const [, act, what] = step.match(/(\w+):(.*)/);
    if (act === "drag") {
      await drag(Number(what));
    } else {
      const before = await page.locator(".cube").elementHandle();
      await acts[act](what);
      await page.waitForFunction((cube) => !cube.isConnected, before);
    }
    await note(at + 1);
  }
  seen.list = await page.locator("#list button").allTextContents();
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
