//! Selects a character of a battle or a replay, follows it with the camera, and shows it in the
//! panel below the bridge's counts.

use egui::Ui;
use throng::glam::Vec3;
use throng::{Bridge, Color, Entity, Frame, KeyCode, MouseButton, Orbit};

use super::panel;

const OUTLINE: u32 = 0xffe27a;

#[derive(Default)]
pub struct Selection {
    pub selected: Option<u64>,
    pub following: bool,
}

impl Selection {
    /// Selects the character that was clicked. Call it before presenting, while the scene is as the
    /// user saw it.
    pub fn take_input(&mut self, bridge: &mut Bridge, frame: &Frame<'_>) {
        if let Some(pixel) = frame.input().click(MouseButton::Left) {
            let picked = match bridge.scene().terrain() {
                Some(_) => bridge.pick_visible(pixel, frame.size()),
                None => bridge.pick(pixel, frame.size()),
            };
            self.select(bridge, picked);
        }
        self.following ^= frame.input().was_pressed(KeyCode::KeyF);
    }

    pub fn select(&mut self, bridge: &mut Bridge, id: Option<u64>) {
        if let Some(mut old) = self.selected.and_then(|old| bridge.companion_mut(old)) {
            old.set_outline(None);
        }
        self.selected = id;
    }

    /// Outlines the selected character and places the camera. Call it after presenting, so that the
    /// camera and the character are at the same instant.
    pub fn update_camera(&mut self, bridge: &mut Bridge, orbit: &mut Orbit) {
        for index in 0..bridge.deaths().len() {
            let death = bridge.deaths()[index];
            if self.selected == Some(death.id)
                && let Some(mut body) = bridge.scene_mut().node_mut(death.node)
            {
                body.set_outline(None);
            }
        }
        if let Some(mut companion) = self.selected.and_then(|id| bridge.companion_mut(id)) {
            companion.set_outline(Color::hex(OUTLINE));
            if self.following {
                orbit.target = companion.read().world_placement().translation + Vec3::Y;
            }
        }
        let camera = bridge.scene().terrain().map_or(orbit.camera(), |it| orbit.camera_above(it));
        *bridge.scene_mut().camera_mut() = camera;
    }

    /// Returns the end of the window's title.
    pub fn summary(&self, paused: bool) -> String {
        let selected =
            self.selected.and_then(Entity::from_bits).map(|entity| format!(", entity {entity}"));
        format!("{}{}", if paused { ", paused" } else { "" }, selected.unwrap_or_default())
    }

    /// Draws the bridge's counts and the selection. `components` are those of the selected
    /// character, where they are known.
    pub fn panel(&mut self, ui: &mut Ui, bridge: &Bridge, components: &[String]) {
        let (census, counts, times) = (bridge.census(), bridge.scene().counts(), bridge.times());
        let counts = [
            ("live", census.live),
            ("leaving", census.leaving),
            ("pending", census.pending),
            ("particles", counts.particles),
        ];
        let times = [
            ("tick", times.tick),
            ("capture", times.capture),
            ("present", times.present),
            ("animate", times.animate),
        ];
        let counts = counts.map(|(name, count)| (name, format!("{count:>7}")));
        panel::table(
            ui,
            "bridge",
            counts.into_iter().chain(times.map(|(stage, time)| (stage, panel::time(time)))),
        );
        ui.separator();
        let Some(id) = self.selected else {
            ui.weak("Click a character to look into it.");
            return;
        };
        let node = bridge.companion(id).and_then(|node| bridge.scene().node(node));
        ui.horizontal(|ui| {
            let entity =
                Entity::from_bits(id).map_or_else(|| id.to_string(), |entity| entity.to_string());
            ui.strong(format!("Entity {entity}{}", if node.is_some() { "" } else { " (gone)" }));
            ui.checkbox(&mut self.following, "Follow (F)");
        });
        for component in components {
            ui.small(component);
        }
        panel::clips(ui, node);
    }
}
