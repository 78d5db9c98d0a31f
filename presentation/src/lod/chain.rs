//! An outfit's levels of detail, finest first.

use glam::Vec3;
use rayon::prelude::*;

use super::bounds::Sphere;
use super::coarse::Shell;
use super::merge::{Fitting, Worn, largest_scale};
use super::paint::{Draft, paint};
use super::part::Sources;
use super::reference_views::Portrait;
use super::skin::Skin;
use super::vertex::{Coat, Piece, Shift, triangles};
use super::{bounds, octahedron, skin};
use crate::look::outfit::Outfit;
use crate::model::data::Joint;

pub(crate) const MOST_LEVELS: usize = 16;
/// Each level's error, as the pixels across at which a figure has one pixel of it.
const NEAR_SIZES: [f32; 6] = [512.0, 256.0, 128.0, 64.0, 32.0, 16.0];
const FAR_SIZES: [f32; 8] = [68.0, 48.0, 34.0, 24.0, 17.0, 12.0, 8.5, 6.0];
const LAST_SIZE: f32 = 4.0;
/// A level is worth its draws only with at most this share of the cost of the one before.
const WORTHWHILE: f32 = 0.75;
/// A mesh of so few triangles is its own last level.
const FEW_TRIANGLES: usize = 12;

pub(crate) struct Rung {
    /// It may be drawn where this much error is allowed, in the node's own units.
    pub error: f32,
    pub pieces: Vec<Piece>,
    /// It uses only the ladder's first so many joints.
    pub joints: usize,
}

impl Rung {
    fn new(error: f32, pieces: Vec<Piece>) -> Self {
        Self { error, pieces, joints: 0 }
    }

    fn cost(&self) -> f32 {
        let painted = self.pieces.iter().all(|piece| matches!(piece.coat, Coat::Painted { .. }));
        triangles(&self.pieces) as f32 * if painted { 0.7 } else { 1.0 }
    }
}

pub(crate) struct Ladder {
    /// Empty when the outfit shows nothing.
    pub rungs: Vec<Rung>,
    pub joints: Vec<Joint>,
    pub shifts: Vec<Shift>,
    /// Holds every pose, in the node's own space.
    pub reach: Sphere,
    /// Holds the rest pose.
    pub rest: Sphere,
}

impl Ladder {
    /// `None` if the outfit has more joints than a vertex can name.
    pub fn new(outfit: &Outfit, sources: &mut Sources) -> Option<Self> {
        let mut fitting = Fitting::new(outfit, sources);
        let mut worn = vec![fitting.body()];
        worn.extend(outfit.attachments.iter().map(|carried| fitting.carried(carried, sources)));
        let stand_ins = outfit.custom_lods.iter().map(|level| fitting.stand_in(level, sources));
        let stand_ins: Vec<Worn<'_>> = stand_ins.collect();
        let Fitting { wearer, joints, shifts, .. } = fitting;
        if joints.len() > usize::from(u16::MAX) {
            return None;
        }

        let skin = Skin::new(&wearer.rig, &joints);
        let full = gather(&worn, 0.0);
        let corners = full.pieces.iter().flat_map(|piece| &piece.corners);
        let positions: Vec<Vec3> = corners.map(|corner| skin.position(corner)).collect();
        let size = skin::size_of(positions.iter().copied());
        let is_worth_levels = triangles(&full.pieces) > FEW_TRIANGLES && size.is_normal();
        let mut rungs = vec![full];
        for (stand_in, level) in stand_ins.iter().zip(&outfit.custom_lods) {
            let mut rung = gather(&worn[1..], size / level.below_pixels);
            stand_in.add_to(&mut rung.pieces, 0.0);
            rungs.push(Rung::new(size / level.below_pixels, rung.pieces));
        }
        if stand_ins.is_empty() && is_worth_levels {
            let maker = Maker {
                skin: &skin,
                shifts: &shifts,
                elders: skin::elders(&outfit.model.0, &joints),
                size,
                both_sides: wearer.rig.mirrors,
                inside_out: outfit.base.matrix3.determinant() < 0.0,
            };
            maker.extend(&mut rungs, &worn);
        }
        rungs.truncate(if positions.is_empty() { 0 } else { MOST_LEVELS });
        rungs.iter_mut().for_each(|rung| rung.error *= largest_scale(&outfit.base));

        let joints = order_joints(&mut rungs, &joints);
        let corners = rungs.iter().flat_map(|rung| &rung.pieces).flat_map(|piece| &piece.corners);
        let reach = bounds::reach(&outfit.model.0, &wearer.rig, &joints, &shifts, corners);
        let rest = Sphere::around(positions.into_iter()).moved(&outfit.base);
        Some(Self { rungs, joints, shifts, reach: reach.moved(&outfit.base), rest })
    }
}

fn gather(worn: &[Worn<'_>], error: f32) -> Rung {
    let mut pieces = Vec::new();
    let worst = worn.iter().map(|worn| worn.add_to(&mut pieces, error)).fold(0.0, f32::max);
    Rung::new(worst, pieces)
}

/// Makes levels automatically.
struct Maker<'a> {
    skin: &'a Skin,
    shifts: &'a [Shift],
    elders: Vec<Option<usize>>,
    size: f32,
    both_sides: bool,
    inside_out: bool,
}

