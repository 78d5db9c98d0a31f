//! Bodies as bytes, for saved games. `docs/formats.md` gives the layout.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use throng_presentation::Placement;
use throng_presentation::writer::MAX_MAGNITUDE;
use throng_sim::Name;

use super::body::Body;
use crate::prefab::compiled::CompiledPrefab;
use crate::wire::packet::MAX_TIME;
use crate::wire::{WireError, check_version};

const SIGNATURE: &[u8; 4] = b"THRB";
const VERSION: u16 = 1;
/// The header holds the signature, the version, and the checksum of all the other bytes.
const HEADER_BYTES: usize = 10;
const CHECKSUM_AT: usize = 6;

/// A body apart from any scene or prefab. The order and types of these fields are the format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedBody {
    id: u64,
    visual: u64,
    cause: Option<u64>,
    /// The times are in seconds from the moment of saving.
    died: f64,
    /// This is set once its hold has ended, or has been cut short.
    fades: Option<f64>,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    falls: bool,
    throw: [f32; 3],
    floor: f32,
    values: Vec<(u64, f32)>,
}

impl SavedBody {
    /// Describes a body as of the time `now`. One that is hidden for its placement is not saved.
    pub fn new(
        body: &Body,
        visual: Name,
        prefab: &CompiledPrefab,
        fades: Option<f64>,
        now: f64,
    ) -> Option<Self> {
        let values = prefab.value_names().map(Name::to_bits).zip(body.values.iter().copied());
        let saved = Self {
            id: body.id,
            visual: visual.to_bits(),
            cause: body.cause.map(Name::to_bits),
            died: body.time - now,
            fades: fades.map(|time| time - now),
            translation: body.placement.translation.into(),
            rotation: body.placement.rotation.into(),
            scale: body.placement.scale.into(),
            falls: body.falls,
            throw: body.throw.into(),
            floor: body.floor,
            values: values.filter(|(_, value)| !value.is_nan()).collect(),
        };
        saved.is_in_range().then_some(saved)
    }

    /// Makes its times count from this many seconds later.
    pub fn counted_from(&self, seconds: f64) -> Self {
        let fades = self.fades.map(|fades| fades - seconds);
        Self { died: self.died - seconds, fades, ..self.clone() }
    }

    pub fn visual(&self) -> Name {
        Name::from_bits(self.visual)
    }

    /// Gives the body and the start of its fade, at the time `now`. Its own times count from `origin`.
    /// There is none if the prefab has no exit for it.
    pub fn to_body(
        &self,
        prefab: &CompiledPrefab,
        origin: f64,
        now: f64,
    ) -> Option<(Body, Option<f64>)> {
        let cause = self.cause.map(Name::from_bits);
        let value = |name: Name| self.values.iter().find(|it| it.0 == name.to_bits());
        let body = Body {
            id: self.id,
            cause,
            exit: prefab.choose_exit(cause, self.id)?,
            time: (origin + self.died).min(now),
            placement: Placement {
                translation: self.translation.into(),
                rotation: Quat::from_array(self.rotation).normalize(),
                scale: self.scale.into(),
            },
            in_saddle: None,
            falls: self.falls,
            throw: self.throw.into(),
            floor: self.floor,
            values: prefab.value_names().map(|it| value(it).map_or(f32::NAN, |it| it.1)).collect(),
        };
        // No fade starts later than a clip ends, which keeps a wrong time from keeping a body for ever.
        let latest = now + prefab.exit(body.exit).clip_end;
        Some((body, self.fades.map(|fades| (origin + fades).min(latest))))
    }

    fn is_in_range(&self) -> bool {
        let lengths = self.translation.iter().chain(&self.scale).chain([&self.floor]);
        lengths.into_iter().all(|length| length.abs() < MAX_MAGNITUDE)
            && Vec3::from(self.throw).is_finite()
            && (Quat::from_array(self.rotation).length() - 1.0).abs() < 0.01
            && self.fades.iter().chain([&self.died]).all(|time| time.abs() < 2.0 * MAX_TIME)
    }
}

pub(crate) fn encode(bodies: &[SavedBody]) -> Vec<u8> {
    let header = [&SIGNATURE[..], &VERSION.to_le_bytes(), &[0; 4]].concat();
    let mut bytes = postcard::to_extend(bodies, header).expect("a list of numbers can be encoded");
    let checksum = checksum(&bytes);
    bytes[CHECKSUM_AT..HEADER_BYTES].copy_from_slice(&checksum);
    bytes
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Vec<SavedBody>, WireError> {
    if !SIGNATURE.starts_with(&bytes[..bytes.len().min(4)]) {
        return Err(WireError::Foreign("set of bodies"));
    }
    let (header, payload) = (bytes.split_first_chunk::<HEADER_BYTES>())
        .ok_or(WireError::Damaged("the saved bodies end within their header"))?;
    check_version("set of bodies", u16::from_le_bytes([header[4], header[5]]), VERSION)?;
    if header[CHECKSUM_AT..] != checksum(bytes) {
        return Err(WireError::Damaged("the saved bodies fail their checksum"));
    }
    let Ok((bodies, [])) = postcard::take_from_bytes::<Vec<SavedBody>>(payload) else {
        return Err(WireError::Damaged("the saved bodies cannot be read"));
    };
    match bodies.iter().all(SavedBody::is_in_range) {
        true => Ok(bodies),
        false => Err(WireError::Damaged("a saved body holds a number that is out of range")),
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[..CHECKSUM_AT]);
    hasher.update(&bytes[HEADER_BYTES..]);
    hasher.finalize().to_le_bytes()
}
