//! Tests of the readers, through the public API and on files that the tests write.

mod dialects;
mod files;
mod formats;
mod geometry;
mod long_files;
mod motion;
mod mutations;
mod refusals;
mod samples;
