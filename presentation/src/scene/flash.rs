//! Hit flashes: a colour that is mixed over a figure and fades out.

use std::time::Duration;

use super::node::NodeMut;
use crate::color::{Color, unit_byte};
use crate::instances::sparse_set::SparseSet;
use crate::instances::table::InstanceTable;

struct Flash {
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
        self.scene.instances.style_mut(self.row).flash = color.to_bytes();
        self.scene.flashes.0.insert(self.row, flash);
    }
}

/// The flashes that have not faded out yet, by row.
#[derive(Default)]
pub(super) struct Flashes(SparseSet<Flash>);

impl Flashes {
    /// Writes each flash's strength at `time` into its row's style, and drops those that are over.
    pub fn fade(&mut self, instances: &mut InstanceTable, time: f64) {
        for position in (0..self.0.rows.len()).rev() {
            let (row, strength) =
                (self.0.rows[position], self.0.values[position].strength_at(time));
            instances.style_mut(row).flash[3] = strength;
            if strength == 0 {
                self.remove(row);
            }
        }
    }

    /// Makes every flash begin this many seconds later.
    pub fn shift_times(&mut self, seconds: f64) {
        self.0.values.iter_mut().for_each(|flash| flash.began += seconds);
    }

    pub fn relocate(&mut self, from: u32, to: u32) {
        self.0.relocate(from, to);
    }

    pub fn shrink(&mut self) {
        self.0.shrink();
    }

    pub fn remove(&mut self, row: u32) {
        self.0.remove(row);
    }
}
