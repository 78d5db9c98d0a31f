//! These tests build and load models, and need no GPU.

mod animation;
mod bad_files;
mod builder;
mod damage;
mod fixture;
mod geometry;
mod levels;
mod limits;
mod materials;
mod retargeting;
mod root_motion;
mod samples;
mod soldier;
mod test_rig;
mod uris;
