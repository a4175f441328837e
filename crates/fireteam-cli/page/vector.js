// Vectors, and the two kinds of matrix that a camera needs.

/** @typedef {number[]} Vector */

/** @type {Vector} */
export const UP = [0, 1, 0];

/**
 * `a` plus `b` times a number.
 * @type {(a: Vector, b: Vector, times?: number) => Vector}
 */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector, b: Vector) => number} */
export const distance = (a, b) => Math.hypot(...add(a, b, -1));

/** @type {(a: Vector) => Vector} */
export const unit = (a) => add([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const mix = (a, b, share) => a.map((part, at) => part + (b[at] - part) * share);

/** @type {(a: Vector, b: Vector) => number} */
export const degrees = (a, b) => (Math.atan2(Math.hypot(...cross(a, b)), dot(a, b)) * 180) / Math.PI;

/**
 * A trace's point, in metres.
 * @type {(numbers: Int32Array, at?: number) => Vector}
 */
export const point = (numbers, at = 0) => [numbers[at] / 100, numbers[at + 1] / 100, numbers[at + 2] / 100];

/** @type {(numbers: Int32Array) => Vector[]} */
export const points = (numbers) => Array.from({ length: numbers.length / 3 }, (_, at) => point(numbers, 3 * at));

/**
 * Two unit vectors at right angles to an axis and to each other. The first is to the right of `hint`.
 * @type {(axis: Vector, hint?: Vector) => Vector[]}
 */
export const across = (axis, hint = UP) => {
  const right = unit([hint, [0, 0, -1], [1, 0, 0]].map((other) => cross(other, axis)).find((side) => dot(side, side) > 1e-6) ?? UP);
  return [right, cross(axis, right)];
};

/**
 * @typedef {object} Lens
 * @property {Vector} eye
 * @property {Vector[]} axes Right, up and forward.
 * @property {number[]} zoom Across and up.
 * @property {number} near
 * @property {number} far
 * @property {boolean} isFlat Whether it has no perspective.
 */

/**
 * From the world to clip space, column by column.
 * @param {Lens} lens
 */
export function matrix({ eye, axes, zoom, near, far, isFlat }) {
  const [right, up, forward] = axes.map((axis) => [...axis, -dot(axis, eye)]);
  const [scale, shift] = isFlat ? [2, -(far + near)] : [far + near, -2 * far * near];
  return [0, 1, 2, 3].flatMap((at) => [
    right[at] * zoom[0],
    up[at] * zoom[1],
    (forward[at] * scale + (at === 3 ? shift : 0)) / (far - near),
    isFlat ? Number(at === 3) : forward[at],
  ]);
}

/**
 * The middle of the box round some points, its lowest and highest corners, and half of its diagonal.
 * @param {Vector[]} all
 */
export function bounds(all) {
  const [min, max] = [Math.min, Math.max].map((pick) => [0, 1, 2].map((axis) => all.reduce((best, at) => pick(best, at[axis]), all[0]?.[axis] ?? 0)));
  return { centre: mix(min, max, 0.5), min, max, radius: distance(min, max) / 2 };
}
