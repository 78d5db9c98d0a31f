//! Reads lines in batches on a second thread, which also splits the plain ones and parses their positions.
//! A line is plain if it is whole, has the table's width, and has no quote, bracket or comment.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::thread;

use super::dialect::Dialect;
use super::lines::{Line, Lines};
use super::split::comment;
use crate::build::rows::Rows;
use crate::cell::{Cell, DecimalMark};
use crate::error::Error;
use crate::layout::Position;
use crate::trajectories::Format;

/// A batch covers about this many bytes of the file, so that it stays in the processor's cache.
const BATCH_BYTES: u64 = 1 << 16;
const QUEUED_BATCHES: usize = 4;

/// How the plain lines of one table are split.
pub(super) struct Splitter {
    separator: u8,
    mark: DecimalMark,
    /// For each column, whether it holds a coordinate. Leaving the time to the other thread evens out
    /// their work.
    is_number: Vec<bool>,
}

#[derive(Default)]
pub(super) struct Batch {
    text: Vec<u8>,
    lines: Vec<StoredLine>,
    cells: Vec<StoredCell>,
}

struct StoredLine {
    text: Range<u32>,
    /// It is empty unless the line is plain.
    cells: Range<u32>,
    number: u64,
    is_open: bool,
}

/// A number, or the place of a text in its line.
pub(super) enum StoredCell {
    Text(Range<u32>),
    Number(f64),
}

impl StoredCell {
    #[inline]
    pub(super) fn get<'a>(&self, line: &'a [u8]) -> Cell<'a> {
        match self {
            Self::Text(range) => Cell::Text(part(line, range).trim_ascii()),
            Self::Number(number) => Cell::Number(*number),
        }
    }
}

impl Splitter {
    pub(super) fn new(dialect: &Dialect, Rows { layout, mark, .. }: &Rows) -> Self {
        // SUMO's twin columns are merged as text, and a pair is one cell that holds two numbers.
        let has_numbers =
            layout.format != Format::Sumo && !matches!(layout.position, Position::Pair(_));
        let is_number = |column| has_numbers && layout.position.columns().contains(&column);
        let width = if dialect.width < layout.names.len() { 0 } else { dialect.width };
        Self {
            separator: dialect.separator,
            mark: *mark,
            is_number: (0..width).map(is_number).collect(),
        }
    }

    /// Adds the cells of `line` to `cells`, and returns whether it is plain and holds a number.
    #[inline]
    fn split(&self, line: &[u8], cells: &mut Vec<StoredCell>) -> bool {
        let separator = self.separator;
        let aligned = separator == b' ';
        let ends_cell = |byte: u8| byte == separator || (aligned && byte == b'\t');
        let is_padding = |byte: u8| byte == b' ' || (byte == b'\t' && separator != b'\t');
        let (mut at, mut holds_number) = (0, false);
        for &is_number in &self.is_number {
            while line.get(at).is_some_and(|&byte| is_padding(byte)) {
                at += 1;
            }
            if let None | Some(b'"' | b'(' | b'[' | b'#') = line.get(at) {
                return false;
            }
            let start = at;
            let mut number = None;
            if is_number
                && self.mark != DecimalMark::Comma
                && let Ok((parsed, length)) = fast_float2::parse_partial(&line[at..])
            {
                (number, at) = (Some(parsed), at + length);
            }
            while line.get(at).is_some_and(|&byte| !ends_cell(byte)) {
                (number, at) = (None, at + 1);
            }
            if is_number && number.is_none() {
                number = Cell::Text(line[start..at].trim_ascii()).number(self.mark);
            }
            holds_number |= number.is_some();
            cells
                .push(number.map_or(StoredCell::Text(start as u32..at as u32), StoredCell::Number));
            at += 1;
        }
        holds_number && at > line.len()
    }
}

