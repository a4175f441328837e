//! C#'s classes, with a method for each call.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::argument_name;
use crate::layout::can_grow;
use crate::table::{Call, Field, Table, Type};

/// Calls that begin with one of these belong to the `Ai`.
const OF_AI: [&str; 3] = ["actor", "agent", "event"];
/// A query that begins with one of these reads well with no `Get`.
const VERBS: [&str; 12] =
    ["is", "has", "can", "find", "inspect", "explain", "evaluate", "validate", "save", "export", "contains", "cast"];

const INTO_LIST: &str =
    "/// <remarks>This clears and fills your list, and allocates nothing once that has room.</remarks>\n";

/// How a method hands back its call's list.
#[derive(Clone, Copy, PartialEq)]
enum Giving {
    /// As a new array or list.
    New,
    /// In the caller's, which allocates nothing.
    Into,
}

impl Table {
    pub(super) fn csharp_calls(&self) -> String {
        let mut classes = Vec::from_iter(self.calls.iter().map(|call| self.owner(call).0));
        classes.extend(self.objects.iter().map(|object| object.name.clone()));
        classes.sort();
        classes.dedup();
        let written = classes.iter().map(|class| {
            let name = self.type_name(class);
            let head = match self.objects.iter().find(|object| object.name == *class) {
                Some(object) => format!(
                    "{}public sealed unsafe partial class {name} : Handle\n{{\ninternal {name}(ulong handle) : base(handle) {{ }}\n",
                    self.summary(object)
                ),
                None => format!("public static unsafe partial class {name}\n{{\n"),
            };
            let own = self.calls.iter().filter(|call| self.owner(call).0 == *class);
            format!("{head}{}}}\n\n", String::from_iter(own.map(|call| self.members(call))))
        });
        written.chain([self.event_readers()]).collect()
    }

