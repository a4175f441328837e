//! Accessors of any component type, as numbers.

use gltf_json::accessor::ComponentType;
use gltf_json::validation::Checked::Valid;

use super::buffer::Buffers;
use super::document::get;

/// An accessor whose elements have `N` components.
pub(super) fn read<const N: usize>(buffers: &mut Buffers<'_>, index: usize) -> Result<Vec<[f64; N]>, String> {
    let accessor = get(&buffers.document.accessors, index, "accessor")?;
    elements(buffers, accessor).map_err(|fault| format!("accessor {index}: {fault}"))
}

fn elements<const N: usize>(
    buffers: &mut Buffers<'_>,
    accessor: &gltf_json::Accessor,
) -> Result<Vec<[f64; N]>, String> {
    let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else {
        return Err("its type is unknown".into());
    };
    if shape.multiplicity() != N {
        return Err(format!("it has {} components where {N} are needed", shape.multiplicity()));
    }
    let format = Format { component: component.0, normalized: accessor.normalized };
    let count = accessor.count.0;
    let mut elements = match accessor.buffer_view {
        Some(view) => format.read(buffers, view.value(), accessor.byte_offset.unwrap_or_default().0, count)?,
        None => buffers.allow_values(count.saturating_mul(N as u64)).map(|()| vec![[0.0; N]; count as usize])?,
    };
    if let Some(gltf_json::accessor::sparse::Sparse { count, indices, values, .. }) = &accessor.sparse {
        let Valid(component) = indices.component_type else { return Err("its sparse index type is unknown".into()) };
        let index_format = Format { component: component.0, normalized: false };
        let indices = index_format.read::<1>(buffers, indices.buffer_view.value(), indices.byte_offset.0, count.0)?;
        let values = format.read(buffers, values.buffer_view.value(), values.byte_offset.0, count.0)?;
        for ([index], value) in indices.into_iter().zip(values) {
            *elements.get_mut(index as usize).ok_or_else(|| format!("its sparse index {index} is out of range"))? =
                value;
        }
    }
    Ok(elements)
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
