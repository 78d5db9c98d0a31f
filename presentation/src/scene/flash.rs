//! A brief wash of colour over a figure.

use std::time::Duration;

use super::{NodeMut, Scene};
use crate::Color;
use crate::color::unit_byte;

pub(super) struct Flash {
    began: f64,
    seconds: f32,
    strength: f32,
}

impl Flash {
    fn strength_at(&self, time: f64) -> u8 {
        unit_byte(self.strength * (1.0 - (time - self.began) as f32 / self.seconds).min(1.0))
    }
}

impl NodeMut<'_> {
    /// Mixes the figure towards `color`, by the colour's alpha at first and by nothing after `duration`.
    pub fn flash(&mut self, color: Color, duration: Duration) {
        let flash = Flash {
            began: self.time,
            seconds: duration.as_secs_f32(),
            strength: color.to_linear().w,
        };
        self.scene.rows.style_mut(self.row).flash = color.to_bytes();
        self.scene.flashes.insert(self.row, flash);
    }
}

impl Scene {
    pub(super) fn fade_flashes(&mut self) {
        for place in (0..self.flashes.rows.len()).rev() {
            let (row, strength) =
                (self.flashes.rows[place], self.flashes.values[place].strength_at(self.time));
            self.rows.style_mut(row).flash[3] = strength;
            if strength == 0 {
                self.flashes.remove(row);
            }
        }
    }
}
