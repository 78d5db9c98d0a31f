//! Times `throng-sim` beside other entity component systems, and prints one JSON line per case.
//!
//! | Argument | Times |
//! |---|---|
//! | none | Throng and its peers, each by its fastest variant; standard error lists them all |
//! | `storages` | Throng's storages against each other |
//! | `battle` | A tick of the headless battle at three sizes |
//!
//! A further argument keeps only the cases whose name contains it.

mod battle;
mod libraries;
mod runner;
mod workload;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let filter = arguments.get(1).map_or("", String::as_str);
    match arguments.first().map(String::as_str) {
        None | Some("peers") => runner::run(&libraries::all(), filter),
        Some("storages") => runner::run(&libraries::throng::storages(), filter),
        Some("battle") => battle::run(),
        Some(other) => {
            eprintln!("unknown suite {other:?}; choose peers, storages or battle");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
