//! Defines the result of anything in the command that can fail.

/// Any error will do, since `main` only prints its message.
pub type CommandResult<T = ()> = Result<T, Box<dyn std::error::Error>>;
