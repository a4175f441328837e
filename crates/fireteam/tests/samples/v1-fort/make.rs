//! Wrote the files beside it, as an example of release 0.1.0. It is kept to show what they hold, and is never run again.

#[path = "../../api/fort.rs"]
mod fort;

use fireteam::nav::{LinkDef, LinkKind, Moves, Volume};
use fireteam::tactics::{Battle, BattleDef, Map, Tile};
use fireteam::{ActorDef, Budget, Focus, Gait, Library, Lod, MoveDef, Notice, Question, Relation, Team};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let fort::Fort { mut ai, mut level, door, lift, link } = fort::empty_fort();
    let mut entity = 100;
    let mut def = |team: u16, x: f32, z: f32| {
        entity += 1;
        ActorDef::new(Team(team)).entity(entity).at([x, 0.0, z])
    };
    let hero = ai.add_actor(def(1, -14.0, -8.0).player())?;
    let mut alpha = Vec::new();
    for x in [-16.0, -13.0, -10.0] {
        alpha.push(ai.add_agent("soldier", def(0, x, 6.0))?);
    }
    let gunner = ai.add_agent("gunner", def(0, -6.0, 0.0))?;
    let clerk = ai.add_agent("clerk", def(2, 5.0, 8.0))?;
    let actor = ai.add_agent("clerk", def(2, 7.0, 8.0))?;
    let improviser = ai.add_agent("clerk", def(2, 9.0, 8.0))?;
    let idler = ai.add_agent("clerk", def(2, 11.0, 8.0))?;
    let porter = ai.add_agent("drudge", def(2, 3.0, 4.0))?;
    let duellist = ai.add_agent("drudge", def(0, -18.0, -2.0))?;
    let sentry = ai.add_agent("walker", def(2, 4.0, -4.0))?;
    let stunned = ai.add_agent("clerk", def(2, 13.0, 8.0))?;
    let paused = ai.add_agent("clerk", def(2, 15.0, 8.0))?;
    let asleep = ai.add_agent("clerk", def(2, 17.0, 8.0))?;
    let dead = ai.add_agent("clerk", def(2, 17.0, 5.0))?;
    let gone = ai.add_agent("clerk", def(2, 17.0, 3.0))?;
    let crate_ = ai.add_actor(def(2, 17.0, 1.0).size(0.5, 1.0).centred())?;

    ai.set_relation(Team(0), Team(2), Relation::Neutral)?;
    ai.set_relation(Team(1), Team(2), Relation::Neutral)?;
    ai.set_budget(Budget::default().looks(9))?;
    for soldier in &alpha {
        ai.set_squad(*soldier, Some("alpha"))?;
    }
    ai.set_squad_goal("alpha", Some([-5.0, 0.0, -5.0]))?;
    ai.set_places("objectives", [[6.0, 0.0, 0.0], [-6.0, 0.0, 0.0]])?;
    ai.apply_effect(alpha[0], "rage", 2.0)?;
    ai.apply_effect(clerk, "blessing", 1.0)?;
    ai.apply_upgrade(gunner, "rapid-fire")?;
    ai.set_projectile(gunner, "gun", Some("tracer"))?;
    for tag in ["Veteran", "Veteran", "Rank.Sergeant"] {
        ai.add_tag(clerk, tag)?;
    }
    ai.add_tag(crate_, "Veteran")?;
    ai.set_key(clerk, "mood", 3.5)?;
    ai.set_key(clerk, "alert", true)?;
    ai.set_key(clerk, "friend", idler)?;
    ai.set_key(clerk, "post", [1.0, 2.0, 3.0])?;
    ai.set_muted(clerk, "alarm", true)?;
    ai.play_script(actor, "tour")?;
    ai.play_steps(improviser, "own", "wait 20; cue speech bye")?;
    ai.set_brain(idler, Some("idle"))?;
    ai.set_patrol(sentry, [[4.0, 0.0, -4.0], [8.0, 0.0, -4.0], [8.0, 0.0, 0.0]])?;
    ai.set_moves(sentry, Some(Moves::JUMP))?;
    ai.set_lod(sentry, Lod::Distant)?;
    ai.move_to(porter, MoveDef::to([18.0, 0.0, 10.0]).gait(Gait::Walk).within(0.5))?;
    ai.aim_at(duellist, Focus::Actor(hero))?;
    ai.ask(duellist, Question::new("nearby").claim(2.0))?;
    ai.request_permit(duellist, hero, 4, 30.0)?;

    ai.set_door(door, true)?;
    ai.set_lift(lift, [12.0, 4.0, -8.0])?;
    let navigation = ai.navigation_mut()?;
    let first = navigation.add_obstacle(Volume::new([-4.0, 0.0, 7.0], [-2.0, 2.0, 9.0]))?;
    navigation.add_obstacle(Volume::new([5.0, 0.0, -11.0], [7.0, 2.0, -9.0]))?;
    navigation.remove_obstacle(first)?;
    navigation.set_link_enabled(link, false)?;
    let top = navigation.add_waypoint([19.0, 4.0, -5.0])?;
    let bottom = navigation.add_waypoint([19.0, 0.0, -3.0])?;
    navigation.add_link(LinkDef::new(LinkKind::Drop, top, bottom).one_way().cost(2.0))?;

    for tick in 0..240 {
        match tick {
            60 | 100 => _ = ai.activate(duellist, "pistol")?,
            120 => {
                ai.set_paused(paused, true)?;
                ai.set_lod(asleep, Lod::Asleep)?;
                ai.set_alive(dead, false)?;
                ai.remove(gone)?;
                ai.set_size(crate_, 0.5, 0.6)?;
            }
            200 => ai.stun(stunned, 2.0)?,
            _ => {}
        }
        ai.step(&mut level);
        for agent in Vec::from_iter(ai.actors()) {
            let Ok(velocity) = ai.velocity(agent) else { continue };
            let position = glam::Vec3::from(ai.position(agent)?) + glam::Vec3::from(velocity) / 60.0;
            ai.set_position(agent, position)?;
        }
    }
    // These wait for the next step.
    ai.notify(idler, Notice::new("alarm"))?;
    ai.notify(paused, Notice::new("alarm"))?;
    ai.reveal(porter, gunner)?;
    ai.move_to(duellist, MoveDef::to([-18.0, 0.0, -3.0]))?;

    std::fs::write("facts.txt", fort::facts(&ai))?;
    std::fs::write("fort.ftsave", ai.save()?)?;
    ai.start_recording()?;
    for _ in 0..30 {
        ai.step(&mut level);
    }
    std::fs::write("fort.ftrecord", ai.stop_recording().unwrap().to_bytes())?;

    let map = Map::parse(["....#.......", ".+....**..+.", ".......#...."])?;
    let mut battle = Battle::new(Library::builder().presets().build()?, map, BattleDef::default().rounds(5));
    for (team, x) in [(Team(0), 0), (Team(1), 11)] {
        battle.add_team(team, "teamwork")?;
        battle.add_unit("soldier", team, Tile::new(x, 0))?;
        battle.add_unit("soldier", team, Tile::new(x, 2))?;
    }
    for _ in 0..33 {
        battle.step();
    }
    let units = battle.field().units.iter().map(|unit| {
        format!("{:?} {:?} {} {:?} {}\n", unit.team, unit.tile, unit.health, unit.posture, unit.has_acted)
    });
    std::fs::write("battle.txt", format!("{:?}\n{}", battle.active(), String::from_iter(units)))?;
    std::fs::write("battle.ftturn", battle.save())?;
    let mut recording = fireteam::record::Recording::of_battle(&battle, 4);
    recording.step_battle(&mut battle);
    std::fs::write("battle.ftrecord", recording.to_bytes())?;
    Ok(())
}
