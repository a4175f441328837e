//! A game that gives every command, for the tests of recordings and saves.

use crate::base::math::Vec3;
use crate::nav::{AirspaceDef, BakeDef, DoorDef, LiftDef, LinkDef, LinkKind, Moves, Navigation, Volume};
use crate::*;

const DEFINITIONS: &str = "tags Veteran; events alarm; action salute
    stimulus flare danger=2
effect rage { multiply move.run 1.5 }
    projectile tracer kind=straight
    query nearby { grid radius=3; distance best=0 worst=5 }
    agent clerk {
        move; blackboard { number mood }
        brain { machine { state filing { on alarm { raise triggered to=everyone; goto hiding }; salute }; state hiding { crouch } } }
    }
    agent drudge { move; sight; ability pistol release=game end=game burst=2 magazine=9 }
    tree idle { hold }
    script tour { wait 30 }";

/// How many ticks [`BusyGame::play`] has commands for.
pub(crate) const TICKS: u64 = 240;

pub(crate) fn library(more: &str) -> Library {
    Library::builder().presets().source("a", DEFINITIONS).source("b", more).build().unwrap()
}

/// Two yards with a door between them, a gallery with a lift and a link, and air above it all.
pub(crate) fn level() -> (Level, Navigation) {
    let mut mesh = Mesh::new();
    let boxes = [
        ([-12.0, -1.0, -8.0], [12.0, 0.0, 8.0]),
        ([-0.2, 0.0, -8.0], [0.2, 3.0, -1.0]),
        ([-0.2, 0.0, 1.0], [0.2, 3.0, 8.0]),
        ([7.0, 3.7, -8.0], [12.0, 4.0, -3.0]),
    ];
    for (min, max) in boxes {
        mesh.add_box(min, max, Mesh::DEFAULT_LAYER).unwrap();
    }
    let def = BakeDef::default().airspace(AirspaceDef::new(Volume::new([-12.0, 0.0, -8.0], [12.0, 7.0, 8.0]), 1.0));
    let mut navigation = Navigation::bake(&mesh, &def).unwrap();
    navigation.add_door(&DoorDef::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0])).unwrap();
    let lift =
        LiftDef::new(1.0).stop([6.0, 0.0, -6.0], [4.0, 0.0, -6.0], None).stop([6.0, 4.0, -6.0], [8.0, 4.0, -6.0], None);
    navigation.add_lift(&lift).unwrap();
    let [top, bottom] = [[10.0, 4.0, -4.0], [10.0, 0.0, -2.0]].map(|point| navigation.add_waypoint(point).unwrap());
    navigation.add_link(LinkDef::new(LinkKind::Drop, top, bottom)).unwrap();
    (Level::new(&mesh), navigation)
}

fn raft() -> Navigation {
    let mut mesh = Mesh::new();
    mesh.add_box([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0], Mesh::DEFAULT_LAYER).unwrap();
    Navigation::bake(&mesh, &BakeDef::default()).unwrap()
}

pub(crate) struct BusyGame {
    pub(crate) ai: Ai,
    level: Level,
    navigation: Navigation,
    /// Taken before it had any navigation.
    empty: Snapshot,
}

impl BusyGame {
    pub(crate) fn new(def: AiDef) -> Self {
        let (level, navigation) = level();
        let ai = Ai::new(library(""), def);
        Self { empty: ai.snapshot().unwrap(), ai, level, navigation }
    }

    /// Gives the commands of the coming tick, steps, and moves the bodies.
    pub(crate) fn play(&mut self) -> Result<(), Error> {
        if self.ai.tick() == 0 {
            self.set_up()?;
        }
        self.give_orders()?;
        let ai = &mut self.ai;
        ai.step(&mut self.level);
        for Event { actor, kind, .. } in ai.events().to_vec() {
            match kind {
                EventKind::PathRequested { request, from, to } => _ = ai.set_path(actor, request, [from, to])?,
                EventKind::ActionStarted(action) if ai.tick() > 100 => _ = ai.finish_action(action.id(), true)?,
                EventKind::LinkReached { to, .. } => {
                    ai.set_position(actor, to)?;
                    ai.finish_link(actor, true)?;
                }
                _ => {}
            }
        }
        for agent in Vec::from_iter(ai.actors()) {
            let Ok(velocity) = ai.velocity(agent) else { continue };
            ai.set_position(agent, Vec3::from(ai.position(agent)?) + Vec3::from(velocity) / 60.0)?;
        }
        Ok(())
    }

