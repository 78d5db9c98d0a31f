//! The changes that can be made to a figure's animation, each at a stated scene time.

use super::play::{Play, Start};
use super::player::{Cycle, Dial, END, Overlay, REST, Tier};
use super::program::{Program, Shot, State, rate_of};
use super::troupe::{Troupe, scramble};
use crate::rows::{BLOCK, bits, mask_of};
use crate::shelf::Shelf;

const LAYER_TIERS: [Tier; 2] = [Tier::Held, Tier::LayerHeld];

impl Troupe {
    /// Sets one parameter of each figure whose program passes `has_it`, to the value at its seat's key.
    pub fn set_parameters(
        &mut self,
        programs: &Shelf<Program>,
        parameter: usize,
        has_it: impl Fn(u32) -> bool,
        keys: &[u32],
        values: &[f32],
        time: f64,
    ) {
        let seats = self.dials.get(parameter).map_or(0, Vec::len).min(keys.len());
        let Some(last) = values.len().checked_sub(1) else { return };
        for (first, keys) in (0..).step_by(BLOCK).zip(keys[..seats].chunks(BLOCK)) {
            let figures = self.dials[parameter][first..].iter().zip(keys);
            let changed = mask_of(figures.map(|(dial, &key)| {
                (key as usize <= last) & (values[last.min(key as usize)] != dial.to)
            }));
            for bit in bits(changed) {
                let program = self.players[first + bit].program;
                if has_it(program) {
                    self.set_parameter(
                        first + bit,
                        programs.get(program),
                        parameter,
                        values[keys[bit] as usize],
                        time,
                    );
                }
            }
        }
    }

    /// NaN and infinity are ignored.
    #[inline]
    pub fn set_parameter(
        &mut self,
        seat: usize,
        program: &Program,
        parameter: usize,
        value: f32,
        time: f64,
    ) {
        let old = self.dials[parameter][seat];
        if old.to == value || !value.is_finite() {
            return;
        }
        self.begin_change(seat, program, time);
        if self.players[seat].fresh && time <= old.since {
            self.dials[parameter][seat] = Dial { from: value, to: value, since: time };
            return self.enter_first_states(seat, program, time);
        }
        self.dials[parameter][seat] =
            Dial { from: old.value(time, program.follow), to: value, since: time };

        let clock = self.players[seat].clock(time);
        let retime = |cycle: &mut Cycle| {
            if let Some(blend) =
                program.blend(cycle.reel).filter(|blend| blend.parameter == parameter)
            {
                cycle.set_rate(blend.rate(value), clock);
            }
        };
        retime(&mut self.players[seat].base);
        if self.players[seat].top != END {
            self.change_overlays(seat, |overlay| retime(&mut overlay.cycle));
        }
        for (layer, tier) in program.layers.iter().zip(LAYER_TIERS) {
            if layer.parameter == Some(parameter) && !layer.states.is_empty() {
                let state = layer.states[layer.choose(value)];
                if state != layer.states[layer.choose(old.to)] {
                    self.enter(seat, program, tier, state, time);
                }
            }
        }
    }

    /// Plays one of `shots`, chosen by the figure's clock.
    pub fn shoot(&mut self, seat: usize, program: &Program, shots: &[Shot], time: f64) {
        self.begin_change(seat, program, time);
        let clock = self.players[seat].clock(time);
        let shot = shots[(scramble((clock * 1024.0) as u64) >> 32) as usize % shots.len()];
        let tier = if shot.layered { Tier::LayerShot } else { Tier::Shot };
        self.cover(
            seat,
            tier,
            Cycle::through(shot.clip, false, shot.rate, 0.0, clock),
            shot.fade,
            time,
        );
    }

    pub fn play(&mut self, seat: usize, program: &Program, clip: u16, play: &Play<'_>, time: f64) {
        self.begin_change(seat, program, time);
        let own_rate = rate_of(program.seconds[usize::from(clip)]);
        let phase = match play.start {
            Start::Seconds(seconds) => {
                f64::from(seconds) / f64::from(program.seconds[usize::from(clip)].max(1e-6))
            }
            Start::Phase(phase) => f64::from(phase),
        };
        let cycle = Cycle::through(
            clip,
            play.looping,
            own_rate * play.speed,
            phase,
            self.players[seat].clock(time),
        );
        if play.alone {
            self.change_overlays(seat, |overlay| {
                if overlay.tier > Tier::Held {
                    overlay.cut(time);
                }
            });
        }
        self.cover(seat, Tier::Held, cycle, play.fade, time);
    }

