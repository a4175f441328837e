// What a player sees over the world: health, light, hits and where they came from, who is noticing them, and what is said.

/** @import { Body } from "./bodies.js" */
/** @import { Camera } from "./camera.js" */
/** @import { View } from "./view.js" */
import { css, make } from "./dom.js";
import { mix } from "./vector.js";

/** For how many seconds a hit that is taken reddens the view, and has its mark, and one that is dealt shows, and a line that is said. */
const FLASH_TIME = 0.3;
const HURT_TIME = 1.2;
const HIT_TIME = 0.15;
const SUBTITLE_TIME = 2.5;
const MAX_SUBTITLES = 3;
/** How far from the player the marks of hits and of awareness are, in pixels. */
const HURT_RADIUS = 90;
const AWARENESS_RADIUS = 130;

/**
 * Someone's latest events of one kind, each with the share of its time that it has left.
 * @param {View} view
 * @param {Body} body
 * @param {string} kind
 * @param {number} seconds
 */
function latest({ trace, tick }, { track }, kind, seconds) {
  const ticks = Math.ceil(seconds * trace.rate);
  const entries = track.slots("event").filter((slot) => slot.name === kind).flatMap((slot) => slot.between(tick - ticks + 1, tick));
  return entries.map(({ text, tick: then }) => ({ text, left: 1 - (tick - then) / ticks }));
}

/** @type {(hit: { text: string }, body: Body) => boolean} */
const isBy = ({ text }, { track }) => text.startsWith(`by ${track.name} · `);

export class Hud {
  #health = Object.assign(make("meter"), { id: "health", low: 0.35, optimum: 1, ariaLabel: "Health" });
  #left = make("b");
  #light = Object.assign(make("meter"), { id: "light", ariaLabel: "How visible you are" });
  #subtitles = Object.assign(make("div"), { id: "subtitles", ariaLive: "polite" });
  element = Object.assign(make("div"), { id: "hud" });

  constructor() {
    this.element.append(Object.assign(make("div", this.#left, this.#health, make("span.dim", "Light"), this.#light), { id: "vitals" }), this.#subtitles);
  }

  /**
   * @param {View} view
   * @param {Camera} camera
   * @param {Body} player
   * @param {Body[]} bodies
   */
  draw(view, camera, player, bodies) {
    this.#left.textContent = `Health ${player.health.split(" ")[0]}`;
    Object.assign(this.#health, { value: player.share ?? 1 });
    Object.assign(this.#light, { value: Number(player.track.one("body", "visibility", view.tick)?.text ?? 1) });
    this.#subtitle(view, bodies);

    const context = camera.canvas.getContext("2d");
    if (!context) return;
    const [width, height] = camera.lens.size;
    const { x, y } = (!camera.isEye && camera.project(player.centre)) || { x: width / 2, y: height / 2 };
    /** @type {(other: Body, radius: number, halfAngle: number, colour: number[], thickness: number) => void} */
    const arcTowards = (other, radius, halfAngle, colour, thickness) => {
      const angle = Math.atan2(other.feet[2] - player.feet[2], other.feet[0] - player.feet[0]) + camera.yaw;
      Object.assign(context, { strokeStyle: css(colour), lineWidth: thickness, lineCap: "round" });
      context.beginPath();
      context.arc(x, y, radius, angle - halfAngle, angle + halfAngle);
      context.stroke();
    };

    for (const other of bodies.filter(({ awareness, isDead, team }) => awareness > 0 && !isDead && team !== player.team)) {
      arcTowards(other, AWARENESS_RADIUS, 0.2, [0, 0, 0, 0.45], 7);
      arcTowards(other, AWARENESS_RADIUS, 0.2 * other.awareness, mix([1, 1, 1], [1, 0.25, 0.15], other.awareness), 4);
    }
    for (const hit of latest(view, player, "damaged", HURT_TIME)) {
      const attacker = bodies.find((body) => body !== player && isBy(hit, body));
      if (attacker) arcTowards(attacker, HURT_RADIUS, 0.35, [1, 0.15, 0.1, 0.8 * hit.left], 9);
      }
    const flash = latest(view, player, "damaged", FLASH_TIME).at(-1);
    if (flash) {
      const glow = context.createRadialGradient(x, y, height / 3, x, y, width * 0.7);
      glow.addColorStop(0, css([1, 0.1, 0.05, 0]));
      glow.addColorStop(1, css([1, 0.1, 0.05, 0.25 * flash.left]));
      context.fillStyle = glow;
      context.fillRect(0, 0, width, height);
    }
    if (!camera.isEye) return;
    const hasHit = bodies.some((body) => latest(view, body, "damaged", HIT_TIME).some((hit) => isBy(hit, player)));
    context.fillStyle = hasHit ? "#ff5040" : "#ffffffd0";
    const arm = hasHit ? 13 : 7;
    context.fillRect(x - arm, y - 1, 2 * arm, 2);
    context.fillRect(x - 1, y - arm, 2, 2 * arm);
  }

  /**
   * @param {View} view
   * @param {Body[]} bodies
   */
  #subtitle(view, bodies) {
    const said = bodies.flatMap((body) =>
      latest(view, body, "cue", SUBTITLE_TIME).flatMap(({ text, left }) => {
        const line = /^(?:bark|speech) · name (.*?)(?: · |$)/.exec(text)?.[1];
        return line ? [{ body, left, line: line.replaceAll("-", " ") }] : [];
      }),
    );
    const lines = said.sort((a, b) => a.left - b.left).slice(-MAX_SUBTITLES).map(({ body, line }) => {
      const speaker = make("b", `${body.track.name}: `);
      speaker.style.color = css(body.colour);
      return make("p", speaker, line);
    });
    if (lines.map((line) => line.textContent).join("") !== this.#subtitles.textContent) this.#subtitles.replaceChildren(...lines);
  }
}
