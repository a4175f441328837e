// Actors as they are at one moment, and their figures.

/** @import { Trace, Track } from "./trace.js" */
/** @import { Colour, Sketch } from "./sketch.js" */
import { UP, across, add, degrees, mix, point, points, unit } from "./vector.js";

const COLOURS = new Map([
  ["red", [1, 0.38, 0.34]],
  ["blue", [0.33, 0.66, 1]],
  ["green", [0.38, 0.85, 0.52]],
  ["yellow", [0.98, 0.85, 0.32]],
  ["purple", [0.74, 0.54, 1]],
  ["orange", [1, 0.62, 0.26]],
  ["cyan", [0.3, 0.87, 0.87]],
  ["pink", [1, 0.55, 0.78]],
]);
const STEEL = [0.16, 0.18, 0.22];

/**
 * A team that is named for a colour has it, and the rest share the others.
 * @param {Trace} trace
 * @param {string} team
 */
export function teamColour(trace, team) {
  const spare = [...COLOURS].filter(([name]) => !trace.teams.includes(name));
  const at = trace.teams.filter((name) => !COLOURS.has(name)).indexOf(team);
  return COLOURS.get(team) ?? spare.at(at % spare.length)?.[1] ?? [0.8, 0.8, 0.8];
}

/** @typedef {NonNullable<ReturnType<typeof bodyOf>>} Body */

/**
 * @param {Trace} trace
 * @param {Track} track
 * @param {number} time In ticks. A battle's unit is shown on its way to where the next tick has it.
 */
export function bodyOf(trace, track, time) {
  const tick = Math.floor(time);
  const body = track.one("body", "body", tick);
  if (!body) return null;
  const [team, state, definition, health] = ["team", "state", "definition", "health"].map((name) => track.one("body", name, tick)?.text ?? "");
  const [left, full] = health.split(" of ").map(Number);
  const [barrel, wanted] = ["barrel", "wanted"].map((name) => {
    const ray = track.one("aim", name, tick);
    return ray && { from: point(ray.numbers), direction: unit(point(ray.numbers, 3)), length: ray.numbers[6] / 100, verdict: ray.text };
  });
  const walk = points(track.one("moving", "walked", tick + 1)?.numbers ?? new Int32Array());
  const along = (time - tick) * (walk.length - 1);
  const feet = walk.length > 1 ? mix(walk[Math.floor(along)], walk[Math.floor(along) + 1], along % 1) : point(body.numbers);
  const [up, height] = [unit(point(body.numbers, 3)), body.numbers[10] / 100];
  return {
    track, team, state, definition, health, barrel, wanted, feet, up, height,
    build: body.text,
    facing: unit(point(body.numbers, 6)),
    radius: body.numbers[9] / 100,
    centre: add(feet, up, height / 2),
    colour: teamColour(trace, team),
    share: full > 0 ? Math.min(left / full, 1) : null,
    error: barrel && wanted && degrees(barrel.direction, wanted.direction),
    isDead: state === "dead",
    isWindingUp: track.one("body", "wind-up", tick) !== null,
    awareness: Number(track.one("body", "awareness", tick)?.text ?? 0),
  };
}

/**
 * @param {Sketch} sketch
 * @param {Body} body
 * @param {boolean} isPlain Whether there are so many that each must be cheap.
 */
export function drawBody(sketch, { feet, up, facing, radius, height, centre, colour: own, barrel, build, isDead, isWindingUp }, isPlain) {
  const colour = isWindingUp && !isDead ? mix(own, [1.5, 1.3, 0.5], 0.7) : own;
  const [top, pale] = [add(feet, up, height), mix(colour, [1, 1, 1], 0.45)];
  const [right, forward] = across(up, facing);
  if (isDead) {
    const middle = add(feet, up, radius * 0.6);
    const profile = [[0, radius * 0.4], [0.6, radius * 0.8], [0.8, radius * 0.3], [1, radius * 0.5]];
    return sketch.lathe(add(middle, forward, height * 0.4), add(middle, forward, -height * 0.4), profile, mix(colour, STEEL, 0.65), 6);
  }
  if (isPlain) return sketch.rod(feet, top, radius, colour, 4);
  if (build === "flyer") {
    sketch.ball(centre, radius * 0.8, colour);
    for (const [x, z] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) {
      const hub = add(add(add(centre, right, x * radius), forward, z * radius), up, radius * 0.4);
      sketch.rod(centre, hub, radius * 0.12, STEEL, 4);
      sketch.rod(hub, add(hub, up, radius * 0.1), radius * 0.6, pale, 8);
    }
    sketch.line([centre, add(centre, UP, -30)], [...colour, 0.25], 1);
  } else if (build === "mount") {
    sketch.lathe(feet, top, [[0, radius * 1.9], [0.1, radius * 1.7], [0.18, radius * 0.7], [0.75, radius * 0.55]], mix(colour, STEEL, 0.35));
    sketch.ball(add(feet, up, height * 0.87), radius * 1.35, colour);
  } else {
    sketch.lathe(feet, top, [[0, radius * 0.6], [0.4, radius * 0.8], [0.7, radius * 1.1], [0.79, radius * 0.55]], colour);
    const head = add(top, up, -radius * 0.62);
    sketch.ball(head, radius * 0.66, pale);
    sketch.rod(head, add(head, forward, radius * 0.75), radius * 0.3, STEEL);
    // Its hands are held before it, or up for a blow.
    for (const side of [-1, 1]) {
      const shoulder = add(add(feet, up, height * 0.7), right, side * radius * 1.05);
      const hand = isWindingUp ? add(shoulder, up, height * 0.36) : add(add(shoulder, forward, radius * 1.2), up, -height * 0.1);
      sketch.rod(shoulder, hand, radius * 0.24, pale, 5);
    }
  }
  if (barrel) sketch.rod(barrel.from, add(barrel.from, barrel.direction, radius * (build === "mount" ? 3.6 : 2.6)), radius * 0.22, STEEL);
}
