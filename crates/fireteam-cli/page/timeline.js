// The strip of time with its events, and what can be broken on.

/** @import { Break, View } from "./view.js" */
import { css, pen } from "./dom.js";

/** Each lane's name, colour and events. */
export const LANES = [
  { name: "states", colour: [0.74, 0.6, 1], events: ["state-entered", "script-started", "activated"] },
  { name: "senses", colour: [0.3, 0.8, 0.87], events: ["noticed", "sighted", "lost-sight", "forgot", "reaction-chosen"] },
  { name: "shots", colour: [1, 0.78, 0.34], events: ["fired", "reacted"] },
  { name: "harm", colour: [1, 0.42, 0.4], events: ["damaged", "died"] },
];
const [AXIS, LANE] = [16, 10];

/**
 * Every state and every kind of event, of the selected agent or of everyone.
 * @param {View} view
 * @returns {Break[]}
 */
export function breaksOf({ trace, selected }) {
  /** @type {Map<string, Set<number>>} */
  const found = new Map();
  /** @type {(label: string, tick: number) => unknown} */
  const note = (label, tick) => found.set(label, (found.get(label) ?? new Set()).add(tick));
  for (const slot of trace.events(selected)) {
    if (slot.name === "state-entered") slot.between(0, Infinity).forEach(({ text, tick }) => note(`state ${text}`, tick));
    else slot.ticks.forEach((tick) => note(`event ${slot.name}`, tick));
    if (slot.name === "state-entered" || slot.name === "state-exited") slot.ticks.forEach((tick) => note("any change of state", tick));
  }
  const breaks = [...found].map(([label, ticks]) => ({ label, ticks: [...ticks].sort((a, b) => a - b) }));
  return breaks.sort((a, b) => a.label.localeCompare(b.label));
}

export class Timeline {
  /** All but the playhead. */
  marks = document.createElement("canvas");

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {View} view
   */
  constructor(canvas, view) {
    this.canvas = canvas;
    this.view = view;
    /** @param {PointerEvent} event */
    const scrub = (event) => view.seek(Math.round(view.trace.first + (event.offsetX / canvas.clientWidth) * (view.trace.last - view.trace.first)));
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      scrub(event);
    };
    canvas.onpointermove = (event) => (event.buttons ? scrub(event) : undefined);
  }

  /** @param {number} tick */
  #x(tick) {
    const { first, last } = this.view.trace;
    return ((tick - first) / (last - first || 1)) * (this.canvas.clientWidth - 2);
  }

  /** For when the scene, the selection, the break or the size has changed. */
  mark() {
    const [context, { trace, selected, stop }] = [pen(this.canvas), this.view];
    context.fillStyle = "#11151c";
    context.fillRect(0, AXIS - 2, this.canvas.clientWidth, this.canvas.clientHeight);
    const seconds = [1, 2, 5, 10, 30, 60, 300, 1800].find((step) => this.#x(trace.first + step * trace.rate) > 70) ?? 7200;
    for (let second = Math.ceil(trace.first / trace.rate / seconds) * seconds; second * trace.rate <= trace.last; second += seconds) {
      context.fillStyle = "#2b3443";
      context.fillRect(this.#x(second * trace.rate), 2, 1, this.canvas.clientHeight);
      context.fillStyle = "#8d99ab";
      context.fillText(`${second} s`, this.#x(second * trace.rate) + 4, 10);
    }
    /** @type {(ticks: number[], colour: string, top: number, height: number) => void} */
    const bars = (ticks, colour, top, height) => {
      context.fillStyle = colour;
      new Set(ticks.map((tick) => Math.round(this.#x(tick)))).forEach((x) => context.fillRect(x, top, 1.5, height));
    };
    for (const [at, { colour, events }] of LANES.entries()) {
      const slots = trace.events(selected).filter((slot) => events.includes(slot.name));
      bars(slots.flatMap((slot) => slot.ticks), css([...colour, 0.75]), AXIS + 1 + at * LANE, LANE - 3);
    }
    bars(stop?.ticks ?? [], "#ffffff90", AXIS - 2, this.canvas.clientHeight);
    Object.assign(this.marks, { width: Math.max(this.canvas.width, 1), height: this.canvas.height });
    this.marks.getContext("2d")?.drawImage(this.canvas, 0, 0);
  }

  draw() {
    const [context, x] = [pen(this.canvas), this.#x(this.view.time)];
    context.drawImage(this.marks, 0, 0, this.canvas.clientWidth, this.canvas.clientHeight);
    context.fillStyle = "#fff";
    context.fillRect(x, 0, 2, this.canvas.clientHeight);
    context.fillRect(x - 3, 0, 8, 6);
  }
}
