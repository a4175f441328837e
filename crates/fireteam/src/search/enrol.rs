//! Puts each agent that wants to search in a search, and begins a search again when there is a new sign.

use super::{Buffers, Member, Party, Picture, Search, Searcher, Shared, Sign};
use crate::base::hash::hash;
use crate::base::id::ActorId;
use crate::base::time::Tick;
use crate::host::Body;
use crate::nav::NavQueries;
use crate::schedule::Step;

/// How many times a second newcomers are enrolled. One picture at most is made each time.
const RATE: f32 = 20.0;
/// Friends share a search if their signs are within these metres. Squadmates who seek one actor always do.
const SHARING_DISTANCE: f32 = 8.0;
/// A later sign begins a search again if it is this many metres from the last, or this many seconds after it.
const NEW_SIGN_DISTANCE: f32 = 4.0;
const STALE_TIME: f32 = 8.0;
/// The least seconds between two beginnings of one search. With less, a noisy target would leave no time to look.
const RESTART_TIME: f32 = 1.0;
/// For how many seconds a search with no members is kept, for those who were only interrupted.
const KEEP_TIME: f32 = 5.0;
/// How many searches there can be at once. One who would need another waits until one ends.
const MAX_SEARCHES: usize = 256;

impl Member {
    fn new(agent: ActorId) -> Self {
        Self { agent, goal: None, glance: None, is_watching: false, swept_at: Tick::default(), sweeps: 0 }
    }
}

impl Search {
    fn suits(&self, party: Party, sign: &Sign) -> bool {
        let is_same_quarry = party.squad.is_some() && sign.subject.is_some() && sign.subject == self.sign.subject;
        self.party == party && (is_same_quarry || sign.position.distance(self.sign.position) <= SHARING_DISTANCE)
    }

    fn is_outdated_by<A: Searcher>(&self, sign: &Sign, is_newcomer: bool, step: &Step<'_, A>) -> bool {
        let seconds = |from: Tick, to: Tick| step.world.rate.seconds(to.since(from));
        let moved = sign.position.distance(self.sign.position);
        // A bare place has the time at which it was asked about, which is no news of anyone.
        let is_news = match sign.subject {
            Some(_) => seconds(self.sign.tick, sign.tick) > STALE_TIME || moved > NEW_SIGN_DISTANCE,
            None => {
                (is_newcomer || sign.radius > self.sign.radius) && self.picture.is_exhausted()
                    || moved > SHARING_DISTANCE
            }
        };
        is_news && sign.tick > self.sign.tick && seconds(self.begun_at, step.world.tick) >= RESTART_TIME
    }
}

fn party_of<A: Searcher>(body: &Body, step: &Step<'_, A>) -> Party {
    let squad = body.squad.map(|squad| hash(&step.world.squads[usize::from(squad)].name));
    Party { team: body.team, squad, deck: step.agent(body.id.slot()).walker(body).deck }
}

/// `slots` include those of all who want to search.
pub(crate) fn enrol<A: Searcher>(
    step: &Step<'_, A>,
    shared: &mut Shared,
    buffers: &mut Buffers,
    maps: NavQueries<'_>,
    slots: &[u32],
) {
    let world = step.world;
    let now = world.tick;
    let period = world.rate.period(RATE);
    if !now.0.is_multiple_of(period) {
        return;
    }
    dismiss_leavers(step, shared);

    let mut may_build = true;
    let (before, after) = slots.split_at((now.0 / period) as usize % slots.len().max(1));
    for body in after.iter().chain(before).map(|slot| &world.bodies[*slot as usize]) {
        let agent = step.agent(body.id.slot());
        let Some(sign) = agent.search_request().filter(|_| agent.is_awake()).map(|request| request.sign) else {
            continue;
        };
        let walker = agent.walker(body);
        let party = party_of(body, step);
        let own = shared.0.iter().position(|search| search.members.iter().any(|member| member.agent == body.id));
        let found = own.or_else(|| shared.0.iter().position(|search| search.suits(party, &sign)));
        let needs_picture = found.is_none_or(|at| shared.0[at].is_outdated_by(&sign, own.is_none(), step));
        let has_room = found.is_some() || shared.0.len() < MAX_SEARCHES;
        if !has_room || needs_picture && !std::mem::take(&mut may_build) {
            continue;
        }

        let at = found.unwrap_or_else(|| {
            shared.0.push(Search {
                party,
                sign,
                picture: Picture::default(),
                members: Vec::new(),
                begun_at: now,
                manned_at: now,
            });
            shared.0.len() - 1
        });
        let search = &mut shared.0[at];
        if own.is_none() {
            search.members.push(Member::new(body.id));
        }
        if needs_picture {
            search.sign = sign;
            search.begun_at = now;
            search.members.iter_mut().for_each(|member| *member = Member::new(member.agent));
            maps.with_ground(walker, |ground| match ground {
                Some(ground) => buffers.builder.build(&sign, ground, &mut buffers.flood, &mut search.picture),
                None => search.picture = Picture::default(),
            });
        }
    }
}

/// Takes out the members who no longer search, and ends the searches that have long had none.
fn dismiss_leavers<A: Searcher>(step: &Step<'_, A>, shared: &mut Shared) {
    let world = &step.world;
    shared.0.retain_mut(|search| {
        let party = search.party;
        search.members.retain(|member| {
            let agent = step.agent(member.agent.slot());
            let is_of_party = world.living(member.agent).is_some_and(|body| party_of(body, step) == party);
            is_of_party && agent.is_awake() && agent.search_request().is_some()
        });
        if !search.members.is_empty() {
            search.manned_at = world.tick;
        }
        world.rate.seconds(world.tick.since(search.manned_at)) <= KEEP_TIME
    });
}
