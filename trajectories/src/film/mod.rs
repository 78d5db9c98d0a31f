//! Writes pictures one by one as a film: through ffmpeg, or as numbered PNGs.

mod ffmpeg;
pub(crate) mod options;

use std::path::{Path, PathBuf};

use throng::Picture;

use crate::error::ShowError;
use ffmpeg::{Encoder, Ffmpeg};
use options::FilmOptions;

/// A film may have this many frames, which last nine hours at 30 a second.
pub(crate) const MAX_FRAMES: u64 = 1_000_000;

/// How far a film has come. A callback gets it after each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// This many frames are written.
    pub frames: u64,
    /// The film will have this many frames. A live run does not know.
    pub total: Option<u64>,
}

/// A finished film.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Film {
    /// This is the film's file, or the folder of its PNGs.
    pub path: PathBuf,
    /// It has this many frames.
    pub frames: u64,
    /// This is true if a video file was asked for but there is no ffmpeg, so PNGs were written.
    pub lacks_ffmpeg: bool,
}

/// Takes pictures one by one, and keeps none of them in memory.
///
/// A video file appears only when [`finish`](Self::finish) succeeds, so a failure or a drop leaves
/// any older file of that name as it was. A side of an odd length gets one more white pixel, since
/// players need even ones.
#[derive(Debug)]
pub struct FilmWriter {
    film: Film,
    /// With none, the pictures are saved as PNGs.
    encoder: Option<Encoder>,
    size: Option<[u32; 2]>,
}

impl FilmWriter {
    /// Starts a film. A path that ends in `.mp4`, `.mov` or `.mkv` is a video file, and a folder or a
    /// path with no extension gets numbered PNGs, unless it has some already. With no ffmpeg, `out.mp4` becomes a new folder
    /// called `out-frames`. Of the options, only the frame rate and the ffmpeg matter here.
    pub fn create(path: impl AsRef<Path>, options: &FilmOptions) -> Result<Self, ShowError> {
        let path = path.as_ref();
        options.check()?;
        Self::open(path, options).map_err(|cause| ShowError::Film { path: path.to_owned(), cause })
    }

    fn open(path: &Path, options: &FilmOptions) -> Result<Self, String> {
        let mut film = Film { path: path.to_owned(), frames: 0, lacks_ffmpeg: false };
        let mut encoder = None;
        if path.is_dir() || path.extension().is_none() {
            std::fs::create_dir_all(path).map_err(|error| error.to_string())?;
            if path.join(frame_name(0)).symlink_metadata().is_ok() {
                return Err(
                    "it holds the frames of another film. Remove them, or give another folder"
                        .to_owned(),
                );
            }
        } else {
            let container = ffmpeg::container_of(path)?;
            match Ffmpeg::find(options.ffmpeg.as_deref())? {
                Some(ffmpeg) => encoder = Some(Encoder::new(ffmpeg, path, container, options.fps)?),
                None => (film.path, film.lacks_ffmpeg) = (new_folder_beside(path)?, true),
            }
        }
        Ok(Self { film, encoder, size: None })
    }

    /// Describes the film so far.
    pub fn film(&self) -> &Film {
        &self.film
    }

    /// Adds a frame. Every picture must have the size of the first.
    pub fn add(&mut self, picture: &Picture) -> Result<(), ShowError> {
        let size = *self.size.get_or_insert(picture.size());
        if size != picture.size() {
            let cause =
                format!("a picture is {:?} pixels, and the first was {size:?}", picture.size());
            return Err(self.error(cause));
        }
        match &mut self.encoder {
            Some(encoder) => encoder.add(picture).map_err(|cause| self.error(cause))?,
            None => picture.save(self.film.path.join(frame_name(self.film.frames)))?,
        }
        self.film.frames += 1;
        Ok(())
    }

    /// Waits for the encoder, and puts the file in its place.
    pub fn finish(mut self) -> Result<Film, ShowError> {
        if let Some(encoder) = self.encoder.take() {
            encoder.finish(&self.film.path).map_err(|cause| self.error(cause))?;
        }
        Ok(self.film)
    }

    fn error(&self, cause: String) -> ShowError {
        ShowError::Film { path: self.film.path.clone(), cause }
    }
}

fn frame_name(number: u64) -> String {
    format!("{number:06}.png")
}

/// Makes a folder that did not exist, so that frames of two films are never mixed.
fn new_folder_beside(video: &Path) -> Result<PathBuf, String> {
    let mut suffix = String::from("-frames");
    for attempt in 2_u64.. {
        let mut name = video.file_stem().unwrap_or_default().to_owned();
        name.push(&suffix);
        let folder = video.with_file_name(name);
        match std::fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error.to_string()),
        }
        suffix = format!("-frames-{attempt}");
    }
    Err("every name for a folder of frames is taken".to_owned())
}
