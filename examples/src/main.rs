//! The `throng` command runs a battle, replays one, shows trajectories, views a model and runs a
//! benchmark. It uses the public API only.

// These macros panic when their reader has gone, so all text goes through `output`.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod battle;
mod bench;
mod bone_maps;
mod error;
mod flags;
mod inspect;
mod lighting;
mod log;
mod models;
mod offscreen;
mod output;
mod overwrite;
mod replay;
mod show;
mod timings;
mod view;
mod viewer;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Shows a headless simulation as a crowd of animated characters.
///
/// With no command, it runs the battle.
#[derive(Parser)]
#[command(name = "throng", version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    battle: battle::flags::Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Two armies, in a window or for a number of ticks
    Battle(battle::flags::Flags),
    /// Plays a recording of a battle
    Replay(replay::Flags),
    /// A trajectory file as walking people, in a window, as a still or as a film
    Show(Box<show::flags::Flags>),
    /// One model, in a window to try its clips, or as a still
    View(view::Flags),
    /// Lists a model's clips, bones, parts, size and warnings, with no GPU
    Inspect(inspect::Flags),
    /// Times a crowd that runs in circles
    Bench(bench::Flags),
}

fn main() -> ExitCode {
    log::start();
    let line = CommandLine::parse();
    let result = match line.command.unwrap_or(Command::Battle(line.battle)) {
        Command::Battle(flags) => battle::run(&flags),
        Command::Replay(flags) => replay::run(&flags),
        Command::Show(flags) => show::run(&flags),
        Command::View(flags) => view::run(&flags),
        Command::Inspect(flags) => inspect::run(&flags),
        Command::Bench(flags) => bench::run(&flags),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&*error) => ExitCode::SUCCESS,
        Err(error) => {
            output::message(format_args!("error: {}", output::escape_controls(&error.to_string())));
            ExitCode::FAILURE
        }
    }
}