impl Maker<'_> {
    fn extend(&self, rungs: &mut Vec<Rung>, worn: &[Worn<'_>]) {
        worn.iter().for_each(Worn::simplify);
        let mut candidates = self.far(gather(worn, self.size / 200.0).pieces);
        let first_far = candidates.iter().map(|rung| rung.error).fold(f32::INFINITY, f32::min);
        for error in NEAR_SIZES.map(|pixels| self.size / pixels) {
            if error < first_far {
                let mut pieces = gather(worn, error).pieces;
                for piece in &mut pieces {
                    self.skin.shed_influences(&mut piece.corners, 0.5 * error);
                }
                candidates.push(Rung::new(error, pieces));
            }
        }
        candidates.sort_by(|a, b| a.error.total_cmp(&b.error));
        for rung in candidates.into_iter().filter(|rung| !rung.pieces.is_empty()) {
            if rungs.last().is_some_and(|finer| rung.cost() <= WORTHWHILE * finer.cost()) {
                // Of two levels with one error, only the coarser would ever be chosen.
                rungs.pop_if(|finer| finer.error >= rung.error);
                rungs.push(rung);
            }
        }
    }

    fn far(&self, mut pieces: Vec<Piece>) -> Vec<Rung> {
        pieces.iter_mut().for_each(|piece| self.unmirror(piece));
        let portrait = Portrait::new(&pieces, self.skin);
        if portrait.coverage == 0.0 {
            return Vec::new();
        }
        let shell = Shell::new(&portrait, self.skin, self.shifts, self.size);
        let drafts = FAR_SIZES.par_iter().filter_map(|pixels| {
            let error = self.size / pixels;
            Some(self.finish(&portrait, shell.draft(error)?, error))
        });
        let mut rungs: Vec<Rung> = drafts.collect();
        let error = self.size / LAST_SIZE;
        rungs.extend(
            super::octahedron::draft(&portrait, self.skin)
                .map(|draft| self.finish(&portrait, draft, error)),
        );
        rungs
    }

    fn finish(&self, portrait: &Portrait, mut draft: Draft, error: f32) -> Rung {
        for (corner, &position) in draft.corners.iter_mut().zip(&draft.positions) {
            let to_reference = self.skin.reference(corner);
            let length =
                |shift: &Shift| to_reference.transform_vector3(shift.position.into()).length();
            if corner.shifts(self.shifts).iter().map(length).sum::<f32>() < 0.5 * error {
                corner.extra.shifts = [0, 0];
            }
            self.skin.place(corner, position);
        }
        self.skin.shed_influences(&mut draft.corners, 0.7 * error);
        self.skin.shed_bones(&mut draft.corners, &self.elders, 0.3 * error);
        let mut painting = paint(portrait, &draft, self.skin, error, self.both_sides);
        self.unmirror(&mut painting.piece);
        Rung::new(error.max(painting.smear), vec![painting.piece])
    }

    /// Pieces are wound for the node's space, but painted in the model's. This goes either way,
    /// and keeps each triangle's first vertex.
    fn unmirror(&self, piece: &mut Piece) {
        if self.inside_out {
            piece.indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
    }
}

/// Drops unused joints and puts first those that coarse levels use. A palette made for one level
/// then serves every coarser one too.
fn order_joints(rungs: &mut [Rung], joints: &[Joint]) -> Vec<Joint> {
    let mut names = vec![None; joints.len()];
    let mut ordered = Vec::new();
    for rung in rungs.iter_mut().rev() {
        for corner in rung.pieces.iter_mut().flat_map(|piece| &mut piece.corners) {
            for (joint, _) in corner.pulls() {
                names[joint].get_or_insert_with(|| {
                    ordered.push(joints[joint]);
                    ordered.len() - 1
                });
            }
            corner.rename_joints(|joint| names[joint].unwrap_or(0));
        }
        rung.joints = ordered.len();
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Look, Model, Scene};

    #[test]
    #[ignore = "needs THRONG_SAMPLES"]
    fn every_sample_gets_ever_coarser_levels_and_bounds_that_hold_its_poses() {
        let samples = std::env::var_os("THRONG_SAMPLES").expect("THRONG_SAMPLES is set");
        let assets = std::path::Path::new(&samples).join("assets");
        let index = std::fs::read_to_string(assets.join("INDEX.tsv")).unwrap();
        for file in index.lines().skip(1).filter_map(|line| line.split('\t').next()) {
            let model = Model::load(assets.join(file)).unwrap();
            let mut scene = Scene::new();
            scene.register(Look::new(model.clone())).unwrap();
            let (_, _, outfit, _) = scene.looks.outfits.iter().next().unwrap();
            let Ladder { rungs, reach, .. } = Ladder::new(outfit, &mut Sources::default()).unwrap();

            let falls =
                |pair: &[Rung]| pair[0].error < pair[1].error && pair[0].joints >= pair[1].joints;
            assert!(rungs.windows(2).all(falls), "{file}");
            if file.starts_with("characters/") && !rungs.is_empty() {
                assert!(triangles(&rungs[rungs.len() - 1].pieces) <= 16, "{file}");
            }
            for (index, clip) in model.clips().enumerate() {
                let posed = model.triangles_at(Some(index), 0.7 * clip.seconds());
                let holds = |point: &Vec3| point.distance(reach.centre) <= reach.radius;
                assert!(posed.as_flattened().iter().all(holds), "{file}, clip {index}");
            }
        }
    }
}
