//! These tests check the renderer by the pixels that it draws. They need a GPU, and a software one
//! will do.
#![cfg(feature = "render")]

mod colors;
mod crowd;
mod errors;
mod fades;
mod gear;
mod golden;
mod harness;
mod hdr;
mod image_comparison;
mod independence;
mod lighting;
mod loading;
mod lod;
mod lod_fade;
mod materials;
mod occlusion;
mod outlines;
mod posing;
mod reflections;
mod shadows;
mod surface_shaders;
mod terrain;
mod test_models;
