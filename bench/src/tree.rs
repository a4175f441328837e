//! A reactive selector over four branches of timed actions, against `bonsai-bt`.
//!
//! Our side is the whole of `Ai::step`, with keys set by name and each action's start read back as an event.

use bonsai_bt::{ActionArgs, BT, Behavior, Event, RUNNING, Status as Bonsai, UpdateArgs};
use fireteam::node::{Context, Number, Params, Status, Task, Tick};
use fireteam::{ActorDef, ActorId, Ai, AiDef, EventKind, Level, Library, Name, Team};

use crate::Error;
use crate::race::{Outcome, best_times};

const AGENTS: usize = 10_000;
const TICKS_A_ROUND: u64 = 300;
/// 2% of the agents.
const CHANGES_A_TICK: usize = 200;
/// The last is always true, and the others are flipped at random.
const KEYS: [&str; 6] = ["hurt", "threatened", "sees-enemy", "armed", "heard", "on-duty"];
/// Flee, attack, investigate and patrol: each one's keys, and its actions' lengths in ticks.
const BRANCHES: [(&[usize], &[u32]); 4] =
    [(&[0, 1], &[0, 45, 20]), (&[2, 3], &[10, 0, 30, 15]), (&[4], &[5, 60, 40, 0]), (&[5], &[0, 60, 30, 20])];

/// What the game does on both sides: flip the same keys, and sum up the actions that start.
struct Game {
    rng: fastrand::Rng,
    keys: Vec<[bool; KEYS.len()]>,
    tick: u64,
    starts: u64,
    checksum: u64,
}

impl Game {
    fn new() -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let keys = (0..AGENTS).map(|_| std::array::from_fn(|key| key == KEYS.len() - 1 || rng.bool())).collect();
        Self { rng, keys, tick: 0, starts: 0, checksum: 0 }
    }

    fn flip(&mut self) -> (usize, usize, bool) {
        let (agent, key) = (self.rng.usize(..AGENTS), self.rng.usize(..KEYS.len() - 1));
        self.keys[agent][key] ^= true;
        (agent, key, self.keys[agent][key])
    }

    fn started(&mut self, agent: u64, action: u8) {
        let mixed = (self.tick << 32 | agent << 8 | u64::from(action)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.checksum = self.checksum.wrapping_add(mixed ^ mixed >> 29);
        self.starts += 1;
    }
}

/// Each action goes by one letter.
fn letter(branch: usize, step: usize) -> u8 {
    b'a' + (4 * branch + step) as u8
}

struct Timed<const POLLED: bool> {
    name: Name,
    ticks: Number,
}

impl<const POLLED: bool> Task for Timed<POLLED> {
    type State = Tick;

    fn load(params: &mut Params<'_>) -> Self {
        Self { name: params.required("name"), ticks: params.required("ticks") }
    }

    fn start(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        cx.cue(&self.name, &self.name);
        *until = cx.now().plus(cx.number(self.ticks) as u32);
        self.update(until, cx)
    }

    fn update(&self, until: &mut Tick, cx: &mut Context<'_>) -> Status {
        match cx.now() >= *until {
            true => Status::Success,
            false if POLLED => Status::Running,
            false => Status::Sleeping(*until),
        }
    }
}

struct Ours {
    game: Game,
    ai: Ai,
    agents: Vec<ActorId>,
}

impl Ours {
    fn new(polled: bool) -> Result<Self, Error> {
        let mut kdl =
            format!("agent guard {{ blackboard {{ bool {} }}; brain rate=60 {{ selector {{\n", KEYS.join("; bool "));
        for (branch, (keys, actions)) in BRANCHES.iter().enumerate() {
            kdl.extend(keys.iter().map(|key| format!("when {} {{ ", KEYS[*key])));
            kdl.extend(
                actions
                    .iter()
                    .enumerate()
                    .map(|(step, ticks)| format!("timed {} {ticks}; ", letter(branch, step) as char)),
            );
            kdl += &("}".repeat(keys.len()) + "\n");
        }
        let builder = Library::builder().source("guard.kdl", kdl + "}}}");
        let builder = if polled { builder.task::<Timed<true>>("timed") } else { builder.task::<Timed<false>>("timed") };
        let mut ours = Self { game: Game::new(), ai: Ai::new(builder.build()?, AiDef::default()), agents: Vec::new() };
        for (entity, values) in ours.game.keys.iter().enumerate() {
            let agent = ours.ai.add_agent("guard", ActorDef::new(Team(0)).entity(entity as u64))?;
            KEYS.iter().zip(values).try_for_each(|(key, value)| ours.ai.set_key(agent, key, *value))?;
            ours.agents.push(agent);
        }
        Ok(ours)
    }

