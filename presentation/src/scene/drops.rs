//! Taking attachments and parts off a body, as figures of their own that can fall to the ground.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Scene;
use super::graph::NodeId;
use crate::error::SceneError;
use crate::instances::indices::Row;
use crate::instances::layout::Style;
use crate::look::Look;
use crate::look::outfit::Outfit;
use crate::look::parts::{self, PartChange};
use crate::look::registry::LookId;
use crate::model::Model;
use crate::model::data::{Joint, ModelData};
use crate::model::pose::CpuPose;
use crate::model::pose_bounds::BoundingBox;
use crate::placement::Placement;

/// One instant of a clip, given by its index and in seconds. `None` is the rest pose.
pub type ClipTime = Option<(usize, f32)>;

/// Something that a body has let go of.
#[derive(Clone, Copy, Debug)]
pub struct Dropped {
    /// This new node shows it. The caller must place it, and destroy it in the end.
    pub node: NodeId,
    /// This is where it was relative to the body.
    pub placement: Placement,
    /// These are the corners of the box around its model.
    pub bounds: [Vec3; 2],
}

/// A part of the body's model, as a model of its own in the space of the bone that moves it most.
struct LoosePart {
    part: usize,
    model: Model,
    /// This takes that model to the body's, at the instant of release.
    to_body: Affine3A,
}

/// Says what the bodies of one model drop, and in what pose.
pub struct Drops {
    model: Model,
    /// This has the matrix at the instant of release of each bone whose attachments are dropped.
    bones: Vec<(u32, Affine3A)>,
    parts: Vec<LoosePart>,
    /// For each outfit that was prepared, this has what is left of it and the outfits of what it drops.
    prepared: HashMap<u32, (u32, Vec<(u32, Placement)>)>,
}

impl Drops {
    /// Checks the names of the bones and the parts.
    pub fn new(
        model: &Model,
        bones: &[String],
        parts: &[String],
        release: ClipTime,
    ) -> Result<Self, SceneError> {
        let data = &*model.0;
        let clip = release.and_then(|(clip, _)| Some(&**data.clips.get(clip)?));
        let posed = data.bone_matrices(clip, release.map_or(0.0, |(_, seconds)| seconds));
        let bone = |name: &String| model.bone_index(name).map(|bone| (bone as u32, posed[bone]));
        let hidden: Vec<_> = parts.iter().cloned().map(PartChange::Hide).collect();
        parts::check_changes(model, &hidden)?;
        let named = (0..data.parts.len()).filter(|&part| parts.contains(&data.parts[part]));
        Ok(Self {
            model: model.clone(),
            bones: bones.iter().map(bone).collect::<Result<_, _>>()?,
            parts: named.filter_map(|part| loose_part(data, part, &posed)).collect(),
            prepared: HashMap::new(),
        })
    }

    /// Registers all that figures of a look will need, so that their deaths allocate nothing and
    /// make no LODs. The caller must keep `look` registered, and unregister what is added to `looks`.
    pub fn prepare(&mut self, scene: &mut Scene, look: LookId, looks: &mut Vec<LookId>) {
        let Some(index) = scene.looks.get(look).map(|look| look.outfit) else { return };
        let (bare, items) = self.split(scene.looks.outfits.get(index));
        let mut pin = |outfit| {
            let (look, index) = scene.pin_outfit(outfit);
            looks.push(look);
            index
        };
        let items = items.into_iter().map(|(outfit, placement)| (pin(outfit), placement)).collect();
        self.prepared.insert(index, (pin(bare), items));
    }

    /// Takes the things off a body, and reports the figure that each becomes.
    pub fn release(&self, scene: &mut Scene, body: Row, mut report: impl FnMut(Dropped)) {
        let index = scene.instances.style(body.0).outfit;
        if let Some((bare, items)) = self.prepared.get(&index) {
            scene.looks.outfits.acquire(*bare);
            scene.looks.outfits.release(index);
            scene.instances.style_mut(body.0).outfit = *bare;
            items.iter().for_each(|&(item, at)| report(scene.spawn_dropped(body.0, item, at)));
        } else if let Some(outfit) = scene.outfit(body.0).filter(|it| it.model == self.model) {
            // The user has changed what this figure carries.
            let (bare, items) = self.split(outfit);
            scene.instances.style_mut(body.0).outfit = scene.looks.outfits.exchange(index, bare);
            for (outfit, placement) in items {
                let (look, item) = scene.pin_outfit(outfit);
                report(scene.spawn_dropped(body.0, item, placement));
                scene.unregister(look);
            }
        }
    }

