//! Opens a file as a stream of UTF-8, undoing gzip, a byte-order mark and UTF-16, and tells what it holds.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::error::Error;

const HEAD_BYTES: u64 = 4096;

/// What the first bytes of a file show it to be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    Sqlite,
    Xml,
    Json,
    Wkt,
    Text,
}

pub(crate) struct Source {
    pub(crate) content: Content,
    stream: Box<dyn Read + Send>,
    /// The gzip stream ended early. What came before that is still good.
    pub(crate) cut_short: bool,
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let mut source =
            Self { content: Content::Text, stream: Box::new(File::open(path)?), cut_short: false };
        let mut head = source.peek()?;
        let gzipped = head.starts_with(&[0x1f, 0x8b]);
        if gzipped {
            source.stream = Box::new(MultiGzDecoder::new(source.stream));
            head = source.peek()?;
        }
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = head[..] {
            let bytes = BufReader::new(source.stream);
            source.stream =
                Box::new(Utf16 { bytes, big_endian: head[0] == 0xfe, decoded: Cursor::default() });
            head = source.peek()?;
        }
        if head.starts_with("\u{feff}".as_bytes()) {
            source.read_exact(&mut [0; 3])?;
            head.drain(..3);
        }
        source.content = content_of(&head, gzipped)?;
        Ok(source)
    }

    fn peek(&mut self) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let rest = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        self.stream = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stream.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.cut_short = true;
                Ok(0)
            }
            result => result,
        }
    }
}

fn content_of(head: &[u8], gzipped: bool) -> Result<Content, Error> {
    let refuse = |cause: &str| Err(Error::new(cause));
    let text = head.trim_ascii_start();
    let starts_with = |word: &str| {
        text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
    };
    if head.starts_with(b"SQLite format 3\0") {
        if gzipped {
            refuse("This is a gzipped database. Unpack it with gunzip first.")
        } else {
            Ok(Content::Sqlite)
        }
    } else if head.starts_with(b"\x89HDF\r\n") {
        refuse(
            "This is an HDF5 file, which PedPy reads. Load it in Python with \
             `pedpy.load_trajectory_from_ped_data_archive_hdf5`, and pass the result to `throng_crowd.render` \
             from the package throng-crowd.",
        )
    } else if head.starts_with(b"PAR1") {
        refuse(
            "This is a Parquet file. Save it as CSV, or load it with pandas and pass that to `throng_crowd.render`.",
        )
    } else if head.starts_with(b"PK\x03\x04") {
        refuse("This is a zip archive or a spreadsheet. Unpack it, or save it as CSV.")
    } else if head.is_empty() {
        refuse("The file is empty.")
    } else if head.iter().take(512).filter(|&&byte| byte == 0).count() > 1 {
        refuse("This is a binary file of no known format. Save the data as CSV.")
    } else if starts_with("<") {
        Ok(Content::Xml)
    } else if starts_with("{") {
        Ok(Content::Json)
    } else if [
        "POLYGON",
        "MULTIPOLYGON",
        "GEOMETRYCOLLECTION",
        "LINESTRING",
        "MULTILINESTRING",
        "SRID=",
    ]
    .into_iter()
    .any(|word| starts_with(word) && text.iter().take(40).any(|&byte| byte == b'('))
    {
        Ok(Content::Wkt)
    } else {
        Ok(Content::Text)
    }
}

/// Turns UTF-16, which spreadsheets and PowerShell write, into UTF-8.
struct Utf16 {
    bytes: BufReader<Box<dyn Read + Send>>,
    big_endian: bool,
    decoded: Cursor<Vec<u8>>,
}

impl Read for Utf16 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.fill_buf()?.is_empty() {
            let mut units = Vec::new();
            // The two halves of a surrogate pair are decoded together.
            while units.len() < 4096
                || (units.len() == 4096 && (0xd800..0xdc00).contains(&units[4095]))
            {
                let mut pair = [0; 2];
                match self.bytes.read_exact(&mut pair) {
                    Err(error) if error.kind() == ErrorKind::UnexpectedEof => break,
                    result => result?,
                }
                units.push(if self.big_endian {
                    u16::from_be_bytes(pair)
                } else {
                    u16::from_le_bytes(pair)
                });
            }
            self.decoded = Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
        self.decoded.read(buffer)
    }
}
