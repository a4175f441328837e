// Wires up the controls, and keeps the page as the view says.

/** @import { Break } from "./view.js" */
/** @import { Trace } from "./trace.js" */
import { panel } from "./agent.js";
import { diagram } from "./diagram.js";
import { find, make, press, refill, swatch } from "./dom.js";
import { Stage } from "./stage.js";
import { LANES, Timeline, breaksOf } from "./timeline.js";
import { LAYERS, View } from "./view.js";

/** How often the panel is brought up to date while playing, and the marks of a growing trace, in milliseconds. */
const PANEL_PERIOD = 160;
const MARKS_PERIOD = 1000;
/** Browsers refuse a page that changes its address too often. It can do so this many times at once, and then once in each period. */
const ADDRESS_BURST = 15;
const ADDRESS_PERIOD = 400;
/** The furthest that the camera is when it starts to follow, in metres. */
const CLOSE_UP = 22;

/** @type {(id: string) => HTMLButtonElement} */
const button = (id) => find(id, HTMLButtonElement);
/** @type {(id: string) => HTMLSelectElement} */
const menu = (id) => find(id, HTMLSelectElement);
/**
 * Whether a control that has the keyboard needs a key for itself.
 * @param {KeyboardEvent} event
 */
function isControlsOwn({ target, key }) {
  if (!(target instanceof Element) || key === "Escape") return false;
  if (target.matches("input[type=number]")) return true;
  return key === " " ? target.matches("button:focus-visible") : key.startsWith("Arrow") && target.matches("input, #diagram");
}

/**
 * Runs a page's start, and shows why if that fails.
 * @param {() => Promise<void>} start
 */
export async function launch(start) {
  const status = find("status", HTMLElement);
  try {
    await start();
    status.hidden = true;
  } catch (error) {
    status.textContent = `This page cannot be shown: ${error instanceof Error ? error.message : error}`;
    throw error;
  }
}

export class Page {
  /** @type {Break[]} */
  #breaks = [];
  /**
   * What the stage and the timeline were last set up for.
   * @type {unknown[]}
   */
  #setting = [];
  #drawn = 0;
  #told = 0;
  #marked = { at: 0, last: 0 };
  /** The time up to which the address's allowance of changes has been spent. */
  #addressSpent = 0;
  #diagramOf = "";

  /** @param {Trace[]} traces */
  constructor(traces) {
    this.view = new View(traces[0]);
    this.stage = new Stage(this.view);
    this.timeline = new Timeline(find("timeline", HTMLCanvasElement), this.view);
    const { view } = this;
    menu("scene").append(...traces.map((trace) => new Option(trace.title, trace.title)));
    find("legend", HTMLElement).append(...LANES.flatMap(({ name, colour }) => [swatch(colour), name]));
    menu("scene").onchange = () => view.visit(`#${new URLSearchParams({ scene: menu("scene").value })}`, traces);
    menu("speed").onchange = () => view.set({ speed: Number(menu("speed").value) });
    menu("break").onchange = () => view.set({ stop: this.#breaks.find(({ label }) => label === menu("break").value) ?? null });
    find("height", HTMLInputElement).oninput = () => view.set({ height: find("height", HTMLInputElement).valueAsNumber, isFollowing: false });
    addEventListener("hashchange", () => view.visit(location.hash, traces));
    addEventListener("resize", () => view.set({}));
    this.#listen();
    view.visit(location.hash, traces);
  }

  #listen() {
    const { view, stage: { camera } } = this;
    /** @type {[id: string | null, key: string, action: () => void][]} */
    const commands = [
      ["play", " ", () => view.set({ isPlaying: !view.isPlaying, time: view.tick === view.trace.last && !view.isPlaying ? 0 : view.tick })],
      ["back", "arrowleft", () => view.seek(view.tick - 1)],
      ["on", "arrowright", () => view.seek(view.tick + 1)],
      ["previous", "p", () => view.jump(-1)],
      ["next", "n", () => view.jump(1)],
      ["cut", "c", () => view.set({ isCut: !view.isCut })],
      ["draw", "b", () => {
        if (!view.selected) view.cycle(1);
        view.set({ showsDiagram: !view.showsDiagram });
      }],
      ["top", "t", () => {
        camera.isTop = !camera.isTop;
        view.set({});
      }],
      ["follow", "f", () => {
        if (!view.selected) view.cycle(1);
        camera.distance = Math.min(camera.distance, CLOSE_UP);
        view.set({ isFollowing: !view.isFollowing });
      }],
      [null, "[", () => view.cycle(-1)],
      [null, "]", () => view.cycle(1)],
      [null, "escape", () => view.set({ selected: null })],
    ];
    // The pointer leaves no control holding the keys.
    for (const type of ["click", "change"]) {
      addEventListener(type, ({ target }) => {
        if (target instanceof HTMLElement && target.matches(type === "click" ? "button:hover" : ":hover")) target.blur();
      });
    }
    for (const [id, , action] of commands) if (id) button(id).onclick = action;
    addEventListener("keydown", (event) => {
      const command = commands.find(([, key]) => key === event.key.toLowerCase());
      if (!command || event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"))) return;
      if (view.player || isControlsOwn(event)) return;
      event.preventDefault();
      command[2]();
    });
  }

  #enterScene() {
    const { trace } = this.view;
    const { min, max } = this.stage.frame();
    Object.assign(find("height", HTMLInputElement), { min: Math.floor(min[1]), max: Math.ceil(max[1] + 3) });
    menu("scene").value = trace.title;
    document.title = `${trace.title} · fireteam`;
    find("layers", HTMLElement).replaceChildren();
  }

  #offerLayers() {
    const { view, view: { trace, layers } } = this;
    const tracks = [trace.world, ...trace.actors];
    const offered = LAYERS.filter(([, topic]) => tracks.some((track) => track.slots(topic).some((slot) => slot.form && slot.size > 6)));
    if (offered.length === find("layers", HTMLElement).childElementCount) return;
    find("layers", HTMLElement).replaceChildren(...offered.map(([name, topic]) => {
      const chip = make("button", name);
      press(chip, layers.has(topic));
      chip.onclick = () => {
        if (!layers.delete(topic)) layers.add(topic);
        press(chip, layers.has(topic));
        view.set({});
      };
      return chip;
    }));
  }

