//! Joins a look's shaders into WGSL that can follow the renderer's own. Every name that a shader
//! declares gets a prefix, so that it can clash with neither the renderer nor another shader.

use std::collections::HashSet;

use super::SurfaceShader;
use super::tokens::{declarations, tokens};

/// The struct that shaders read and return, as they see it.
pub(super) const SURFACE_STRUCT: &str = include_str!("surface.wgsl");
/// The renderer has a `Surface` of its own, and knows the shaders' by this name.
const LINKED_STRUCT_NAME: &str = "ShaderSurface";
/// No name in the renderer's WGSL starts with this.
const PREFIX: &str = "user_";

/// Returns WGSL that defines `ShaderSurface` and `run_surface_shaders`. That function runs `always`,
/// and then the one of `fades` whose number it is given.
pub(crate) fn link(always: Option<&SurfaceShader>, fades: &[SurfaceShader]) -> String {
    let mut source = SURFACE_STRUCT.replacen("Surface", LINKED_STRUCT_NAME, 1);
    let mut calls = String::new();
    for (number, shader) in always.map(|it| (0, it)).into_iter().chain((1..).zip(fades)) {
        let prefix = format!("{PREFIX}{number}_");
        source += &renamed(&shader.0.wgsl, &prefix);
        let condition = if number == 0 { "true".to_owned() } else { format!("fade == {number}u") };
        calls += &format!("    if {condition} {{ out = {prefix}surface(out); }}\n");
    }
    let signature = format!("(in: {LINKED_STRUCT_NAME}, fade: u32) -> {LINKED_STRUCT_NAME}");
    source
        + &format!(
            "fn run_surface_shaders{signature} {{\n    var out = in;\n{calls}    return out;\n}}\n"
        )
}

/// Returns whether a shader can discard a pixel, and so has to run in shadows too.
pub(crate) fn discards(shader: &SurfaceShader) -> bool {
    tokens(&shader.0.wgsl).iter().any(|token| token.text == "discard")
}

/// Returns the text without its comments, and with `prefix` on each name that it declares.
fn renamed(source: &str, prefix: &str) -> String {
    let tokens = tokens(source);
    let declared: HashSet<&str> = declarations(&tokens).iter().map(|(_, name)| name.text).collect();
    let (mut out, mut end, mut is_in_struct) = (String::new(), 0, false);
    for (index, token) in tokens.iter().enumerate() {
        if token.offset > end {
            out.push(if source[end..token.offset].contains('\n') { '\n' } else { ' ' });
        }
        end = token.offset + token.text.len();
        is_in_struct = token.text == "struct" || is_in_struct && token.text != "}";
        let text_at = |index: usize| tokens.get(index).map_or("", |token| token.text);
        // Members and attributes have names of their own, which nothing else can clash with.
        let is_member = matches!(text_at(index.wrapping_sub(1)), "." | "@")
            || is_in_struct && text_at(index + 1) == ":";
        // A local name is changed too if it could hide one of the new names.
        let is_taken = token.text.starts_with(PREFIX) || token.text == LINKED_STRUCT_NAME;
        if !is_member && (is_taken || declared.contains(token.text)) {
            out += prefix;
        }
        out += if !is_member && token.text == "Surface" { LINKED_STRUCT_NAME } else { token.text };
    }
    out + "\n"
}
