//! Presenting a frame: the calls that do it, and the order in which the bridge's parts work.

use std::time::{Duration, Instant};

use throng_presentation::writer::{SceneId, SceneWriter};

use super::Bridge;
use super::exits::Exits;
use super::timeline::FrameTime;
use super::timeline::clock::Clock;
use crate::capture::contents::Contents;
use crate::inbox::backlog::ClockRange;

impl Bridge {
    /// Shows the moment `fraction` of a tick after the newest capture, less the delay. Pass
    /// [`FixedStep::fraction`](throng_sim::FixedStep::fraction); with the default delay, 1 shows the newest capture itself.
    #[doc(alias = "interpolate", alias = "sync", alias = "update")]
    pub fn present(&mut self, fraction: f64) {
        self.present_live(|_, range| range.time_at(fraction));
    }

    /// Shows a time on the captures' own scale, less the delay. The clock never goes backwards,
    /// and holds at the newest capture.
    pub fn present_at(&mut self, seconds: f64) {
        self.present_live(|_, range| seconds - range.delay);
    }

    /// Moves the clock on by `elapsed`, for captures that come at their own pace from a thread or
    /// a network. It runs a little fast or slow to stay the delay and half a tick behind them,
    /// holds when they stop, and jumps when it is more than half a second late.
    pub fn present_after(&mut self, elapsed: Duration) {
        self.present_live(|clock, range| clock.pace(elapsed.as_secs_f64(), range));
    }

    /// Does what [`present`](Self::present) does for a paused simulation. No tick will bring the
    /// clock to a world that has just been put in place, so that is shown at once.
    pub(crate) fn present_paused(&mut self, fraction: f64) {
        self.present_live(|_, range| match range.ends_in_reset {
            true => range.latest,
            false => range.time_at(fraction),
        });
    }

    /// Presents the live source. While only a replay has anything to show, its picture holds.
    fn present_live(&mut self, wanted: impl FnOnce(&mut Clock, &ClockRange) -> f64) {
        self.inbox.backlog().fail_over();
        self.resume_live_source();
        let holds = self.playback.is_some();
        self.present_with(|clock, range| if holds { f64::MIN } else { wanted(clock, range) });
    }

    /// Presents the time that `wanted` gives, as far as the captures allow.
    pub(super) fn present_with(&mut self, wanted: impl FnOnce(&mut Clock, &ClockRange) -> f64) {
        let started = Instant::now();
        self.begin_frame();
        let unchanged = FrameTime { seconds: self.scene.time(), overflowed: false, resumed: false };
        let inbox = self.shown_inbox().clone();
        let frame = self.timeline.advance(&inbox, wanted).unwrap_or(unchanged);
        if frame.overflowed && !frame.resumed {
            self.events
                .warnings
                .push_resynchronisation("more than 1,024 ticks passed with no frame");
        }
        if self.inbox.backlog().take_stall() {
            self.events.warnings.push_stall();
        }
        SceneWriter::new(&mut self.scene, frame.seconds).announce_advance();
        while let Some(capture) = self.timeline.pop_due(frame.seconds) {
            self.apply_capture(&capture.contents, frame);
            self.timeline.mark_applied(capture);
        }
        self.update_nodes(frame.seconds);
        let presented = Instant::now();
        self.advance_scene(frame.seconds);
        self.sync_with_scene();
        self.companions.compact_rows(&mut SceneWriter::now(&mut self.scene));
        self.events.end_frame();
        let times = &mut self.inbox.backlog().times;
        (times.present, times.animate) = (presented - started, presented.elapsed());
    }

    /// Catches up with what the user has done since the last frame.
    fn begin_frame(&mut self) {
        self.last_simulation = None;
        self.events.begin_frame();
        self.sync_with_scene();
        let Self { scene, timeline, companions, prefabs, events, .. } = self;
        companions.begin_frame(&mut SceneWriter::now(scene), timeline.shown(), prefabs, events);
        self.show_loaded_bodies();
    }

