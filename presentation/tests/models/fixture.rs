//! This module writes small glTF files for the tests, and has the assertions that they share.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};
use throng_presentation::glam::{Mat4, Vec3};
use throng_presentation::{Model, ModelError, ModelErrorKind};

pub const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// This is an octahedron of radius 1 with normals, in Draco's edgebreaker coding.
const DRACO_OCTAHEDRON: &str = "RFJBQ08CAgEBAAAABggBBwAAAm8VAQEQ/wLMQAL/AAAAAAABAAkDAAACAQEJAwABAwEBAQAMKwFAAQD//z8AAPD//////wD4//8BAID/97//APg/AAAAAP8HAAAAAIC/AACAvwAAgL8AAABACwYDAQEBAQFAAQD/AAAAfwAAAP8CZkAI";

#[derive(Clone)]
pub struct GltfFile {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl GltfFile {
    /// Returns a file with one node that shows one triangle, whose front is +Z.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"name": "body", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.floats("VEC3", &CORNERS);
        file
    }

    /// Returns the triangle with a skin, a morph, a texture, a light, instances and a clip of every
    /// kind.
    pub fn with_every_feature() -> Self {
        let mut file = Self::triangle();
        file.texture(&encoded_image(ImageFormat::Png, [200, 100, 50]));
        let mut offsets = json!({"componentType": 5126, "count": 3, "type": "VEC3"});
        offsets["sparse"] = json!({
            "count": 1,
            "indices": {"bufferView": file.view(&[2]), "componentType": 5121},
            "values": {"bufferView": file.view(bytemuck::cast_slice(&[0.0_f32, 1.0, 0.0]))},
        });
        file.primitive()["targets"] = json!([{"POSITION": file.push("accessors", offsets)}]);
        file.primitive()["indices"] = json!(file.accessor("SCALAR", 5121, 3, &[0, 1, 2]));
        file.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(3));
        file.attribute("TEXCOORD_0", "VEC2", &CORNERS[..6]);
        file.attribute("JOINTS_0", "VEC4", &[0.0, 1.0, 0.0, 0.0].repeat(3));
        file.attribute("WEIGHTS_0", "VEC4", &[0.5, 0.5, 0.0, 0.0].repeat(3));
        let binds = file.floats("MAT4", &Mat4::IDENTITY.to_cols_array().repeat(2));
        file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
        file.json["nodes"] = json!([
            {"name": "body", "mesh": 0, "skin": 0, "extras": {"prefab": "orc"}},
            {"name": "hips", "children": [2], "matrix": Mat4::IDENTITY},
            {"name": "head", "scale": [1, 1, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}},
        ]);
        file.json["scenes"] = json!([{"nodes": [0, 1, 3]}]);
        file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
        file.animate(0, "weights", "STEP", &[0.0, 1.0], &[0.0, 1.0]);
        file.animate(
            1,
            "rotation",
            "LINEAR",
            &[0.0, 1.0],
            &[0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0],
        );
        file.animate(2, "translation", "CUBICSPLINE", &[0.0, 1.0], &CORNERS.repeat(2));
        file
    }

    /// Returns the triangle, with its positions and indices compressed by meshopt.
    pub fn meshopt() -> Self {
        let mut file = Self::triangle();
        let positions = meshopt::encode_vertex_buffer(CORNERS.as_chunks::<3>().0).unwrap();
        let indices = meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap();
        let positions = file.accessor("VEC3", 5126, 3, &positions);
        let indices = file.accessor("SCALAR", 5123, 3, &indices);
        for (view, stride, mode) in [(positions, 12, "ATTRIBUTES"), (indices, 2, "TRIANGLES")] {
            let view = &mut file.json["bufferViews"][view];
            let mut packed = view.clone();
            (packed["byteStride"], packed["count"], packed["mode"]) =
                (json!(stride), json!(3), json!(mode));
            view["extensions"] = json!({"EXT_meshopt_compression": packed});
        }
        *file.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices});
        file.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
        file
    }

    pub fn draco() -> Self {
        let mut file = Self::triangle();
        let view = file.view(&BASE64_STANDARD.decode(DRACO_OCTAHEDRON).unwrap());
        file.json["accessors"] = json!([{"componentType": 5126, "count": 6, "type": "VEC3"}]);
        let packed = json!({"bufferView": view, "attributes": {"POSITION": 0, "NORMAL": 1}});
        file.primitive()["attributes"]["NORMAL"] = json!(0);
        file.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": packed});
        file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        append(&mut self.json[list], entry)
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind});
        self.push("accessors", accessor)
    }

    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        self.accessor(kind, 5126, values.len() / width, bytemuck::cast_slice(values))
    }

    pub fn attribute(&mut self, name: &str, kind: &str, values: &[f32]) {
        self.primitive()["attributes"][name] = json!(self.floats(kind, values));
    }

    /// Adds a channel to the first animation.
    pub fn animate(&mut self, node: usize, path: &str, how: &str, times: &[f32], values: &[f32]) {
        let kind = match path {
            "weights" => "SCALAR",
            "rotation" => "VEC4",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", times), self.floats(kind, values));
        if self.json["animations"].is_null() {
            self.push("animations", json!({"name": "Move"}));
        }
        let animation = &mut self.json["animations"][0];
        let sampler = json!({"input": input, "output": output, "interpolation": how});
        let sampler = append(&mut animation["samplers"], sampler);
        let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
        append(&mut animation["channels"], channel);
    }

    /// Gives the triangle a material whose base colour is this encoded image.
    pub fn texture(&mut self, encoded: &[u8]) {
        let view = self.view(encoded);
        self.texture_from(json!({"bufferView": view}));
    }

    pub fn texture_from(&mut self, image: Value) {
        self.json["images"] = json!([image]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] =
            json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = json!(0);
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let (json, binary) = (word(text.len()), word(self.binary.len()));
        let total = word(28 + text.len() + self.binary.len());
        [&b"glTF"[..], &word(2), &total, &json, b"JSON", &text, &binary, b"BIN\0", &self.binary]
            .concat()
    }

    /// Returns glTF text whose buffer is at this URI.
    pub fn text_with(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = json!(uri);
        json.to_string()
    }

    /// Returns glTF text with the buffer embedded as a data URI.
    pub fn text(&self) -> String {
        self.text_with(&format!(
            "data:application/gltf-buffer;base64,{}",
            BASE64_STANDARD.encode(&self.binary)
        ))
    }

    pub fn load(&self) -> Result<Model, ModelError> {
        Model::from_bytes("test.glb", &self.glb())
    }

    pub fn model(&self) -> Model {
        self.load().unwrap_or_else(|error| panic!("{error}"))
    }
}

fn append(list: &mut Value, entry: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(entry);
    list.len() - 1
}

/// Returns an image file of 2 by 2 pixels of one colour.
pub fn encoded_image(format: ImageFormat, color: [u8; 3]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(2, 2, Rgb(color)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize()
}

#[track_caller]
pub fn assert_near(ours: Vec3, expected: [f32; 3]) {
    assert!(ours.distance(expected.into()) < 1e-4, "{ours} is not {expected:?}");
}

/// Checks that the error is of this kind, and its message holds all these words.
#[track_caller]
pub fn assert_fails<T>(result: Result<T, ModelError>, kind: ModelErrorKind, words: &[&str]) {
    let Err(error) = result else { panic!("no error, though one with {words:?} is due") };
    let message = error.to_string();
    assert_eq!(error.kind(), kind, "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} not in: {message}");
}
