//! The packed per-node data that the renderer uploads, as a structure of arrays.
//!
//! Each node has one *row* in every column of the [`InstanceTable`](table::InstanceTable). Rows are
//! grouped into *blocks*, whose changes are tracked together, and *chunks*, which threads share out.

pub(crate) mod blocks;
pub(crate) mod changes;
pub(crate) mod indices;
pub(crate) mod layout;
mod own_placements;
pub(crate) mod packed_transform;
pub(crate) mod sparse_set;
pub(crate) mod surfaces;
pub(crate) mod table;
pub(crate) mod transforms;
