//! Marks the bones that constraints turn though clips hardly do, such as a turret's. Bounds and LODs
//! are made from what the clips do, and would otherwise take such a bone to be fixed.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::Quat;

use super::Model;
use super::clip::{Property, Target};
use super::data::ModelData;

/// A bone that some clip turns by this many radians from its rest needs no mark.
const ENOUGH_TURN: f32 = 0.5;

/// The marked bones of one model, and the copies that have been made of it with others marked.
#[derive(Debug, Default)]
pub(crate) struct TurnedBones {
    pub bones: Vec<u32>,
    /// Looks that mark the same bones share a copy, and so share its LODs and its draws.
    copies: Mutex<Vec<Weak<ModelData>>>,
}

impl Clone for TurnedBones {
    fn clone(&self) -> Self {
        Self { bones: self.bones.clone(), copies: Mutex::default() }
    }
}

impl Model {
    /// Returns a model whose bounds and LODs allow these bones to turn, which is usually this one.
    pub(crate) fn with_turning(&self, bones: impl Iterator<Item = u32>) -> Self {
        let mut wanted = self.0.turned.bones.clone();
        wanted.extend(bones.filter(|&bone| !self.0.is_turned_by_clips(bone)));
        wanted.sort_unstable();
        wanted.dedup();
        if wanted == self.0.turned.bones {
            return self.clone();
        }
        let mut copies = self.0.turned.copies.lock().unwrap_or_else(PoisonError::into_inner);
        copies.retain(|copy| copy.strong_count() > 0);
        let known = copies.iter().filter_map(Weak::upgrade).find(|it| it.turned.bones == wanted);
        Self(known.unwrap_or_else(|| {
            let turned = TurnedBones { bones: wanted, copies: Mutex::default() };
            let copy = Arc::new(ModelData { turned, ..ModelData::clone(&self.0) });
            copies.push(Arc::downgrade(&copy));
            copy
        }))
    }
}

impl ModelData {
    fn is_turned_by_clips(&self, bone: u32) -> bool {
        let rest = self.bones[bone as usize].rest.rotation;
        let channels = self.clips.iter().flat_map(|clip| &clip.channels);
        channels.filter(|channel| channel.target == Target::Bone(bone, Property::Rotation)).any(
            |channel| {
                let mut keys =
                    channel.times.iter().map(|&time| Quat::from_vec4(channel.sample(time)));
                keys.any(|key| key.angle_between(rest) >= ENOUGH_TURN)
            },
        )
    }
}
