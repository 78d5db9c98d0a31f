//! Saving bodies, and putting them back after a load or a seek.

use std::collections::BTreeMap;

use throng_presentation::writer::SceneWriter;
use throng_sim::Name;

use super::Bridge;
use super::companions::lineage::Stance;

use super::exits::body::Body;
use super::exits::saved::{self, SavedBody};
use crate::capture::stamp::Stamp;
use crate::recording::death_log::{DeathReader, PastDeath};
use crate::wire::WireError;

/// Loaded bodies outlast the first reset in this many seconds of the captures that come after the load.
/// A world that is restored with them on another thread takes some ticks to be captured.
const RESET_WINDOW: f64 = 1.0;

/// Bodies that wait to be put in the scene.
#[derive(Debug)]
pub(super) struct Returning {
    bodies: Vec<SavedBody>,
    /// Their times count from this time on the clock. With none, they count from when they return.
    origin: Option<f64>,
    is_shown: bool,
    wait: ResetWait,
}

/// Says which resets loaded bodies outlast.
#[derive(Clone, Copy, Debug, Default)]
struct ResetWait {
    /// This many captures had come before the load and are still to be shown. The bodies outlast
    /// any reset among them, which may or may not be that of their own world.
    earlier_captures: usize,
    /// This is the time of the first capture after those.
    first_later_time: Option<f64>,
    is_over: bool,
}

impl ResetWait {
    /// Counts the next capture, and returns whether it is a reset that the bodies outlast.
    fn outlasts(&mut self, stamp: &Stamp) -> bool {
        if self.earlier_captures > 0 {
            self.earlier_captures -= 1;
            return stamp.reset;
        }
        let first = *self.first_later_time.get_or_insert(stamp.time);
        let is_waiting = !self.is_over && (stamp.time - first).abs() <= RESET_WINDOW;
        self.is_over = !is_waiting || stamp.reset;
        is_waiting && stamp.reset
    }
}

impl Returning {
    /// Makes bodies that return with the next reset. Their times are those of its clock.
    pub fn at_reset(bodies: Vec<SavedBody>) -> Self {
        Self { bodies, origin: Some(0.0), is_shown: false, wait: ResetWait::default() }
    }
}

/// Says whether the deaths before some moment can still show as bodies. Give it deaths from the
/// latest to the earliest.
pub(crate) struct BodyHorizon<'a> {
    bridge: &'a Bridge,
    now: f64,
    /// No body lasts longer than this, unless it is held until it is replaced.
    longest_exit: f64,
    /// For each prefab that holds bodies so, this many more are needed to fill its cap.
    vacancies: BTreeMap<Name, usize>,
}

impl BodyHorizon<'_> {
    pub fn add(&mut self, death: &PastDeath) {
        let (prefabs, own) = (&self.bridge.prefabs, &death.members[0]);
        if let Some(vacancies) = self.vacancies.get_mut(&own.visual)
            && let Some(prefab) = prefabs.find(own.visual).and_then(|id| prefabs.compiled(id))
            && let Some(exit) = prefab.choose_exit(death.cause, own.id)
            // The body that this one replaced may still be fading until then.
            && prefab.exit(exit).is_endless() && death.time < self.now - self.longest_exit
        {
            *vacancies = vacancies.saturating_sub(1);
        }
    }

    /// Whether no death before `time` matters, given that all later ones have been added.
    pub fn is_reached(&self, time: f64) -> bool {
        time < self.now - self.longest_exit && self.vacancies.values().all(|&left| left == 0)
    }
}

impl Bridge {
    /// Returns every body as versioned, checksummed bytes, to keep beside a [`Snapshot`](crate::Snapshot).
    ///
    /// The dead of the captures that have come but are not shown yet are among them. During a replay,
    /// they are the live source's.
    ///
    /// It keeps the facts of each death and the entity's last bound values, from which the prefab
    /// makes the same body again. It does not keep what your own code has done to a node, nor the
    /// bodies of [`Exit::by_hand`](crate::Exit::by_hand).
    #[doc(alias("corpses", "persist", "save game"))]
    pub fn save_bodies(&self) -> Vec<u8> {
        let (timeline, living, mut bodies, now) = match &self.playback {
            Some(playback) => playback.live_source(),
            None => {
                let now = self.scene.time();
                let bodies = self.exits.save(&self.scene, &self.prefabs, now);
                (&self.timeline, self.population(), bodies, now)
            }
        };
        let loaded = self.returning.as_ref().filter(|it| it.origin.is_none());
        let (mut wait, mut replaced_captures) = (loaded.map(|it| it.wait).unwrap_or_default(), 0);
        if let Some(loaded) = loaded.filter(|loaded| !loaded.is_shown) {
            (bodies, replaced_captures) = (loaded.bodies.clone(), wait.earlier_captures);
        }
        // The picture is behind the world, whose snapshot already lacks the latest dead.
        let (backlog, mut deaths) = (self.inbox.backlog(), Vec::new());
        let mut reader = DeathReader::starting_with(living.into_iter());
        let mut previous = timeline.shown();
        for (index, contents) in timeline.ahead().chain(backlog.queued()).enumerate() {
            let kept = loaded.filter(|_| wait.outlasts(&contents.stamp));
            if contents.stamp.reset {
                deaths.clear();
                replaced_captures = 0;
                bodies = kept.map(|loaded| loaded.bodies.clone()).unwrap_or_default();
            }
            reader.read(contents, previous.replace(contents), &mut deaths);
            if index < replaced_captures {
                // These died in the world that the load replaces.
                deaths.clear();
            }
        }
        bodies.extend(deaths.iter().filter_map(|death| self.body_of(death, death.time.max(now))));
        saved::encode(&bodies)
    }

