//! The changes that can be made to a figure's animation: parameters, state transitions, clips and
//! one-shots. Every crossfade starts here.

use glam::Vec3;

use super::chunk::{AnimationChunk, hash_seed, inverse_scale_of};
use super::compiled::{CompiledAnimator, CompiledOneShot, State, rate_of};
use super::play::{Play, Start};
use super::state::{Crossfade, LayerPriority, Playhead, REST, SmoothedParameter, Stage, saturate};

/// These are the priorities at which an animator's two layers hold their states.
const STATE_PRIORITIES: [LayerPriority; 2] = [LayerPriority::Held, LayerPriority::LayerHeld];

/// A value that is shown for one frame holds this long, which is more than the GPU's clock can be off by.
const HOLD_SECONDS: f64 = 1e-3;

/// Changes one figure's animation as of one scene time.
pub(crate) struct FigureCommands<'a> {
    pub(super) chunk: &'a mut AnimationChunk,
    /// This is the figure's index in its chunk.
    pub(super) index: usize,
    pub animator: &'a CompiledAnimator,
    pub(super) time: f64,
}

impl FigureCommands<'_> {
    /// Starts a parameter towards a value, and enters the states that the value chooses. NaN and
    /// infinity are ignored.
    #[inline(always)]
    pub fn set_parameter(&mut self, parameter: usize, value: f32) {
        let Self { index, animator, time, .. } = *self;
        let old = self.chunk.parameters[parameter][index];
        if old.to == value || !value.is_finite() {
            return;
        }
        self.begin_change();
        if self.chunk.records[index].is_new && time <= old.since {
            self.chunk.parameters[parameter][index] =
                SmoothedParameter { from: value, to: value, since: time };
            return self.enter_initial_states();
        }
        let from = old.value(time, animator.smoothing_rate);
        self.chunk.parameters[parameter][index] =
            SmoothedParameter { from, to: value, since: time };

        self.retime_blends(parameter);
        if animator.constraints.iter().any(|inputs| inputs.scale == Some(parameter)) {
            self.update_constraint_weights();
        }
        for (layer, priority) in animator.layers.iter().zip(STATE_PRIORITIES) {
            if layer.parameter == Some(parameter) && !layer.states.is_empty() {
                let state = layer.states[layer.choose(value)];
                if state != layer.states[layer.choose(old.to)] {
                    self.enter_state(priority, state);
                }
            }
        }
    }

    /// Sets each parameter for whose name `value` gives a number.
    pub fn set_parameters(&mut self, value: impl Fn(&str) -> Option<f32>) {
        for (parameter, name) in self.animator.named_parameters() {
            value(name).inspect(|&value| self.set_parameter(parameter, value));
        }
    }

    /// Shows a parameter at a value in this frame alone. It chooses no state and changes no pace, so
    /// later frames do not depend on it.
    #[inline]
    pub fn show_parameter(&mut self, parameter: usize, value: f32) {
        let SmoothedParameter { from, to, .. } = self.chunk.parameters[parameter][self.index];
        if value.is_finite() && (from != value || to != value) {
            self.hold_parameter(parameter, value);
            for inputs in self.animator.constraints.iter().filter(|it| it.scale == Some(parameter))
            {
                if self.is_active(inputs) {
                    self.hold_parameter(inputs.weight, saturate(value));
                }
            }
        }
    }

    /// Makes a parameter read `value` now, and move on to its set value just afterwards.
    pub(super) fn hold_parameter(&mut self, parameter: usize, value: f32) {
        let smoothed = &mut self.chunk.parameters[parameter][self.index];
        (smoothed.from, smoothed.since) = (value, self.time + HOLD_SECONDS);
        self.chunk.mark_changed(self.index);
    }

    /// Fits the stride of the blends that match speed to the scale of the figure's node.
    #[inline]
    pub fn set_scale(&mut self, scale: Vec3) {
        if self.animator.matches_speed
            && self.chunk.inverse_scale(self.index) != inverse_scale_of(scale)
        {
            self.begin_change();
            self.chunk.set_scale(self.index, scale);
            (0..self.animator.parameters.len()).for_each(|parameter| self.retime_blends(parameter));
        }
    }

    /// Gives each playing blend of a parameter the rate that its value asks for.
    #[inline(always)]
    fn retime_blends(&mut self, parameter: usize) {
        let Self { index, animator, .. } = *self;
        let (clock, inverse_scale) = (self.clock(), self.chunk.inverse_scale(index));
        let blend_of = |playhead: &Playhead| {
            animator.blend(playhead.motion).filter(|blend| blend.parameters.contains(&parameter))
        };
        let AnimationChunk { records, crossfades, parameters, .. } = self.chunk;
        let (mut next, mut playhead) = (records[index].first_crossfade, &mut records[index].base);
        loop {
            if let Some(blend) = blend_of(playhead) {
                let value = blend.value(|parameter| parameters[parameter][index].to, inverse_scale);
                playhead.set_rate(blend.rate(value), clock);
            }
            let Some(crossfade) = crossfades.get_mut(next as usize) else { return };
            (next, playhead) = (crossfade.next, &mut crossfade.playhead);
        }
    }

    /// Plays one of `choices`, picked repeatably by the figure's clock.
    pub fn play_one_shot(&mut self, choices: &[CompiledOneShot]) {
        self.begin_change();
        let clock = self.clock();
        let shot =
            choices[(hash_seed((clock * 1024.0) as i64 as u64) >> 32) as usize % choices.len()];
        if !shot.restarts && self.is_playing_one_of(choices) {
            return;
        }
        let CompiledOneShot { priority, fade, strength, .. } = shot;
        let playhead = Playhead::at_phase(shot.clip, false, shot.rate, 0.0, clock);
        if !priority.is_additive() {
            return self.crossfade_to(priority, playhead, fade);
        }
        // Additive clips add up, so one replaces no other.
        let crossfade = Crossfade::new(priority, playhead, self.time, fade);
        self.chunk.add_crossfade(self.index, Crossfade { strength, ..crossfade });
    }

    fn is_playing_one_of(&mut self, shots: &[CompiledOneShot]) -> bool {
        self.chunk.report_ends(self.index, self.time, |_| false);
        let mut playing =
            self.chunk.crossfades_of(self.index).filter(|it| it.playhead.stage != Stage::Ended);
        playing.any(|it| {
            shots.iter().any(|shot| (shot.clip, shot.priority) == (it.playhead.motion, it.priority))
        })
    }

    /// Says whether the figure holds a clip in the way that `play` asks for.
    pub(super) fn holds(&self, clip: u16, play: &Play<'_>) -> bool {
        let held = self.chunk.held(self.index);
        (held.motion, held.looping) == (clip, play.looping)
    }

    /// Holds a clip on the whole body, in place of the animator's state.
    pub fn play(&mut self, clip: u16, play: &Play<'_>) {
        self.begin_change();
        let seconds = self.animator.seconds[usize::from(clip)];
        let phase = match play.start {
            Start::Seconds(start) => f64::from(start) / f64::from(seconds.max(1e-6)),
            Start::Phase(phase) => f64::from(phase),
        };
        let rate = rate_of(seconds) * play.speed;
        let clock = self.clock();
        if !play.restarts && self.holds(clip, play) {
            return self.set_held_rate(rate);
        }
        let playhead = Playhead::at_phase(clip, play.looping, rate, phase, clock);
        self.suspend_constraints(play.alone);
        if play.alone {
            self.chunk.report_ends(self.index, self.time, |_| true);
            self.fade_out(self.time, |priority| priority > LayerPriority::Held);
        }
        self.crossfade_to(LayerPriority::Held, playhead, play.fade);
    }

    /// Ends at once all that a clip which plays alone would fade out.
    pub fn cut_layers(&mut self) {
        let Self { index, animator, time, .. } = *self;
        self.begin_change();
        self.chunk.remove_crossfades(index, |crossfade| crossfade.priority > LayerPriority::Held);
        self.chunk.ended.retain(|ended| ended.index as usize != index || !ended.is_interrupted);
        for inputs in &animator.constraints {
            self.chunk.parameters[inputs.weight][index] =
                SmoothedParameter { from: 0.0, to: 0.0, since: time };
        }
    }

    /// Lets the held clip go on from where it is, at another rate.
    fn set_held_rate(&mut self, rate: f32) {
        let (held, clock) = (self.chunk.held(self.index), self.clock());
        if held.rate != rate {
            self.chunk.report_ends(self.index, self.time, |_| false);
            let phase = if held.looping { held.phase(clock) } else { held.progress(clock).into() };
            self.chunk.change_held(self.index, |held| {
                // A clip that turns back from its end can reach the other one.
                let is_turning = held.stage == Stage::Ended && (phase < 1.0) == (rate > 0.0);
                let stage = if is_turning { Stage::Playing } else { held.stage };
                *held = Playhead {
                    stage,
                    ..Playhead::at_phase(held.motion, held.looping, rate, phase, clock)
                };
            });
        }
    }

    /// Scales the pace of every clip, but not of fades.
    pub fn set_speed(&mut self, speed: f32) {
        self.begin_change();
        self.chunk.report_ends(self.index, self.time, |_| false);
        let record = &mut self.chunk.records[self.index];
        record.clock_offset += (f64::from(record.speed) - f64::from(speed)) * self.time;
        record.speed = speed;
        self.chunk.mark_base_changed(self.index);
        self.chunk.timers.wake(self.index);
    }

    /// Overrides a morph's weight. `None` gives the morph back to the clips.
    pub fn set_morph(&mut self, morph: u16, weight: Option<f32>) {
        self.chunk.mark_changed(self.index);
        self.chunk.timers.wake(self.index);
        self.chunk.remove_crossfades(self.index, |crossfade| {
            crossfade.priority == LayerPriority::Morph && crossfade.playhead.motion == morph
        });
        if let Some(rate) = weight {
            let playhead = Playhead { motion: morph, rate, ..Playhead::REST };
            self.add_crossfade(LayerPriority::Morph, playhead, 0.0, 0.0);
        }
    }

    /// Puts a new figure straight into the states that its parameters choose, with no fade.
    pub(super) fn enter_initial_states(&mut self) {
        let Self { index, animator, time, .. } = *self;
        self.chunk
            .remove_crossfades(index, |crossfade| STATE_PRIORITIES.contains(&crossfade.priority));
        self.chunk.ended.retain(|ended| ended.index as usize != index || ended.is_one_shot);
        self.update_constraint_weights();
        for (layer, priority) in animator.layers.iter().zip(STATE_PRIORITIES) {
            let value = layer.parameter.map_or(0.0, |chooser| self.chunk.parameter(index, chooser));
            let Some(&Some(state)) = layer.states.get(layer.choose(value)) else { continue };
            let mut playhead = self.playhead_for(state, None);
            self.chunk.end_if_empty(index, animator, &mut playhead, time);
            if priority == LayerPriority::Held {
                self.chunk.set_base(index, animator, playhead);
            } else {
                let began = time - f64::from(animator.fade);
                self.add_crossfade(priority, playhead, began, animator.fade);
            }
        }
    }

    /// Reads the figure's own clock at the time of these commands.
    #[inline]
    pub(super) fn clock(&self) -> f64 {
        self.chunk.records[self.index].clock(self.time)
    }

    /// Raises the markers passed so far, since they belong to the state before the change.
    #[inline(always)]
    pub(super) fn begin_change(&mut self) {
        self.chunk.mark_changed(self.index);
        if !self.animator.markers.is_empty() {
            self.chunk.timers.wake(self.index);
            // A cue that waited for the figure is dated from before its first marker.
            if self.time > self.chunk.markers_since(self.index) {
                self.chunk.raise_markers(self.index, self.animator, self.time);
            }
        }
    }

    /// Fades a layer over to a state, or fades it out if there is none.
    fn enter_state(&mut self, priority: LayerPriority, state: Option<State>) {
        let Some(state) = state else {
            self.chunk.report_ends(self.index, self.time, |other| other == priority);
            return self.fade_out(self.time, |other| other == priority);
        };
        if priority == LayerPriority::Held {
            self.suspend_constraints(false);
        }
        let before = (priority == LayerPriority::Held).then(|| self.chunk.held(self.index));
        let playhead = self.playhead_for(state, before);
        self.crossfade_to(priority, playhead, self.animator.fade);
    }

    /// Makes the playhead that starts a state. A loop that follows another takes over its phase,
    /// so that a walk becomes a run in step.
    fn playhead_for(&self, state: State, before: Option<Playhead>) -> Playhead {
        let clock = self.clock();
        let rate = match self.animator.blend(state.motion) {
            Some(blend) => blend.rate(self.chunk.blend_value(self.index, blend)),
            None => rate_of(self.animator.seconds[usize::from(state.motion)]) * state.speed,
        };
        let phase = match before {
            _ if !state.looping => f64::from(u8::from(rate < 0.0)),
            Some(before) if before.looping => before.phase(clock),
            // A blend that starts at a standstill has no rate to spread the crowd by.
            _ if rate == 0.0 => clock,
            _ => clock * f64::from(rate),
        };
        // The loop before has raised the markers at the phase that it hands over.
        let is_starting = !(state.looping && before.is_some_and(|before| before.looping));
        Playhead {
            stage: if is_starting { Stage::Starting } else { Stage::Playing },
            ..Playhead::at_phase(state.motion, state.looping, rate, phase, clock)
        }
    }

    /// Fades a playhead in over `fade` seconds. Those of its priority that it covers last until it
    /// hides them, so nothing pops.
    fn crossfade_to(&mut self, priority: LayerPriority, mut playhead: Playhead, fade: f32) {
        self.chunk.report_ends(self.index, self.time, |other| other == priority);
        if !priority.is_one_shot() {
            self.chunk.end_if_empty(self.index, self.animator, &mut playhead, self.time);
        }
        if priority != LayerPriority::Held {
            self.fade_out(self.time + f64::from(fade), |other| other == priority);
        } else if fade <= 0.0 || self.chunk.held(self.index).motion == REST {
            self.chunk.remove_crossfades(self.index, |crossfade| crossfade.priority == priority);
            self.chunk.set_base(self.index, self.animator, playhead);
            self.chunk.timers.wake(self.index);
            return;
        }
        self.add_crossfade(priority, playhead, self.time, fade);
    }

    fn add_crossfade(
        &mut self,
        priority: LayerPriority,
        playhead: Playhead,
        began: f64,
        fade: f32,
    ) {
        self.chunk.add_crossfade(self.index, Crossfade::new(priority, playhead, began, fade));
    }

    /// Makes each crossfade of the chosen priorities start to fade out at the scene time `from`.
    fn fade_out(&mut self, from: f64, is_chosen: impl Fn(LayerPriority) -> bool) {
        self.chunk.timers.wake(self.index);
        self.chunk.change_crossfades(self.index, |crossfade| {
            if is_chosen(crossfade.priority) {
                crossfade.fade_out_from(from);
            }
        });
    }
}
