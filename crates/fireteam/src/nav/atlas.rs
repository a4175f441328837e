//! The navigation as each kind of agent finds it.

use super::traveller::{REACH, Rules};
use super::{Air, DeviceId, Ground, Moves, Navigation, Traveller};
use crate::host::Shape;
use crate::id::Name;

/// Each definition's rules, if it moves.
#[derive(Debug)]
pub(crate) struct Atlas(Vec<Option<Rules>>);

impl Navigation {
    /// The smallest of its bodies that a shape fits in. With none that it does, the largest is the least wrong.
    fn body_for(&self, shape: Shape) -> Option<usize> {
        (0..self.def.bodies.len()).min_by_key(|at| {
            let body = &self.def.bodies[*at];
            let (fits, bulk) =
                (body.radius >= shape.radius && body.height >= shape.height, (body.radius * body.height).to_bits());
            (!fits, if fits { bulk } else { !bulk })
        })
    }

    /// One who finds the same ways as an agent of this shape, moves and costs.
    pub(crate) fn traveller(&self, shape: Shape, moves: Moves, costs: &[(Name, f32)]) -> Option<Traveller> {
        let traveller = Traveller::default().body(&self.def.bodies[self.body_for(shape)?].name).moves(moves);
        let costs = costs.iter().filter(|(name, _)| self.def.areas.iter().any(|area| *name == *area.name));
        Some(costs.fold(traveller, |traveller, (name, cost)| traveller.cost(name, *cost)))
    }
}

impl Atlas {
    /// A definition may have costs for areas that this level lacks.
    pub(crate) fn new<'a>(
        navigation: &Navigation,
        profiles: impl Iterator<Item = Option<(Shape, Moves, &'a [(Name, f32)])>>,
    ) -> Self {
        let def = &navigation.def;
        let rules = |(shape, moves, costs): (Shape, Moves, &[(Name, f32)])| {
            let mut rules = Rules::any(navigation.body_for(shape).unwrap_or(0), def);
            (rules.moves, rules.size) = (moves, (shape.radius, shape.height));
            for (name, cost) in costs {
                def.areas
                    .iter()
                    .position(|area| *name == *area.name)
                    .into_iter()
                    .for_each(|at| rules.costs[at + 1] = *cost);
            }
            rules
        };
        Self(profiles.map(|profile| profile.filter(|_| !def.bodies.is_empty()).map(rules)).collect())
    }
}

/// The navigation and its atlas, if there are any.
#[derive(Clone, Copy)]
pub(crate) struct Maps<'a>(pub(crate) Option<(&'a Navigation, &'a Atlas)>);

impl<'a> Maps<'a> {
    pub(crate) fn air(&self) -> Option<Air<'a>> {
        Air::new(self.0?.0)
    }

    /// Lends `work` the ground for a definition, perhaps with other moves than its own.
    #[inline]
    pub(crate) fn with_ground<T>(
        &self,
        def: u16,
        moves: Option<Moves>,
        work: impl FnOnce(Option<&Ground<'_>>) -> T,
    ) -> T {
        self.with_ground_but(def, moves, None, work)
    }

    /// The same, as if a door or a lift were not there.
    #[inline]
    pub(crate) fn with_ground_but<T>(
        &self,
        def: u16,
        moves: Option<Moves>,
        shunned: Option<DeviceId>,
        work: impl FnOnce(Option<&Ground<'_>>) -> T,
    ) -> T {
        let changed;
        let rules = match (self.0.and_then(|(_, atlas)| atlas.0[usize::from(def)].as_ref()), moves) {
            (Some(rules), moves) if moves.is_some() || shunned.is_some() => {
                changed = Rules { moves: moves.unwrap_or(rules.moves), shunned, ..rules.clone() };
                Some(&changed)
            }
            (rules, _) => rules,
        };
        work(self.0.zip(rules).map(|((navigation, _), rules)| Ground::new(navigation, rules, REACH)).as_ref())
    }
}
