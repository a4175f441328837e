// The side panel: everyone in a list, or one agent's mind.

/** @import { Entry, Track } from "./trace.js" */
/** @import { Body } from "./bodies.js" */
/** @import { Candidate } from "./overlays.js" */
/** @import { View } from "./view.js" */
import { battleSections } from "./battle.js";
import { link, make, row, section, swatch, table } from "./dom.js";
import { heat, queryOf } from "./overlays.js";
import { FIELD, ROW } from "./trace.js";
import { point } from "./vector.js";

const MAX_ROSTER = 200;
const REASONS = new Map([["branch", "change of branch"], ["task", "failed task"], ["move", "failed move"], ["query", "position query"]]);
/** Events that come so often that they would crowd the rest out of the list. */
const CHATTER = ["cue", "heard", "ability-started", "ability-ended", "state-exited"];

/** @type {(view: View, tick: number) => string} */
const ago = (view, tick) => (tick === view.tick ? "on this tick" : `${view.trace.seconds(view.tick - tick)} ago`);

/**
 * Sets what is between backticks as code.
 * @param {string} text
 */
const quoted = (text) => text.split("`").map((part, at) => (at % 2 ? make("code", part) : part));

/**
 * @param {View} view
 * @param {Entry[]} entries
 */
function facts(view, entries) {
  const rows = entries.flatMap(({ slot, text, numbers, since }) => {
    const words = [text, ["point", "disc"].includes(slot.form) && view.trace.place(point(numbers)), since !== null && ago(view, since)].filter(Boolean);
    return words.length || !slot.form ? [row(slot.name, make("span", ...quoted(words.join(" · "))))] : [];
  });
  return table([], rows);
}

/**
 * The last of each kind of reason, the latest first, and a few earlier changes of branch, so that a flicker shows.
 * @param {View} view
 * @param {Track} track
 */
function reasons(view, track) {
  const entries = track.slots("why").flatMap((slot) => slot.between(0, view.tick, 6).slice(slot.name === "branch" ? -3 : -1));
  entries.sort((a, b) => (b.since ?? 0) - (a.since ?? 0));
  return entries.map((entry) => {
    const [tick, isLast] = [entry.since ?? entry.tick, entries.find((other) => other.slot === entry.slot) === entry];
    const note = make("small", `${REASONS.get(entry.slot.name) ?? entry.slot.name}, ${ago(view, tick)}`);
    return link(make(isLast ? "p.reason.last" : "p.reason", note, ...quoted(entry.text)), () => view.seek(tick));
  });
}

/**
 * Breaks on each tick that a node begins to run.
 * @param {View} view
 * @param {Track} track
 * @param {number} node
 * @param {string} label
 */
function breakOn(view, track, node, label) {
  const outline = track.one("brain", "outline", view.tick)?.text;
  /** @type {(tick: number) => boolean} */
  const runs = (tick) => track.one("brain", "outline", tick)?.text === outline && Boolean(track.one("brain", "running", tick)?.numbers.includes(node));
  const ticks = [...new Set(track.slots("brain").flatMap((slot) => slot.ticks))].filter((tick) => runs(tick) && !runs(tick - 1));
  view.set({ stop: view.stop?.node === node ? null : { label: `node ${label}`, node, ticks: ticks.sort((a, b) => a - b) } });
}

/**
 * Unless the whole is asked for, a branch that is not running is folded.
 * @param {View} view
 * @param {Track} track
 */
function brain(view, track) {
  const running = track.one("brain", "running", view.tick)?.numbers;
  const outline = track.one("brain", "outline", view.tick)?.text.split(ROW) ?? [];
  if (!running) return null;
  let folded = Infinity;
  const lines = outline.flatMap((note, node) => {
    const [level, text, source] = note.split(FIELD);
    const [depth, isRunning] = [Number(level), running.includes(node)];
    if (!text || (depth > folded && !isRunning)) return [];
    folded = isRunning || view.showsWholeTree ? Infinity : depth;
    const line = make(`div.node${isRunning ? ".running" : ""}${view.stop?.node === node ? ".break" : ""}`, text);
    line.style.paddingLeft = `${6 + 10 * depth}px`;
    line.title = `${text}\n${source}\nClick to break on this node`;
    return [link(line, () => breakOn(view, track, node, text))];
  });
  const part = section("Brain", ...lines);
  part?.firstElementChild?.append(link(make("button", view.showsWholeTree ? "Fold" : "Show all"), () => view.set({ showsWholeTree: !view.showsWholeTree })));
  return part;
}

/**
 * @param {View} view
 * @param {Candidate} candidate
 */
