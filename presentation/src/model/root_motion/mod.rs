//! Extracts root motion: takes a clip's travel over the ground out of its keys, and gives it as a
//! path that a simulation can apply.

mod ground_speed;
mod mixed_stride;
pub(crate) mod path;
mod tracker;

use std::ops::Range;
use std::sync::Arc;

use super::Model;
use super::clip::{Channel, Clip, Interpolation, Property, Target, check_values};
use super::data::ModelData;
use super::error::{Fault, ModelError};
use super::key_times::key_times;
use super::limits;
use super::skeleton::{Skeleton, position_of};
use path::RootMotion;
use tracker::{Tracker, Travel};

impl Model {
    /// How a clip travels over the ground, and how fast its feet say that it moves. The answer is
    /// the same before and after the clip is made to play in place. It samples the whole clip and
    /// reads the mesh, so call it when loading.
    ///
    /// # Panics
    /// If there is no clip with this index.
    pub fn root_motion(&self, clip: usize) -> RootMotion {
        measure(&Tracker::new(&Skeleton::of(&self.0)), &self.0.clips[clip])
    }

    /// The [root motion](Self::root_motion) of every clip, in order. It reads the mesh only once.
    pub fn root_motions(&self) -> Vec<RootMotion> {
        let skeleton = Skeleton::of(&self.0);
        let tracker = Tracker::new(&skeleton);
        self.clips().map(|clip| measure(&tracker, clip)).collect()
    }

    /// This model with every clip that travels made to play in place. A clip that ends much lower
    /// or higher than it starts, such as a fall, is left as it is.
    #[doc(alias("extract_root_motion", "bake_into_pose"))]
    pub fn with_clips_in_place(&self) -> Result<Model, ModelError> {
        self.held_in_place(0..self.0.clips.len(), |travel| travel.stays_level)
    }

    /// This model with one clip made to play in place, if it travels.
    pub fn with_clip_in_place(&self, clip: &str) -> Result<Model, ModelError> {
        let index = self.clip_index(clip).map_err(|it| Fault::invalid(it).in_file(self.name()))?;
        self.held_in_place(index..index + 1, |_| true)
    }

    /// Says whether a clip has been made to play in place.
    pub(crate) fn is_held_in_place(&self, clip: usize) -> bool {
        self.0.clips[clip].travelling.is_some()
    }

    fn held_in_place(
        &self,
        clips: Range<usize>,
        wanted: fn(&Travel) -> bool,
    ) -> Result<Model, ModelError> {
        let mut model = ModelData::clone(&self.0);
        hold_in_place(&mut model, clips, wanted).map_err(|fault| fault.in_file(self.name()))?;
        Ok(Model(Arc::new(model)))
    }
}

fn measure(tracker: &Tracker, clip: &Clip) -> RootMotion {
    let clip = clip.travelling.as_deref().unwrap_or(clip);
    match tracker.travel(clip) {
        Some(travel) => travel.motion,
        None => RootMotion::in_place(clip.seconds, ground_speed::by_feet(tracker, clip)),
    }
}

/// Takes the travel out of those of a model's clips for which it is `wanted`.
pub(super) fn hold_in_place(
    model: &mut ModelData,
    clips: Range<usize>,
    wanted: fn(&Travel) -> bool,
) -> Result<(), Fault> {
    let skeleton = Skeleton::of(model);
    let tracker = Tracker::new(&skeleton);
    let mut held = model.clips.clone();
    for clip in held[clips].iter_mut().filter(|clip| clip.travelling.is_none()) {
        if let Some(travel) = tracker.travel(clip).filter(wanted) {
            let place = format!("clip \"{}\"", clip.name);
            *clip = Arc::new(without_travel(&tracker, clip, &travel).map_err(|it| it.at(place))?);
        }
    }
    model.clips = held;
    Ok(())
}

/// Subtracts a path from the highest bones that follow it, which include any controls of the feet.
fn without_travel(tracker: &Tracker, clip: &Arc<Clip>, travel: &Travel) -> Result<Clip, Fault> {
    let (skeleton, motion) = (tracker.skeleton, &travel.motion);
    let pose = |time: f32| skeleton.model.bone_matrices(Some(clip), time);
    let (start, furthest) = (pose(0.0), pose(travel.furthest_time));
    let offset = motion.offset_at(travel.furthest_time);
    let (mut carried, mut movers) = (vec![false; start.len()], Vec::new());
    for bone in skeleton.bones() {
        let gone = position_of(&furthest[bone]) - position_of(&start[bone]);
        carried[bone] = skeleton.parent(bone).is_some_and(|parent| carried[parent]);
        if !carried[bone] && gone.dot(offset) > 0.5 * offset.length_squared() {
            carried[bone] = true;
            movers.push((bone, Vec::new()));
        }
    }
    let (times, _) = key_times(clip, 1.0)?;
    limits::KEYS.check(times.len().saturating_mul(start.len()))?;
    for &time in times.iter() {
        let (pose, offset) = (pose(time), motion.offset_at(time.clamp(0.0, clip.seconds)));
        for (bone, values) in &mut movers {
            let held = position_of(&pose[*bone]) - offset;
            let local = |parent: usize| pose[parent].inverse().transform_point3(held);
            values.push(skeleton.parent(*bone).map_or(held, local).extend(0.0));
        }
    }
    let mut channels = Vec::new();
    for (bone, values) in movers {
        check_values(&values)?;
        channels.push(Channel {
            target: Target::Bone(bone as u32, Property::Translation),
            interpolation: Interpolation::Linear,
            times: Arc::clone(&times),
            values: values.into(),
        });
    }
    channels.extend(clip.channels.iter().cloned());
    let held = Clip::from_channels(clip.name.clone(), channels);
    Ok(Clip { seconds: clip.seconds, travelling: Some(Arc::clone(clip)), ..held })
}
