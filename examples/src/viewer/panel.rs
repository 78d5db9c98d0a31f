//! Draws the widgets that the window's panel is made of.

use std::time::Duration;

use egui::Ui;
use throng::{Node, Orbit, Settings, Stats, ToneMapping};

/// Draws a table with names on the left and values on the right.
pub fn table<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    egui::Grid::new(id).num_columns(2).min_col_width(90.0).spacing([8.0, 1.0]).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.monospace(value);
            ui.end_row();
        }
    });
}

pub fn time(time: Duration) -> String {
    format!("{:7.2} ms", time.as_secs_f64() * 1e3)
}

/// Draws a bar for each clip that a node is playing.
pub fn clips(ui: &mut Ui, node: Option<Node<'_>>) {
    for playing in node.iter().flat_map(Node::playing) {
        let weight = playing.weight.max(playing.layer_weight);
        ui.add(
            egui::ProgressBar::new(weight)
                .desired_height(14.0)
                .text(format!("{} at {:.2} s", playing.clip, playing.time)),
        );
    }
}

pub fn render_stats(ui: &mut Ui, frame_seconds: f32, stats: &Stats, adapter: &str) {
    let heading = format!("Drawing: {:.0} frames a second", frame_seconds.max(1e-4).recip());
    egui::CollapsingHeader::new(heading).id_salt("drawing").default_open(true).show(ui, |ui| {
        let cpu = [
            ("upload", stats.cpu.prepare + stats.cpu.upload),
            ("encode", stats.cpu.encode),
            ("submit", stats.cpu.submit),
        ];
        let gpu = stats.gpu.map(|gpu| {
            [
                ("GPU posing", gpu.cull_and_pose),
                ("GPU shadows", gpu.shadows),
                ("GPU picture", gpu.draw),
                ("GPU effects", gpu.ambient_occlusion + gpu.bloom + gpu.tone_mapping),
            ]
        });
        let times = cpu
            .into_iter()
            .chain(gpu.into_iter().flatten())
            .map(|(stage, taken)| (stage, time(taken)));
        let counts = [
            ("in view", stats.visible_figures.into()),
            ("triangles", stats.triangles),
            ("draw calls", stats.draw_calls.into()),
        ];
        table(
            ui,
            "drawing",
            times.chain(counts.map(|(name, count)| (name, format!("{count:>7}")))),
        );
        ui.weak(adapter);
    });
}

pub fn settings(ui: &mut Ui, settings: &mut Settings, orbit: &mut Orbit) {
    ui.collapsing("Settings", |ui| {
        let mut smooth = settings.samples > 1;
        ui.checkbox(&mut settings.shadows, "Shadows");
        ui.checkbox(&mut smooth, "Multisampling");
        ui.checkbox(&mut orbit.orthographic, "Orthographic");
        ui.add(
            egui::Slider::new(&mut settings.detail, 0.0..=8.0)
                .clamping(egui::SliderClamping::Edits)
                .text("pixels of error"),
        );
        effects(ui, settings);
        settings.samples = if smooth { 4 } else { 1 };
    });
}

/// Draws the pause, step and speed controls. Returns whether a step was asked for.
pub fn playback_controls(ui: &mut Ui, paused: &mut bool, speed: &mut f64) -> bool {
    let step = ui.horizontal(|ui| {
        ui.toggle_value(paused, "Pause (Space)");
        ui.button("Step (.)").clicked()
    });
    ui.add(
        egui::Slider::new(speed, 0.05..=8.0)
            .logarithmic(true)
            .clamping(egui::SliderClamping::Edits)
            .text("speed"),
    );
    step.inner
}

fn effects(ui: &mut Ui, settings: &mut Settings) {
    ui.checkbox(&mut settings.soft_shadows, "Soft shadows");
    ui.checkbox(&mut settings.reflections, "Reflections");
    ui.checkbox(&mut settings.smooth_fades, "Smooth fades");
    ui.horizontal(|ui| {
        ui.label("Tone mapping");
        ui.selectable_value(&mut settings.tone_mapping, None, "Off");
        ui.selectable_value(&mut settings.tone_mapping, Some(ToneMapping::Neutral), "Neutral");
        ui.selectable_value(&mut settings.tone_mapping, Some(ToneMapping::Agx), "AgX");
    });
    for (value, range, name) in [
        (&mut settings.exposure, -4.0..=4.0, "exposure"),
        (&mut settings.bloom, 0.0..=4.0, "bloom"),
        (&mut settings.ambient_occlusion, 0.0..=4.0, "occlusion"),
    ] {
        ui.add(egui::Slider::new(value, range).clamping(egui::SliderClamping::Edits).text(name));
    }
}
