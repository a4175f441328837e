//! Checks a scene against its level, for what loads but will not play as it was meant to.

use std::cell::OnceCell;

use fireteam::nav::{BakeDef, BodyDef, Goal, Island, Navigation, PathStatus, Pathfinder, Traveller};
use fireteam::{Ai, AiDef, Cast, Value};
use fireteam_kdl::Report;
use glam::Vec3;

use super::{MAX_COORDINATE, Scene, timeline};
use crate::Character;
use crate::order::{Change, Order};
use crate::props::Prop;

/// Floor that is cut off gets a warning from this many square metres. Less would warn of every ledge.
const MIN_ROOM_AREA: f32 = 6.0;
/// How many of one body's narrow gaps are named.
const MAX_GAPS: usize = 5;
/// Narrow gaps within this many metres of each other are named as one. More might merge two doorways.
const SAME_GAP_DISTANCE: f32 = 2.0;
/// A character who can reach less than this share of the largest floor is on an island. More would warn of levels that are
/// split on purpose.
const ISLAND_SHARE: f32 = 0.1;
/// The cast for the floor under a character starts this many metres above its feet, in case they are sunk into it.
const LANDING_CAST_HEIGHT: f32 = 0.5;

fn at(point: impl Into<[f32; 3]>) -> String {
    let [x, y, z] = point.into().map(|part| format!("{part:.1}").replace("-0.0", "0.0"));
    format!("{x} {y} {z}")
}

/// A character who walks, and has somewhere to stand.
struct Walker<'a> {
    character: &'a Character,
    traveller: Traveller,
    feet: Vec3,
    /// The index of the [`Floor`] for its size.
    floor: usize,
}

/// The floor as one size of body finds it.
struct Floor<'a> {
    scene: &'a Scene,
    navigation: &'a Navigation,
    radius: f32,
    height: f32,
    /// The navigation with the obstacles and links that the timeline never opens.
    obstructed: &'a Navigation,
    islands: Vec<Island>,
    /// The navigation for a body a third as wide, which shows what only narrowness closes.
    thin: OnceCell<Option<Navigation>>,
}

impl Floor<'_> {
    fn reaches(&self, traveller: &Traveller, from: Vec3, to: impl Into<[f32; 3]>) -> bool {
        self.navigation.is_reachable(traveller, from, to) == Ok(true)
    }

    /// Where a thinner body would get through, on the way to a place that this one cannot reach.
    fn gap(&self, traveller: &Traveller, from: Vec3, to: Vec3) -> Option<Vec3> {
        let Self { radius, height, .. } = *self;
        let def = BakeDef::new([BodyDef::new("thin", radius / 3.0, height).cell(0.3 * radius)]);
        let thin = self.thin.get_or_init(|| Navigation::bake(&self.scene.mesh, &def).ok());
        let mut pathfinder = Pathfinder::new();
        let path = pathfinder.find(thin.as_ref()?, &Traveller::default(), from, &Goal::point(to)).ok()?;
        let segments = path.points.windows(2).map(|segment| [0, 1].map(|end| Vec3::from(segment[end].position)));
        let mut steps = segments.flat_map(|[from, to]| {
            let count = (from.distance(to) / radius) as u32 + 1;
            (0..=count).map(move |step| from.lerp(to, step as f32 / count as f32))
        });
        let is_beyond = |step: &Vec3| self.reaches(traveller, to, *step) || !self.reaches(traveller, from, *step);
        steps.find(is_beyond)
    }

    /// Why there is no way to a place, if there is none.
    fn fault(&self, traveller: &Traveller, from: Vec3, to: Vec3) -> Option<String> {
        if self.obstructed.is_reachable(traveller, from, to) == Ok(true) {
            return None;
        }
        Some(match self.navigation.nearest_point(traveller, to) {
            _ if self.reaches(traveller, from, to) => {
                "an obstacle or a link that is never opened is in the way".to_owned()
            }
            _ if self.scene.is_enclosed(to + Vec3::Y * self.height / 2.0) => "it is inside a solid".to_owned(),
            Ok(Some(_)) => match self.gap(traveller, from, to) {
                Some(gap) => format!("the gap near {} is too narrow for a radius of {} m", at(gap), self.radius),
                None => "no floor or link joins the two".to_owned(),
            },
            _ => "there is nowhere to stand there".to_owned(),
        })
    }

    fn island(&self, traveller: &Traveller, feet: Vec3) -> Option<String> {
        let own = self.islands.iter().filter(|island| self.reaches(traveller, feet, island.point));
        let area = own.map(|island| island.area).sum::<f32>();
        let largest = self.islands.first()?;
        (area < ISLAND_SHARE * largest.area).then(|| {
            format!(
                "is on an island of {area:.0} m², cut off from the {:.0} m² round {}",
                largest.area,
                at(largest.point)
            )
        })
    }

    fn narrow_gaps(&self, traveller: &Traveller, feet: Vec3) -> Vec<String> {
        let rooms = self
            .islands
            .iter()
            .filter(|island| island.area >= MIN_ROOM_AREA && !self.reaches(traveller, feet, island.point));
        let mut gaps: Vec<(Vec3, f32)> = Vec::new();
        for (gap, area) in rooms.filter_map(|room| Some((self.gap(traveller, feet, room.point.into())?, room.area))) {
            match gaps.iter_mut().find(|(known, _)| known.distance(gap) < SAME_GAP_DISTANCE) {
                Some((_, beyond)) => *beyond += area,
                None => gaps.push((gap, area)),
            }
        }
        let line = |(gap, area): (Vec3, f32)| {
            format!("is too wide for the gap near {}, which leads to {area:.0} m² of floor", at(gap))
        };
        gaps.into_iter().take(MAX_GAPS).map(line).collect()
    }
}

