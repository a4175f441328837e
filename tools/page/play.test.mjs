// Plays fights in Chromium and in Firefox. Run it under `xvfb-run`.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, program, serve } from "./harness.mjs";

const SCENE = `include "enemy.kdl"
box { min -20 -1 -20; max 20 0 20 }
player health=30 damage=40
spawn "<b>foe</b>" is=sentry team=red { at 0 0 -8; look-at 0 0 0 }
puppet hero team=blue { at 0 0 0; look-at 0 0 -8; route { to 9 0 9 } }
`;
const ENEMY = `// My first enemy.\r
agent sentry extends=rifleman {\r
    tuning  damage=0 /* for now */ speed=0 sprint=0 barks=1\r
}\r
`;

async function eventually(check) {
  for (const deadline = Date.now() + 20_000; !(await check()); ) {
    assert.ok(Date.now() < deadline, `never came true: ${check}`);
    await sleep(50);
  }
}

test("the address that the browser is started with leads to the page, once", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "fireteam-open-"));
  const opened = join(folder, "opened");
  writeFileSync(opened, "");
  writeFileSync(join(folder, "xdg-open"), `#!/bin/sh\nprintf %s "$1" >opened\n`, { mode: 0o755 });
  // A browser is started only from a terminal, which `script` provides.
  const env = { ...process.env, FIRETEAM: program, PATH: `${folder}:${process.env.PATH}` };
  const child = spawn("script", ["--command", 'exec "$FIRETEAM" play demo:turret', "/dev/null"], { cwd: folder, env, stdio: "ignore" });
  context.after(() => {
    child.kill();
    rmSync(folder, { recursive: true });
  });
  await eventually(() => readFileSync(opened).length);

  const entrance = readFileSync(opened, "utf8");
  const page = await fetch(entrance);
  assert.match(await page.text(), /<html/);
  assert.notEqual(new URL(page.url).search, new URL(entrance).search);
  assert.equal((await fetch(entrance)).status, 403);
});

