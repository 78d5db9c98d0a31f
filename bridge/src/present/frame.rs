//! One frame, in order.

use std::time::Instant;

use throng_presentation::writer::{SceneId, SceneWriter};

use super::Bridge;
use super::clock::Clock;
use crate::capture::{Capture, Contents};
use crate::inbox::backlog::{SLACK, Span};

/// When the bridge catches up after losing captures, cues older than this many seconds are dropped too.
const OLDEST_CUE: f64 = 0.25;

impl Bridge {
    /// Presents the time that `wanted` gives, as far as the captures allow.
    pub(crate) fn present_clock(&mut self, wanted: impl FnOnce(&mut Clock, &Span) -> f64) {
        let started = Instant::now();
        self.events.begin_frame();
        self.notice_scene_changes();
        self.waiting.begin_frame();
        self.remake_undone();
        let (time, lost) = self.take_due(wanted).unwrap_or((self.scene.time(), false));
        SceneWriter::new(&mut self.scene, time).announce_advance();
        while let Some(capture) =
            self.ahead.pop_front_if(|capture| capture.seconds() <= time + SLACK)
        {
            self.apply(capture, time, lost);
        }
        self.admit_waiting(time);
        self.place_companions(time);
        self.run_exits(time);
        self.aim_camera();
        let presented = Instant::now();
        self.scene.advance_to(time);
        self.notice_scene_changes();
        self.events.reported_deaths = self.events.deaths.len();
        let times = &mut self.inbox.backlog().times;
        (times.present, times.animate) = (presented - started, presented.elapsed());
    }

    /// Sets the clock, and takes from the inbox what it has reached and one capture more.
    /// It also says whether the inbox had overflowed.
    fn take_due(&mut self, wanted: impl FnOnce(&mut Clock, &Span) -> f64) -> Option<(f64, bool)> {
        let mut backlog = self.inbox.backlog();
        let span = backlog.span()?;
        if span.restarted {
            self.clock = Clock::default();
            self.ahead.clear();
        }
        let wanted = wanted(&mut self.clock, &span);
        let time = self.clock.set(wanted, &span);
        let lost = backlog.take_due(time, &mut self.ahead);
        drop(backlog);
        if lost {
            self.events.resynchronise("more than 1,024 ticks passed with no frame");
        }
        Some((time, lost))
    }

    /// `now` is the frame's time.
    fn apply(&mut self, mut capture: Capture, now: f64, overflowed: bool) {
        let contents = &capture.contents;
        let time = contents.stamp.time.min(now);
        if contents.stamp.reset {
            self.remove_everything(time);
        } else if contents.stamp.full {
            let follows = contents.stamp.follows(&self.applied);
            self.remove_unlisted(contents, time, follows);
            if !follows && !overflowed {
                self.events.resynchronise("captures were lost on the way");
            }
        }
        for &slot in &contents.vanished {
            self.vanish(slot, time);
        }
        self.apply_values(contents, time);
        self.welcome(contents, time);
        if !overflowed || now - time < OLDEST_CUE {
            self.apply_cues(contents, time);
        }
        self.apply_deaths(contents, time);
        self.remove_superseded(time);
        self.applied = contents.stamp;
        self.note_misplaced(contents);
        if contents.stamp.full {
            capture.contents.births = Vec::new();
        }
        if capture.contents.thinned.is_none() {
            self.shown = Some(capture);
        }
    }

    /// A clear, a restore or a seek: the living and the bodies go at once.
    fn remove_everything(&mut self, time: f64) {
        for slot in 0..self.cast.seats.len() as u32 {
            self.vanish(slot, time);
        }
        self.cast.seats.clear();
        for kind in &mut self.kinds.list {
            kind.bodies.destroy_all(&mut self.scene);
        }
        for (node, _) in self.passing.drain(..) {
            self.scene.destroy(node);
        }
        self.scene.clear_effects();
        self.waiting.forget_everyone();
        self.shown = None;
        // The newcomers then get the same rows whatever came before, so a seek repeats its picture.
        self.notice_scene_changes();
        if time < self.scene.time() {
            self.scene.advance_to(time);
        }
    }

    /// A full capture lists everyone, so whoever it does not list went during a gap.
    fn remove_unlisted(&mut self, contents: &Contents, time: f64, follows: bool) {
        let mut listed = vec![false; self.cast.seats.len()];
        let same = |birth: &&crate::capture::Newcomer| self.cast.slot(birth.id) == Some(birth.slot);
        let dying = contents.deaths.iter().filter(|_| follows).map(|death| death.0);
        for slot in contents.births.iter().filter(same).map(|birth| birth.slot).chain(dying) {
            listed.get_mut(slot as usize).into_iter().for_each(|listed| *listed = true);
        }
        for slot in (0..).zip(listed).filter(|(_, listed)| !listed).map(|(slot, _)| slot) {
            self.vanish(slot, time);
        }
        self.values_stale |= !follows;
    }

    /// Catches up with what the scene side has destroyed, or with a whole new scene.
    pub(super) fn notice_scene_changes(&mut self) {
        if SceneId::of(&self.scene) != self.scene_serial {
            self.adopt_new_scene();
        }
        let Self { scene, cast, kinds, inbox, leaving, applied, .. } = self;
        SceneWriter::new(scene, 0.0).drain_destroyed_companions(|row, was_leaving| {
            if was_leaving {
                *leaving = leaving.saturating_sub(1);
            } else if let Some(seat) = cast.detach(row.get())
                && kinds.recipe(seat.kind).is_some_and(|recipe| recipe.syncs_life())
            {
                inbox.backlog().request_despawn(seat.id, applied);
            }
        });
    }

    /// The old scene took every companion with it. That despawns nothing.
    fn adopt_new_scene(&mut self) {
        self.scene_serial = SceneId::of(&self.scene);
        for row in 0..self.cast.slot_of_row.len() as u32 {
            self.cast.detach(row);
        }
        self.leaving = 0;
        self.passing.clear();
        self.follow.forget_node();
        self.kinds.register_again(&mut self.scene);
    }
}