impl Scene {
    /// What is likely to be a mistake, though the scene runs: someone in a wall or on an island, a place that cannot be
    /// reached, a doorway that is too narrow. Each starts with its file and line. It may take as long as baking did.
    pub fn warnings(&self) -> Vec<String> {
        let start = &self.timeline[..self.timeline.partition_point(|line| line.time <= 0.0)];
        let (mut ai, characters) = timeline::dry_run(start, &self.spawns, &self.library, &Report::default());
        if let Some(navigation) = &self.navigation {
            _ = ai.set_navigation(navigation.clone());
        }
        let obstructed = self.obstructed();
        let report = self.navigation().map(Navigation::report);
        let mut warnings = report.iter().flat_map(|report| report.warnings.clone()).collect::<Vec<_>>();
        // Where solids are replaced, the way to a place depends on when it is taken.
        let is_rebuilt = self.timeline.iter().any(|line| matches!(line.order, Order::Replace(..)));
        let mut floors = Vec::<Floor<'_>>::new();
        let mut walkers = Vec::new();
        for (index, character) in characters.iter().enumerate().filter(|_| self.battle.is_none()) {
            let mut warn =
                |fault: String| warnings.push(format!("{}: `{}` {fault}", self.spawns[index].place, character.name));
            let Character { radius, height, .. } = *character;
            let navigation = self.navigation().zip(report.as_ref()).filter(|_| !is_rebuilt);
            if self.deck_under(character.position.into(), 0.0).is_some() || !character.is_in_play() {
                continue;
            }
            if self.is_in_wall(character, character.position) {
                warn(format!("starts inside a wall, at {}", at(character.position)));
            } else if let Some((navigation, _)) = navigation.filter(|_| character.flies) {
                if let Some(fault) = self.fault_in_spline(character, &ai, navigation) {
                    warn(fault);
                }
            } else if let Some(((navigation, report), traveller)) = navigation.zip(ai.traveller(character.actor).ok()) {
                let known = floors.iter().position(|floor| floor.radius == radius && floor.height == height);
                let body = report.bodies.iter().find(|body| traveller.body_name() == Some(&body.name));
                if known.is_none() {
                    floors.push(Floor {
                        scene: self,
                        navigation,
                        obstructed: obstructed.as_ref().unwrap_or(navigation),
                        radius,
                        height,
                        islands: body.map_or(Vec::new(), |body| body.islands.clone()),
                        thin: OnceCell::new(),
                    });
                }
                let floor_index = known.unwrap_or(floors.len() - 1);
                let feet = self.landing(character.position.into());
                let floor = &floors[floor_index];
                if !floor.reaches(&traveller, feet, feet) {
                    warn(format!("has nowhere to stand at {}", at(character.position)));
                    continue;
                }
                if let Some(fault) = floor.island(&traveller, feet) {
                    warn(fault);
                }
                for (what, to) in destinations(&self.timeline, index) {
                    if let Some(why) = floor.fault(&traveller, feet, to) {
                        warn(format!("cannot reach its {what} at {}: {why}", at(to)));
                    }
                }
                if known.is_none() {
                    floor.narrow_gaps(&traveller, feet).into_iter().for_each(warn);
                }
                walkers.push(Walker { character, traveller, feet, floor: floor_index });
            }
        }
        for (place, width) in &self.doorways {
            let stuck = walkers.iter().map(|walker| walker.character).find(|character| 2.0 * character.radius > *width);
            warnings.extend(stuck.map(|character| {
                format!("{place}: this door is {width:.2} m wide, which is too narrow for `{}`", character.name)
            }));
        }
        for (prop, place) in self.props.iter().zip(&self.prop_places).filter(|_| !walkers.is_empty()) {
            if let Prop::Pickup(pickup) = prop
                && !walkers.iter().any(|walker| {
                    floors[walker.floor].obstructed.is_reachable(&walker.traveller, walker.feet, pickup.at) == Ok(true)
                })
            {
                warnings.push(format!("{place}: nobody can reach this pickup"));
            }
        }
        for line in self.timeline.iter().filter(|line| line.route_of.is_none()) {
            if line.time > self.seconds {
                warnings.push(format!("{}: this is at {} s, after the scene has ended", line.place, line.time));
            } else if let Order::Places(name, points) = &line.order
                && name == "respawn"
            {
                let has_no_floor = |point: &&[f32; 3]| {
                    let feet = self.landing((**point).into());
                    walkers.iter().any(|walker| {
                        self.is_in_wall(walker.character, **point)
                            || !floors[walker.floor].reaches(&walker.traveller, feet, feet)
                    })
                };
                let warning = |point: &[f32; 3]| {
                    format!("{}: there is nowhere to stand at the respawn place {}", line.place, at(*point))
                };
                warnings.extend(points.iter().filter(has_no_floor).map(warning));
            }
        }
        warnings
    }

