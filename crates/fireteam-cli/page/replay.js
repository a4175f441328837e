// Starts the page that has its traces inside it.

import { find } from "./dom.js";
import { Page, animate, launch } from "./main.js";
import { Trace } from "./trace.js";

await launch(async () => {
  const page = new Page(await Promise.all(find("traces", HTMLElement).textContent.split("\n").map(Trace.unpack)));
  animate((now) => page.frame(now));
});
