//! Stores components with their types erased, and runs queries over them. All of the crate's
//! `unsafe` is in this folder, and every function that the rest of the crate can call without
//! `unsafe` is sound with any arguments.

#![allow(unsafe_code, reason = "columns of types known only at run time need raw pointers")]

mod access;
pub(crate) mod bundle;
pub(crate) mod closure_queue;
pub(crate) mod component_info;
mod component_pool;
mod entity_allocator;
mod erased_array;
pub(crate) mod fetch;
pub(crate) mod import_export;
pub(crate) mod iter;
mod parallel;
mod pool_set;
mod query_plan;
pub(crate) mod slices;
mod spawn;
pub(crate) mod store;
mod table;
pub(crate) mod view;
