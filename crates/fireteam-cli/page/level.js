// Rays against the level's triangles.

/** @import { Trace } from "./trace.js" */
/** @import { Vector } from "./vector.js" */
import { add, cross, dot, point } from "./vector.js";

/** @typedef {{ from: Vector, direction: Vector }} Ray */

/**
 * The nearest point of the level along a ray, of those that are no higher than `cut`.
 * @param {Trace} trace
 * @param {number} tick
 * @param {Ray} ray
 */
export function castAtLevel(trace, tick, { from, direction }, cut = Infinity) {
  const numbers = trace.world.one("level", "level", tick)?.numbers ?? new Int32Array();
  let nearest = Infinity;
  for (let first = 0; first < numbers.length; first += 9) {
    // This is the test of Möller and Trumbore.
    const corner = point(numbers, first);
    const side = add(point(numbers, first + 3), corner, -1);
    const other = add(point(numbers, first + 6), corner, -1);
    const offset = add(from, corner, -1);
    const normal = cross(direction, other);
    const scale = 1 / dot(side, normal);
    const along = dot(offset, normal) * scale;
    if (!(along >= 0 && along <= 1)) continue;
    const twist = cross(offset, side);
    const across = dot(direction, twist) * scale;
    const reach = dot(other, twist) * scale;
    if (across >= 0 && along + across <= 1 && reach > 0 && from[1] + direction[1] * reach <= cut) nearest = Math.min(nearest, reach);
  }
  return nearest < Infinity ? add(from, direction, nearest) : null;
}