for (const name of (process.env.BROWSERS ?? "chromium firefox").split(" ")) {
  describe(name, () => {
    const folder = mkdtempSync(join(tmpdir(), "fireteam-play-"));
    const enemy = join(folder, "enemy.kdl");
    let browser;
    before(async () => (browser = await launch(name, folder)));
    after(async () => {
      await browser.close();
      rmSync(folder, { recursive: true });
    });

    function play(title, args, check) {
      test(title, async (context) => {
        writeFileSync(join(folder, "yard.kdl"), SCENE);
        writeFileSync(enemy, ENEMY);
        const { child, address } = await serve(args, folder);
        context.after(() => child.kill());
        const faults = [];
        const open = async (url = address) => {
          const page = await browser.newPage();
          context.after(() => page.isClosed() || page.close());
          if (url === address) page.on("pageerror", (error) => faults.push(error.message));
          await page.goto(url);
          const text = (selector) => page.$$eval(selector, (all) => all.filter((one) => one.checkVisibility()).map((one) => one.textContent).join("\n"));
          page.shows = async (selector, pattern) => {
            await eventually(async () => pattern.test(await text(selector))).catch(async () => assert.match(await text(selector), pattern));
          };
          page.fight = async () => {
            await page.shows("#menu", /Enter/);
            await page.keyboard.press("Enter");
            await page.shows("#vitals", /Health/);
          };
          page.pause = async () => {
            await page.keyboard.press("Escape");
            await page.shows("#menu", /Paused/);
          };
          return page;
        };
        await check(await open(), { open, address });
        assert.deepEqual(faults, []);
      });
    }

    play("a fight is won by keys and mouse, and kept as a scene and a recording", ["play", "yard.kdl"], async (page) => {
      await page.mouse.move(420, 100);
      await page.fight();
      await page.shows("#subtitles", /<b>foe<\/b>: contact/);
      await page.keyboard.down("KeyW");
      await sleep(500);
      await page.keyboard.up("KeyW");
      await page.keyboard.press("KeyC");
      await page.keyboard.press("KeyG");
      await page.mouse.down();
      await sleep(1500);
      await page.mouse.up();
      await page.pause();
      await page.click("#inspect");
      await page.shows("[aria-label=Actors]", /<b>foe<\/b>sentrydead/);

      await page.click("#keep-scene");
      await page.shows("#note", /plays out just as your fight did/);
      await page.click("#keep-recording");
      const [scene, recording] = ["kdl", "ftrecord"].map((ending) => join(folder, `yard-fight.${ending}`));
      await eventually(() => [scene, recording].every((file) => existsSync(file) && readFileSync(file).length));
      assert.match(readFileSync(scene, "utf8"), /noise loudness.*crouch.*shoot .*expect "<b>foe<\/b>" logs died/s);
      assert.match(readFileSync(scene, "utf8"), /; throw /);
      execFileSync(program, ["run", scene]);
      assert.match(String(execFileSync(program, ["replay", recording])), /hero/);
    });

    play("an edit acts in mid-fight, a broken file shows its error, and the dead start again", ["play", "yard.kdl"], async (page) => {
      await page.fight();
      writeFileSync(enemy, ENEMY.replace("barks=1", "barks=1\r\n    sihgt"));
      await page.shows("#error", /enemy.kdl:4:5: unknown node `sihgt`/);
      await page.shows("#vitals", /Health 30/);
      writeFileSync(enemy, ENEMY.replace("damage=0", "damage=9"));
      await page.shows("#note", /^Reloaded$/);
      await page.shows("#error", /^$/);
      await page.shows("#menu", /You died/);
      writeFileSync(enemy, ENEMY);
      await page.click("#tune");
      await eventually(() => page.$eval("[aria-label='sentry damage']", (box) => box.value === "0"));
      await page.keyboard.press("KeyR");
      await page.shows("#vitals", /Health 30/);
    });

    play("a slider acts at once and is written back, but never over an edit that has not loaded", ["play", "yard.kdl"], async (page) => {
      await page.shows("#menu", /Enter/);
      await page.keyboard.press("KeyV");
      await page.fight();
      await page.focus("label:has([aria-label='sentry damage']) [type=range]");
      await page.keyboard.press("End");
      await page.shows("#vitals", /Health (2\d|1\d)/);
      await page.pause();

      const broken = `${ENEMY}agent {`;
      writeFileSync(enemy, broken);
      await page.click("[aria-label=sentry] button");
      await page.shows("#note", /has changed since it last loaded/);
      assert.equal(readFileSync(enemy, "utf8"), broken);
      writeFileSync(enemy, ENEMY);
      await page.click("[aria-label=sentry] button");
      await eventually(() => readFileSync(enemy, "utf8") === ENEMY.replace("damage=0", "damage=3"));
    });

    play("a built-in scene is chosen, an enemy is placed, and its brain is drawn", ["play"], async (page) => {
      await page.shows("#menu", /demo:troopers/);
      await page.click("#scene-turret");
      await page.shows("#menu", /demo:turret/);
      await page.select("#place", "guard");
      await page.mouse.click(420, 330);
      await page.shows("#tuning h2", /guard/);
      await page.select("#place", "");
      await page.fight();
      await sleep(300);
      await page.pause();
      await page.keyboard.press("BracketLeft");
      await page.keyboard.press("KeyB");
      await page.shows("#panel h1", /guard#1/);
      await page.shows("#diagram g.running", /service pick-target/);
      await page.click("#timeline");
      await page.shows("#menu", /^$/);
    });

    play("a second tab watches, a closed one pauses the fight, and there is no page without the token", ["play", "yard.kdl"], async (page, { open, address }) => {
      await page.fight();
      const second = await open();
      await page.close();
      await second.shows("#menu", /Paused/);
      await second.fight();

      const stranger = await open(address.replace(/token=./, "token=~"));
      await stranger.shows("body", /^Refused/);
      const isRefused = (url) => new Promise((done) => Object.assign(new WebSocket(url), { onerror: () => done(true), onopen: () => done(false) }));
      assert.ok(await stranger.evaluate(isRefused, address.replace("http", "ws").replace(/\?.*/, "socket")));
    });
  });
}
