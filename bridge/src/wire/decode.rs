//! Decoding packets into captures, in the order of their stream.

use throng_presentation::writer::Slot;
use throng_sim::Name;

use super::baseline::Baseline;
use super::packet::Header;
use super::payload::{Payload, decode_pairs, decode_slots};
use super::{WireError, packet};
use crate::capture::Capture;
use crate::capture::pool::Pool;
use crate::capture::stamp::Stamp;
use crate::reorder::{Delivery, ReorderBuffer};

/// A name's text is kept for the life of the process, so one sender may add only this many, of this length.
const MAX_TEXTS: usize = 4096;
const MAX_TEXT_BYTES: usize = 256;

#[derive(Debug)]
pub(crate) struct Decoder {
    reorder: ReorderBuffer<Vec<u8>>,
    baseline: Baseline,
    /// The next packet is read into this.
    payload: Payload,
    pool: Pool,
    /// How many texts of names this sender has added.
    pub(super) texts: usize,
}

impl Default for Decoder {
    fn default() -> Self {
        let (reorder, baseline, payload) = Default::default();
        Self { reorder, baseline, payload, pool: Pool::for_decoder(), texts: 0 }
    }
}

impl Decoder {
    /// Passes on this capture if it is the next, and then any that were waiting for it.
    pub fn receive(
        &mut self,
        packet: &[u8],
        mut deliver: impl FnMut(Capture),
    ) -> Result<(), WireError> {
        if self.apply(packet)? {
            deliver(self.last_capture());
            while let Some(held) = self.reorder.next_held() {
                if self.apply(&held)? {
                    deliver(self.last_capture());
                }
            }
        }
        Ok(())
    }

    /// Brings the baseline up to this capture. Returns false if it is a repeat or must wait.
    pub fn apply(&mut self, packet: &[u8]) -> Result<bool, WireError> {
        let (Header { stamp, version, .. }, bytes) = packet::verify(packet)?;
        let delivery = self.reorder.delivery(&stamp);
        if matches!(delivery, Delivery::Discard) {
            return Ok(false);
        }
        let payload = &mut self.payload;
        payload.read(version, bytes)?;
        if matches!(delivery, Delivery::Hold) {
            self.reorder.hold(stamp, packet.len(), packet.to_vec());
            return Ok(false);
        }
        for text in payload
            .texts
            .lines()
            .filter(|text| text.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control))
        {
            if self.texts < MAX_TEXTS && Name::from_static(text).text().is_none() {
                self.texts += 1;
                Name::new(text);
            }
        }
        self.reorder.mark_delivered(stamp);
        self.baseline.apply(payload, stamp.full);
        Ok(true)
    }

    pub fn has_gap(&self) -> bool {
        self.reorder.has_gap()
    }

    /// The stamp of the last capture that was applied.
    pub fn stamp(&self) -> Option<Stamp> {
        self.reorder.last()
    }

    /// Lets it start again from any full capture.
    pub fn rewind(&mut self) {
        self.reorder = ReorderBuffer::default();
    }

    /// Makes a reset that holds the living entities as they are now, with no cues or deaths.
    pub fn reset_capture(&self) -> Capture {
        let mut capture = Capture::from_pool(&self.pool);
        self.baseline.write_state(
            Stamp { full: true, reset: true, ..self.stamp().unwrap_or_default() },
            &mut capture.contents,
        );
        capture.contents.births.extend(self.baseline.population.births());
        capture
    }

    fn last_capture(&self) -> Capture {
        let mut capture = Capture::from_pool(&self.pool);
        let (contents, payload) = (&mut capture.contents, &self.baseline.last);
        self.baseline.write_state(self.stamp().unwrap_or_default(), contents);
        contents.teleports.extend(decode_slots(&payload.teleports));
        contents.teleports.sort_unstable();
        contents.removals.extend(decode_slots(&payload.removals));
        contents.throws.extend(payload.throws.iter().map(|&(at, by)| (Slot::new(at), by.into())));
        contents.throws.sort_unstable_by_key(|entry| entry.0);
        contents.moves.extend(decode_pairs(&payload.moves));
        // The population is already in its new slots, so a capture with moves leaves the request to the next.
        if payload.moves.is_empty() && self.pool.take_full_request() && !contents.stamp.full {
            contents.stamp.full = true;
            contents.births.extend(self.baseline.population.births());
        } else {
            contents.births.extend(payload.birth_records());
        }
        contents.cues.extend(
            payload.cues.iter().map(|&(slot, name)| (Slot::new(slot), Name::from_bits(name))),
        );
        contents.effects.extend(
            payload
                .effects
                .iter()
                .map(|&(position, name)| (position.into(), Name::from_bits(name))),
        );
        contents.deaths.extend(
            payload
                .deaths
                .iter()
                .map(|&(slot, cause)| (Slot::new(slot), cause.map(Name::from_bits))),
        );
        capture
    }
}