    fn tick(&mut self, level: &mut Level) {
        self.game.tick += 1;
        for _ in 0..CHANGES_A_TICK {
            let (agent, key, value) = self.game.flip();
            self.ai.set_key(self.agents[agent], KEYS[key], value).expect("the keys were all set once already");
        }
        self.ai.step(level);
        for event in self.ai.events() {
            if let (EventKind::Cue { name, .. }, Some(agent)) = (&event.kind, event.entity) {
                self.game.started(agent, name.as_bytes()[0]);
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Leaf {
    /// All the priorities folded into one guard: runs while this is the best branch whose keys are true.
    IsBest(u8),
    Timed {
        letter: u8,
        ticks: u32,
    },
}

/// The tick on which the running action ends.
type Board = Option<u64>;

struct Peer {
    game: Game,
    trees: Vec<BT<Leaf, Board>>,
}

impl Peer {
    /// Each branch loops inside its own guard, so that `bonsai-bt` clones no subtree until the branch changes.
    fn new() -> Self {
        let branch = |(branch, (_, actions)): (usize, &(&[usize], &[u32]))| {
            let timed = |(step, ticks): (usize, &u32)| {
                Behavior::Action(Leaf::Timed { letter: letter(branch, step), ticks: *ticks })
            };
            Behavior::While(
                Box::new(Behavior::Action(Leaf::IsBest(branch as u8))),
                actions.iter().enumerate().map(timed).collect(),
            )
        };
        let tree = Behavior::Select(BRANCHES.iter().enumerate().map(branch).collect());
        Self { game: Game::new(), trees: (0..AGENTS).map(|_| BT::new(tree.clone(), None)).collect() }
    }

    fn tick(&mut self) {
        let game = &mut self.game;
        game.tick += 1;
        for _ in 0..CHANGES_A_TICK {
            game.flip();
        }
        let event: Event = UpdateArgs { dt: 1.0 / 60.0 }.into();
        for (agent, tree) in self.trees.iter_mut().enumerate() {
            let keys = game.keys[agent];
            let best = BRANCHES.iter().position(|(needed, _)| needed.iter().all(|key| keys[*key]));
            let mut run = |args: ActionArgs<'_, Event, Leaf>, until: &mut Board| match *args.action {
                Leaf::IsBest(branch) if best == Some(branch.into()) => RUNNING,
                Leaf::IsBest(_) => {
                    *until = None;
                    (Bonsai::Failure, args.dt)
                }
                Leaf::Timed { letter, ticks } => {
                    if until.is_none() {
                        game.started(agent as u64, letter);
                        *until = Some(game.tick + u64::from(ticks));
                    }
                    until.take_if(|until| game.tick >= *until).map_or(RUNNING, |_| (Bonsai::Success, args.dt))
                }
            };
            // Every branch from the running one on has failed if a higher one is now the best.
            if !matches!(tree.tick(&event, &mut run), Some((Bonsai::Running, _))) {
                tree.reset_bt();
                tree.tick(&event, &mut run);
            }
        }
    }
}

/// With `polled`, our actions ask for a turn on every tick, where they would otherwise sleep until they are over.
pub(crate) fn race(polled: bool) -> Result<Outcome, Error> {
    let (mut ours, mut peer, mut level) = (Ours::new(polled)?, Peer::new(), Level::default());
    let times = best_times([&mut || (0..TICKS_A_ROUND).for_each(|_| ours.tick(&mut level)), &mut || {
        (0..TICKS_A_ROUND).for_each(|_| peer.tick())
    }]);
    let [ours_did, peer_did] = [&ours.game, &peer.game].map(|game| (game.starts, game.checksum));
    if ours_did != peer_did {
        return Err(format!("the actions differ: we ran {ours_did:x?} and the peer {peer_did:x?}").into());
    }
    let [our_time, peer_time] = times.map(|time| time / (AGENTS as u64 * TICKS_A_ROUND) as f64);
    let notes = vec![
        format!("{our_time:.1} ns an agent a tick, against {peer_time:.1} ns"),
        format!("both started {} actions, with checksum {:016x}", ours_did.0, ours_did.1),
    ];
    Ok(Outcome { peer: "bonsai-bt", speedup: peer_time / our_time, peer_time, notes })
}
