//! The table as Rust in C's types. It is compiled into the library, and the header and C#'s imports are made from it.

use heck::ToSnakeCase;

use crate::layout::{can_grow, is_filler, old_sizes};
use crate::table::{Call, Choice, Field, Struct, Table, Type};

impl Table {
    /// Each id, enum and struct as C has it, and an exported function round each call.
    pub fn exports(&self) -> String {
        let ids = self
            .ids
            .iter()
            .map(|id| format!("{}pub type {} = {};\n", docs(&id.label.docs), id_name(&id.label.name), id.number));
        let choices = self.choices.iter().map(choice);
        let structs = self.structs.iter().map(|own| self.declared(own) + &self.conversions(own));
        ids.chain(choices).chain(structs).chain(self.calls.iter().map(function)).collect()
    }

    /// A Rust array for tests, with a row for each call: its name, what its handles should be, whether it has a pointer that must
    /// not be NULL, and a function that makes it with those handles and with all else made by a `Junk`.
    pub fn junk_calls(&self) -> String {
        let rows = self.calls.iter().map(|call| {
            let objects = call.arguments.iter().filter_map(|argument| match &argument.ty {
                Type::Object { name, .. } => Some(name),
                _ => None,
            });
            let parameters = parameters(call);
            let mut handles = 0..;
            let arguments = Vec::from_iter(parameters.iter().map(|(name, ty)| match ty.as_str() {
                "FtHandle" => format!("handles[{}]", handles.next().unwrap_or(0)),
                _ => format!("junk.make({name:?})"),
            }));
            let needs_pointer = call.result.as_ref().is_some_and(|ty| !is_ignorable(call, ty))
                || call.arguments.iter().any(|argument| match &argument.ty {
                    Type::Struct(name) => can_grow(name),
                    ty => *ty == Type::Text { is_optional: false },
                });
            let (name, objects, arguments) = (&call.label.name, Vec::from_iter(objects), arguments.join(", "));
            format!("({name:?}, &{objects:?}, {needs_pointer}, |handles, junk| unsafe {{ ft_{name}({arguments}) }}),\n")
        });
        format!("[{}]", String::from_iter(rows))
    }

    /// The names of the enums, which the header has although no signature does.
    pub fn enum_names(&self) -> impl Iterator<Item = String> {
        self.choices.iter().map(|choice| format!("Ft{}", choice.label.name))
    }

    fn declared(&self, own: &Struct) -> String {
        let fields = self.laid_out(own).into_iter().map(|Field { mut label, ty }| {
            if let Type::Choice(name) = &ty {
                label.docs.insert(0, format!("An Ft{name}."));
            }
            format!("{}pub {}: {},\n", docs(&label.docs), label.name, raw(&ty))
        });
        let (docs, name) = (docs(&own.label.docs), &own.label.name);
        format!("{docs}#[repr(C)]\n#[derive(Clone, Copy)]\npub struct Ft{name} {{\n{}}}\n", String::from_iter(fields))
    }

    fn conversions(&self, own: &Struct) -> String {
        let (name, path) = (&own.label.name, &own.path);
        let mut text = String::new();
        if can_grow(name) {
            let sizes = old_sizes(name);
            text += &format!("impl Raw for Ft{name} {{ const OLD_SIZES: Option<&[usize]> = Some(&{sizes:?}); }}\n");
        } else {
            text += &format!("impl Raw for Ft{name} {{}}\n");
        }
        if self.is_taken(name) {
            let names = own.fields.iter().map(|field| &field.label.name);
            let fields = String::from_iter(names.map(|name| format!("{name}: FromC::from_c({name:?}, raw.{name})?, ")));
            text += &format!(
                "impl FromC for {path} {{ type Raw = Ft{name}; fn from_c(_: &str, raw: Ft{name}) -> Outcome<Self> {{ Ok(Self {{ {fields} }}) }} }}\n"
            );
        }
        if self.is_given(name) {
            let fields = String::from_iter(self.laid_out(own).iter().map(|field| match &field.label.name {
                name if is_filler(field) => format!("{name}: 0, "),
                name => format!("{name}: self.{name}.to_c(names), "),
            }));
            text += &format!(
                "impl ToC for {path} {{ type Raw = Ft{name}; fn to_c(self, names: Names) -> Ft{name} {{ Ft{name} {{ {fields} }} }} }}\n"
            );
        }
        text
    }
}

