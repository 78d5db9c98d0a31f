//! Times `throng-sim` beside other entity component systems, and prints one JSON line per case.
//!
//! | Argument | Times |
//! |---|---|
//! | none | Throng and its peers, each by its fastest way; standard error lists every way |
//! | `storages` | Throng's storages against each other |
//! | `battle` | A tick of the headless battle at three sizes |
//!
//! A further argument keeps only the cases whose name contains it.

mod battle;
mod contenders;
mod race;
mod workload;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let filter = arguments.get(1).map_or("", String::as_str);
    match arguments.first().map(String::as_str) {
        None | Some("peers") => race::run(&contenders::all(), filter),
        Some("storages") => race::run(&contenders::storages(), filter),
        Some("battle") => battle::run(),
        Some(other) => {
            eprintln!("unknown suite {other:?}; choose peers, storages or battle");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
