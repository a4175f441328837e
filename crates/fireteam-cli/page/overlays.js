// Draws the level, and each layer over it.

/** @import { Entry, Track } from "./trace.js" */
/** @import { Body } from "./bodies.js" */
/** @import { Colour } from "./sketch.js" */
/** @import { View } from "./view.js" */
import { drawBoard } from "./battle.js";
import { Sketch, circle, fade } from "./sketch.js";
import { FIELD, ROW } from "./trace.js";
import { UP, across, add, mix, point, points, unit } from "./vector.js";

const STONE = [0.26, 0.3, 0.36, 0];
const WHITE = [1, 1, 1];
export const GOLD = [1, 0.78, 0.34];
export const GOOD = [0.4, 0.92, 0.56];
const TEAL = [0.25, 0.8, 0.85];
const VIOLET = [0.8, 0.6, 1];
/** The seconds for which a shot's line shows. */
const TRACER = 0.15;
/** In a candidate's table, the score of a test that was not taken. One that only filters has -1. */
const UNTAKEN = -2;

/**
 * From 0, which is cold, to 1.
 * @param {number} score
 */
export function heat(score) {
  const stops = [[0.3, 0.22, 0.62], [0.16, 0.56, 0.68], [0.4, 0.8, 0.45], [1, 0.9, 0.25]];
  const at = Math.min(Math.max(score, 0), 0.999) * 3;
  return mix(stops[Math.floor(at)], stops[Math.floor(at) + 1], at % 1);
}

/**
 * The things that seldom change. A new sketch is needed only when this list does.
 * @param {View} view
 */
export function sceneryOf({ trace, layers, tick }) {
  return ["level", "navmesh", "airspace"].filter((topic) => topic === "level" || layers.has(topic)).flatMap((topic) => trace.world.all(topic, tick));
}

/** @param {View} view */
export function drawScenery(view) {
  const sketch = new Sketch();
  if (view.trace.map) drawBoard(sketch, view.trace.map, STONE);
  for (const { slot, numbers } of sceneryOf(view)) {
    const corners = points(numbers).map((corner) => (slot.topic === "navmesh" ? add(corner, UP, 0.08) : corner));
    const size = slot.form === "triangles" ? 3 : 2;
    for (let at = 0; at < corners.length; at += size) {
      const part = corners.slice(at, at + size);
      if (slot.topic === "level") sketch.fan(sketch.solids, part, STONE);
      else if (size === 3) sketch.fan(sketch.washes, part, fade(TEAL, 0.16));
      else if (slot.name === "links") sketch.line(part, GOLD, 2);
      else sketch.line(part, slot.topic === "airspace" ? [0.75, 0.62, 1, 0.4] : fade(TEAL, 0.35), 1);
    }
  }
  return sketch;
}

/**
 * @param {Sketch} sketch
 * @param {Entry} entry
 * @param {Colour} colour
 */
function drawShape(sketch, { slot, numbers }, colour) {
  const at = point(numbers);
  if (slot.form === "line") sketch.line(points(numbers).map((corner) => add(corner, UP, 0.06)), colour);
  else if (slot.form === "disc") sketch.disc(at, numbers[3] / 100, colour);
  else if (slot.form === "box") sketch.box(at, point(numbers, 3), colour);
  else if (slot.form === "ray") sketch.line([at, add(at, unit(point(numbers, 3)), numbers[6] / 100)], colour);
  else if (slot.form) sketch.ball(add(at, UP, 0.4), 0.25, colour);
}

/**
 * A level slice of a box, at a share of its height.
 * @param {Sketch} sketch
 * @param {Int32Array} numbers
 * @param {number} share
 * @param {Colour} colour
 */
function drawSlab(sketch, numbers, share, colour) {
  const [min, max] = points(numbers);
  const y = min[1] + (max[1] - min[1]) * share;
  sketch.fan(sketch.washes, [[min[0], y, min[2]], [max[0], y, min[2]], [max[0], y, max[2]], [min[0], y, max[2]]], colour);
}

