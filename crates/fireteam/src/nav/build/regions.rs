//! Divides the floor into regions, each of one area, with no holes, and with no part over another.
//!
//! A run is a stretch of floor along one row. A strip is a stack of runs, each of which meets only the next. Strips are then merged
//! wherever they meet just once, so what is left between two regions is a straight cut.

use rerecast::{AreaType, RegionId};

use super::floors::{Floors, NO_LINK, NORTH, WEST};
use crate::base::sets::Sets;

/// How many region numbers the tile's four borders take.
const BORDERS: u16 = 4;

pub(super) struct RegionDef {
    /// The width of the grid's border, in voxels.
    pub(super) border: u16,
    /// An island with fewer voxels than this is dropped, unless it reaches the border.
    pub(super) min_island: u32,
    /// Two regions are merged only if one has fewer voxels than this.
    pub(super) merge_below: u32,
}

struct Run {
    /// Its first span, and that span's cell.
    span: usize,
    cell: [u16; 2],
    length: u32,
    area: AreaType,
    /// Which of the grid's borders it is in, from 1, or else 0.
    border: u16,
    /// Its latest contact with the row before.
    contact: usize,
}

/// Where a run meets one of the row before.
struct Contact {
    runs: [usize; 2],
    length: u16,
    /// The column after its last.
    end: u16,
}

#[derive(Default)]
struct Runs {
    runs: Vec<Run>,
    /// For each span, its run, or [`NO_LINK`] if it is no floor.
    of_span: Vec<u32>,
    contacts: Vec<Contact>,
    /// The runs that meet end to end, where the area changes or the border begins.
    end_to_end: Vec<[usize; 2]>,
    /// The runs that have a cell in common.
    stacked: Vec<[usize; 2]>,
}

impl Runs {
    fn new(floors: &Floors, border: u16) -> Self {
        let field = &floors.field;
        let mut all = Self { of_span: vec![NO_LINK; field.spans.len()], ..Self::default() };
        let side_of = |at: u16| u16::from(at < border) + 2 * u16::from(at >= field.width - border);
        for (row, z) in field.cells.chunks(field.width.into()).zip(0..) {
            for (cell, x) in row.iter().zip(0..) {
                let border = if side_of(z) > 0 { 2 + side_of(z) } else { side_of(x) };
                let first_new = all.runs.len();
                for span in cell.index_range().filter(|span| field.areas[*span].is_walkable()) {
                    all.add(span, floors, [x, z], border);
                }
                for new in (first_new..all.runs.len()).filter(|_| cell.count() > 1) {
                    let others = cell.index_range().map(|span| all.of_span[span]).filter(|run| *run < new as u32);
                    all.stacked.extend(others.map(|other| [other as usize, new]));
                }
            }
        }
        all
    }

    #[inline]
    fn add(&mut self, span: usize, floors: &Floors, cell @ [x, _]: [u16; 2], border: u16) {
        let area = floors.field.areas[span];
        let run_towards = |direction: usize| {
            let run = self.of_span.get(floors.links[span][direction] as usize)?;
            (*run != NO_LINK).then_some(*run as usize)
        };
        let (west, north) = (run_towards(WEST), run_towards(NORTH));
        let own = west.filter(|west| self.runs[*west].area == area && self.runs[*west].border == border);
        let own = own.unwrap_or_else(|| {
            self.end_to_end.extend(west.map(|west| [west, self.runs.len()]));
            self.runs.push(Run { span, cell, length: 0, area, border, contact: usize::MAX });
            self.runs.len() - 1
        });
        self.of_span[span] = own as u32;
        let run = &mut self.runs[own];
        run.length += 1;

        let Some(north) = north else { return };
        match self.contacts.get_mut(run.contact).filter(|contact| contact.runs[0] == north && contact.end == x) {
            Some(contact) => (contact.length, contact.end) = (contact.length + 1, x + 1),
            None => {
                run.contact = self.contacts.len();
                self.contacts.push(Contact { runs: [north, own], length: 1, end: x + 1 });
            }
        }
    }

    /// For each run, whether the island that it is part of is kept.
    fn kept(&self, def: &RegionDef, is_in_solid: impl Fn([u16; 2], usize) -> bool) -> Vec<bool> {
        let mut islands = Sets::new(self.runs.len());
        self.contacts.iter().map(|contact| &contact.runs).chain(&self.end_to_end).for_each(|pair| islands.join(*pair));
        let mut sizes = vec![0u32; self.runs.len()];
        for (at, run) in self.runs.iter().enumerate() {
            let size = &mut sizes[islands.find(at)];
            *size = size.saturating_add(if run.border > 0 { def.min_island } else { run.length });
        }
        // An island is wholly inside a solid or not at all, so one point of each is tested.
        let mut kept = Vec::with_capacity(self.runs.len());
        for (at, run) in self.runs.iter().enumerate() {
            let first = islands.find(at);
            kept.push(if first < at {
                kept[first]
            } else {
                sizes[at] >= def.min_island && !is_in_solid(run.cell, run.span)
            });
        }
        kept
    }