    /// The navigation as it starts, but with all open that ever will be.
    fn obstructed(&self) -> Option<Navigation> {
        let mut ai = Ai::new(self.library.clone(), AiDef::default());
        let mut nav_objects = self.nav_objects.clone();
        ai.set_navigation(self.navigation.clone()?).ok()?;
        for line in &self.timeline {
            if matches!(line.order, Order::SetOpen(_, opens) if opens || line.time <= 0.0) {
                line.order.carry_out(&mut ai, &mut [], &mut nav_objects).ok()?;
            }
        }
        let navigation = ai.navigation_mut().ok()?;
        navigation.update(usize::MAX);
        Some(navigation.clone())
    }

    /// Where one who starts in the air comes down.
    fn landing(&self, feet: Vec3) -> Vec3 {
        let from = feet + Vec3::Y * LANDING_CAST_HEIGHT;
        let depth = self.mesh.bounds().map_or(0.0, |(min, _)| from.y - min[1] + 1.0);
        self.level
            .cast(&Cast::ray(from, from - Vec3::Y * depth))
            .map_or(feet, |hit| from - Vec3::Y * depth * hit.fraction)
    }

    fn is_in_wall(&self, character: &Character, position: [f32; 3]) -> bool {
        let middle = Vec3::from(position) + character.up * if character.flies { 0.0 } else { character.height / 2.0 };
        self.level.blocks(&Cast::sphere(middle, middle, character.radius / 2.0)) || self.is_enclosed(middle)
    }

    /// Whether a point is inside a solid: every ray from it, sideways or up, hits a back face.
    fn is_enclosed(&self, point: Vec3) -> bool {
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y].into_iter().all(|direction| {
            let hit = self.level.cast(&Cast::ray(point, point + direction * MAX_COORDINATE));
            let corners = hit.and_then(|hit| self.mesh.triangles().nth(hit.triangle? as usize));
            corners
                .map(|corners| corners.map(Vec3::from))
                .is_some_and(|[a, b, c]| (b - a).cross(c - a).dot(direction) > 0.0)
        })
    }

    fn fault_in_spline(&self, flyer: &Character, ai: &Ai, navigation: &Navigation) -> Option<String> {
        let spline = Vec::from_iter(ai.patrol(flyer.actor).ok()?);
        let mut segments = spline.iter().zip(spline.iter().cycle().skip(1));
        let mut pathfinder = Pathfinder::new();
        if let Some((point, _)) =
            segments.find(|(from, to)| self.level.blocks(&Cast::sphere(**from, **to, flyer.radius)))
        {
            return Some(format!("has a patrol that meets the level near {}", at(*point)));
        }
        // A flyer follows a clear spline whether or not that is in an airspace, but it has to get there first.
        let can_join = |point: &[f32; 3]| {
            let path = pathfinder.fly(
                navigation,
                &Traveller::default().flight_radius(flyer.radius * 4.0 / 3.0),
                flyer.position,
                *point,
            );
            path.is_ok_and(|path| path.status == PathStatus::Found)
                || !self.level.blocks(&Cast::sphere(flyer.position, *point, flyer.radius))
        };
        let first = spline.first().filter(|_| !spline.iter().step_by(4).any(can_join))?;
        Some(format!("cannot fly to its patrol near {}: see to the airspaces", at(*first)))
    }
}

/// The places that the scene sends a character to before it moves it itself, and what each is.
fn destinations(orders: &[crate::order::Scheduled], character: usize) -> Vec<(&'static str, Vec3)> {
    let of = |order: &Order| match order {
        Order::Change(who, Change::Patrol(points)) if *who == character => {
            points.iter().map(|point| ("patrol point", Vec3::from(*point))).collect()
        }
        Order::Change(who, Change::Set(key, Value::Position(Some(point)))) if *who == character && key == "goal" => {
            vec![("goal", Vec3::from(*point))]
        }
        _ => Vec::new(),
    };
    let is_moved =
        |order: &Order| matches!(order, Order::Change(who, Change::Teleport(_) | Change::Push(_)) if *who == character);
    orders.iter().take_while(|line| !is_moved(&line.order)).flat_map(|line| of(&line.order)).collect()
}