/**
 * Its slice through the plane that the agent looks along, which fades towards the rim.
 * @param {Sketch} sketch
 * @param {Int32Array} numbers
 * @param {Body} body
 * @param {number} strength
 */
function drawCone(sketch, numbers, body, strength) {
  const [forward, radius, half] = [unit(point(numbers, 3)), numbers[6] / 100, (numbers[7] * Math.PI) / 180];
  const [apex, [right]] = [point(numbers), across(forward)];
  const angles = Array.from({ length: 25 }, (_, at) => half * (at / 12 - 1));
  const rim = angles.map((angle) => add(add(apex, forward, radius * Math.cos(angle)), right, radius * Math.sin(angle)));
  for (let at = 1; at < rim.length; at++) {
    sketch.washes.push(...apex, ...fade(body.colour, 0.2 * strength), ...rim[at - 1], ...fade(body.colour, 0), ...rim[at], ...fade(body.colour, 0));
  }
  sketch.line([apex, ...rim, apex], fade(body.colour, 0.5 * strength), 1);
}

/**
 * With someone selected, only that one's senses are shown, and the others' lines are faint.
 * @param {Sketch} sketch
 * @param {View} view
 * @param {Body} body
 */
export function drawMind(sketch, { layers, tick, selected, trace }, body) {
  const isMe = body.track === selected;
  const strength = isMe ? 1 : selected ? 0.25 : 0.7;
  /** @type {(topic: string) => Entry[]} */
  const shown = (topic) => (layers.has(topic) ? body.track.all(topic, tick) : []);
  if (isMe) sketch.line(circle(add(body.feet, body.up, 0.06), body.radius * 2.4, body.up), GOLD, 2.5);
  if (isMe || (!selected && trace.actors.length <= 6)) {
    for (const { numbers } of shown("sight")) drawCone(sketch, numbers, body, isMe ? 1 : 0.3);
    for (const { numbers, since } of shown("contacts")) {
      const [at, colour] = [point(numbers), since === null ? fade(WHITE, 0.5 * strength) : fade(GOLD, strength)];
      sketch.disc(at, 0.45, colour);
      if (since !== null) sketch.line([at, add(at, UP, 1.8)], colour, 2.5);
    }
  }
  for (const entry of shown("moving")) {
    if (entry.slot.name === "destination") sketch.disc(point(entry.numbers), 0.2, fade(body.colour, strength));
    if (entry.slot.form !== "line") continue;
    const start = entry.slot.name === "path" ? [body.build === "flyer" ? body.centre : body.feet] : [];
    sketch.line([...start, ...points(entry.numbers)].map((corner) => add(corner, UP, 0.1)), fade(body.colour, strength), 2);
  }
  for (const { numbers } of shown("hearing")) {
    const way = points(numbers).map((corner) => add(corner, UP, 0.5));
    sketch.line(way, fade(VIOLET, Math.max(strength, 0.5)), 2);
    sketch.line(circle(way[way.length - 1], 0.6, UP), VIOLET, 2);
  }
  for (const entry of shown("claims")) drawShape(sketch, entry, fade(body.colour, entry.slot.form === "line" ? strength / 3 : strength));
  for (const entry of body.track.all("game", tick)) drawShape(sketch, entry, GOLD);
  if (layers.has("aim") && body.barrel && body.wanted) {
    const { from, length } = body.barrel;
    sketch.line([from, add(from, body.wanted.direction, length)], fade(WHITE, 0.5 * strength), 1);
    sketch.line([from, add(from, body.barrel.direction, length)], fade(body.wanted.verdict === "aligned" ? GOOD : GOLD, 0.8 * strength), 1.3);
  }
}

/**
 * Shots, doors and lifts, and the game's own things.
 * @param {Sketch} sketch
 * @param {View} view
 * @param {Body[]} bodies
 */
