// A turn-based battle: its board, its heat map, its tickets and the steps of its activation.

/** @import { Colour, Sketch } from "./sketch.js" */
/** @import { View } from "./view.js" */
import { teamColour } from "./bodies.js";
import { link, make, row, section, swatch, table } from "./dom.js";
import { FIELD } from "./trace.js";

const STEPS = ["activated", "declared", "reaction-chosen", "replanned", "acted", "reacted"];

/** @type {(x: number, z: number, half: number, height: number) => number[][]} */
const square = (x, z, half, height) => [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([right, down]) => [x + right * half, height, z + down * half]);

/**
 * @param {Sketch} sketch
 * @param {string[]} rows
 * @param {Colour} stone
 */
export function drawBoard(sketch, rows, stone) {
  sketch.box([-0.5, -0.5, -0.5], [rows[0].length - 0.5, 0, rows.length - 0.5], stone);
  for (const [z, tiles] of rows.entries()) {
    for (const { 0: tile, index: x } of tiles.matchAll(/[^.]/g)) {
      if (tile === "#") sketch.box([x - 0.5, 0, z - 0.5], [x + 0.5, 1.4, z + 0.5], [0.6, 0.6, 0.62]);
      else if (tile === "+") sketch.box([x - 0.38, 0, z - 0.38], [x + 0.38, 0.6, z + 0.38], [0.6, 0.48, 0.33]);
      else sketch.box([x - 0.47, 0, z - 0.47], [x + 0.47, 0.02, z + 0.47], [0.78, 0.76, 0.7]);
    }
  }
}

/**
 * The tiles of the heat map, best first. `share` runs from 0 for the worst to 1.
 * @param {View} view
 */
export function heatOf({ trace, tick }) {
  const entry = trace.world.one("battle", "heat", tick);
  if (!entry) return null;
  const [unit, stance, goal, ...names] = entry.text.split(FIELD);
  const width = 3 + names.length;
  const tiles = Array.from({ length: (entry.numbers.length - 2) / width }, (_, at) => {
    const [x, z, score, ...terms] = entry.numbers.subarray(2 + at * width, 2 + (at + 1) * width);
    const isBest = x === entry.numbers[0] && z === entry.numbers[1];
    return { at: [x, 0, z], isBest, score: score / 100, terms: terms.map((term, index) => ({ name: names[index], worth: term / 100 })) };
  }).sort((a, b) => Number(b.isBest) - Number(a.isBest) || b.score - a.score);
  const [best, worst] = [tiles[0].score, tiles[tiles.length - 1].score];
  return { unit, stance, goal, tiles: tiles.map((tile) => ({ ...tile, share: (tile.score - worst) / (best - worst || 1) })) };
}

/** @typedef {NonNullable<ReturnType<typeof heatOf>>["tiles"][number]} Tile */

/**
 * @param {Sketch} sketch
 * @param {Tile} tile
 * @param {Colour} colour
 */
export function drawTile(sketch, { at: [x, , z], isBest }, colour) {
  const corners = square(x, z, 0.43, 0.05);
  sketch.fan(sketch.washes, corners, [...colour, 0.78]);
  if (isBest) sketch.line([...corners, corners[0]], [1, 1, 1], 3);
}

/** @type {(tile: Tile) => HTMLElement} */
export const tileTerms = ({ at, score, terms }) =>
  table([`tile (${at[0]}, ${at[2]})`, score.toFixed(2)], terms.filter(({ worth }) => worth).map(({ name, worth }) => row(name, worth.toFixed(2))));

/**
 * The steps of the activation that is under way. Those still to come are faint.
 * @param {View} view
 */
function activation(view) {
  const slots = view.trace.events(null).filter((slot) => STEPS.includes(slot.name));
  const starts = slots.filter((slot) => slot.name === "activated").flatMap((slot) => slot.ticks);
  const [from, to] = [Math.max(view.trace.first, ...starts.filter((tick) => tick <= view.tick)), Math.min(...starts.filter((tick) => tick > view.tick))];
  const steps = slots.flatMap((slot) => slot.between(from, to - 1)).sort((a, b) => a.tick - b.tick);
  return steps.map(({ slot, tick, text }) => {
    const line = make(tick === view.tick ? "p.reason.last" : "p.reason", make("b", slot.track.name), ` ${slot.name.replace("-", " ")}`, text && `: ${text}`);
    line.style.opacity = tick > view.tick ? "0.65" : "";
    return link(line, () => view.seek(tick));
  });
}

/** @param {View} view */
export function battleSections(view) {
  const { trace, tick } = view;
  const [round, ...scores] = trace.world.one("battle", "scores", tick)?.text.split(FIELD) ?? [];
  const tally = scores.flatMap((text, at) => (at % 2 ? [make("b", ` ${text}\u2003`)] : [swatch(teamColour(trace, text)), text]));
  const tickets = trace.world.all("tickets", tick).map(({ slot, text }) => [...slot.name.split(FIELD), ...text.split(FIELD)]);
  tickets.sort((a, b) => a[0].localeCompare(b[0]) || Number(b[3]) - Number(a[3]));
  const rows = tickets.filter(([, , , , , holders, fits]) => holders || fits).map(([team, kind, subject, priority, cap, holders, fits]) => {
    const title = make("span", swatch(teamColour(trace, team)), `${kind} `, make("div.dim", `${subject} · priority ${priority}`));
    return row(title, make("span", holders || "nobody", make("div.dim", `cap ${cap}`)), make("span.dim", fits));
  });
  const map = heatOf(view);
  return [
    section(`Round ${round}`, make("p", ...tally)),
    section("Activation", ...activation(view)),
    map && section("Heat map", make("p", `${map.unit} is ${map.stance}`, map.goal && `, and making for ${map.goal}`, ". Point at any tile for its terms."), tileTerms(map.tiles[0])),
    section("Tickets", rows.length > 0 && table(["ticket", "holders", "fits"], rows), make("p.dim", tickets.length > rows.length && `${tickets.length - rows.length} more that nobody fits`)),
  ];
}
