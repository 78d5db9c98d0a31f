//! Demultiplexing packets by stream. Each recent stream has a decoder of its own, so that a late
//! packet of one does not cost another its baseline. Which of them is shown is for the inbox to say.

use super::decode::Decoder;
use super::{WireError, packet};
use crate::capture::Capture;

const MAX_STREAMS: usize = 3;
/// A stream's decoder is dropped once this many packets have come from others and none from it.
const MAX_IDLE_PACKETS: u64 = 1024;

#[derive(Debug)]
struct Stream {
    number: u64,
    decoder: Decoder,
    /// The count of all packets when its last one came.
    heard_at: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Demultiplexer {
    /// The stream that was heard from last is at the end.
    streams: Vec<Stream>,
    packets: u64,
    /// How many texts of names all the streams have added.
    texts: usize,
}

impl Demultiplexer {
    /// Passes on the captures that a packet completes. It returns whether the packet was of use, or
    /// only repeated its stream's newest capture.
    pub fn receive(
        &mut self,
        bytes: &[u8],
        mut deliver: impl FnMut(Capture),
    ) -> Result<bool, WireError> {
        let stamp = packet::Header::parse(bytes)?.stamp;
        let known = self.streams.iter().position(|stream| stream.number == stamp.stream);
        let was_away = known.is_some_and(|index| index + 1 < self.streams.len());
        let mut fresh = None;
        let decoder = match known {
            Some(index) => &mut self.streams[index].decoder,
            None => fresh.insert(Decoder::default()),
        };
        let is_repeat = decoder.stamp().is_some_and(|last| last.sequence == stamp.sequence);
        let mut is_used = is_repeat;
        decoder.texts = self.texts;
        let decoded = decoder.receive(bytes, |capture| {
            is_used = true;
            deliver(capture);
        });
        self.texts = decoder.texts;
        decoded?;
        // A sender that has not ticked while it was unwatched comes back with the same capture, in full.
        if is_repeat && stamp.full && was_away {
            deliver(decoder.reset_capture());
        }

        self.packets += 1;
        let decoder = known.map(|index| self.streams.remove(index).decoder).or(fresh);
        self.streams.retain(|stream| self.packets - stream.heard_at < MAX_IDLE_PACKETS);
        if self.streams.len() == MAX_STREAMS {
            self.streams.remove(0);
        }
        let (number, heard_at) = (stamp.stream, self.packets);
        self.streams.extend(decoder.map(|decoder| Stream { number, decoder, heard_at }));
        Ok(is_used)
    }

    /// Whether packets of the stream that was heard from last wait for one that has not come.
    pub fn has_gap(&self) -> bool {
        self.streams.last().is_some_and(|stream| stream.decoder.has_gap())
    }
}
