// Starts the program and a browser. FIRETEAM names the program, and CHROMIUM and FIREFOX the browsers.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import puppeteer from "puppeteer-core";

export const program = resolve(process.env.FIRETEAM ?? "target/release/fireteam");

/** Runs a command that serves a page, and returns its process and the page's address. */
export async function serve(args, cwd) {
  const child = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "ignore"] });
  const [address] = await once(createInterface(child.stdout), "line");
  return { child, address };
}

/** Firefox has WebGL only with a display, so run it under `xvfb-run`. */
export function launch(name, downloads) {
  const defaultViewport = { width: 1280, height: 720 };
  if (name === "firefox") {
    const extraPrefsFirefox = { "webgl.force-enabled": true, ...(downloads && { "browser.download.folderList": 2, "browser.download.dir": downloads }) };
    return puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr", headless: false, defaultViewport, extraPrefsFirefox });
  }
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const downloadBehavior = downloads && { policy: "allow", downloadPath: downloads };
  return puppeteer.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args, defaultViewport, downloadBehavior });
}
