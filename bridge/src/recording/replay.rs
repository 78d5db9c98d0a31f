//! Playing a recording into a bridge.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use super::death_log::{DeathLog, Stretch};
use super::layout;
use super::layout::Index;
use crate::capture::stamp::TIME_TOLERANCE;
use crate::present::Bridge;
use crate::present::playback::PlaybackId;
use crate::wire::decode::Decoder;
use crate::wire::packet::Header;
use crate::wire::{WireError, packet};

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// Plays a [`Recorder`](crate::Recorder)'s file into a bridge that has the same prefabs. It
/// presents for you, and reads only the part that it shows.
///
/// The bridge may have a live source too, as for a kill-cam, which can go on sending meanwhile. It
/// comes back when you present the bridge yourself again, or advance its [`Simulation`](crate::Simulation).
#[doc(alias = "playback")]
pub struct Replay {
    name: String,
    file: Box<dyn Source>,
    note: String,
    warning: Option<String>,
    index: Index,
    decoder: Decoder,
    packet: Vec<u8>,
    /// The offset of the next capture, once it has started.
    next: Option<u64>,
    /// The run of captures that `next` continues.
    playback: Option<PlaybackId>,
    /// The time that is shown, in seconds since the first capture.
    position: f64,
    speed: f64,
    paused: bool,
    shows_bodies: bool,
    /// These are the deaths that the last seek needed, by the index of the full capture before them.
    stretches: BTreeMap<usize, Stretch>,
}

