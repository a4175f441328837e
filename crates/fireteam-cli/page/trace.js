// Reads a trace. `fireteam::trace::tape` says how one is laid out.

export const FIELD = "\u001f";
export const ROW = "\u001e";
/** The bytes of the frame round a file's body. */
const HEADER = 20;

/** @typedef {{ slot: Slot, tick: number, text: string, since: number | null, numbers: Int32Array }} Entry */

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  whole() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  signed() {
    const value = this.whole();
    return (value >>> 1) ^ -(value & 1);
  }

  run() {
    const length = this.whole();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /**
   * @template T
   * @param {() => T} read
   */
  list(read) {
    return Array.from({ length: this.whole() }, read);
  }
}

/** One thing about one actor, through time. Its stream is decoded when it is first asked for. */
export class Slot {
  /** @type {{ ticks: number[], heads: number[], numbers: Int32Array } | undefined} */
  #decoded;

  /**
   * @param {Track} track
   * @param {string[]} words Its topic, name and form.
   * @param {Uint8Array} stream
   * @param {string[]} strings
   */
  constructor(track, words, stream, strings) {
    this.track = track;
    this.topic = words[0];
    this.name = words[1];
    this.form = words[2];
    this.stream = stream;
    this.strings = strings;
  }

  #decode() {
    const reader = new Reader(this.stream);
    const numbers = new Int32Array(this.stream.length);
    const [ticks, heads] = /** @type {number[][]} */ ([[], []]);
    for (let tick = 0, end = 0, before = 0; reader.at < this.stream.length; ) {
      ticks.push((tick += reader.whole()));
      const [text, since, count] = [reader.whole(), reader.whole(), reader.whole()];
      heads.push(text, since, end, count);
      for (let at = 0; at < count; at++, end++) {
        const base = count === before ? numbers[end - count] : at < 3 ? 0 : numbers[end - 3];
        numbers[end] = reader.signed() + (this.form === "table" ? 0 : base);
      }
      before = count;
    }
    return { ticks, heads, numbers };
  }

  /** Those on which it changed. */
  get ticks() {
    return (this.#decoded ??= this.#decode()).ticks;
  }

  /**
   * How many changes there have been by the end of a tick.
   * @param {number} tick
   */
  count(tick) {
    const ticks = this.ticks;
    let [low, high] = [0, ticks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ticks[middle] <= tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * @param {number} index
   * @returns {Entry | null}
   */
  entry(index) {
    const { ticks, heads, numbers } = (this.#decoded ??= this.#decode());
    if (!heads[4 * index]) return null;
    const [text, since, start, count] = heads.slice(4 * index, 4 * index + 4);
    return {
      slot: this,
      tick: ticks[index],
      text: this.strings[text - 1],
      since: since ? since - 1 : null,
      numbers: numbers.subarray(start, start + count),
    };
  }

  /**
   * The changes from one tick to another, both included, or the last few of those.
   * @param {number} from
   * @param {number} to
   */
  between(from, to, most = Infinity) {
    const end = this.count(to);
    const start = Math.max(this.count(from - 1), end - most);
    return Array.from({ length: end - start }, (_, at) => this.entry(start + at)).filter((entry) => entry !== null);
  }
}

/** All that is known of one actor, or of the world. */
export class Track {
  /** @type {Map<string, Slot[]>} */
  topics = new Map();

  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  /** @param {string} topic */
  slots(topic) {
    return this.topics.get(topic) ?? [];
  }

  /**
   * @param {string} topic
   * @param {number} tick
   */
  all(topic, tick) {
    return this.slots(topic).map((slot) => slot.entry(slot.count(tick) - 1)).filter((entry) => entry !== null);
  }

  /**
   * @param {string} topic
   * @param {string} name
   * @param {number} tick
   */
  one(topic, name, tick) {
    const slots = this.slots(topic).filter((slot) => slot.name === name);
    return slots.map((slot) => slot.entry(slot.count(tick) - 1)).find((entry) => entry !== null) ?? null;
  }
}

export class Trace {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    const reader = new Reader(bytes.subarray(HEADER));
    const decoder = new TextDecoder();
    const text = () => decoder.decode(reader.run());
    this.title = text();
    this.rate = reader.whole();
    const hasTicks = reader.whole();
    this.first = hasTicks && reader.whole();
    this.last = hasTicks && reader.whole();
    const strings = reader.list(text);
    this.world = new Track("");
    this.actors = reader.list(() => new Track(strings[reader.whole()]));
    reader.list(() => {
      const track = this.actors[reader.whole() - 1] ?? this.world;
      const slot = new Slot(track, [0, 1, 2].map(() => strings[reader.whole()]), reader.run(), strings);
      if (!track.topics.has(slot.topic)) track.topics.set(slot.topic, []);
      track.slots(slot.topic).push(slot);
    });
    /** A battle's rows of tiles. */
    this.map = this.world.one("battle", "map", this.last)?.text.trim().split("\n") ?? null;
    /** In order of first appearance. */
    this.teams = [...new Set(this.actors.flatMap((actor) => actor.slots("body")).filter((slot) => slot.name === "team").flatMap((slot) => slot.between(0, this.last).map(({ text }) => text)))];
    /** Each of the page's axes, in the game's space. */
    this.axes = this.world.one("space", "axes", this.last)?.text.split(FIELD).map(Number) ?? [1, 0, 0, 0, 1, 0, 0, 0, 1];
  }

  /** @param {string} packed zlib, in base 64. */
  static async unpack(packed) {
    const binary = atob(packed);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Trace(new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  /**
   * The slots of events, of one actor or of everyone.
   * @param {Track | null} actor
   */
  events(actor) {
    return (actor ? [actor] : [this.world, ...this.actors]).flatMap((track) => track.slots("event"));
  }

  /**
   * A point of the page, as the game would say it.
   * @param {number[]} at
   */
  place(at) {
    if (this.map) return `(${at[0].toFixed(0)}, ${at[2].toFixed(0)})`;
    const digits = Math.max(...this.axes.map(Math.abs)) >= 10 ? 0 : 1;
    return `(${[0, 1, 2].map((axis) => at.reduce((sum, part, own) => sum + part * this.axes[3 * own + axis], 0).toFixed(digits)).join(", ")})`;
  }

  /** @param {number} tick */
  seconds(tick) {
    return `${(tick / this.rate).toFixed(2)} s`;
  }
}
