//! Type-erased storage and the access to it. All of the crate's `unsafe` is in this folder, and
//! what the folder exports is safe to call with any arguments.

#![allow(unsafe_code, reason = "columns of types known only at run time need raw pointers")]

mod access;
mod blob;
mod bulk;
mod bundle;
mod directory;
mod fetch;
mod iter;
mod parallel;
mod pool;
mod pools;
mod queue;
mod runs;
mod slices;
mod spawn;
mod store;
mod table;
mod view;

pub(crate) use bulk::{Image, Values};
pub use bundle::Bundle;
pub use fetch::{Query, ReadOnlyQuery, With, Without};
pub use iter::QueryIter;
pub(crate) use queue::Queue;
pub use slices::TableQuery;
pub(crate) use store::Store;
pub use view::View;
