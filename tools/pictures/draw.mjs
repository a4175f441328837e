// Makes the manual's pictures: runs each scene in this folder, and photographs its replay page.
// Run it from the repository's root, after a release build. FIRETEAM names the program, and CHROMIUM the browser.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/**
 * @typedef {object} Picture
 * @property {string} name The scene, and the picture's file.
 * @property {number} time In seconds.
 * @property {string} agent Who is selected.
 * @property {string[]} layers The overlays that are shown.
 * @property {number} [wheel] How far the mouse wheel is turned, to zoom out.
 * @property {string} [key] A key of the page's to press.
 */

/** @type {Picture[]} */
const PICTURES = [
  { name: "sight", time: 4.5, agent: "guard", layers: ["Sight", "Last known"], wheel: 250 },
  { name: "sound", time: 1.2, agent: "guard", layers: ["Sounds"] },
  { name: "cover", time: 1.5, agent: "elm", layers: ["Claims", "Candidates"], wheel: 150 },
  { name: "mesh", time: 0.5, agent: "scout", layers: ["Navmesh", "Paths"], wheel: 250 },
  { name: "aborts", time: 2.1, agent: "guard", layers: [], key: "b" },
];

const program = resolve(process.env.FIRETEAM ?? "target/release/fireteam");
const folder = mkdtempSync(join(tmpdir(), "fireteam-pictures-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
try {
  for (const { name, time, agent, layers, wheel, key } of PICTURES) {
    const html = join(folder, `${name}.html`);
    execFileSync(program, ["run", `${name}.kdl`, "--html", html], { cwd: "tools/pictures" });
    const page = await browser.newPage({ viewport: { width: 1100, height: 620 } });
    await page.goto(`${pathToFileURL(html)}#t=${time}&agent=${agent}`);
    await page.locator("#panel h1").waitFor();
    for (const toggle of await page.locator("header [aria-pressed]").all()) {
      const isShown = (await toggle.getAttribute("aria-pressed")) === "true";
      if (isShown !== layers.includes(await toggle.innerText())) await toggle.click();
    }
    await page.locator("#labels").hover({ position: { x: 600, y: 60 }, force: true });
    await page.mouse.wheel(0, wheel ?? 0);
    if (key) await page.keyboard.press(key);
    await page.waitForTimeout(500);
    await page.screenshot({ path: `docs/pictures/${name}.png`, clip: { x: 0, y: 42, width: 1100, height: 468 } });
    await page.close();
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
