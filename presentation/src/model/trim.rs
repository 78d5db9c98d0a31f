//! Trims the time before the first key from a model's clips.

use std::collections::HashMap;
use std::sync::Arc;

use super::Model;
use super::data::ModelData;

impl Model {
    /// This model with each clip moved to start at its first key. Blender often puts that key one
    /// frame in, which makes a loop pause on every lap.
    #[must_use]
    pub fn with_clips_trimmed(&self) -> Model {
        let mut model = ModelData::clone(&self.0);
        let mut shifted: HashMap<(*const [f32], u32), Arc<[f32]>> = HashMap::new();
        for clip in &mut model.clips {
            let start = clip.channels.iter().map(|channel| channel.times[0]).reduce(f32::min);
            let Some(start) = start.filter(|&start| start > 0.0) else { continue };
            let clip = Arc::make_mut(clip);
            clip.seconds -= start;
            let mut travelling = clip.travelling.as_mut().map(Arc::make_mut);
            travelling.iter_mut().for_each(|original| original.seconds -= start);
            let originals = travelling.into_iter().flat_map(|original| &mut original.channels);
            for channel in clip.channels.iter_mut().chain(originals) {
                let known = shifted.entry((Arc::as_ptr(&channel.times), start.to_bits()));
                let shift = || channel.times.iter().map(|time| time - start).collect();
                channel.times = Arc::clone(known.or_insert_with(shift));
            }
        }
        Model(Arc::new(model))
    }
}
