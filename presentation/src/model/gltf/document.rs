//! Holds an open glTF file: its JSON, and its buffers and views, which are read when first needed.

use std::cell::OnceCell;
use std::rc::Rc;

use super::container::Container;
use super::meshopt::CompressedView;
use super::schema::{Root, size};
use super::{extensions, schema};
use crate::model::error::{Fault, ModelErrorKind, sanitize_name};
use crate::model::import::budget::Budget;
use crate::model::import::files::Files;
use crate::model::import::warnings::Warnings;

pub(super) struct Document<'a> {
    pub name: String,
    pub root: Root,
    pub budget: Budget,
    pub files: Files,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Rc<Vec<u8>>>>,
    decompressed_views: Vec<OnceCell<Vec<u8>>>,
    warnings: Warnings,
}

impl<'a> Document<'a> {
    pub fn open(name: &str, bytes: &'a [u8], files: Files) -> Result<Self, Fault> {
        let Container { json, binary } = Container::open(name, bytes)?;
        let budget = Budget::default();
        budget.count_input(bytes.len());
        let root = Root::parse(&json, &budget)?;
        let document = Self {
            name: sanitize_name(name),
            buffers: vec![OnceCell::new(); root.buffers.all.len()],
            decompressed_views: vec![OnceCell::new(); root.views.all.len()],
            warnings: Warnings::default(),
            root,
            budget,
            files,
            binary,
        };
        let Root { extensions_used, extensions_required, .. } = &document.root;
        extensions::warnings(extensions_used, extensions_required)
            .for_each(|text| document.warn(text));
        Ok(document)
    }

    pub fn warn(&self, warning: impl std::fmt::Display) {
        self.warnings.add(warning);
    }

    /// Hands the warnings over, and logs them.
    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take(&self.name)
    }

    /// Lists its own file and every file that it refers to, whether or not that is drawn.
    pub fn list_files(&self) -> Vec<std::path::PathBuf> {
        let buffers = self.root.buffers.all.iter().map(|buffer| &buffer.uri);
        let images = self.root.images.all.iter().map(|image| &image.uri);
        self.files.list(buffers.chain(images).filter_map(Option::as_deref))
    }

    /// Returns a view's bytes, decompressed if necessary.
    pub fn view(&self, index: usize) -> Result<&[u8], Fault> {
        self.root.views.read(index, |view| {
            if let Some(bytes) = self.decompressed_views[index].get() {
                return Ok(&bytes[..]);
            }
            let others = view.extensions.as_ref().map(|extensions| &extensions.others);
            for name in extensions::MESHOPT {
                if let Some(compressed) =
                    schema::extension::<CompressedView>(others, name, &self.budget)?
                {
                    let source = self.buffer(compressed.buffer)?;
                    let source = slice(source, compressed.byte_offset, compressed.byte_length)?;
                    let bytes =
                        compressed.decompress(source, &self.budget).map_err(|f| f.at(name))?;
                    return Ok(self.decompressed_views[index].get_or_init(|| bytes));
                }
            }
            slice(self.buffer(view.buffer.value())?, size(view.byte_offset), size(view.byte_length))
        })
    }

    fn buffer(&self, index: usize) -> Result<&[u8], Fault> {
        self.root.buffers.read(index, |buffer| {
            let bytes = match (self.buffers[index].get(), &buffer.uri, self.binary) {
                (Some(bytes), ..) => &bytes[..],
                (None, Some(uri), _) => {
                    let missing = || Fault::new(ModelErrorKind::Unreadable, self.files.missing(uri));
                    let bytes = self.files.fetch(uri, &self.budget)?.ok_or_else(missing)?;
                    self.buffers[index].get_or_init(|| bytes)
                }
                (None, None, Some(binary)) if index == 0 => binary,
                _ => return Err(Fault::invalid("it has no URI, and no GLB chunk holds it")),
            };
            let (claimed, real) = (size(buffer.byte_length), bytes.len());
            bytes.get(..claimed).ok_or_else(|| {
                Fault::invalid(format_args!(
                    "it claims {claimed} bytes but holds {real}; its data is cut short or out of date"
                ))
            })
        })
    }
}

pub(super) fn slice(bytes: &[u8], offset: usize, length: usize) -> Result<&[u8], Fault> {
    bytes.get(offset..offset.saturating_add(length)).ok_or_else(|| {
        let real = bytes.len();
        Fault::invalid(format_args!(
            "it needs {length} bytes from byte {offset}, out of only {real}"
        ))
    })
}
