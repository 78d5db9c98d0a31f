//! Recordings: a stream of captures in a file, with full ones to seek to. `docs/formats.md` gives the layout.

pub(crate) mod death_log;
mod layout;
pub(crate) mod recorder;
pub(crate) mod replay;