    /// Scales the pace of every clip, but not of fades.
    pub fn set_speed(&mut self, seat: usize, program: &Program, speed: f32, time: f64) {
        self.begin_change(seat, program, time);
        let player = &mut self.players[seat];
        player.epoch += (f64::from(player.speed) - f64::from(speed)) * time;
        player.speed = speed;
    }

    /// `None` gives the morph back to the clips.
    pub fn set_morph(&mut self, seat: usize, morph: u16, weight: Option<f32>) {
        self.wake(seat);
        self.remove_overlays(seat, |overlay| {
            overlay.tier == Tier::Morph && overlay.cycle.reel == morph
        });
        if let Some(rate) = weight {
            let cycle = Cycle { reel: morph, rate, ..Cycle::REST };
            self.add_overlay(
                seat,
                Overlay {
                    cycle,
                    began: 0.0,
                    fade: 0.0,
                    ends: f32::INFINITY,
                    tier: Tier::Morph,
                    next: END,
                },
            );
        }
    }

    /// Puts a newborn straight into the states that its parameters choose.
    pub(super) fn enter_first_states(&mut self, seat: usize, program: &Program, time: f64) {
        self.wake(seat);
        self.unsort(seat);
        self.remove_overlays(seat, |overlay| LAYER_TIERS.contains(&overlay.tier));
        for (layer, tier) in program.layers.iter().zip(LAYER_TIERS) {
            let value = layer.parameter.map_or(0.0, |parameter| self.parameter(seat, parameter));
            let Some(&Some(state)) = layer.states.get(layer.choose(value)) else { continue };
            let cycle = self.cycle_for(seat, program, state, None, time);
            if tier == Tier::Held {
                self.players[seat].base = cycle;
            } else {
                let began = time - f64::from(program.fade);
                self.add_overlay(
                    seat,
                    Overlay {
                        cycle,
                        began,
                        fade: program.fade,
                        ends: f32::INFINITY,
                        tier,
                        next: END,
                    },
                );
            }
        }
    }

    /// Markers passed so far belong to the state before the change.
    #[inline]
    fn begin_change(&mut self, seat: usize, program: &Program, time: f64) {
        self.wake(seat);
        if !program.markers.is_empty() {
            self.raise_markers(seat, program, time);
        }
    }

    fn enter(
        &mut self,
        seat: usize,
        program: &Program,
        tier: Tier,
        state: Option<State>,
        time: f64,
    ) {
        let Some(state) = state else {
            return self.change_overlays(seat, |overlay| {
                if overlay.tier == tier {
                    overlay.cut(time);
                }
            });
        };
        let before = (tier == Tier::Held).then(|| self.held(seat));
        let cycle = self.cycle_for(seat, program, state, before, time);
        self.cover(seat, tier, cycle, program.fade, time);
    }

    /// The newest cycle held on the whole body.
    pub(super) fn held(&self, seat: usize) -> Cycle {
        let newest = self.overlays_of(seat).find(|overlay| overlay.tier == Tier::Held);
        newest.map_or(self.players[seat].base, |overlay| overlay.cycle)
    }

    /// A loop that follows another takes over its phase, so that a walk becomes a run in step.
    fn cycle_for(
        &self,
        seat: usize,
        program: &Program,
        state: State,
        before: Option<Cycle>,
        time: f64,
    ) -> Cycle {
        let clock = self.players[seat].clock(time);
        let rate = match program.blend(state.reel) {
            Some(blend) => blend.rate(self.parameter(seat, blend.parameter)),
            None => rate_of(program.seconds[usize::from(state.reel)]) * state.speed,
        };
        let phase = match before {
            _ if !state.looping => f64::from(u8::from(rate < 0.0)),
            Some(before) if before.looping => before.phase(clock),
            // A blend that starts at a standstill has no rate to spread the crowd by.
            _ if rate == 0.0 => clock,
            _ => clock * f64::from(rate),
        };
        Cycle::through(state.reel, state.looping, rate, phase, clock)
    }

    /// Fades a cycle in over its tier. Those it covers last until it hides them, so nothing pops.
    fn cover(&mut self, seat: usize, tier: Tier, cycle: Cycle, fade: f32, time: f64) {
        if tier != Tier::Held {
            self.change_overlays(seat, |overlay| {
                if overlay.tier == tier {
                    overlay.cut(time + f64::from(fade));
                }
            });
        } else if fade <= 0.0 || self.held(seat).reel == REST {
            self.remove_overlays(seat, |overlay| overlay.tier == tier);
            self.players[seat].base = cycle;
            self.unsort(seat);
            return;
        }
        self.add_overlay(
            seat,
            Overlay { cycle, began: time, fade, ends: f32::INFINITY, tier, next: END },
        );
    }
}
