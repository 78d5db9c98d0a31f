//! Lets cargo link the extension without maturin. macOS must be told that Python's symbols come later.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    pyo3_build_config::add_extension_module_link_args();
}
