//! C#'s ids, enums and structs.

use super::member_name;
use crate::layout::is_filler;
use crate::table::{Choice, Field, Id, Struct, Table, Type};

impl Table {
    pub(super) fn csharp_types(&self) -> String {
        let ids = self.ids.iter().map(|id| self.csharp_id(id));
        let choices = self.choices.iter().map(|choice| self.csharp_enum(choice));
        ids.chain(choices).chain(self.structs.iter().map(|own| self.csharp_struct(own))).collect()
    }

    fn csharp_id(&self, Id { label, number }: &Id) -> String {
        let (summary, name, number) = (self.summary(label), &label.name, self.native(&Type::number(number)));
        let to_string = self.csharp_to_string(name, &[]);
        format!(
            "{summary}public readonly partial struct {name} : IEquatable<{name}>\n{{\n\
             /// <summary>Its number, to keep in a save of the game's own.</summary>\n\
             public {number} Bits {{ get; init; }}\n\
             /// <summary>The one that has this number.</summary>\n\
             public {name}({number} bits) => Bits = bits;\n\
             public bool Equals({name} other) => Bits == other.Bits;\n\
             public override bool Equals(object other) => other is {name} id && Equals(id);\n\
             public override int GetHashCode() => Bits.GetHashCode();\n\
             {to_string}\
             public static bool operator ==({name} a, {name} b) => a.Equals(b);\n\
             public static bool operator !=({name} a, {name} b) => !a.Equals(b);\n}}\n\n"
        )
    }

    /// It lists the members, as a record's does, or an id's number.
    fn csharp_to_string(&self, name: &str, members: &[String]) -> String {
        let listed = Vec::from_iter(members.iter().map(|member| format!("{member} = {{{member}}}"))).join(", ");
        match name {
            // These are written by hand.
            "ActorId" | "Value" => String::new(),
            _ if members.is_empty() => format!("public override string ToString() => $\"{name}({{Bits}})\";\n"),
            _ => format!("public override readonly string ToString() => $\"{name} {{{{ {listed} }}}}\";\n"),
        }
    }

    fn csharp_enum(&self, own: &Choice) -> String {
        let variants =
            own.variants.iter().map(|(label, number)| format!("{}{} = {number},\n", self.summary(label), label.name));
        let flags = if own.is_set { "[Flags]\n" } else { "" };
        let (summary, name) = (self.summary(&own.label), self.type_name(&own.label.name));
        format!("{summary}{flags}public enum {name}\n{{\n{}}}\n\n", String::from_iter(variants))
    }

    /// It holds the import's struct. Text is copied at once, since the pointers to it do not last.
    fn csharp_struct(&self, own: &Struct) -> String {
        let (name, raw) = (self.type_name(&own.label.name), format!("Ft{}", own.label.name));
        let can_set = self.is_taken(&own.label.name);
        let fields = Vec::from_iter(own.fields.iter().filter(|field| !is_filler(field) && !field.label.is_hidden));
        let copies = fields.iter().filter(|field| matches!(field.ty, Type::Text { .. })).map(|field| {
            format!(" {} = {};", member_name(&field.label), self.to_managed(&field.ty, &raw_field("raw", field)))
        });
        let properties = fields.iter().map(|field| {
            let value = raw_field("Raw", field);
            let accessors = match &field.ty {
                Type::Text { .. } => "{ get; }".to_owned(),
                ty if can_set => {
                    format!(
                        "{{ readonly get => {}; set => {value} = {}; }}",
                        self.to_managed(ty, &value),
                        self.to_native(ty, "value")
                    )
                }
                ty => format!("=> {};", self.to_managed(ty, &value)),
            };
            format!(
                "{}public {}{} {} {accessors}\n",
                self.summary(&field.label),
                if accessors.starts_with("=>") { "readonly " } else { "" },
                self.managed(&field.ty),
                member_name(&field.label)
            )
        });
        let readonly = if self.is_plain(&own.label.name) { "" } else { "readonly " };
        let access = if own.label.is_hidden { "internal" } else { "public" };
        format!(
            "{}{access} {readonly}unsafe partial struct {name}\n{{\ninternal {readonly}{raw} Raw;\n\
             internal {name}(in {raw} raw) {{ Raw = raw;{} }}\n{}}}\n\n",
            self.summary(&own.label),
            String::from_iter(copies),
            String::from_iter(properties)
                + &self.csharp_to_string(&name, &Vec::from_iter(fields.iter().map(|field| member_name(&field.label))))
        )
    }
}

fn raw_field(owner: &str, field: &Field) -> String {
    format!("{owner}.{}{}", if field.label.name == "event" { "@" } else { "" }, field.label.name)
}