impl Batch {
    /// Each line with its cells, of which it has none unless it is plain.
    pub(super) fn lines(&self) -> impl Iterator<Item = (Line<'_>, &[StoredCell])> {
        self.lines.iter().map(|&StoredLine { ref text, ref cells, number, is_open }| {
            (Line { text: part(&self.text, text), number, is_open }, part(&self.cells, cells))
        })
    }

    /// Replaces the contents with the next lines, and returns whether more may follow.
    fn fill(&mut self, lines: &mut Lines, splitter: &Splitter) -> Result<bool, Error> {
        self.text.clear();
        self.lines.clear();
        self.cells.clear();
        let end = lines.bytes_read + BATCH_BYTES;
        while lines.bytes_read < end {
            let Some(Line { text, number, is_open }) = lines.next()? else { return Ok(false) };
            let (first_byte, first_cell) = (self.text.len(), self.cells.len());
            self.text.extend_from_slice(text);
            if is_open || comment(text).is_some() || !splitter.split(text, &mut self.cells) {
                self.cells.truncate(first_cell);
            }
            self.lines.push(StoredLine {
                text: first_byte as u32..self.text.len() as u32,
                cells: first_cell as u32..self.cells.len() as u32,
                number,
                is_open,
            });
        }
        Ok(true)
    }
}

/// Gives the rest of `lines` in order to `consume`, which says whether each batch held a sample.
pub(super) fn for_each(
    lines: &mut Lines,
    splitter: &Splitter,
    mut consume: impl FnMut(&Batch) -> Result<bool, Error>,
) -> Result<(), Error> {
    let found_data = lines.found_data.clone();
    thread::scope(|scope| {
        let (send_full, full) = mpsc::sync_channel(QUEUED_BATCHES);
        let (send_spent, spent) = mpsc::channel::<Batch>();
        let read = move || loop {
            let mut batch = spent.try_recv().unwrap_or_default();
            let result = batch.fill(lines, splitter);
            let has_more = matches!(result, Ok(true));
            if send_full.send(result.map(|_| batch)).is_err() || !has_more {
                break;
            }
        };
        thread::Builder::new().name("throng-read".into()).spawn_scoped(scope, read)?;
        for batch in full {
            let batch = batch?;
            if consume(&batch)? {
                found_data.store(true, Ordering::Relaxed);
            }
            // The reading thread takes no batch back once it has reached the end.
            send_spent.send(batch).ok();
        }
        Ok(())
    })
}

#[inline]
fn part<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

#[cfg(test)]
mod tests {
    use super::super::split::{Cells, SEPARATORS};
    use super::*;

    #[test]
    fn a_plain_line_has_the_cells_and_numbers_that_the_general_splitter_finds() {
        let words = [
            "", "7", "-1.5", "1,5", "1.250", " 2e3 ", "1e", "3 m", "inf", "0:01", "\"4\"", "(1,2)",
            "# a", "5\t", "a\"b", "−2", "-", "5.",
        ];
        let mut plain = 0;
        for separator in SEPARATORS {
            for mark in [DecimalMark::Unknown, DecimalMark::Point, DecimalMark::Comma] {
                let splitter = Splitter { separator, mark, is_number: vec![true, false, true] };
                for choice in 0..words.len().pow(3) {
                    let word = |place| words[choice / words.len().pow(place) % words.len()];
                    let line = [0, 1, 2].map(|place| word(place).as_bytes()).join(&separator);
                    let (mut stored, mut general) = (Vec::new(), Cells::default());
                    if !splitter.split(&line, &mut stored) {
                        continue;
                    }
                    plain += 1;
                    general.split(&line, separator);
                    assert_eq!((general.len(), general.in_quotes), (3, false), "{line:?}");
                    for (column, cell) in stored.iter().enumerate() {
                        let expected = general.cell(&line, column);
                        assert_eq!(cell.get(&line).time(mark), expected.time(mark), "{line:?}");
                        if let Cell::Text(text) = cell.get(&line) {
                            assert_eq!(text, general.text(&line, column), "{line:?}");
                        }
                    }
                }
            }
        }
        assert!(plain > 10_000, "only {plain} lines were plain");
    }
}
