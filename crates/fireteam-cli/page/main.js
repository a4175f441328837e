// Loads the traces, wires up the controls, and keeps the page as the view says.

/** @import { Break } from "./view.js" */
import { panel } from "./agent.js";
import { find, make, swatch } from "./dom.js";
import { Stage } from "./stage.js";
import { LANES, Timeline, breaksOf } from "./timeline.js";
import { Trace } from "./trace.js";
import { LAYERS, View } from "./view.js";

/** How often the panel and the address are brought up to date while playing, in milliseconds. */
const PANEL_PERIOD = 160;
const ADDRESS_PERIOD = 400;
/** The furthest that the camera is when it starts to follow, in metres. */
const CLOSE_UP = 22;

/** @type {(id: string) => HTMLButtonElement} */
const button = (id) => find(id, HTMLButtonElement);
/** @type {(id: string) => HTMLSelectElement} */
const menu = (id) => find(id, HTMLSelectElement);
/** @type {(element: HTMLElement, isOn: boolean) => void} */
const press = (element, isOn) => element.setAttribute("aria-pressed", String(isOn));

class Page {
  /** @type {Break[]} */
  #breaks = [];
  /**
   * What the stage and the timeline were last set up for.
   * @type {unknown[]}
   */
  #setting = [];
  #drawn = 0;
  #told = 0;
  #addressTimer = 0;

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
      ["play", " ", () => view.set({ isPlaying: !view.isPlaying, time: view.tick === view.trace.last ? 0 : view.tick })],
      ["back", "arrowleft", () => view.seek(view.tick - 1)],
      ["on", "arrowright", () => view.seek(view.tick + 1)],
      ["previous", "p", () => view.jump(-1)],
      ["next", "n", () => view.jump(1)],
      ["cut", "c", () => view.set({ isCut: !view.isCut })],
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
      // A control that was reached with the keyboard keeps its own keys.
      const isOwn = event.target instanceof Element && event.target.matches(event.key === " " ? "button:focus-visible, select" : "select, input");
      if (isOwn && event.key !== "Escape") return;
      event.preventDefault();
      command[2]();
    });
  }

  #enterScene() {
    const { view, view: { trace, layers } } = this;
    const { min, max } = this.stage.frame();
    Object.assign(find("height", HTMLInputElement), { min: Math.floor(min[1]), max: Math.ceil(max[1] + 3) });
    menu("scene").value = trace.title;
    document.title = `${trace.title} · fireteam`;
    const tracks = [trace.world, ...trace.actors];
    const offered = LAYERS.filter(([, topic]) => tracks.some((track) => track.slots(topic).some((slot) => slot.form && slot.stream.length > 6)));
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
    find("panel", HTMLElement).replaceChildren(...panel(view, this.stage.bodies));
    // Browsers refuse a page that changes its address too often.
    if (this.#addressTimer) return;
    this.#addressTimer = window.setTimeout(() => {
      this.#addressTimer = 0;
      history.replaceState(null, "", view.address());
    }, ADDRESS_PERIOD);
  }

  /** @param {number} now In milliseconds. */
  frame(now) {
    const { view } = this;
    if (view.isPlaying) view.advance(Math.min(now - this.#drawn, 250) / 1000);
    this.#drawn = now;
    if (view.isPlaying || view.isStale) {
      const setting = () => [view.trace, view.selected, view.stop, innerWidth];
      if (view.trace !== this.#setting[0]) this.#enterScene();
      if (setting().some((part, at) => part !== this.#setting[at])) this.#listBreaks();
      this.#setting = setting();
      this.stage.draw();
      this.timeline.draw();
      find("clock", HTMLElement).textContent = `${view.trace.seconds(view.tick)} · tick ${view.tick}`;
      if (view.isStale || now - this.#told > PANEL_PERIOD) {
        this.#showControls();
        this.#told = now;
      }
      view.isStale = false;
    }
    requestAnimationFrame((time) => this.frame(time));
  }
}

const status = find("status", HTMLElement);
try {
  const traces = await Promise.all(find("traces", HTMLElement).textContent.split("\n").map(Trace.unpack));
  new Page(traces).frame(0);
  status.hidden = true;
} catch (error) {
  status.textContent = `This page cannot be shown: ${error instanceof Error ? error.message : error}`;
  throw error;
}
