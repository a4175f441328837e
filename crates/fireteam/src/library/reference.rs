//! Makes `docs/reference.md` from the schema.

use fireteam_kdl::SettingHelp;

const INTRODUCTION: &str = "# Reference

The nodes of a definition, with their settings, as the loader declares them. The linked pages say more. They also have a script's own steps, and
the nodes that only list or declare things, such as `tags`, `needs`, `can`, `action` and an effect's `add`. [Scenes](scenes.md) has the nodes of a scene.

A switch is `#true` or `#false`. A required setting may be given as an argument, in this order. † takes a `$tuning` number too, and in a
brain, a number key. Where the default is blank, there is none, or the meaning gives it.

This page is generated: `FIRETEAM_WRITE=1 cargo test --lib reference` writes it.
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, nodes) in super::schema::parts() {
        page += &format!(
            "\n## {heading}\n\n| Node or setting | Meaning | Takes | Unit | Default |\n|---|---|---|---|---|\n"
        );
        for node in nodes {
            assert!(!node.help.is_empty(), "give `{}` a line of help", node.title);
            page += &format!("| **`{}`** | {} | | | |\n", node.title, node.help);
            for SettingHelp { name, help, takes, is_tunable, unit, default, .. } in &node.settings {
                assert!(!help.is_empty(), "give `{} {name}` a line of help", node.title);
                let mark = if *is_tunable { " †" } else { "" };
                page += &format!("| `{name}` | {help} | {takes}{mark} | {unit} | {default} |\n");
            }
        }
    }
    page
}

#[test]
fn the_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md");
    let page = page();
    if std::env::var_os("FIRETEAM_WRITE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().replace('\r', "") == page, "run this with FIRETEAM_WRITE=1");
}
