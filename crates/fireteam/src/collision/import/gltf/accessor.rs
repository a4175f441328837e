//! Accessors of any component type, as numbers.

use super::buffer::Buffers;
use super::document::get;
use super::schema::{Accessor, Sparse, Whole};

/// An accessor whose elements have `N` components.
pub(super) fn read<const N: usize>(buffers: &mut Buffers<'_>, index: usize) -> Result<Vec<[f64; N]>, String> {
    let accessor = get(&buffers.document.accessors, index, "accessor")?;
    elements(buffers, accessor).map_err(|fault| format!("accessor {index}: {fault}"))
}

fn elements<const N: usize>(buffers: &mut Buffers<'_>, accessor: &Accessor) -> Result<Vec<[f64; N]>, String> {
    let components = match accessor.shape.as_str() {
        "SCALAR" => 1,
        "VEC2" => 2,
        "VEC3" => 3,
        "VEC4" | "MAT2" => 4,
        "MAT3" => 9,
        "MAT4" => 16,
        _ => return Err("its type is unknown".into()),
    };
    if components != N {
        return Err(format!("it has {components} components where {N} are needed"));
    }
    let format = Format { component: ComponentType::new(accessor.component_type)?, normalized: accessor.normalized };
    let count = accessor.count.0;
    let mut elements = match accessor.buffer_view {
        Some(view) => format.read(buffers, view.index(), accessor.byte_offset.unwrap_or_default().0, count)?,
        None => buffers.allow_values(count.saturating_mul(N as u64)).map(|()| vec![[0.0; N]; count as usize])?,
    };
    if let Some(Sparse { count, indices, values }) = &accessor.sparse {
        let index_format = Format { component: ComponentType::new(indices.component_type)?, normalized: false };
        let indices = index_format.read::<1>(buffers, indices.buffer_view.index(), indices.byte_offset.0, count.0)?;
        let values = format.read(buffers, values.buffer_view.index(), values.byte_offset.0, count.0)?;
        for ([index], value) in indices.into_iter().zip(values) {
            let element = elements.get_mut(index as usize);
            *element.ok_or_else(|| format!("its sparse index {index} is out of range"))? = value;
        }
    }
    Ok(elements)
}

#[derive(Clone, Copy)]
enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn new(code: Whole) -> Result<Self, String> {
        match code.0 {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            unknown => Err(format!("the component type {unknown} is unknown")),
        }
    }

    /// A component's size, in bytes.
    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

#[derive(Clone, Copy)]
struct Format {
    component: ComponentType,
    normalized: bool,
}

impl Format {
    fn read<const N: usize>(
        self,
        buffers: &mut Buffers<'_>,
        view: usize,
        offset: u64,
        count: u64,
    ) -> Result<Vec<[f64; N]>, String> {
        buffers.allow_values(count.saturating_mul(N as u64))?;
        let (bytes, stride) = buffers.view(view)?;
        let size = self.component.size();
        let stride = stride.unwrap_or(size * N);
        let last = offset.saturating_add(count.saturating_sub(1).saturating_mul(stride as u64));
        if count > 0 && last.saturating_add((size * N) as u64) > bytes.len() as u64 {
            return Err(format!("it runs past the end of buffer view {view}"));
        }
        let element = |start: usize| std::array::from_fn(|part| self.number(&bytes[start + part * size..]));
        Ok((0..count as usize).map(|at| element(offset as usize + at * stride)).collect())
    }

    fn number(self, b: &[u8]) -> f64 {
        let (value, full): (f64, f64) = match self.component {
            ComponentType::I8 => (b[0].cast_signed().into(), i8::MAX.into()),
            ComponentType::U8 => (b[0].into(), u8::MAX.into()),
            ComponentType::I16 => (i16::from_le_bytes([b[0], b[1]]).into(), i16::MAX.into()),
            ComponentType::U16 => (u16::from_le_bytes([b[0], b[1]]).into(), u16::MAX.into()),
            ComponentType::U32 => (u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), u32::MAX.into()),
            ComponentType::F32 => return f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        };
        if self.normalized { (value / full).clamp(-1.0, 1.0) } else { value }
    }
}
