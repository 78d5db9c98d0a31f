//! What is written over the picture: the title, the legend, the clock and the scale bar.

mod legend;
pub(crate) mod text;

use throng::glam::{UVec2, Vec2};
use throng::{Anchor, Hud, Widget};

use crate::color::scale::ColorScale;
use crate::options::Options;
use crate::ticks::{format_multiple, round_down};
use text::{INK, TextStyle};

#[derive(Debug)]
pub(crate) struct Annotations {
    title: Option<String>,
    has_legend: bool,
    has_clock: bool,
    has_scale_bar: bool,
    style: TextStyle,
    picture: Vec2,
    legend_width: f32,
    /// The clock and the scale bar are laid out again only when these change.
    clock_tenths: Option<i64>,
    scale_shown: Option<(f32, bool)>,
}

impl Annotations {
    pub fn new(options: &Options) -> Self {
        Self {
            title: options.title.clone(),
            has_legend: options.legend,
            has_clock: options.clock,
            has_scale_bar: options.scale_bar,
            style: TextStyle::for_picture(options.size),
            picture: Vec2::ZERO,
            legend_width: 0.0,
            clock_tenths: None,
            scale_shown: None,
        }
    }

    /// Lays out the title and the legend for a picture's size.
    pub fn lay_out(&mut self, hud: &mut Hud, size: [u32; 2], scale: Option<&ColorScale>) {
        (self.style, self.picture) = (TextStyle::for_picture(size), UVec2::from(size).as_vec2());
        (self.clock_tenths, self.scale_shown) = (None, None);
        if let Some(scale) = scale.filter(|_| self.has_legend) {
            let (widgets, width) = legend::legend(scale, self.style, self.picture);
            hud.set("legend", widgets);
            self.legend_width = width + 1.5 * self.style.margin();
        }
        if let Some(title) = &self.title {
            let title = self.style.text(title);
            let room = self.picture.x - 2.0 * self.style.margin();
            let line = self.style.line * (room / title.size().x).min(1.2);
            let title = title.pixels(line);
            let corner = Vec2::new(0.5 * (self.picture.x - title.size().x), self.style.margin());
            let backing = self.style.backing(corner, title.size());
            hud.set("title", [backing, title.at(Anchor::TopLeft, corner)]);
        }
    }

    /// Returns the corners of the part of the picture that no annotation covers.
    pub fn free_area(&self) -> [Vec2; 2] {
        let band = |shown: bool| self.style.margin() + f32::from(shown) * 1.6 * self.style.line;
        let min = Vec2::new(band(false), band(self.title.is_some()));
        let below = band(self.has_clock || self.has_scale_bar);
        let max = self.picture - Vec2::new(band(false) + self.legend_width, below);
        // In a tiny picture the annotations would leave no room.
        [min.min(0.2 * self.picture), max.max(0.6 * self.picture)]
    }

    pub fn show_clock(&mut self, hud: &mut Hud, seconds: f64) {
        let tenths = (seconds * 10.0).round() as i64;
        if self.has_clock && self.clock_tenths.replace(tenths) != Some(tenths) {
            let clock = self.style.text(&format!("t = {}", clock_text(tenths)));
            let corner = Vec2::new(self.style.margin(), self.baseline() - clock.size().y);
            let backing = self.style.backing(corner, clock.size());
            hud.set("clock", [backing, clock.at(Anchor::TopLeft, corner)]);
        }
    }

    /// Shows a bar of a round length. In perspective it holds only in the middle of the picture.
    pub fn show_scale_bar(&mut self, hud: &mut Hud, metres_per_pixel: f32, perspective: bool) {
        let scale = Some((metres_per_pixel, perspective));
        if !self.has_scale_bar || std::mem::replace(&mut self.scale_shown, scale) == scale {
            return;
        }
        let metres = round_down(f64::from(0.2 * self.picture.x * metres_per_pixel));
        let (length, unit) = if metres < 1e3 { (metres, "m") } else { (metres / 1e3, "km") };
        let place = if perspective { " at the centre" } else { "" };
        let label = self.style.text(&format!("{} {unit}{place}", format_multiple(length, length)));
        let (line, pixels) = (self.style.line, (metres as f32 / metres_per_pixel).round());
        let size = label.size() + Vec2::X * (0.4 * line + pixels);
        let corner = Vec2::new(self.picture.x - self.style.margin(), self.baseline()) - size;
        let stroke = (line / 12.0).round().max(1.0);
        let left = (corner + Vec2::new(size.x - pixels, 0.5 * line)).round();
        let mark = |x: f32, size: [f32; 2]| {
            let at = left + Vec2::X * x;
            Widget::rectangle(size).color(INK).at(Anchor::TopLeft, at).pivot(Anchor::Left)
        };
        let end = [stroke, 5.0 * stroke];
        let marks = [mark(0.0, [pixels, stroke]), mark(0.0, end), mark(pixels - stroke, end)];
        let text = [self.style.backing(corner, size), label.at(Anchor::TopLeft, corner)];
        hud.set("scale bar", text.into_iter().chain(marks));
    }

    fn baseline(&self) -> f32 {
        self.picture.y - self.style.margin()
    }
}

/// Writes a time in seconds, or from an hour up to a hundred as hours, minutes and seconds. A time
/// that is as large as a count from 1970 becomes the time of day.
fn clock_text(tenths: i64) -> String {
    let in_hours = |tenths: i64| {
        let (hours, minutes) = (tenths / 36_000, tenths / 600 % 60);
        format!("{hours}:{minutes:02}:{:04.1}", (tenths % 600) as f64 / 10.0)
    };
    match tenths {
        36_000..3_600_000 => in_hours(tenths),
        5_000_000_000..50_000_000_000 => in_hours(tenths % 864_000),
        _ => format!("{} s", format_multiple(tenths as f64 / 10.0, 0.1)),
    }
}

#[cfg(test)]
mod tests {
    use super::clock_text;

    #[test]
    fn the_clock_shows_seconds_then_hours_and_for_a_date_the_time_of_day() {
        assert_eq!(
            [66, 36_615, 17_145_648_020].map(clock_text),
            ["6.6 s", "1:01:01.5", "12:00:02.0"]
        );
    }
}