export function drawWorld(sketch, { trace, tick, layers, player }, bodies) {
  const ticks = Math.ceil(TRACER * trace.rate);
  for (const body of bodies) {
    const slots = body.track.slots("event").filter((slot) => ["fired", "acted", "reacted"].includes(slot.name));
    for (const shot of [...slots, ...body.track.slots("shots")].flatMap((slot) => slot.between(tick - ticks + 1, tick))) {
      // A line that starts at the eye would not show.
      const hip = add(add([0, 0, 0], across(UP, body.facing)[0], 0.2), UP, -0.25);
      const corners = points(shot.numbers).map((corner, at) => (at === 0 && body.build === "actor" ? add(corner, hip) : corner));
      sketch.line(corners, fade(mix(body.colour, [1, 0.95, 0.7], 0.65), 1 - (tick - shot.tick) / ticks), 3);
    }
  }
  for (const { numbers } of trace.world.all("shots", tick)) sketch.ball(point(numbers), 0.12, [1.6, 1.4, 0.7]);
  for (const entry of trace.world.all("game", tick)) {
    if (entry.text === "shade") drawSlab(sketch, entry.numbers, 0.03, [0, 0, 0.04, 0.55]);
    else drawShape(sketch, entry, entry.text === "health" ? GOOD : GOLD);
  }
  for (const entry of trace.world.all("sight", tick)) {
    if (entry.slot.form === "box") for (const share of [0.3, 0.65, 1]) drawSlab(sketch, entry.numbers, share, fade(GOOD, 0.12));
    else drawShape(sketch, entry, fade(WHITE, 0.4));
  }
  for (const { numbers, text } of layers.has("search") && !player ? trace.world.all("search", tick) : []) {
    const colour = text === "likely" ? [1, 0.45, 0.2, 0.6] : [1, 0.8, 0.4, 0.28];
    for (const at of points(numbers)) sketch.fan(sketch.washes, circle(add(at, UP, 0.1), 0.5, UP, 6), colour);
  }
  for (const entry of layers.has("devices") || player ? trace.world.all("devices", tick) : []) {
    drawShape(sketch, entry, entry.text === "off" ? [1, 0.3, 0.3] : entry.slot.form === "box" ? [0.75, 0.58, 0.28] : GOLD);
  }
}

/**
 * An agent's last position query, with its candidates best first.
 * @param {Track} track
 * @param {number} tick
 */
export function queryOf(track, tick) {
  const entry = track.one("query", "candidates", tick);
  if (!entry) return null;
  const [tests, rejections, [name, pick] = []] = entry.text.split(ROW).map((row) => (row ? row.split(FIELD) : []));
  const count = entry.numbers.length / (5 + 2 * tests.length);
  const candidates = Array.from({ length: count }, (_, at) => {
    /** @type {(column: number) => number} */
    const cell = (column) => entry.numbers[column * count + at];
    const terms = tests.map((test, index) => ({ test, score: cell(5 + 2 * index), measure: cell(6 + 2 * index) / 10 }));
    return {
      at: [0, 1, 2].map((axis) => cell(axis) / 10),
      score: cell(3) / 100,
      /** @type {string | undefined} */
      rejection: rejections[cell(4) - 1],
      terms: terms.filter((term) => term.score !== UNTAKEN),
      isPicked: pick === String(at),
    };
  });
  return { name, tick: entry.since ?? entry.tick, candidates };
}

/** @typedef {NonNullable<ReturnType<typeof queryOf>>["candidates"][number]} Candidate */

/**
 * @param {Sketch} sketch
 * @param {Candidate[]} candidates
 */
export function drawCandidates(sketch, candidates) {
  for (const { at, score, rejection, isPicked } of candidates) {
    const centre = add(at, UP, 0.12);
    if (isPicked) sketch.line(circle(centre, 0.42), WHITE, 3);
    if (!rejection) sketch.fan(sketch.washes, circle(centre, 0.27, UP, 12), fade(heat(score), 0.95));
    for (const arm of rejection ? [[0.14, 0, 0.14], [0.14, 0, -0.14]] : []) sketch.line([add(centre, arm), add(centre, arm, -1)], [1, 0.5, 0.5, 0.65]);
  }
}
