//! Reads the table from its Rust source.

use std::error::Error;
use std::path::Path;

use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, FnArg, GenericArgument, Ident, Item, Lit, Meta, PathArguments, ReturnType, Token};

use crate::table::{Call, Choice, Field, Id, Label, Struct, Table, Type};

const NUMBERS: [&str; 8] = ["u8", "i16", "i32", "u32", "u64", "usize", "f32", "f64"];

impl Table {
    /// Reads the modules that this folder's `mod.rs` lists.
    pub fn read(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let parse = |module: &str| -> Result<Vec<Item>, Box<dyn Error>> {
            let file = folder.join(format!("{module}.rs"));
            let parsed = syn::parse_file(&std::fs::read_to_string(&file)?);
            Ok(parsed.map_err(|error| format!("{}: {error}", file.display()))?.items)
        };
        let mut items = Vec::new();
        for item in parse("mod")? {
            if let Item::Mod(module) = item {
                let name = module.ident.to_string();
                items.extend(parse(&name)?.into_iter().map(|item| (format!("crate::calls::{name}"), item)));
            }
        }
        let mut table = Self::default();
        // What a type's name means has to be known before any field is read.
        items.iter().try_for_each(|(_, item)| table.add_names(item))?;
        items.iter().try_for_each(|(module, item)| table.add_rows(module, item))?;
        Ok(table)
    }

    fn add_names(&mut self, item: &Item) -> syn::Result<()> {
        match item {
            Item::Type(alias) if is_public(&alias.vis) => self.objects.push(label(&alias.ident, &alias.attrs)),
            Item::Macro(call) if ["ids", "choices", "kinds"].iter().any(|name| call.mac.path.is_ident(name)) => {
                for item in call.mac.parse_body::<syn::File>()?.items {
                    match item {
                        Item::Type(id) => {
                            self.ids.push(Id { label: label(&id.ident, &id.attrs), number: last(&id.ty).0 });
                        }
                        Item::Enum(own) => self.choices.push(choice(&own)),
                        _ => {}
                    }
                }
            }
            Item::Enum(own) if is_public(&own.vis) => self.choices.push(choice(own)),
            _ => {}
        }
        Ok(())
    }

