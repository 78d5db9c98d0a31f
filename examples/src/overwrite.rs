//! Keeps a command from writing over a file that it reads, or from writing one file twice. Files
//! are compared by identity, so links and other spellings of a path are seen through.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::CommandResult;

/// A chain of more symbolic links than this is taken to be a loop.
const MAX_LINKS: usize = 40;

/// Fails if an output is one of the `inputs` or another output. Call it before anything is written.
///
/// Each output is the flag that names it, with its path if the flag was given. A folder stands for
/// the numbered frames in it. For a model's inputs, pass [`Model::files`](throng::Model::files).
pub fn check_outputs<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: &[(&str, Option<&Path>)],
) -> CommandResult {
    let given = || outputs.iter().filter_map(|&(flag, path)| Some((flag, path?)));
    for input in inputs {
        if let Some((flag, _)) = given().find(|(_, output)| overwrites(output, input)) {
            let input = input.display();
            return Err(format!(
                "{flag} would write over {input}, which this command reads; give {flag} another path"
            )
            .into());
        }
    }
    for (flag, output) in given() {
        if let Some((other, path)) =
            given().find(|&(other, path)| other != flag && overwrites(output, path))
        {
            let path = path.display();
            return Err(format!(
                "{flag} and {other} would both write {path}; give one of them another path"
            )
            .into());
        }
    }
    Ok(())
}

/// Returns the name of a video's frame in its folder.
pub fn frame_name(number: u64) -> String {
    format!("{number:06}.png")
}

/// Returns the number of the frame that has this name, if any does.
pub fn frame_number(name: &OsStr) -> Option<u64> {
    let name = name.to_str()?;
    name.strip_suffix(".png")?.parse().ok().filter(|&number| frame_name(number) == name)
}

fn overwrites(output: &Path, file: &Path) -> bool {
    let is_frame = |file: &Path| {
        file.file_name().and_then(frame_number).is_some()
            && file.parent().is_some_and(|folder| resolve(folder) == resolve(output))
    };
    is_same_file(output, file) || is_frame(file) || is_frame(&resolve(file))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        // A device such as /dev/null loses nothing, and opening a pipe can wait for ever.
        (Ok(first), Ok(second)) => {
            first.is_file()
                && second.is_file()
                && same_file::is_same_file(one, other)
                    .unwrap_or_else(|_| resolve(one) == resolve(other))
        }
        _ => resolve(one) == resolve(other),
    }
}

/// Returns the absolute path that `path` leads to. Unlike `canonicalize`, it also works for a file
/// or a folder that is yet to be made.
fn resolve(path: &Path) -> PathBuf {
    let mut links_left = MAX_LINKS;
    resolve_within(&Path::new(".").join(path), &mut links_left)
}

fn resolve_within(path: &Path, links_left: &mut usize) -> PathBuf {
    let (folder, name) = match (path.canonicalize(), path.parent()) {
        (Ok(real), _) => return real,
        (_, None) => return path.to_owned(),
        (_, Some(folder)) => (resolve_within(folder, links_left), path.file_name()),
    };
    // Only a path that ends in ".." has a parent and no name.
    let Some(name) = name else { return folder.parent().unwrap_or(&folder).to_owned() };
    match folder.join(name).read_link() {
        Ok(target) if *links_left > 0 => {
            *links_left -= 1;
            resolve_within(&folder.join(target), links_left)
        }
        _ => folder.join(name),
    }
}
