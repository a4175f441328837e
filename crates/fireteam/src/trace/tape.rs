//! How a trace is stored. The page's `trace.js` reads the same.
//!
//! A slot is one thing about one actor, and its stream has a record for each change. A record is varints: the ticks since
//! the last; its text's place plus one, or zero if the thing is gone; the tick that it tells of plus one, or zero; a count;
//! and that many zigzag differences. Each is from the same number in the last record if that had as many, and otherwise
//! from the third number before it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The track that is nobody's.
pub(super) const WORLD: u32 = 0;
/// The topic whose records are moments, and do not last.
pub(super) const EVENT: &str = "event";
/// The form whose numbers are not coordinates, and so are stored as they are.
pub(super) const TABLE: &str = "table";

pub(super) struct Key<'a> {
    track: u32,
    /// The topic, the name and the form.
    words: [&'a str; 3],
}

impl<'a> Key<'a> {
    pub(super) fn new(track: u32, topic: &'a str, name: &'a str, form: &'a str) -> Self {
        Self { track, words: [topic, name, form] }
    }
}

#[derive(Clone, Default, PartialEq)]
struct Record {
    text: Option<u32>,
    since: Option<u32>,
    numbers: Vec<i32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Slot {
    track: u32,
    words: [u32; 3],
    stream: Vec<u8>,
    #[serde(skip)]
    last_tick: u32,
    #[serde(skip)]
    last: Record,
    /// For a thing that has to be renewed, when it last was.
    #[serde(skip)]
    renewed: Option<u32>,
    /// How much of the stream has been given out in pieces.
    #[serde(skip)]
    taken: usize,
}

/// What a number is stored as a difference from.
fn base(before: &[i32], so_far: &[i32], count: usize, is_table: bool) -> i32 {
    match so_far.len() {
        _ if is_table => 0,
        at if before.len() == count => before[at],
        at => at.checked_sub(3).map_or(0, |third| so_far[third]),
    }
}

impl Slot {
    fn push(&mut self, tick: u32, record: Record, is_table: bool) {
        let numbers = &record.numbers;
        let plus_one = |number: Option<u32>| number.map_or(0, |number| number.saturating_add(1));
        let head = [tick - self.last_tick, plus_one(record.text), plus_one(record.since), numbers.len() as u32];
        let differences = (0..numbers.len())
            .map(|at| numbers[at].wrapping_sub(base(&self.last.numbers, &numbers[..at], numbers.len(), is_table)));
        for mut number in head.into_iter().chain(differences.map(|number| (number << 1 ^ number >> 31) as u32)) {
            while number >= 0x80 {
                self.stream.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.stream.push(number as u8);
        }
        self.last_tick = tick;
        self.last = record;
    }

    /// Gives `visit` each record, or returns `None` if the stream is not well formed.
    fn read(&self, is_table: bool, mut visit: impl FnMut(u32, &Record)) -> Option<()> {
        let mut rest = &self.stream[..];
        let mut tick = 0u32;
        let mut before = Vec::new();
        while !rest.is_empty() {
            let ([ticks, text, since, count], after) = postcard::take_from_bytes::<[u32; 4]>(rest).ok()?;
            rest = after;
            tick = tick.checked_add(ticks)?;
            let mut numbers = Vec::new();
            for _ in 0..count {
                let (difference, after) = postcard::take_from_bytes::<i32>(rest).ok()?;
                numbers.push(difference.wrapping_add(base(&before, &numbers, count as usize, is_table)));
                rest = after;
            }
            let record = Record { text: text.checked_sub(1), since: since.checked_sub(1), numbers };
            visit(tick, &record);
            before = record.numbers;
        }
        Some(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tape {
    title: String,
    tick_rate: u32,
    /// The tape's first and last ticks.
    ticks: Option<(u32, u32)>,
    strings: Vec<String>,
    /// The name of each track after the world's.
    tracks: Vec<u32>,
    slots: Vec<Slot>,
    #[serde(skip)]
    places: BTreeMap<String, u32>,
    #[serde(skip)]
    keys: BTreeMap<(u32, [u32; 3]), u32>,
    /// The slots that have to be renewed.
    #[serde(skip)]
    expiring: Vec<u32>,
    #[serde(skip)]
    bytes: usize,
    #[serde(skip)]
    taken: Counts,
}

/// How many pieces, strings, tracks and slots have been given out or taken in.
#[derive(Clone, Copy, Default)]
struct Counts {
    pieces: u32,
    strings: usize,
    tracks: usize,
    slots: usize,
}

/// What a tape has gained since the last piece.
#[derive(Serialize, Deserialize)]
pub(super) struct Growth {
    /// The span so far, with just the new strings, tracks and slots.
    additions: Tape,
    /// The index of each earlier slot that has changed, and what its stream has gained.
    streams: Vec<(u32, Vec<u8>)>,
    /// How many pieces came before.
    number: u32,
}

impl Tape {
    pub(super) fn new(title: &str, tick_rate: u32) -> Self {
        Self { title: title.to_owned(), tick_rate, ..Self::default() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    pub(super) fn last_tick(&self) -> Option<u32> {
        self.ticks.map(|(_, last)| last)
    }

    pub(super) fn span(&self) -> (f64, f64) {
        let (first, last) = self.ticks.unwrap_or_default();
        [first, last].map(|tick| f64::from(tick) / f64::from(self.tick_rate)).into()
    }

    pub(super) fn track_names(&self) -> impl Iterator<Item = &str> {
        self.tracks.iter().map(|name| self.string(*name))
    }

    /// Whether anything has been written for this key.
    pub(super) fn has(&self, key: &Key<'_>) -> bool {
        let [Some(topic), Some(name), Some(form)] = key.words.map(|word| self.places.get(word).copied()) else {
            return false;
        };
        self.keys.contains_key(&(key.track, [topic, name, form]))
    }

    fn string(&self, at: u32) -> &str {
        &self.strings[at as usize]
    }

    fn intern(&mut self, text: &str) -> u32 {
        self.places.get(text).copied().unwrap_or_else(|| {
            self.bytes += text.len();
            self.strings.push(text.to_owned());
            *self.places.entry(text.to_owned()).or_insert(self.strings.len() as u32 - 1)
        })
    }

    pub(super) fn add_track(&mut self, name: &str) -> u32 {
        let name = self.intern(name);
        self.tracks.push(name);
        self.tracks.len() as u32
    }

    /// Goes on to a later tick, and says whether it is one.
    pub(super) fn advance(&mut self, tick: u32) -> bool {
        let is_later = self.last_tick().is_none_or(|last| last < tick);
        if is_later {
            self.sweep();
            self.ticks = Some((self.ticks.map_or(tick, |(first, _)| first), tick));
        }
        is_later
    }

    /// Ends the things that were not renewed on this tick.
    fn sweep(&mut self) {
        let now = self.last_tick().unwrap_or(0);
        self.expiring.retain(|slot| {
            let slot = &mut self.slots[*slot as usize];
            let is_gone = slot.renewed.take_if(|renewed| *renewed < now).is_some();
            if is_gone {
                slot.push(now, Record::default(), false);
            }
            !is_gone
        });
    }

    /// Keeps a thing through this tick, and no further unless it is renewed again.
    pub(super) fn renew(&mut self, slot: u32) {
        let now = self.last_tick().unwrap_or(0);
        if self.slots[slot as usize].renewed.replace(now).is_none() {
            self.expiring.push(slot);
        }
    }

    /// Says how a thing is from this tick on, and returns its slot.
    pub(super) fn write(&mut self, key: Key<'_>, text: &str, since: Option<u32>, numbers: &[i32]) -> u32 {
        let record = Record { text: Some(self.intern(text)), since, numbers: numbers.to_vec() };
        self.put(&key, self.last_tick().unwrap_or(0), record)
    }

    fn put(&mut self, key: &Key<'_>, tick: u32, record: Record) -> u32 {
        let track = key.track;
        let words = key.words.map(|word| self.intern(word));
        let at = *self.keys.entry((track, words)).or_insert_with(|| {
            self.slots.push(Slot { track, words, ..Slot::default() });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[at as usize];
        if (slot.last != record || key.words[0] == EVENT) && tick >= slot.last_tick {
            let before = slot.stream.len();
            slot.push(tick, record, key.words[2] == TABLE);
            self.bytes += slot.stream.len() - before;
        }
        at
    }

    pub(super) fn cut(&self, from: f64, to: f64, only: &[&str]) -> Self {
        let (first, last) = self.ticks.unwrap_or_default();
        let [from, to] =
            [from, to].map(|seconds| ((seconds * f64::from(self.tick_rate) + 0.5) as u32).clamp(first, last));
        let mut part = Self { ticks: Some((from, to.max(from))), ..Self::new(&self.title, self.tick_rate) };
        for name in self.track_names() {
            part.add_track(name);
        }
        let is_battle = self.slots.iter().any(|slot| self.string(slot.words[0]) == "battle");
        for slot in &self.slots {
            let key = Key { track: slot.track, words: slot.words.map(|word| self.string(word)) };
            let is_public = key.words[0] == EVENT && (key.words[1] == "fired" || is_battle);
            let is_plain = slot.track == WORLD || key.words[0] == "body" || is_public;
            if !(is_plain || only.is_empty() || only.contains(&self.string(self.tracks[slot.track as usize - 1]))) {
                continue;
            }
            let mut kept: Vec<(u32, Record)> = Vec::new();
            slot.read(key.words[2] == TABLE, |tick, record| match key.words[0] {
                _ if tick > to => {}
                EVENT if tick < from => {}
                topic => {
                    // Of the changes before the start, only the last matters.
                    if topic != EVENT && tick <= from {
                        kept.clear();
                    }
                    kept.push((tick.max(from), record.clone()));
                }
            });
            for (tick, record) in kept {
                let text = record.text.map(|text| part.intern(self.string(text)));
                part.put(&key, tick, Record { text, ..record });
            }
        }
        part
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut finished = self.clone();
        finished.sweep();
        crate::base::hash::encode(&finished)
    }

    pub(super) fn take_growth(&mut self) -> Growth {
        self.sweep();
        let before = self.taken;
        let additions = Self {
            ticks: self.ticks,
            strings: self.strings[before.strings..].to_vec(),
            tracks: self.tracks[before.tracks..].to_vec(),
            slots: self.slots[before.slots..].to_vec(),
            ..Self::new(&self.title, self.tick_rate)
        };
        let mut streams = Vec::new();
        for (index, slot) in self.slots.iter_mut().enumerate() {
            if index < before.slots && slot.taken < slot.stream.len() {
                streams.push((index as u32, slot.stream[slot.taken..].to_vec()));
            }
            slot.taken = slot.stream.len();
        }
        self.taken = Counts {
            pieces: before.pieces + 1,
            strings: self.strings.len(),
            tracks: self.tracks.len(),
            slots: self.slots.len(),
        };
        Growth { additions, streams, number: before.pieces }
    }

    /// Takes in the next piece, or returns `None` if this is another.
    pub(super) fn grow(&mut self, Growth { additions, streams, number }: Growth) -> Option<()> {
        if number != self.taken.pieces {
            return None;
        }
        self.taken.pieces += 1;
        self.title = additions.title;
        self.tick_rate = additions.tick_rate;
        self.ticks = additions.ticks;
        self.strings.extend(additions.strings);
        self.tracks.extend(additions.tracks);
        self.slots.extend(additions.slots);
        for (index, more) in streams {
            self.slots.get_mut(index as usize)?.stream.extend(more);
        }
        Some(())
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes::<Self>(bytes).ok()?.checked()
    }

    /// A tape that has been read, made ready for use if it is well formed.
    pub(super) fn checked(self) -> Option<Self> {
        let tape = self;
        let is_string = |at: &u32| (*at as usize) < tape.strings.len();
        let is_sound = |slot: &Slot| {
            let mut has_texts = true;
            slot.track as usize <= tape.tracks.len()
                && slot.words.iter().all(is_string)
                && slot.read(false, |_, record| has_texts &= record.text.iter().all(is_string)).is_some()
                && has_texts
        };
        let is_timed = (1..=1000).contains(&tape.tick_rate) && tape.ticks.is_none_or(|(first, last)| first <= last);
        // Cutting the tape to its own length rebuilds the tables that the file leaves out.
        (is_timed && tape.tracks.iter().all(is_string) && tape.slots.iter().all(is_sound))
            .then(|| tape.cut(0.0, f64::INFINITY, &[]))
    }
}
