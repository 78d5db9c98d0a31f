//! Writing captures to a recording, with a keyframe at regular intervals.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::layout;
use super::layout::Index;
use crate::capture::Capture;
use crate::wire::WireError;
use crate::wire::encode::Encoder;
use crate::wire::packet::Header;

/// A full capture is added after this many others, so a seek never decodes more.
const CAPTURES_PER_KEYFRAME: u32 = 60;

/// Streams captures to a file that [`Replay`](crate::Replay) opens. It needs no GPU.
///
/// Each capture is written as it comes, so a recording that is cut short, by a crash or a full
/// disk, opens up to its last whole capture.
#[doc(alias = "demo")]
pub struct Recorder {
    name: String,
    /// It is `None` once it has finished or failed.
    out: Option<Box<dyn Write + Send>>,
    encoder: Encoder,
    index: Index,
    since_keyframe: u32,
}

impl Recorder {
    /// Starts a file, in place of any that is there. `note` is yours, for what a player needs to
    /// know, such as the level; [`Replay::note`](crate::Replay::note) gives it back.
    pub fn create(path: impl AsRef<Path>, note: &str) -> Result<Self, WireError> {
        let name = path.as_ref().display().to_string();
        // A note that is refused must not cost the file that is there.
        layout::preface(note)?;
        let file = File::create(path).map_err(|error| WireError::from(error).in_file(&name))?;
        Self::new(&name, file, note)
    }

    /// Starts a recording in any writer. `name` stands for it in errors.
    pub fn new(
        name: &str,
        mut out: impl Write + Send + 'static,
        note: &str,
    ) -> Result<Self, WireError> {
        let preface = layout::preface(note)?;
        out.write_all(&preface).map_err(|error| WireError::from(error).in_file(name))?;
        let index = Index { end: preface.len() as u64, ..Index::default() };
        Ok(Self {
            name: name.to_owned(),
            out: Some(Box::new(out)),
            encoder: Encoder::new(),
            index,
            since_keyframe: 0,
        })
    }

    /// Rounds positions to this many metres, as [`Encoder::with_precision`] does. Call it before the first capture.
    #[must_use]
    pub fn with_precision(mut self, metres: f64) -> Self {
        self.encoder = Encoder::with_precision(metres);
        self
    }

    /// Adds the stream's next capture. After a failed write, every later call fails too.
    pub fn write(&mut self, capture: &Capture) -> Result<(), WireError> {
        self.write_capture(capture).map_err(|error| error.in_file(&self.name))
    }

    /// Adds the index that makes opening quick. Dropping the recorder does the same, but cannot report an error.
    pub fn finish(mut self) -> Result<(), WireError> {
        self.write_index().map_err(|error| error.in_file(&self.name))
    }

    fn write_capture(&mut self, capture: &Capture) -> Result<(), WireError> {
        // Another stream has a clock of its own, which the index could not order.
        let stamp = capture.contents.stamp;
        if self
            .encoder
            .last()
            .is_some_and(|last| last.stream != stamp.stream || last.sequence >= stamp.sequence)
        {
            return Err(WireError::OutOfOrder);
        }
        append(&mut self.out, &mut self.index, self.encoder.encode(capture)?)?;
        self.since_keyframe = if capture.is_full() { 0 } else { self.since_keyframe + 1 };
        if self.since_keyframe == CAPTURES_PER_KEYFRAME {
            self.since_keyframe = 0;
            append(&mut self.out, &mut self.index, self.encoder.full()?)?;
        }
        Ok(())
    }

    fn write_index(&mut self) -> Result<(), WireError> {
        let mut out = self.out.take().ok_or_else(stopped)?;
        out.write_all(&self.index.to_bytes()?)?;
        Ok(out.flush()?)
    }
}

fn append(
    out: &mut Option<Box<dyn Write + Send>>,
    index: &mut Index,
    packet: &[u8],
) -> Result<(), WireError> {
    let mut writer = out.take().ok_or_else(stopped)?;
    writer.write_all(packet)?;
    *out = Some(writer);
    index.add(&Header::parse(packet)?);
    Ok(())
}

fn stopped() -> std::io::Error {
    std::io::Error::other("the recording stopped at an earlier failed write")
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.out.is_some()
            && let Err(error) = self.write_index()
        {
            tracing::warn!("{}: {error}", self.name);
        }
    }
}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Recorder").field("name", &self.name).finish_non_exhaustive()
    }
}
