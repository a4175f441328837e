// Playing: starts and pauses the fight, sends the controls, and keeps the camera with the player.

/** @import { Body } from "./bodies.js" */
/** @import { Connection } from "./live.js" */
/** @import { Page } from "./main.js" */
import { bodyOf } from "./bodies.js";
import { Controls } from "./controls.js";
import { find, make, makeButton, press } from "./dom.js";
import { Hud } from "./hud.js";
import { HEADROOM } from "./stage.js";
import { Tuning } from "./tuning.js";
import { UP, add } from "./vector.js";

/** The share of its height that the player sees and shoots from. The reference world has the same number. */
const EYE_HEIGHT = 8 / 9;
/** How far off the point is that the player aims at in first person, in metres. */
const AIM_DISTANCE = 50;
/** The controls are sent at least this often, in milliseconds, so that the program knows that the tab is there. */
const HEARTBEAT = 250;
const ABOVE = { yaw: 0, pitch: 1.1, distance: 34 };
const KEYS = "W A S D run · Shift walk · C crouch · Space jump · click shoot · G throw · E use · V view · R start again · Esc pause";

export class Play {
  #hud = new Hud();
  #tuning = new Tuning();
  #heading = make("h1");
  #resume = makeButton("resume", "", () => this.#fight());
  #scenes = make("p");
  #menu = Object.assign(make("div"), { id: "menu" });
  #placing = Object.assign(document.createElement("select"), { id: "place", ariaLabel: "Place an enemy" });
  #tabs = ["Tune", "Inspect"].map((name) => makeButton(name.toLowerCase(), name, () => (this.#tab = name)));
  #tab = "Tune";
  #drawn = 0;
  /** The trace that the camera was last set up for. */
  #framed = /** @type {unknown} */ (null);
  /** The trace, the status and the selection that the page was last set up for. */
  #shown = /** @type {unknown[]} */ ([]);

  /**
   * @param {Page} page
   * @param {Connection} connection
   */
  constructor(page, connection) {
    this.view = page.view;
    this.stage = page.stage;
    this.connection = connection;
    this.controls = new Controls(page.stage.camera.canvas, () => this.#send());
    setInterval(() => document.hidden || this.#send(), HEARTBEAT);

    const again = makeButton("again", "Start again (R)", () => this.#restart());
    this.#menu.append(this.#heading, this.#resume, again, makeButton("view", "Change view (V)", () => this.#changeView()), make("p.dim", KEYS), this.#scenes);
    find("live", HTMLElement).append(this.#hud.element, this.#menu);
    Object.assign(find("tabs", HTMLElement), { hidden: false }).append(...this.#tabs);
    find("scene", HTMLElement).hidden = true;
    Object.assign(find("actions", HTMLElement), { hidden: false }).append(
      makeButton("fight", "Fight (Enter)", () => (this.controls.isOn ? connection.send({ type: "pause" }) : this.#fight())),
      this.#placing,
      makeButton("clear", "Clear placed", () => connection.send({ type: "clear" })),
      makeButton("keep-scene", "Keep as a scene", () => connection.send({ type: "keep-scene" })),
      makeButton("keep-recording", "Keep as a recording", () => connection.send({ type: "keep-recording" })),
    );
    this.#placing.onchange = () => this.#choosePlacing();
    addEventListener("keydown", (event) => this.#heedKey(event));
    page.stage.camera.canvas.addEventListener("mousedown", () => this.controls.isOn && this.#holdMouse());
    document.addEventListener("pointerlockchange", () => {
      if (!document.pointerLockElement && this.controls.isOn && this.controls.isFirstPerson) connection.send({ type: "pause" });
    });
  }

  /** @param {KeyboardEvent} event */
  #heedKey(event) {
    if (event.key === "Escape") this.#stopPlacing();
    const isTyped = event.target instanceof Element && event.target.matches("input[type=number], select");
    if (isTyped || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const isOnControl = event.target instanceof Element && event.target.matches("button:focus-visible");
    if (event.code === "KeyR") this.#restart();
    else if (event.code === "KeyV") this.#changeView();
    else if (event.code === "Escape" && this.controls.isOn) this.connection.send({ type: "pause" });
    else if (event.key === "Enter" && !this.controls.isOn && !isOnControl) this.#fight();
  }

  #holdMouse() {
    // Where the browser will not lock the pointer, the mouse still turns the player, and so do the arrow keys.
    if (this.controls.isFirstPerson) this.stage.camera.canvas.requestPointerLock()?.catch(() => {});
  }

  #fight() {
    if (this.connection.status.ending) this.connection.send({ type: "restart" });
    this.connection.send({ type: "resume" });
    this.#stopPlacing();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.#holdMouse();
  }

  #restart() {
    if (!this.connection.status.ending) this.connection.send({ type: "restart" });
    this.#fight();
  }

  #changeView() {
    const { controls } = this;
    controls.isFirstPerson = !controls.isFirstPerson;
    if (controls.isFirstPerson && controls.isOn) this.#holdMouse();
    else document.exitPointerLock();
    if (!controls.isOn) this.connection.note(controls.isFirstPerson ? "You will play in first person" : "You will play from above");
  }

  #stopPlacing() {
    this.#placing.value = "";
    this.#choosePlacing();
  }

  #choosePlacing() {
    const agent = this.#placing.value;
    document.body.classList.toggle("placing", agent !== "");
    if (agent && this.controls.isOn) this.connection.send({ type: "pause" });
    this.stage.onClick = !agent ? null : (pointer) => {
      const at = this.stage.levelAt(pointer);
      if (at) this.connection.send({ type: "place", agent, at });
    };
  }

  #player() {
    const { trace } = this.view;
    const track = trace.actors.find(({ name }) => name === this.connection.status.player);
    return track ? bodyOf(trace, track, trace.last) : null;
  }

  /**
   * The point that the player aims at. From above, that is whoever is under the pointer, or else level with the player's eye.
   * @param {Body} player
   */
  #aim({ feet, height, track }) {
    const { stage, controls: { yaw, pitch, pointer, isFirstPerson } } = this;
    const eye = add(feet, UP, height * EYE_HEIGHT);
    if (isFirstPerson) return add(eye, [-Math.sin(yaw) * Math.cos(pitch), -Math.sin(pitch), -Math.cos(yaw) * Math.cos(pitch)], AIM_DISTANCE);
    const other = stage.bodyAt(pointer);
    if (other && other.track !== track && !other.isDead) return other.centre;
    const { from, direction } = stage.camera.ray(pointer);
    return add(from, direction, (eye[1] - from[1]) / Math.min(direction[1], -0.01));
  }

  #send() {
    const player = this.controls.isOn && this.#player();
    if (player) this.connection.send({ type: "controls", ...this.controls.take(), aim: this.#aim(player) });
  }

  /** @param {Body} player */
  #enterFight({ facing }) {
    Object.assign(this.controls, { yaw: Math.atan2(-facing[0], -facing[2]), pitch: 0, isCrouching: false });
  }

  /**
   * Leaves the camera behind the player, for a look at what has happened.
   * @param {Body} player
   */
  #lookBack({ feet }) {
    const { camera } = this.stage;
    Object.assign(camera, { ...ABOVE, yaw: camera.isEye ? camera.yaw : 0, target: feet, isEye: false, isLocked: false });
    this.view.set({ player: null, isCut: true, height: feet[1] + HEADROOM });
    this.controls.release();
    document.exitPointerLock();
  }

