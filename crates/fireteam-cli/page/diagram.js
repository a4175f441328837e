// An agent's brain as a diagram: a tree from the top down, with the running path lit and the values that decided.

/** @import { Track } from "./trace.js" */
import { FIELD, ROW } from "./trace.js";

/** In pixels: the width of a letter, the height of a line and of a row of nodes, and the gap between neighbours. */
const LETTER = 6.7;
const LINE = 13;
const ROW_HEIGHT = 30;
const GAP = 10;
/** The most letters on a line of a node that is running or has a verdict, and of any other. */
const LONG = 32;
const SHORT = 16;
const MAX_VERDICT_LINES = 6;

/**
 * @typedef {object} Node
 * @property {string} text
 * @property {string} source
 * @property {boolean} isRunning
 * @property {string[]} verdict Its lines.
 * @property {Node[]} children
 */

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {(Element | string)[]} children
 */
function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

/** @type {(text: string) => string[]} */
const wrapped = (text) => text.match(new RegExp(`\\S.{0,${LONG - 1}}(?=\\s|$)|\\S{${LONG}}`, "g"))?.slice(0, MAX_VERDICT_LINES) ?? [];

/**
 * The nodes at the top of an agent's tree.
 * @param {Track} track
 * @param {number} tick
 */
function rootsOf(track, tick) {
  const running = track.one("brain", "running", tick)?.numbers ?? new Int32Array();
  /** @type {(name: string) => string[][]} */
  const rows = (name) => track.one("brain", name, tick)?.text.split(ROW).map((row) => row.split(FIELD)) ?? [];
  const verdicts = rows("verdicts");
  /** @type {{ depth: number, children: Node[] }[]} */
  const path = [{ depth: -1, children: [] }];
  for (const [index, [depth, text, source]] of rows("outline").entries()) {
    if (!text) continue;
    const verdict = verdicts.filter(([node]) => node === String(index)).flatMap(([, words]) => wrapped(words));
    const node = { text, source, verdict, isRunning: running.includes(index), children: [] };
    while (path[path.length - 1].depth >= Number(depth)) path.pop();
    path[path.length - 1].children.push(node);
    path.push({ depth: Number(depth), children: node.children });
  }
  return path[0].children;
}

/** @type {(node: Node) => boolean} */
const matters = (node) => node.isRunning || node.verdict.length > 0 || node.children.some(matters);

/** @type {(node: Node) => Node[]} */
const descendants = (node) => node.children.flatMap((child) => [child, ...descendants(child)]);

/** @type {(node: Node, keyword: string) => string | undefined} */
const argumentOf = ({ text }, keyword) => (text.startsWith(`${keyword} `) ? text.split(" ")[1] : undefined);

/**
 * @typedef {object} Box
 * @property {Node} node
 * @property {string} label
 * @property {number} width
 * @property {Box[]} children
 * @property {number[]} offsets How far to the right of its middle each child's is.
 * @property {number[][]} outline How far it reaches to the left and to the right, on its own row and on each below.
 */

/**
 * Puts boxes side by side, each as near to the last as their outlines allow.
 * @param {Box[]} boxes
 */
function pack(boxes) {
  /** @type {number[][]} */
  const outline = [];
  const offsets = boxes.map((box) => {
    const offset = Math.max(0, ...outline.slice(0, box.outline.length).map(([, right], row) => right - box.outline[row][0]));
    box.outline.forEach(([left, right], row) => (outline[row] = [outline[row]?.[0] ?? left + offset, right + offset]));
    return offset;
  });
  const middle = (offsets.at(-1) ?? 0) / 2;
  return { offsets: offsets.map((offset) => offset - middle), outline: outline.map((reach) => reach.map((side) => side - middle)) };
}

/**
 * A node's children, with each run of those that have had no part put under one. The options of a choice are all kept, but for
 * a machine's handlers.
 * @param {Node} node
 */
function gathered({ text, children }) {
  const isChoice = ["selector", "utility", "machine", "roles"].includes(text.split(" ")[0]);
  /** @type {(child: Node) => boolean} */
  const isIdle = (child) => !matters(child) && (!isChoice || Boolean(argumentOf(child, "on")));
  /** @type {Node[][]} */
  const runs = [];
  for (const child of children) {
    const last = runs.at(-1);
    if (last && isIdle(last[0]) && isIdle(child)) last.push(child);
    else runs.push([child]);
  }
  return runs.map((run) => {
    const source = run.map((child) => child.text).join("\n");
    return run.length === 1 ? run[0] : { text: `${run.length} more`, source, isRunning: false, verdict: [], children: run };
  });
}

