//! Finds the images of an FBX file's textures, whether embedded or in files, and decodes each once.
//!
//! An FBX file names an image by its path on the author's machine. An absolute path is never
//! followed: only its last parts are used, to look in the places where such images are shipped.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use image::RgbaImage;

use super::document::Document;
use super::math;
use crate::model::error::{Fault, ModelErrorKind, sanitize_name};
use crate::model::import::images;
use crate::model::material::{Sampler, Texture, Wrap};

/// Asset packs often name the painter's own file, and ship a copy in one of these formats.
const OTHER_EXTENSIONS: [&str; 3] = ["png", "jpg", "tga"];
/// The bytes charged for searching for one image, which bounds the time that searches take.
const SEARCH_BYTES: usize = 16 << 10;

/// A texture's relative and absolute paths, and the address of its embedded bytes.
type Reference<'a> = ([&'a str; 2], *const [u8]);

pub(super) struct Textures<'a> {
    document: &'a Document,
    by_reference: HashMap<Reference<'a>, Option<Arc<RgbaImage>>>,
    /// This is keyed by the address of the encoded bytes, which several references may lead to.
    by_source: HashMap<*const [u8], Arc<RgbaImage>>,
}

/// Returns the texture that holds the image. Of a layered texture, that is the bottom layer.
pub(super) fn file_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_ref().filter(|_| map.texture_enabled)?;
    texture.file_textures.first().map(|it| &**it)
}

impl<'a> Textures<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, by_reference: HashMap::new(), by_source: HashMap::new() }
    }

    /// Returns a texture, or warns and returns `None` if its image is missing or cannot be read.
    pub fn get(&mut self, fbx: &'a ufbx::Texture, uv_set: u8) -> Result<Option<Texture>, Fault> {
        let paths = [&*fbx.relative_filename, &*fbx.absolute_filename];
        let of_video = fbx.video.as_ref().map(|video| &*video.content);
        let embedded = of_video.filter(|_| fbx.content.is_empty()).unwrap_or(&fbx.content);
        let key = (paths, std::ptr::from_ref(embedded));
        if !self.by_reference.contains_key(&key) {
            let name = paths.into_iter().find(|it| !it.is_empty()).unwrap_or(&fbx.element.name);
            let place = format!("texture \"{}\"", sanitize_name(name));
            let image = match self.find(paths, embedded) {
                Ok(image) => Some(image),
                Err(fault) if fault.costs_only_a_texture() => {
                    self.document.warnings.add(format_args!("{place} is left plain: {fault}"));
                    None
                }
                Err(fault) => return Err(fault.at(place)),
            };
            self.by_reference.insert(key, image);
        }
        let wrap = [fbx.wrap_u, fbx.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let (sampler, transform) = (Sampler { wrap, ..Sampler::SMOOTH }, transform(fbx));
        Ok(self.by_reference[&key].clone().map(|image| Texture {
            image,
            sampler,
            uv_set,
            transform,
        }))
    }

    fn find(&mut self, paths: [&str; 2], embedded: &[u8]) -> Result<Arc<RgbaImage>, Fault> {
        let Document { files, budget, name, .. } = self.document;
        let mut first_fault = None;
        if !embedded.is_empty() {
            match self.decode(embedded) {
                Err(fault) if fault.costs_only_a_texture() => first_fault = Some(fault),
                other => return other,
            }
        }
        budget.data(1, SEARCH_BYTES)?;
        for path in candidates(name, paths) {
            match files
                .fetch_path(&path, budget)
                .and_then(|it| it.map(|it| self.decode(&it)).transpose())
            {
                Ok(Some(image)) => return Ok(image),
                Ok(None) => {}
                // A place that may not be read is passed over, since the paths are only guesses.
                Err(fault) if fault.kind == ModelErrorKind::Refused => {}
                Err(fault) if fault.costs_only_a_texture() => {
                    first_fault = first_fault.or(Some(fault))
                }
                Err(fault) => return Err(fault),
            }
        }
        let file = paths.into_iter().find_map(|path| segments_from_end(path).next());
        let missing = || Fault::new(ModelErrorKind::Unreadable, files.missing(file.unwrap_or("")));
        Err(first_fault.unwrap_or_else(missing))
    }

    /// `bytes` must stay where they are for as long as the document is open.
    fn decode(&mut self, bytes: &[u8]) -> Result<Arc<RgbaImage>, Fault> {
        let address = std::ptr::from_ref(bytes);
        if !self.by_source.contains_key(&address) {
            self.by_source.insert(address, images::decode(bytes, &self.document.budget)?);
        }
        Ok(Arc::clone(&self.by_source[&address]))
    }
}

fn segments_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).filter(|segment| !segment.is_empty())
}

/// Returns the paths at which an image may be, relative to the model and with the likeliest first.
fn candidates(model: &str, [relative, absolute]: [&str; 2]) -> Vec<String> {
    let model = segments_from_end(model).next().unwrap_or_default();
    // The FBX SDK unpacks embedded images into a folder that is named after the model.
    let fbm = format!("{}.fbm", model.rsplit_once('.').map_or(model, |(stem, _)| stem));
    let mut paths = Vec::from_iter((!relative.is_empty()).then(|| relative.to_owned()));
    for path in [relative, absolute] {
        let mut segments = segments_from_end(path);
        let Some(file) = segments.next() else { continue };
        let own_folder = segments.next().filter(|&folder| folder != "..").unwrap_or(".");
        for folder in [own_folder, ".", &fbm, "textures", "../textures"] {
            let path = format!("{folder}/{file}");
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
    }
    let stems = paths.iter().filter_map(|path| path.rsplit_once('.'));
    let renamed = stems.flat_map(|(stem, _)| OTHER_EXTENSIONS.map(|it| format!("{stem}.{it}")));
    let renamed: Vec<String> = renamed.collect();
    paths.extend(renamed);
    paths
}

/// Returns a texture's tiling and offset, for UVs whose V points down.
fn transform(texture: &ufbx::Texture) -> Affine2 {
    if !texture.has_uv_transform {
        return Affine2::IDENTITY;
    }
    let matrix = math::affine(&texture.texture_to_uv);
    let [x, y, offset] = [matrix.x_axis, matrix.y_axis, matrix.translation].map(|it| it.truncate());
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    flip * Affine2::from_cols(x, y, offset) * flip
}
