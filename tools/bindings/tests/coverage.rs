//! Each of the library's calls, events and choices has a C form.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use heck::ToSnakeCase;
use syn::{ImplItem, Item, Type, Visibility};

/// The types whose every call is in the table. There, a value of each goes by the type's name.
const TYPES: [&str; 15] = [
    "Ai",
    "Battle",
    "Chunk",
    "Client",
    "Level",
    "Library",
    "Mesh",
    "Navigation",
    "Pacer",
    "Pathfinder",
    "Recording",
    "Server",
    "Trace",
    "Traveller",
    "Voxels",
];

/// The calls that are left out, each with why.
const LEFT_OUT: &[(&str, &str)] = &[
    ("Ai::explain_with_names", "it calls back, and `explain` uses entity ids"),
    ("Ai::navigation", "an AI's handle stands for its navigation"),
    ("Battle::last_heat_map", "`heat_map` gives one for any unit"),
    ("Battle::legal_actions", "`legal_actions_from` takes the unit's own tile too"),
    ("Battle::report", "a step has the same details, typed"),
    ("Library::schema", "it is for editors, which have the language server"),
    ("Mesh::source_files", "it is for the program's watching of files"),
    ("Mesh::transformed", "it calls back"),
    ("Navigation::bake", "every bake can be cancelled"),
    ("Navigation::bake_with_progress", "every bake can be cancelled"),
    ("Navigation::space", "the game chose it"),
    ("Recording::events", "it is for the program that reads recordings"),
    ("Recording::name", "it is for the program that reads recordings"),
    ("Recording::start", "it is for the program that reads recordings"),
    ("Recording::tick_rate", "it is for the program that reads recordings"),
    ("Trace::from_bytes", "it is for the program that shows traces"),
    ("Trace::names", "it is for the program that shows traces"),
    ("Trace::span", "it is for the program that shows traces"),
    ("Trace::whole_pieces", "it is for the program that shows traces"),
    ("Trace::capture_battle", "a battle's recording is replayed into a trace"),
    ("Trace::prepare", "`keep_candidates` does that"),
    ("Voxels::load", "`from_bytes` reads the same files"),
    ("Voxels::size", "the game chose it"),
];

fn sources(folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let texts = paths.flat_map(|path| match path.extension() {
        None if path.is_dir() => sources(&path),
        Some(extension) if extension == "rs" => vec![fs::read_to_string(path).unwrap()],
        _ => Vec::new(),
    });
    texts.collect()
}

fn library() -> Vec<Item> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/fireteam/src");
    sources(&folder).iter().flat_map(|text| syn::parse_file(text).unwrap().items).collect()
}

/// The table's source, with no spaces before a dot.
fn table() -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/fireteam-c/src/calls");
    Vec::from_iter(sources(&folder).concat().split_whitespace()).join(" ").replace(" .", ".")
}

fn header() -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/fireteam-c/include/fireteam.h"))
        .unwrap()
}

#[test]
fn each_call_has_a_c_form() {
    let (table, mut missing, mut count) = (table(), BTreeSet::new(), 0);
    for item in library() {
        let Item::Impl(block) = item else { continue };
        let Type::Path(path) = &*block.self_ty else { continue };
        let Some(owner) = TYPES.into_iter().find(|name| path.path.is_ident(name)) else { continue };
        for item in &block.items {
            if let ImplItem::Fn(call) = item
                && matches!(call.vis, Visibility::Public(_))
            {
                let name = &call.sig.ident;
                count += 1;
                let forms = [
                    format!("{}.{name}(", owner.to_snake_case()),
                    format!("{owner}::{name}("),
                    format!("{owner}::{name})"),
                ];
                if !forms.iter().any(|form| table.contains(form)) {
                    missing.insert(format!("{owner}::{name}"));
                }
            }
        }
    }
    assert!(count > 250, "only {count} calls were found");
    assert_eq!(missing, LEFT_OUT.iter().map(|(name, _)| name.to_string()).collect());
}

#[test]
fn each_event_has_a_struct_with_all_its_fields() {
    let is_table = |item: &&Item| matches!(item, Item::Macro(call) if call.mac.path.is_ident("events"));
    let (library, header) = (library(), header());
    let Some(Item::Macro(events)) = library.iter().find(is_table) else { panic!("the table of events is gone") };
    let mut count = 0;
    let rows = |rows: syn::parse::ParseStream| {
        while !rows.is_empty() {
            let variant: syn::Variant = match rows.fork().parse::<syn::Variant>() {
                Ok(_) => rows.parse()?,
                // One that holds a single value gives that a name.
                Err(_) => {
                    rows.call(syn::Attribute::parse_outer)?;
                    let name: syn::Ident = rows.parse()?;
                    rows.step(|cursor| Ok(((), cursor.token_tree().unwrap().1)))?;
                    syn::parse_str(&name.to_string())?
                }
            };
            let _: (syn::Token![=>], syn::Expr, syn::Token![;]) = (rows.parse()?, rows.parse()?, rows.parse()?);
            let name = variant.ident.to_string();
            assert!(header.contains(&format!("ft_event_{}(", name.to_snake_case())), "`{name}` has no call");
            let (_, fields) = header.split_once(&format!("struct Ft{name}Event {{")).unwrap();
            for field in variant.fields.iter().filter_map(|field| field.ident.as_ref()) {
                assert!(fields.split('}').next().unwrap().contains(&format!("{field};")), "`{name}` lacks `{field}`");
            }
            count += 1;
        }
        Ok(())
    };
    events.mac.parse_body_with(rows).unwrap();
    assert!(count > 30, "only {count} events were found");
}

#[test]
fn each_enum_in_the_header_has_all_the_librarys_variants() {
    let (header, mut count) = (header(), 0);
    for item in library() {
        if let Item::Enum(own) = item
            && matches!(own.vis, Visibility::Public(_))
            && let Some(name) = [format!("Ft{}", own.ident), format!("Ft{}Kind", own.ident)]
                .into_iter()
                .find(|name| header.contains(&format!("enum {name}\n")))
        {
            for variant in &own.variants {
                let constant = heck::AsShoutySnakeCase(format!("{name}{}", variant.ident));
                let is_flattened = matches!(
                    &*format!("{}::{}", own.ident, variant.ident),
                    "Step::Waiting" | "Shape::Points" | "Shape::Ray"
                );
                assert!(is_flattened || header.contains(&format!("{constant} = ")), "the header lacks {constant}");
                count += 1;
            }
        }
    }
    assert!(count > 80, "only {count} variants were found");
}
