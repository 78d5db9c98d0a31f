//! Lays out the armies' formations, and says where every fighter belongs.
//!
//! A front runs along X and is cut into lanes, with one column of each army in every lane. A column
//! is a line of archers and a queue of companies. Its dead are replaced at the rear, and whenever
//! too few are left fighting, the first company charges and the others march up.

use serde::{Deserialize, Serialize};
use throng_sim::{Component, glam::Vec2};

use crate::{
    fighter::{Team, WeaponKind},
    rng::Rng,
};

/// A column of a large battle has this many fighters.
const FIGHTERS_PER_COLUMN: f32 = 240.0;
const ARCHER_SHARE: f32 = 0.15;
/// Neighbours in a formation stand this many metres apart.
const SPACING: f32 = 1.9;
/// Companies stand this many metres apart.
const GAP: f32 = 3.0;

/// Identifies a fighter's position in its army's formation.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Post {
    pub(crate) column: u32,
    /// This numbers a column's archers, and separately its swordsmen in the order of their joining.
    pub(crate) serial: u32,
}

impl Component for Post {}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Column {
    pub(crate) team: Team,
    /// The lane's middle crosses the front here.
    pub(crate) centre: Vec2,
    /// This is the sign of Z that leads to the enemy.
    pub(crate) forward: f32,
    pub(crate) swordsmen: u32,
    pub(crate) archers: u32,
    /// The column has lost this many swordsmen so far.
    losses: u32,
    /// The column keeps at least this many swordsmen in the fight.
    min_engaged: u32,
    /// This many companies have charged.
    charged: u32,
}

/// Says where a fighter with no target should be.
pub(crate) struct Orders {
    pub(crate) place: Vec2,
    /// This says whether its company has been sent into the fight.
    pub(crate) charging: bool,
}

/// `Field` is a resource that describes the ground, which is flat and centred on the origin.
#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    half_extent: Vec2,
    fronts: u32,
    files: u32,
    ranks: u32,
    /// This is the distance in metres from the front to the first archers, and `reserve_depth` is
    /// that to the first waiting company.
    archer_depth: f32,
    reserve_depth: f32,
    pub(crate) columns: Vec<Column>,
}

impl Field {
    /// Lays out `count` fighters. Larger battles get more fronts, so that the field stays about
    /// square and the same share of the fighters is engaged.
    pub(crate) fn new(count: usize, rng: Rng) -> Self {
        let side = count as f32 / 2.0;
        let lanes = (side / FIGHTERS_PER_COLUMN).max((side / 11.0).sqrt()).round().max(1.0);
        let fronts = ((lanes / 14.0).sqrt() as u32) | 1;
        let lanes = (lanes / fronts as f32).round() as u32;
        let column = side / (lanes * fronts) as f32;
        let company = (column * 0.3).clamp(1.0, 40.0);
        let files = (company * 2.5).sqrt().round() as u32;
        let ranks = (company / files as f32).round().max(1.0) as u32;

        let archer_depth = 9.0 + ranks as f32 * SPACING;
        let archer_ranks = (column * ARCHER_SHARE / files as f32).ceil();
        let reserve_depth = archer_depth + archer_ranks * SPACING + GAP;
        let companies = (column * (1.0 - ARCHER_SHARE) / (files * ranks) as f32).ceil();
        let depth = reserve_depth + companies * (ranks as f32 * SPACING + GAP) + GAP;
        let width = files as f32 * SPACING + GAP;

        let total = 2 * (lanes * fronts) as usize;
        let column = |at: usize| {
            let (lane, front) = (at as u32 / 2 % lanes, at as u32 / 2 / lanes);
            let front = front as i32 - fronts as i32 / 2;
            let x = (lane as f32 - (lanes - 1) as f32 / 2.0) * width;
            let team = if at.is_multiple_of(2) { Team::Red } else { Team::Blue };
            // Blue gets the odd fighter, since red has the hero.
            let size = (count / total + usize::from(total - 1 - at < count % total)) as u32;
            let archers = (size as f32 * ARCHER_SHARE) as u32;
            let min_engaged = ((files * ranks) as f32 * 1.6).min(column * 0.45).max(1.0);
            let min_engaged = (min_engaged * rng.fork(at as u64).range(0.5, 1.0)).ceil() as u32;
            Column {
                team,
                centre: Vec2::new(x, front as f32 * 2.0 * depth + front_offset(x, front)),
                // Neighbouring fronts are mirrored, so that an army's camps stand back to back.
                forward: if (team == Team::Red) == (front % 2 == 0) { 1.0 } else { -1.0 },
                swordsmen: size - archers,
                archers,
                losses: 0,
                min_engaged,
                charged: min_engaged.div_ceil(files * ranks),
            }
        };
        Self {
            half_extent: Vec2::new(lanes as f32 * width / 2.0, fronts as f32 * depth) + 2.0 * GAP,
            columns: (0..total).map(column).collect(),
            fronts,
            files,
            ranks,
            archer_depth,
            reserve_depth,
        }
    }

