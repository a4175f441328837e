// Starts the page that is fed through a socket. The program's `live/messages.rs` has the same messages.

import { find, make } from "./dom.js";
import { Page, animate, launch } from "./main.js";
import { Play } from "./play.js";
import { Trace } from "./trace.js";

/** For how many milliseconds a note shows. */
const NOTE_TIME = 6000;

/**
 * @typedef {{ agent: string, number: string, written: number, value: number }} Slider
 * @typedef {object} Status
 * @property {string | null} player
 * @property {number | null} driver
 * @property {string | null} ending
 * @property {string | null} error
 * @property {[string, number]} reload
 * @property {string[]} scenes
 * @property {string[]} placeable
 * @property {boolean} hasPlaced
 * @property {Slider[]} sliders
 * @typedef {{ type: "start", tab: number } | ({ type: "status" } & Status) | { type: "note", text: string } | { type: "file", name: string, base64: string }} Notice
 */

export class Connection {
  #socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  #note = Object.assign(make("p"), { id: "note", role: "status", hidden: true });
  #error = Object.assign(make("pre"), { id: "error", role: "alert", hidden: true });
  #noteTimer = 0;
  /** This tab's number. */
  tab = -1;
  trace = new Trace();
  /** @type {Status} */
  status = { player: null, driver: null, ending: null, error: null, reload: ["", 0], scenes: [], placeable: [], hasPlaced: false, sliders: [] };

  constructor() {
    Object.assign(find("live", HTMLElement), { hidden: false }).append(this.#note, this.#error);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) => (typeof data === "string" ? this.#heed(JSON.parse(data)) : this.trace.grow(new Uint8Array(data)));
    this.#socket.onclose = () => this.#heed({ ...this.status, type: "status", driver: null, error: "The program has stopped. What is here can still be looked at." });
  }

  /** @param {{ type: string } & Record<string, unknown>} request */
  send(request) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(request));
  }

  /** @param {string} text */
  note(text) {
    Object.assign(this.#note, { hidden: false, textContent: text });
    clearTimeout(this.#noteTimer);
    this.#noteTimer = window.setTimeout(() => (this.#note.hidden = true), NOTE_TIME);
  }

  /** @param {Notice} notice */
  #heed(notice) {
    if (notice.type === "start") {
      this.tab = notice.tab;
      this.trace = new Trace();
    } else if (notice.type === "status") {
      if (this.status.player && notice.reload[1] !== this.status.reload[1]) this.note(notice.reload[0]);
      this.status = notice;
      Object.assign(this.#error, { hidden: !notice.error, textContent: notice.error });
    } else if (notice.type === "note") {
      this.note(notice.text);
    } else {
      const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(notice.base64), (letter) => letter.charCodeAt(0))]));
      Object.assign(make("a"), { href, download: notice.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), NOTE_TIME);
    }
  }
}

await launch(async () => {
  const connection = new Connection();
  while (!connection.trace.actors.length) await new Promise(requestAnimationFrame);
  const traces = [connection.trace];
  const page = new Page(traces);
  const { view } = page;
  const play = connection.status.player === null ? null : new Play(page, connection);
  view.set({ isGrowing: !play, isPlaying: !play, time: view.trace.last });
  let last = view.trace.last;
  animate((now) => {
    const { trace } = connection;
    if (trace !== view.trace && trace.actors.length) {
      traces[0] = trace;
      view.set({ trace, time: trace.last, selected: null, stop: null });
    } else if (view.trace.last !== last && view.tick === last && play) {
      view.set({ time: view.trace.last });
    }
    last = view.trace.last;
    play?.beforeFrame();
    page.frame(now);
    play?.afterFrame();
  });
});
