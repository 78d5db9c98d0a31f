//! Reads a stream line by line through one buffer, with any of the three line endings.

use std::io::{ErrorKind, Read};

use crate::error::Error;
use crate::limits;
use crate::source::Source;

pub(super) struct Lines {
    pub(super) source: Source,
    buffer: Vec<u8>,
    /// The part of `buffer` that is read and not yet returned.
    start: usize,
    end: usize,
    number: u64,
    after_return: bool,
    pub(super) bytes_read: u64,
    bytes_without_data: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) text: &'a [u8],
    pub(super) number: u64,
    /// The line has no ending, so the file may have been cut within it.
    pub(super) is_open: bool,
}

impl Lines {
    pub(super) fn new(source: Source) -> Self {
        Self {
            source,
            buffer: vec![0; 1 << 16],
            start: 0,
            end: 0,
            number: 0,
            after_return: false,
            bytes_read: 0,
            bytes_without_data: 0,
        }
    }

    /// Starts the count of bytes without data anew, for a caller that counts the lines it is given.
    pub(super) fn restart_count(&mut self) {
        self.bytes_without_data = 0;
    }

    /// The next line that is not empty.
    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Line<'_>>, Error> {
        let mut searched = 0;
        loop {
            let start = self.start;
            let Some(found) =
                memchr::memchr2(b'\n', b'\r', &self.buffer[start + searched..self.end])
            else {
                searched = self.end - start;
                if self.refill()? {
                    continue;
                }
                self.start = self.end;
                let line =
                    Line { text: &self.buffer[..self.end], number: self.number + 1, is_open: true };
                return Ok((self.end > 0).then_some(line));
            };
            let end = start + std::mem::take(&mut searched) + found;
            let ends_a_pair = end == start && self.after_return && self.buffer[end] == b'\n';
            self.after_return = self.buffer[end] == b'\r';
            self.number += u64::from(!ends_a_pair);
            self.start = end + 1;
            if end > start {
                return Ok(Some(Line {
                    text: &self.buffer[start..end],
                    number: self.number,
                    is_open: false,
                }));
            }
        }
    }

    /// Moves what is left to the front and reads more. It returns false at the end of the stream.
    fn refill(&mut self) -> Result<bool, Error> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end >= limits::LINE_BYTES {
            return Err(Error::past_limit(
                limits::LINE_BYTES,
                &format!("bytes in line {}", self.number + 1),
            ));
        }
        limits::check_bytes_without_data(self.bytes_without_data)?;
        if self.end == self.buffer.len() {
            self.buffer.resize(2 * self.end, 0);
        }
        let count = loop {
            match self.source.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        self.end += count;
        self.bytes_read += count as u64;
        self.bytes_without_data += count as u64;
        Ok(count > 0)
    }
}
