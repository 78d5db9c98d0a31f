//! Reads glTF accessors as typed arrays, whether they are interleaved, sparse, normalised or have
//! no buffer view.

use gltf::json::Accessor;
use gltf::json::accessor::ComponentType;
use gltf::json::accessor::sparse::Sparse;

use super::document::{Document, slice};
use super::schema::{known, size};
use crate::model::error::Fault;

impl Document<'_> {
    /// How many elements an accessor claims.
    pub fn count(&self, accessor: usize) -> Result<usize, Fault> {
        Ok(size(self.root.accessors.get(accessor)?.count))
    }

    /// How many numbers make one of an accessor's elements.
    pub fn width(&self, accessor: usize) -> Result<usize, Fault> {
        self.root.accessors.read(accessor, |it| Ok(known(&it.type_, "type")?.multiplicity()))
    }

    pub fn floats<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>, Fault> {
        self.root.accessors.read(index, |accessor| {
            let component = known(&accessor.component_type, "componentType")?.0;
            let mut values = self.elements(accessor, component, |bytes| float(component, bytes))?;
            if accessor.normalized {
                normalize(values.as_flattened_mut(), component);
            }
            Ok(values)
        })
    }

    pub fn integers(&self, index: usize) -> Result<Vec<u32>, Fault> {
        self.root.accessors.read(index, |accessor| {
            let component = unsigned(known(&accessor.component_type, "componentType")?.0)?;
            Ok(self.elements::<u32, 1>(accessor, component, integer)?.into_flattened())
        })
    }

    fn elements<T: Copy + Default, const N: usize>(
        &self,
        accessor: &Accessor,
        component: ComponentType,
        number: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<[T; N]>, Fault> {
        let width = known(&accessor.type_, "type")?.multiplicity();
        if width != N {
            return Err(Fault::invalid(format_args!("its elements have {width} numbers, not {N}")));
        }
        let (count, step) = (size(accessor.count), component.size());
        let element =
            |bytes: &[u8]| std::array::from_fn(|lane| number(&bytes[lane * step..][..step]));
        let mut values = if let Some(view) = accessor.buffer_view.map(|view| view.value()) {
            let stride = self.root.views.get(view)?.byte_stride.map_or(0, |stride| stride.0);
            let stride = if stride == 0 { N * step } else { stride };
            if stride < N * step {
                return Err(Fault::invalid(format_args!(
                    "its elements overlap at a stride of {stride}"
                )));
            }
            let span = count.checked_sub(1).map(|gaps| gaps.saturating_mul(stride));
            let span = span.map_or(0, |span| span.saturating_add(N * step));
            let bytes = slice(self.view(view)?, size(accessor.byte_offset), span)?;
            self.budget.data(count, size_of::<[T; N]>())?;
            bytes.chunks(stride).map(element).collect()
        } else {
            self.budget.data(count, size_of::<[T; N]>())?;
            vec![[T::default(); N]; count]
        };
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, &mut values, N * step, element)
                .map_err(|fault| fault.at("sparse"))?;
        }
        Ok(values)
    }

    fn apply_sparse<E>(
        &self,
        sparse: &Sparse,
        elements: &mut [E],
        element_size: usize,
        element: impl Fn(&[u8]) -> E,
    ) -> Result<(), Fault> {
        let Sparse { indices, values, .. } = sparse;
        let (changes, count) = (size(sparse.count), elements.len());
        if changes > count {
            return Err(Fault::invalid(format_args!("it changes {changes} elements of {count}")));
        }
        let step = unsigned(known(&indices.component_type, "componentType")?.0)?.size();
        let index_bytes = self.view(indices.buffer_view.value())?;
        let index_bytes = slice(index_bytes, size(indices.byte_offset), changes * step)?;
        let value_bytes = self.view(values.buffer_view.value())?;
        let value_bytes = slice(value_bytes, size(values.byte_offset), changes * element_size)?;
        for (place, value) in
            index_bytes.chunks(step).map(integer).zip(value_bytes.chunks(element_size))
        {
            let out_of_range =
                || Fault::invalid(format_args!("it changes element {place} of {count}"));
            *elements.get_mut(place as usize).ok_or_else(out_of_range)? = element(value);
        }
        Ok(())
    }
}

/// Maps the whole range of an integer type to 0..=1, or to -1..=1 if it has a sign.
pub(super) fn normalize(values: &mut [f32], component: ComponentType) {
    let largest = match component {
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32_767.0,
        ComponentType::U16 => 65_535.0,
        ComponentType::U32 => u32::MAX as f32,
        ComponentType::F32 => return,
    };
    for value in values {
        *value = (*value / largest).max(-1.0);
    }
}

fn unsigned(component: ComponentType) -> Result<ComponentType, Fault> {
    match component {
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => Ok(component),
        _ => Err(Fault::invalid("indices must be unsigned integers")),
    }
}

#[inline]
fn integer(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    }
}

#[inline]
fn float(component: ComponentType, bytes: &[u8]) -> f32 {
    let bits = integer(bytes);
    match component {
        ComponentType::F32 => f32::from_bits(bits),
        ComponentType::I8 => f32::from(bits as i8),
        ComponentType::I16 => f32::from(bits as i16),
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits as f32,
    }
}
