// Gathers one frame's solids, washes and lines, as the renderer's vertices.

/** @import { Vector } from "./vector.js" */
import { UP, across, add, unit } from "./vector.js";

/** @typedef {number[]} Colour Red, green, blue and perhaps alpha. */

/** @type {(colour: Colour, alpha: number) => Colour} */
export const fade = ([red, green, blue], alpha) => [red, green, blue, alpha];

/**
 * The corners of a circle, with the first again at the end.
 * @type {(centre: Vector, radius: number, axis?: Vector, sides?: number) => Vector[]}
 */
export const circle = (centre, radius, axis = UP, sides = 24) => {
  const [right, forward] = across(axis);
  const angles = Array.from({ length: sides + 1 }, (_, side) => (side / sides) * 2 * Math.PI);
  return angles.map((angle) => add(add(centre, right, radius * Math.cos(angle)), forward, radius * Math.sin(angle)));
};

export class Sketch {
  /**
   * Triangles that are lit, and ones that are not, with a point and a colour for each corner.
   * @type {number[]}
   */
  solids = [];
  /** @type {number[]} */
  washes = [];
  /**
   * Two points, a colour and a width in pixels for each.
   * @type {number[]}
   */
  lines = [];

  /**
   * @param {number[]} into
   * @param {Vector[]} corners
   * @param {Colour} colour
   */
  fan(into, corners, [red, green, blue, alpha = 1]) {
    for (let at = 2; at < corners.length; at++) {
      for (const [x, y, z] of [corners[0], corners[at - 1], corners[at]]) into.push(x, y, z, red, green, blue, alpha);
    }
  }

  /**
   * @param {Vector[]} corners
   * @param {Colour} colour
   */
  line(corners, [red, green, blue, alpha = 1], width = 1.5) {
    for (let at = 1; at < corners.length; at++) this.lines.push(...corners[at - 1], ...corners[at], red, green, blue, alpha, width);
  }

  /**
   * A level circle, filled faintly, a little above a floor.
   * @param {Vector} centre
   * @param {number} radius
   * @param {Colour} colour
   */
  disc(centre, radius, colour) {
    const corners = circle(add(centre, UP, 0.06), radius);
    this.fan(this.washes, corners, fade(colour, 0.2 * (colour[3] ?? 1)));
    this.line(corners, colour);
  }

  /**
   * A solid of revolution.
   * @param {Vector} from
   * @param {Vector} to
   * @param {number[][]} profile Shares of the way along, each with a radius.
   * @param {Colour} colour
   */
  lathe(from, to, profile, colour, sides = 10) {
    const span = add(to, from, -1);
    const rings = [[profile[0][0], 0], ...profile, [profile[profile.length - 1][0], 0]].map(([share, radius]) =>
      circle(add(from, span, share), radius, unit(span), sides),
    );
    for (let ring = 1; ring < rings.length; ring++) {
      const [low, high] = [rings[ring - 1], rings[ring]];
      for (let side = 0; side < sides; side++) this.fan(this.solids, [low[side], low[side + 1], high[side + 1], high[side]], colour);
    }
  }

  /**
   * @param {Vector} from
   * @param {Vector} to
   * @param {number} radius
   * @param {Colour} colour
   */
  rod(from, to, radius, colour, sides = 6) {
    this.lathe(from, to, [[0, radius], [1, radius]], colour, sides);
  }

  /**
   * @param {Vector} centre
   * @param {number} radius
   * @param {Colour} colour
   */
  ball(centre, radius, colour) {
    const profile = [[0.02, 0.3], [0.2, 0.8], [0.5, 1], [0.8, 0.8], [0.98, 0.3]].map(([share, width]) => [share, width * radius]);
    this.lathe(add(centre, UP, -radius), add(centre, UP, radius), profile, colour, 8);
  }

  /**
   * @param {Vector} min
   * @param {Vector} max
   * @param {Colour} colour
   */
  box(min, max, colour) {
    for (const side of [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]) {
      this.fan(this.solids, side.map((bits) => [0, 1, 2].map((axis) => ((bits >> axis) & 1 ? max : min)[axis])), colour);
    }
  }
}
