//! A compiled blend space: which of its clips a value mixes, and how fast they then play.

use std::ops::Range;

use glam::{Vec2, vec2};

use super::compiled::{invalid, rate_of};
use super::spokes::{self, Spoke};
use super::state::saturate;
use super::triangulation::{MAX_POINTS, Triangulation};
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
    /// There is at least one stop. In one dimension and along each spoke, their values rise.
    pub stops: Vec<Stop>,
    pub space: Space,
    pub match_speed: bool,
    pub speed: f32,
    /// This is the rate of the stops that keep their own pace, or 0 if none does.
    pub own_rate: f32,
}

/// How a blend's stops are arranged.
#[derive(Debug, PartialEq)]
pub(super) enum Space {
    Line,
    /// There is a point for each stop.
    Triangles(Triangulation),
    /// A blend in two dimensions that matches speed has these.
    Spokes {
        spokes: Vec<Spoke>,
        /// This table has a row and a column for each stop. For two on neighbouring spokes, it says
        /// by what share their even mix strides further than their mean.
        extra_strides: Vec<f32>,
    },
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
        Self::new(model, [parameter; 2], stops, match_speed, speed)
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
        let (places, stop) = (Vec::from_iter(points.iter().map(|it| it.0)), |at: usize| {
            (points[at].0.length(), &points[at].1)
        });
        let (space, order) = if match_speed {
            let (spokes, order) = spokes::arrange(&places);
            (Space::Spokes { spokes, extra_strides: Vec::new() }, order)
        } else {
            (Space::Triangles(Triangulation::new(places)), (0..points.len()).collect())
        };
        let stops = order.into_iter().map(stop).collect();
        Ok(Self { space, ..Self::new(model, parameters, stops, match_speed, speed)? })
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
        for next in 1..stops.len() {
            let inverse_gap = (stops[next].value - stops[next - 1].value).recip();
            stops[next - 1].inverse_gap = if inverse_gap.is_finite() { inverse_gap } else { 0.0 };
        }
        // Of several stops at 0, the last is the one that shows while the figure stands.
        let own_rate = stops.iter().rev().find_map(|stop| stop.own_rate).unwrap_or(0.0);
        stops.iter_mut().for_each(|stop| stop.own_rate = stop.own_rate.and(Some(own_rate)));
        Ok(Self { parameters, stops, space: Space::Line, match_speed, speed, own_rate })
    }

    /// Shifts each clip of a blend in two dimensions so that a marker of its own falls where an
    /// earlier clip has one of that name. `markers_of` lists the names and phases of a clip's markers.
    pub fn align_markers<'a, I>(&mut self, markers_of: impl Fn(u16) -> I)
    where
        I: Iterator<Item = (&'a str, f32)>,
    {
        let mut known: Vec<(&str, f32)> = Vec::new();
        let is_aligned = self.is_2d();
        for stop in self.stops.iter_mut().filter(|stop| is_aligned && stop.own_rate.is_none()) {
            let shared = known.iter().find_map(|&(name, phase)| {
                markers_of(stop.clip).find(|own| own.0 == name).map(|own| own.1 - phase)
            });
            stop.offset = shared.unwrap_or(0.0);
            known.extend(markers_of(stop.clip).map(|(name, phase)| (name, phase - stop.offset)));
        }
    }

    /// Measures how the gaits of neighbouring spokes stride when they are mixed.
    pub fn measure_mixed_strides(&mut self, model: &Model) {
        let Self { stops, space: Space::Spokes { spokes, extra_strides }, .. } = self else {
            return;
        };
        let moving = |spoke: &Spoke| spoke.stops.clone().filter(|&at| stops[at].value > 0.0);
        let neighbours = spokes.iter().zip(spokes.iter().cycle().skip(1)).filter(|(a, b)| a != b);
        let pairs =
            neighbours.flat_map(|(a, b)| moving(a).flat_map(|a| moving(b).map(move |b| [a, b])));
        let pairs: Vec<[usize; 2]> = pairs.collect();
        let shifted = |at: usize| (usize::from(stops[at].clip), stops[at].offset);
        let gains =
            model.mixed_stride_gains(&Vec::from_iter(pairs.iter().map(|it| it.map(shifted))));
        *extra_strides = vec![0.0; stops.len() * stops.len()];
        for ([a, b], gain) in pairs.into_iter().zip(gains) {
            extra_strides[a * stops.len() + b] = gain - 1.0;
        }
    }

    #[inline]
    pub fn is_2d(&self) -> bool {
        !matches!(self.space, Space::Line)
    }

    /// Gives the value to look up, from what `read` gives for each parameter. A matched speed counts
    /// in the figure's own lengths, since its stride grows with it.
    #[inline]
    pub fn value(&self, read: impl Fn(usize) -> f32, inverse_scale: f32) -> Vec2 {
        let y = if self.is_2d() { read(self.parameters[1]) } else { 0.0 };
        vec2(read(self.parameters[0]), y) * self.scale_factor(inverse_scale)
    }

    #[inline]
    pub fn scale_factor(&self, inverse_scale: f32) -> f32 {
        if self.match_speed { inverse_scale } else { 1.0 }
    }

    /// Gives the indices of the stops that `value` mixes, with their shares. Some shares may be 0.
    fn shares(&self, value: Vec2) -> [(usize, f32); 4] {
        let along = |stops: Range<usize>, value: f32, weight: f32| {
            let (low, high, share) = around(&self.stops[stops.clone()], value);
            [(stops.start + low, weight * (1.0 - share)), (stops.start + high, weight * share)]
        };
        match &self.space {
            Space::Line => {
                let [low, high] = along(0..self.stops.len(), value.x, 1.0);
                [low, high, (high.0, 0.0), (high.0, 0.0)]
            }
            Space::Triangles(triangulation) => {
                let (corners, shares) = triangulation.weights(value);
                let [a, b, c] = [0, 1, 2].map(|at| (usize::from(corners[at]), shares[at]));
                [a, b, c, (c.0, 0.0)]
            }
            Space::Spokes { spokes, .. } => {
                let (before, after, share) = spokes::around(spokes, value);
                let [a, b] = along(before.stops.clone(), value.length(), 1.0 - share);
                let [c, d] = along(after.stops.clone(), value.length(), share);
                // Both spokes can start from the clip that stands still, which then plays once.
                let same =
                    if self.stops[a.0].value + self.stops[c.0].value == 0.0 { c.1 } else { 0.0 };
                [(a.0, a.1 + same), b, (c.0, c.1 - same), d]
            }
        }
    }

    /// Gives the stops that `value` mixes, with their shares. Some shares may be 0.
    pub fn mix(&self, value: Vec2) -> [(&Stop, f32); 4] {
        self.shares(value).map(|(index, share)| (&self.stops[index], share))
    }

    /// Gives the stop with the largest share. Of two with equal shares, it is the later. A figure
    /// between two spokes counts as standing only if more than half of it does.
    pub fn heaviest(&self, value: Vec2) -> &Stop {
        let counted = self.mix(value).map(|(stop, share)| {
            (stop, if stop.own_rate.is_some() && share < 0.5 { 0.0 } else { share })
        });
        let [first, rest @ ..] = counted;
        rest.into_iter().fold(first, |best, next| if next.1 >= best.1 { next } else { best }).0
    }

    /// Gives the loops a second at a value.
    #[inline]
    pub fn rate(&self, value: Vec2) -> f32 {
        let rate = if self.is_2d() {
            self.rate_in_plane(value)
        } else {
            let (low, high, share) = around(&self.stops, value.x);
            let (low, high) = (&self.stops[low], &self.stops[high]);
            let mix = |low: f32, high: f32| low + (high - low) * share;
            match self.match_speed {
                true => value.x / mix(low.value * low.seconds, high.value * high.seconds),
                false => mix(low.seconds, high.seconds).recip(),
            }
        };
        if rate.is_finite() {
            (rate * self.speed).clamp(-MAX_BLEND_RATE, MAX_BLEND_RATE)
        } else {
            0.0
        }
    }

    #[inline(never)]
    fn rate_in_plane(&self, value: Vec2) -> f32 {
        let shares = self.shares(value);
        let seconds = shares.map(|(at, share)| share * self.stops[at].seconds);
        let Space::Spokes { extra_strides, .. } = &self.space else {
            return seconds.iter().sum::<f32>().recip();
        };
        let strides = [0, 1, 2, 3].map(|at| seconds[at] * self.stops[shares[at].0].value);
        let moving = shares.map(|(at, share)| if self.stops[at].value > 0.0 { share } else { 0.0 });
        let extra = [(0, 2), (0, 3), (1, 2), (1, 3)].map(|(a, b)| {
            4.0 * moving[a]
                * moving[b]
                * extra_strides[shares[a].0 * self.stops.len() + shares[b].0]
        });
        let gain = 1.0 + extra.iter().sum::<f32>() / moving.iter().sum::<f32>().powi(2);
        value.length() / (strides.iter().sum::<f32>() * gain)
    }
}

/// Gives the indices of the stops on either side of `value`, and the second one's share.
#[inline]
fn around(stops: &[Stop], value: f32) -> (usize, usize, f32) {
    let inner = stops.get(1..stops.len() - 1).unwrap_or_default();
    let below = inner.iter().filter(|stop| stop.value <= value).count();
    let share = saturate((value - stops[below].value) * stops[below].inverse_gap);
    (below, (below + 1).min(stops.len() - 1), share)
}
