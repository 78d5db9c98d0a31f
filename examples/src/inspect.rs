//! Implements `throng inspect`, which lists what a model holds.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;
use throng::glam::Vec3;
use throng::{Humanoid, MainColor, Model};

use crate::bone_maps::BoneFlag;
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
    #[command(flatten)]
    bones: BoneFlag,
}

pub fn run(flags: &Flags) -> CommandResult {
    let started = Instant::now();
    let model = Model::load(&flags.file)?;
    let load_ms = milliseconds(started.elapsed());
    let model = flags.bones.correct(model)?;
    Ok(output::line(if flags.json { as_json(&model, load_ms) } else { as_text(&model, load_ms) })?)
}

fn as_json(model: &Model, load_ms: f64) -> String {
    let (min, max) = model.bounds();
    let clips = model.clips().zip(model.root_motions()).map(|(clip, motion)| {
        json!({
            "name": clip.name(),
            "seconds": clip.seconds(),
            "ground_speed": motion.ground_speed(),
            "travels": motion.travels(),
        })
    });
    let humanoid = model.humanoid();
    let describe = |humanoid: &Humanoid| {
        let bones =
            humanoid.bones().map(|(role, bone)| (role.to_owned(), json!(bone_label(model, bone))));
        json!({
            "bones": serde_json::Map::from_iter(bones),
            "up": humanoid.up().to_array(),
            "forward": humanoid.forward().to_array(),
        })
    };
    let bones = model.bones().map(
        |bone| json!({"name": bone.name(), "parent": bone.parent(), "node": bone.gltf_node()}),
    );
    let colors = model.main_colors().into_iter().map(|color| {
        let parts = color.parts().map(|(name, share)| json!({"name": name, "share": share}));
        json!({"color": color.hex(), "share": color.share(), "parts": parts.collect::<Vec<_>>()})
    });
    let report = json!({
        "name": model.name(),
        "size": (max - min).to_array(),
        "min": min.to_array(),
        "max": max.to_array(),
        "triangles": model.triangle_count(),
        "vertices": model.vertex_count(),
        "clips": clips.collect::<Vec<_>>(),
        "bones": bones.collect::<Vec<_>>(),
        "humanoid": humanoid.as_ref().ok().map(describe),
        "humanoid_error": humanoid.as_ref().err().map(ToString::to_string),
        "parts": model.parts().collect::<Vec<_>>(),
        "materials": model.materials().map(|material| material.name()).collect::<Vec<_>>(),
        "colors": colors.collect::<Vec<_>>(),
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
    let bones = model.bones().enumerate().map(|(index, bone)| {
        let depth = bone.parent().map_or(0, |parent| MAX_DEPTH.min(depths[parent] + 1));
        depths.push(depth);
        format!("{index:>3}  {}{}", "  ".repeat(depth), named(bone.name()))
    });
    let clips =
        model.clips().zip(model.root_motions()).enumerate().map(|(index, (clip, motion))| {
            let gait = match (motion.travels(), motion.ground_speed()) {
                (true, speed) => format!("  (travels at {speed:.2} a second)"),
                (false, speed) if speed > 0.0 => {
                    format!("  (steps in place at {speed:.2} a second)")
                }
                _ => String::new(),
            };
            format!("{index:>3}  {:>7.3} s  {}{gait}", clip.seconds(), named(clip.name()))
        });
    let humanoid = model.humanoid();
    let roles = humanoid.iter().flat_map(Humanoid::bones);
    let roles = roles.map(|(role, bone)| format!("{role:<23} = {}", bone_label(model, bone)));
    let sections: [(&str, Vec<String>); 8] = [
        ("Clips", clips.collect()),
        ("Bones", bones.collect()),
        ("Humanoid bone map", roles.collect()),
        ("Parts", model.parts().map(named).collect()),
        ("Materials", model.materials().map(|material| named(material.name())).collect()),
        ("Main colours", model.main_colors().iter().map(describe_color).collect()),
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
    text += &match &humanoid {
        Ok(it) => format!("\nA humanoid with {} up, facing {}", axis(it.up()), axis(it.forward())),
        Err(why) => format!("\n{why}"),
    };
    for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text += &format!("\n\n{title} ({})\n  {}", lines.len(), lines.join("\n  "));
    }
    text
}

/// Gives a colour with its share of the surface, and the parts that have the most of it.
fn describe_color(color: &MainColor) -> String {
    const MAX_PARTS: usize = 4;
    let parts: Vec<&str> = color.parts().take(MAX_PARTS).map(|(name, _)| name).collect();
    let more = match color.parts().len() - parts.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    format!("{}  {:>5.1}%  {}{more}", color.hex(), 100.0 * color.share(), parts.join(", "))
}

/// Returns what a bone map calls a bone: its name, or its index if the name is empty or another's.
fn bone_label(model: &Model, bone: usize) -> String {
    let name = model.bones().nth(bone).map_or("", |bone| bone.name());
    let is_own = !name.is_empty() && model.bone_index(name).is_ok_and(|found| found == bone);
    if is_own { name.to_owned() } else { bone.to_string() }
}

/// Names a direction by its axis, if it lies along one.
fn axis(direction: Vec3) -> String {
    let index = direction.abs().max_position();
    if direction[index].abs() < 0.999 {
        return format!("{direction:.2}");
    }
    format!("{}{}", if direction[index] > 0.0 { '+' } else { '-' }, ['X', 'Y', 'Z'][index])
}