    fn add_rows(&mut self, module: &str, item: &Item) -> syn::Result<()> {
        match item {
            Item::Struct(own) if is_public(&own.vis) => {
                let lifetime = if own.generics.params.is_empty() { "" } else { "<'_>" };
                let fields = own.fields.iter().map(|field| self.field(field)).collect();
                let path = format!("{module}::{}{lifetime}", own.ident);
                self.structs.push(Struct { label: label(&own.ident, &own.attrs), path, fields });
            }
            Item::Fn(own) if is_public(&own.vis) => {
                let arguments = own.sig.inputs.iter().filter_map(|argument| match argument {
                    FnArg::Typed(syn::PatType { pat, ty, .. }) => match &**pat {
                        syn::Pat::Ident(name) => Some(Field { label: label(&name.ident, &[]), ty: self.ty(ty) }),
                        _ => None,
                    },
                    FnArg::Receiver(_) => None,
                });
                let result = match &own.sig.output {
                    ReturnType::Type(_, outcome) => last(outcome).1.map(|ty| self.ty(ty)),
                    ReturnType::Default => None,
                };
                let (label, path) = (label(&own.sig.ident, &own.attrs), format!("{module}::{}", own.sig.ident));
                self.calls.push(Call { label, path, arguments: arguments.collect(), result });
            }
            Item::Macro(call) if call.mac.path.is_ident("events") => {
                (|rows: ParseStream| self.add_events(module, rows)).parse2(call.mac.tokens.clone())?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Each row is `Variant => call -> Struct { fields }`.
    fn add_events(&mut self, module: &str, rows: ParseStream) -> syn::Result<()> {
        while !rows.is_empty() {
            let attributes = rows.call(Attribute::parse_outer)?;
            let (variant, _, call): (Ident, Token![=>], Ident) = (rows.parse()?, rows.parse()?, rows.parse()?);
            let (_, name): (Token![->], Ident) = (rows.parse()?, rows.parse()?);
            let body;
            syn::braced!(body in rows);
            let fields = Punctuated::<_, Token![,]>::parse_terminated_with(&body, syn::Field::parse_named)?;
            let fields = fields.iter().map(|field| self.field(field)).collect();
            self.structs.push(Struct { label: label(&name, &attributes), path: format!("{module}::{name}"), fields });

            let argument = |name: &str, ty| Field { label: Label { name: name.to_owned(), ..Label::default() }, ty };
            let ai = Type::Object { name: "Ai".to_owned(), is_changed: false, is_optional: false };
            let kind = heck::AsShoutySnakeCase(variant.to_string());
            self.calls.push(Call {
                label: Label { docs: vec![format!("Reads an FT_EVENT_KIND_{kind}.")], ..label(&call, &[]) },
                path: format!("{module}::{call}"),
                arguments: vec![argument("ai", ai), argument("index", Type::number("usize"))],
                result: Some(Type::Struct(name.to_string())),
            });
        }
        Ok(())
    }

    fn field(&self, field: &syn::Field) -> Field {
        Field { label: label(field.ident.as_ref().expect("fields have names"), &field.attrs), ty: self.ty(&field.ty) }
    }

    fn ty(&self, ty: &syn::Type) -> Type {
        match ty {
            syn::Type::Reference(reference) => match self.ty(&reference.elem) {
                Type::Object { name, is_optional, .. } => {
                    Type::Object { name, is_changed: reference.mutability.is_some(), is_optional }
                }
                other => other,
            },
            syn::Type::Slice(slice) => Type::Slice(self.ty(&slice.elem).into()),
            _ => match last(ty) {
                (name, Some(inner)) => wrapped(&name, self.ty(inner)),
                (name, None) => self.named(name),
            },
        }
    }

    fn named(&self, name: String) -> Type {
        match name.as_str() {
            "bool" => Type::Flag,
            "Point" => Type::Point,
            "Team" | "ActionId" | "UnitId" => Type::number("u32"),
            "str" | "String" | "Name" => Type::Text { is_optional: false },
            number if NUMBERS.contains(&number) => Type::Number(name),
            _ if self.id(&name).is_some() => Type::Id { name, is_optional: false },
            _ if self.choices.iter().any(|choice| choice.label.name == name) => Type::Choice(name),
            _ if self.objects.iter().any(|object| object.name == name) => {
                Type::Object { name, is_changed: false, is_optional: false }
            }
            _ => Type::Struct(name),
        }
    }
}

fn wrapped(wrapper: &str, inner: Type) -> Type {
    match (wrapper, inner) {
        ("Vec", ty) => Type::Slice(ty.into()),
        ("List", ty) => Type::List(ty.into()),
        ("Place", ty) => Type::Place { ty: ty.into(), is_optional: false },
        ("Option", Type::Point) => Type::MaybePoint,
        ("Option", Type::Id { name, .. }) => Type::Id { name, is_optional: true },
        ("Option", Type::Text { .. }) => Type::Text { is_optional: true },
        ("Option", Type::Object { name, is_changed, .. }) => Type::Object { name, is_changed, is_optional: true },
        ("Option", Type::Place { ty, .. }) => Type::Place { ty, is_optional: true },
        ("Option", number @ Type::Number(_)) => number,
        _ => panic!("this `{wrapper}` has no C form"),
    }
}

fn is_public(visibility: &syn::Visibility) -> bool {
    matches!(visibility, syn::Visibility::Public(_))
}

/// The last name in a type's path, with the type that it wraps.
fn last(ty: &syn::Type) -> (String, Option<&syn::Type>) {
    let syn::Type::Path(path) = ty else { panic!("only named types, references and slices have a C form") };
    let segment = path.path.segments.last().expect("a path has a name");
    let inner = match &segment.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().find_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        }),
        _ => None,
    };
    (segment.ident.to_string(), inner)
}

fn label(name: &Ident, attributes: &[Attribute]) -> Label {
    let mut label = Label { name: name.unraw().to_string(), ..Label::default() };
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
        match (&attribute.meta, attribute.parse_args::<Meta>()) {
            (Meta::NameValue(doc), _) => label.docs.extend(text(&doc.value)),
            (_, Ok(Meta::NameValue(alias))) => label.alias = text(&alias.value),
            _ => label.is_hidden = true,
        }
    }
    label
}

fn text(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
        _ => None,
    }
}

/// Variants count from 0. Those that have numbers of their own are the bits of a set.
fn choice(own: &syn::ItemEnum) -> Choice {
    let variants = own.variants.iter().zip(0..).map(|(variant, place)| {
        let number = match &variant.discriminant {
            Some((_, Expr::Lit(ExprLit { lit: Lit::Int(number), .. }))) => number.base10_parse().expect("it is a u32"),
            _ => place,
        };
        (label(&variant.ident, &variant.attrs), number)
    });
    let is_set = own.variants.iter().any(|variant| variant.discriminant.is_some());
    Choice { label: label(&own.ident, &own.attrs), variants: variants.collect(), is_set }
}
