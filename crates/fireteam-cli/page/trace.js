// Reads a trace. `fireteam::trace::tape` says how one is laid out.

export const FIELD = "\u001f";
export const ROW = "\u001e";
/** The bytes of the frame round a file's body. A piece's body starts with the length of the rest. */
const HEADER = 20;
const PIECE_HEADER = HEADER + 4;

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
  /**
   * The parts of its stream that have yet to be decoded.
   * @type {Uint8Array[]}
   */
  #waiting = [];
  #decoded = { ticks: /** @type {number[]} */ ([]), heads: /** @type {number[]} */ ([]), numbers: new Int32Array(), end: 0 };
  /** The bytes of its stream. */
  size = 0;

  /**
   * @param {Track} track
   * @param {string[]} words Its topic, name and form.
   * @param {string[]} strings
   */
  constructor(track, words, strings) {
    this.track = track;
    this.topic = words[0];
    this.name = words[1];
    this.form = words[2];
    this.strings = strings;
  }

  /** @param {Uint8Array} stream */
  extend(stream) {
    this.#waiting.push(stream);
    this.size += stream.length;
  }

  #decode() {
    const decoded = this.#decoded;
    if (!this.#waiting.length) return decoded;
    const { ticks, heads } = decoded;
    // Each number takes a byte at least.
    if (decoded.numbers.length < this.size) {
      const larger = new Int32Array(Math.max(this.size, 2 * decoded.numbers.length));
      larger.set(decoded.numbers);
      decoded.numbers = larger;
    }
    const { numbers } = decoded;
    for (const reader of this.#waiting.splice(0).map((stream) => new Reader(stream))) {
      while (reader.at < reader.bytes.length) {
        const before = heads.at(-1) ?? 0;
        ticks.push((ticks.at(-1) ?? 0) + reader.whole());
        const [text, since, count] = [reader.whole(), reader.whole(), reader.whole()];
        heads.push(text, since, decoded.end, count);
        for (let at = 0; at < count; at++, decoded.end++) {
          const base = count === before ? numbers[decoded.end - count] : at < 3 ? 0 : numbers[decoded.end - 3];
          numbers[decoded.end] = reader.signed() + (this.form === "table" ? 0 : base);
        }
      }
    }
    return decoded;
  }

  /** Those on which it changed. */
  get ticks() {
    return this.#decode().ticks;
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
    const { ticks, heads, numbers } = this.#decode();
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
  title = "";
  rate = 1;
  first = 0;
  last = 0;
  world = new Track("");
  /** @type {Track[]} */
  actors = [];
  /**
   * A battle's rows of tiles.
   * @type {string[] | null}
   */
  map = null;
  /**
   * In order of first appearance.
   * @type {string[]}
   */
  teams = [];
  /** Each of the page's axes, in the game's space. */
  axes = [1, 0, 0, 0, 1, 0, 0, 0, 1];
  /** @type {string[]} */
  #strings = [];
  /** @type {Slot[]} */
  #slots = [];
  /** The start of a piece whose end has yet to come. */
  #unread = new Uint8Array();

  /**
   * Takes in a file's body, or a piece's, which has more of earlier slots' streams at its end.
   * @param {Uint8Array} body
   */
  #read(body) {
    const reader = new Reader(body);
    const decoder = new TextDecoder();
    const text = () => decoder.decode(reader.run());
    const word = () => this.#strings[reader.whole()];
    this.title = text();
    this.rate = reader.whole();
    if (reader.whole()) [this.first, this.last] = [reader.whole(), reader.whole()];
    reader.list(() => this.#strings.push(text()));
    reader.list(() => this.actors.push(new Track(word())));
    const added = reader.list(() => {
      const track = this.actors[reader.whole() - 1] ?? this.world;
      const slot = new Slot(track, [word(), word(), word()], this.#strings);
      slot.extend(reader.run());
      if (!track.topics.has(slot.topic)) track.topics.set(slot.topic, []);
      track.slots(slot.topic).push(slot);
      this.#slots.push(slot);
      return slot;
    });
    const extended = reader.list(() => {
      const slot = this.#slots[reader.whole()];
      slot.extend(reader.run());
      return slot;
    });
    const teams = [...added, ...extended].filter(({ topic, name }) => topic === "body" && name === "team");
    if (teams.length) this.teams = [...new Set([...this.teams, ...teams.flatMap((slot) => slot.between(0, this.last).map(({ text }) => text))])];
    this.map = this.world.one("battle", "map", this.last)?.text.trim().split("\n") ?? null;
    this.axes = this.world.one("space", "axes", this.last)?.text.split(FIELD).map(Number) ?? this.axes;
  }

  /**
   * Takes in more of a trace that comes in pieces. The bytes may end anywhere.
   * @param {Uint8Array} more
   */
  grow(more) {
    let bytes = new Uint8Array(this.#unread.length + more.length);
    bytes.set(this.#unread);
    bytes.set(more, this.#unread.length);
    while (bytes.length >= PIECE_HEADER) {
      const end = PIECE_HEADER + new DataView(bytes.buffer, bytes.byteOffset).getUint32(HEADER, true);
      if (end > bytes.length) break;
      this.#read(bytes.subarray(PIECE_HEADER, end));
      bytes = bytes.subarray(end);
    }
    this.#unread = bytes;
  }

  /** @param {string} packed zlib, in base 64. */
  static async unpack(packed) {
    const binary = atob(packed);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const trace = new Trace();
    trace.#read(new Uint8Array(await new Response(stream).arrayBuffer()).subarray(HEADER));
    return trace;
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
