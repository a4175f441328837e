//! What the interface has, in no language's terms.

/// The whole interface.
#[derive(Default)]
pub struct Table {
    pub(crate) objects: Vec<Label>,
    pub(crate) ids: Vec<Id>,
    pub(crate) choices: Vec<Choice>,
    pub(crate) structs: Vec<Struct>,
    pub(crate) calls: Vec<Call>,
}

/// The name of anything, with its documentation.
#[derive(Clone, Default)]
pub(crate) struct Label {
    pub(crate) name: String,
    pub(crate) docs: Vec<String>,
    /// Its name in C#, where that is not the usual one.
    pub(crate) alias: Option<String>,
    /// C# keeps it internal.
    pub(crate) is_hidden: bool,
}

/// A number that stands for something inside an object, such as an actor.
pub(crate) struct Id {
    pub(crate) label: Label,
    pub(crate) number: String,
}

/// An enum.
pub(crate) struct Choice {
    pub(crate) label: Label,
    pub(crate) variants: Vec<(Label, u32)>,
    /// Its variants are bits, which combine.
    pub(crate) is_set: bool,
}

pub(crate) struct Struct {
    pub(crate) label: Label,
    /// Its Rust type.
    pub(crate) path: String,
    pub(crate) fields: Vec<Field>,
}

/// A field or an argument.
#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) label: Label,
    pub(crate) ty: Type,
}

pub(crate) struct Call {
    pub(crate) label: Label,
    /// Its Rust function.
    pub(crate) path: String,
    pub(crate) arguments: Vec<Field>,
    pub(crate) result: Option<Type>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Type {
    /// One of Rust's, such as `u32`.
    Number(String),
    Flag,
    Point,
    MaybePoint,
    Id {
        name: String,
        is_optional: bool,
    },
    Choice(String),
    Text {
        is_optional: bool,
    },
    Struct(String),
    Object {
        name: String,
        is_changed: bool,
        is_optional: bool,
    },
    /// The caller's array, to read.
    Slice(Box<Type>),
    /// The caller's array, to fill.
    List(Box<Type>),
    /// The caller's variable, to set.
    Place {
        ty: Box<Type>,
        is_optional: bool,
    },
}

impl Table {
    pub(crate) fn id(&self, name: &str) -> Option<&Id> {
        self.ids.iter().find(|id| id.label.name == name)
    }

    pub(crate) fn struct_named(&self, name: &str) -> &Struct {
        self.structs.iter().find(|own| own.label.name == name).unwrap_or_else(|| panic!("`{name}` is not in the table"))
    }

    /// Whether any call takes this struct.
    pub(crate) fn is_taken(&self, name: &str) -> bool {
        self.calls.iter().flat_map(|call| &call.arguments).any(|argument| match &argument.ty {
            Type::List(_) | Type::Place { .. } => false,
            ty => self.holds(ty, name),
        })
    }

    /// Whether any call gives this struct.
    pub(crate) fn is_given(&self, name: &str) -> bool {
        self.calls.iter().flat_map(Call::outputs).any(|ty| self.holds(ty, name))
    }

    fn holds(&self, ty: &Type, name: &str) -> bool {
        match ty {
            Type::Struct(own) => {
                own == name || self.struct_named(own).fields.iter().any(|field| self.holds(&field.ty, name))
            }
            Type::Slice(ty) | Type::List(ty) | Type::Place { ty, .. } => self.holds(ty, name),
            _ => false,
        }
    }
}

impl Call {
    fn outputs(&self) -> impl Iterator<Item = &Type> {
        let arguments = self.arguments.iter().map(|argument| &argument.ty);
        arguments.filter(|ty| matches!(ty, Type::List(_) | Type::Place { .. })).chain(&self.result)
    }

    /// Whether it changes the object that it is given first.
    pub(crate) fn is_command(&self) -> bool {
        matches!(self.arguments.first(), Some(Field { ty: Type::Object { is_changed: true, .. }, .. }))
    }
}

impl Type {
    pub(crate) fn number(name: &str) -> Self {
        Self::Number(name.to_owned())
    }
}
