// Measures how soon a key press shows in `fireteam play`: the frames from the press to the first that draws the player elsewhere.
// Usage: node tools/page/latency.mjs [chromium|firefox]

import { setTimeout as sleep } from "node:timers/promises";
import { launch, serve } from "./harness.mjs";

const PRESSES = 40;
/** It fails if the median is more. */
const MOST_FRAMES = 3;

/** It runs in the page, and notes the frames and the milliseconds that each press takes to move the camera. */
function watchCamera() {
  const { uniform4fv } = WebGL2RenderingContext.prototype;
  let eye = "";
  let press = null;
  window.delays = [];
  WebGL2RenderingContext.prototype.uniform4fv = function (location, value) {
    if (press && String(value) !== eye) {
      window.delays.push({ frames: press.frames + 1, milliseconds: performance.now() - press.at });
      press = null;
    }
    eye = String(value);
    uniform4fv.call(this, location, value);
  };
  addEventListener("keydown", (event) => (press = { at: event.timeStamp, frames: 0 }), true);
  // This comes after the page's own drawing in each frame.
  const count = () => {
    if (press) press.frames++;
    requestAnimationFrame(count);
  };
  requestAnimationFrame(count);
}

const { child, address } = await serve(["play", "demo:lift"]);
const browser = await launch(process.argv[2] ?? "chromium");
try {
  const page = await browser.newPage();
  // Without a graphics card, only a small page is drawn at the screen's rate.
  await page.setViewport({ width: 320, height: 240 });
  await page.goto(address);
  await page.waitForSelector("#resume");
  await page.keyboard.press("Enter");
  await sleep(1500);
  await page.evaluate(watchCamera);
  for (let press = 0; press < PRESSES; press++) {
    const key = press % 2 ? "KeyS" : "KeyW";
    await page.keyboard.down(key);
    await sleep(150);
    await page.keyboard.up(key);
    await sleep(350 + press);
  }
  const delays = await page.evaluate(() => window.delays);
  for (const measure of ["frames", "milliseconds"]) {
    const sorted = delays.map((delay) => Math.round(delay[measure])).sort((a, b) => a - b);
    console.log(`${measure}: median ${sorted[sorted.length >> 1]}, worst ${sorted.at(-1)}, of ${sorted.length} presses`);
    if (measure === "frames" && !(sorted[sorted.length >> 1] <= MOST_FRAMES)) process.exitCode = 1;
  }
} finally {
  await browser.close();
  child.kill();
}
