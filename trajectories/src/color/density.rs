//! Measures the density of people around each agent with a Gaussian kernel, as Helbing, Johansson
//! and Al-Abideen do in "Dynamics of crowd disasters" (2007). Neighbours are found in a sorted grid.

use std::f32::consts::PI;

use throng::glam::Vec3;

use crate::figure::Figure;

/// This is the kernel's radius in metres.
pub(crate) const RADIUS: f32 = 1.0;
/// The kernel is cut off at this distance, past which lies 0.2% of its weight.
const REACH: f32 = 2.5 * RADIUS;
/// People who are further apart in height than this many metres are on different floors.
const STOREY: f32 = 1.5;

#[derive(Debug, Default)]
pub(crate) struct Density {
    /// These are the people's positions, in the order of their grid cells.
    sorted: Vec<([i32; 2], Vec3)>,
}

impl Density {
    /// Sets each person's value to the people on a square metre around them. Vehicles get none.
    pub fn measure(&mut self, figures: &mut [Figure]) {
        let cell = |at: Vec3| [at.x, at.z].map(|metres| (metres / REACH).floor() as i32);
        let counts = |figure: &Figure| figure.vehicle.is_none() && !figure.is_riding;
        self.sorted.clear();
        let people = figures.iter().filter(|figure| counts(figure));
        self.sorted.extend(people.map(|figure| (cell(figure.position), figure.position)));
        self.sorted.sort_unstable_by_key(|(cell, _)| *cell);
        for figure in figures {
            let at = figure.position;
            figure.value = if counts(figure) { self.around(cell(at), at).into() } else { f64::NAN };
        }
    }

    fn around(&self, [column, row]: [i32; 2], at: Vec3) -> f32 {
        let mut weight = 0.0;
        for column in column.saturating_sub(1)..=column.saturating_add(1) {
            let [first, last] = [[column, row.saturating_sub(1)], [column, row.saturating_add(1)]];
            let start = self.sorted.partition_point(|(cell, _)| *cell < first);
            for (_, other) in self.sorted[start..].iter().take_while(|(cell, _)| *cell <= last) {
                let squared = (*other - at).with_y(0.0).length_squared();
                if squared < REACH * REACH && (other.y - at.y).abs() < STOREY {
                    weight += (-squared / (RADIUS * RADIUS)).exp();
                }
            }
        }
        weight / (PI * RADIUS * RADIUS)
    }
}
