//! A compiled blend space: which of its clips a value mixes, and how fast they then play.

use glam::{Vec2, vec2};

use super::blend_2d::{MAX_POINTS, Triangulation};
use super::compiled::{invalid, rate_of};
use super::state::saturate;
use crate::error::SceneError;
use crate::model::Model;

/// A blend makes at most this many loops a second. One wild parameter would otherwise push the phase so far
/// that it lost its fraction for good.
const MAX_BLEND_RATE: f32 = 1000.0;
/// Two points coincide if they are closer than this share of the blend's size.
const MIN_SEPARATION: f32 = 1e-3;

/// A blend space in one or two dimensions, whose clips share one phase.
#[derive(Debug, PartialEq)]
pub(super) struct Blend {
    /// A blend in one dimension has its one parameter twice.
    pub parameters: [usize; 2],
    /// There is at least one stop. In one dimension, their values rise.
    pub stops: Vec<Stop>,
    /// A blend in two dimensions has a point for each stop.
    pub plane: Option<Triangulation>,
    pub match_speed: bool,
    pub speed: f32,
    /// This is the rate of the stops that keep their own pace, or 0 if none does.
    pub own_rate: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stop {
    pub value: f32,
    pub clip: u16,
    pub seconds: f32,
    /// A clip that keeps its own pace instead of the blend's phase makes this many loops a second.
    pub own_rate: Option<f32>,
    /// This is one over the distance to the next stop, or 0 for the last one.
    pub inverse_gap: f32,
    /// The clip's phase is this far ahead of the blend's.
    pub offset: f32,
}

impl Blend {
    /// Makes a blend along one parameter, which is given by its name and its index.
    pub fn along_line(
        model: &Model,
        (name, parameter): (&str, usize),
        stops: &[(f32, String)],
        match_speed: bool,
        speed: f32,
    ) -> Result<Self, SceneError> {
        if stops.is_empty() || stops.iter().any(|(value, _)| !value.is_finite()) {
            return Err(invalid(
                model,
                &format!("the blend on {name:?} needs stops with finite values"),
            ));
        }
        let mut stops = Vec::from_iter(stops.iter().map(|(value, clip)| (*value, clip)));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut blend = Self::new(model, [parameter; 2], stops, match_speed, speed)?;
        for next in 1..blend.stops.len() {
            let inverse_gap = (blend.stops[next].value - blend.stops[next - 1].value).recip();
            blend.stops[next - 1].inverse_gap =
                if inverse_gap.is_finite() { inverse_gap } else { 0.0 };
        }
        Ok(blend)
    }

    /// Makes a blend over two parameters.
    pub fn in_plane(
        model: &Model,
        (name, parameters): (&str, [usize; 2]),
        points: &[(Vec2, String)],
        match_speed: bool,
        speed: f32,
    ) -> Result<Self, SceneError> {
        let refuse =
            |problem: String| Err(invalid(model, &format!("the blend on {name:?} {problem}")));
        if !(1..=MAX_POINTS).contains(&points.len()) {
            return refuse(format!("needs from 1 to {MAX_POINTS} points, not {}", points.len()));
        }
        if let Some((point, clip)) = points.iter().find(|it| !it.0.length_squared().is_finite()) {
            return refuse(format!("has {clip:?} at {point}, which is not finite"));
        }
        let size = points.iter().map(|it| it.0.distance(points[0].0)).fold(0.0, f32::max);
        for (index, (point, clip)) in points.iter().enumerate() {
            let is_near = |other: &&(Vec2, _)| other.0.distance(*point) <= MIN_SEPARATION * size;
            if let Some((_, other)) = points[..index].iter().find(is_near) {
                return refuse(format!("has both {other:?} and {clip:?} at {point}"));
            }
        }
        let stops = points.iter().map(|(point, clip)| (point.length(), clip)).collect();
        let plane = Triangulation::new(points.iter().map(|it| it.0).collect(), match_speed);
        Ok(Self { plane: Some(plane), ..Self::new(model, parameters, stops, match_speed, speed)? })
    }

    fn new(
        model: &Model,
        parameters: [usize; 2],
        stops: Vec<(f32, &String)>,
        match_speed: bool,
        speed: f32,
    ) -> Result<Self, SceneError> {
        let stop = |(value, name): (f32, &String)| {
            let clip = model.clip_index(name)?;
            let seconds = model.0.clips[clip].seconds;
            let own_rate = (match_speed && value == 0.0).then(|| rate_of(seconds) * speed);
            Ok(Stop { value, clip: clip as u16, seconds, own_rate, inverse_gap: 0.0, offset: 0.0 })
        };
        let mut stops = stops.into_iter().map(stop).collect::<Result<Vec<Stop>, SceneError>>()?;
        // Of several stops at 0, the last is the one that shows while the figure stands.
        let own_rate = stops.iter().rev().find_map(|stop| stop.own_rate).unwrap_or(0.0);
        stops.iter_mut().for_each(|stop| stop.own_rate = stop.own_rate.and(Some(own_rate)));
        Ok(Self { parameters, stops, plane: None, match_speed, speed, own_rate })
    }

