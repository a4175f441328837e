// Draws with WebGL 2: solids under a sun that casts shadows, then washes and lines over them.

/** @import { Sketch } from "./sketch.js" */
/** @import { Camera } from "./camera.js" */
import { across, matrix, unit } from "./vector.js";

const SUN = unit([0.5, -0.72, -0.5]);
const SHADOW_SIZE = 2048;
/** The colour behind everything, in first person and otherwise. */
const SKY = [0.36, 0.45, 0.58];
const VOID = [0.067, 0.082, 0.11];

const SHARED = `#version 300 es
precision highp float;
uniform mat4 lens, sun;
uniform float cut, strength;
`;

const TRIANGLE = `
layout(location = 0) in vec3 at;
layout(location = 1) in vec4 paint;
out vec3 place;
out vec4 colour;
void main() { place = at; colour = paint; gl_Position = lens * vec4(at, 1.0); }`;

// A strip of two triangles for each segment, widened on the screen.
const LINE = `
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
layout(location = 2) in vec4 paint;
layout(location = 3) in float width;
uniform vec2 size;
out vec3 place;
out vec4 colour;
void main() {
  vec4 a = lens * vec4(from, 1.0), b = lens * vec4(to, 1.0);
  if (a.w < 0.01) a = mix(a, b, (0.01 - a.w) / (b.w - a.w));
  if (b.w < 0.01) b = mix(b, a, (0.01 - b.w) / (a.w - b.w));
  vec2 along = normalize((b.xy / b.w - a.xy / a.w) * size + 1e-6);
  gl_Position = gl_VertexID < 2 ? a : b;
  gl_Position.xy += vec2(-along.y, along.x) * (float(gl_VertexID & 1) * 2.0 - 1.0) * width / size * gl_Position.w;
  place = gl_VertexID < 2 ? from : to;
  colour = paint;
}`;

const FLAT = `
in vec3 place;
in vec4 colour;
out vec4 pixel;
void main() { if (place.y > cut) discard; pixel = vec4(colour.rgb, colour.a * strength); }`;

// A solid whose alpha is zero is part of the level, and has a grid of metres on its floors. In first person, `eye.w` is 1: walls
// then have courses, the eye has a lamp, and distance is hazy, so that a room with no sun still shows its shape.
const LIT = `
uniform highp sampler2DShadow shadows;
uniform vec3 rays;
uniform float texel;
uniform vec4 eye;
in vec3 place;
in vec4 colour;
out vec4 pixel;
void main() {
  vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
  vec2 spread = fwidth(place.xz);
  float course = 1.0 - min(abs(fract(place.y) - 0.5) / max(fwidth(place.y), 1e-5), 1.0);
  if (place.y > cut) discard;
  vec3 inSun = (sun * vec4(place + normal * texel * 2.5, 1.0)).xyz * 0.5 + 0.5;
  float open = 0.0;
  for (int tap = 0; tap < 4; tap++) {
    open += texture(shadows, inSun + vec3((vec2(tap & 1, tap >> 1) - 0.5) * 1.5 / ${SHADOW_SIZE}.0, 0.0)) / 4.0;
  }
  if (any(greaterThan(abs(inSun - 0.5), vec3(0.5)))) open = 1.0;
  vec3 albedo = colour.rgb;
  if (colour.a == 0.0) {
    float level = smoothstep(0.55, 0.8, normal.y);
    vec2 grid = abs(fract(place.xz) - 0.5) / max(spread, 1e-5);
    float line = (1.0 - min(min(grid.x, grid.y), 1.0)) * (1.0 - smoothstep(0.05, 0.3, length(spread)));
    float rise = place.y - strength, lift = 0.55 * smoothstep(0.0, 2.2, rise) + 0.03 * clamp(rise, -10.0, 8.0);
    albedo *= mix(vec3(1.95, 1.75, 1.5), 1.0 + 0.16 * line + lift * vec3(1.25, 1.1, 0.9), level);
    albedo *= 1.0 - 0.12 * eye.w * course * (1.0 - level);
    albedo = mix(albedo, vec3(0.9, 0.72, 0.35), step(cut - 0.05, place.y) * (1.0 - level));
  }
  vec3 light = mix(vec3(0.14, 0.15, 0.19), vec3(0.33, 0.38, 0.5), normal.y * 0.5 + 0.5) + 0.06 * normal.z;
  light += vec3(1.0, 0.92, 0.76) * max(dot(normal, -rays), 0.0) * open;
  vec3 toEye = eye.xyz - place;
  float range = length(toEye);
  light += eye.w * (0.25 + 0.8 * abs(dot(normal, toEye)) / range / (1.0 + 0.08 * range) + 0.07 * normal.x);
  pixel = vec4(mix(albedo * sqrt(light), vec3(${SKY}), eye.w * min(range / 110.0, 0.6)), 1.0);
}`;

/** How many numbers each attribute has, by the kind of vertex. */
const LAYOUTS = { solids: [3, 4], washes: [3, 4], lines: [3, 3, 4, 1] };

/** @typedef {keyof typeof LAYOUTS} Kind */
/** @typedef {Record<Kind, { array: WebGLVertexArrayObject, buffer: WebGLBuffer, count: number }>} Batch */

