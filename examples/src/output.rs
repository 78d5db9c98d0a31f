//! Writes text safely to a terminal or a pipe.

use std::io::{self, Write};

/// Prints a line of results. Unlike `println!`, it does not panic when the reader has gone.
pub fn line(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Prints a line to standard error. Unlike `eprintln!`, it carries on when the reader has gone.
pub fn message(text: impl std::fmt::Display) {
    writeln!(io::stderr(), "{text}").ok();
}

/// Returns whether the reader of standard output stopped early, as `head` does.
pub fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Escapes control characters, which a terminal would obey.
pub fn escape_controls(text: &str) -> String {
    text.chars()
        .map(|letter| {
            if letter.is_control() {
                letter.escape_default().to_string()
            } else {
                letter.to_string()
            }
        })
        .collect()
}
