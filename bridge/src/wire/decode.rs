//! From bytes to captures.

use throng_sim::Name;

use super::body::Body;
use super::state::{State, newcomer};
use super::{WireError, packet};
use crate::capture::pool::Pool;
use crate::capture::{Capture, Stamp};
use crate::order::{Order, Turn};

/// A name's text is kept for the life of the process, so one sender may add only this many, of this length.
const MOST_TEXTS: usize = 4096;
const LONGEST_TEXT: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Decoder {
    order: Order<Vec<u8>>,
    state: State,
    pool: Pool,
    texts: usize,
}

impl Decoder {
    /// Passes on this capture if it is the next, and then any that were waiting for it.
    pub fn receive(
        &mut self,
        packet: &[u8],
        mut deliver: impl FnMut(Capture),
    ) -> Result<(), WireError> {
        if self.absorb(packet)? {
            deliver(self.last_capture());
            while let Some(held) = self.order.next_held() {
                if self.absorb(&held)? {
                    deliver(self.last_capture());
                }
            }
        }
        Ok(())
    }

    /// Brings the state up to this capture. Returns false if it is a repeat or must wait.
    pub fn absorb(&mut self, packet: &[u8]) -> Result<bool, WireError> {
        let (stamp, bytes) = packet::open(packet)?;
        let turn = self.order.turn(&stamp);
        if matches!(turn, Turn::Never) {
            return Ok(false);
        }
        let body = Body::parse(bytes)?;
        if matches!(turn, Turn::Later) {
            self.order.hold(stamp, packet.len(), packet.to_vec());
            return Ok(false);
        }
        for text in body
            .texts
            .lines()
            .filter(|text| text.len() <= LONGEST_TEXT && !text.contains(char::is_control))
        {
            if self.texts < MOST_TEXTS && Name::from_static(text).text().is_none() {
                self.texts += 1;
                Name::new(text);
            }
        }
        self.order.took(stamp);
        self.state.apply(body, stamp.full);
        Ok(true)
    }

    pub fn has_gap(&self) -> bool {
        self.order.has_gap()
    }

    /// The stamp of the last capture absorbed.
    pub fn stamp(&self) -> Option<Stamp> {
        self.order.last()
    }

    /// Lets it start again from any full capture.
    pub fn rewind(&mut self) {
        self.order = Order::default();
    }

    /// How things stand, as a reset with no cues or deaths.
    pub fn fresh_start(&self) -> Capture {
        let mut capture = self.pool.take();
        self.state.describe(
            Stamp { full: true, reset: true, ..self.stamp().unwrap_or_default() },
            &mut capture.contents,
        );
        capture.contents.births.extend(self.state.living().map(newcomer));
        capture
    }

    fn last_capture(&self) -> Capture {
        let mut capture = self.pool.take();
        let (contents, body) = (&mut capture.contents, &self.state.last);
        self.state.describe(self.stamp().unwrap_or_default(), contents);
        contents.teleports.extend(&body.teleports);
        contents.teleports.sort_unstable();
        contents.vanished.extend(&body.vanished);
        contents.births.extend(body.births.iter().copied().map(newcomer));
        contents.cues.extend(body.cues.iter().map(|&(slot, name)| (slot, Name::from_bits(name))));
        contents.effects.extend(
            body.effects.iter().map(|&(position, name)| (position.into(), Name::from_bits(name))),
        );
        contents
            .deaths
            .extend(body.deaths.iter().map(|&(slot, cause)| (slot, cause.map(Name::from_bits))));
        capture
    }
}