  #showStatus() {
    const { connection, view: { trace } } = this;
    const { ending, driver, scenes, placeable, hasPlaced } = connection.status;
    find("clear", HTMLElement).hidden = !hasPlaced;
    this.#heading.textContent = ending ?? (driver !== null ? "Another tab is playing" : trace.last > 0 ? "Paused" : trace.title);
    this.#resume.textContent = `${ending ? "Try again" : trace.last > 0 ? "Go on" : "Fight"} (Enter)`;
    find("fight", HTMLElement).textContent = this.controls.isOn ? "Pause (Esc)" : this.#resume.textContent;
    this.#scenes.replaceChildren(...scenes.map((name) => {
      const button = makeButton(`scene-${name}`, name, () => connection.send({ type: "scene", name }));
      press(button, trace.title === `demo:${name}`);
      return button;
    }));
    if (placeable.join() !== [...this.#placing.options].slice(1).map(({ value }) => value).join() || !this.#placing.length) {
      this.#placing.replaceChildren(new Option("Place an enemy…", ""), ...placeable.map((name) => new Option(name, name)));
      this.#choosePlacing();
    }
  }

  beforeFrame() {
    const { view, controls, connection, stage: { camera } } = this;
    const player = this.#player();
    if (!player) return;
    const seconds = (performance.now() - this.#drawn) / 1000;
    this.#drawn = performance.now();
    const wasOn = controls.isOn;
    controls.isOn = connection.status.driver === connection.tab;
    const [trace, status, selected] = this.#shown;
    if (view.trace !== trace) this.#enterFight(player);
    if (view.trace !== trace || connection.status !== status) this.#showStatus();
    if (view.selected && view.selected !== selected) this.#tab = "Inspect";
    this.#shown = [view.trace, connection.status, view.selected];

    if (wasOn && !controls.isOn) this.#lookBack(player);
    if (controls.isOn) {
      controls.turn(Math.min(seconds, 0.1));
      const { isFirstPerson: isEye, yaw, pitch } = controls;
      const pose = isEye ? { target: add(player.feet, UP, player.height * EYE_HEIGHT), yaw, pitch } : { target: player.feet };
      Object.assign(camera, { ...ABOVE, ...pose, isEye, isTop: false, isLocked: true });
      view.set({ player: player.track, time: view.trace.last, isPlaying: false, isFollowing: false, isCut: !isEye, height: player.feet[1] + HEADROOM });
      this.#send();
    }
    document.body.classList.toggle("fighting", controls.isOn);
    document.body.classList.toggle("first-person", camera.isEye);
    this.#hud.element.hidden = !controls.isOn;
    this.#menu.hidden = controls.isOn || view.selected !== null || this.#placing.value !== "" || view.tick < view.trace.last;
    this.#tuning.element.hidden = this.#tab !== "Tune" && !controls.isOn;
    find("panel", HTMLElement).hidden = this.#tab !== "Inspect";
    this.#tabs.forEach((button) => press(button, button.textContent === this.#tab));
    if (!camera.isEye) this.#tuning.show(connection);
  }

  afterFrame() {
    const { view, stage: { camera, bodies } } = this;
    if (view.trace !== this.#framed && !view.player) {
      // The menu has the bottom of the view, so the camera stands back and has the fight above it.
      camera.distance *= 1.7;
      camera.target = add(camera.target, [Math.sin(camera.yaw), 0, Math.cos(camera.yaw)], camera.distance * 0.16);
      view.set({});
    }
    this.#framed = view.trace;
    const player = bodies.find((body) => body.track === view.player);
    if (player) this.#hud.draw(view, camera, player, bodies);
  }
}
