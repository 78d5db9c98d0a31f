//! Encoding figures' animation state for `playback.wgsl`, which advances it in every frame. The
//! GPU's clock is an `f32`, so every time is given relative to a recent *epoch*.

use bytemuck::{Pod, Zeroable};

use super::blend::{Blend, Space};
use super::chunk::AnimationChunk;
use super::compiled::CompiledAnimator;
use super::spokes::Spoke;
use super::state::{
    AnimationRecord, Crossfade, LayerPriority, Playhead, SmoothedParameter, fraction,
};
use super::system::Animations;
use super::triangulation::Triangulation;
use crate::instances::blocks::{BLOCK, CHUNK, bits};
use crate::instances::layout::Track;

/// This stands for infinity, which shaders need not support.
const NEVER: f32 = 1e30;
/// The positions of this many blends' stops are remembered while a chunk is encoded.
const REMEMBERED_BLENDS: usize = 16;

/// One clip that plays at a steady rate.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuPlayhead {
    /// This is the clip's index or `Track::REST`, plus `ONCE` if it does not loop.
    pub source: u32,
    /// This is the phase at the epoch, and `rate` is the loops in each second of the scene's clock.
    pub phase: f32,
    pub rate: f32,
    pub seconds: f32,
}

impl GpuPlayhead {
    const ONCE: u32 = 0x8000_0000;
    const REST: Self = Self { source: Track::REST, phase: 0.0, rate: 0.0, seconds: 0.0 };

    /// Gives the seconds after the epoch at which it comes to rest.
    #[inline]
    pub fn moves_until(&self) -> f32 {
        match self.rate {
            0.0 => f32::NEG_INFINITY,
            _ if self.source < Self::ONCE => f32::INFINITY,
            rate => (f32::from(u8::from(rate > 0.0)) - self.phase) / rate,
        }
    }
}

/// One step in working out a mixed pose. A figure's steps are its crossfades from the top, each a
/// `FADE` and then a playhead, its base playhead, its additive clips, its morphs and its constraints.
/// They make at most twice as many tracks as there are steps.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuMixStep {
    /// From the lowest bit, this packs the kind, `FIRST`, `LAST`, the figure's row in its page and `PLANTED`.
    pub header: u32,
    /// What these two mean depends on the kind, and `playback.wgsl` names them.
    pub source: u32,
    pub values: [f32; 7],
}

impl GpuMixStep {
    const CLIP: u32 = 1;
    const BLEND: u32 = 2;
    const FADE: u32 = 3;
    const MORPH: u32 = 4;
    /// This is data for other steps. A blend's stops belong to no figure, and each blend that uses
    /// them says how far back they are.
    const STOP: u32 = 5;
    /// This and the next are followed by a step that holds the rest of their values.
    const BLEND_2D: u32 = 6;
    const TARGET: u32 = 7;
    const FIRST: u32 = 8;
    const LAST: u32 = 16;
    const ROW_SHIFT: u32 = 5;
    /// On a last step, this stands for a further step that plants the feet wholly, as most are.
    const PLANTED: u32 = 1 << 30;

    #[inline]
    fn new<const N: usize>(kind: u32, source: u32, given: [f32; N]) -> Self {
        let mut values = [0.0; 7];
        values[..N].copy_from_slice(&given);
        Self { header: kind, source, values }
    }
}

impl Animations {
    /// Gives a bit for each row of a block whose [`playhead`](Self::playhead) may have changed
    /// after the revision `seen`.
    #[inline]
    pub fn playhead_changes(&self, block: usize, seen: u64) -> u64 {
        let chunk = self.chunks.get(block * BLOCK / CHUNK);
        chunk.map_or(0, |chunk| chunk.base_changes[block % (CHUNK / BLOCK)].since(seen))
    }

    /// Encodes the one clip that a row plays. A mixed figure's steps take its place.
    #[inline]
    pub fn playhead(&self, row: usize, epoch: f64) -> GpuPlayhead {
        let (chunk, index) = (self.chunks.get(row / CHUNK), row % CHUNK);
        let encoded = chunk.and_then(|chunk| {
            let (animator, record) = (chunk.animator(index)?, &chunk.records[index]);
            Some(encode_clip(&record.base, record, self.animators.get(animator), epoch))
        });
        encoded.unwrap_or(GpuPlayhead::REST)
    }

    /// Says whether a chunk's mixed figures have changed after the revision `seen`.
    pub fn has_mix_changed(&self, chunk: usize, seen: u64) -> bool {
        self.chunks.get(chunk).is_some_and(|chunk| chunk.mixed_revision > seen)
    }

