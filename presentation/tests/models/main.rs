//! These tests build and load models, and need no GPU.

mod animation;
mod bad_files;
mod builder;
mod civilian;
mod damage;
mod fixture;
mod geometry;
mod levels;
mod limits;
mod materials;
mod samples;
mod soldier;
mod uris;
mod vehicles;
