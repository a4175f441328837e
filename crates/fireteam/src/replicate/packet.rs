//! An update: a frame as its differences from an earlier frame, and the events since that frame.

use super::bits::{Reader, Writer};
use super::pose::Pose;
use crate::base::id::ActorId;

/// Everyone that one client is shown on one tick, in order of slot.
#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    pub(super) tick: u32,
    pub(super) poses: Vec<(u32, Pose)>,
}

impl Frame {
    pub(super) fn find(&self, slot: u32) -> Option<usize> {
        self.poses.binary_search_by_key(&slot, |(slot, _)| *slot).ok()
    }

    pub(super) fn pose(&self, slot: u32) -> Option<&Pose> {
        self.find(slot).map(|at| &self.poses[at].1)
    }

    /// An actor's pose, unless its slot is empty or another's.
    pub(super) fn pose_of(&self, actor: ActorId) -> Option<&Pose> {
        self.pose(actor.index).filter(|pose| pose.actor(actor.index) == actor)
    }

    /// The bits that an index into the frame's poses takes.
    fn width(&self) -> u32 {
        self.poses.len().next_power_of_two().ilog2()
    }
}

/// What a [`ReplicatedEvent`] is. The commonest types come first, and take the fewest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EventType {
    Shot,
    Start,
    End,
    Cancel,
    Reload,
    Death,
}

const EVENT_TYPES: [EventType; 6] =
    [EventType::Shot, EventType::Start, EventType::End, EventType::Cancel, EventType::Reload, EventType::Death];

/// Something that an agent's ability did, or the agent's death.
#[derive(Clone, Copy, Debug)]
pub(super) struct ReplicatedEvent {
    pub(super) tick: u32,
    pub(super) slot: u32,
    pub(super) kind: EventType,
    pub(super) ability: u32,
    /// A shot's projectile, if it is not the ability's own.
    pub(super) projectile: Option<u32>,
    /// The ability's rate, which divides its cues' delays.
    pub(super) rate: f32,
    /// The last pose of an agent that has since been removed, and so is in no later frame.
    pub(super) departed: Option<Pose>,
}

/// Writes items in order of slot. Each comes after a set bit, with the gap from the slot before.
fn write_slots<T>(items: impl Iterator<Item = (u32, T)>, out: &mut Writer, mut write: impl FnMut(T, &mut Writer)) {
    let mut next = 0;
    for (slot, item) in items {
        out.flag(true);
        out.unsigned(slot - std::mem::replace(&mut next, slot + 1));
        write(item, out);
    }
    out.flag(false);
}

fn read_slots<T>(reader: &mut Reader<'_>, mut read: impl FnMut(u32, &mut Reader<'_>) -> Option<T>) -> Option<Vec<T>> {
    let mut items = Vec::new();
    let mut next = 0u32;
    while reader.flag()? {
        let slot = next.checked_add(reader.unsigned()?)?;
        items.push(read(slot, reader)?);
        next = slot.checked_add(1)?;
    }
    Some(items)
}

/// Writes an update. `events` are oldest first. Those of anyone who has neither a place in the frame nor departed are left out.
pub(super) fn write<'a>(
    frame: &Frame,
    base: Option<&Frame>,
    events: impl DoubleEndedIterator<Item = &'a ReplicatedEvent>,
    key: u64,
) -> Vec<u8> {
    debug_assert!(frame.poses.is_sorted_by(|(one, _), (next, _)| one < next), "poses are in order of slot");
    let mut out = Writer::default();
    let empty = Frame::default();
    out.unsigned(frame.tick);
    out.unsigned(base.map_or(0, |base| frame.tick - base.tick));
    let base = base.unwrap_or(&empty);
    write_slots(base.poses.iter().filter(|(slot, _)| frame.find(*slot).is_none()).copied(), &mut out, |_, _| {});
    let changed = frame
        .poses
        .iter()
        .map(|(slot, pose)| (*slot, (pose, base.pose(*slot))))
        .filter(|(_, (pose, old))| Some(*pose) != *old);
    write_slots(changed, &mut out, |(pose, old), out| pose.write(old.unwrap_or(&Pose::default()), out));
    let mut later = frame.tick;
    for event in events.rev() {
        let Some(at) = event.departed.map(|_| 0).or_else(|| frame.find(event.slot)) else { continue };
        out.flag(true);
        out.unsigned(std::mem::replace(&mut later, event.tick) - event.tick);
        out.flag(event.departed.is_some());
        match &event.departed {
            Some(pose) => {
                out.unsigned(event.slot);
                pose.write(&Pose::default(), &mut out);
            }
            None => out.fixed(at as u64, frame.width()),
        }
        out.unsigned(event.kind as u32);
        out.unsigned(event.ability);
        out.unsigned(event.projectile.map_or(0, |projectile| projectile + 1));
        if out.flag(event.rate != 1.0) {
            out.fixed(event.rate.to_bits().into(), 32);
        }
    }
    out.flag(false);
    out.seal(key)
}