    /// Replaces `steps` with those of a chunk's mixed figures. `first_row` is the chunk's first
    /// within its page.
    pub fn encode_mixes(
        &self,
        chunk: usize,
        first_row: usize,
        epoch: f64,
        steps: &mut Vec<GpuMixStep>,
    ) {
        steps.clear();
        let Some(chunk) = self.chunks.get(chunk) else { return };
        let mut encoder =
            MixEncoder { chunk, epoch, now: self.time, steps, stops: [None; REMEMBERED_BLENDS] };
        for (first, &mixed) in (0..).step_by(BLOCK).zip(&chunk.mixed) {
            for index in bits(mixed).map(|bit| first + bit) {
                let animator = self.animators.get(chunk.records[index].animator);
                encoder.push_figure(index, (first_row + index) as u32, animator);
            }
        }
    }
}

#[inline]
fn encode_clip(
    playhead: &Playhead,
    record: &AnimationRecord,
    animator: &CompiledAnimator,
    epoch: f64,
) -> GpuPlayhead {
    let Some(&seconds) = animator.seconds.get(usize::from(playhead.motion)) else {
        return GpuPlayhead::REST;
    };
    let (clip, phase) = (u32::from(playhead.motion), playhead.phase(record.clock(epoch)));
    let (source, phase) = match playhead.looping {
        true => (clip, fraction(phase)),
        false => (clip | GpuPlayhead::ONCE, phase as f32),
    };
    GpuPlayhead { source, phase, rate: playhead.rate * record.speed, seconds }
}

