//! Tasks that read an agent's squad, and the odds that it faces.

use crate::base::attribute::NOT_NEGATIVE;
use crate::behavior::{Context, Key, Number, Params, Status, Task};
use crate::host::{Relation, Squad};

fn squad<'a>(cx: &Context<'a>) -> Option<&'a Squad> {
    cx.view.world.squads.get(usize::from(cx.view.me.squad?))
}

pub(super) struct LocateGoal(Key<Option<[f32; 3]>>);

impl Task for LocateGoal {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        Self(params.required("into"))
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let Some(goal) = squad(cx).and_then(|squad| squad.goal) else {
            return Status::Failure("it has no squad with a goal");
        };
        cx.set(self.0, Some(goal.into()));
        Status::Success
    }
}

pub(super) struct JoinAttack;

impl Task for JoinAttack {
    type State = ();

    fn load(_: &mut Params<'_>) -> Self {
        Self
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let enemy = squad(cx)
            .and_then(|squad| cx.contact(squad.enemy?.0))
            .filter(|contact| contact.relation == Relation::Enemy);
        let Some(enemy) = enemy else { return Status::Failure("it knows of no enemy of its squad's") };
        cx.set(Key::TARGET, Some(enemy.actor));
        Status::Success
    }
}

pub(super) struct Count {
    is_of_squad: bool,
    into: Key<f32>,
    within: Number,
}

impl Task for Count {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        let whom = params
            .needed("whom")
            .and_then(|(entry, _)| entry.choice(params.scope.report, &[("enemies", false), ("squad", true)]));
        Self {
            is_of_squad: whom == Some(true),
            into: params.required("into"),
            within: params.number("within", Some(20.0), NOT_NEGATIVE),
        }
    }

    fn update(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        let (view, within) = (&cx.view, cx.number(self.within));
        let count = if self.is_of_squad {
            let members =
                squad(cx).into_iter().flat_map(|squad| &squad.members).filter_map(|member| view.world.living(*member));
            members.filter(|body| body.id != view.me.id && body.position.distance(view.me.position) <= within).count()
        } else {
            let seen =
                cx.agent.memory.contacts().filter(|record| record.relation == Relation::Enemy && record.is_visible());
            seen.filter(|record| record.position.distance(view.me.position) <= within).count()
        };
        cx.set(self.into, count as f32);
        Status::Success
    }
}
