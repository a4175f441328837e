//! Says how an agent's last position query came out.

use super::request::{Rejections, Tally};
use super::{QueryDef, QueryState};
use crate::host::{Describer, Past};

pub(crate) fn last_answer(state: &QueryState, queries: &[QueryDef], say: &Describer<'_>) -> Option<Past> {
    let answer = state.answer?;
    let query = &queries[usize::from(answer.query)];
    let Tally { candidates: count, commonest_rejection } = answer.tally;
    let outcome = match (answer.spot, commonest_rejection) {
        (Some((spot, _)), _) if answer.is_recheck => format!("still passed {}", say.point(spot)),
        (Some((spot, score)), _) => format!("picked {}, with a score of {score:.2}", say.point(spot)),
        (None, Some(Rejections { test, count: rejected @ 1.. })) => {
            format!("found nothing: `{}` rejected {rejected} of its {count} candidates", query.rejection(test))
        }
        (None, _) => "had no candidates: its target is not known, or its generators have nothing near".to_owned(),
    };
    Some(Past { tick: answer.time, text: format!("{} {outcome}", query.name) })
}
