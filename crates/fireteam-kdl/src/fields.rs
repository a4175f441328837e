//! Reads one node, and complains of whatever in it nobody asked for.

use std::ops::RangeInclusive;

use crate::{Entry, Fact, Node, Report, Setting};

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

    /// Declares what the node does, in a phrase that starts in lower case.
    pub fn help(&self, help: &str) {
        self.declare("", || Fact::Help(help.to_owned()));
    }

    /// Declares something about a setting. That is kept only while a [schema](Report::schema) is being gathered.
    pub fn declare<'s>(&self, setting: impl Into<Setting<'s>>, fact: impl FnOnce() -> Fact) {
        if let Some(schema) = &self.report.schema {
            schema.borrow_mut().push((self.node.place.clone(), setting.into().name().to_owned(), fact()));
        }
    }

    /// Declares the options that a setting has.
    pub fn declare_options<T>(&self, setting: Setting<'_>, options: &[(&str, T)]) {
        self.declare(setting, || {
            Fact::Takes(Vec::from_iter(options.iter().map(|(name, _)| format!("`{name}`"))).join(", "))
        });
    }

    /// A property.
    pub fn prop<'s>(&mut self, setting: impl Into<Setting<'s>>) -> Option<&'a Entry> {
        let setting = setting.into();
        self.declare(setting, || Fact::Help(setting.help().to_owned()));
        self.declare(setting, || Fact::Unit(setting.unit().to_owned()));
        self.asked.push(setting.name().to_owned());
        self.node.prop(setting.name())
    }

    /// A setting that is given as a property, or else as the next argument. If it is missing, the error says what it is for.
    pub fn required(&mut self, setting: Setting<'_>) -> Option<&'a Entry> {
        self.declare(setting, || Fact::Required);
        if let Some(entry) = self.prop(setting) {
            return Some(entry);
        }
        let mut wanted = format!("its `{}`", setting.name());
        if !setting.help().is_empty() {
            wanted += &format!(": {}", setting.help());
        }
        if !setting.unit().is_empty() {
            wanted += &format!(", in {}", setting.unit());
        }
        self.arg(&wanted)
    }

    /// All the properties, for a node whose names are the user's own.
    pub fn props(&mut self) -> &'a [Entry] {
        self.asked.extend(self.node.props.iter().map(|prop| prop.name.clone()));
        &self.node.props
    }

    /// A property that holds text.
    pub fn text<'s>(&mut self, setting: impl Into<Setting<'s>>) -> Option<&'a str> {
        let setting = setting.into();
        self.declare(setting, || Fact::Takes("text".into()));
        self.prop(setting)?.text(self.report)
    }

    /// A property that holds a switch.
    pub fn flag<'s>(&mut self, setting: impl Into<Setting<'s>>) -> Option<bool> {
        let setting = setting.into();
        self.declare(setting, || Fact::Takes("a switch".into()));
        self.prop(setting)?.flag(self.report)
    }

    /// A property that holds a number.
    pub fn number<'s>(&mut self, setting: impl Into<Setting<'s>>, range: RangeInclusive<f32>) -> Option<f32> {
        let setting = setting.into();
        self.declare(setting, || Fact::Number(range.clone()));
        self.prop(setting)?.quantity(self.report, range, setting.unit())
    }

    /// A property that holds a whole number.
    pub fn count<'s>(&mut self, setting: impl Into<Setting<'s>>, range: RangeInclusive<u32>) -> Option<u32> {
        let setting = setting.into();
        self.declare(setting, || Fact::Number(*range.start() as f32..=*range.end() as f32));
        self.prop(setting)?.count(self.report, range)
    }

    /// A property that names one of these options.
    pub fn choice<'s, T: Copy>(&mut self, setting: impl Into<Setting<'s>>, options: &[(&str, T)]) -> Option<T> {
        let setting = setting.into();
        self.declare_options(setting, options);
        self.prop(setting)?.choice(self.report, options)
    }

    /// A [`flag`](Self::flag) with a default.
    pub fn flag_or<'s>(&mut self, setting: impl Into<Setting<'s>>, default: bool) -> bool {
        let setting = setting.into();
        self.declare(setting, || Fact::default(format_args!("#{default}")));
        self.flag(setting).unwrap_or(default)
    }

    /// A [`number`](Self::number) with a default.
    pub fn number_or<'s>(&mut self, setting: impl Into<Setting<'s>>, range: RangeInclusive<f32>, default: f32) -> f32 {
        let setting = setting.into();
        self.declare(setting, || Fact::default(default));
        self.number(setting, range).unwrap_or(default)
    }

    /// A [`count`](Self::count) with a default.
    pub fn count_or<'s>(&mut self, setting: impl Into<Setting<'s>>, range: RangeInclusive<u32>, default: u32) -> u32 {
        let setting = setting.into();
        self.declare(setting, || Fact::default(default));
        self.count(setting, range).unwrap_or(default)
    }

    /// A [`choice`](Self::choice) whose default is the first option.
    pub fn choice_or_first<'s, T: Copy>(&mut self, setting: impl Into<Setting<'s>>, options: &[(&str, T)]) -> T {
        let setting = setting.into();
        self.declare(setting, || Fact::default(options[0].0));
        self.choice(setting, options).unwrap_or(options[0].1)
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
