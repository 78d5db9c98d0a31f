//! The geometry of a directional blend, which is interpolated in polar coordinates. Its gaits lie
//! along *spokes*, one for each direction. A velocity mixes the two spokes on either side of it by
//! their angles, and the gaits of each by speed. `blend_2d.wgsl` does the same, and the two must agree.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::Vec2;

/// Gaits of different speeds share a spoke if their directions are within this many radians.
const SAME_DIRECTION: f32 = 0.35;
/// Gaits of much the same speed do so only within this many.
const EXACT_DIRECTION: f32 = 0.03;

#[derive(Debug, PartialEq)]
pub(super) struct Spoke {
    /// This is its direction in radians, from 0 straight ahead round by the right to a whole turn.
    pub angle: f32,
    /// These are its stops in the blend, whose speeds rise.
    pub stops: Range<usize>,
}

/// Sorts points into spokes whose angles rise. It also returns the point that each stop stands for.
/// A point at the origin starts every spoke.
pub(super) fn arrange(points: &[Vec2]) -> (Vec<Spoke>, Vec<usize>) {
    let mut moving = Vec::from_iter((0..points.len()).filter(|&at| points[at] != Vec2::ZERO));
    moving.sort_by(|&a, &b| points[b].length().total_cmp(&points[a].length()));
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in moving {
        let point = points[index];
        let gap = |group: &[usize]| points[group[0]].angle_to(point).abs();
        let fits = |group: &&mut Vec<usize>| {
            let is_slower = 1.1 * point.length() < points[group[group.len() - 1]].length();
            gap(group) < if is_slower { SAME_DIRECTION } else { EXACT_DIRECTION }
        };
        match groups.iter_mut().filter(fits).min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups.resize(groups.len().max(1), Vec::new());
    let angle = |group: &[usize]| group.first().map_or(0.0, |&at| angle_of(points[at]));
    groups.sort_by(|a, b| angle(a).total_cmp(&angle(b)));

    let (origin, mut order) = (points.iter().position(|&it| it == Vec2::ZERO), Vec::new());
    let spokes = groups.iter().map(|group| {
        let first = order.len();
        order.extend(origin.iter().chain(group.iter().rev()));
        Spoke { angle: angle(group), stops: first..order.len() }
    });
    (spokes.collect(), order)
}

/// Gives the spokes on either side of a velocity, and the second one's share.
pub(super) fn around(spokes: &[Spoke], velocity: Vec2) -> (&Spoke, &Spoke, f32) {
    let angle = angle_of(velocity);
    let passed = spokes.iter().filter(|spoke| spoke.angle <= angle).count();
    let before = &spokes[passed.checked_sub(1).unwrap_or(spokes.len() - 1)];
    let after = spokes.get(passed).unwrap_or(&spokes[0]);
    let onwards = |to: f32| to - before.angle + if to < before.angle { TAU } else { 0.0 };
    let gap = onwards(after.angle);
    (before, after, if gap > 0.0 { (onwards(angle) / gap).min(1.0) } else { 0.0 })
}

fn angle_of(velocity: Vec2) -> f32 {
    if velocity == Vec2::ZERO { 0.0 } else { (PI - velocity.x.atan2(-velocity.y)) % TAU }
}
