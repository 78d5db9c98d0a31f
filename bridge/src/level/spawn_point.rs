//! A level's node that becomes an entity, as a baker sees it.

use serde::de::DeserializeOwned;
use serde_json::Value;
use throng_presentation::UnknownName;
use throng_presentation::level_file::LevelNode;
use throng_sim::Transform;

use super::error::LevelError;
use crate::conversion::ToTransform;

/// The custom property that makes a node an entity.
pub(super) const PREFAB: &str = "prefab";

/// A node whose custom properties name a prefab.
#[derive(Clone, Copy, Debug)]
pub struct SpawnPoint<'a> {
    pub(super) level: &'a str,
    pub(super) node: &'a LevelNode,
}

impl<'a> SpawnPoint<'a> {
    /// Returns the node's name in the level's file.
    pub fn name(&self) -> &'a str {
        &self.node.name
    }

    /// The prefab that it names.
    pub fn prefab(&self) -> &'a str {
        self.node.extras.get(PREFAB).and_then(Value::as_str).unwrap_or_default()
    }

    /// Where it is in the world.
    pub fn transform(&self) -> Transform {
        self.node.world.to_transform()
    }

    /// The names of its other properties.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.node
            .extras
            .as_object()
            .into_iter()
            .flat_map(|extras| extras.keys())
            .map(String::as_str)
            .filter(|&key| key != PREFAB)
    }

    /// A property, if it is there. One of the wrong type is an error that names the node. As
    /// editors write them, `3.0` is also an integer, and `0` and `1` are also booleans.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, LevelError> {
        let Some(value) = self.node.extras.get(key) else { return Ok(None) };
        let whole = value
            .as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            .map(|number| number as i64);
        let flag =
            whole.filter(|whole| (0..=1).contains(whole)).map(|whole| Value::Bool(whole == 1));
        let mut readings = whole.map(Value::from).into_iter().chain(flag);
        T::deserialize(value)
            .or_else(|error| {
                readings.find_map(|reading| T::deserialize(&reading).ok()).ok_or(error)
            })
            .map(Some)
            .map_err(|error| {
                self.error(format!(
                    "the property {key:?} cannot be used: {}",
                    error.to_string().replace(char::is_control, "?")
                ))
            })
    }

    /// A property that must be there.
    pub fn require<T: DeserializeOwned>(&self, key: &str) -> Result<T, LevelError> {
        self.get(key)?.ok_or_else(|| {
            self.error(UnknownName::new("it", "property", key, self.keys()).to_string())
        })
    }

    /// An error of your own that names this node.
    pub fn error(&self, problem: impl Into<String>) -> LevelError {
        let node = if self.node.name.is_empty() {
            format!("#{}", self.node.gltf_node)
        } else {
            self.node.name.clone()
        };
        LevelError::Node { level: self.level.to_owned(), node, problem: problem.into() }
    }
}
