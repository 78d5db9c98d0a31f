//! Implements `throng inspect`, which lists what a model holds.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;
use throng::Model;

use crate::error::CommandResult;
use crate::output;
use crate::timings::milliseconds;

#[derive(clap::Args)]
pub struct Flags {
    /// A glTF, VRM or FBX file
    file: PathBuf,
    /// Prints one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: &Flags) -> CommandResult {
    let started = Instant::now();
    let model = Model::load(&flags.file)?;
    let load_ms = milliseconds(started.elapsed());
    Ok(output::line(if flags.json { as_json(&model, load_ms) } else { as_text(&model, load_ms) })?)
}

fn as_json(model: &Model, load_ms: f64) -> String {
    let (min, max) = model.bounds();
    let clips = model.clips().map(|clip| json!({"name": clip.name(), "seconds": clip.seconds()}));
    let bones = model.bones().map(
        |bone| json!({"name": bone.name(), "parent": bone.parent(), "node": bone.gltf_node()}),
    );
    let report = json!({
        "name": model.name(),
        "size": (max - min).to_array(),
        "min": min.to_array(),
        "max": max.to_array(),
        "triangles": model.triangle_count(),
        "vertices": model.vertex_count(),
        "clips": clips.collect::<Vec<_>>(),
        "bones": bones.collect::<Vec<_>>(),
        "parts": model.parts().collect::<Vec<_>>(),
        "materials": model.materials().map(|material| material.name()).collect::<Vec<_>>(),
        "morphs": model.morphs().collect::<Vec<_>>(),
        "warnings": model.warnings().collect::<Vec<_>>(),
        "load_ms": load_ms,
    });
    report.to_string()
}

fn as_text(model: &Model, load_ms: f64) -> String {
    /// Deeper bones are indented no further, so that a long chain cannot flood the terminal.
    const MAX_DEPTH: usize = 24;
    let named = |name: &str| if name.is_empty() { "(no name)".to_owned() } else { name.to_owned() };
    let mut depths: Vec<usize> = Vec::new();
    let bones = model.bones().map(|bone| {
        let depth = bone.parent().map_or(0, |parent| MAX_DEPTH.min(depths[parent] + 1));
        depths.push(depth);
        format!("{}{}", "  ".repeat(depth), named(bone.name()))
    });
    let clips = model.clips().enumerate().map(|(index, clip)| {
        format!("{index:>3}  {:>7.3} s  {}", clip.seconds(), named(clip.name()))
    });
    let sections: [(&str, Vec<String>); 6] = [
        ("Clips", clips.collect()),
        ("Bones", bones.collect()),
        ("Parts", model.parts().map(named).collect()),
        ("Materials", model.materials().map(|material| named(material.name())).collect()),
        ("Morph targets", model.morphs().map(named).collect()),
        ("Warnings", model.warnings().map(str::to_owned).collect()),
    ];
    let (min, max) = model.bounds();
    let [width, height, depth] = (max - min).to_array();
    let mut text = format!(
        "{}\n{width:.3} wide, {height:.3} tall, {depth:.3} deep; {} triangles, {} vertices; loaded in {load_ms:.0} ms",
        model.name(),
        model.triangle_count(),
        model.vertex_count(),
    );
    for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("\n\n{title} ({})\n  {}", lines.len(), lines.join("\n  "));
    }
    text
}