    /// The class that a call belongs to, and the rest of its name.
    fn owner<'a>(&self, call: &'a Call) -> (String, &'a str) {
        let name = &call.label.name;
        let by_object = self.objects.iter().find_map(|object| {
            Some((object.name.clone(), name.strip_prefix(&format!("{}_", object.name.to_snake_case()))?))
        });
        by_object.unwrap_or_else(|| match name.split_once('_').expect("a call's name starts with its owner's") {
            (first, rest) if OF_AI.contains(&first) => ("Ai".to_owned(), rest),
            (first, rest) => (first.to_upper_camel_case(), rest),
        })
    }

    /// Whether the call's first argument is `this`.
    fn has_receiver(&self, call: &Call) -> bool {
        matches!(call.arguments.first(), Some(Field { ty: Type::Object { name, .. }, .. }) if *name == self.owner(call).0)
    }

    fn is_query(&self, call: &Call) -> bool {
        self.has_receiver(call) && !call.is_command() && !matches!(call.result, Some(Type::Object { .. }))
    }

    fn is_property(&self, call: &Call) -> bool {
        self.is_query(call) && call.arguments.len() == 1 && call.result.is_some() && !call.label.is_hidden
    }

    pub(super) fn method_name(&self, call: &Call) -> String {
        let rest = self.owner(call).1;
        let is_verb = VERBS.contains(&rest.split('_').next().unwrap_or(rest));
        match &call.label.alias {
            Some(alias) => alias.clone(),
            None if call.label.name.starts_with("event_") => format!("Read{}", rest.to_upper_camel_case()),
            None if self.is_query(call) && !self.is_property(call) && !is_verb => {
                format!("Get{}", rest.to_upper_camel_case())
            }
            None => rest.to_upper_camel_case(),
        }
    }

    fn members(&self, call: &Call) -> String {
        let (class, rest) = self.owner(call);
        let is_internal = call.label.is_hidden || call.label.name.starts_with("event_");
        let (name, mut summary) =
            (self.method_name(call), if is_internal { String::new() } else { self.summary(&call.label) });
        for Field { label, .. } in &call.arguments {
            summary = summary.replace(&format!("<c>{}</c>", label.name), &format!("<c>{}</c>", argument_name(label)));
        }
        let access = if is_internal { "internal" } else { "public" };
        let result = call.result.as_ref().map_or("void".to_owned(), |ty| self.managed(ty));
        let (parameters, passed) = (self.parameters(call, true), self.passed(call));
        if rest == "create" {
            let (class, plain) = (self.type_name(&class), self.parameters(call, false));
            let body = self.body(call, Giving::New).replace(&format!("new {class}(result)"), "result");
            return format!(
                "\n{summary}{access} {class}({parameters}) : base(Create({passed})) {{ }}\n\nstatic ulong Create({plain})\n{{\n{body}}}\n"
            );
        }
        if self.is_property(call) {
            return format!(
                "\n{summary}{access} {result} {name}\n{{\nget\n{{\n{}}}\n}}\n",
                self.body(call, Giving::New)
            );
        }
        // The method that is written by hand has the name.
        let name = if call.label.is_hidden { format!("{name}Native") } else { name };
        let head = format!("{access} {}", if self.has_receiver(call) { "" } else { "static " });
        let Some(item) = listed(call) else {
            return format!("\n{summary}{head}{result} {name}({parameters})\n{{\n{}}}\n", self.body(call, Giving::New));
        };
        let before = |list: String| if list.is_empty() { list } else { list + ", " };
        let (plain, passed, into) =
            (before(self.parameters(call, false)), before(passed), self.body(call, Giving::Into));
        if *item == Type::number("u8") {
            format!(
                "\n{summary}{head}byte[] {name}({parameters})\n{{\n{}}}\n\
                 \n{summary}/// <returns>How many bytes were written. If they do not fit, it throws and changes nothing.</returns>\n\
                 {head}int {name}({plain}Span<byte> into)\n{{\n{into}}}\n",
                self.body(call, Giving::New)
            )
        } else {
            let list = format!("List<{}>", self.managed(item));
            let remarks = if is_internal { "" } else { INTO_LIST };
            format!(
                "\n{summary}{head}{list} {name}({parameters})\n{{\nvar into = new {list}();\n{name}({passed}into);\nreturn into;\n}}\n\
                 \n{summary}{remarks}\
                 {head}void {name}({plain}{list} into)\n{{\n{into}}}\n"
            )
        }
    }

    /// The arguments that the method takes.
    fn shown<'a>(&self, call: &'a Call) -> Vec<&'a Field> {
        let own = call.arguments.iter().skip(self.has_receiver(call).into());
        own.filter(|argument| !matches!(argument.ty, Type::List(_))).collect()
    }

    fn parameters(&self, call: &Call, has_defaults: bool) -> String {
        let shown = self.shown(call);
        let can_omit = |argument: &&&Field| match &argument.ty {
            Type::Id { is_optional, .. } | Type::Text { is_optional } | Type::Object { is_optional, .. } => {
                *is_optional
            }
            Type::Struct(name) => name.ends_with("Def") || name == "Notice",
            _ => argument.label.name == "layers",
        };
        let needed = shown.len() - if has_defaults { shown.iter().rev().take_while(can_omit).count() } else { 0 };
        let written = shown.iter().enumerate().map(|(at, Field { label, ty })| {
            let default = if label.name == "layers" { " = 1" } else { " = default" };
            format!("{} {}{}", self.managed(ty), argument_name(label), if at < needed { "" } else { default })
        });
        Vec::from_iter(written).join(", ")
    }

    fn passed(&self, call: &Call) -> String {
        Vec::from_iter(self.shown(call).iter().map(|argument| argument_name(&argument.label))).join(", ")
    }

    fn body(&self, call: &Call, giving: Giving) -> String {
        let mut body = Body::default();
        for (at, argument) in call.arguments.iter().enumerate() {
            let name =
                if at == 0 && self.has_receiver(call) { "this".to_owned() } else { argument_name(&argument.label) };
            self.add_argument(&mut body, at, &name, &argument.ty, giving);
        }
        match &call.result {
            Some(Type::Text { is_optional }) => {
                body.fill("byte", false);
                let if_none = if *is_optional { "count == 1 ? null : " } else { "" };
                body.after += &format!("return {if_none}Strings.Get(buffer.Start);\n");
            }
            // It is filled where it lies, since Mono is slow to copy a struct.
            Some(ty @ Type::Struct(name)) if can_grow(name) && self.is_plain(name) => {
                body.before +=
                    &format!("{} result = default;\nresult.Raw.size = (uint)sizeof(Ft{name});\n", self.managed(ty));
                body.passed.push("&result.Raw".to_owned());
                body.after += "return result;\n";
            }
            Some(ty) => {
                let native = self.native(ty);
                body.before += &format!("{native} result = default;\n");
                if matches!(ty, Type::Struct(name) if can_grow(name)) {
                    body.before += &format!("result.size = (uint)sizeof({native});\n");
                }
                body.passed.push("&result".to_owned());
                body.after += &format!("return {};\n", self.to_managed(ty, "result"));
            }
            None => {}
        }
        body.written(&call.label.name)
    }

    fn add_argument(&self, body: &mut Body, at: usize, name: &str, ty: &Type, giving: Giving) {
        let local = format!("{}_", name.trim_start_matches('@'));
        match ty {
            Type::Object { is_optional, .. } => {
                body.passed.push(match (name, is_optional) {
                    ("this", _) => "Number".to_owned(),
                    (_, true) => format!("{name}?.Number ?? 0"),
                    (_, false) => format!("({name} ?? throw new ArgumentNullException(nameof({name}))).Number"),
                });
                body.kept += &format!("GC.KeepAlive({name});\n");
            }
            Type::Text { .. } => body.passed.push(format!("Scratch.Text({at}, {name})")),
            Type::Struct(own) if can_grow(own) => {
                body.before += &format!("{name}.Raw.size = (uint)sizeof(Ft{own});\n");
                body.passed.push(format!("&{name}.Raw"));
            }
            Type::Slice(item) => {
                // Some builds of Mono lack the method that pinning the span itself would call.
                body.pinned +=
                    &format!("fixed ({}* {local} = &MemoryMarshal.GetReference({name}))\n", self.managed(item));
                body.passed.push(format!("({}*){local}, (nuint){name}.Length", self.native(item)));
            }
            Type::List(item) if **item == Type::number("u8") && giving == Giving::Into => {
                body.before += "nuint count;\n";
                body.pinned += "fixed (byte* into_ = into)\n";
                body.passed.push("into_, (nuint)into.Length, &count".to_owned());
                body.after += "return (int)count;\n";
            }
            Type::List(item) if **item == Type::number("u8") => {
                body.fill("byte", false);
                body.after += "return new ReadOnlySpan<byte>(buffer.Start, (int)count).ToArray();\n";
            }
            Type::List(item) => {
                let native = self.native(item);
                body.before += "if (into == null) throw new ArgumentNullException(nameof(into));\n";
                body.fill(&native, matches!(&**item, Type::Struct(name) if can_grow(name)));
                let each = self.to_managed(item, &format!("(({native}*)buffer.Start)[at]"));
                body.after += &format!("into.Clear();\nfor (int at = 0; at < (int)count; at++) into.Add({each});\n");
            }
            Type::Place { ty, .. } => {
                body.before += &format!("{} {local};\n", self.native(ty));
                body.passed.push(format!("&{local}"));
                body.after += &format!("{name} = {};\n", self.to_managed(ty, &local));
            }
            _ => body.passed.push(self.to_native(ty, name)),
        }
    }

    /// Whether a struct has no text, and so is no more than its import.
    pub(super) fn is_plain(&self, name: &str) -> bool {
        !self.struct_named(name).fields.iter().any(|field| matches!(field.ty, Type::Text { .. }))
    }

    /// An `Is` on `AiEvent` for each typed event.
    fn event_readers(&self) -> String {
        let readers = self.calls.iter().filter_map(|call| match &call.result {
            Some(Type::Struct(name)) if name.ends_with("Event") => Some(format!(
                "/// <summary>Whether it is of the kind <c>{kind}</c>, and if so, its details.</summary>\n\
                 public bool Is(out {name} details)\n{{\n\
                 details = Kind == EventKind.{kind} ? Source.{}(index) : default;\nreturn Kind == EventKind.{kind};\n}}\n",
                self.method_name(call),
                kind = name.trim_end_matches("Event")
            )),
            _ => None,
        });
        format!("public readonly partial struct AiEvent\n{{\n{}}}\n", Vec::from_iter(readers).join("\n"))
    }
}