export function candidateTerms({ trace }, { at, score, rejection, terms, isPicked }) {
  const passed = [swatch(heat(score)), `${trace.place(at)} scores ${score.toFixed(2)}`, isPicked && make("b", ", and was picked")];
  const verdict = make("p", ...(rejection ? [`${trace.place(at)} is rejected: `, make("code", rejection)] : passed));
  const rows = terms.map((term) => row(term.test, Math.abs(term.measure) > 1e7 ? "endless" : String(term.measure), term.score >= 0 && (term.score / 100).toFixed(2)));
  return make("div", verdict, rows.length > 0 && table(["test", "measured", "score"], rows));
}

/**
 * @param {View} view
 * @param {Track} track
 */
function query(view, track) {
  const { name, tick, candidates } = queryOf(track, view.tick) ?? { tick: 0, candidates: [] };
  if (!candidates.length) return null;
  const causes = [...new Set(candidates.map((candidate) => candidate.rejection))];
  const rows = causes.map((cause) => row(cause ? make("span", "rejected: ", make("code", cause)) : "passed", String(candidates.filter((other) => other.rejection === cause).length)));
  const heading = link(make("p", name && make("code", name), make("span.dim", ` ${ago(view, tick)}`)), () => view.seek(tick));
  const shown = candidates.find((candidate) => candidate.isPicked) ?? candidates[0];
  return section("Last query", heading, candidateTerms(view, shown), table([`${candidates.length} candidates: point at one for its terms`, ""], rows));
}

/**
 * @param {View} view
 * @param {Track | null} track
 */
function events(view, track) {
  const slots = view.trace.events(track).filter((slot) => !CHATTER.includes(slot.name));
  const last = slots.flatMap((slot) => slot.between(0, view.tick, slot.name === "fired" ? 1 : 8)).sort((a, b) => b.tick - a.tick).slice(0, 8);
  const rows = last.map(({ slot, tick, text }) =>
    link(row(view.trace.seconds(tick), make("span", !track && make("b", `${slot.track.name} `), `${slot.name} `, make("span.dim", text))), () => view.seek(tick)),
  );
  return section("Events", table([], rows));
}

/**
 * @param {View} view
 * @param {Body} body
 */
function mind(view, { track, definition, team, state, health, feet, wanted, error, build }) {
  /** @type {(topic: string) => Entry[]} */
  const all = (topic) => track.all(topic, view.tick);
  const about = [definition || "driven by the game", team, health && `health ${health}`, `at ${view.trace.place(feet)}`].filter(Boolean);
  const weapons = facts(view, all("aim").filter((entry) => entry.slot.form !== "ray"));
  if (wanted) weapons.append(row("aim", `${error?.toFixed(1)}° off, ${wanted.verdict}`));
  const isCut = build !== "actor" && !view.trace.map && !track.slots("keys").length;
  return [
    make("p.about", state && make("b", `${state} · `), about.join(" · ")),
    isCut && make("p.dim", "This page was cut by agent, and has only this one's body."),
    section("Weapons", weapons),
    section("Contacts", facts(view, [...all("contacts"), ...all("hearing"), ...all("search")])),
    section("Moving", facts(view, all("moving"))),
    section("Why", ...reasons(view, track)),
    section("Claims", facts(view, all("claims"))),
    brain(view, track),
    query(view, track),
    section("Blackboard", facts(view, all("keys"))),
    section("Tags", facts(view, all("tags"))),
    section("From the game", facts(view, all("game"))),
  ];
}

/**
 * @param {View} view
 * @param {Body[]} bodies
 */
function roster(view, bodies) {
  const rows = bodies.slice(0, MAX_ROSTER).map(({ track, colour, definition, state, health }) =>
    link(row(make("span", swatch(colour), track.name), make("span.dim", definition), state.split(" > ")[0], make("span.dim", health.split(" ")[0])), () => view.set({ selected: track })),
  );
  return section("Actors", table(["name", "is", "state", "health"], rows), make("p.dim", bodies.length > MAX_ROSTER && `and ${bodies.length - MAX_ROSTER} more`));
}

/**
 * @param {View} view
 * @param {Body[]} bodies
 */
export function panel(view, bodies) {
  const [{ selected, trace }, body] = [view, bodies.find((body) => body.track === view.selected)];
  const title = selected
    ? make("h1", body && swatch(body.colour), selected.name, link(make("button", "Everyone"), () => view.set({ selected: null })))
    : make("h1", trace.title);
  const own = body ? mind(view, body) : [selected && make("p.dim", "It is not in the world at this time.")];
  const result = !selected && trace.world.one("game", "result", trace.last);
  const ending = result && link(make("p", make("b", result.text), make("span.dim", ` at ${trace.seconds(result.tick)}`)), () => view.seek(result.tick));
  const parts = [title, ending, ...own, ...(trace.map ? battleSections(view) : []), !selected && roster(view, bodies), events(view, selected)];
  return parts.filter((part) => part instanceof HTMLElement);
}
