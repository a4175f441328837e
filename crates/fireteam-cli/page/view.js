// What is being looked at, and how the address keeps that.

/** @import { Trace, Track } from "./trace.js" */

/** Each layer's name, and the topic that a trace must have for it to be offered. */
export const LAYERS = [
  ["Navmesh", "navmesh"],
  ["Airspace", "airspace"],
  ["Paths", "moving"],
  ["Sight", "sight"],
  ["Sounds", "hearing"],
  ["Search", "search"],
  ["Last known", "contacts"],
  ["Claims", "claims"],
  ["Aim", "aim"],
  ["Candidates", "query"],
  ["Doors and lifts", "devices"],
  ["Heat", "battle"],
];

/** @typedef {{ label: string, ticks: number[], node?: number }} Break */

export class View {
  /** With its fraction. */
  time = 0;
  isPlaying = false;
  speed = 1;
  /** @type {Track | null} */
  selected = null;
  /** @type {Break | null} */
  stop = null;
  layers = new Set(["moving", "sight", "hearing", "search", "contacts", "claims", "aim", "query", "devices", "battle"]);
  isFollowing = false;
  isCut = false;
  /** The height of the cut. */
  height = 0;
  showsWholeTree = false;
  showsDiagram = false;
  /** Whether the trace is still growing. Playing then stays at its end. */
  isGrowing = false;
  /**
   * While someone fights: their track. The view then has only what a player should see.
   * @type {Track | null}
   */
  player = null;
  /** Whether the page no longer shows this. */
  isStale = true;

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
  }

  get tick() {
    return Math.floor(this.time);
  }

  /** @param {Partial<View>} changes */
  set(changes) {
    const isOther = changes.selected !== undefined && changes.selected !== this.selected;
    Object.assign(this, isOther && this.stop?.node !== undefined ? { stop: null } : {}, changes, { isStale: true });
    this.time = Math.min(Math.max(this.time, this.trace.first), this.trace.last);
  }

  /** @param {number} tick */
  seek(tick) {
    this.set({ time: tick, isPlaying: false });
  }

  /**
   * Plays on, up to the end or a break.
   * @param {number} seconds
   */
  advance(seconds) {
    const time = this.time + seconds * this.speed * this.trace.rate;
    const stop = this.stop?.ticks.find((tick) => tick > this.tick);
    const end = stop ?? this.trace.last;
    // What has just come is shown at once.
    if (this.isGrowing && stop === undefined && end - time < this.trace.rate / 2 && this.speed >= 1) this.time = end;
    else if (time >= end) this.seek(end);
    else this.time = time;
  }

  /** @param {1 | -1} way */
  jump(way) {
    const ticks = (this.stop?.ticks ?? []).filter((tick) => (tick - this.tick) * way > 0);
    this.seek(ticks.at(way > 0 ? 0 : -1) ?? this.tick);
  }

  /** @param {1 | -1} way */
  cycle(way) {
    const present = this.trace.actors.filter((actor) => actor.one("body", "body", this.tick));
    const at = this.selected ? present.indexOf(this.selected) + way : Math.min(way, 0);
    this.set({ selected: present.at(at % present.length) ?? null });
  }

  address() {
    const parts = new URLSearchParams({ scene: this.trace.title, t: (this.tick / this.trace.rate).toFixed(4) });
    if (this.selected) parts.set("agent", this.selected.name);
    return `#${parts}`;
  }

  /**
   * @param {string} address
   * @param {Trace[]} traces
   */
  visit(address, traces) {
    const parts = new URLSearchParams(address.slice(1));
    const trace = traces.find((trace) => trace.title === parts.get("scene")) ?? traces[0];
    const selected = trace.actors.find((actor) => actor.name === parts.get("agent")) ?? null;
    this.set({ trace, selected, stop: null, time: Math.round(Number(parts.get("t")) * trace.rate) || 0, isPlaying: !parts.has("t") });
  }
}