    /// Puts the runs that are inside the border into regions.
    fn regions(&self, def: &RegionDef) -> Sets {
        let is_inside = |pair: [usize; 2]| pair.iter().all(|run| self.runs[*run].border == 0);
        let is_alike = |[a, b]: [usize; 2]| is_inside([a, b]) && self.runs[a].area == self.runs[b].area;
        let mut contacts = Vec::from_iter(self.contacts.iter().filter(|contact| is_alike(contact.runs)));
        // For each run, its contacts with the next row and with the one before.
        let mut counts = vec![[0; 2]; self.runs.len()];
        for Contact { runs: [north, south], .. } in &contacts {
            counts[*north][0] += 1;
            counts[*south][1] += 1;
        }
        let mut sets = Sets::new(self.runs.len());
        let is_only = |contact: &mut &Contact| counts[contact.runs[0]][0] == 1 && counts[contact.runs[1]][1] == 1;
        contacts.extract_if(.., is_only).for_each(|contact| sets.join(contact.runs));

        let mut sizes = vec![0; self.runs.len()];
        self.runs.iter().enumerate().for_each(|(at, run)| sizes[sets.find(at)] += run.length);
        let mut stacked = Vec::from_iter(
            self.stacked.iter().filter(|pair| is_inside(**pair)).map(|pair| pair.map(|run| sets.find(run))),
        );
        stacked.sort_unstable();
        stacked.dedup();
        // For each region, a run of another for each time that they meet. To be stacked counts too, and so forbids a merge.
        let mut meetings = vec![Vec::new(); self.runs.len()];
        for [a, b] in contacts.iter().map(|contact| contact.runs).chain(stacked) {
            meetings[sets.find(a)].push(b);
            meetings[sets.find(b)].push(a);
        }

        // The cuts that are left should be the short ones.
        contacts.sort_by_key(|contact| std::cmp::Reverse(contact.length));
        for contact in contacts {
            let mut pair = contact.runs.map(|run| sets.find(run));
            pair.sort_by_key(|region| meetings[*region].len());
            let [few, many] = pair;
            let meet_once = meetings[few].iter().filter(|run| sets.find(**run) == many).count() == 1;
            if few != many && meet_once && sizes[few].min(sizes[many]) < def.merge_below {
                sets.join(pair);
                let [mut few_meetings, mut all] = pair.map(|region| std::mem::take(&mut meetings[region]));
                all.append(&mut few_meetings);
                meetings[few.min(many)] = all;
                sizes[few.min(many)] = sizes[few] + sizes[many];
            }
        }
        sets
    }
}

/// Gives each span of floor its region, and takes away the islands that are too small or inside a solid. `is_in_solid` is given a
/// cell and a floor's height. Returns whether the regions were few enough to be numbered.
pub(super) fn divide(floors: &mut Floors, def: &RegionDef, is_in_solid: impl Fn([u16; 2], u16) -> bool) -> bool {
    let runs = Runs::new(floors, def.border);
    let kept = runs.kept(def, |cell, span| is_in_solid(cell, floors.field.spans[span].y));
    let mut sets = runs.regions(def);

    let mut last = BORDERS;
    let mut ids = Vec::with_capacity(runs.runs.len());
    for (at, run) in runs.runs.iter().enumerate() {
        ids.push(match sets.find(at) {
            _ if !kept[at] => RegionId::NONE,
            _ if run.border > 0 => RegionId::from(run.border) | RegionId::BORDER_REGION,
            first if first < at => ids[first],
            _ => {
                last = last.saturating_add(1);
                RegionId::from(last)
            }
        });
    }
    let field = &mut floors.field;
    for ((span, area), run) in field.spans.iter_mut().zip(&mut field.areas).zip(runs.of_span) {
        span.region = ids.get(run as usize).copied().unwrap_or(RegionId::NONE);
        if span.region == RegionId::NONE {
            *area = AreaType::NOT_WALKABLE;
        }
    }
    field.border_size = def.border;
    field.max_region = RegionId::from(last);
    last < RegionId::BORDER_REGION.bits()
}
