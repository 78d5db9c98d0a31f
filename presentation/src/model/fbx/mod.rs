//! Reads FBX files, binary and ASCII, through the ufbx library. It parses a file within a memory
//! limit and converts it to metres with Y up; it never opens a file itself.
//!
//! A file is opened as a [`document`], which [`scene`] turns into one model.

mod animations;
mod document;
mod materials;
mod math;
mod parts;
mod primitive;
pub(super) mod scene;
mod skeleton;
mod textures;
