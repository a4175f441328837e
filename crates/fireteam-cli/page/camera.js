// A camera that orbits a point or looks out of someone's eyes, and the mouse's hold on it.

/** @import { Vector } from "./vector.js" */
import { add, cross, distance, dot, matrix, mix, unit } from "./vector.js";

/** One over the tangent of half of the field of view. */
const ZOOM = 2.8;
const EYE_ZOOM = 1.35;
/** The nearest that zooming comes to what it is aimed at, and the furthest that it goes, in metres. */
const NEAREST = 2;
const FURTHEST = 20000;
/** A press that moves fewer pixels than this is a click. */
const CLICK = 4;

export class Camera {
  target = [0, 0, 0];
  yaw = 0.5;
  pitch = 0.8;
  distance = 30;
  isTop = false;
  /** Whether it is at its target, and not behind it. */
  isEye = false;
  /** Whether the mouse is someone else's. */
  isLocked = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.lens = this.#lens();
  }

  #lens() {
    const [yaw, pitch] = this.isTop ? [0, Math.PI / 2] : [this.yaw, this.pitch];
    const forward = [-Math.sin(yaw) * Math.cos(pitch), -Math.sin(pitch), -Math.cos(yaw) * Math.cos(pitch)];
    const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const zoom = this.isEye ? EYE_ZOOM : this.isTop ? ZOOM / this.distance : ZOOM;
    return {
      eye: add(this.target, forward, this.isEye ? 0 : -this.distance),
      axes: [right, cross(right, forward), forward],
      zoom: [(zoom * height) / width, zoom],
      near: this.isEye ? 0.08 : this.isTop ? -500 : this.distance / 30,
      far: this.distance * 20 + 500,
      isFlat: this.isTop,
      size: [width, height],
    };
  }

  /** Takes in any changes, and returns the matrix. */
  update() {
    this.lens = this.#lens();
    return matrix(this.lens);
  }

  /**
   * Where a point is on the canvas, and how many pixels a metre is there. `null` is behind the camera.
   * @param {Vector} point
   */
  project(point) {
    const { eye, axes, zoom, near, isFlat, size } = this.lens;
    const [x, y, depth] = axes.map((axis) => dot(axis, add(point, eye, -1)));
    const scale = (zoom[1] * size[1]) / 2 / (isFlat ? 1 : depth);
    return depth < near ? null : { x: size[0] / 2 + x * scale, y: size[1] / 2 - y * scale, scale };
  }

  /**
   * The ray through a point of the canvas.
   * @param {{ offsetX: number, offsetY: number }} pointer
   */
  ray({ offsetX, offsetY }) {
    const { eye, axes: [right, up, forward], zoom, isFlat, near, size } = this.lens;
    const aside = add(add([0, 0, 0], right, ((2 * offsetX) / size[0] - 1) / zoom[0]), up, (1 - (2 * offsetY) / size[1]) / zoom[1]);
    return isFlat ? { from: add(add(eye, aside), forward, near), direction: forward } : { from: eye, direction: unit(add(forward, aside)) };
  }

  /**
   * Moves towards a point or away from it, and never reaches it.
   * @param {Vector} point
   * @param {number} factor What the distance is multiplied by.
   */
  zoom(point, factor) {
    const gap = this.isTop ? this.distance : distance(point, this.lens.eye);
    const share = Math.min(Math.max(factor, Math.min(NEAREST / gap, 1)), FURTHEST / this.distance);
    this.target = mix(point, this.target, share);
    this.distance *= share;
    this.update();
  }

  /**
   * @param {object} on
   * @param {(isPan: boolean) => void} on.moved
   * @param {(event: PointerEvent) => void} on.clicked
   * @param {(event: PointerEvent) => void} on.hovered
   * @param {(event: WheelEvent, factor: number) => void} on.zoomed
   */
  listen(on) {
    const canvas = this.canvas;
    /** @type {number | null} */
    let dragged = null;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      if (this.isLocked) return;
      canvas.setPointerCapture(event.pointerId);
      dragged = 0;
    };
    canvas.onpointerup = (event) => {
      if (dragged !== null && dragged < CLICK && event.button === 0) on.clicked(event);
      dragged = null;
    };
    canvas.onpointermove = (event) => {
      if (dragged === null) return on.hovered(event);
      dragged += Math.hypot(event.movementX, event.movementY);
      if (dragged < CLICK) return;
      const isPan = event.shiftKey || event.buttons !== 1 || this.isTop;
      if (isPan) {
        const [right, metres] = [this.lens.axes[0], (2 * this.distance) / ZOOM / canvas.clientHeight];
        this.target = add(add(this.target, right, -event.movementX * metres), [right[2], 0, -right[0]], event.movementY * metres);
      } else {
        this.yaw -= event.movementX / 200;
        this.pitch = Math.min(Math.max(this.pitch + event.movementY / 200, -0.3), 1.55);
      }
      on.moved(isPan);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      if (!this.isLocked) on.zoomed(event, Math.exp(event.deltaY / (event.deltaMode ? 30 : 900)));
    };
  }
}