    /// Returns an outfit without the things, and each thing's own outfit and place relative to the node.
    fn split(&self, outfit: &Outfit) -> (Outfit, Vec<(Outfit, Placement)>) {
        let (mut bare, mut items) = (outfit.clone(), Vec::new());
        let mut add = |model: &Model, tinted: Vec<bool>, to_body: Affine3A| {
            let (scale, rotation, translation) =
                (outfit.base * to_body).to_scale_rotation_translation();
            let placement = Placement { translation, rotation: rotation.normalize(), scale };
            let look = Look::new(model.clone()).casts_shadow(outfit.casts_shadow);
            // A thing that its bone has scaled to nothing is not seen, and just goes.
            if let (Ok((own, _)), true) = (look.resolve(), placement.is_finite()) {
                items.push((Outfit { tinted, shaders: outfit.shaders.clone(), ..own }, placement));
            }
        };
        bare.attachments.retain(|attachment| {
            let bone = self.bones.iter().find(|(bone, _)| *bone == attachment.bone);
            let Some(&(_, bone)) = bone else { return true };
            add(&attachment.model, attachment.tinted.clone(), bone * attachment.offset);
            false
        });
        for loose in self.parts.iter().filter(|loose| !outfit.hidden[loose.part]) {
            let primitives = self.model.0.primitives.iter().zip(&outfit.tinted);
            let own = primitives.filter(|(primitive, _)| primitive.part as usize == loose.part);
            add(&loose.model, own.map(|(_, &tinted)| tinted).collect(), loose.to_body);
            let hide = [PartChange::Hide(self.model.0.parts[loose.part].clone())];
            parts::apply_changes(&self.model, &self.model, &mut bare.hidden, &hide);
            for lod in &mut bare.custom_lods {
                parts::apply_changes(&self.model, &lod.model, &mut lod.hidden, &hide);
            }
        }
        (bare, items)
    }
}

/// Makes a rigid model of one part in its rest shape. `posed` has the bones' matrices at the release.
fn loose_part(model: &ModelData, part: usize, posed: &[Affine3A]) -> Option<LoosePart> {
    let primitives = model.primitives.iter().filter(|it| it.part as usize == part);
    let mut weights = vec![0.0; model.bones.len()];
    for set in primitives.clone().flat_map(|primitive| &primitive.influences).flatten() {
        for (&joint, weight) in set.joints.iter().zip(set.weights) {
            weights[model.joints[usize::from(joint)].bone as usize] += weight;
        }
    }
    let bone = (0..weights.len()).max_by(|&a, &b| f32::total_cmp(&weights[a], &weights[b]))?;
    let rest = model.bone_matrices(None, 0.0);
    // Triangles are wound for the rest pose, so the new space must not mirror that.
    let unmirror =
        Affine3A::from_scale(Vec3::new(rest[bone].matrix3.determinant().signum(), 1.0, 1.0));
    let from_model = (rest[bone] * unmirror).inverse();
    let rigid = |joint: &Joint| Joint {
        bone: 0,
        inverse_bind: from_model * rest[joint.bone as usize] * joint.inverse_bind,
    };
    let mut loose = ModelData {
        name: format!("{} of {}", model.parts[part], model.name),
        joints: model.joints.iter().map(rigid).collect(),
        parts: model.parts.clone(),
        primitives: primitives.cloned().collect(),
        materials: model.materials.clone(),
        regions: model.regions.clone(),
        morphs: model.morphs.clone(),
        ..ModelData::default()
    };
    loose.ensure_joint();
    let loose = loose.with_rest_bounds().ok().filter(|loose| !loose.primitives.is_empty())?;
    Some(LoosePart { part, model: Model(Arc::new(loose)), to_body: posed[bone] * unmirror })
}

/// Returns the corners of the box around a registered look in one pose, relative to its node.
pub fn posed_bounds(scene: &Scene, look: LookId, pose: ClipTime) -> Option<[Vec3; 2]> {
    let outfit = scene.outfit_of_look(look)?;
    let model = &*outfit.model.0;
    let clip = pose.and_then(|(clip, _)| Some(&**model.clips.get(clip)?));
    let (min, max) = CpuPose::new(model, clip, pose.map_or(0.0, |(_, time)| time)).bounds(model);
    let BoundingBox { min, max } = BoundingBox { min, max }.transformed(&outfit.base);
    (min.is_finite() && max.is_finite()).then_some([min, max])
}

impl Scene {
    /// Keeps an outfit as a look that plays nothing, and returns that look and the outfit's index.
    fn pin_outfit(&mut self, outfit: Outfit) -> (LookId, u32) {
        let look = self.looks.insert(outfit, None, [u8::MAX; 4], None, None);
        (look, self.looks.get(look).map_or(Style::NO_OUTFIT, |look| look.outfit))
    }

    /// Adds a figure with a body's colours. It counts as leaving, so picking skips it.
    fn spawn_dropped(&mut self, body: u32, outfit: u32, placement: Placement) -> Dropped {
        let (row, of_body) = (self.spawn_row(Placement::IDENTITY), *self.instances.style(body));
        self.looks.outfits.acquire(outfit);
        let revision = self.instances.revision();
        self.instances.surfaces.copy_row(body, row, revision);
        let style = self.instances.style_mut(row);
        (style.outfit, style.tint) = (outfit, of_body.tint);
        style.flags = Style::LEAVING | of_body.flags & Style::HIDDEN;
        let model = &self.looks.outfits.get(outfit).model.0;
        Dropped { node: self.id(row), placement, bounds: [model.min, model.max] }
    }
}
