//! Adds the world's methods that send and read events, which carry data between systems.

use super::World;

impl World {
    /// Sends an event. It is in [`events`](Self::events) until this tick ends, then in
    /// [`previous_events`](Self::previous_events) until the next one ends, read or not.
    #[inline]
    pub fn send<E: Send + Sync + 'static>(&mut self, event: E) {
        self.events.send(event);
    }

    /// Returns the events sent since the last tick ended: what a system that runs after the sender
    /// reads.
    #[inline]
    pub fn events<E: Send + Sync + 'static>(&self) -> &[E] {
        self.events.get().map_or(&[], |queue| &queue.current)
    }

    /// Returns the events of the last tick that ended: what a system that runs before the sender
    /// reads, and code between ticks.
    #[inline]
    pub fn previous_events<E: Send + Sync + 'static>(&self) -> &[E] {
        self.events.get().map_or(&[], |queue| &queue.previous)
    }
}
