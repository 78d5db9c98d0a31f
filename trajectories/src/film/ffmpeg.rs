//! Encodes a video by piping raw pictures to the ffmpeg program.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempPath;
use throng::Picture;

/// These are the encoders in order of preference, with their options. Some builds lack the first two.
const CODECS: [(&str, &[&str]); 3] =
    [("libx264", &["-crf", "17"]), ("libopenh264", &["-b:v", "12M"]), ("mpeg4", &["-q:v", "2"])];
/// Players need even sides and subsampled colour, and assume BT.709.
const FILTERS: &str =
    "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709,format=yuv420p";
const COLOR_TAGS: [&str; 6] =
    ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"];

/// Returns ffmpeg's name for the container that a path's extension asks for.
pub(super) fn container_of(path: &Path) -> Result<&'static str, String> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "mp4" => Ok("mp4"),
        "mov" => Ok("mov"),
        "mkv" => Ok("matroska"),
        _ => {
            Err("a film's name must end in .mp4, .mov or .mkv, or be a folder for PNGs".to_owned())
        }
    }
}

#[derive(Debug)]
pub(super) struct Ffmpeg {
    program: PathBuf,
    codec: (&'static str, &'static [&'static str]),
}

impl Ffmpeg {
    /// Asks ffmpeg for its encoders. Returns `None` if no program was given and the `PATH` has none.
    pub fn find(given: Option<&Path>) -> Result<Option<Self>, String> {
        let program = given.unwrap_or(Path::new("ffmpeg")).to_owned();
        let mut command = Command::new(&program);
        let listing = match command.args(["-hide_banner", "-encoders"]).output() {
            Ok(output) => String::from_utf8_lossy(&output.stdout).into_owned(),
            Err(error) if error.kind() == ErrorKind::NotFound && given.is_none() => {
                return Ok(None);
            }
            Err(error) => return Err(format!("cannot run {}: {error}", program.display())),
        };
        let listed = |name: &str| listing.split_whitespace().any(|word| word == name);
        let codec = CODECS.into_iter().find(|(name, _)| listed(name)).ok_or_else(|| {
            format!(
                "{} has no H.264 or MPEG-4 encoder. Install another ffmpeg, or give a folder for PNGs",
                program.display()
            )
        })?;
        Ok(Some(Self { program, codec }))
    }
}

#[derive(Debug)]
pub(super) struct Encoder {
    ffmpeg: Ffmpeg,
    container: &'static str,
    fps: f64,
    /// It starts with the first picture, which gives the size. It must be dropped before `partial`.
    process: Option<Process>,
    /// ffmpeg writes here, beside the film's own name.
    partial: TempPath,
    /// ffmpeg's messages go to a file, since a pipe that nobody reads would block it.
    log: File,
}

#[derive(Debug)]
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Encoder {
    pub fn new(
        ffmpeg: Ffmpeg,
        path: &Path,
        container: &'static str,
        fps: f64,
    ) -> Result<Self, String> {
        let files = || {
            let path = std::path::absolute(path)?;
            let folder = path.parent().unwrap_or(&path);
            // A file made in the usual way gets the usual permissions, not a temporary file's.
            let mut names = tempfile::Builder::new();
            names.prefix("throng-").suffix(".part");
            let partial = names.make_in(folder, |path| File::create_new(path))?.into_temp_path();
            Ok::<_, std::io::Error>((partial, tempfile::tempfile_in(folder)?))
        };
        let (partial, log) = files().map_err(|error| match error.kind() {
            ErrorKind::NotFound => "its folder does not exist".to_owned(),
            kind => kind.to_string(),
        })?;
        Ok(Self { ffmpeg, container, fps, process: None, partial, log })
    }

    pub fn add(&mut self, picture: &Picture) -> Result<(), String> {
        if self.process.is_none() {
            let started = self.start(picture.size());
            self.process = Some(started.map_err(|error| format!("cannot run ffmpeg: {error}"))?);
        }
        let input = self.process.as_mut().and_then(|process| process.0.stdin.as_mut());
        match input.map(|input| input.write_all(picture.rgba())) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and(Err("ffmpeg stopped before the last frame".to_owned())),
        }
    }

    pub fn finish(mut self, path: &Path) -> Result<(), String> {
        self.wait()?;
        self.partial.persist(path).map_err(|error| error.error.to_string())
    }

    fn start(&self, [width, height]: [u32; 2]) -> std::io::Result<Process> {
        // With this protocol named, no path can be taken for an option or an address.
        let mut output = OsString::from("file:");
        output.push(&self.partial);
        let mut command = Command::new(&self.ffmpeg.program);
        command
            .args(["-hide_banner", "-loglevel", "error", "-y"])
            .args(["-f", "rawvideo", "-pixel_format", "rgba"])
            .args(["-video_size", &format!("{width}x{height}")])
            .args(["-framerate", &self.fps.to_string(), "-i", "pipe:0"])
            .args(["-vf", FILTERS, "-c:v", self.ffmpeg.codec.0])
            .args(self.ffmpeg.codec.1)
            .args(COLOR_TAGS);
        if self.container != "matroska" {
            command.args(["-movflags", "+faststart"]);
        }
        command.args(["-f", self.container]).arg(output);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(self.log.try_clone()?);
        command.spawn().map(Process)
    }

    /// Closes ffmpeg's input and waits for it to end. If it failed, the error holds its messages.
    fn wait(&mut self) -> Result<(), String> {
        let process = self.process.as_mut().ok_or("a film needs at least one frame")?;
        let status = process.0.wait().map_err(|error| error.to_string())?;
        if status.success() {
            return Ok(());
        }
        let mut messages = Vec::new();
        self.log.rewind().and_then(|()| (&self.log).take(1000).read_to_end(&mut messages)).ok();
        let messages = String::from_utf8_lossy(&messages);
        Err(format!(
            "ffmpeg failed ({status}): {}",
            messages.lines().collect::<Vec<_>>().join("; ")
        ))
    }
}
