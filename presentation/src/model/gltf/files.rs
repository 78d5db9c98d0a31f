//! Reading a model's file and those that it refers to, within the folders that it may reach.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::budget::Budget;
use super::{container, uri};
use crate::model::error::{Fault, ModelErrorKind, plain_name};
use crate::model::limits;

/// What asset packs share between folders. Not all can be decoded, but a missing one is harmless.
const SHARED_KINDS: [&str; 12] =
    ["bin", "png", "jpg", "jpeg", "webp", "avif", "bmp", "dds", "ktx2", "tga", "tif", "tiff"];

pub(super) struct Files {
    /// The model's folder with links resolved; `None` for a model that is only bytes.
    folder: Option<PathBuf>,
    /// Resolved likewise.
    fence: Option<PathBuf>,
    /// A file is read once, however many ways its path is spelled.
    read: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
}

impl Files {
    pub fn new(folder: Option<&Path>, fence: Option<&Path>) -> Result<Self, Fault> {
        let resolve = |folder: &Path| {
            let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
            fs::canonicalize(folder).map_err(|error| unreadable(&error).at(folder.display()))
        };
        let (folder, fence) = (folder.map(resolve).transpose()?, fence.map(resolve).transpose()?);
        Ok(Self { folder, fence, read: RefCell::default() })
    }

    /// Reads a model's own file, and gives access to those around it.
    pub fn around(model: &Path, fence: Option<&Path>) -> Result<(Vec<u8>, Self), Fault> {
        let real = fs::canonicalize(model).map_err(|error| unreadable(&error))?;
        let files = Self::new(model.parent(), fence)?;
        if let Some(fence) = files.fence.as_ref().filter(|fence| !real.starts_with(fence)) {
            let cause =
                format!("the file is outside {}, where loading is confined", fence.display());
            return Err(Fault::new(ModelErrorKind::Refused, cause));
        }
        if real.is_dir() {
            return Err(container::not_gltf(
                "this is a folder; give the path of a .glb or .gltf file in it",
            ));
        }
        Ok((read_file(&real)?, files))
    }

    /// The bytes that a URI stands for, or `None` if there is no such file.
    pub fn fetch(&self, uri: &str, budget: &Budget) -> Result<Option<Rc<Vec<u8>>>, Fault> {
        if let Some(bytes) = uri::embedded(uri)? {
            return Ok(Some(Rc::new(bytes)));
        }
        let path = match self.locate(uri, true)? {
            // Some exporters write a file's name as it is, percent signs and all.
            None if uri.contains('%') => self.locate(uri, false)?,
            found => found,
        };
        let Some(path) = path else { return Ok(None) };
        if let Some(bytes) = self.read.borrow().get(&path) {
            return Ok(Some(Rc::clone(bytes)));
        }
        let bytes = read_file(&path)
            .and_then(|bytes| container::placeholder(&bytes).map_or(Ok(Rc::new(bytes)), Err))
            .map_err(|fault| fault.at(format_args!("\"{}\"", plain_name(uri))))?;
        budget.earn(bytes.len());
        self.read.borrow_mut().insert(path, Rc::clone(&bytes));
        Ok(Some(bytes))
    }

    /// Says why [`fetch`](Self::fetch) found nothing.
    pub fn missing(&self, uri: &str) -> String {
        let why = match self.folder {
            Some(_) => "is missing; copy it along with the model",
            None => "cannot be found from bytes alone; load the model by its path, or pack a .glb",
        };
        format!("\"{}\" {why}", plain_name(uri))
    }

    fn locate(&self, uri: &str, percent_encoded: bool) -> Result<Option<PathBuf>, Fault> {
        let steps = uri::relative_path(uri, percent_encoded)?;
        let Some(folder) = &self.folder else { return Ok(None) };
        let mut path = folder.clone();
        for step in steps {
            if step == ".." {
                path.pop();
            } else {
                path.push(step);
            }
        }
        // The refusal must not depend on whether the file exists, or it would reveal that.
        self.permit(uri, folder, &path)?;
        if let Ok(real) = fs::canonicalize(&path) {
            return self.permit(uri, folder, &real).map(|()| Some(real));
        }
        if let Some(fence) = &self.fence {
            let nearest = path.ancestors().find(|step| step.symlink_metadata().is_ok());
            let real = nearest.and_then(|nearest| fs::canonicalize(nearest).ok());
            if !real.is_some_and(|real| real.starts_with(fence)) {
                return Err(outside(uri, fence));
            }
        }
        Ok(None)
    }

    fn permit(&self, uri: &str, folder: &Path, path: &Path) -> Result<(), Fault> {
        if let Some(fence) = self.fence.as_ref().filter(|fence| !path.starts_with(fence)) {
            return Err(outside(uri, fence));
        }
        let kind = path.extension().unwrap_or_default();
        if path.starts_with(folder) || SHARED_KINDS.iter().any(|k| kind.eq_ignore_ascii_case(k)) {
            return Ok(());
        }
        Err(uri::refuse(
            uri,
            "leads outside the model's folder, and is not an image or a .bin file",
        ))
    }
}

fn outside(uri: &str, fence: &Path) -> Fault {
    uri::refuse(uri, &format!("leads outside {}, where loading is confined", fence.display()))
}

fn read_file(path: &Path) -> Result<Vec<u8>, Fault> {
    // Asked before opening, because opening a pipe can wait for ever.
    let facts = fs::metadata(path).map_err(|error| unreadable(&error))?;
    if !facts.is_file() {
        let kind = if facts.is_dir() { "a folder" } else { "a device or a pipe" };
        let cause = format!("this is {kind}; only ordinary files are read");
        return Err(Fault::new(ModelErrorKind::Refused, cause));
    }
    let size = usize::try_from(facts.len()).unwrap_or(usize::MAX);
    limits::FILE_SIZE.check(size)?;
    let mut bytes = Vec::with_capacity(size);
    let read = File::open(path).and_then(|file| file.take(facts.len()).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| unreadable(&error))
}

fn unreadable(error: &io::Error) -> Fault {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder; check the path".to_owned(),
        _ => format!("it cannot be read: {error}"),
    };
    Fault::new(ModelErrorKind::Unreadable, cause)
}
