//! This module turns captures into packets and recordings in memory, and opens those recordings.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};

use throng::{Capture, Encoder, Recorder, Replay, WireError};

pub fn encode(captures: &[Capture]) -> Vec<Vec<u8>> {
    let mut encoder = Encoder::new();
    captures.iter().map(|capture| encoder.encode(capture).unwrap().to_vec()).collect()
}

/// This is a file in memory, which reports a full disk once its capacity is used up.
#[derive(Clone)]
pub struct MemoryFile {
    written: Arc<Mutex<Vec<u8>>>,
    capacity: usize,
}

impl MemoryFile {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { written: Arc::default(), capacity }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.written.lock().unwrap().clone()
    }
}

impl Write for MemoryFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = self.written.lock().unwrap();
        match bytes.len().min(self.capacity - written.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            fits => written.write(&bytes[..fits]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn record(captures: &[Capture]) -> Vec<u8> {
    let file = MemoryFile::with_capacity(usize::MAX);
    let mut recorder = Recorder::new("test.rec", file.clone(), "a note").unwrap();
    captures.iter().for_each(|capture| recorder.write(capture).unwrap());
    recorder.finish().unwrap();
    file.bytes()
}

pub fn open(bytes: &[u8]) -> Result<Replay, WireError> {
    Replay::new("test.rec", Cursor::new(bytes.to_vec()))
}
