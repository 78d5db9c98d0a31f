//! One value of a row, and the ways in which people write numbers and times.

use std::borrow::Cow;

/// A value from a file or a table. Empty text is a missing value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell<'a> {
    Text(&'a [u8]),
    Number(f64),
    Integer(i64),
}

/// The decimal mark that a file is seen to use. The other mark can then group thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum DecimalMark {
    #[default]
    Unknown,
    Point,
    Comma,
}

impl Cell<'_> {
    pub(crate) const EMPTY: Cell<'static> = Cell::Text(b"");

    pub(crate) fn is_missing(self) -> bool {
        const MARKS: [&str; 9] = ["-", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none"];
        match self {
            Self::Text(text) => {
                text.is_empty()
                    || MARKS.iter().any(|mark| text.eq_ignore_ascii_case(mark.as_bytes()))
            }
            Self::Number(number) => number.is_nan(),
            Self::Integer(_) => false,
        }
    }

    /// The value as a number, which may be infinite or NaN.
    #[inline(always)]
    pub(crate) fn number(self, mark: DecimalMark) -> Option<f64> {
        match self {
            Self::Text(text) if mark == DecimalMark::Comma => local_number(text, mark),
            Self::Text(text) => fast_float2::parse(text).ok().or_else(|| local_number(text, mark)),
            Self::Number(number) => Some(number),
            Self::Integer(integer) => Some(integer as f64),
        }
    }

    /// The value as a number, as `[d:]h:m:s`, or as an ISO 8601 date and time, which counts seconds from 1970.
    #[inline(always)]
    pub(crate) fn time(self, mark: DecimalMark) -> Option<f64> {
        self.number(mark).or_else(|| {
            let Self::Text(text) = self else { return None };
            let text = std::str::from_utf8(text).ok()?;
            clock_time(text).or_else(|| date_time(text))
        })
    }

    /// The first two numbers of `(x, y)`, `[x y]`, `POINT (x y)` or `(np.float64(x), np.float64(y))`.
    pub(crate) fn pair(self) -> Option<(f64, f64)> {
        let Self::Text(text) = self else { return None };
        if !matches!(text.last(), Some(b')' | b']')) {
            return None;
        }
        // In `(1,5; 2,5)` and `(1,5, 2,5)`, only a comma that a space follows parts two numbers.
        let spaced = text.iter().any(|byte| b" ;".contains(byte));
        let words = text.split(|&byte| b"()[]; ".contains(&byte) || (byte == b',' && !spaced));
        let mut numbers = words.filter_map(|word| {
            Cell::Text(word.strip_suffix(b",").unwrap_or(word)).number(DecimalMark::Unknown)
        });
        numbers.next().zip(numbers.next())
    }
}

impl DecimalMark {
    /// The mark that some cells of a file use.
    pub(crate) fn seen_in<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Self {
        let (mut points, mut commas) = ([0; 2], [0; 2]);
        for cell in cells.filter(|cell| local_number(cell, Self::Unknown).is_some()) {
            let Some(&mark) = cell.iter().rfind(|byte| b".,".contains(byte)) else { continue };
            let votes = if mark == b'.' { &mut points } else { &mut commas };
            votes[usize::from(groups_thousands(cell, mark))] += 1;
        }
        // A mark that cannot be grouping thousands counts first.
        match points.cmp(&commas) {
            std::cmp::Ordering::Greater => Self::Point,
            std::cmp::Ordering::Less => Self::Comma,
            std::cmp::Ordering::Equal => Self::Unknown,
        }
    }
}

fn groups_thousands(number: &[u8], mark: u8) -> bool {
    let mut groups = number.strip_prefix(b"-").unwrap_or(number).split(|&byte| byte == mark);
    let digits = |group: &[u8]| group.iter().all(u8::is_ascii_digit);
    groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && first[0] != b'0' && digits(first))
        && groups.all(|group| group.len() == 3 && digits(group))
}

/// Reads a number with a decimal comma, grouped thousands or a typographic minus.
fn local_number(text: &[u8], mark: DecimalMark) -> Option<f64> {
    let (mut plain, mut length) = ([0; 64], 0);
    let last_mark = text.iter().rposition(|byte| b".,".contains(byte));
    let decimal = last_mark.filter(|&at| {
        let is_the_other =
            mark == if text[at] == b'.' { DecimalMark::Comma } else { DecimalMark::Point };
        let repeats = text[..at].contains(&text[at]);
        !((is_the_other || repeats) && groups_thousands(text, text[at]))
    });
    let text = std::str::from_utf8(text).ok()?;
    for (at, letter) in text.char_indices() {
        let byte = match letter {
            '.' | ',' if Some(at) == decimal => b'.',
            '.' | ',' | '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}' => {
                let digits =
                    text[at + letter.len_utf8()..].bytes().take_while(u8::is_ascii_digit).count();
                if digits == 3 && length > 0 && decimal.is_none_or(|decimal| at < decimal) {
                    continue;
                }
                return None;
            }
            '−' => b'-',
            '0'..='9' | '+' | '-' | 'e' | 'E' => letter as u8,
            _ => return None,
        };
        *plain.get_mut(length)? = byte;
        length += 1;
    }
    fast_float2::parse(&plain[..length]).ok()
}

fn clock_time(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    // pandas writes a duration as `0 days 00:00:01.5`.
    let (days, text) = text.split_once(" days ").unwrap_or(("0", text));
    let mut parts = text.rsplit(':');
    let mut seconds = days.parse::<f64>().ok()? * 86_400.0;
    for (unit, part) in [1.0, 60.0, 3_600.0, 86_400.0].into_iter().zip(&mut parts) {
        seconds += unit
            * local_number(part.as_bytes(), DecimalMark::Unknown).filter(|part| *part >= 0.0)?;
    }
    parts.next().is_none().then_some(sign * seconds)
}

fn date_time(text: &str) -> Option<f64> {
    let (date, time) = text.split_once(['T', ' '])?;
    let mut parts = date.split(['-', '/']).map(|part| part.parse::<u16>().ok().map(i64::from));
    let (year, month, day) = (parts.next()??, parts.next()??, parts.next()??);
    if year < 1000 || !(1..=12).contains(&month) || !(1..=31).contains(&day) {
        return None;
    }
    let time = time.trim_end_matches(['Z', 'z']);
    let (time, zone) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
    let zone: i64 = if zone.is_empty() {
        0
    } else {
        format!("{:0<5}", zone.replace(':', "")).parse::<i16>().ok()?.into()
    };
    let scale = if time.matches(':').count() == 1 { 60.0 } else { 1.0 };
    // Counting years from March puts the leap day last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days =
        365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
    Some(
        (days * 86_400 - zone / 100 * 3_600 - zone % 100 * 60) as f64
            + clock_time(time.trim())? * scale,
    )
}

/// Bytes as UTF-8, or as Latin-1 where they are not that.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(bytes)
        .map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), Cow::Borrowed)
}

/// Text that is safe to print, with a space for each control character.
pub(crate) fn printable(bytes: &[u8]) -> String {
    decode(bytes).replace(char::is_control, " ")
}
