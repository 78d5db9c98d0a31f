//! This module writes small FBX files for the tests, as text and in the binary form.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::ImageFormat;
use throng_presentation::Model;

use crate::fixture::encoded_image;

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;

/// The sections of a file, as text with one record on each line.
#[derive(Clone, Default)]
pub struct FbxFile {
    pub settings: String,
    objects: String,
    connections: String,
    last_id: u64,
}

/// Returns the record of a property that holds numbers.
pub fn property(name: &str, values: &[f64]) -> String {
    let kind = if values.len() == 1 { "Number" } else { "Vector" };
    let values: Vec<String> = values.iter().map(f64::to_string).collect();
    format!("P: \"{name}\", \"{kind}\", \"\", \"A\", {}\n", values.join(", "))
}

fn array(name: &str, values: &[f64]) -> String {
    let text: Vec<String> = values.iter().map(f64::to_string).collect();
    format!("{name}: *{} {{ a: {} }}\n", values.len(), text.join(","))
}

impl FbxFile {
    /// Returns a file with a node `body` that shows a square of 100 units, whose front is +Z, and
    /// the ids of that node and its mesh. Its two triangles use material slots 0 and 1.
    pub fn square(properties: &str) -> (Self, u64, u64) {
        let mut file = Self::default();
        let node = file.node("body", 0, properties);
        let mesh = [
            &array("Vertices", &[0, 0, 0, 100, 0, 0, 100, 100, 0, 0, 100, 0].map(f64::from)),
            &array("PolygonVertexIndex", &[0, 1, -3, 0, 2, -4].map(f64::from)),
            "LayerElementUV: 0 {\nMappingInformationType: \"ByVertice\"\n",
            "ReferenceInformationType: \"Direct\"\n",
            &array("UV", &[0, 0, 1, 0, 1, 1, 0, 1].map(f64::from)),
            "}\nLayerElementMaterial: 0 {\nMappingInformationType: \"ByPolygon\"\n",
            "ReferenceInformationType: \"IndexToDirect\"\n",
            &array("Materials", &[0.0, 1.0]),
            "}\n",
        ];
        let mesh = file.add("Geometry", "", "Mesh", "", &mesh.concat(), node);
        (file, node, mesh)
    }

