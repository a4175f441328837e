//! The life of a contact, and the ways that a sound takes, with no brain and no step.

use super::def::{DamageDef, Filter, HearingDef};
use super::earshot::Earshot;
use super::sight::Check;
use super::*;
use crate::base::attribute::{ANY, AttributeDef, AttributeValues, Operand, Slot};
use crate::base::rng::Rng;
use crate::host::testing::TestWorld;
use crate::host::{EventKind, Sense};

/// Sees 20 m ahead, remembers two contacts for 5 s, and takes 1 s to notice someone at the edge of its sight.
fn senses() -> (SenseDef, AttributeValues) {
    let filter = Filter { relations: [true, false, false], needs: 0, ignores: 0, presumes: 0 };
    let attribute = |value| AttributeDef { name: "".into(), base: Operand::number(value), range: ANY };
    let values = AttributeValues::new(&[20.0, 90.0, 1.0, 5.0, 0.0, 1.0].map(attribute));
    let sight = SightDef {
        radius: Slot(0),
        lose_radius: Slot(0),
        half_angle: Slot(1),
        build_up: Slot(2),
        alerted: Slot(5),
        alert_time: 0.0,
        faintest: 0.05,
        curves: Vec::new(),
        rate: 10.0,
        follows_aim: false,
        layers: 1,
        points: BodyPoint::USUAL.to_vec(),
        filter,
    };
    let def = SenseDef {
        eye: 1.6,
        body_height: 1.8,
        sight: Some(sight),
        hearing: Some(HearingDef { radius: Slot(0), passes_walls: false, gain: None, blur: Slot(4), filter }),
        damage: Some(DamageDef { witnesses: false, filter }),
        share: None,
        duration: Slot(3),
        reaction: Slot(4),
        fade_delay: 0.0,
        fade: None,
        thresholds: Vec::new(),
        dominant: Sense::Sight,
        capacity: 2,
    };
    (def, values)
}

/// The observer at the origin, facing -Z, and an enemy at each of these points.
fn world(enemies: &[[f32; 3]]) -> TestWorld {
    let mut world = TestWorld::default();
    world.add(0, [0.0; 3]);
    for at in enemies {
        world.add(1, *at);
    }
    world
}

/// Whom a look would cast to.
fn checks(memory: &Memory, senses: &Senses<'_>, view: &View<'_>) -> Vec<Check> {
    let mut checks = Vec::new();
    memory.look(senses.def.sight.as_ref().unwrap(), Vec3::NEG_Z, view.world.grid.unwrap(), senses, view, &mut checks);
    checks
}

#[test]
fn a_look_checks_only_those_in_range_and_in_the_cone() {
    let (def, numbers) = senses();
    let senses = Senses { def: &def, numbers: &numbers, target: None };
    let mut world = world(&[[0.0, 0.0, -19.0], [0.0, 0.0, -21.0], [0.0, 0.0, 3.0], [9.0, 0.0, -1.0]]);
    let mut slots = world.view(0, |view| {
        Vec::from_iter(checks(&Memory::new(&def), &senses, view).iter().map(|check| check.other.index))
    });
    slots.sort_unstable();
    assert_eq!(slots, [1, 4]);
}

#[test]
fn awareness_builds_up_to_twice_as_fast_when_close() {
    let (def, numbers) = senses();
    let senses = Senses { def: &def, numbers: &numbers, target: None };
    let looks_to_notice = |distance: f32| {
        let mut world = world(&[[0.0, 0.0, -distance]]);
        let mut memory = Memory::new(&def);
        (1..30).find(|_| {
            world.tick = world.tick.plus(6);
            world.view(0, |view| {
                let mut checks = checks(&memory, &senses, view);
                checks[0].sight = Sight::Visible;
                let eye = awareness::Eye { position: Vec3::Y * 1.6, gaze: Vec3::NEG_Z };
                memory.see(def.sight.as_ref().unwrap(), &checks, eye, &Clarity::default(), &senses, view);
            });
            memory.contacts().count() == 1
        })
    };
    assert_eq!([19.9, 10.0, 1.0].map(looks_to_notice), [10, 7, 6].map(Some));
}

#[test]
fn a_full_memory_drops_the_furthest_for_one_who_is_clearly_nearer_but_never_the_target() {
    let (def, numbers) = senses();
    let mut world = world(&[[10.0, 0.0, 0.0], [8.0, 0.0, 0.0], [9.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    for (target, kept) in [(None, [2, 4]), (Some(world.bodies[1].id), [1, 4])] {
        let senses = Senses { def: &def, numbers: &numbers, target };
        let mut memory = Memory::new(&def);
        world.view(0, |view| {
            for body in &view.world.bodies[1..] {
                memory.hear(body.position, 1.0, Some(body), &senses, view);
            }
        });
        assert_eq!(Vec::from_iter(memory.contacts().map(|record| record.actor.index)), kept);
        assert_eq!(memory.validate(5), Ok(()));
    }
}

#[test]
fn a_contact_is_forgotten_on_the_tick_that_is_due_and_no_sooner() {
    let (def, numbers) = senses();
    let senses = Senses { def: &def, numbers: &numbers, target: None };
    let mut world = world(&[[5.0, 0.0, 0.0]]);
    let mut memory = Memory::new(&def);
    let due = world.view(0, |view| {
        memory.learn(&view.world.bodies[1], Vec3::X, Sense::Damage, 1.0, &senses, view);
        memory.due(&senses, view)
    });
    assert_eq!(due.since(world.tick), 300);
    for (early, left) in [(1, 1), (0, 0)] {
        world.tick.0 = due.0 - early;
        world.view(0, |view| memory.upkeep(&senses, view));
        assert_eq!(memory.contacts().count(), left);
    }
    let kinds = Vec::from_iter(world.events.iter().map(|event| &event.kind));
    assert!(matches!(kinds[..], [EventKind::Noticed { .. }, EventKind::Forgot { .. }]), "{kinds:?}");
}

#[test]
fn no_bend_makes_a_sound_travel_further_than_its_range() {
    let mut rng = Rng::for_test();
    let mut bends = 0;
    for _ in 0..200 {
        let [ear, source] = [(); 2].map(|()| Vec3::new(rng.unit(), 0.0, rng.unit()) * 10.0);
        let earshot = Earshot::new(ear, source, ear.distance(source), 12.0);
        for (bend, _) in earshot.bends() {
            assert!(bend.distance(ear) + bend.distance(earshot.source) <= 12.1);
            bends += 1;
        }
    }
    assert!(bends > 500, "{bends}");
}
