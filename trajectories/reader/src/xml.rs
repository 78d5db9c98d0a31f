//! Walks an XML file's tags as a stream, within the limits. No entity that a file declares is ever expanded.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use quick_xml::errors::Error as XmlError;
use quick_xml::events::{BytesStart, Event};

use crate::error::{Error, excerpt};
use crate::limits;
use crate::source::Source;

/// A part of a document.
pub(crate) enum Part<'a> {
    /// An opening tag, and how many elements it lies within.
    Tag(&'a BytesStart<'a>, usize),
    Comment(&'a [u8]),
}

/// Calls `visit` with each part. It returns whether the part held data, and this returns whether the file was whole.
pub(crate) fn walk(
    source: Source,
    mut visit: impl FnMut(Part) -> Result<bool, Error>,
) -> Result<bool, Error> {
    let mut reader =
        quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, source).take(0));
    let (mut buffer, mut depth, mut last_data) = (Vec::new(), 0, 0);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(limits::LINE_BYTES as u64);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(Error::past_limit(limits::LINE_BYTES, "bytes in one tag or text"));
        }
        let held_data = match event {
            Ok(Event::Start(_)) if depth == limits::NESTING => {
                return Err(Error::past_limit(limits::NESTING, "levels of elements"));
            }
            Ok(Event::Start(tag)) => {
                depth += 1;
                visit(Part::Tag(&tag, depth - 1))?
            }
            Ok(Event::Empty(tag)) => visit(Part::Tag(&tag, depth))?,
            Ok(Event::Comment(text)) => visit(Part::Comment(&text))?,
            Ok(Event::End(_)) => {
                depth = depth.saturating_sub(1);
                false
            }
            Ok(Event::DocType(text)) if memchr::memmem::find(&text, b"<!ENTITY").is_some() => {
                return Err(Error::new(
                    "The XML declares entities, which are never expanded. Remove its DOCTYPE.",
                ));
            }
            Ok(Event::Eof) => return Ok(depth == 0),
            Ok(_) => false,
            Err(XmlError::Io(error)) => {
                return Err(std::io::Error::new(error.kind(), error.to_string()).into());
            }
            Err(XmlError::Syntax(_)) if reader.get_mut().fill_buf()?.is_empty() => {
                return Ok(false);
            }
            Err(error) => {
                let (at, error) = (reader.error_position(), excerpt(&error.to_string()));
                return Err(Error::new(format!(
                    "The XML is damaged at byte {at}: {error}. Write the file again."
                )));
            }
        };
        if held_data {
            last_data = reader.buffer_position();
        }
        limits::check_bytes_without_data(reader.buffer_position() - last_data)?;
    }
}

/// A tag's attributes, up to the first malformed one. Only XML's own escapes, such as `&amp;`, are undone.
pub(crate) fn attributes<'a>(
    tag: &'a BytesStart,
) -> impl Iterator<Item = (&'a [u8], Cow<'a, [u8]>)> {
    let mut attributes = tag.attributes();
    attributes.with_checks(false);
    attributes.map_while(Result::ok).map(|attribute| {
        let escaped = attribute
            .value
            .contains(&b'&')
            .then(|| std::str::from_utf8(&attribute.value).ok())
            .flatten();
        let plain = escaped.and_then(|text| {
            Some(quick_xml::escape::unescape(text).ok()?.into_owned().into_bytes())
        });
        (attribute.key.into_inner(), plain.map_or(attribute.value, Cow::Owned))
    })
}

/// One attribute's text.
pub(crate) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let (_, value) = attributes(tag).find(|(key, _)| *key == name.as_bytes())?;
    Some(String::from_utf8_lossy(&value).into_owned())
}