    /// Returns the square with two materials, an embedded image, a skin whose bone `tip` holds its
    /// top edge, a morph `smile`, an empty take, and a take `Wave` from second 1 to second 2.
    pub fn with_every_feature() -> Self {
        let (mut file, node, mesh) = Self::square("");
        let skin_material = file.material("skin", "", node);
        file.material("cloth", &property("DiffuseColor", &[0.25, 0.5, 1.0]), node);
        let png = encoded_image(ImageFormat::Png, [200, 100, 50]);
        file.texture(skin_material, "DiffuseColor", r"C:\art\skin.png", Some(&png));
        let hips = file.node("hips", 0, "");
        let tip = file.node("tip", hips, &property("Lcl Translation", &[0.0, 100.0, 0.0]));
        let skin = file.add("Deformer", "", "Skin", "", "", mesh);
        for (bone, points, y) in [(hips, [0.0, 1.0], 0.0), (tip, [2.0, 3.0], 100.0)] {
            let raised = |y| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., y, 0., 1.];
            let body = array("Indexes", &points)
                + &array("Weights", &[1.0; 2])
                + &array("Transform", &raised(-y))
                + &array("TransformLink", &raised(y));
            let cluster = file.add("Deformer", "", "Cluster", "", &body, skin);
            file.connect(bone, cluster, None);
        }
        let shapes = file.add("Deformer", "face", "BlendShape", "", "", mesh);
        let weights = "DeformPercent: 0\n".to_owned() + &array("FullWeights", &[100.0]);
        let smile = file.add("Deformer", "face.smile", "BlendShapeChannel", "", &weights, shapes);
        let offsets = array("Indexes", &[1.0]) + &array("Vertices", &[50.0, 0.0, 0.0]);
        file.add("Geometry", "smile", "Shape", "", &offsets, smile);
        file.take("Take 001", [0.0, 1.0]);
        let wave = file.take("Wave", [1.0, 2.0]);
        file.animate(wave, tip, "Lcl Translation", "Z", &[(0.0, -100.0), (3.0, 200.0)]);
        file.animate(wave, smile, "DeformPercent", "DeformPercent", &[(1.0, 0.0), (2.0, 100.0)]);
        file
    }

    fn object(&mut self, class: &str, name: &str, kind: &str, properties: &str, body: &str) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.objects += &format!(
            "{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\nProperties70: {{\n{properties}}}\n{body}}}\n"
        );
        id
    }

    fn add(
        &mut self,
        class: &str,
        name: &str,
        kind: &str,
        properties: &str,
        body: &str,
        owner: u64,
    ) -> u64 {
        let id = self.object(class, name, kind, properties, body);
        self.connect(id, owner, None);
        id
    }

    pub fn connect(&mut self, from: u64, to: u64, property: Option<&str>) {
        self.connections += &match property {
            Some(property) => format!("C: \"OP\", {from}, {to}, \"{property}\"\n"),
            None => format!("C: \"OO\", {from}, {to}\n"),
        };
    }

    /// Adds a node. The parent 0 is the root.
    pub fn node(&mut self, name: &str, parent: u64, properties: &str) -> u64 {
        self.add("Model", name, "Null", properties, "", parent)
    }

    pub fn material(&mut self, name: &str, properties: &str, node: u64) -> u64 {
        self.add("Material", name, "", properties, "ShadingModel: \"phong\"\n", node)
    }

    pub fn texture(&mut self, material: u64, slot: &str, path: &str, embedded: Option<&[u8]>) {
        let paths = format!("FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n");
        let texture = self.object("Texture", "", "", "", &paths);
        self.connect(texture, material, Some(slot));
        if let Some(bytes) = embedded {
            let body = format!("{paths}Content: \"{}\"\n", BASE64_STANDARD.encode(bytes));
            self.add("Video", "", "Clip", "", &body, texture);
        }
    }

    /// Adds a take with a start and an end in seconds, and returns its layer.
    pub fn take(&mut self, name: &str, [start, end]: [f64; 2]) -> u64 {
        let span = property("LocalStart", &[start * TICKS_PER_SECOND])
            + &property("LocalStop", &[end * TICKS_PER_SECOND]);
        let take = self.object("AnimationStack", name, "", &span, "");
        self.add("AnimationLayer", "", "", "", "", take)
    }

    /// Moves one axis of a property by linear keys, each a time in seconds and a value.
    pub fn animate(
        &mut self,
        layer: u64,
        target: u64,
        name: &str,
        axis: &str,
        keys: &[(f64, f64)],
    ) {
        const LINEAR: f64 = 4.0;
        let axis = format!("d|{axis}");
        let defaults =
            if name == "Lcl Translation" { property("d|Y", &[100.0]) } else { String::new() };
        let node = self.add("AnimationCurveNode", "", "", &defaults, "", layer);
        self.connect(node, target, Some(name));
        let (times, values): (Vec<f64>, Vec<f64>) =
            keys.iter().map(|&(time, value)| (time * TICKS_PER_SECOND, value)).unzip();
        let body = array("KeyTime", &times)
            + &array("KeyValueFloat", &values)
            + &array("KeyAttrFlags", &[LINEAR])
            + &array("KeyAttrDataFloat", &[0.0; 4])
            + &array("KeyAttrRefCount", &[keys.len() as f64]);
        let curve = self.object("AnimationCurve", "", "", "", &body);
        self.connect(curve, node, Some(&axis));
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, connections, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }

    /// Returns the same records as [`text`](Self::text), in the binary form.
    pub fn binary(&self) -> Vec<u8> {
        let mut bytes = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7_400_u32.to_le_bytes()].concat();
        let mut open = Vec::new();
        let close = |bytes: &mut Vec<u8>, start: usize| {
            let end = bytes.len() as u32;
            bytes[start..start + 4].copy_from_slice(&end.to_le_bytes());
        };
        for line in self.text().lines().skip(1) {
            let Some((name, rest)) = line.split_once(": ") else {
                bytes.extend([0; 13]);
                close(&mut bytes, open.pop().unwrap());
                continue;
            };
            let values = rest.trim_end_matches('{').trim().split(", ").filter(|it| !it.is_empty());
            let values: Vec<Vec<u8>> = values.map(|value| binary_value(name, value)).collect();
            let (start, data) = (bytes.len(), values.concat());
            bytes
                .extend([0, values.len(), data.len()].map(|it| (it as u32).to_le_bytes()).concat());
            bytes.extend([&[name.len() as u8], name.as_bytes(), &data].concat());
            if rest.ends_with('{') { open.push(start) } else { close(&mut bytes, start) }
        }
        bytes.extend([0; 13]);
        bytes
    }

    /// Loads both forms, checks that they agree, and returns one.
    pub fn model(&self) -> Model {
        let [text, binary] = [self.text().into_bytes(), self.binary()]
            .map(|bytes| Model::from_bytes("test.fbx", &bytes).unwrap());
        assert_eq!(format!("{text:?}"), format!("{binary:?}"));
        binary
    }
}

fn binary_value(record: &str, value: &str) -> Vec<u8> {
    let with_length =
        |tag: u8, data: &[u8]| [&[tag][..], &(data.len() as u32).to_le_bytes(), data].concat();
    if let Some(text) = value.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        return match text.split_once("::") {
            _ if record == "Content" => with_length(b'R', &BASE64_STANDARD.decode(text).unwrap()),
            Some((class, name)) => with_length(b'S', format!("{name}\0\x01{class}").as_bytes()),
            None => with_length(b'S', text.as_bytes()),
        };
    }
    if let Some((_, numbers)) = value.trim_end_matches(" }").split_once("a: ") {
        let numbers: Vec<f64> = numbers.split(',').map(|it| it.parse().unwrap()).collect();
        let header = [numbers.len(), 0, 8 * numbers.len()].map(|it| (it as u32).to_le_bytes());
        return [&b"d"[..], &header.concat(), bytemuck::cast_slice(&numbers)].concat();
    }
    match value.parse::<i64>() {
        Ok(integer) => [&b"L"[..], &integer.to_le_bytes()].concat(),
        Err(_) => [&b"D"[..], &value.parse::<f64>().unwrap().to_le_bytes()].concat(),
    }
}