fn docs(lines: &[String]) -> String {
    lines.iter().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}

fn id_name(name: &str) -> String {
    format!("Ft{}", name.trim_end_matches("Id"))
}

fn choice(own: &Choice) -> String {
    let variants =
        own.variants.iter().map(|(label, number)| format!("{}{} = {number},\n", docs(&label.docs), label.name));
    format!(
        "{}#[repr(u32)]\npub enum Ft{} {{\n{}}}\n",
        docs(&own.label.docs),
        own.label.name,
        String::from_iter(variants)
    )
}

/// The type that crosses. An enum is a plain number, since C may pass any at all.
fn raw(ty: &Type) -> String {
    match ty {
        Type::Number(number) => number.clone(),
        Type::Flag => "FtFlag".to_owned(),
        Type::Point => "FtVec3".to_owned(),
        Type::MaybePoint => "FtMaybeVec3".to_owned(),
        Type::Id { name, .. } => id_name(name),
        Type::Choice(_) => "u32".to_owned(),
        Type::Text { .. } => "*const c_char".to_owned(),
        Type::Struct(name) => format!("Ft{name}"),
        Type::Object { .. } => "FtHandle".to_owned(),
        Type::Slice(ty) => format!("*const {}", raw(ty)),
        Type::List(ty) | Type::Place { ty, .. } => format!("*mut {}", raw(ty)),
    }
}

/// A command's yes or no is often of no interest.
fn is_ignorable(call: &Call, result: &Type) -> bool {
    *result == Type::Flag && call.is_command()
}

fn count_name(name: &str, item: &Type, is_filled: bool) -> String {
    match (*item == Type::number("u8"), is_filled) {
        (true, true) => "length".to_owned(),
        (false, true) => "count".to_owned(),
        (true, false) => format!("{name}_length"),
        (false, false) => format!("{name}_count"),
    }
}

fn result_name(call: &Call, result: &Type) -> String {
    let name = match result {
        Type::Struct(name) if name.ends_with("Event") => "event".to_owned(),
        Type::Id { name, .. } | Type::Struct(name) | Type::Object { name, .. } => {
            name.trim_end_matches("Id").to_snake_case()
        }
        _ => "result".to_owned(),
    };
    if call.arguments.iter().any(|argument| argument.label.name == name) { "result".to_owned() } else { name }
}

/// The name and the type of each of a call's parameters in C.
fn parameters(call: &Call) -> Vec<(String, String)> {
    let mut all = Vec::new();
    let mut add = |name: &str, ty: &str| all.push((name.to_owned(), ty.to_owned()));
    for Field { label, ty } in &call.arguments {
        match ty {
            Type::Struct(name) if can_grow(name) => add(&label.name, &format!("*const Ft{name}")),
            _ => add(&label.name, &raw(ty)),
        }
        match ty {
            Type::Slice(item) => add(&count_name(&label.name, item, false), "usize"),
            Type::List(item) => {
                add("capacity", "usize");
                add(&count_name(&label.name, item, true), "*mut usize");
            }
            _ => {}
        }
    }
    match &call.result {
        Some(Type::Text { .. }) => {
            add("buffer", "*mut c_char");
            add("capacity", "usize");
            add("length", "*mut usize");
        }
        Some(ty) => add(&result_name(call, ty), &format!("*mut {}", raw(ty))),
        None => {}
    }
    all
}

/// What C's types leave unsaid about a call.
fn notes(call: &Call) -> Vec<String> {
    let arguments = call.arguments.iter().filter_map(|Field { label, ty }| match ty {
        Type::Choice(choice) => Some(format!("`{}` is an Ft{choice}.", label.name)),
        Type::Text { is_optional: true } | Type::Place { is_optional: true, .. } => {
            Some(format!("`{}` may be NULL.", label.name))
        }
        Type::Id { is_optional: true, .. } | Type::Object { is_optional: true, .. } => {
            Some(format!("`{}` may be 0.", label.name))
        }
        _ => None,
    });
    let result = call.result.iter().filter_map(|ty| match ty {
        Type::Choice(choice) => Some(format!("`result` is an Ft{choice}.")),
        Type::Text { is_optional: true } => Some("The text is empty if there is none.".to_owned()),
        _ => is_ignorable(call, ty).then(|| "`result` may be NULL.".to_owned()),
    });
    let notes = Vec::from_iter(arguments.chain(result)).join(" ");
    Vec::from_iter((!notes.is_empty()).then_some(notes))
}

