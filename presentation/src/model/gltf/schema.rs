//! Parses the file's JSON into types. Most are the `gltf` crate's; those here are the ones for
//! which it demands fields that the specification leaves optional.

use gltf::json;
use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::validation::{Checked, USize64};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::container::version_one;
use super::vrm::{Vrm0, Vrm1};
use super::{extensions, lenient};
use crate::model::error::{Fault, ModelErrorKind, Within};
use crate::model::import::budget::Budget;
use crate::model::import::file_kind::not_gltf;
use crate::model::limits;

pub(super) struct Root {
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Option<usize>,
    pub scenes: List<Scene>,
    pub nodes: List<json::Node>,
    pub meshes: List<json::Mesh>,
    pub skins: List<json::Skin>,
    pub animations: List<Animation>,
    pub materials: List<json::Material>,
    pub textures: List<json::Texture>,
    pub samplers: List<json::texture::Sampler>,
    pub images: List<json::Image>,
    pub accessors: List<json::Accessor>,
    pub views: List<json::buffer::View>,
    pub buffers: List<json::Buffer>,
    pub lights: List<Light>,
    pub vrm0: Vrm0,
    pub vrm1: Vrm1,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    #[serde(default)]
    pub channels: Vec<Channel>,
    #[serde(default)]
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: usize,
    pub target: ChannelTarget,
}

#[derive(Deserialize)]
pub(super) struct ChannelTarget {
    pub node: Option<usize>,
    pub path: Checked<json::animation::Property>,
}

/// One of the file's top-level arrays.
pub(super) struct List<T> {
    name: &'static str,
    pub all: Vec<T>,
}

impl<T> List<T> {
    pub fn get(&self, index: usize) -> Result<&T, Fault> {
        let (name, count) = (self.name, self.all.len());
        self.all.get(index).ok_or_else(|| {
            Fault::invalid(format_args!("there is no {name}[{index}]; the file has {count}"))
        })
    }

    /// Reads an entry, and places any fault in it.
    pub fn read<'a, R>(
        &'a self,
        index: usize,
        read: impl FnOnce(&'a T) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        read(self.get(index)?).within(self.name, index)
    }
}

/// An object whose fields are parsed one at a time, so that an error can name its field.
type Fields<'a> = std::collections::HashMap<String, &'a RawValue>;

impl Root {
    pub fn parse(text: &str, budget: &Budget) -> Result<Self, Fault> {
        check_size(text)?;
        let top: Fields = serde_json::from_str(text).map_err(|error| {
            let hint = if error.is_eof() { "the file is cut short" } else { "the JSON is broken" };
            Fault::invalid(format_args!("{hint}: {}", cause(&error))).at(format_args!(
                "line {}, column {}",
                error.line(),
                error.column()
            ))
        })?;
        check_version(&top)?;
        let extensions_required: Vec<String> = field(&top, "extensionsRequired")?;
        extensions::check_required(&extensions_required)?;
        let root_extensions: Fields = field(&top, "extensions")?;
        let lights = field(&root_extensions, extensions::LIGHTS)?;
        let is_animation = root_extensions.contains_key(extensions::VRM_ANIMATION);
        let vrm1_name = if is_animation { extensions::VRM_ANIMATION } else { extensions::VRM_1 };
        Ok(Self {
            extensions_used: field(&top, "extensionsUsed")?,
            extensions_required,
            scene: lenient_field(&top, "scene")?,
            scenes: list(&top, "scenes", budget)?,
            nodes: list(&top, "nodes", budget)?,
            meshes: list(&top, "meshes", budget)?,
            skins: list(&top, "skins", budget)?,
            animations: list(&top, "animations", budget)?,
            materials: list(&top, "materials", budget)?,
            textures: list(&top, "textures", budget)?,
            samplers: list(&top, "samplers", budget)?,
            images: list(&top, "images", budget)?,
            accessors: list(&top, "accessors", budget)?,
            views: list(&top, "bufferViews", budget)?,
            buffers: list(&top, "buffers", budget)?,
            lights: list(&lights, "lights", budget)?,
            // An avatar is still a model when its description is broken.
            vrm0: lenient_field(&root_extensions, extensions::VRM_0).unwrap_or_default(),
            vrm1: lenient_field(&root_extensions, vrm1_name).unwrap_or_default(),
        })
    }
}

/// Measures the JSON before any of it is stored.
fn check_size(text: &str) -> Result<(), Fault> {
    let (mut depth, mut values) = (0_usize, 0);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => {
                while let Some((_, byte)) = bytes.find(|&(_, byte)| matches!(byte, b'"' | b'\\')) {
                    if byte == b'"' || bytes.next().is_none() {
                        break;
                    }
                }
            }
            b'{' | b'[' => {
                (depth, values) = (depth + 1, values + 1);
                let deep = limits::JSON_NESTING.check(depth);
                deep.map_err(|fault| fault.at(format_args!("JSON byte {at}")))?;
            }
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
    }
    limits::JSON_VALUES.check(values)
}

