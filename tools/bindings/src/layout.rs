//! How structs lie in C's memory.

use crate::table::{Field, Label, Struct, Table, Type};

/// These are held in others, or in arrays that are read, so they have no `size` and can never grow.
const FIXED: [&str; 7] = ["Action", "EntityChange", "LiftStop", "Shape", "Space", "Tile", "Volume"];

/// The other sizes that programs of earlier releases give. Any size that is neither here nor today's is refused.
const OLD_SIZES: [(&str, usize); 7] =
    [("Act", 56), ("AiDef", 4), ("BakeDef", 60), ("Intent", 80), ("Replica", 96), ("Step", 60), ("Unit", 24)];

/// Whether the struct of this name starts with its size.
pub(crate) fn can_grow(name: &str) -> bool {
    !FIXED.contains(&name)
}

pub(crate) fn old_sizes(name: &str) -> Vec<usize> {
    OLD_SIZES.iter().filter(|(known, _)| *known == name).map(|(_, size)| *size).collect()
}

/// Whether a field is only there for the layout.
pub(crate) fn is_filler(field: &Field) -> bool {
    field.label.name == "size" || field.label.name.starts_with("reserved")
}

impl Table {
    /// A struct's fields in C, with its `size`, and with a named field wherever a 64-bit machine would pad it. A field that was
    /// added later could not be told from padding.
    pub(crate) fn laid_out(&self, own: &Struct) -> Vec<Field> {
        let filler = |name: &str, docs: &[&str]| Field {
            label: Label {
                name: name.to_owned(),
                docs: docs.iter().map(|&line| line.to_owned()).collect(),
                ..Label::default()
            },
            ty: Type::number("u32"),
        };
        let size = can_grow(&own.label.name).then(|| filler("size", &[]));
        let (mut fields, mut offset, mut widest, mut gaps) = (Vec::new(), 0usize, 1, 0);
        let mut align = |fields: &mut Vec<Field>, offset: &mut usize, alignment: usize| {
            if !offset.is_multiple_of(alignment) {
                gaps += 1;
                let name = if gaps == 1 { "reserved".to_owned() } else { format!("reserved_{gaps}") };
                fields.push(filler(&name, &["Leave it 0."]));
                *offset += 4;
            }
        };
        for field in size.iter().chain(&own.fields) {
            let (size, alignment) = self.size_and_alignment(&field.ty);
            align(&mut fields, &mut offset, alignment);
            fields.push(field.clone());
            offset += size;
            widest = widest.max(alignment);
        }
        align(&mut fields, &mut offset, widest);
        fields
    }

    fn size_and_alignment(&self, ty: &Type) -> (usize, usize) {
        match ty {
            Type::Number(number) => match number.as_str() {
                "i16" => (2, 2),
                "u64" | "f64" | "usize" => (8, 8),
                _ => (4, 4),
            },
            Type::Point => (12, 4),
            Type::MaybePoint => (16, 4),
            Type::Id { name, .. } => {
                self.size_and_alignment(&Type::number(&self.id(name).expect("it was read as one").number))
            }
            Type::Text { .. } => (8, 8),
            Type::Struct(name) => {
                self.laid_out(self.struct_named(name)).iter().fold((0, 1), |(total, widest), field| {
                    let (size, alignment) = self.size_and_alignment(&field.ty);
                    (total + size, widest.max(alignment))
                })
            }
            _ => (4, 4),
        }
    }
}