/// The expression that turns an argument's parameters into what the call takes.
fn taken(Field { label, ty }: &Field) -> String {
    let name = &label.name;
    match ty {
        Type::Object { name: kind, is_optional: true, .. } => format!("{name}.get_optional({kind:?})?"),
        Type::Object { name: kind, is_changed: true, .. } => format!("{name}.get_mut({kind:?})?"),
        Type::Object { name: kind, .. } => format!("{name}.get({kind:?})?"),
        Type::Text { is_optional: true } => format!("optional_text({name:?}, {name})?"),
        Type::Text { .. } => format!("text({name:?}, {name})?"),
        Type::Struct(own) if can_grow(own) => format!("take({name:?}, {name})?"),
        Type::Slice(item) => {
            let count = count_name(name, item, false);
            match **item {
                Type::Number(_) => format!("slice({name:?}, {name}, {count})?"),
                Type::Point => format!("slice({name:?}, {name}.cast(), {count})?"),
                _ => format!("take_each({name:?}, {name}, {count})?"),
            }
        }
        Type::List(item) => format!("List::new({name:?}, {name}, capacity, {}, names)?", count_name(name, item, true)),
        Type::Place { is_optional: true, .. } => format!("Place::optional({name:?}, {name}, names)?"),
        Type::Place { .. } => format!("Place::new({name:?}, {name}, names)?"),
        _ => format!("FromC::from_c({name:?}, {name})?"),
    }
}

/// Every argument, and the place for the result, is checked before the call is made. So a refusal changes nothing.
fn function(call: &Call) -> String {
    let objects = Vec::from_iter(call.arguments.iter().filter_map(|argument| match argument.ty {
        Type::Object { is_changed, .. } => Some((argument.label.name.as_str(), is_changed)),
        _ => None,
    }));
    let held = String::from_iter(objects.iter().map(|(name, _)| format!("mut {name}, ")));
    let wanted = String::from_iter(objects.iter().map(|(name, is_changed)| format!("({name}, {is_changed}), ")));
    let mut body = match objects.first() {
        Some((first, _)) => format!("let [{held}] = hold([{wanted}])?; let names = {first}.names();\n"),
        None => "let names = Names::NONE;\n".to_owned(),
    };
    body.extend(call.arguments.iter().map(|argument| format!("let {} = {};\n", argument.label.name, taken(argument))));
    let made = format!(
        "{}({})?",
        call.path,
        Vec::from_iter(call.arguments.iter().map(|argument| argument.label.name.as_str())).join(", ")
    );
    body += &match &call.result {
        None => format!("{made}; Ok(())"),
        Some(Type::Text { is_optional }) => {
            let or_empty = if *is_optional { ".unwrap_or_default()" } else { "" };
            format!("List::new(\"buffer\", buffer.cast(), capacity, length, names)?.fill_text(&{made}{or_empty})")
        }
        Some(ty) => {
            let name = result_name(call, ty);
            match ty {
                Type::Object { .. } => {
                    format!("let place = Place::new({name:?}, {name}, names)?; place.set(create({made})?); Ok(())")
                }
                _ if is_ignorable(call, ty) => format!(
                    "let place = Place::optional({name:?}, {name}, names)?; let value = {made}; if let Some(place) = place {{ place.set(value); }} Ok(())"
                ),
                _ => format!("let place = Place::new({name:?}, {name}, names)?; place.set({made}); Ok(())"),
            }
        }
    };
    let parameters = Vec::from_iter(parameters(call).iter().map(|(name, ty)| format!("{name}: {ty}"))).join(", ");
    format!(
        "{}{}#[unsafe(no_mangle)]\npub unsafe extern \"C\" fn ft_{}({parameters}) -> FtResult {{ guard(|| unsafe {{\n{body}\n}}) }}\n",
        docs(&call.label.docs),
        docs(&notes(call)),
        call.label.name
    )
}