fn check_version(top: &Fields) -> Result<(), Fault> {
    let asset: Value = field(top, "asset")?;
    let keyed_by_name = |list| top.get(list).is_some_and(|raw| raw.get().starts_with('{'));
    let version = match &asset["version"] {
        Value::String(version) => version.clone(),
        Value::Number(version) => version.to_string(),
        _ if keyed_by_name("bufferViews") => return Err(version_one()),
        _ => return Err(not_gltf("this is JSON, but not glTF: it has no `asset.version`")),
    };
    match version.split('.').next() {
        Some("2") => check_min_version(&asset["minVersion"]),
        Some("0" | "1") => Err(version_one()),
        _ => Err(not_gltf(format_args!("this is glTF {version}; export it as glTF 2.0"))),
    }
}

/// Refuses a file that says it needs more than glTF 2.0.
fn check_min_version(min_version: &Value) -> Result<(), Fault> {
    let text = min_version.as_str().map_or_else(|| min_version.to_string(), str::to_owned);
    let mut numbers = text.split('.').map(|number| number.trim().parse().unwrap_or(0_u64));
    if [numbers.next(), numbers.next()].map(Option::unwrap_or_default) <= [2, 0] {
        return Ok(());
    }
    let cause = format!("the file needs glTF {text}, and Throng reads 2.0; export it as glTF 2.0");
    Err(Fault::new(ModelErrorKind::Unsupported, cause).at("asset.minVersion"))
}

fn lenient_field<T: DeserializeOwned + Default>(fields: &Fields, name: &str) -> Result<T, Fault> {
    let value = fields.get(name).map_or_else(|| Ok(T::default()), |raw| parse_leniently(raw));
    value.map_err(|fault| fault.at(name))
}

fn field<'a, T: Deserialize<'a> + Default>(fields: &Fields<'a>, name: &str) -> Result<T, Fault> {
    let value = fields.get(name).map_or(Ok(None), |raw| parse::<Option<T>>(raw));
    value.map(Option::unwrap_or_default).map_err(|fault| fault.at(name))
}

fn list<T: DeserializeOwned>(
    fields: &Fields,
    name: &'static str,
    budget: &Budget,
) -> Result<List<T>, Fault> {
    let entries: Vec<&RawValue> = field(fields, name)?;
    limits::LIST_LENGTH
        .check(entries.len())
        .and_then(|()| budget.data(entries.len(), size_of::<T>()))
        .map_err(|fault| fault.at(name))?;
    let mut all = Vec::with_capacity(entries.len());
    for (index, raw) in entries.into_iter().enumerate() {
        all.push(parse_leniently(raw).within(name, index)?);
    }
    Ok(List { name, all })
}

pub(super) fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Result<T, Fault> {
    serde_json::from_str(raw.get()).map_err(|error| Fault::invalid(cause(&error)))
}

/// Parses an entry as it stands, or failing that in its [normal form](lenient::normalize).
fn parse_leniently<T: DeserializeOwned>(raw: &RawValue) -> Result<T, Fault> {
    parse(raw).or_else(|_| from_normalized(parse(raw)?))
}

fn from_normalized<T: DeserializeOwned>(mut value: Value) -> Result<T, Fault> {
    lenient::normalize(&mut value);
    serde_json::from_value(value).map_err(Fault::invalid)
}

/// Returns the message without its line and column, which count from the entry and not from the
/// file.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

/// Reads an extension that the `gltf` crate keeps as plain JSON. It is charged on every reading,
/// since many nodes can lead to one large object.
pub(super) fn extension<T: DeserializeOwned>(
    others: Option<&Map<String, Value>>,
    name: &str,
    budget: &Budget,
) -> Result<Option<T>, Fault> {
    let Some(value) = others.and_then(|others| others.get(name)) else { return Ok(None) };
    budget.data(estimated_bytes(value), 1)?;
    let read = T::deserialize(value).or_else(|_| from_normalized(value.clone()));
    read.map(Some).map_err(|fault| fault.at(name))
}

/// Estimates the bytes that a value takes in memory.
fn estimated_bytes(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Array(entries) => entries.iter().map(estimated_bytes).sum(),
            Value::Object(fields) => {
                fields.iter().map(|(key, it)| key.len() + estimated_bytes(it)).sum()
            }
            _ => 0,
        }
}

/// Reads a field that must hold one of the values that the specification lists.
pub(super) fn known<T: Copy>(value: &Checked<T>, field: &str) -> Result<T, Fault> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(Fault::invalid(format_args!("`{field}` has an unknown value"))),
    }
}

/// Reads a size or offset, which is 0 when absent. One too large for this machine fails every later
/// check.
pub(super) fn size(value: impl Into<Option<USize64>>) -> usize {
    value.into().map_or(0, |value| usize::try_from(value.0).unwrap_or(usize::MAX))
}