    /// Shifts each clip of a blend in two dimensions so that a marker of its own falls where an
    /// earlier clip has one of that name. `markers_of` lists the names and phases of a clip's markers.
    pub fn align_markers<'a, I>(&mut self, markers_of: impl Fn(u16) -> I)
    where
        I: Iterator<Item = (&'a str, f32)>,
    {
        let mut known: Vec<(&str, f32)> = Vec::new();
        let is_aligned = self.plane.is_some();
        for stop in self.stops.iter_mut().filter(|stop| is_aligned && stop.own_rate.is_none()) {
            let shared = known.iter().find_map(|&(name, phase)| {
                markers_of(stop.clip).find(|own| own.0 == name).map(|own| own.1 - phase)
            });
            stop.offset = shared.unwrap_or(0.0);
            known.extend(markers_of(stop.clip).map(|(name, phase)| (name, phase - stop.offset)));
        }
    }

    /// Gives the value to look up, from what `read` gives for each parameter. A matched speed counts
    /// in the figure's own lengths, since its stride grows with it.
    #[inline]
    pub fn value(&self, read: impl Fn(usize) -> f32, inverse_scale: f32) -> Vec2 {
        let y = if self.plane.is_some() { read(self.parameters[1]) } else { 0.0 };
        vec2(read(self.parameters[0]), y) * self.scale_factor(inverse_scale)
    }

    #[inline]
    pub fn scale_factor(&self, inverse_scale: f32) -> f32 {
        if self.match_speed { inverse_scale } else { 1.0 }
    }

    /// Gives the stops that `value` mixes, with their shares. Some shares may be 0.
    pub fn mix(&self, value: Vec2) -> [(&Stop, f32); 3] {
        let Some(plane) = &self.plane else {
            let (low, high, share) = self.around(value.x);
            return [(low, 1.0 - share), (high, share), (high, 0.0)];
        };
        let (corners, shares) = plane.weights(value);
        [0, 1, 2].map(|corner| (&self.stops[usize::from(corners[corner])], shares[corner]))
    }

    /// Gives the stop with the largest share. Of two with equal shares, it is the later.
    pub fn heaviest(&self, value: Vec2) -> &Stop {
        let [first, rest @ ..] = self.mix(value);
        rest.into_iter().fold(first, |best, next| if next.1 >= best.1 { next } else { best }).0
    }

    /// Gives the stops on either side of `value`, and the second one's share.
    #[inline]
    fn around(&self, value: f32) -> (&Stop, &Stop, f32) {
        let inner = self.stops.get(1..self.stops.len() - 1).unwrap_or_default();
        let below = inner.iter().filter(|stop| stop.value <= value).count();
        let (low, high) = (&self.stops[below], &self.stops[(below + 1).min(self.stops.len() - 1)]);
        (low, high, saturate((value - low.value) * low.inverse_gap))
    }

    /// Gives the loops a second at a value.
    #[inline]
    pub fn rate(&self, value: Vec2) -> f32 {
        let rate = match &self.plane {
            Some(plane) => self.rate_in_plane(plane, value),
            None => {
                let (low, high, share) = self.around(value.x);
                let mix = |low: f32, high: f32| low + (high - low) * share;
                match self.match_speed {
                    true => value.x / mix(low.value * low.seconds, high.value * high.seconds),
                    false => mix(low.seconds, high.seconds).recip(),
                }
            }
        };
        if rate.is_finite() {
            (rate * self.speed).clamp(-MAX_BLEND_RATE, MAX_BLEND_RATE)
        } else {
            0.0
        }
    }

    #[inline(never)]
    fn rate_in_plane(&self, plane: &Triangulation, value: Vec2) -> f32 {
        let (corners, shares) = plane.weights(value);
        let (mut seconds, mut stride, mut longest) = (0.0, Vec2::ZERO, 0.0);
        for (corner, share) in corners.map(usize::from).into_iter().zip(shares.to_array()) {
            let stop = &self.stops[corner];
            seconds += share * stop.seconds;
            stride += share * stop.seconds * plane.points[corner];
            longest += share * stop.seconds * stop.value;
        }
        // Only the speed along the stride counts, since there may be no clip for the rest. Strides in
        // opposite directions cancel.
        let along = value.dot(stride.normalize_or_zero()).max(0.0);
        let stride = stride.length().max(0.25 * longest);
        if self.match_speed { along / stride } else { seconds.recip() }
    }
}