/**
 * A branch that has had no part in the last decisions is folded, unless the whole is asked for.
 * @param {Node} node
 * @param {boolean} isWhole
 * @returns {Box}
 */
function measure(node, isWhole) {
  const isOpen = isWhole || node.isRunning || node.children.some(matters);
  const children = isOpen ? (isWhole ? node.children : gathered(node)).map((child) => measure(child, isWhole)) : [];
  const most = matters(node) ? LONG : SHORT;
  const label = (node.text.length > most ? `${node.text.slice(0, most - 1)}…` : node.text) + (!isOpen && node.children.length ? " +" : "");
  const width = LETTER * label.length + GAP;
  const own = Math.max(width, ...node.verdict.map((line) => LETTER * line.length)) + GAP;
  const { offsets, outline } = pack(children);
  return { node, label, width, children, offsets, outline: [[-own / 2, own / 2], ...outline] };
}

class Drawing {
  /** @type {Element[]} */
  edges = [];
  /** @type {Element[]} */
  boxes = [];
  /** Where each row starts, and then where the last ends. */
  tops = [GAP];

  /** @param {Box[]} roots */
  constructor(roots) {
    for (let row = roots; row.length; row = row.flatMap((box) => box.children)) {
      const extra = Math.max(...row.map(({ node }) => node.verdict.length * LINE + (node.text === "machine" ? ROW_HEIGHT : 0)));
      this.tops.push(this.tops[this.tops.length - 1] + ROW_HEIGHT + extra);
    }
  }

  /**
   * Draws a box, and all that is under it.
   * @param {Box} box
   * @param {number} x
   * @param {number} row
   */
  add({ node, label, width, children, offsets }, x, row) {
    const y = this.tops[row];
    const frame = shape("rect", { x: x - width / 2, y, width, height: 19, rx: argumentOf(node, "state") ? 9 : 3 });
    const verdict = node.verdict.map((line, at) => shape("text", { class: "verdict", x, y: y + 31 + at * LINE }, line));
    const parts = [shape("title", {}, `${node.text}\n${node.source}`), frame, shape("text", { x, y: y + 13 }, label), ...verdict];
    this.boxes.push(shape("g", { class: `${node.isRunning ? "running" : ""} ${argumentOf(node, "state") ? "state" : ""}` }, ...parts));

    const below = this.tops[row + 1];
    const middles = offsets.map((offset) => x + offset);
    for (const [at, child] of children.entries()) {
      this.add(child, middles[at], row + 1);
      this.edges.push(shape("path", { class: child.node.isRunning ? "running" : "", d: `M${x} ${y + 19}V${below - 7}H${middles[at]}V${below}` }));
      if (node.text === "machine" && child.node.isRunning) this.#transitions(child.node, middles[at], children, middles, below);
    }
  }

  /**
   * Draws an arc from a machine's running state to each that it can go to.
   * @param {Node} state
   * @param {number} from
   * @param {Box[]} states
   * @param {number[]} middles
   * @param {number} y
   */
  #transitions(state, from, states, middles, y) {
    const goals = descendants(state).map((node) => argumentOf(node, "goto")).filter(Boolean);
    for (const to of middles.filter((middle, at) => middle !== from && goals.includes(argumentOf(states[at].node, "state")))) {
      this.edges.push(shape("path", { class: "goto", d: `M${from} ${y}C${from} ${y - 50} ${to} ${y - 50} ${to} ${y}m-4 -7l4 7l4 -7` }));
    }
  }
}

/**
 * @param {Track} track
 * @param {number} tick
 * @param {boolean} isWhole
 * @param {number} room The pixels across that there are. It shrinks a little to fit them.
 */
export function diagram(track, tick, isWhole, room) {
  const roots = rootsOf(track, tick).map((root) => measure(root, isWhole));
  const { offsets, outline } = pack(roots);
  const left = Math.min(...outline.map(([side]) => side));
  const width = Math.max(...outline.map(([, side]) => side)) - left;
  const drawing = new Drawing(roots);
  roots.forEach((root, at) => drawing.add(root, offsets[at], 0));
  const height = drawing.tops[drawing.tops.length - 1];
  const scale = Math.min(Math.max(room / width, 0.8), 1);
  return shape("svg", { viewBox: `${left} 0 ${width} ${height}`, width: width * scale, height: height * scale }, ...drawing.edges, ...drawing.boxes);
}
