//! Decompresses buffer views that use `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use bytemuck::{cast_slice, cast_slice_mut};
use serde::Deserialize;

use crate::model::error::Fault;
use crate::model::import::budget::Budget;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CompressedView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl CompressedView {
    /// Checks the stride and count first, because the decoders are C and abort on any that their
    /// mode does not allow.
    pub fn decompress(&self, source: &[u8], budget: &Budget) -> Result<Vec<u8>, Fault> {
        let Self { count, byte_stride: stride, .. } = *self;
        budget.data(count, stride)?;
        let whole_triangles = count.is_multiple_of(3);
        let bytes = match (self.mode, stride) {
            (Mode::Triangles, 2) if whole_triangles => {
                meshopt::decode_index_buffer::<u16>(source, count).map(to_bytes)
            }
            (Mode::Triangles, 4) if whole_triangles => {
                meshopt::decode_index_buffer::<u32>(source, count).map(to_bytes)
            }
            (Mode::Indices, 2) => {
                meshopt::decode_index_sequence::<u16>(source, count).map(to_bytes)
            }
            (Mode::Indices, 4) => {
                meshopt::decode_index_sequence::<u32>(source, count).map(to_bytes)
            }
            (Mode::Attributes, 4..=256) if stride.is_multiple_of(4) => {
                let mut words =
                    DECODERS_BY_STRIDE[stride / 4 - 1](source, count).map_err(broken)?;
                self.unfilter(&mut words)?;
                Ok(to_bytes(words))
            }
            _ => {
                return Err(Fault::invalid(format_args!(
                    "its mode does not allow {count} values of {stride} bytes"
                )));
            }
        };
        bytes.map_err(broken)
    }

    fn unfilter(&self, words: &mut [u32]) -> Result<(), Fault> {
        match (self.filter, self.byte_stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
            (Filter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
            (Filter::Quaternion, 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
            (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
            (Filter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
            (Filter::Color, 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
            (_, stride) => {
                return Err(Fault::invalid(format_args!(
                    "its filter does not allow a stride of {stride}"
                )));
            }
        }
        Ok(())
    }
}

fn broken(_: meshopt::Error) -> Fault {
    Fault::invalid("the compressed data is broken; compress the model again")
}

fn to_bytes<T: bytemuck::Pod>(values: Vec<T>) -> Vec<u8> {
    cast_slice(&values).to_vec()
}

#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn vertices<const WORDS: usize>(source: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(source, count)?;
    Ok(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
}

type Decoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! decoders {
    ($($words:literal)*) => { [$(vertices::<$words>),*] };
}

/// The safe decoder takes its stride from a type, so each legal stride needs its own.
const DECODERS_BY_STRIDE: [Decoder; 64] = decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35
    36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
