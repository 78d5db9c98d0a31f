//! Showing a replay in place of the live source, and going back to that source afterwards.
//!
//! A replay has an inbox of its own. Live captures go on queuing meanwhile, as they do while no
//! frame is presented, so the bridge can catch up with them and needs no full capture.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Bridge;
use super::exits::saved::SavedBody;
use super::restore::Returning;
use super::timeline::Timeline;
use crate::capture::Capture;
use crate::capture::contents::BirthRecord;
use crate::inbox::Inbox;

/// Tells one unbroken run of a replay's captures from every other of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlaybackId(u64);

pub(super) struct Playback {
    id: PlaybackId,
    inbox: Inbox,
    /// Where the live source had got to.
    live_timeline: Timeline,
    /// The entities that were alive there.
    live_population: Vec<BirthRecord>,
    /// The bodies that lay there, whose times are the live clock's.
    live_bodies: Vec<SavedBody>,
    /// Whether those come back with the live source.
    keeps_bodies: bool,
    /// The live inbox's activity when this run began.
    live_activity: u64,
    /// Whether the program presents once between the replay's frames, as an `App` does, and means nothing by it.
    is_interleaved: bool,
    /// Whether the last frame was the replay's own.
    presented_last: bool,
}

impl Playback {
    /// Gives the live source's timeline, its living and its bodies, and the time that those count from.
    pub fn live_source(&self) -> (&Timeline, Vec<BirthRecord>, Vec<SavedBody>, f64) {
        let now = self.live_timeline.applied().time;
        let bodies = self.live_bodies.iter().map(|body| body.counted_from(now)).collect();
        (&self.live_timeline, self.live_population.clone(), bodies, now)
    }
}

impl Bridge {
    /// Whether the bridge still shows this run of a replay.
    pub(crate) fn is_playing(&self, id: Option<PlaybackId>) -> bool {
        self.playback.as_ref().is_some_and(|playback| Some(playback.id) == id)
    }

    /// Starts a run of a replay, whose first capture must be full. `previous` is that replay's last run.
    /// If it `keeps_bodies`, those of the live source come back with that.
    pub(crate) fn begin_playback(
        &mut self,
        previous: Option<PlaybackId>,
        keeps_bodies: bool,
    ) -> PlaybackId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        // What the scene side has destroyed so far belongs to the source that is being left.
        self.sync_with_scene();
        let id = PlaybackId(NEXT.fetch_add(1, Ordering::Relaxed));
        self.returning = None;
        let (live_timeline, live_population, live_bodies, is_interleaved) = match self
            .playback
            .take()
        {
            Some(old) => (
                old.live_timeline,
                old.live_population,
                old.live_bodies,
                old.is_interleaved && Some(old.id) == previous,
            ),
            None => {
                let was_just_displaced = previous.is_some() && self.just_displaced == previous;
                let bodies = self.exits.save(&self.scene, &self.prefabs, 0.0);
                (std::mem::take(&mut self.timeline), self.population(), bodies, was_just_displaced)
            }
        };
        self.playback = Some(Playback {
            id,
            inbox: Inbox::default(),
            live_timeline,
            live_population,
            live_bodies,
            keeps_bodies,
            live_activity: self.inbox.backlog().activity(),
            is_interleaved,
            presented_last: true,
        });
        id
    }

    /// Presents a time of the replay that is playing.
    pub(crate) fn present_playback(&mut self, seconds: f64) {
        self.playback.iter_mut().for_each(|playback| playback.presented_last = true);
        self.present_with(|_, _| seconds);
    }

    /// Hands over the next capture of the replay that is playing.
    pub(crate) fn receive_playback(&self, capture: Capture) {
        self.shown_inbox().send(capture);
    }

    /// The inbox whose captures are shown: a replay's, or else the bridge's own.
    pub(super) fn shown_inbox(&self) -> &Inbox {
        self.playback.as_ref().map_or(&self.inbox, |playback| &playback.inbox)
    }

    /// Goes back from a replay to the live source, if that has been running since the replay began.
    pub(super) fn resume_live_source(&mut self) {
        if self.playback.is_some() {
            // A replay's companions must not ask for the despawning of live entities.
            self.sync_with_scene();
        }
        let resumed = self.playback.take_if(|playback| {
            let presented_last = std::mem::take(&mut playback.presented_last);
            !(playback.is_interleaved && presented_last)
                && self.inbox.backlog().activity() != playback.live_activity
        });
        self.just_displaced = resumed.map(|playback| {
            self.timeline = playback.live_timeline;
            self.timeline.resume(playback.live_population);
            if self.returning.is_none() && playback.keeps_bodies {
                self.returning = Some(Returning::at_reset(playback.live_bodies));
            }
            playback.id
        });
    }

    /// The births that would make the present companions again.
    pub(super) fn population(&self) -> Vec<BirthRecord> {
        let table = self.companions.table();
        let birth = |slot| {
            let entry = table.get(slot)?;
            Some(BirthRecord { id: entry.id, visual: self.prefabs.visual(entry.prefab), slot })
        };
        table.slots().filter_map(birth).collect()
    }
}
