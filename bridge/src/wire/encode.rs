//! Encoding each capture as a packet that holds its differences from the one before.

use std::collections::BTreeSet;

use throng_sim::Name;

use super::baseline::{Baseline, QuantizedTransform};
use super::packet::HEADER_BYTES;
use super::payload::{Column, Payload, encode_birth, encode_pairs, encode_slots};
use super::{WireError, packet};
use crate::capture::Capture;
use crate::capture::contents::Contents;
use crate::capture::stamp::Stamp;
use crate::recycle::trim;

/// The buffer keeps room for a capture with this many bytes for each slot, however small the last was.
const KEPT_BYTES_PER_SLOT: usize = 64;

/// Turns one stream of captures into versioned, checksummed bytes for [`Inbox::send_bytes`](crate::Inbox::send_bytes).
///
/// Each capture is written as its changes since the last, so one encoder serves any number of
/// readers, and a reader that joins late first gets [`full`](Self::full). Bytes of successive
/// captures can be written to a stream back to back.
#[derive(Debug)]
#[doc(alias = "serialize", alias = "delta compression", alias = "replication")]
pub struct Encoder {
    precision: f64,
    baseline: Baseline,
    last: Option<Stamp>,
    /// The names whose texts have been sent.
    named: BTreeSet<Name>,
    /// The next capture is described in this.
    payload: Payload,
    /// This scratch list says for each slot whether its transform is worth sending.
    occupied: Vec<bool>,
    bytes: Vec<u8>,
}

impl Encoder {
    /// An encoder that rounds positions to 1/1024 m.
    pub fn new() -> Self {
        Self::with_precision(1.0 / 1024.0)
    }

    /// An encoder that rounds positions to this many metres. Bound values and scales are always exact.
    ///
    /// # Panics
    /// If that is not between 1e-12 and 1e6.
    pub fn with_precision(metres: f64) -> Self {
        assert!((1e-12..=1e6).contains(&metres), "positions cannot be rounded to {metres} m");
        Self {
            precision: metres,
            baseline: Baseline::default(),
            last: None,
            named: BTreeSet::new(),
            payload: Payload::default(),
            occupied: Vec::new(),
            bytes: Vec::new(),
        }
    }

    /// The bytes of the stream's next capture. The first one given must be full, as a stream's first is.
    pub fn encode(&mut self, capture: &Capture) -> Result<&[u8], WireError> {
        let contents = &capture.contents;
        let stamp = contents.stamp;
        if !stamp.full && !self.last.is_some_and(|last| stamp.follows(&last)) {
            return Err(WireError::OutOfOrder);
        }
        let nothing = Baseline::default();
        let old = if stamp.full { &nothing } else { &self.baseline };
        let (payload, slots) = (&mut self.payload, contents.transforms.len());
        payload.reset(slots);
        (payload.step, payload.precision) = (contents.step, self.precision);
        encode_lists(contents, payload);
        // An empty slot's transform is left over from some earlier capture, and must cost no bytes.
        let occupied = &mut self.occupied;
        occupied.clear();
        occupied.extend(old.population.occupancy());
        occupied.resize(slots, false);
        trim(occupied, slots);
        let listed = contents.births.iter().map(|birth| birth.slot);
        let listed =
            listed.chain(contents.parents.iter().chain(&contents.moves).map(|pair| pair.1));
        for slot in listed.chain(contents.deaths.iter().map(|death| death.0)) {
            occupied[slot.index()] = true;
        }
        for (slot, (packed, &occupied)) in contents.transforms.iter().zip(&*occupied).enumerate() {
            let before = old.transforms.get(slot).copied().unwrap_or_default();
            payload.push_transform(
                &before,
                &if occupied { QuantizedTransform::new(packed, self.precision) } else { before },
            );
        }
        payload.columns.resize_with(contents.values.len(), Column::default);
        for (index, (name, values)) in contents.values.iter().enumerate() {
            payload.columns[index].fill(name.to_bits(), old.column(index, name.to_bits()), values);
        }
        if stamp.full {
            self.named.clear();
        }
        let names = (contents.births.iter().map(|birth| birth.visual))
            .chain(contents.cues.iter().map(|cue| cue.1))
            .chain(contents.effects.iter().map(|effect| effect.1))
            .chain(contents.deaths.iter().filter_map(|death| death.1));
        payload.texts = texts(names.filter(|name| self.named.insert(*name)));
        write(&mut self.bytes, &stamp, payload)?;
        self.baseline.apply(payload, stamp.full);
        self.last = Some(stamp);
        Ok(&self.bytes)
    }

