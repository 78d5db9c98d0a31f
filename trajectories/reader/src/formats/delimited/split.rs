//! Splits a line into cells. Quoting follows RFC 4180, and a bracketed tuple is one cell even without quotes.

use std::ops::Range;

use crate::cell::Cell;
use crate::limits;

/// The separators that are tried, the likeliest first. A space stands for any run of spaces and tabs.
pub(super) const SEPARATORS: [u8; 5] = *b",;\t| ";

/// The cells of one line, as places in it. It is reused from line to line.
#[derive(Default)]
pub(super) struct Cells {
    ranges: Vec<Range<usize>>,
    /// The line's text, where doubled quotes had to be undone. Otherwise it is empty.
    unescaped: Vec<u8>,
    /// The last cell opens a quote that the line does not close.
    pub(super) in_quotes: bool,
}

impl Cells {
    #[inline]
    pub(super) fn split(&mut self, line: &[u8], separator: u8) {
        self.ranges.clear();
        self.unescaped.clear();
        self.in_quotes = false;
        let aligned = separator == b' ';
        let mut at = 0;
        while self.ranges.len() <= limits::COLUMNS {
            while line.get(at).is_some_and(|&byte| is_padding(byte, separator)) {
                at += 1;
            }
            let start = at;
            let mut quoted = None;
            match line.get(at) {
                None if aligned => break,
                Some(b'"') => quoted = Some(self.quoted(line, &mut at)),
                Some(b'(' | b'[') => at += closing_bracket(&line[at..]).unwrap_or(0),
                // A comment may follow the last cell.
                Some(b'#')
                    if aligned && !self.ranges.is_empty() && line.get(at + 1) == Some(&b' ') =>
                {
                    break;
                }
                _ => {}
            }
            while line.get(at).is_some_and(|&byte| !ends_cell(byte, separator)) {
                at += 1;
            }
            self.ranges.push(quoted.unwrap_or(start..at));
            if at == line.len() {
                break;
            }
            at += 1;
        }
    }

    /// Moves `at` past the quoted text that starts there, and returns where its contents are.
    fn quoted(&mut self, line: &[u8], at: &mut usize) -> Range<usize> {
        let start = *at + 1;
        let (mut end, mut doubled) = (start, false);
        loop {
            match memchr::memchr(b'"', &line[end..]) {
                Some(offset) if line.get(end + offset + 1) == Some(&b'"') => {
                    (end, doubled) = (end + offset + 2, true)
                }
                Some(offset) => break end += offset,
                None => break (end, self.in_quotes) = (line.len(), true),
            }
        }
        *at = (end + 1).min(line.len());
        if !doubled {
            return start..end;
        }
        if self.unescaped.is_empty() {
            self.unescaped.extend(line);
        }
        let (mut from, mut to) = (start, start);
        while from < end {
            self.unescaped[to] = line[from];
            (from, to) = (from + 1 + usize::from(line[from] == b'"'), to + 1);
        }
        start..to
    }

    pub(super) fn len(&self) -> usize {
        self.ranges.len()
    }

    /// A cell of the line that was last split. Past the last cell, it is empty.
    #[inline]
    pub(super) fn text<'a>(&'a self, line: &'a [u8], column: usize) -> &'a [u8] {
        let line = if self.unescaped.is_empty() { line } else { &self.unescaped };
        self.ranges.get(column).map_or(&[], |range| line[range.clone()].trim_ascii())
    }

    #[inline]
    pub(super) fn cell<'a>(&'a self, line: &'a [u8], column: usize) -> Cell<'a> {
        Cell::Text(self.text(line, column))
    }

    pub(super) fn texts<'a>(&'a self, line: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(move |column| self.text(line, column))
    }
}

/// Whether the byte is skipped before a cell.
#[inline]
pub(super) fn is_padding(byte: u8, separator: u8) -> bool {
    byte == b' ' || (byte == b'\t' && separator != b'\t')
}

#[inline]
pub(super) fn ends_cell(byte: u8, separator: u8) -> bool {
    byte == separator || (byte == b'\t' && separator == b' ')
}

/// Where the bracket that starts `text` is closed, if that is soon enough for a tuple or a unit.
fn closing_bracket(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    text.iter().take(200).position(|byte| {
        depth += i32::from(b"([".contains(byte)) - i32::from(b")]".contains(byte));
        depth == 0
    })
}

/// The text of a comment line, or `None` if the line is not one.
#[inline]
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
    match line.trim_ascii_start() {
        // A spreadsheet's error value may start a row of data.
        [b'#', b'N', b'/', b'A', ..] => None,
        [b'#' | b'%', text @ ..] | [b'/', b'/', text @ ..] | [b'"', b'#', text @ ..] => Some(text),
        _ => None,
    }
}
