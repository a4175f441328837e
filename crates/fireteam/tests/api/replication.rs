//! A server and its clients, over a bad link.

use fireteam::replicate::{ActKind, Client, Server};
use fireteam::{ActorDef, ActorId, Ai, AiDef, EventKind, Level};
use glam::Vec3;
use proptest::prelude::*;

use crate::game::{BLUE, RED, degrees, library, seeded, walls};

/// The guns stand shoulder to shoulder, so they fire past each other.
const KDL: &str = "agent gun extends=turret {
    sight half-angle=180
    ability gun wind-up=0.2 magazine=5 reload=0.4 rate=1.5 avoid-friends=#false { cue sound whine on=start delay=0.25; cue sound echo on=shot delay=0.3; cue sound click on=reload }
}";

struct Range {
    ai: Ai,
    level: Level,
    guns: Vec<ActorId>,
    hero: ActorId,
    server: Server,
}

impl Range {
    /// Their enemy circles them.
    fn new(guns: u16) -> Self {
        let mut ai = Ai::new(library(KDL), AiDef::default());
        let def = |at: u16| {
            ActorDef::new(RED).entity(u64::MAX - u64::from(at)).at([
                f32::from(at % 10) / 2.0,
                0.0,
                f32::from(at / 10) / 2.0,
            ])
        };
        let guns = (0..guns).map(|at| ai.add_agent("gun", def(at)).unwrap()).collect();
        let hero = ai.add_actor(ActorDef::new(BLUE)).unwrap();
        Self { server: Server::new(&ai), ai, guns, hero, level: Level::default() }
    }

    fn step(&mut self) {
        let (sin, cos) = (self.ai.tick() as f32 / 100.0).sin_cos();
        self.ai.set_position(self.hero, Vec3::new(sin, 0.0, -cos) * 9.0).unwrap();
        self.ai.step(&mut self.level);
        self.server.update(&self.ai);
    }

