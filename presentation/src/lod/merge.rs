//! Gathers what an outfit shows onto one skeleton, and merges the parts that share a coat.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::part::{Source, Sources};
use super::vertex::{Coat, Corner, Piece, Shift, snorm16};
use crate::look::outfit::{CustomLod, Outfit, ResolvedAttachment};
use crate::model::Model;
use crate::model::data::Joint;

/// One model within an outfit.
pub(crate) struct Worn<'a> {
    source: Arc<Source>,
    /// Empty when every part is shown.
    hidden: &'a [bool],
    tinted: &'a [bool],
    /// For each of the model's joints, the outfit's.
    joints: Vec<usize>,
    /// Where its shifts start among the outfit's. With none, its morphs are fixed at rest.
    first_shift: Option<u32>,
    /// From its units to the wearer's.
    scale: f32,
    inside_out: bool,
    two_sided: bool,
}

/// Collects the joints and shifts of everything in one outfit.
pub(crate) struct Fitting<'a> {
    outfit: &'a Outfit,
    pub wearer: Arc<Source>,
    pub joints: Vec<Joint>,
    pub shifts: Vec<Shift>,
    known: HashMap<(u32, [u32; 12]), usize>,
}

impl<'a> Fitting<'a> {
    pub fn new(outfit: &'a Outfit, sources: &mut Sources) -> Self {
        let wearer = sources.get(&outfit.model);
        Self { outfit, wearer, joints: Vec::new(), shifts: Vec::new(), known: HashMap::new() }
    }

    pub fn body(&mut self) -> Worn<'a> {
        let Outfit { model, hidden, tinted, .. } = self.outfit;
        let mut worn = self.wear(Arc::clone(&self.wearer), model.0.joints.iter().copied(), tinted);
        (worn.hidden, worn.first_shift) = (hidden, Some(self.shifts.len() as u32));
        self.shifts.extend(&worn.source.shifts);
        worn
    }

    pub fn carried(&mut self, carried: &'a ResolvedAttachment, sources: &mut Sources) -> Worn<'a> {
        let rest = carried.model.0.bone_matrices(None, 0.0);
        let joints = carried.model.0.joints.iter().map(|joint| Joint {
            bone: carried.bone,
            inverse_bind: carried.offset * rest[joint.bone as usize] * joint.inverse_bind,
        });
        let mut worn = self.wear(sources.get(&carried.model), joints, &carried.tinted);
        let held = self.wearer.rig.poses[0][carried.bone as usize] * carried.offset;
        worn.scale = largest_scale(&held);
        worn.inside_out ^= held.matrix3.determinant() < 0.0;
        worn
    }

    /// A stand-in's morphs follow the wearer's of the same name.
    pub fn stand_in(&mut self, level: &'a CustomLod, sources: &mut Sources) -> Worn<'a> {
        let joints = level.model.0.joints.iter().zip(&level.bones);
        let joints = joints.map(|(joint, &bone)| Joint { bone, ..*joint });
        let mut worn = self.wear(sources.get(&level.model), joints, &level.tinted);
        worn.hidden = &level.hidden;
        if let Some(morphs) = namesakes(&level.model, &self.outfit.model) {
            worn.first_shift = Some(self.shifts.len() as u32);
            let renamed = |shift: &Shift| Shift { morph: morphs[shift.morph as usize], ..*shift };
            self.shifts.extend(worn.source.shifts.iter().map(renamed));
        }
        worn
    }

    fn wear(
        &mut self,
        source: Arc<Source>,
        joints: impl Iterator<Item = Joint>,
        tinted: &'a [bool],
    ) -> Worn<'a> {
        let joints = joints.map(|joint| {
            let key = (joint.bone, joint.inverse_bind.to_cols_array().map(f32::to_bits));
            *self.known.entry(key).or_insert_with(|| {
                self.joints.push(joint);
                self.joints.len() - 1
            })
        });
        Worn {
            source,
            hidden: &[],
            tinted,
            joints: joints.collect(),
            first_shift: None,
            scale: 1.0,
            inside_out: self.outfit.base.matrix3.determinant() < 0.0,
            two_sided: self.wearer.rig.mirrors,
        }
    }
}

fn namesakes(stand_in: &Model, wearer: &Model) -> Option<Vec<u32>> {
    let find = |name: &str| wearer.0.morphs.iter().position(|morph| morph.name == name);
    stand_in.0.morphs.iter().map(|morph| find(&morph.name).map(|index| index as u32)).collect()
}

pub(crate) fn largest_scale(matrix: &Affine3A) -> f32 {
    matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length())
}

impl Worn<'_> {
    fn shown(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.source.parts.len()).filter(|&part| self.hidden.get(part) != Some(&true))
    }

    /// Simplifies its parts side by side, ahead of their use.
    pub fn simplify(&self) {
        let shown: Vec<usize> = self.shown().collect();
        shown.into_par_iter().for_each(|part| _ = self.source.cut(part, f32::INFINITY));
    }

    /// Adds the fewest triangles that stay within `error`, and gives their own error.
    pub fn add_to(&self, pieces: &mut Vec<Piece>, error: f32) -> f32 {
        let mut piece_of = vec![None; self.source.coats.len()];
        let mut worst = 0.0f32;
        for part in self.shown() {
            let corners = &self.source.parts[part].corners;
            let (own_error, indices) = self.source.cut(part, error / self.scale);
            worst = worst.max(own_error * self.scale);
            // A vertex's piece and its index there.
            let mut placed = vec![(usize::MAX, 0); corners.len()];
            for triangle in indices.chunks_exact(3) {
                let primitive = corners[triangle[0] as usize].primitive as usize;
                let at = *piece_of[primitive].get_or_insert_with(|| self.piece(pieces, primitive));
                for lane in if self.inside_out { [0, 2, 1] } else { [0, 1, 2] } {
                    let (piece, index) = (&mut pieces[at], triangle[lane] as usize);
                    if placed[index].0 != at {
                        placed[index] = (at, piece.corners.len() as u32);
                        piece.corners.push(self.fit(corners[index]));
                    }
                    piece.indices.push(placed[index].1);
                }
            }
        }
        worst
    }

    fn piece(&self, pieces: &mut Vec<Piece>, primitive: usize) -> usize {
        let mut coat = self.source.coats[primitive].clone();
        if let Coat::Material { material, .. } = &mut coat {
            material.double_sided |= self.two_sided;
        }
        pieces.iter().position(|piece| piece.coat == coat).unwrap_or_else(|| {
            pieces.push(Piece { coat, corners: Vec::new(), indices: Vec::new() });
            pieces.len() - 1
        })
    }

    fn fit(&self, mut corner: Corner) -> Corner {
        corner.rename_joints(|joint| self.joints[joint]);
        corner.vertex.finish[2] = if self.tinted[corner.primitive as usize] { 255 } else { 0 };
        if let Some(first) = self.first_shift {
            corner.extra.shifts[0] += first;
        } else if corner.extra.shifts[1] != 0 {
            let (mut position, mut normal) = (corner.position(), corner.normal());
            for shift in corner.shifts(&self.source.shifts) {
                let weight = self.source.model.0.morphs[shift.morph as usize].rest;
                position += weight * Vec3::from(shift.position);
                normal += weight * Vec3::from(shift.normal);
            }
            corner.vertex.position = position.into();
            corner.vertex.normal = snorm16(normal.normalize_or_zero().extend(0.0));
            corner.extra.shifts = [0, 0];
        }
        corner
    }
}
