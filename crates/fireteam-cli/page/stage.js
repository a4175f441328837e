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
import { castAtLevel } from "./level.js";
import { drawCandidates, drawMind, drawScenery, drawWorld, heat, queryOf, sceneryOf } from "./overlays.js";
import { Renderer } from "./renderer.js";
import { Sketch } from "./sketch.js";
import { UP, bounds, mix, point, points } from "./vector.js";

/** With more actors than this, only the selected one is drawn in full. */
const CROWD = 200;
/** How far above an agent's feet the cut is put, in metres. */
export const HEADROOM = 2.3;
/** How near to something the pointer must be, in pixels. */
const GRASP = 22;

/** @typedef {{ offsetX: number, offsetY: number }} Pointer */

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
  /** @type {ReturnType<typeof drawLabels>} */
  #labels = [];
  /** @type {Pointer | null} */
  #pointer = null;
  /**
   * What a click does in the place of selecting.
   * @type {((pointer: Pointer) => void) | null}
   */
  onClick = null;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.camera.canvas.onpointerleave = () => this.#hover(null);
    this.camera.listen({
      moved: (isPan) => view.set({ isFollowing: view.isFollowing && !isPan }),
      clicked: (event) => (this.onClick ? this.onClick(event) : view.set({ selected: this.bodyAt(event)?.track ?? null })),
      hovered: ({ offsetX, offsetY }) => this.#hover({ offsetX, offsetY }),
      zoomed: (event, factor) => {
        // It closes on what is under the pointer, and so never passes through an upper storey.
        this.camera.zoom((view.isFollowing ? null : this.levelAt(event)) ?? this.camera.target, factor);
        view.set({});
      },
    });
  }

  /** @param {Pointer | null} pointer */
  #hover(pointer) {
    this.#pointer = pointer;
    const tip = find("tip", HTMLElement);
    const found = pointer && this.#nearest(pointer, this.#tips, ({ at }) => at);
    tip.hidden = !found;
    if (!pointer || !found) return;
    tip.replaceChildren(found.tip());
    const [width, height] = this.camera.lens.size;
    tip.style.translate = `${Math.min(pointer.offsetX + 16, width - tip.offsetWidth)}px ${Math.min(pointer.offsetY + 16, height - tip.offsetHeight)}px`;
  }

  /**
   * The body whose label or figure is under the pointer.
   * @param {Pointer} pointer
   */
  bodyAt(pointer) {
    const label = this.#labels.find(({ x, y, width }) => Math.abs(pointer.offsetX - x) <= width / 2 && Math.abs(pointer.offsetY - y) <= 9);
    return label?.body ?? this.#nearest(pointer, this.bodies, (body) => body.centre);
  }

  /**
   * The point of the level that shows under the pointer.
   * @param {Pointer} pointer
   */
  levelAt(pointer) {
    const { trace, tick, isCut, height } = this.view;
    return castAtLevel(trace, tick, this.camera.ray(pointer), isCut ? height : Infinity);
  }

  /**
   * @template T
   * @param {Pointer} event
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
    const roofed = some.filter(([x, y, z]) => castAtLevel(trace, trace.last, { from: [x, y + HEADROOM, z], direction: UP }));
    // A fight that goes up and down is seen from the side, with no storey cut away.
    const isTall = trace.world.slots("devices").some((slot) => slot.name.startsWith("lift")) && fight.max[1] - fight.min[1] > HEADROOM;
    const target = isTall ? fight.centre : [fight.centre[0], heights[heights.length >> 2] ?? 0, fight.centre[2]];
    const distance = Math.max(fight.radius, 7) * (trace.map ? 1.85 : isTall ? 2.9 : 2.35);
    Object.assign(this.camera, { target, distance, yaw: trace.map ? 0 : isTall ? -0.5 : 0.5, pitch: trace.map ? 0.95 : isTall ? 0.25 : 0.8 });
    this.view.set({ isCut: !isTall && roofed.length > some.length / 2, height: (heights[Math.floor(heights.length * 0.75)] ?? 0) + HEADROOM });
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
      if (!camera.isEye || body.track !== view.player) drawBody(sketch, body, isPlain);
      if (!isPlain && !view.player) drawMind(sketch, view, body);
    }
    drawWorld(sketch, view, shown);
    const candidates = (view.selected && !view.player && view.layers.has("query") && queryOf(view.selected, view.tick)?.candidates) || [];
    const tiles = (view.layers.has("battle") && heatOf(view)?.tiles) || [];
    drawCandidates(sketch, candidates);
    tiles.forEach((tile) => drawTile(sketch, tile, heat(tile.share)));
    this.#tips = [...candidates.map((one) => ({ at: one.at, tip: () => candidateTerms(this.view, one) })), ...tiles.map((one) => ({ at: one.at, tip: () => tileTerms(one) }))];
    renderer.fill(renderer.action, sketch);
    renderer.draw(camera, cut, followed?.feet[1] ?? camera.target[1]);
    /** @type {(body: Body) => boolean} */
    const isLabelled = ({ track, height }) => !view.player || (track !== view.player && height > 0 && !(camera.isEye && track.one("body", "hidden", view.tick)));
    this.#labels = drawLabels(camera, view, shown.filter(isLabelled));
    this.#hover(this.#pointer);
  }
}