const KINDS = /** @type {Kind[]} */ (Object.keys(LAYOUTS));

export class Renderer {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.gl = gl;
    this.programs = { solids: this.#link(TRIANGLE, LIT), washes: this.#link(TRIANGLE, FLAT), lines: this.#link(LINE, FLAT) };
    /** What is cut away, and what never is. */
    this.scenery = this.#batch();
    this.action = this.#batch();
    const depths = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, depths);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.shadows = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadows);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {string[]} sources For vertices, and for fragments. */
  #link(...sources) {
    const gl = this.gl;
    const program = gl.createProgram();
    for (const [at, source] of sources.entries()) {
      const shader = gl.createShader(at ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
      if (!shader) throw new Error("WebGL has stopped");
      gl.shaderSource(shader, SHARED + source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`a shader failed: ${gl.getProgramInfoLog(program)}`);
    return program;
  }

  /** @returns {Batch} */
  #batch() {
    const gl = this.gl;
    /** @param {Kind} kind */
    const part = (kind) => {
      const [array, buffer] = [gl.createVertexArray(), gl.createBuffer()];
      gl.bindVertexArray(array);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      for (const [at, size] of LAYOUTS[kind].entries()) {
        gl.enableVertexAttribArray(at);
        gl.vertexAttribPointer(at, size, gl.FLOAT, false, 4 * sum(LAYOUTS[kind]), 4 * sum(LAYOUTS[kind].slice(0, at)));
        gl.vertexAttribDivisor(at, Number(kind === "lines"));
      }
      return { array, buffer, count: 0 };
    };
    return { solids: part("solids"), washes: part("washes"), lines: part("lines") };
  }

  /**
   * @param {Batch} batch
   * @param {Sketch} sketch
   */
  fill(batch, sketch) {
    const gl = this.gl;
    for (const kind of KINDS) {
      gl.bindBuffer(gl.ARRAY_BUFFER, batch[kind].buffer);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(sketch[kind]), gl.DYNAMIC_DRAW);
      batch[kind].count = sketch[kind].length / sum(LAYOUTS[kind]);
    }
  }

  /**
   * @param {Camera} camera
   * @param {number} cut The height above which scenery is hidden.
   * @param {number} floor The height of the main floor. Higher ones are paler.
   */
  draw(camera, cut, floor) {
    const gl = this.gl;
    const lens = camera.update();
    const reach = camera.distance * 1.1 + 4;
    // A sun that moved with each step would make the shadows crawl.
    const middle = camera.isEye ? camera.target.map((part) => Math.round(part / 8) * 8) : camera.target;
    const sun = matrix({ eye: middle, axes: [...across(SUN), SUN], zoom: [1 / reach, 1 / reach], near: -reach - 60, far: reach + 60, isFlat: true });
    /**
     * @param {Kind} kind
     * @param {Batch[]} batches
     * @param {number} strength Alpha, or for lit solids the height at which floors have their plain colour.
     */
    const pass = (kind, batches, strength, program = this.programs[kind], from = lens) => {
      /** @param {string} name */
      const uniform = (name) => gl.getUniformLocation(program, name);
      gl.useProgram(program);
      gl.uniformMatrix4fv(uniform("lens"), false, from);
      gl.uniformMatrix4fv(uniform("sun"), false, sun);
      gl.uniform3fv(uniform("rays"), SUN);
      gl.uniform4fv(uniform("eye"), [...camera.lens.eye, Number(camera.isEye)]);
      gl.uniform2fv(uniform("size"), camera.lens.size);
      gl.uniform1f(uniform("texel"), (2 * reach) / SHADOW_SIZE);
      gl.uniform1f(uniform("strength"), strength);
      for (const batch of batches) {
        gl.uniform1f(uniform("cut"), batch === this.scenery ? cut : 1e30);
        gl.bindVertexArray(batch[kind].array);
        if (kind === "lines") gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, batch[kind].count);
        else gl.drawArrays(gl.TRIANGLES, 0, batch[kind].count);
      }
    };
    const both = [this.scenery, this.action];

    gl.depthMask(true);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadows);
    gl.viewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    pass("solids", both, 1, this.programs.washes, sun);

    const [width, height] = camera.lens.size.map((side) => Math.round(side * devicePixelRatio));
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    const [red, green, blue] = camera.isEye ? SKY : VOID;
    gl.clearColor(red, green, blue, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    pass("solids", [this.scenery], floor);
    // But for in first person, a body shows faintly through the level, and so does a line through anything.
    const showThrough = camera.isEye ? [] : [this.action];
    gl.depthMask(false);
    gl.depthFunc(gl.GREATER);
    pass("solids", showThrough, 0.13, this.programs.washes);
    gl.depthMask(true);
    gl.depthFunc(gl.LESS);
    pass("solids", [this.action], floor);
    gl.depthMask(false);
    pass("washes", both, 1);
    pass("lines", both, 1);
    gl.depthFunc(gl.GREATER);
    pass("lines", showThrough, 0.2);
    gl.depthFunc(gl.LESS);
  }
}

/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
