//! Chooses the errors at which a batch changes its LOD, and which LOD of each piece each one holds.

use super::generate::cost;
use super::placed::PlacedPiece;

pub(crate) const MAX_LODS: usize = 16;
/// A batch changes its LOD whenever its largest piece does. It changes for the other pieces only
/// where that leaves at most this share of the cost.
const MAX_COST_RATIO: f32 = 0.6;
/// A piece is left out where it would cover less than this many pixels, or where its mean width
/// would be less than this share of one.
const MIN_COVERAGE: f32 = 0.6;
const MIN_WIDTH: f32 = 0.5;
/// A piece is never left out if it has more than this share of the area that every figure shows.
const MAX_DROPPED_SHARE: f32 = 0.2;

/// The pieces of one batch, each with the error from which it is left out.
pub(super) struct Thresholds<'a> {
    pieces: &'a [PlacedPiece<'a>],
    drop_errors: Vec<f32>,
}

impl<'a> Thresholds<'a> {
    pub fn new(pieces: &'a [PlacedPiece<'a>]) -> Self {
        let always = pieces.iter().filter(|piece| piece.is_always_shown());
        let most = MAX_DROPPED_SHARE * always.map(|piece| piece.area).sum::<f32>();
        let drop_error = |placed: &PlacedPiece<'_>| {
            // By Cauchy's formula, a convex body covers a quarter of its surface area on average.
            let coverage = 0.25 * placed.area;
            let width = coverage / (placed.piece.size * placed.scale);
            let error = (coverage / MIN_COVERAGE).sqrt().min(width / MIN_WIDTH);
            if placed.area > 0.0 && placed.area < most { error } else { f32::INFINITY }
        };
        Self { pieces, drop_errors: pieces.iter().map(drop_error).collect() }
    }

    /// Returns the coarsest LOD of a piece that stays within `error`, or `None` if it is left out.
    pub fn lod_of(&self, piece: usize, error: f32) -> Option<usize> {
        let PlacedPiece { piece: own, scale, .. } = &self.pieces[piece];
        let fits = own.lods.iter().rposition(|lod| lod.error * scale <= error);
        (error < self.drop_errors[piece]).then(|| fits.filter(|_| error > 0.0).unwrap_or(0))
    }

    /// Lists the errors of the batch's LODs, which rise from 0.
    pub fn errors(&self) -> Vec<f32> {
        let by_area = |a: &usize, b: &usize| self.pieces[*a].area.total_cmp(&self.pieces[*b].area);
        let largest = (0..self.pieces.len()).max_by(by_area);
        let mut candidates = Vec::new();
        for (index, (placed, &drop)) in self.pieces.iter().zip(&self.drop_errors).enumerate() {
            let errors = placed.piece.lods[1..].iter().map(|lod| lod.error * placed.scale);
            let errors = errors.chain([drop]).filter(|error| error.is_normal());
            candidates.extend(errors.map(|error| (error, Some(index) == largest)));
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        candidates.dedup_by(|later, earlier| later.0 == earlier.0);

        let required = candidates.iter().filter(|&&(_, is_required)| is_required).count();
        let mut spare = (MAX_LODS - 1).saturating_sub(required);
        let (mut errors, mut last_cost) = (vec![0.0], self.cost_at(0.0));
        for (error, is_required) in candidates {
            let cost = self.cost_at(error);
            if is_required || spare > 0 && cost <= MAX_COST_RATIO * last_cost {
                spare -= usize::from(!is_required);
                last_cost = cost;
                errors.push(error);
            }
        }
        errors
    }

    fn cost_at(&self, error: f32) -> f32 {
        let lod = |at: usize| Some(&self.pieces[at].piece.lods[self.lod_of(at, error)?]);
        (0..self.pieces.len()).filter_map(lod).map(cost).sum()
    }
}
