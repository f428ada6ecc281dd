// Opens a page to walk in with Firefox, saves `start.png`, walks ahead until it is stopped, and prints where, as JSON.
// Usage: node firefox.js PAGE
// Playwright needs a Firefox of its own, so this uses Puppeteer. Headless Firefox has no WebGL, so it needs an X server.

import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { installed } from "./visit.js";

const extraPrefsFirefox = { "webgl.force-enabled": true };
const browser = await launch({ browser: "firefox", executablePath: installed("firefox-esr"), headless: false, extraPrefsFirefox });
try {
  const [page, address, seen] = [await browser.newPage(), pathToFileURL(process.argv[2]).href, { requests: [], errors: [], addresses: [] }];
  page.on("request", (request) => request.url() === address || request.url().startsWith("data:") || seen.requests.push(request.url()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  await page.setViewport({ width: 480, height: 270 });
  await page.goto(address);
  await page.waitForFunction(() => location.hash && document.querySelector("#tour").ariaBusy === "false", { timeout: 120000 });
  await page.evaluate(() => document.querySelectorAll("#tour > :not(#view)").forEach((control) => (control.hidden = true)));
  await page.screenshot({ path: "start.png" });
  await page.keyboard.down("ArrowUp");
  while (seen.addresses.at(-1) === seen.addresses[0] || seen.addresses.at(-1) !== seen.addresses.at(-2)) {
    seen.addresses.push(await page.evaluate(() => location.hash));
    for (let frame = 0; frame < 10; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
    await setTimeout(1000);
    if (seen.addresses.length > 40) throw new Error("it never stopped");
  }
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
