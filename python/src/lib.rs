//! The module `throng_crowd._native`, which gives the Python package `throng-trajectories`.
//!
//! The package turns whatever the user has into plain arrays first, and `_native.pyi` gives the types.
//! Arrays are copied here, so that long work can release the GIL while other threads change them.

mod error;
mod interrupt;
mod live;
mod output;
mod player;
mod style;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::error::GpuError;
    #[pymodule_export]
    use crate::live::Live;
    #[pymodule_export]
    use crate::output::encode_png;
    #[pymodule_export]
    use crate::player::Player;
    #[pymodule_export]
    use crate::style::Style;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
