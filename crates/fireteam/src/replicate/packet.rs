//! An update: a frame as its differences from an earlier one, and the deeds since that.

use super::bits::{Reader, Writer};
use super::pose::Pose;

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

    /// The bits that a place among its poses takes.
    fn width(&self) -> u32 {
        self.poses.len().next_power_of_two().ilog2()
    }
}

/// The commonest come first, and take the fewest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Moment {
    Shot,
    Start,
    End,
    Cancel,
    Reload,
    Death,
}

const MOMENTS: [Moment; 6] = [Moment::Shot, Moment::Start, Moment::End, Moment::Cancel, Moment::Reload, Moment::Death];

/// A moment of an ability.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deed {
    pub(super) tick: u32,
    pub(super) slot: u32,
    pub(super) moment: Moment,
    pub(super) ability: u32,
    /// For a shot, if it is not the ability's own.
    pub(super) projectile: Option<u32>,
    /// The ability's, which divides its cues' delays.
    pub(super) rate: f32,
}

/// Each item comes after a set bit, as the gap from the slot before.
fn write_slots<T>(items: impl Iterator<Item = (u32, T)>, out: &mut Writer, mut write: impl FnMut(T, &mut Writer)) {
    let mut next = 0;
    for (slot, item) in items {
        out.flag(true);
        out.whole(slot - std::mem::replace(&mut next, slot + 1));
        write(item, out);
    }
    out.flag(false);
}

fn read_slots<T>(reader: &mut Reader<'_>, mut read: impl FnMut(u32, &mut Reader<'_>) -> Option<T>) -> Option<Vec<T>> {
    let mut items = Vec::new();
    let mut next = 0u32;
    while reader.flag()? {
        let slot = next.checked_add(reader.whole()?)?;
        items.push(read(slot, reader)?);
        next = slot.checked_add(1)?;
    }
    Some(items)
}

/// `deeds` are oldest first. Those of anyone who is not in the frame are left out.
pub(super) fn write<'a>(
    frame: &Frame,
    base: Option<&Frame>,
    deeds: impl DoubleEndedIterator<Item = &'a Deed>,
    key: u64,
) -> Vec<u8> {
    let mut out = Writer::default();
    let empty = Frame::default();
    out.whole(frame.tick);
    out.whole(base.map_or(0, |base| frame.tick - base.tick));
    let base = base.unwrap_or(&empty);
    write_slots(base.poses.iter().filter(|(slot, _)| frame.find(*slot).is_none()).copied(), &mut out, |_, _| {});
    let changed = frame
        .poses
        .iter()
        .map(|(slot, pose)| (*slot, (pose, base.pose(*slot))))
        .filter(|(_, (pose, old))| Some(*pose) != *old);
    write_slots(changed, &mut out, |(pose, old), out| pose.write(old.unwrap_or(&Pose::default()), out));
    let mut later = frame.tick;
    for (deed, at) in deeds.rev().filter_map(|deed| Some((deed, frame.find(deed.slot)?))) {
        out.flag(true);
        out.whole(std::mem::replace(&mut later, deed.tick) - deed.tick);
        out.fixed(at as u64, frame.width());
        [deed.moment as u32, deed.ability, deed.projectile.map_or(0, |projectile| projectile + 1)]
            .into_iter()
            .for_each(|number| out.whole(number));
        if out.flag(deed.rate != 1.0) {
            out.fixed(deed.rate.to_bits().into(), 32);
        }
    }
    out.flag(false);
    out.seal(key)
}

/// The frame, and the deeds oldest first. `known` finds an earlier frame by its tick.
pub(super) fn read<'a>(
    packet: &[u8],
    key: u64,
    known: impl Fn(u32) -> Option<&'a Frame>,
) -> Option<(Frame, Vec<Deed>)> {
    let mut reader = Reader::open(packet, key)?;
    let empty = Frame::default();
    let tick = reader.whole()?;
    let age = reader.whole()?;
    let base = if age == 0 { &empty } else { known(tick.checked_sub(age)?)? };
    let gone = read_slots(&mut reader, |slot, _| Some(slot))?;
    let mut poses = read_slots(&mut reader, |slot, reader| {
        Some((slot, Pose::read(base.pose(slot).unwrap_or(&Pose::default()), reader)?))
    })?;
    poses.extend(base.poses.iter().filter(|(slot, _)| gone.binary_search(slot).is_err()));
    poses.sort_by_key(|(slot, _)| *slot);
    poses.dedup_by_key(|(slot, _)| *slot);
    let frame = Frame { tick, poses };
    let mut deeds = Vec::new();
    let mut tick = tick;
    while reader.flag()? {
        tick = tick.checked_sub(reader.whole()?)?;
        deeds.push(Deed {
            tick,
            slot: frame.poses.get(reader.fixed(frame.width())? as usize)?.0,
            moment: *MOMENTS.get(reader.whole()? as usize)?,
            ability: reader.whole()?,
            projectile: reader.whole()?.checked_sub(1),
            rate: if reader.flag()? { f32::from_bits(reader.fixed(32)? as u32) } else { 1.0 },
        });
    }
    deeds.reverse();
    Some((frame, deeds))
}

/// An acknowledgement's checksum starts from another key, so that neither kind can be taken for the other.
pub(super) fn write_ack(tick: u32, key: u64) -> Vec<u8> {
    let mut out = Writer::default();
    out.whole(tick);
    out.seal(!key)
}

pub(super) fn read_ack(packet: &[u8], key: u64) -> Option<u32> {
    Reader::open(packet, !key)?.whole()
}