    /// A packet and its acknowledgement, with no loss. Returns its size.
    fn send(&mut self, client: &mut Client, is_relevant: impl Fn(ActorId) -> bool) -> usize {
        let packet = self.server.packet(0, is_relevant);
        assert!(client.receive(&packet));
        self.server.acknowledge(0, &client.acknowledgement());
        client.advance(9.0);
        packet.len()
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_shot_and_cue_shows_once_whatever_the_link_does(seed: u64) {
        let (mut range, mut dice) = (Range::new(3), fastrand::Rng::with_seed(seed));
        let mut client = Client::new(&range.server.catalogue()).unwrap();
        let (mut wire, mut aims, mut truth, mut shown) = (Vec::<(u64, bool, Vec<u8>)>::new(), Vec::new(), Vec::new(), Vec::new());
        range.server.packet(0, |_| true);
        for tick in 1..700 {
            if tick % 170 == 0 { range.ai.stun(range.guns[1], 0.3).unwrap(); }
            if tick == 400 { range.ai.set_alive(range.guns[2], false).unwrap(); }
            range.step();
            aims.push(range.ai.intent(range.guns[0]).unwrap().aim);
            truth.extend(range.ai.events().iter().filter_map(|event| match &event.kind {
                EventKind::Fired(_) => Some((tick, event.entity, "shot".to_owned())),
                EventKind::Cue { name, .. } => Some((tick, event.entity, name.to_string())),
                _ => None,
            }));
            for (is_update, packet) in [(true, range.server.packet(0, |_| true)), (false, client.acknowledgement())].into_iter().filter(|_| tick % 3 == 0) {
                let garbage = Vec::from_iter((0..dice.usize(..40)).map(|_| dice.u8(..)));
                wire.extend([garbage, packet[..dice.usize(..packet.len().max(1))].to_vec()].map(|bad| (tick, is_update, bad)));
                wire.extend((0..[0, 1, 1, 1, 2][dice.usize(..5)]).map(|_| (tick + dice.u64(2..8), is_update, packet.clone())));
                wire.push((tick + 200, is_update, packet));
            }
            for (_, is_update, packet) in wire.extract_if(.., |(due, ..)| *due <= tick) {
                if is_update { client.receive(&packet); } else { range.server.acknowledge(0, &packet); }
            }
            client.advance(1.0 / 60.0);
            shown.extend(client.acts().iter().filter_map(|act| match &act.kind {
                ActKind::Fired { .. } => Some(((act.time * 60.0).round() as u64, act.entity, "shot".to_owned())),
                ActKind::Cue { name, .. } => Some(((act.time * 60.0).round() as u64, act.entity, name.to_string())),
                _ => None,
            }));
            if let Some((time, gun)) = client.time().zip(client.replicas().next()) {
                prop_assert!(degrees(gun.aim, aims[(time * 60.0).round() as usize - 1]) < 3.0, "at {time}");
            }
        }
        for acts in [&mut truth, &mut shown] {
            acts.retain(|(tick, ..)| *tick < 640);
            acts.sort();
        }
        prop_assert!(truth.len() > 150);
        prop_assert_eq!(shown, truth);
    }
}

#[test]
fn a_late_joiner_and_one_that_is_relevant_again_are_right_after_one_update() {
    let mut range = Range::new(2);
    let (mut client, gun) = (Client::new(&range.server.catalogue()).unwrap(), range.guns[1]);
    for is_shown in [true, false, true] {
        (0..100).for_each(|_| range.step());
        range.send(&mut client, |actor| is_shown || actor != gun);
        let (replica, intent) = (client.replicas().find(|replica| replica.actor == gun), range.ai.intent(gun).unwrap());
        assert_eq!(replica.is_some(), is_shown);
        for replica in replica.into_iter() {
            assert!(
                degrees(replica.aim, intent.aim) < 0.2
                    && Vec3::from(replica.muzzle).distance(intent.muzzle.into()) < 0.02
            );
            assert!(Vec3::from(replica.aim_point.unwrap()).distance(intent.aim_point.unwrap().into()) < 0.3);
            assert_eq!((replica.state.as_str(), replica.aiming, replica.aligned), ("combat", true, intent.aligned));
        }
    }
}

#[test]
fn a_hidden_targets_place_is_not_sent_and_those_at_rest_cost_nothing() {
    let mut range = Range::new(100);
    let (mut client, hero) = (Client::new(&range.server.catalogue()).unwrap(), range.hero);
    (0..60).for_each(|_| range.step());
    range.level = walls(&[([-9.0, 0.0, -1.1], [5.2, 9.0, -1.0]), ([5.1, 0.0, -1.1], [5.2, 9.0, 9.0])]);
    (0..30).for_each(|_| range.step());
    range.send(&mut client, |actor| actor != hero);
    assert!(client.replicas().all(|gun| gun.aiming && gun.aim_point.is_none()) && client.replicas().count() == 100);
    range.ai.set_alive(hero, false).unwrap();
    let sizes = [300, 3].map(|ticks| {
        (0..ticks).for_each(|_| range.step());
        range.send(&mut client, |actor| actor != hero)
    });
    assert!(sizes[1] <= 8, "{sizes:?}");
}

#[test]
fn a_fighting_turret_takes_under_a_hundred_bytes_a_second() {
    let mut range = Range::new(100);
    let mut client = Client::new(&range.server.catalogue()).unwrap();
    let bytes: usize = (0..200)
        .map(|_| {
            (0..3).for_each(|_| range.step());
            range.send(&mut client, |_| true)
        })
        .sum();
    assert!(bytes / 100 / 10 < 100, "{bytes}");
}

#[test]
fn a_longer_delay_shows_an_earlier_time() {
    let times = [0.1, 0.4].map(|delay| {
        let mut range = Range::new(1);
        let mut client = Client::new(&range.server.catalogue()).unwrap();
        assert!(client.set_delay(f32::NAN).is_err() && client.set_delay(delay).is_ok());
        for _ in 0..300 {
            range.step();
            client.receive(&range.server.packet(0, |_| true));
            range.server.acknowledge(0, &client.acknowledgement());
            client.advance(1.0 / 60.0);
        }
        client.time().unwrap()
    });
    assert!((times[0] - times[1] - 0.3).abs() < 0.03, "{times:?}");
}

#[test]
fn an_actor_in_a_reused_slot_is_not_given_the_last_ones_shots() {
    let mut range = Range::new(1);
    let mut client = Client::new(&range.server.catalogue()).unwrap();
    range.send(&mut client, |_| true);
    while !range.ai.events().iter().any(|event| matches!(event.kind, EventKind::Fired(_))) {
        range.step();
    }
    range.ai.remove(range.guns[0]).unwrap();
    range.ai.step(&mut range.level);
    let heir = range.ai.add_agent("gun", ActorDef::new(RED)).unwrap();
    assert_eq!([range.guns[0], heir].map(|gun| gun.to_string()), ["actor 0v1", "actor 0v2"]);
    range.server.update(&range.ai);
    range.send(&mut client, |_| true);
    assert!(client.replicas().any(|replica| replica.actor == heir));
    assert_eq!(Vec::from_iter(client.acts().iter().map(|act| act.actor)), [range.guns[0]; 3]);
}

#[test]
fn the_last_shot_of_one_who_is_removed_as_it_fires_is_shown_only_to_those_who_saw_it() {
    for (is_relevant, updates_first) in [(true, true), (true, false), (false, true)] {
        let mut range = Range::new(1);
        let mut client = Client::new(&range.server.catalogue()).unwrap();
        loop {
            range.ai.set_position(range.hero, [0.0, 0.0, -9.0]).unwrap();
            range.ai.step(&mut range.level);
            if range.ai.events().iter().any(|event| matches!(event.kind, EventKind::Fired(_))) {
                break;
            }
            range.server.update(&range.ai);
            range.send(&mut client, |_| is_relevant);
        }
        if updates_first {
            range.server.update(&range.ai);
        }
        range.ai.remove(range.guns[0]).unwrap();
        if updates_first {
            range.ai.step(&mut range.level);
        }
        range.ai.add_actor(ActorDef::new(BLUE)).unwrap();
        range.server.update(&range.ai);
        range.send(&mut client, |_| is_relevant);
        let shots = client.acts().iter().filter(|act| matches!(act.kind, ActKind::Fired { .. }));
        assert_eq!(Vec::from_iter(shots.map(|act| act.actor)), range.guns[..usize::from(is_relevant)]);
    }
}

#[test]
fn the_catalogue_of_an_older_server_is_refused() {
    let mut catalogue = Range::new(1).server.catalogue();
    catalogue[8] = 1;
    assert!(Client::new(&catalogue).unwrap_err().to_string().contains("older fireteam"));
}