    /// Describes the body of a death that the scene has not shown, as of the time `now`.
    fn body_of(&self, death: &PastDeath, now: f64) -> Option<SavedBody> {
        let Self { scene, prefabs, companions, .. } = self;
        let own = death.members.first()?;
        let prefab = prefabs.compiled(prefabs.find(own.visual)?)?;
        let stance = Stance::of(&death.members, death.time, scene, prefabs, companions.ground());
        let value = |name| death.values.iter().find(|it| it.0 == name).map(|it| it.1);
        let body = Body::new(scene, prefab, (own.id, death.cause, death.time), stance, value)?;
        SavedBody::new(&body, own.visual, prefab, None, now)
    }

    /// Replaces all bodies, in the next frame, with those that [`save_bodies`](Self::save_bodies)
    /// gave. Each goes on with its exit from where it was, and starts no effect again.
    ///
    /// Call it when you restore the world, just before or after: the bodies outlast any
    /// restore or clear that is captured but not shown yet, and the first of the next simulated second.
    /// Their prefabs must be registered by the next frame.
    /// Bytes that are damaged or of a later version are an error, and change nothing.
    pub fn load_bodies(&mut self, bytes: &[u8]) -> Result<(), WireError> {
        let bodies = saved::decode(bytes)?;
        let earlier_captures =
            self.timeline.ahead().count() + self.inbox.backlog().queued().count();
        let wait = ResetWait { earlier_captures, ..ResetWait::default() };
        self.returning = Some(Returning { bodies, origin: None, is_shown: false, wait });
        Ok(())
    }

    /// Starts to ask how far back the deaths matter that show as bodies at the time `now`.
    pub(crate) fn body_horizon(&self, now: f64) -> BodyHorizon<'_> {
        let exits = self.prefabs.iter().flat_map(|(_, prefab)| &prefab.exits);
        let capped =
            self.prefabs.iter().filter(|(_, it)| it.exits.iter().any(|it| it.1.is_endless()));
        BodyHorizon {
            bridge: self,
            now,
            longest_exit: exits.map(|(_, exit)| exit.timed_length()).fold(0.0, f64::max),
            vacancies: capped.map(|(id, it)| (self.prefabs.visual(id), it.body_cap())).collect(),
        }
    }

    /// Has the next reset bring back the bodies of these deaths, which are in order of time.
    pub(crate) fn return_bodies_of<'a>(&mut self, deaths: impl Iterator<Item = &'a PastDeath>) {
        let bodies = deaths.filter_map(|death| self.body_of(death, 0.0)).collect();
        self.returning = Some(Returning::at_reset(bodies));
    }

    /// Shows the bodies that have been loaded since the last frame.
    pub(super) fn show_loaded_bodies(&mut self) {
        let time = self.scene.time();
        if let Some(returning) = &mut self.returning
            && returning.origin.is_none()
            && !returning.is_shown
        {
            returning.is_shown = true;
            self.exits.free_bodies(&mut self.scene);
            self.restore_bodies(time);
        }
    }

    /// Counts a capture that is taking effect at `time`, and if it has reset the scene, puts back
    /// any bodies that wait for that.
    pub(super) fn return_bodies_at(&mut self, stamp: &Stamp, time: f64) {
        let Some(returning) = &mut self.returning else { return };
        let (returns, is_last) = match returning.origin {
            Some(_) => (stamp.reset, stamp.reset),
            None => (returning.wait.outlasts(stamp), returning.wait.is_over),
        };
        if returns {
            self.restore_bodies(time);
        }
        if is_last {
            self.returning = None;
        }
    }

    fn restore_bodies(&mut self, time: f64) {
        let Self { scene, prefabs, companions, exits, events, returning, .. } = self;
        let Some(Returning { bodies, origin, .. }) = returning else { return };
        let writer = &mut SceneWriter::new(scene, time);
        let origin = origin.unwrap_or(time);
        let shown = exits.restore(
            writer,
            bodies,
            origin,
            prefabs,
            companions.ground(),
            &mut events.warnings,
        );
        companions.add_leaving(shown);
    }
}
