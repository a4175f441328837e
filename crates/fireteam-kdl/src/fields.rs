//! Reads one node, and complains of whatever in it nobody asked for.

use std::ops::RangeInclusive;

use crate::{Entry, Fact, Node, Report};

/// A node being read. When this is dropped, entries and children that were not asked for become errors.
pub struct Fields<'a> {
    /// The node.
    pub node: &'a Node,
    /// Where errors go.
    pub report: &'a Report,
    next_arg: usize,
    asked: Vec<String>,
    children_taken: bool,
    excused: bool,
}

impl<'a> Fields<'a> {
    /// Starts to read a node.
    pub fn new(node: &'a Node, report: &'a Report) -> Self {
        Self { node, report, next_arg: 0, asked: Vec::new(), children_taken: false, excused: false }
    }

    /// The next argument, if there is one.
    pub fn optional_arg(&mut self) -> Option<&'a Entry> {
        let arg = self.node.args.get(self.next_arg)?;
        self.next_arg += 1;
        Some(arg)
    }

    /// The next argument, or else an error that asks for `what`.
    pub fn arg(&mut self, what: &str) -> Option<&'a Entry> {
        let arg = self.optional_arg();
        if arg.is_none() {
            self.report.error(&self.node.place, format!("`{}` needs {what}", self.node.name));
        }
        arg
    }

    /// The next argument as text, or else an error that asks for `what`.
    pub fn text_arg(&mut self, what: &str) -> Option<&'a str> {
        self.arg(what)?.text(self.report)
    }

    /// The next argument as a number, or else an error that asks for `what`.
    pub fn number_arg(&mut self, what: &str, range: RangeInclusive<f32>) -> Option<f32> {
        self.arg(what)?.number(self.report, range)
    }

    /// The next three arguments as a point, with no coordinate beyond `reach`.
    pub fn point(&mut self, reach: f32) -> Option<[f32; 3]> {
        let [x, y, z] = [(); 3].map(|()| self.number_arg("three numbers: x y z", -reach..=reach));
        Some([x?, y?, z?])
    }

    /// All the arguments that are left.
    pub fn rest(&mut self) -> &'a [Entry] {
        &self.node.args[std::mem::replace(&mut self.next_arg, self.node.args.len())..]
    }

    /// Notes something about a property, if the report is a [survey](Report::survey).
    pub fn note(&self, name: &str, fact: impl FnOnce() -> Fact) {
        if let Some(survey) = &self.report.survey {
            survey.borrow_mut().push((self.node.place.clone(), name.to_owned(), fact()));
        }
    }

    /// Notes the options that a property has.
    pub fn note_options<T>(&self, name: &str, options: &[(&str, T)]) {
        self.note(name, || Fact::Takes(Vec::from_iter(options.iter().map(|(name, _)| format!("`{name}`"))).join(", ")));
    }

    /// A property.
    pub fn prop(&mut self, name: &str) -> Option<&'a Entry> {
        self.note(name, || Fact::Asked);
        self.asked.push(name.to_owned());
        self.node.prop(name)
    }

    /// All the properties, for a node whose names are the user's own.
    pub fn props(&mut self) -> &'a [Entry] {
        self.asked.extend(self.node.props.iter().map(|prop| prop.name.clone()));
        &self.node.props
    }

    /// A property that holds text.
    pub fn text(&mut self, name: &str) -> Option<&'a str> {
        self.note(name, || Fact::Takes("text".into()));
        self.prop(name)?.text(self.report)
    }

    /// A property that holds a switch.
    pub fn flag(&mut self, name: &str) -> Option<bool> {
        self.note(name, || Fact::Takes("a switch".into()));
        self.prop(name)?.flag(self.report)
    }

    /// A property that holds a number.
    pub fn number(&mut self, name: &str, range: RangeInclusive<f32>) -> Option<f32> {
        self.note(name, || Fact::Number(range.clone()));
        self.prop(name)?.number(self.report, range)
    }

    /// A property that holds a whole number.
    pub fn count(&mut self, name: &str, range: RangeInclusive<u32>) -> Option<u32> {
        self.note(name, || Fact::Number(*range.start() as f32..=*range.end() as f32));
        self.prop(name)?.count(self.report, range)
    }

    /// A property that names one of these options.
    pub fn choice<T: Copy>(&mut self, name: &str, options: &[(&str, T)]) -> Option<T> {
        self.note_options(name, options);
        self.prop(name)?.choice(self.report, options)
    }

    /// A [`flag`](Self::flag) with a default.
    pub fn flag_or(&mut self, name: &str, default: bool) -> bool {
        self.note(name, || Fact::default(format_args!("#{default}")));
        self.flag(name).unwrap_or(default)
    }

    /// A [`number`](Self::number) with a default.
    pub fn number_or(&mut self, name: &str, range: RangeInclusive<f32>, default: f32) -> f32 {
        self.note(name, || Fact::default(default));
        self.number(name, range).unwrap_or(default)
    }

    /// A [`count`](Self::count) with a default.
    pub fn count_or(&mut self, name: &str, range: RangeInclusive<u32>, default: u32) -> u32 {
        self.note(name, || Fact::default(default));
        self.count(name, range).unwrap_or(default)
    }

    /// A [`choice`](Self::choice) whose default is the first option.
    pub fn choice_or_first<T: Copy>(&mut self, name: &str, options: &[(&str, T)]) -> T {
        self.note(name, || Fact::default(options[0].0));
        self.choice(name, options).unwrap_or(options[0].1)
    }

    /// All the children, whatever their names.
    pub fn any_children(&mut self) -> &'a [Node] {
        self.children_taken = true;
        &self.node.children
    }

    /// The children that have one of these names. The others are errors, as is a second of those named `once`.
    pub fn children(&mut self, once: &[&str], many: &[&str]) -> Vec<&'a Node> {
        let mut known = Vec::new();
        let mut firsts: Vec<&Node> = Vec::new();
        for child in self.any_children() {
            let name = child.name.as_str();
            if many.contains(&name) {
                known.push(child);
            } else if !once.contains(&name) {
                self.report.unknown(&child.place, "node", name, once.iter().chain(many).copied());
            } else if let Some(first) = firsts.iter().find(|first| first.name == name) {
                self.report.error(&child.place, format!("`{name}` was already given at {}", first.place));
            } else {
                firsts.push(child);
                known.push(child);
            }
        }
        known
    }

    /// Gives up on the node after an error that leaves the rest of it without meaning.
    pub fn excuse(&mut self) {
        self.excused = true;
    }
}

impl Drop for Fields<'_> {
    fn drop(&mut self) {
        if self.excused {
            return;
        }
        let name = &self.node.name;
        if let Some(arg) = self.node.args.get(self.next_arg) {
            self.report.error(&arg.place, format!("`{name}` has no use for the argument {}", arg.value));
        }
        for prop in self.node.props.iter().filter(|prop| !self.asked.contains(&prop.name)) {
            self.report.unknown(&prop.place, "property", &prop.name, self.asked.iter().map(String::as_str));
        }
        if let Some(child) = self.node.children.first().filter(|_| !self.children_taken) {
            self.report.error(&child.place, format!("`{name}` takes no nodes in braces"));
        }
    }
}
