//! Sends the library's warnings to standard error.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub fn start() {
    // A model keeps its warnings, and each command shows those itself.
    let ours = Targets::new()
        .with_target("throng", Level::WARN)
        .with_target("throng_presentation::model", Level::ERROR);
    tracing_subscriber::fmt::layer()
        .without_time()
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(std::io::stderr)
        .with_filter(ours)
        .with_subscriber(tracing_subscriber::registry())
        .init();
}