    pub(crate) fn last(&self) -> Option<Stamp> {
        self.last
    }

    /// Everything as it stood after the last capture, without that capture's cues and deaths. A
    /// reader can go on from it, and one that is already up to date ignores it. Before the first capture it is empty.
    pub fn full(&mut self) -> Result<&[u8], WireError> {
        let Some(last) = self.last else { return Ok(&[]) };
        let baseline = &self.baseline;
        let mut payload = Payload {
            step: baseline.last.step,
            precision: self.precision,
            non_uniform_scales: baseline.last.non_uniform_scales.clone(),
            non_finite: baseline.last.non_finite.clone(),
            parents: baseline.last.parents.clone(),
            births: baseline.population.births().map(encode_birth).collect(),
            texts: texts(self.named.iter().copied()),
            ..Payload::default()
        };
        baseline.transforms.iter().for_each(|transform| {
            payload.push_transform(&QuantizedTransform::default(), transform)
        });
        payload.columns.resize_with(baseline.values.len(), Column::default);
        for (column, (name, values)) in payload.columns.iter_mut().zip(&baseline.values) {
            column.fill(*name, &[], values);
        }
        write(&mut self.bytes, &Stamp { full: true, ..last }, &payload)?;
        Ok(&self.bytes)
    }
}

impl Default for Encoder {
    fn default() -> Self {
        Self::new()
    }
}

/// Copies a capture's lists to an empty payload.
fn encode_lists(contents: &Contents, payload: &mut Payload) {
    let Contents { non_uniform_scales, cues, effects, deaths, .. } = contents;
    let scales = non_uniform_scales.iter().map(|&(slot, scale)| (slot.get(), scale.to_array()));
    payload.non_uniform_scales.extend(scales);
    payload.non_finite.extend(encode_slots(&contents.non_finite));
    payload.parents.extend(encode_pairs(&contents.parents));
    payload.teleports.extend(encode_slots(&contents.teleports));
    payload.removals.extend(encode_slots(&contents.removals));
    payload.births.extend(contents.births.iter().copied().map(encode_birth));
    payload.cues.extend(cues.iter().map(|&(slot, name)| (slot.get(), name.to_bits())));
    payload.effects.extend(effects.iter().map(|&(at, name)| (at.to_array(), name.to_bits())));
    payload.deaths.extend(deaths.iter().map(|&(slot, by)| (slot.get(), by.map(Name::to_bits))));
    payload.throws.extend(contents.throws.iter().map(|&(slot, at)| (slot.get(), at.to_array())));
    payload.moves.extend(encode_pairs(&contents.moves));
}

fn texts(names: impl Iterator<Item = Name>) -> String {
    names.filter_map(Name::text).flat_map(|text| [text, "\n"]).collect()
}

fn write(bytes: &mut Vec<u8>, stamp: &Stamp, payload: &Payload) -> Result<(), WireError> {
    payload.check_limits()?;
    bytes.clear();
    bytes.resize(HEADER_BYTES, 0);
    *bytes = payload.write(std::mem::take(bytes)).map_err(std::io::Error::other)?;
    let useful = bytes.len().max(KEPT_BYTES_PER_SLOT * payload.changes.len());
    trim(bytes, useful);
    packet::write_header(bytes, payload.version(), stamp)
}
