//! These tests build and load models, and need no GPU.

mod animation;
mod bad_files;
mod builder;
mod civilian;
mod converted_materials;
mod damage;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "fbx")]
mod fbx_fixture;
mod fixture;
mod geometry;
#[cfg(feature = "ktx2")]
mod ktx2;
mod leniency;
mod levels;
mod limits;
mod materials;
mod retargeting;
mod root_motion;
mod samples;
mod skeleton_shapes;
mod soldier;
mod test_rig;
mod uris;
mod vehicles;
