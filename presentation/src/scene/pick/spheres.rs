//! The bounding spheres by which picking chooses its candidates. The broad phase uses one that
//! holds every pose of the clips that a figure plays, and the narrow phase one around its pose now.

use glam::{Affine3A, Vec3};

use crate::instances::layout::Style;
use crate::look::outfit::Outfit;
use crate::model::pose_bounds::{BoundingBox, PoseBounds, largest_scale};
use crate::scene::Scene;

/// A sphere around a figure.
#[derive(Clone, Copy)]
pub(super) struct BoundingSphere {
    pub centre: Vec3,
    pub radius: f32,
    /// This larger radius also holds the attachments.
    pub reach: f32,
}

impl BoundingSphere {
    /// Gives the sphere, in the node's space, around a pose with these bounds and bone matrices.
    fn around(outfit: &Outfit, bounds: BoundingBox, bones: &[Affine3A]) -> Self {
        let (centre, radius) =
            (outfit.base.transform_point3(bounds.middle()), bounds.radius(&outfit.base));
        let attached = outfit.attachments.iter().map(|attachment| {
            let to_node = outfit.base * bones[attachment.bone as usize] * attachment.offset;
            let bounds = BoundingBox::at_rest(&attachment.model.0);
            to_node.transform_point3(bounds.middle()).distance(centre) + bounds.radius(&to_node)
        });
        Self { centre, radius, reach: attached.fold(radius, f32::max) }
    }
}

/// What the broad phase needs of an outfit, in its node's space.
struct OutfitBounds<'a> {
    at_rest: BoundingSphere,
    /// A model that cannot move has none.
    poses: Option<&'a PoseBounds>,
    /// These are the model's origin and its largest scale.
    origin: Vec3,
    scale: f32,
    /// No attachment reaches farther than this from its bone.
    attached: f32,
}

impl<'a> OutfitBounds<'a> {
    fn of(outfit: &'a Outfit) -> Self {
        let model = &*outfit.model.0;
        let bones =
            if outfit.attachments.is_empty() { Vec::new() } else { model.bone_matrices(None, 0.0) };
        let attached = outfit.attachments.iter().map(|attachment| {
            let to_node = outfit.base * bones[attachment.bone as usize];
            let bounds = BoundingBox::at_rest(&attachment.model.0).transformed(&attachment.offset);
            to_node.transform_vector3(bounds.middle()).length() + bounds.radius(&to_node)
        });
        let moves = !(model.clips.is_empty() && model.morphs.is_empty());
        Self {
            at_rest: BoundingSphere::around(outfit, BoundingBox::at_rest(model), &bones),
            poses: moves.then(|| PoseBounds::of(model)),
            origin: outfit.base.translation.into(),
            scale: largest_scale(&outfit.base),
            attached: attached.fold(0.0, f32::max),
        }
    }
}

/// A figure that can be picked.
pub(super) struct Candidate {
    pub row: u32,
    /// This sphere in the world holds the figure and its attachments, but may be far too large.
    pub loose: BoundingSphere,
    is_posed: bool,
}

impl Scene {
    /// Visits every figure that shows and is not leaving. It samples no bone.
    pub(super) fn for_each_pickable(&self, mut visit: impl FnMut(Candidate)) {
        let mut outfits = Vec::new();
        for (index, entry, _) in self.looks.outfits.iter().filter(|&(.., figures)| figures > 0) {
            outfits.resize_with(outfits.len().max(index as usize + 1), || None);
            outfits[index as usize] = Some(OutfitBounds::of(&entry.outfit));
        }
        for (row, style) in (0..).zip(&self.instances.styles.values[..self.instances.extent()]) {
            let shows =
                style.flags & (Style::INVISIBLE | Style::LEAVING) == 0 && style.opacity() > 0;
            let Some(Some(bounds)) = outfits.get(style.outfit as usize).filter(|_| shows) else {
                continue;
            };
            let poses = bounds
                .poses
                .and_then(|poses| Some((poses, self.posed(row).filter(|it| !it.is_rest())?)));
            let is_posed = poses.is_some();
            let loose = poses.map_or(bounds.at_rest, |(poses, posed)| {
                let radius =
                    bounds.scale * posed.clips().map(|clip| poses.reach(clip)).fold(0.0, f32::max);
                BoundingSphere { centre: bounds.origin, radius, reach: radius + bounds.attached }
            });
            visit(Candidate { row, loose: self.in_world(row, loose), is_posed });
        }
    }

    /// Gives the sphere in the world around a figure as it is drawn. `bones` is scratch space.
    pub(super) fn tight_sphere(
        &self,
        candidate: &Candidate,
        bones: &mut Vec<Affine3A>,
    ) -> BoundingSphere {
        let figure = self.outfit(candidate.row).zip(self.posed(candidate.row));
        let Some((outfit, posed)) = figure.filter(|_| candidate.is_posed) else {
            return candidate.loose;
        };
        let model = &*outfit.model.0;
        posed.bone_matrices(bones);
        let bounds = PoseBounds::of(model).posed(model, bones, |morph| posed.morph(morph));
        self.in_world(candidate.row, BoundingSphere::around(outfit, bounds, bones))
    }

    #[inline]
    fn in_world(&self, row: u32, sphere: BoundingSphere) -> BoundingSphere {
        let placement = self.instances.placement(row);
        let scale = placement.scale.abs().max_element();
        BoundingSphere {
            centre: placement.transform_point(sphere.centre),
            radius: sphere.radius * scale,
            reach: sphere.reach * scale,
        }
    }
}