  #listBreaks() {
    const { selected, stop: before } = this.view;
    this.#breaks = [...(before?.node === undefined ? [] : [before]), ...breaksOf(this.view)];
    // A break on a state or an event carries over to whoever is selected next.
    const stop = (this.view.stop = this.#breaks.find(({ label }) => label === before?.label) ?? null);
    const options = this.#breaks.map(({ label, ticks }) => new Option(`${label} (${ticks.length})`, label, false, label === stop?.label));
    menu("break").replaceChildren(new Option(`Break on… (${selected?.name ?? "anyone"})`, ""), ...options);
    button("previous").disabled = button("next").disabled = !stop;
    this.timeline.mark();
  }

  #showControls() {
    const { view } = this;
    button("play").textContent = view.isPlaying ? "Pause" : "Play";
    press(button("top"), this.stage.camera.isTop);
    press(button("follow"), view.isFollowing);
    press(button("cut"), view.isCut);
    Object.assign(find("height", HTMLInputElement), { hidden: !view.isCut, value: view.height });
    press(button("draw"), view.showsDiagram);
    refill(find("panel", HTMLElement), panel(view, this.stage.bodies));
    const result = view.trace.world.one("game", "result", view.tick)?.text;
    Object.assign(find("result", HTMLElement), { hidden: !result, textContent: result });
    this.#showDiagram();
  }

  #showDiagram() {
    const { selected, tick, showsDiagram, showsWholeTree } = this.view;
    const frame = find("diagram", HTMLElement);
    frame.hidden = !showsDiagram || !selected?.one("brain", "running", tick);
    const subject = frame.hidden ? "" : [selected?.name, showsWholeTree, ...(selected?.all("brain", tick).map((entry) => entry.tick) ?? [])].join();
    if (selected && subject && subject !== this.#diagramOf) {
      frame.replaceChildren(diagram(selected, tick, showsWholeTree, frame.clientWidth));
      const isNew = !this.#diagramOf.startsWith(`${selected.name},`);
      const state = frame.querySelector("g.running.state") ?? frame.querySelector("g.running");
      state?.scrollIntoView({ inline: isNew ? "center" : "nearest", block: "nearest" });
    }
    this.#diagramOf = subject;
  }

  /** @param {number} now In milliseconds. */
  #showAddress(now) {
    const { view } = this;
    // Playing leaves some of the allowance for whatever is done next.
    const spent = Math.max(this.#addressSpent, now) + ADDRESS_PERIOD;
    if (view.player || spent > now + ADDRESS_PERIOD * (view.isPlaying ? 1 : ADDRESS_BURST) || location.hash === view.address()) return;
    this.#addressSpent = spent;
    history.replaceState(null, "", view.address());
  }

  /**
   * Sets up whatever depends on the scene, the selection, the break or the size, if any has changed.
   * @param {number} now In milliseconds.
   */
  #keepUp(now) {
    const { view } = this;
    if (view.trace !== this.#setting[0]) this.#enterScene();
    if (view.player) {
      this.#setting = [view.trace];
      return;
    }
    const setting = () => [view.trace, view.selected, view.stop, innerWidth];
    const hasGrown = view.trace.last !== this.#marked.last && now - this.#marked.at > MARKS_PERIOD && document.activeElement !== menu("break");
    if (hasGrown || setting().some((part, at) => part !== this.#setting[at])) {
      this.#offerLayers();
      this.#listBreaks();
      this.#marked = { at: now, last: view.trace.last };
    }
    this.#setting = setting();
  }

  /**
   * Draws one frame, if anything has changed.
   * @param {number} now In milliseconds.
   */
  frame(now) {
    const { view } = this;
    if (view.isPlaying) view.advance(Math.min(now - this.#drawn, 250) / 1000);
    this.#drawn = now;
    if (view.isPlaying || view.isStale) {
      this.#keepUp(now);
      this.stage.draw();
      find("clock", HTMLElement).textContent = `${view.trace.seconds(view.tick)} · tick ${view.tick}`;
      if (!view.player) this.timeline.draw();
      if (!view.player && (view.isStale || now - this.#told > PANEL_PERIOD)) {
        this.#showControls();
        this.#told = now;
      }
      view.isStale = false;
    }
    this.#showAddress(now);
  }
}

/** @param {(now: number) => void} draw It is called for each frame from now on. */
export function animate(draw) {
  draw(performance.now());
  requestAnimationFrame(() => animate(draw));
}
