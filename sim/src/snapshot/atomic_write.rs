//! Replaces a file's contents atomically, by writing a temporary file beside it and renaming that.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// A chain of more symbolic links than this is taken to be a loop.
const MAX_LINKS: usize = 40;

/// Writes the file that `path` leads to. One that is there keeps its permissions.
pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        // A rename would put an ordinary file in the place of a device or a pipe.
        Ok(old) if !old.is_file() => return fs::write(path, bytes),
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let path = follow_links(path);
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    let mut file = match &old {
        // Only its owner can open a temporary file, so a private snapshot is never exposed.
        Some(_) => tempfile::NamedTempFile::new_in(folder)?,
        // A file that `File` makes gets the usual permissions.
        None => tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?,
    };
    file.write_all(bytes)?;
    if let Some(old) = &old {
        copy_access(old, file.as_file());
    }
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

/// Returns the end of a chain of symbolic links, which need not exist.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), next);
    chain.take(MAX_LINKS + 1).last().unwrap_or_default()
}

/// Gives a file another's group, owner and permissions, as far as the system allows. Only root can
/// give a file away, and some file systems have none of the three.
fn copy_access(from: &Metadata, to: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(to, None, Some(from.gid())).ok();
        fchown(to, Some(from.uid()), None).ok();
    }
    to.set_permissions(from.permissions()).ok();
}
