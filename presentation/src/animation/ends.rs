//! Reporting the end of each clip that plays once, whether it finishes or is cut short.

use super::chunk::AnimationChunk;
use super::compiled::CompiledAnimator;
use super::state::{AnimationRecord, LayerPriority, Playhead, Stage};

/// A clip that has ended, and that the scene has not collected yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EndedClip {
    pub(super) index: u32,
    pub clip: u16,
    pub time: f64,
    pub is_one_shot: bool,
    pub is_interrupted: bool,
}

impl Playhead {
    #[inline]
    fn is_yet_to_end(&self) -> bool {
        !self.looping && self.stage != Stage::Ended
    }

    /// Gives the scene time at which it reaches the end that it runs towards, if it is yet to.
    #[inline]
    pub(super) fn end_time(&self, record: &AnimationRecord) -> Option<f64> {
        (self.is_yet_to_end() && self.rate != 0.0 && record.speed > 0.0).then(|| {
            let clock = (f64::from(u8::from(self.rate > 0.0)) - self.offset) / f64::from(self.rate);
            (clock - record.clock_offset) / f64::from(record.speed)
        })
    }
}

impl AnimationChunk {
    /// Reports the clips that have finished by `time`. Then it reports as interrupted the others
    /// whose priorities are `replaced`.
    #[inline]
    pub(super) fn report_ends(
        &mut self,
        index: usize,
        time: f64,
        replaced: impl Fn(LayerPriority) -> bool,
    ) {
        let Self { records, crossfades, ended, .. } = self;
        let record = records[index];
        let (mut playhead, mut priority) = (&mut records[index].base, LayerPriority::Held);
        let mut next = record.first_crossfade;
        loop {
            if playhead.is_yet_to_end() {
                let finished = playhead.end_time(&record).filter(|&end| end <= time);
                if finished.is_some() || replaced(priority) {
                    playhead.stage = Stage::Ended;
                    ended.push(EndedClip {
                        index: index as u32,
                        clip: playhead.motion,
                        time: finished.unwrap_or(time),
                        is_one_shot: priority.is_one_shot(),
                        is_interrupted: finished.is_none(),
                    });
                }
            }
            let Some(crossfade) = crossfades.get_mut(next as usize) else { return };
            (next, priority) = (crossfade.next, crossfade.priority);
            playhead = &mut crossfade.playhead;
        }
    }

    /// Reports a held clip as finished if it is a single pose, which has no rate to reach an end by.
    pub(super) fn end_if_empty(
        &mut self,
        index: usize,
        animator: &CompiledAnimator,
        playhead: &mut Playhead,
        time: f64,
    ) {
        if playhead.is_yet_to_end() && animator.seconds[usize::from(playhead.motion)] <= 1e-6 {
            self.finish_held(index, playhead, time);
        }
    }

    /// Reports a held clip as finished at `time`, unless it has ended already.
    pub(super) fn finish_held(&mut self, index: usize, playhead: &mut Playhead, time: f64) {
        if playhead.is_yet_to_end() {
            playhead.stage = Stage::Ended;
            let (index, clip) = (index as u32, playhead.motion);
            let ended = EndedClip { index, clip, time, is_one_shot: false, is_interrupted: false };
            self.ended.push(ended);
        }
    }
}