    fn set_up(&mut self) -> Result<(), Error> {
        let ai = &mut self.ai;
        ai.set_navigation(self.navigation.clone())?;
        ai.restore(&self.empty)?;
        ai.set_navigation(self.navigation.clone())?;
        ai.add_actor(ActorDef::new(Team(1)).entity(0).at([-9.0, 0.0, -6.0]))?;
        let agents = [
            ("rifleman", 0, [-9.0, 0.0, 6.0]),
            ("bot", 0, [-6.0, 0.0, 6.0]),
            ("turret", 0, [-3.0, 0.0, 0.0]),
            ("drone", 0, [-9.0, 3.0, 3.0]),
            ("drudge", 0, [-11.0, 0.0, 0.0]),
            ("clerk", 2, [3.0, 0.0, 6.0]),
            ("drudge", 2, [3.0, 0.0, -6.0]),
            ("drudge", 2, [10.0, 4.0, -5.0]),
            ("walker", 2, [5.0, 0.0, 3.0]),
        ];
        for ((kind, team, at), entity) in agents.into_iter().zip(1..) {
            ai.add_agent(kind, ActorDef::new(Team(team)).entity(entity).at(at))?;
        }
        Ok(())
    }

    fn give_orders(&mut self) -> Result<(), Error> {
        let ai = &mut self.ai;
        let [hero, rifleman, bot, turret, drone, duellist, clerk, rider, jumper] =
            [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|entity| ai.actor_of(entity).unwrap());
        let [door, lift] = [0, 1].map(nav::DeviceId);
        match ai.tick() {
            0 => {
                ai.set_budget(Budget::default().looks(8))?;
                ai.set_player(hero, true)?;
                ai.set_relation(Team(0), Team(2), Relation::Neutral)?;
                ai.set_squad(rifleman, Some("red"))?;
                ai.set_squad(bot, Some("red"))?;
                ai.set_squad_goal("red", Some([-5.0, 0.0, 0.0]))?;
                ai.set_places("objectives", [[-5.0, 0.0, 3.0]])?;
                ai.set_door(door, true)?;
                ai.set_lift(lift, [6.0, 0.0, -6.0])?;
                ai.set_patrol(drone, [[-9.0, 3.0, 3.0], [5.0, 5.0, 3.0], [-5.0, 5.0, -3.0]])?;
                ai.set_key(ai.actor_of(9).unwrap(), "goal", [-8.0, 0.0, 2.0])?;
                ai.move_to(rider, MoveDef::to([9.0, 4.0, -7.0]))?;
                ai.set_moves(jumper, Some(Moves::DROP))?;
                ai.move_to(jumper, MoveDef::to([10.0, 0.0, 3.0]))?;
                ai.keep_candidates(rifleman, true)?;
            }
            20 => {
                ai.set_velocity(hero, [1.0, 0.0, 0.0])?;
                ai.set_facing(hero, [1.0, 0.0, 0.0])?;
                ai.set_up(turret, [0.1, 1.0, 0.0])?;
                ai.set_size(hero, 0.3, 1.2)?;
                ai.add_tag(clerk, "Veteran")?;
                ai.apply_effect_for(rifleman, "rage", 1.0, 9.0)?;
                ai.apply_upgrade(turret, "rapid-fire")?;
                ai.set_projectile(duellist, "pistol", Some("tracer"))?;
                ai.aim_at(duellist, Focus::Actor(hero))?;
                ai.ask(duellist, Question::new("nearby").claim(2.0))?;
                ai.request_permit(duellist, hero, 1, 1.0)?;
                ai.navigation_mut()?.add_obstacle(Volume::new([8.0, 0.0, 5.0], [9.0, 2.0, 6.0]))?;
            }
            60 => {
                ai.activate(duellist, "pistol")?;
                ai.report_noise([-2.0, 0.0, 2.0], 1.0, Some(hero))?;
                ai.reveal(rider, clerk)?;
                let [flare, dud] = [[-9.0, 0.0, 2.0]; 2].map(|at| ai.post_stimulus("flare", at, Some(hero)).unwrap());
                ai.move_stimulus(flare, [-9.0, 0.0, 1.0])?;
                ai.end_stimulus(dud)?;
                ai.set_visibility(hero, 0.8)?;
                ai.report_shot([-9.0, 1.0, 2.0], [9.0, 1.0, 2.0], Some(hero))?;
                ai.set_difficulty(Some("hard"))?;
                ai.record_health(hero, 40.0, 100.0)?;
                ai.record_report(&crate::Report::new(hero, "sneezed"))?;
                ai.set_haze("smoke", Some(crate::Haze::sphere([-9.0, 1.0, 2.0], 1.5)))?;
                ai.set_muted(clerk, "took-hit", true)?;
                ai.play_script(clerk, "tour")?;
                ai.set_lod(bot, Lod::Distant)?;
                ai.set_paused(turret, true)?;
            }
            80 => {
                ai.release_shot(duellist)?;
                ai.stun(rifleman, 0.2)?;
                ai.play_steps(duellist, "own", "wait 1")?;
                ai.notify(bot, Notice::new("took-hit").by(hero))?;
            }
            100 => {
                ai.end_ability(duellist)?;
                ai.stop_script(clerk)?;
                ai.remove_tag(clerk, "Veteran")?;
                ai.remove_effect(rifleman, "rage")?;
                ai.release_spot(duellist)?;
                ai.release_permit(duellist)?;
                ai.set_airborne(jumper, true)?;
                ai.report_wall(jumper, [1.0, 0.0, 0.0])?;
            }
            120 => {
                ai.notify_all(None, Notice::new("alarm"))?;
                ai.stop(jumper)?;
                ai.set_brain(jumper, Some("idle"))?;
                ai.set_detached(bot, true)?;
                ai.set_team(jumper, Team(0))?;
            }
            130 => {
                ai.add_deck("raft", &raft())?;
                ai.add_deck("ferry", &raft())?;
                ai.set_deck("ferry", [-30.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0])?;
                ai.teleport(duellist, [-30.0, 0.0, 0.0])?;
                ai.set_aboard(duellist, Some("ferry"))?;
                ai.move_to(duellist, MoveDef::to([-28.0, 0.0, 2.0]))?;
                ai.hold_movement(rider, true)?;
                ai.set_number(rifleman, "move.run", 2.0)?;
                ai.resize(clerk, 0.2, 1.0)?;
            }
            140 => {
                ai.set_deck("ferry", [-30.1, 0.0, 0.0], [1.0, 0.0, 0.1], [0.0, 1.0, 0.0])?;
                ai.remove_deck("raft")?;
                ai.reset(turret, ActorDef::new(Team(0)).entity(3).at([-3.0, 0.0, 2.0]))?;
                let twin = ActorDef::new(Team(0)).entity(10).at([-7.0, 0.0, 3.0]);
                ai.import_agent_at("", &ai.export_agent(rifleman)?, twin).unwrap();
            }
            160 => {
                ai.set_alive(drone, false)?;
                ai.remove(ai.actor_of(9).unwrap())?;
            }
            180 => {
                let save = ai.save()?;
                ai.set_key(clerk, "mood", 1.0)?;
                ai.load_mapped("", &save, |old| Some(if old == 10 { 11 } else { old })).unwrap();
            }
            200 => _ = ai.reload(library("agent newcomer"))?,
            _ => {}
        }
        Ok(())
    }
}
