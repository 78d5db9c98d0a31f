//! Reads a model's file and those that it refers to, and guards against path traversal out of the
//! folders that it may reach.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::budget::Budget;
use super::{file_kind, uri};
use crate::model::error::{Fault, ModelErrorKind, sanitize_name};
use crate::model::limits;

/// A model may refer to files with these extensions outside its own folder, as asset packs do. Not
/// all can be decoded, but a missing one is harmless.
const SHARED_EXTENSIONS: [&str; 18] = [
    "bin", "png", "jpg", "jpeg", "webp", "avif", "basis", "bmp", "dds", "exr", "gif", "hdr", "ktx",
    "ktx2", "psd", "tga", "tif", "tiff",
];

pub(crate) struct Files {
    /// The model's own file with symbolic links resolved, if it has one.
    own: Option<PathBuf>,
    /// The model's folder with symbolic links resolved, or `None` for a model that is only bytes.
    folder: Option<PathBuf>,
    /// The folder that loading is confined to, if any, with symbolic links resolved.
    allowed_root: Option<PathBuf>,
    /// A file is read once, however many ways its path is spelled.
    read: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
    /// The entries of each folder in which a name was not found, keyed by their names in lower case.
    listings: RefCell<HashMap<PathBuf, HashMap<String, PathBuf>>>,
}

impl Files {
    pub fn new(folder: Option<&Path>, allowed_root: Option<&Path>) -> Result<Self, Fault> {
        let resolve = |folder: &Path| {
            let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
            fs::canonicalize(folder).map_err(|error| unreadable(&error).at(folder.display()))
        };
        let (folder, allowed_root) =
            (folder.map(resolve).transpose()?, allowed_root.map(resolve).transpose()?);
        Ok(Self {
            own: None,
            folder,
            allowed_root,
            read: RefCell::default(),
            listings: RefCell::default(),
        })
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
            return Err(file_kind::not_gltf(
                "this is a folder; give the path of a .glb, .gltf, .vrm or .fbx file in it",
            ));
        }
        Ok((read_file(&real)?, Self { own: Some(real), ..files }))
    }

    /// Returns the bytes that a URI refers to, or `None` if there is no such file.
    pub fn fetch(&self, uri: &str, budget: &Budget) -> Result<Option<Rc<Vec<u8>>>, Fault> {
        if let Some(bytes) = uri::embedded(uri)? {
            return Ok(Some(Rc::new(bytes)));
        }
        let without_query = uri.split(['?', '#']).next().unwrap_or(uri);
        let path = match self.locate(uri, true)? {
            // Some exporters write a file's name as it is, percent signs and all.
            None if uri.contains('%') && without_query == uri => self.locate(uri, false)?,
            None if without_query != uri && !without_query.is_empty() => {
                self.locate(uri, false)?
                    .map_or_else(|| self.locate(without_query, true), |it| Ok(Some(it)))?
            }
            found => found,
        };
        path.map(|path| self.read_once(uri, path, budget)).transpose()
    }

    /// Returns the bytes at a relative path that is not percent-encoded, or `None` if there is no
    /// such file.
    #[cfg(feature = "fbx")]
    pub fn fetch_path(&self, path: &str, budget: &Budget) -> Result<Option<Rc<Vec<u8>>>, Fault> {
        self.locate(path, false)?.map(|real| self.read_once(path, real, budget)).transpose()
    }

    fn read_once(&self, uri: &str, path: PathBuf, budget: &Budget) -> Result<Rc<Vec<u8>>, Fault> {
        if let Some(bytes) = self.read.borrow().get(&path) {
            return Ok(Rc::clone(bytes));
        }
        let bytes = read_file(&path)
            .and_then(|bytes| file_kind::placeholder(&bytes).map_or(Ok(Rc::new(bytes)), Err))
            .map_err(|fault| fault.at(format_args!("\"{}\"", sanitize_name(uri))))?;
        budget.count_input(bytes.len());
        self.read.borrow_mut().insert(path, Rc::clone(&bytes));
        Ok(bytes)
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
        if let Some(real) = self.find_ignoring_case(&path) {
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

    /// Finds a file whose path differs only in case, as those written on Windows often do. It lists
    /// no folder outside the one that loading is confined to.
    fn find_ignoring_case(&self, path: &Path) -> Option<PathBuf> {
        let nearest = path.ancestors().find(|step| step.exists())?;
        let mut real = fs::canonicalize(nearest).ok()?;
        let is_allowed =
            |path: &Path| self.allowed_root.as_ref().is_none_or(|it| path.starts_with(it));
        for step in path.strip_prefix(nearest).ok()? {
            let mut listings = self.listings.borrow_mut();
            let listing = listings
                .entry(Some(real).filter(|it| is_allowed(it))?)
                .or_insert_with_key(|it| entries_by_lower_case(it));
            real = fs::canonicalize(listing.get(&step.to_string_lossy().to_lowercase())?).ok()?;
        }
        Some(real).filter(|it| is_allowed(it))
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

fn entries_by_lower_case(folder: &Path) -> HashMap<String, PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    // Of names that differ only in case, the same one must win on every run.
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().map(|it| (it.file_name().to_string_lossy().to_lowercase(), it.path())).collect()
}

fn outside(uri: &str, allowed_root: &Path) -> Fault {
    uri::refuse(
        uri,
        &format!("leads outside {}, where loading is confined", allowed_root.display()),
    )
}

/// Reads an ordinary file that is within the size limit.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Fault> {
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
