// Names, states, and bars for health and awareness, drawn flat over the world.

/** @import { Body } from "./bodies.js" */
/** @import { Camera } from "./camera.js" */
/** @import { View } from "./view.js" */
import { css, pen } from "./dom.js";
import { GOLD, GOOD } from "./overlays.js";
import { UP, add, mix } from "./vector.js";

/**
 * A label that would cover another is left out, and the selected agent's comes first. Returns the middle and the width of each.
 * @param {Camera} camera
 * @param {View} view
 * @param {Body[]} bodies
 */
export function drawLabels(camera, { selected, layers }, bodies) {
  const context = pen(camera.canvas);
  /** @type {{ x: number, y: number, width: number, body: Body }[]} */
  const taken = [];
  for (const body of [...bodies].sort((a, b) => Number(b.track === selected) - Number(a.track === selected))) {
    const [head, isMe] = [camera.project(add(body.centre, UP, body.height / 2)), body.track === selected];
    if (!head || (body.isDead && !isMe)) continue;
    const [x, y] = [head.x, head.y - 9 - (camera.isTop ? body.radius * head.scale : 0)];
    if (body.share !== null && (body.share < 1 || isMe)) {
      context.fillStyle = "#0b0e13";
      context.fillRect(x - 15, y, 30, 5);
      context.fillStyle = css(body.share > 0.35 ? GOOD : GOLD);
      context.fillRect(x - 14, y + 1, 28 * body.share, 3);
    }
    const { awareness } = body;
    if (awareness > 0) {
      context.fillStyle = "#0b0e13";
      context.fillRect(x - 21, y - 27, 42, 7);
      context.fillStyle = css(mix([1, 1, 1], [1, 0.25, 0.15], awareness));
      context.fillRect(x - 20, y - 26, 40 * awareness, 5);
    }
    const error = isMe && layers.has("aim") && body.error !== null ? ` ${body.error.toFixed(1)}°` : "";
    const [name, state] = [body.track.name.slice(0, 24), ` ${body.state.split(" > ").at(-1)?.slice(0, 24)}${error}`.trimEnd()];
    const [lead, width] = [context.measureText(name).width, context.measureText(name + state).width + 10];
    if (taken.some((other) => Math.abs(other.y - y) < 16 && Math.abs(other.x - x) < (other.width + width) / 2)) continue;
    taken.push({ x, y, width, body });
    context.beginPath();
    context.roundRect(x - width / 2, y - 18, width, 16, 4);
    context.fillStyle = "#0b0e13c8";
    context.fill();
    context.strokeStyle = css(GOLD);
    if (isMe) context.stroke();
    context.fillStyle = css(body.colour);
    context.fillText(name, x - width / 2 + 5, y - 6);
    context.fillStyle = "#c9d2df";
    context.fillText(state, x - width / 2 + 5 + lead, y - 6);
  }
  return taken.map((label) => ({ ...label, y: label.y - 10 }));
}
