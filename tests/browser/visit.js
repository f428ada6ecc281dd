// Opens Chromium as one of the devices, and notes each request and error of a page.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const SIZES = { desktop: [1280, 720], small: [480, 270], phone: [390, 780], sideways: [740, 340], tiny: [320, 320] };

export const installed = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

export async function open(file, device, chromiumArguments) {
  const [[width, height], isPhone] = [SIZES[device], ["phone", "sideways", "tiny"].includes(device)];
  const viewport = { width, height };
  const browser = await chromium.launch({ executablePath: installed("chromium"), args: ["--disable-quic", ...chromiumArguments] });
  const page = await browser.newPage({ viewport, isMobile: isPhone || undefined, hasTouch: isPhone || undefined });
  const [address, seen] = [pathToFileURL(file).href, { requests: [], errors: [] }];
  page.setDefaultTimeout(120000);
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== address && !request.url().startsWith("data:")) seen.requests.push(request.url());
  });
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("console", (message) => (message.type() === "error" || message.text().includes("INVALID")) && seen.errors.push(message.text()));
  page.on("dialog", (dialog) => seen.errors.push(dialog.message()) && dialog.dismiss());
  const tapAt = (x, y) => (isPhone ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
  async function settle() {
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
    await page.waitForFunction(() => document.querySelector("#tour").ariaBusy === "false");
  }
  return { browser, page, address, viewport, isPhone, seen, tapAt, settle };
}
