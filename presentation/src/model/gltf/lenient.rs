//! Rewrites JSON that glTF allows, or that common exporters write, in the one form that the typed
//! parser takes. It runs only on entries that the parser has refused.

use serde_json::Value;

/// These keys hold an index. So do the names of attributes, which are in capitals.
const INDEX_KEYS: [&str; 11] = [
    "bufferView",
    "camera",
    "indices",
    "inverseBindMatrices",
    "material",
    "mesh",
    "node",
    "sampler",
    "skeleton",
    "skin",
    "source",
];

/// Turns whole numbers such as `3.0` and `1e2` into integers, and removes the fields that say
/// "none". Parsing to a [`Value`] has already kept the last of each repeated key. What users put in
/// `extras` stays as it is.
pub(super) fn normalize(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            let float = number.as_f64().unwrap_or(f64::NAN);
            if float.fract() == 0.0 && float.abs() < i64::MAX as f64 {
                *number = (float as i64).into();
            }
        }
        Value::Array(entries) => entries.iter_mut().for_each(normalize),
        Value::Object(fields) => fields.retain(|key, field| {
            key == "extras" || {
                normalize(field);
                !means_none(key, field)
            }
        }),
        _ => {}
    }
}

/// UniGLTF, which wrote most VRM 0.x files, gives -1 for an index that should be absent.
fn means_none(key: &str, value: &Value) -> bool {
    let holds_index = INDEX_KEYS.contains(&key) || !key.contains(char::is_lowercase);
    value.is_null()
        || (holds_index && *value == -1)
        || (key.ends_with("Texture") && value["index"] == -1)
}