/// Reads an update: the frame, and the events oldest first. `known` finds an earlier frame by its tick.
pub(super) fn read<'a>(
    packet: &[u8],
    key: u64,
    known: impl Fn(u32) -> Option<&'a Frame>,
) -> Option<(Frame, Vec<ReplicatedEvent>)> {
    let mut reader = Reader::open(packet, key)?;
    let empty = Frame::default();
    let tick = reader.unsigned()?;
    let age = reader.unsigned()?;
    let base = if age == 0 { &empty } else { known(tick.checked_sub(age)?)? };
    let gone = read_slots(&mut reader, |slot, _| Some(slot))?;
    let mut poses = read_slots(&mut reader, |slot, reader| {
        Some((slot, Pose::read(base.pose(slot).unwrap_or(&Pose::default()), reader)?))
    })?;
    poses.extend(base.poses.iter().filter(|(slot, _)| gone.binary_search(slot).is_err()));
    poses.sort_by_key(|(slot, _)| *slot);
    poses.dedup_by_key(|(slot, _)| *slot);
    let frame = Frame { tick, poses };
    let mut events = Vec::new();
    let mut tick = tick;
    while reader.flag()? {
        tick = tick.checked_sub(reader.unsigned()?)?;
        let (slot, departed) = if reader.flag()? {
            (reader.unsigned()?, Some(Pose::read(&Pose::default(), &mut reader)?))
        } else {
            (frame.poses.get(reader.fixed(frame.width())? as usize)?.0, None)
        };
        events.push(ReplicatedEvent {
            tick,
            slot,
            departed,
            kind: *EVENT_TYPES.get(reader.unsigned()? as usize)?,
            ability: reader.unsigned()?,
            projectile: reader.unsigned()?.checked_sub(1),
            rate: if reader.flag()? { f32::from_bits(reader.fixed(32)? as u32) } else { 1.0 },
        });
    }
    events.reverse();
    Some((frame, events))
}

/// An acknowledgement's checksum starts from another key, so that neither kind can be taken for the other.
pub(super) fn write_ack(tick: u32, key: u64) -> Vec<u8> {
    let mut out = Writer::default();
    out.unsigned(tick);
    out.seal(!key)
}

pub(super) fn read_ack(packet: &[u8], key: u64) -> Option<u32> {
    Reader::open(packet, !key)?.unsigned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;

    const KEY: u64 = 7;

    fn frame(tick: u32, slots: &[u32], rng: &mut Rng) -> Frame {
        Frame { tick, poses: slots.iter().map(|slot| (*slot, Pose::random(rng))).collect() }
    }

    #[test]
    fn a_frame_is_rebuilt_from_its_base_as_actors_come_change_stay_and_go() {
        let mut rng = Rng::for_test();
        let base = frame(10, &[0, 3, 4, 900], &mut rng);
        let mut next = frame(13, &[1, 3, 4, 70_000], &mut rng);
        next.poses[2] = base.poses[2];
        let packet = write(&next, Some(&base), [].iter(), KEY);
        let (rebuilt, _) = read(&packet, KEY, |tick| (tick == 10).then_some(&base)).unwrap();
        assert_eq!((rebuilt.tick, rebuilt.poses), (13, next.poses));
        assert!(read(&packet, KEY, |_| None).is_none());
    }

    #[test]
    fn actors_that_have_not_changed_take_no_bits() {
        let base = frame(10, &[0, 1, 2], &mut Rng::for_test());
        let size = |base: &Frame| write(&Frame { tick: 11, ..base.clone() }, Some(base), [].iter(), KEY).len();
        assert_eq!(size(&base), size(&Frame { tick: 10, poses: Vec::new() }));
    }

    #[test]
    fn events_come_back_in_order_but_for_those_of_actors_who_are_not_shown() {
        let frame = frame(20, &[2, 5, 6], &mut Rng::for_test());
        let shot = ReplicatedEvent {
            tick: 15,
            slot: 6,
            kind: EventType::Shot,
            ability: 3,
            projectile: Some(0),
            rate: 1.5,
            departed: None,
        };
        let hidden = ReplicatedEvent { slot: 4, ..shot };
        let last = ReplicatedEvent { slot: 9, departed: Some(frame.poses[0].1), ..shot };
        let death = ReplicatedEvent { tick: 20, slot: 2, kind: EventType::Death, projectile: None, rate: 1.0, ..shot };
        let (_, events) = read(&write(&frame, None, [shot, hidden, last, death].iter(), KEY), KEY, |_| None).unwrap();
        assert_eq!(format!("{events:?}"), format!("{:?}", [shot, last, death]));
    }

    #[test]
    fn an_acknowledgement_and_an_update_are_not_taken_for_each_other() {
        assert_eq!(read_ack(&write_ack(9, KEY), KEY), Some(9));
        assert_eq!(read_ack(&write(&Frame::default(), None, [].iter(), KEY), KEY), None);
        assert!(read(&write_ack(9, KEY), KEY, |_| None).is_none());
    }
}
