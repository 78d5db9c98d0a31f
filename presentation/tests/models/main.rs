//! Building and loading models, with no GPU.

mod samples;
