//! Draws a colour scale at the right of the picture: a bar for a range, or a list of categories.

use throng::glam::Vec2;
use throng::{Anchor, Widget};

use super::text::{INK, TextStyle, shorten};
use crate::color::scale::{ColorScale, Domain};
use crate::ticks::ticks;

/// A legend lists at most this many categories.
const MAX_ROWS: usize = 16;

/// Returns the legend's widgets, and the width that they take.
pub(super) fn legend(scale: &ColorScale, style: TextStyle, picture: Vec2) -> (Vec<Widget>, f32) {
    let line = style.line;
    // The unit goes on a line of its own, which keeps the legend narrow.
    let heading: Vec<String> = scale.label.replacen(" (", "\n(", 1).lines().map(shorten).collect();
    let heading = style.text(&heading.join("\n"));
    let top = heading.size().y + 0.4 * line;
    let mut parts = vec![(heading, Vec2::ZERO)];
    match &scale.domain {
        Domain::Range([low, high]) => {
            let share = |value: f64| ((value - low) / (high - low)) as f32;
            let size = [0.85 * line, (0.45 * picture.y).max(line)];
            let bar = Widget::color_bar(scale.ramp(), 0.0..=1.0, size)
                .ticks(ticks([*low, *high]).map(|(value, text)| (share(value), text)));
            let bar = bar.pixels(0.9 * line).color(INK).outline(INK, line / 24.0);
            parts.push((bar, Vec2::new(0.0, top)));
        }
        Domain::Categories(names) => {
            let pitch = 1.15 * line;
            let room = (((0.85 * picture.y - top) / pitch) as usize).clamp(2, MAX_ROWS);
            let listed = if names.len() > room { room - 1 } else { names.len() };
            let row_top = |row: usize| top + row as f32 * pitch;
            for (row, name) in names[..listed].iter().enumerate() {
                let swatch = Widget::rectangle([0.7 * line; 2]).color(scale.color(row as f64));
                parts.push((swatch, Vec2::new(0.0, row_top(row) + 0.15 * line)));
                parts.push((style.text(&shorten(name)), Vec2::new(1.1 * line, row_top(row))));
            }
            if listed < names.len() {
                let rest = style.text(&format!("and {} more", names.len() - listed));
                parts.push((rest, Vec2::new(0.0, row_top(listed))));
            }
        }
    }
    let size = parts.iter().fold(Vec2::ZERO, |size, (part, at)| size.max(*at + part.size()));
    let corner = Vec2::new(picture.x - style.margin() - size.x, 0.5 * (picture.y - size.y)).round();
    let placed = parts.into_iter().map(|(part, at)| part.at(Anchor::TopLeft, corner + at));
    (std::iter::once(style.backing(corner, size)).chain(placed).collect(), size.x)
}
