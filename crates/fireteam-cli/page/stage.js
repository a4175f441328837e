// The 3D view: what is drawn in it, how it is framed, and what is under the pointer.

/** @import { Body } from "./bodies.js" */
/** @import { View } from "./view.js" */
/** @import { Vector } from "./vector.js" */
import { candidateTerms } from "./agent.js";
import { drawTile, heatOf, tileTerms } from "./battle.js";
import { bodyOf, drawBody } from "./bodies.js";
import { Camera } from "./camera.js";
import { find } from "./dom.js";
import { drawLabels } from "./labels.js";
import { candidatesOf, drawCandidates, drawMind, drawScenery, drawWorld, heat, sceneryOf } from "./overlays.js";
import { Renderer } from "./renderer.js";
import { Sketch } from "./sketch.js";
import { bounds, mix, point, points } from "./vector.js";

/** With more actors than this, only the selected one is drawn in full. */
const CROWD = 200;
/** How far above an agent's feet the cut is put, in metres. */
const HEADROOM = 2.3;
/** How near to something the pointer must be, in pixels. */
const GRASP = 22;

/**
 * Whether any triangle is over a point.
 * @param {Vector[]} corners
 * @param {Vector} at
 */
function isRoofed(corners, [x, y, z]) {
  for (let first = 0; first < corners.length; first += 3) {
    const [a, b, c] = corners.slice(first, first + 3);
    const sides = [[a, b], [b, c], [c, a]].map(([from, to]) => Math.sign((to[0] - from[0]) * (z - from[2]) - (to[2] - from[2]) * (x - from[0])));
    if (Math.min(a[1], b[1], c[1]) > y && Math.abs(sides[0] + sides[1] + sides[2]) >= 2) return true;
  }
  return false;
}

export class Stage {
  camera = new Camera(find("labels", HTMLCanvasElement));
  renderer = new Renderer(find("world", HTMLCanvasElement));
  /** @type {Body[]} */
  bodies = [];
  /**
   * The things that have terms to show.
   * @type {{ at: Vector, tip: () => HTMLElement }[]}
   */
  #tips = [];
  #scenery = "";

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    const tip = find("tip", HTMLElement);
    this.camera.canvas.onpointerleave = () => (tip.hidden = true);
    this.camera.listen({
      moved: (isPan) => view.set({ isFollowing: view.isFollowing && !isPan }),
      clicked: (event) => view.set({ selected: this.#nearest(event, this.bodies, (body) => body.centre)?.track ?? null }),
      hovered: (event) => {
        const found = this.#nearest(event, this.#tips, ({ at }) => at);
        tip.hidden = !found;
        if (!found) return;
        tip.replaceChildren(found.tip());
        const [width, height] = this.camera.lens.size;
        tip.style.translate = `${Math.min(event.offsetX + 16, width - tip.offsetWidth)}px ${Math.min(event.offsetY + 16, height - tip.offsetHeight)}px`;
      },
    });
  }

  /**
   * @template T
   * @param {PointerEvent} event
   * @param {T[]} things
   * @param {(thing: T) => Vector} place
   */
  #nearest(event, things, place) {
    const gaps = things.map((thing) => {
      const seen = this.camera.project(place(thing));
      return { thing, gap: seen ? Math.hypot(seen.x - event.offsetX, seen.y - event.offsetY) / Math.max(GRASP, seen.scale * 0.7) : Infinity };
    });
    return gaps.filter(({ gap }) => gap < 1).sort((a, b) => a.gap - b.gap).at(0)?.thing;
  }

  /** Looks at where the fight is, and cuts the roof away if most are under one. Returns the level's bounds. */
  frame() {
    const { trace } = this.view;
    const level = points(trace.world.one("level", "level", trace.last)?.numbers ?? new Int32Array());
    /** @type {(share: number) => Vector[]} */
    const places = (share) => trace.actors.flatMap((actor) => actor.one("body", "body", trace.first + share * (trace.last - trace.first)) ?? []).map((body) => point(body.numbers));
    const fight = bounds(trace.map ? [[-2, 0, -2], [trace.map[0].length + 1, 0, trace.map.length + 1]] : [0, 0.1, 0.2, 0.4, 0.6, 0.8, 1].flatMap(places));
    const heights = places(0.1).map(([, y]) => y).sort((a, b) => a - b);
    const some = places(0.1).slice(0, 9);
    const isCut = some.filter(([x, y, z]) => isRoofed(level, [x, y + HEADROOM, z])).length > some.length / 2;
    const target = [fight.centre[0], heights[heights.length >> 2] ?? 0, fight.centre[2]];
    Object.assign(this.camera, { target, distance: Math.max(fight.radius, 7) * (trace.map ? 1.85 : 2.35), yaw: trace.map ? 0 : 0.5, pitch: trace.map ? 0.95 : 0.8 });
    this.view.set({ isCut, height: (heights[Math.floor(heights.length * 0.75)] ?? 0) + HEADROOM });
    this.#scenery = "none yet";
    return bounds([...level, fight.min, fight.max]);
  }

  draw() {
    const { view, camera, renderer } = this;
    this.bodies = view.trace.actors.flatMap((actor) => bodyOf(view.trace, actor, view.time) ?? []);
    const followed = this.bodies.find((body) => body.track === view.selected && view.isFollowing);
    if (followed) {
      camera.target = mix(camera.target, followed.centre, view.isPlaying ? 0.15 : 1);
      view.height = followed.feet[1] + HEADROOM;
    }
    const scenery = sceneryOf(view).map(({ slot, tick }) => slot.name + tick).join();
    if (scenery !== this.#scenery) renderer.fill(renderer.scenery, drawScenery(view));
    this.#scenery = scenery;

    const [sketch, cut] = [new Sketch(), view.isCut ? view.height : 1e30];
    const shown = this.bodies.filter((body) => body.feet[1] < cut || body.track === view.selected);
    for (const body of shown) {
      const isPlain = shown.length > CROWD && body.track !== view.selected;
      drawBody(sketch, body, isPlain);
      if (!isPlain) drawMind(sketch, view, body);
    }
    drawWorld(sketch, view, shown);
    const candidates = view.selected && view.layers.has("query") ? candidatesOf(view.selected, view.tick) : [];
    const tiles = (view.layers.has("battle") && heatOf(view)?.tiles) || [];
    drawCandidates(sketch, candidates);
    tiles.forEach((tile) => drawTile(sketch, tile, heat(tile.share)));
    this.#tips = [...candidates.map((one) => ({ at: one.at, tip: () => candidateTerms(this.view, one) })), ...tiles.map((one) => ({ at: one.at, tip: () => tileTerms(one) }))];
    renderer.fill(renderer.action, sketch);
    renderer.draw(camera, cut, followed?.feet[1] ?? camera.target[1]);
    drawLabels(camera, view, shown);
  }
}