    /// Makes one capture take effect, dated from its own stamp.
    fn apply_capture(&mut self, contents: &Contents, frame: FrameTime) {
        let stamp = &contents.stamp;
        let time = stamp.time.min(frame.seconds);
        if stamp.reset {
            self.reset(time);
        }
        self.return_bodies_at(stamp, time);
        let Self { scene, timeline, companions, prefabs, exits, events, .. } = self;
        let writer = &mut SceneWriter::new(scene, time);
        let previous = timeline.shown_just_before(stamp);
        companions.index_parents(contents);
        companions.locate_deaths(writer, contents, previous, prefabs);
        if stamp.full && !stamp.reset {
            let follows = stamp.follows(timeline.applied());
            companions.apply_removals(writer, companions.unlisted_slots(contents, follows), events);
            if !follows && !frame.overflowed {
                events.warnings.push_resynchronisation("captures were lost on the way");
            }
        }
        companions.apply_removals(writer, contents.removals.iter().copied(), events);
        companions.apply_values(writer, contents, timeline.values_before(stamp), prefabs);
        companions.apply_teleports(writer, contents);
        companions.apply_births(writer, contents, prefabs, events);

        companions.check_seats(contents, prefabs, &mut events.warnings);
        if frame.plays_cues_from(time) {
            companions.apply_cues(writer, contents, prefabs, &mut exits.timed_nodes, events);
        }

        companions.apply_deaths(writer, contents, previous, prefabs, exits, events);
        companions.hold_misplaced(writer, contents);
        companions.report_misplaced(contents, prefabs, &mut events.warnings);
        events.warnings.extend_logged(&contents.warnings);
        self.precision.check(contents, companions.table(), &mut events.warnings);
        companions.apply_moves(writer, contents, events);
    }

    /// Brings companions and bodies to the frame's time, once its captures are applied.
    fn update_nodes(&mut self, time: f64) {
        let Self { scene, timeline, companions, prefabs, exits, events, .. } = self;
        let writer = &mut SceneWriter::new(scene, time);
        if let Some(interval) = timeline.interval(time) {
            companions.spawn_queued(writer, interval.from, prefabs, &mut exits.timed_nodes, events);
            let table = companions.table();
            let used = table.slots().filter_map(|slot| Some(table.get(slot)?.prefab));
            prefabs.check_missing(time, used, &mut events.warnings);
            companions.interpolate_values(writer, interval, prefabs);
            companions.place(writer, interval);
        }
        exits.advance(writer, prefabs, companions.ground(), &mut events.warnings);
        exits.trim(companions.table().slots().len());
    }

    /// Sets the scene's clock. Children and the camera are placed on the way, since a rider needs
    /// its mount's new pose.
    fn advance_scene(&mut self, time: f64) {
        let Self { scene, timeline, companions, prefabs, camera, .. } = self;
        SceneWriter::new(scene, time).advance_with(|writer| {
            if let Some(interval) = timeline.interval(time) {
                companions.place_children(writer, &interval, prefabs);
            }
            camera.update(writer, companions.table());
        });
    }

    /// Removes every companion, body and effect at once, after a clear, a restore or a seek.
    fn reset(&mut self, time: f64) {
        self.companions.remove_all(&mut SceneWriter::new(&mut self.scene, time), &mut self.events);
        self.exits.free_all(&mut self.scene);
        self.scene.clear_effects();
        self.timeline.forget_shown();
        // Freeing the rows now gives the next births the same rows whatever came before, so a seek repeats its picture.
        self.sync_with_scene();
        if time < self.scene.time() {
            // In a replay, scenery's loops follow the recording's clock, so a seek repeats its picture.
            SceneWriter::new(&mut self.scene, time).rebase_clock(self.playback.is_none());
        }
    }

    /// Catches up with the nodes that the scene has destroyed, or with a whole new scene.
    pub(super) fn sync_with_scene(&mut self) {
        let is_live = self.playback.is_none();
        let Self { scene, scene_id, inbox, timeline, companions, prefabs, exits, camera, .. } =
            self;
        if std::mem::replace(scene_id, SceneId::of(scene)) != *scene_id {
            // The old scene took every node with it, which despawns nothing.
            companions.forget_scene();
            *exits = Exits::default();
            camera.forget_scene();
            prefabs.move_to(scene);
        }
        exits.collect_destroyed(&mut SceneWriter::now(scene));
        companions.collect_destroyed(&mut SceneWriter::now(scene), |entry| {
            if is_live && prefabs.compiled(entry.prefab).is_some_and(|prefab| prefab.syncs_life()) {
                inbox.backlog().request_despawn(entry.id, timeline.applied());
            }
        });
    }
}
