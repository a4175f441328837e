// The player's keys and mouse.

/** @import { Pointer } from "./stage.js" */

/** The radians that a pixel of the mouse turns the player by, and that a held arrow key does in a second. */
const MOUSE_TURN = 0.0025;
const KEY_TURN = 2.4;
const STEEPEST = 1.5;
/** What is done once for each press of a key, by where that key is on the keyboard. */
const PRESSES = new Map([["Space", "jump"], ["KeyG", "throw"], ["KeyE", "operate"]]);
const HELD = ["KeyW", "KeyA", "KeyS", "KeyD", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "ShiftLeft", "ShiftRight", "KeyF"];

export class Controls {
  /** Whether they are heeded. */
  isOn = false;
  isFirstPerson = true;
  isCrouching = false;
  /** As the camera has them. */
  yaw = 0;
  pitch = 0;
  /** @type {Pointer} */
  pointer = { offsetX: 0, offsetY: 0 };
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Set<string>} */
  #pressed = new Set();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} changed It is called at once on each press and release.
   */
  constructor(canvas, changed) {
    addEventListener("keydown", (event) => {
      const action = PRESSES.get(event.code);
      const isOurs = action || event.code === "KeyC" || HELD.includes(event.code);
      const isTyped = event.target instanceof Element && event.target.matches("input[type=number]");
      if (!this.isOn || !isOurs || isTyped || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (event.repeat) return;
      if (action) this.#pressed.add(action);
      this.isCrouching = this.isCrouching !== (event.code === "KeyC");
      this.#held.add(event.code);
      changed();
    });
    addEventListener("keyup", ({ code }) => this.#held.delete(code) && changed());
    addEventListener("blur", () => this.release());
    canvas.addEventListener("mousedown", (event) => {
      if (!this.isOn) return;
      if (event.button === 0) this.#held.add("fire");
      else this.#pressed.add("throw");
      changed();
    });
    addEventListener("mouseup", ({ button }) => button === 0 && this.#held.delete("fire") && changed());
    canvas.addEventListener("mousemove", ({ offsetX, offsetY, movementX, movementY }) => {
      this.pointer = { offsetX, offsetY };
      if (!this.isOn || !this.isFirstPerson) return;
      this.yaw -= movementX * MOUSE_TURN;
      this.pitch = Math.min(Math.max(this.pitch + movementY * MOUSE_TURN, -STEEPEST), STEEPEST);
    });
  }

  release() {
    this.#held.clear();
    this.#pressed.clear();
  }

  /** @type {(plus: string[], minus: string[]) => number} */
  #axis = (plus, minus) => Number(plus.some((code) => this.#held.has(code))) - Number(minus.some((code) => this.#held.has(code)));

  /** @param {number} seconds Since the last call. */
  turn(seconds) {
    if (this.isFirstPerson) this.yaw += this.#axis(["ArrowLeft"], ["ArrowRight"]) * KEY_TURN * seconds;
  }

  /** What is asked for now. Each press is given once. */
  take() {
    const forward = this.#axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]);
    const right = this.isFirstPerson ? this.#axis(["KeyD"], ["KeyA"]) : this.#axis(["KeyD", "ArrowRight"], ["KeyA", "ArrowLeft"]);
    const yaw = this.isFirstPerson ? this.yaw : 0;
    const presses = Object.fromEntries([...this.#pressed].map((action) => [action, true]));
    this.#pressed.clear();
    return {
      heading: [right * Math.cos(yaw) - forward * Math.sin(yaw), -right * Math.sin(yaw) - forward * Math.cos(yaw)],
      walk: this.#held.has("ShiftLeft") || this.#held.has("ShiftRight"),
      crouch: this.isCrouching,
      fire: this.#held.has("fire") || this.#held.has("KeyF"),
      ...presses,
    };
  }
}