impl Replay {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, WireError> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| WireError::from(error).in_file(&name))?;
        Self::new(&name, file)
    }

    /// Opens a recording in any reader. `name` stands for it in errors.
    pub fn new(name: &str, file: impl Read + Seek + Send + 'static) -> Result<Self, WireError> {
        Self::read(name, Box::new(file)).map_err(|error| error.in_file(name))
    }

    fn read(name: &str, mut file: Box<dyn Source>) -> Result<Self, WireError> {
        let note = layout::read_preface(&mut file)?;
        let (start, size) = (file.stream_position()?, file.seek(SeekFrom::End(0))?);
        let finished = Index::read(&mut file, size)?;
        let truncated = finished.is_none();
        let index = finished.map_or_else(|| Index::scan(&mut file, start, size), Ok)?;
        let &(first, _) = index
            .keyframes
            .first()
            .ok_or(WireError::Damaged("the recording holds no whole capture"))?;
        let warning = truncated.then(|| format!("{name} was cut short or damaged; it plays up to its last whole capture, at {:.2} s", index.last - first));
        warning.iter().for_each(|warning| tracing::warn!("{warning}"));
        let (name, decoder) = (name.to_owned(), Decoder::default());
        Ok(Self {
            name,
            file,
            note,
            warning,
            index,
            decoder,
            packet: Vec::new(),
            next: None,
            playback: None,
            position: 0.0,
            speed: 1.0,
            paused: false,
            shows_bodies: false,
            stretches: BTreeMap::new(),
        })
    }

    /// Makes a [`seek`](Self::seek) show the bodies that would lie there, each at its own stage of its
    /// exit. The bodies of a live source then come back with that source too.
    ///
    /// A seek reads back as far as the bridge's exits last. For one that holds bodies until they are
    /// replaced, that is until its cap is full, which may be the start. Nearby seeks reuse what it read.
    #[must_use]
    #[doc(alias = "corpses")]
    pub fn with_bodies(self) -> Self {
        Self { shows_bodies: true, ..self }
    }

    /// The note that it was recorded with.
    pub fn note(&self) -> &str {
        &self.note
    }

    /// Says so if the recording was cut short.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Seconds from its first capture to its last.
    pub fn seconds(&self) -> f64 {
        self.index.last - self.start_seconds()
    }

    /// The stamp of its first capture. Add a position to it for the time on the simulation's own clock.
    pub fn start_seconds(&self) -> f64 {
        self.index.keyframes[0].0
    }

    /// Seconds from its first capture to what is shown.
    pub fn position(&self) -> f64 {
        self.position
    }

    /// Recorded seconds in a real second.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed. To go backwards, seek.
    ///
    /// # Panics
    /// If the speed is negative or not finite.
    pub fn set_speed(&mut self, speed: f64) {
        assert!(speed.is_finite() && speed >= 0.0, "a replay cannot run at speed {speed}");
        self.speed = speed;
    }

    /// Whether [`advance`](Self::advance) holds still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or restarts it.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Plays on by `elapsed` of real time, and presents. At the end it holds.
    pub fn advance(&mut self, bridge: &mut Bridge, elapsed: Duration) -> Result<(), WireError> {
        let step = if self.paused { 0.0 } else { elapsed.as_secs_f64() * self.speed };
        self.play_to(bridge, self.position + step)
    }

    /// Plays on to a position, paused or not, with every cue and exit on the way, within the bound
    /// of the bridge's [`Inbox`](crate::Inbox). An earlier position is a seek.
    pub fn play_to(&mut self, bridge: &mut Bridge, position: f64) -> Result<(), WireError> {
        let position = if position.is_nan() { self.position } else { self.clamp(position) };
        if !bridge.is_playing(self.playback) {
            self.next = None;
        }
        // With no next capture, nothing has been shown, a seek has failed, or the bridge has shown something else since.
        if position < self.position || (self.next.is_none() && self.position > 0.0) {
            return self.seek(bridge, position);
        }
        if self.next.is_none() {
            self.next = Some(self.index.keyframes[0].1);
            self.decoder.rewind();
            self.playback = Some(bridge.begin_playback(self.playback, self.shows_bodies));
        }
        self.position = position;
        self.send_and_present(bridge).map_err(|error| error.in_file(&self.name))
    }

    /// Shows the living as they were at a position, with none of the cues, exits or bodies from
    /// before it. The picture is the same each time, and the cost does not grow with the recording.
    /// [`with_bodies`](Self::with_bodies) adds the bodies.
    pub fn seek(&mut self, bridge: &mut Bridge, position: f64) -> Result<(), WireError> {
        let position = self.clamp(position);
        let time = self.start_seconds() + position;
        if let Err(error) = self.read_deaths(bridge, time).and_then(|()| self.skip_to(time)) {
            self.next = None;
            return Err(error.in_file(&self.name));
        }
        self.playback = Some(bridge.begin_playback(self.playback, self.shows_bodies));
        if self.shows_bodies {
            let deaths = self.stretches.values().flat_map(|stretch| &stretch.deaths);
            bridge.return_bodies_of(deaths.filter(|death| death.time <= time + TIME_TOLERANCE));
        }
        bridge.receive_playback(self.decoder.reset_capture());
        self.position = position;
        self.send_and_present(bridge).map_err(|error| error.in_file(&self.name))
    }

    fn clamp(&self, position: f64) -> f64 {
        position.max(0.0).min(self.seconds())
    }

    /// Returns the index of the last full capture up to a time, or else of the first.
    fn keyframe_before(&self, time: f64) -> usize {
        let is_before = |keyframe: &(f64, u64)| keyframe.0 <= time + TIME_TOLERANCE;
        self.index.keyframes.partition_point(is_before).saturating_sub(1)
    }

    /// Leaves in `stretches` just those whose dead may still show as bodies at `time`.
    fn read_deaths(&mut self, bridge: &Bridge, time: f64) -> Result<(), WireError> {
        if !self.shows_bodies {
            return Ok(());
        }
        let (mut known, last) = (std::mem::take(&mut self.stretches), self.keyframe_before(time));
        let mut horizon = bridge.body_horizon(time);
        for keyframe in (0..=last).rev() {
            let stretch =
                known.remove(&keyframe).map_or_else(|| self.read_stretch(keyframe), Ok)?;
            if keyframe < last && stretch.ends_in_reset {
                break;
            }
            stretch.deaths.iter().for_each(|death| horizon.add(death));
            self.stretches.insert(keyframe, stretch);
            if horizon.is_reached(self.index.keyframes[keyframe].0) {
                break;
            }
        }
        Ok(())
    }

    /// Reads the deaths after a full capture, up to and with the next.
    fn read_stretch(&mut self, keyframe: usize) -> Result<Stretch, WireError> {
        let end = self.index.keyframes.get(keyframe + 1).map_or(u64::MAX, |next| next.1);
        let mut log = DeathLog::default();
        self.next = Some(self.index.keyframes[keyframe].1);
        self.decoder.rewind();
        while self.next.is_some_and(|next| next <= end)
            && let Some(after) = self.read_packet()?
        {
            self.decoder.receive(&self.packet, |capture| log.add(capture))?;
            self.step_past(after)?;
        }
        Ok(log.stretch)
    }

    fn skip_to(&mut self, time: f64) -> Result<(), WireError> {
        let keyframe = self.keyframe_before(time);
        self.next = Some(self.index.keyframes[keyframe].1);
        self.decoder.rewind();
        while let Some(after) = self.read_packet()? {
            if self.decoder.stamp().is_some()
                && Header::parse(&self.packet)?.stamp.time > time + TIME_TOLERANCE
            {
                break;
            }
            self.decoder.apply(&self.packet)?;
            self.step_past(after)?;
        }
        Ok(())
    }

    /// Sends the bridge every capture up to the first one after the position, and presents.
    fn send_and_present(&mut self, bridge: &mut Bridge) -> Result<(), WireError> {
        let time = self.start_seconds() + self.position;
        while self.decoder.stamp().is_none_or(|stamp| stamp.time <= time + TIME_TOLERANCE) {
            let Some(after) = self.read_packet()? else { break };
            self.decoder.receive(&self.packet, |capture| bridge.receive_playback(capture))?;
            self.step_past(after)?;
        }
        bridge.present_playback(time);
        Ok(())
    }

    /// Reads the next capture's bytes, and gives the offset after them.
    fn read_packet(&mut self) -> Result<Option<u64>, WireError> {
        let Some(at) = self.next.filter(|&at| at < self.index.end) else { return Ok(None) };
        self.file.seek(SeekFrom::Start(at))?;
        if !packet::read(&mut self.file, &mut self.packet)? {
            return Err(WireError::Damaged("the recording has become shorter since it was opened"));
        }
        Ok(Some(at + self.packet.len() as u64))
    }

    fn step_past(&mut self, after: u64) -> Result<(), WireError> {
        if self.decoder.has_gap() {
            return Err(WireError::Damaged("a capture is missing from the recording"));
        }
        self.next = Some(after);
        Ok(())
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Replay")
            .field("name", &self.name)
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}
