//! The types of line that a log has, with the fields that an `expect` can count them by.

pub(super) const LINES: &[(&str, &[&str])] = &[
    ("ability-committed", &["ability"]),
    ("ability-ended", &["ability", "cancelled"]),
    ("ability-refused", &["reason"]),
    ("ability-started", &["ability"]),
    ("acted", &["action"]),
    ("action-aborted", &[]),
    ("action-started", &["action"]),
    ("activated", &[]),
    ("answered", &["query", "spot"]),
    ("blocked", &["by"]),
    ("claimed", &["permit", "device", "ticket"]),
    ("cue", &["kind", "name"]),
    ("damaged", &["by", "amount"]),
    ("declared", &["first", "second"]),
    ("device-arrived", &["device"]),
    ("device-called", &["device", "stop"]),
    ("died", &["by"]),
    ("effect-expired", &["effect"]),
    ("events-dropped", &[]),
    ("fired", &["target", "ability", "projectile"]),
    ("forgot", &["other"]),
    ("healed", &["by", "amount"]),
    ("heard", &["source", "loudness"]),
    ("link-reached", &["kind"]),
    ("lost-sight", &["other"]),
    ("move-ended", &["result", "reason"]),
    ("noticed", &["other", "sense"]),
    ("overflow", &[]),
    ("path-requested", &[]),
    ("picked-up", &[]),
    ("raised", &["event", "to", "who", "amount"]),
    ("reacted", &["action"]),
    ("reaction-chosen", &["action"]),
    ("released", &["permit", "device", "ticket"]),
    ("reload-started", &["ability"]),
    ("reloaded", &["ability"]),
    ("replanned", &["first", "second"]),
    ("requested", &["jump", "team", "spawn"]),
    ("respawned", &[]),
    ("script-finished", &["script"]),
    ("script-started", &["script"]),
    ("script-stopped", &["script", "result", "reason"]),
    ("sighted", &["other"]),
    ("spawn-refused", &[]),
    ("spawned", &["by"]),
    ("state-entered", &["state"]),
    ("state-exited", &["state", "aborted"]),
    ("stimulated", &["kind", "source"]),
    ("suspected", &["other", "threshold"]),
    ("token-returned", &["pool"]),
    ("token-taken", &["pool"]),
    ("transition", &["from", "to", "reason"]),
    ("triggered", &["event"]),
    ("weapon-changed", &["tag"]),
];

#[cfg(test)]
mod tests {
    #[test]
    fn every_event_of_the_library_can_be_counted() {
        let table =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../fireteam/src/host/event.rs")).unwrap();
        for kind in table.split("log(\"").skip(1).filter_map(|rest| rest.split('"').next()) {
            assert!(super::LINES.iter().any(|(known, _)| *known == kind), "{kind}");
        }
    }
}