fn listed(call: &Call) -> Option<&Type> {
    call.arguments.iter().find_map(|argument| match &argument.ty {
        Type::List(item) => Some(&**item),
        _ => None,
    })
}

/// The statements of a method.
#[derive(Default)]
struct Body {
    before: String,
    /// `fixed` statements round the call.
    pinned: String,
    passed: Vec<String>,
    /// Whether the call is made again with a larger buffer.
    is_retried: bool,
    after: String,
    /// Keeps objects from their finalizers until the results have been read.
    kept: String,
}

impl Body {
    fn fill(&mut self, item: &str, has_size: bool) {
        self.before += "Scratch buffer = Scratch.Results;\nnuint count = 0;\n";
        let room = if has_size { "SizedRoom" } else { "Room" };
        let cast = if item == "IntPtr" { "(byte**)" } else { "" };
        self.passed.push(format!("{cast}buffer.{room}<{item}>(count), buffer.Capacity<{item}>(), &count"));
        self.is_retried = true;
    }

    fn written(self, name: &str) -> String {
        let call = format!("Native.ft_{name}({})", self.passed.join(", "));
        let call = if self.is_retried {
            format!("while (Native.NeedsRoom({call})) {{ }}\n")
        } else {
            format!("Native.Check({call});\n")
        };
        let call = if self.pinned.is_empty() { call } else { format!("{}{{\n{call}}}\n", self.pinned) };
        match self.after.rsplit_once("return ") {
            Some((first, "result;\n")) => format!("{}{call}{first}{}return result;\n", self.before, self.kept),
            Some((first, value)) => {
                format!("{}{call}{first}var answer = {value}{}return answer;\n", self.before, self.kept)
            }
            None => format!("{}{call}{}{}", self.before, self.after, self.kept),
        }
    }
}
