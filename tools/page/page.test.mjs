// Drives the replay page in Chromium. FIRETEAM names the program, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const program = resolve(process.env.FIRETEAM ?? "target/release/fireteam");
const folder = mkdtempSync(join(tmpdir(), "fireteam-page-"));
const run = (...args) => execFileSync(program, args, { cwd: folder });
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const HOSTILE = "</script><img src=x onerror=alert(1)>";
run("demo");
writeFileSync(
  join(folder, "guard.kdl"),
  `seconds 6
  box { min -9 -1 -9; max 9 0 9 }
  agent sentry {
      blackboard { bool alarm }
      brain { selector { when alarm { state alert { hold } }; state calm { hold } } }
  }
  spawn "${HOSTILE}" is=sentry team="<b>red</b>" { at 0 0 0 }
  timeline { at 2 { set "${HOSTILE}" alarm #true }; at 2.017 { set "${HOSTILE}" alarm #false } }`,
);
run("run", "guard.kdl", "--html", "guard.html");

writeFileSync(
  join(folder, "claims.kdl"),
  `seconds 3
  box { min -9 -1 -9; max 9 0 9 }
  query post { places posts; distance best=0 worst=20 }
  agent claimer { move; brain { claim post { hold } } }
  place posts 0 0 0
  place posts 0 0 6
  spawn first is=claimer team=red { at -1 0 0 }
  spawn second is=claimer team=red { at 2 0 0 }
  timeline { at 1 { hurt first 30 } }`,
);
run("run", "claims.kdl", "--html", "claims.html", "--record", "claims.ftrecord");
run("replay", "claims.ftrecord", "--html", "recorded.html");

/** Opens a page offline, and fails on any error, dialog or request. */
function visit(title, address, check) {
  test(title, async () => {
    const page = await browser.newPage({ viewport: { width: 1100, height: 700 }, offline: true });
    const [faults, [file, hash]] = [[], address.split("#")];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("request", (request) => request.isNavigationRequest() || request.url().startsWith("data:") || faults.push(request.url()));
    await page.goto(`${pathToFileURL(join(folder, file))}#${hash}`);
    const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
    await shows("#panel h1");
    await check(page, shows);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

visit("every demo plays, and has an agent to look at", "fireteam-demo.html#t=0", async (page, shows) => {
  const scenes = await page.locator("#scene option").allTextContents();
  assert.equal(scenes.length, 14);
  for (const scene of scenes) {
    await page.selectOption("#scene", scene);
    await shows("#panel h1", scene);
    await shows("#clock", /tick [1-9]/);
    await page.click("#timeline");
    await page.keyboard.press("]");
    await shows("#panel h1", "Everyone");
  }
});

visit("time can be scrubbed and stepped, and the address keeps it", "fireteam-demo.html#scene=demo:squad&t=9", async (page, shows) => {
  await page.click("#on");
  await shows("#clock", "tick 541");
  await page.keyboard.press("ArrowLeft");
  await shows("#clock", "tick 540");
  await page.click("#timeline");
  await shows("#clock", /^3[45]\.\d\d s/);
  await page.keyboard.press("]");
  await page.waitForURL(/t=3[45].*agent=/);
  const before = await Promise.all(["#clock", "#panel h1"].map((part) => page.textContent(part)));
  await page.reload();
  await shows("#clock", before[0]);
  await shows("#panel h1", before[1]);
});

visit("a click selects, and a guard that passed for one tick is given as the reason", "guard.html#t=3", async (page, shows) => {
  await page.click("#labels");
  await shows("[aria-label=Why]", /when alarm.*stopped passing: its key was false.*when alarm.*began to pass and took over: its key was true/);
  await shows(".node.running", "state calm");
});

visit("it breaks on a state and on a node", "guard.html#t=1", async (page, shows) => {
  await page.keyboard.press("]");
  await shows(".node", "when alarm");
  await page.selectOption("#break", "state alert");
  await page.click("#play");
  await shows("#clock", "tick 120");
  await page.click(".node >> text=state calm");
  await page.click("#next");
  await shows("#clock", "tick 121");
  await page.click("#previous");
  await shows("#clock", /tick 1$/);
});

visit("a name made of HTML stays text", `guard.html#t=1&agent=${encodeURIComponent(HOSTILE)}`, async (page, shows) => {
  await shows("#panel h1", HOSTILE);
  await shows("#panel p", "<b>red</b>");
  assert.equal(await page.locator("img").count(), 0);
});

visit("a query has its candidates, and the layers change the picture", "fireteam-demo.html#scene=demo:squad&t=9&agent=ash", async (page, shows) => {
  await shows("[aria-label='Last query']", /scores.*measured.*candidates/);
  const before = await page.locator("#world").screenshot();
  await page.click("text=Navmesh");
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  assert.notDeepEqual(await page.locator("#world").screenshot(), before);
});

visit("a battle has its steps, heat and tickets", "fireteam-demo.html#scene=demo:tactics&t=12", async (_, shows) => {
  await shows("[aria-label=Activation]", /activated.*declared.*replanned.*acted/);
  await shows("[aria-label='Heat map']", "objective");
  await shows("[aria-label=Tickets]", "holders");
});

visit("a lost spot says who took it, and the last query has its name, its age and its pick", "claims.html#t=0.5&agent=second", async (_, shows) => {
  await shows("[aria-label='Last query']", /post \d.\d\d s ago.*and was picked.*claimed by first/);
});

visit("the panel keeps the keyboard, and a menu keeps no shortcut", "guard.html#t=3", async (page, shows) => {
  await page.focus("#panel .link");
  await page.keyboard.press("Enter");
  await shows("#panel h1", "Everyone");
  await page.keyboard.press("Tab");
  const focused = () => page.evaluate(() => document.activeElement.className);
  const before = await focused();
  await page.keyboard.press("ArrowRight");
  await shows("#clock", "tick 181");
  assert.ok(before.includes("link") && (await focused()) === before);
  await page.focus("#break");
  await page.selectOption("#break", "any change of state");
  await page.keyboard.press("p");
  await shows("#clock", "tick 121");
  assert.match(page.url(), /t=2.0167/);
});

visit("the diagram has the running path and the value that decided", "guard.html#t=3", async (page, shows) => {
  await page.keyboard.press("b");
  await shows("#diagram g.running", "state calm");
  await shows("#diagram g", /when alarm.*stopped passing/s);
});

visit("the four answers are above the fold", "fireteam-demo.html#scene=demo:squad&t=9&agent=ash", async (page) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  // Both are measured in one call, since the panel is redrawn after a resize.
  const [why, panel] = await page.locator("body").evaluate((body) => ["[aria-label=Why] p", "aside"].map((part) => body.querySelector(part).getBoundingClientRect().bottom));
  assert.ok(why < panel, `${why} against ${panel}`);
});

visit("the winner is shown", "fireteam-demo.html#scene=demo:bots&t=999", (_, shows) => shows("#result", /Team (red|blue) wins/));

visit("a recording has health", "recorded.html#t=3", (_, shows) => shows("[aria-label=Actors] td", /^70$/));

visit("a lift is called a lift", "fireteam-demo.html#scene=demo:lift&t=12&agent=ada", (_, shows) => shows("[aria-label=Events]", "device-called lift 1"));
