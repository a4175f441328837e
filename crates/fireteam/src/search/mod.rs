//! Searching for someone who has been lost, without knowing where they have gone.
//!
//! Searchers share a `picture` of where the target could be. A node only asks to join one. `enrol` makes and renews pictures,
//! `sweep` clears what each searcher looks at, and `choice` says where each should go next.

mod choice;
mod enrol;
mod picture;
mod saved;
mod sweep;

use serde::{Deserialize, Serialize};

pub(crate) use enrol::enrol;
use picture::Picture;
pub(crate) use sweep::{cast_sweeps, finish_sweeps};

use crate::base::id::{ActorId, Owner};
use crate::base::math::Vec3;
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::host::item::{Item, Shape, Topic};
use crate::host::{Describer, Space, Team};
use crate::movement::Mobile;
use crate::nav::{Carry, Flood, Pathfinder};
use crate::perception::Observer;
use crate::schedule::Step;

/// The parts of an agent that searching may touch.
pub(crate) trait Searcher: Mobile + Observer {
    fn search_request(&self) -> Option<&SearchRequest>;
    fn search_request_mut(&mut self) -> Option<&mut SearchRequest>;
}

/// What one searcher should do now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchOrders {
    /// Where to go. There is nowhere while that is being chosen.
    pub goal: Option<[f32; 3]>,
    /// Changes with each new goal. On a deck, a goal moves but keeps its number.
    pub goal_number: u32,
    /// Somewhere that it has a line to, and that nobody has looked at.
    pub look_at: Option<[f32; 3]>,
    /// Whether the goal is a post, such as a way out, at which it should stay and watch.
    pub is_watching: bool,
    /// Whether there is nowhere left to look.
    pub is_over: bool,
}

/// The last that was known of whoever is sought.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sign {
    pub(crate) subject: Option<ActorId>,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    /// On the step's clock.
    pub(crate) tick: Tick,
    /// How far from there it is sought, and how fast it is taken to run.
    pub(crate) radius: f32,
    pub(crate) speed: f32,
}

/// An agent's wish to search, and how that stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SearchRequest {
    pub(crate) owner: Owner,
    pub(crate) sign: Sign,
    pub(crate) orders: SearchOrders,
    /// Whether it has got to its goal, or has found that it cannot.
    pub(crate) is_goal_done: bool,
}

impl SearchRequest {
    /// Takes its places along with the agent's deck.
    pub(crate) fn carry(&mut self, carry: &Carry<'_>) {
        carry.place(&mut self.sign.position);
        for point in self.orders.goal.iter_mut().chain(&mut self.orders.look_at) {
            carry.array(point);
        }
    }
}

/// Who may share a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Party {
    team: Team,
    /// The hash of a squad's name.
    squad: Option<u64>,
    /// The index of the deck that they are on.
    deck: Option<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    agent: ActorId,
    /// The indices of the cell that it is going to, and of the one that it is looking at.
    goal: Option<u16>,
    glance: Option<u16>,
    is_watching: bool,
    /// When it last swept, and how many times it has.
    swept_at: Tick,
    sweeps: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Search {
    party: Party,
    sign: Sign,
    picture: Picture,
    members: Vec<Member>,
    /// When its picture was made, and when it last had a member.
    begun_at: Tick,
    manned_at: Tick,
}

/// The searches that are under way, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Shared(Vec<Search>);

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    flood: Flood,
    builder: picture::Builder,
    pathfinder: Pathfinder,
    sweeps: sweep::Sweeps,
    /// By cell, for choosing an exit.
    totals: Vec<f32>,
}

/// Changes a searcher's orders, and wakes its brain if they are new.
fn give_orders<A: Searcher>(step: &mut Step<'_, A>, agent: ActorId, orders: SearchOrders) {
    if step.agent(agent.slot()).search_request().is_none_or(|request| request.orders == orders && !request.is_goal_done)
    {
        return;
    }
    step.update(agent.slot(), |update| {
        if let Some(request) = update.agent.search_request_mut() {
            request.orders = orders;
            request.is_goal_done = false;
            update.view.pending.wakes_brain = true;
        }
    });
}

impl Shared {
    /// Takes the searches on a deck along with it.
    pub(crate) fn carry(&mut self, deck: usize, carry: &Carry<'_>) {
        for search in self.0.iter_mut().filter(|search| search.party.deck == Some(deck as u16)) {
            carry.place(&mut search.sign.position);
            search.picture.cells.iter_mut().for_each(|cell| carry.point(&mut cell.position));
        }
    }

    /// Ends the searches on a deck that is gone. The deck that had the index `last` now has that one's.
    pub(crate) fn remove_deck(&mut self, deck: usize, last: usize) {
        self.0.retain(|search| search.party.deck != Some(deck as u16));
        for search in self.0.iter_mut().filter(|search| search.party.deck == Some(last as u16)) {
            search.party.deck = Some(deck as u16);
        }
    }

    pub(crate) fn validate(&self, slots: usize) -> Checked {
        for Search { picture, members, .. } in &self.0 {
            picture.validate()?;
            require(
                members.iter().all(|member| member.agent.slot() < slots),
                "a search has an actor that is not there",
            )?;
            let mut cells = members.iter().flat_map(|member| [member.goal, member.glance]).flatten();
            require(
                cells.all(|cell| usize::from(cell) < picture.cells.len()),
                "a searcher has a place that is not there",
            )?;
        }
        Ok(())
    }

    /// For each search that has members, the places where its target is likely to be, and those where it could be.
    pub(crate) fn items(&self, space: &Space) -> Vec<Item> {
        let mut items = Vec::new();
        for (index, search) in self.0.iter().enumerate().filter(|(_, search)| !search.members.is_empty()) {
            let open = || search.picture.open_cells().map(|(_, cell)| cell);
            let mean = open().map(picture::Cell::chance).sum::<f32>() / open().count().max(1) as f32;
            for (word, is_likely) in [("likely", true), ("possible", false)] {
                let cells = open().filter(|cell| (cell.chance() > mean) == is_likely);
                let points = cells.map(|cell| space.point_out(cell.position)).collect();
                items.push(Item::new(Topic::Search, format!("{word} {index}"), word).shape(Shape::Points(points)));
            }
        }
        items
    }

    /// One agent's part in its search.
    pub(crate) fn describe(&self, request: &SearchRequest, say: &Describer<'_>) -> String {
        let search = self.0.iter().find(|search| search.members.iter().any(|member| member.agent == say.view.me.id));
        let Some(Search { sign, picture, members, .. }) = search else {
            return "waits for a place in a search".to_owned();
        };
        let task = match request.orders.goal.map(|goal| say.point(goal.into())) {
            Some(goal) if request.orders.is_watching => format!("keeps watch at {goal}"),
            Some(goal) => format!("makes for {goal}"),
            None => "has nowhere to go".to_owned(),
        };
        let left = picture.open_cells().count();
        format!(
            "is one of {} searching from {}, with {left} of {} places left, and {task}",
            members.len(),
            say.point(sign.position),
            picture.cells.len()
        )
    }
}
