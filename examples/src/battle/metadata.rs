//! Encodes and decodes the metadata that a battle stores as its recording's note: JSON with the
//! field's half extent in metres.

use serde_json::{Value, json};
use throng::glam::Vec2;

pub fn encode(half_extent: Vec2) -> String {
    json!({"half_extent": half_extent.to_array()}).to_string()
}

/// Returns the field's half extent. A recording of something else gets a field of middling size.
pub fn decode(note: &str) -> Vec2 {
    let note: Value = serde_json::from_str(note).unwrap_or_default();
    let side = |axis: usize| {
        note["half_extent"][axis]
            .as_f64()
            .map_or(100.0, |metres| metres.clamp(1.0, 100_000.0) as f32)
    };
    Vec2::new(side(0), side(1))
}
