//! The queue in which captures wait for the presenting half, from any thread and in bounded memory.

pub(crate) mod backlog;
mod sources;
mod summary;

use std::io::Read;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use throng_sim::World;

use crate::capture::Capture;
use crate::capture::world::Capturer;
use crate::wire::demultiplex::Demultiplexer;
use crate::wire::{WireError, packet};
use backlog::Backlog;

/// The way into a [`Bridge`](crate::Bridge) for captures from another thread or process. Clones share it.
///
/// Captures may come at any pace, out of order and more than once. One that is early waits for
/// those before it, or for a full one. Sending never waits for a frame: while nothing is presented,
/// the last 1,024 captures before the delay are kept, and take effect at their true age. Past that, the bridge catches
/// up without the older ones' exits, and without any cue but those of the last quarter second.
///
/// Another stream takes over with its first full capture. One that was shown before does so only
/// once the present one has stopped, so its late captures change nothing.
#[derive(Clone, Debug, Default)]
#[doc(alias = "jitter buffer", alias = "queue", alias = "receiver")]
pub struct Inbox {
    backlog: Arc<Mutex<Backlog>>,
    decoder: Arc<Mutex<Demultiplexer>>,
}

impl Inbox {
    /// Hands over a capture.
    pub fn send(&self, capture: Capture) {
        self.backlog().receive(capture);
    }

    /// Hands over one capture's bytes, as an [`Encoder`](crate::Encoder) made them. On an error nothing changes.
    pub fn send_bytes(&self, bytes: &[u8]) -> Result<(), WireError> {
        if !self.decoder().receive(bytes, |capture| self.send(capture))? {
            self.backlog().count_unusable();
        }
        Ok(())
    }

    /// Hands over each capture of a byte stream, such as a socket, until it ends. It blocks, so give it a thread.
    pub fn read_from(&self, mut stream: impl Read) -> Result<(), WireError> {
        let mut bytes = Vec::new();
        while packet::read(&mut stream, &mut bytes)? {
            self.send_bytes(&bytes)?;
        }
        Ok(())
    }

    /// Whether captures are waiting for one that has not come. If it was lost, ask the sender for a full one.
    pub fn has_gap(&self) -> bool {
        let in_bytes = self.decoder().has_gap();
        in_bytes || self.backlog().has_gap()
    }

    /// Takes the ids whose companions the scene side destroyed under [`Prefab::life_sync`](crate::Prefab::life_sync).
    /// [`Bridge::after_tick`](crate::Bridge::after_tick) and [`Simulation`](crate::Simulation) despawn them for you.
    pub fn take_despawn_requests(&self) -> Vec<u64> {
        std::mem::take(&mut self.backlog().despawn_requests)
    }

    /// Despawns what life sync has asked for, unless the ids are another capturer's.
    pub(crate) fn despawn_requested(&self, capturer: &Capturer, world: &mut World) {
        let ids = self.backlog().take_despawn_requests_of(capturer.stream());
        capturer.despawn_requested(world, ids);
    }

    pub(crate) fn backlog(&self) -> MutexGuard<'_, Backlog> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn decoder(&self) -> MutexGuard<'_, Demultiplexer> {
        self.decoder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
