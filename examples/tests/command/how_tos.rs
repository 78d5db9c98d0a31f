//! With no display, each how-to program draws one picture. Only Linux can be told that it has none.
#![cfg(target_os = "linux")]

use std::path::Path;

use crate::run::{Folder, THRONG, errors};

fn draws_something(name: &str) {
    let program = Path::new(THRONG).with_file_name("examples").join(name);
    assert!(program.exists(), "build the how-to programs first, with `cargo build --examples`");
    let folder = Folder::new();
    let output = folder.command(program).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", errors(&output));
    // Sky and ground are smooth from left to right, and characters are not.
    let picture = folder.picture(&format!("{name}.png"));
    let edges = picture
        .as_raw()
        .windows(8)
        .step_by(4)
        .filter(|pair| pair[1].abs_diff(pair[5]) > 24)
        .count();
    assert!(edges > 500, "{name} drew only {edges} pixels of edges");
}

macro_rules! how_tos {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            draws_something(stringify!($name));
        }
    )*};
}

how_tos!(animations crowd delayed_death hecs_world level node_component own_device platformer server_and_viewer sim_thread);