    /// Returns how far the field reaches from the origin along X and Z, in metres. No fighter
    /// leaves it.
    pub fn half_extent(&self) -> Vec2 {
        self.half_extent
    }

    /// Returns how many fronts there are. They run along X, and the middle one through the origin.
    pub fn fronts(&self) -> u32 {
        self.fronts
    }

    pub(crate) fn column(&self, post: Post) -> &Column {
        &self.columns[post.column as usize]
    }

    pub(crate) fn archer_depth(&self) -> f32 {
        self.archer_depth
    }

    /// Returns the metres that the companies ahead of a swordsman's take up when they stand with no
    /// gaps.
    pub(crate) fn depth_ahead(&self, post: Post) -> f32 {
        (post.serial / (self.files * self.ranks) * self.ranks) as f32 * SPACING
    }

    pub(crate) fn orders(&self, post: Post, weapon: WeaponKind) -> Orders {
        let column = self.column(post);
        let (row, file) = (post.serial / self.files, post.serial % self.files);
        let (company, rank) = (row / self.ranks, (row % self.ranks) as f32 * SPACING);
        let across = (file as f32 - (self.files - 1) as f32 / 2.0) * SPACING;
        let charging = weapon == WeaponKind::Sword && company < column.charged;
        let (across, back) = if weapon == WeaponKind::Bow {
            // Archers stand half a file aside, so that a charge passes between them.
            (across + SPACING / 2.0, self.archer_depth + row as f32 * SPACING)
        } else if charging {
            // A charging company spreads wide enough to close the gaps between lanes.
            (across * (1.0 + GAP / (self.files as f32 * SPACING)), rank - 1.0)
        } else {
            let ahead = (company - column.charged) as f32;
            (across, self.reserve_depth + ahead * (self.ranks as f32 * SPACING + GAP) + rank)
        };
        Orders { place: column.centre + Vec2::new(across, -back * column.forward), charging }
    }

    /// Notes a death, and gives the post of the replacement.
    pub(crate) fn replace(&mut self, dead: Post, weapon: WeaponKind) -> Post {
        if weapon == WeaponKind::Bow {
            return dead;
        }
        let column = &mut self.columns[dead.column as usize];
        let serial = column.swordsmen + column.losses;
        column.losses += 1;
        column.charged = (column.losses + column.min_engaged).div_ceil(self.files * self.ranks);
        Post { serial, ..dead }
    }
}

/// Returns how far a front strays from a straight line: a smooth wave of 3 m that is zero at the
/// origin.
fn front_offset(x: f32, front: i32) -> f32 {
    let phase = (x / 170.0 + front as f32 * 0.37).rem_euclid(1.0) * 2.0 - 1.0;
    12.0 * phase * (1.0 - phase.abs())
}
