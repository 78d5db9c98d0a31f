//! Reads a model's file and those that it refers to, and guards against path traversal out of the
//! folders that it may reach.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::budget::Budget;
use super::{container, uri};
use crate::model::error::{Fault, ModelErrorKind, sanitize_name};
use crate::model::limits;

/// A model may refer to files with these extensions outside its own folder, as asset packs do. Not
/// all can be decoded, but a missing one is harmless.
const SHARED_EXTENSIONS: [&str; 12] =
    ["bin", "png", "jpg", "jpeg", "webp", "avif", "bmp", "dds", "ktx2", "tga", "tif", "tiff"];

pub(super) struct Files {
    /// The model's own file with symbolic links resolved, if it has one.
    own: Option<PathBuf>,
    /// The model's folder with symbolic links resolved, or `None` for a model that is only bytes.
    folder: Option<PathBuf>,
    /// The folder that loading is confined to, if any, with symbolic links resolved.
    allowed_root: Option<PathBuf>,
    /// A file is read once, however many ways its path is spelled.
    read: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
}

impl Files {
    pub fn new(folder: Option<&Path>, allowed_root: Option<&Path>) -> Result<Self, Fault> {
        let resolve = |folder: &Path| {
            let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
            fs::canonicalize(folder).map_err(|error| unreadable(&error).at(folder.display()))
        };
        let (folder, allowed_root) =
            (folder.map(resolve).transpose()?, allowed_root.map(resolve).transpose()?);
        Ok(Self { own: None, folder, allowed_root, read: RefCell::default() })
    }

    /// Reads a model's own file, and gives access to those around it.
    pub fn around(model: &Path, allowed_root: Option<&Path>) -> Result<(Vec<u8>, Self), Fault> {
        let real = fs::canonicalize(model).map_err(|error| unreadable(&error))?;
        let files = Self::new(model.parent(), allowed_root)?;
        if let Some(allowed_root) =
            files.allowed_root.as_ref().filter(|allowed_root| !real.starts_with(allowed_root))
        {
            let cause = format!(
                "the file is outside {}, where loading is confined",
                allowed_root.display()
            );
            return Err(Fault::new(ModelErrorKind::Refused, cause));
        }
        if real.is_dir() {
            return Err(container::not_gltf(
                "this is a folder; give the path of a .glb or .gltf file in it",
            ));
        }
        Ok((read_file(&real)?, Self { own: Some(real), ..files }))
    }

    /// Returns the bytes that a URI refers to, or `None` if there is no such file.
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
            .map_err(|fault| fault.at(format_args!("\"{}\"", sanitize_name(uri))))?;
        budget.count_input(bytes.len());
        self.read.borrow_mut().insert(path, Rc::clone(&bytes));
        Ok(Some(bytes))
    }

    /// Lists the model's own file, and then those that have been read or that `uris` refer to.
    pub fn list<'a>(&self, uris: impl Iterator<Item = &'a str>) -> Vec<PathBuf> {
        let found = uris.filter(|uri| !uri::is_embedded(uri)).filter_map(|uri| {
            [true, false].into_iter().find_map(|encoded| self.locate(uri, encoded).ok()?)
        });
        let others: BTreeSet<PathBuf> = found.chain(self.read.borrow().keys().cloned()).collect();
        self.own.iter().cloned().chain(others).collect()
    }

    /// Says why [`fetch`](Self::fetch) found nothing.
    pub fn missing(&self, uri: &str) -> String {
        let why = match self.folder {
            Some(_) => "is missing; copy it along with the model",
            None => "cannot be found from bytes alone; load the model by its path, or pack a .glb",
        };
        format!("\"{}\" {why}", sanitize_name(uri))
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
        self.check_access(uri, folder, &path)?;
        if let Ok(real) = fs::canonicalize(&path) {
            return self.check_access(uri, folder, &real).map(|()| Some(real));
        }
        if let Some(allowed_root) = &self.allowed_root {
            let nearest = path.ancestors().find(|step| step.symlink_metadata().is_ok());
            let real = nearest.and_then(|nearest| fs::canonicalize(nearest).ok());
            if !real.is_some_and(|real| real.starts_with(allowed_root)) {
                return Err(outside(uri, allowed_root));
            }
        }
        Ok(None)
    }

    fn check_access(&self, uri: &str, folder: &Path, path: &Path) -> Result<(), Fault> {
        if let Some(allowed_root) =
            self.allowed_root.as_ref().filter(|allowed_root| !path.starts_with(allowed_root))
        {
            return Err(outside(uri, allowed_root));
        }
        let kind = path.extension().unwrap_or_default();
        if path.starts_with(folder)
            || SHARED_EXTENSIONS.iter().any(|k| kind.eq_ignore_ascii_case(k))
        {
            return Ok(());
        }
        Err(uri::refuse(
            uri,
            "leads outside the model's folder, and is not an image or a .bin file",
        ))
    }
}

fn outside(uri: &str, allowed_root: &Path) -> Fault {
    uri::refuse(
        uri,
        &format!("leads outside {}, where loading is confined", allowed_root.display()),
    )
}

fn read_file(path: &Path) -> Result<Vec<u8>, Fault> {
    // The kind of file is checked before opening it, because opening a pipe can wait for ever.
    let info = fs::metadata(path).map_err(|error| unreadable(&error))?;
    if !info.is_file() {
        let kind = if info.is_dir() { "a folder" } else { "a device or a pipe" };
        let cause = format!("this is {kind}; only ordinary files are read");
        return Err(Fault::new(ModelErrorKind::Refused, cause));
    }
    let size = usize::try_from(info.len()).unwrap_or(usize::MAX);
    limits::FILE_SIZE.check(size)?;
    let mut bytes = Vec::with_capacity(size);
    let read = File::open(path).and_then(|file| file.take(info.len()).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| unreadable(&error))
}

fn unreadable(error: &io::Error) -> Fault {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder; check the path".to_owned(),
        _ => format!("it cannot be read: {error}"),
    };
    Fault::new(ModelErrorKind::Unreadable, cause)
}