struct MixEncoder<'a> {
    chunk: &'a AnimationChunk,
    epoch: f64,
    /// Steps are encoded again if the clock goes back from this time.
    now: f64,
    steps: &'a mut Vec<GpuMixStep>,
    /// This hash table holds some of the blends whose stops are in `steps`, with their positions.
    stops: [Option<(&'a Blend, usize)>; REMEMBERED_BLENDS],
}

impl<'a> MixEncoder<'a> {
    #[inline]
    fn push_figure(&mut self, index: usize, row: u32, animator: &'a CompiledAnimator) {
        let (chunk, first) = (self.chunk, self.steps.len());
        let record = &chunk.records[index];
        let (mut has_morphs, mut has_additives) = (!animator.morphs.is_empty(), false);
        for crossfade in chunk.crossfades_of(index) {
            if crossfade.priority == LayerPriority::Morph {
                has_morphs = true;
                break;
            }
            if crossfade.priority.is_additive() {
                has_additives = true;
                continue;
            }
            self.push_fade(crossfade, record);
            self.push_playhead(index, &crossfade.playhead, animator);
        }
        self.push_playhead(index, &record.base, animator);
        if has_additives {
            self.push_additives(index, animator);
        }
        if has_morphs {
            self.push_morphs(index, animator);
        }
        if !animator.constraints.is_empty() {
            self.push_constraints(index, animator);
        }
        self.steps[first].header |= GpuMixStep::FIRST | row << GpuMixStep::ROW_SHIFT;
        let last = self.steps.len() - 1;
        self.steps[last].header |= GpuMixStep::LAST;
    }

    #[inline]
    fn push_fade(&mut self, crossfade: &Crossfade, record: &AnimationRecord) {
        let Crossfade { playhead, began, fade, ends, priority, .. } = crossfade;
        // A one-shot has this many of its figure's seconds left at the epoch.
        let left = match priority.is_one_shot() {
            true => (1.0 - playhead.phase(record.clock(self.epoch))) as f32 / playhead.rate,
            false => NEVER,
        };
        let strength = f32::from(crossfade.strength) / 65_535.0;
        let values =
            [(began - self.epoch) as f32, *fade, ends.min(NEVER), left, record.speed, strength];
        let flags = u32::from(priority.is_masked()) | u32::from(priority.is_additive()) << 1;
        self.steps.push(GpuMixStep::new(GpuMixStep::FADE, flags, values));
    }

    #[inline(never)]
    fn push_additives(&mut self, index: usize, animator: &'a CompiledAnimator) {
        for crossfade in self.chunk.crossfades_of(index).take_while(|it| it.priority.is_additive())
        {
            self.push_fade(crossfade, &self.chunk.records[index]);
            self.push_playhead(index, &crossfade.playhead, animator);
        }
    }

    /// Adds the constraints that have any weight.
    #[inline]
    fn push_constraints(&mut self, index: usize, animator: &CompiledAnimator) {
        for (aim, inputs) in (0..).zip(&animator.constraints) {
            let SmoothedParameter { from, to, since } = self.chunk.parameters[inputs.weight][index];
            let is_steady = from == to || (self.now - since) as f32 * inputs.rate > 1.0;
            if is_steady && to == 0.0 {
                continue;
            }
            if is_steady && to == 1.0 && inputs.target.is_none() {
                self.steps
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.header |= GpuMixStep::PLANTED);
                continue;
            }
            let weight = [from, to, (since - self.epoch) as f32, inputs.rate];
            let Some(target) = inputs.target else {
                self.steps.push(GpuMixStep::new(GpuMixStep::MORPH, Track::FEET, weight));
                continue;
            };
            let [x, y, z] = self.chunk.components(index, target.first);
            let ends = [x.from, y.from, z.from, x.to, y.to, z.to, (x.since - self.epoch) as f32];
            self.steps.push(GpuMixStep::new(GpuMixStep::TARGET, Track::AIM + aim, ends));
            let pivot =
                if target.is_point { self.chunk.pivot(index, target) } else { glam::Vec2::ZERO };
            let rest = [from, to, weight[2], inputs.rate, pivot.x, pivot.y];
            self.steps.push(GpuMixStep::new(GpuMixStep::STOP, target.is_point.into(), rest));
        }
    }

    #[inline(always)]
    fn push_playhead(&mut self, index: usize, playhead: &Playhead, animator: &'a CompiledAnimator) {
        let record = &self.chunk.records[index];
        let Some(blend) = animator.blend(playhead.motion) else {
            let GpuPlayhead { source, phase, rate, seconds } =
                encode_clip(playhead, record, animator, self.epoch);
            return self.steps.push(GpuMixStep::new(
                GpuMixStep::CLIP,
                source,
                [phase, rate, seconds],
            ));
        };
        let stops = self.stops_of(blend, record.animator as usize, animator);
        let SmoothedParameter { from, to, since } =
            self.chunk.parameters[blend.parameters[0]][index];
        let (clock, scale) =
            (record.clock(self.epoch), blend.scale_factor(self.chunk.inverse_scale(index)));
        let values = [
            fraction(playhead.phase(clock)),
            playhead.rate * record.speed,
            from * scale,
            to * scale,
            (since - self.epoch) as f32,
            fraction(clock * f64::from(blend.own_rate)),
            blend.own_rate * record.speed,
        ];
        let distance = (self.steps.len() - stops) as u32;
        if !blend.is_2d() {
            return self.steps.push(GpuMixStep::new(GpuMixStep::BLEND, distance, values));
        }
        let SmoothedParameter { from, to, since } =
            self.chunk.parameters[blend.parameters[1]][index];
        let second = [from * scale, to * scale, (since - self.epoch) as f32];
        self.steps.push(GpuMixStep::new(GpuMixStep::BLEND_2D, distance, values));
        self.steps.push(GpuMixStep::new(GpuMixStep::STOP, 0, second));
    }

    /// Gives the position of a blend's first stop, and adds its stops if they are not known to be there.
    #[inline]
    fn stops_of(&mut self, blend: &'a Blend, hash: usize, animator: &CompiledAnimator) -> usize {
        let entry = &mut self.stops[(hash + 5 * blend.parameters[0]) % REMEMBERED_BLENDS];
        if let Some((_, position)) = entry.filter(|&(known, _)| std::ptr::eq(known, blend)) {
            return position;
        }
        let (position, count) = (self.steps.len(), blend.stops.len() as f32);
        *entry = Some((blend, position));

        self.steps.extend(blend.stops.iter().map(|stop| {
            let has_own_rate = f32::from(u8::from(stop.own_rate.is_some()));
            let values = [
                stop.value,
                stop.inverse_gap,
                stop.seconds,
                has_own_rate,
                count,
                animator.smoothing_rate,
                stop.offset,
            ];
            GpuMixStep::new(GpuMixStep::STOP, stop.clip.into(), values)
        }));
        if blend.is_2d() {
            self.push_space(&blend.space);
        }
        position
    }

    /// Adds a header, and then the triangles or the spokes of a blend in two dimensions.
    #[inline(never)]
    fn push_space(&mut self, space: &Space) {
        match space {
            Space::Line => {}
            Space::Triangles(Triangulation { points, triangles }) => {
                self.steps.push(GpuMixStep::new(GpuMixStep::STOP, triangles.len() as u32, [0.0]));
                self.steps.extend(triangles.iter().map(|&[a, b, c]| {
                    let corners: [f32; 6] =
                        bytemuck::cast([a, b, c].map(|at| points[usize::from(at)]));
                    GpuMixStep::new(GpuMixStep::STOP, u32::from_le_bytes([a, b, c, 0]), corners)
                }));
            }
            Space::Spokes { spokes, .. } => {
                self.steps.push(GpuMixStep::new(GpuMixStep::STOP, spokes.len() as u32, [1.0]));
                self.steps.extend(spokes.iter().map(|Spoke { angle, stops }| {
                    GpuMixStep::new(
                        GpuMixStep::STOP,
                        stops.start as u32,
                        [*angle, stops.len() as f32],
                    )
                }));
            }
        }
    }

    fn push_morphs(&mut self, index: usize, animator: &CompiledAnimator) {
        let (chunk, epoch) = (self.chunk, self.epoch);
        let bound = animator.morphs.iter().map(|&(morph, parameter)| {
            let SmoothedParameter { from, to, since } = chunk.parameters[parameter][index];
            (morph, [from, to, (since - epoch) as f32, animator.smoothing_rate])
        });
        let set = chunk.morphs_set_from_code(index).map(|(morph, to)| (morph, [to, to, 0.0, 0.0]));
        let step =
            |(morph, values)| GpuMixStep::new(GpuMixStep::MORPH, Track::MORPH | morph, values);
        self.steps.extend(bound.chain(set).map(step));
    }
}
