//! Reads lines in batches, so that several threads can split the plain ones and parse their numbers.
//! A plain line is whole, holds a number, and ends with the table's last cell, which is not empty. None
//! of its cells starts with a quote, a bracket or a comment. Other lines go to the general splitter.

use std::ops::Range;
use std::sync::{Mutex, mpsc};
use std::thread;

use super::dialect::Dialect;
use super::lines::{Line, Lines};
use super::split::{comment, ends_cell, is_padding};
use crate::build::rows::Rows;
use crate::cell::{Cell, DecimalMark};
use crate::error::Error;
use crate::layout::Position;
use crate::limits;
use crate::trajectories::Format;

/// A batch covers about this many bytes of the file, so that it stays in the processor's cache.
const BATCH_BYTES: u64 = 1 << 18;
/// One thread at a time adds rows, so more threads than this would only wait.
const MOST_THREADS: usize = 4;

/// How the plain lines of one table are split.
pub(super) struct Splitter {
    separator: u8,
    mark: DecimalMark,
    /// For each column, whether it holds the time or a coordinate.
    is_number: Vec<bool>,
}

#[derive(Default)]
pub(super) struct Batch {
    /// How much more of the file was read to fill it.
    file_bytes: u64,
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
        let has_plain_lines = layout.format != Format::Sumo
            && !matches!(layout.position, Position::Pair(_))
            && dialect.width >= layout.names.len();
        let width = if has_plain_lines { dialect.width } else { 0 };
        let is_number =
            |column| column == layout.clock || layout.position.columns().contains(&column);
        Self {
            separator: dialect.separator,
            mark: *mark,
            is_number: (0..width).map(is_number).collect(),
        }
    }

    /// Adds the cells of `line` to `cells`, and returns whether it is plain and holds a number.
    #[inline]
    fn split(&self, line: &[u8], cells: &mut Vec<StoredCell>) -> bool {
        let (mut at, mut holds_number) = (0, false);
        for &is_number in &self.is_number {
            while line.get(at).is_some_and(|&byte| is_padding(byte, self.separator)) {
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
            while line.get(at).is_some_and(|&byte| !ends_cell(byte, self.separator)) {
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
    fn fill(&mut self, lines: &mut Lines) -> Result<bool, Error> {
        self.text.clear();
        self.lines.clear();
        self.cells.clear();
        self.file_bytes = 0;
        let first_byte = lines.bytes_read;
        while self.file_bytes < BATCH_BYTES {
            lines.restart_count();
            let Some(Line { text, number, is_open }) = lines.next()? else { return Ok(false) };
            let start = self.text.len() as u32;
            self.text.extend_from_slice(text);
            let text = start..self.text.len() as u32;
            self.lines.push(StoredLine { text, cells: 0..0, number, is_open });
            self.file_bytes = lines.bytes_read - first_byte;
        }
        Ok(true)
    }

    fn split(&mut self, splitter: &Splitter) {
        for line in &mut self.lines {
            let (text, start) = (part(&self.text, &line.text), self.cells.len());
            if !line.is_open && comment(text).is_none() && splitter.split(text, &mut self.cells) {
                line.cells = start as u32..self.cells.len() as u32;
            } else {
                self.cells.truncate(start);
            }
        }
    }
}

/// Gives the rest of `lines` in order to `consume`, which says whether each batch held a sample.
///
/// Each thread fills a batch and splits it. The closure passes from thread to thread in the order of
/// the batches, and only its holder adds rows. A thread that fails drops it, which stops the others.
pub(super) fn for_each(
    lines: &mut Lines,
    splitter: &Splitter,
    mut consume: impl FnMut(&Batch) -> Result<bool, Error> + Send,
) -> Result<(), Error> {
    let mut without_data = 0;
    let consume = move |batch: &Batch| {
        without_data = if consume(batch)? { 0 } else { without_data + batch.file_bytes };
        limits::check_bytes_without_data(without_data)
    };
    let (first, turn) = mpsc::sync_channel(1);
    first.send(consume).ok();
    // This holds the channel for the next batch, or none once the lines have ended.
    let input = Mutex::new((lines, Some(turn)));
    let work = || {
        let mut batch = Batch::default();
        while let Ok(mut input) = input.lock()
            && let Some(turn) = input.1.take()
        {
            let filled = batch.fill(input.0);
            let (next, next_turn) = mpsc::sync_channel(1);
            input.1 = matches!(filled, Ok(true)).then_some(next_turn);
            drop(input);

            batch.split(splitter);
            let Ok(mut consume) = turn.recv() else { break };
            consume(&batch)?;
            filled?;
            next.send(consume).ok();
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others = Vec::from_iter((1..threads).filter_map(spawn));
        others.into_iter().fold(work(), |result, other| {
            result.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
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
