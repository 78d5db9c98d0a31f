//! This module runs a program in a temporary folder with no display, and measures the pictures that
//! it writes.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::RgbaImage;
use serde_json::Value;

pub const THRONG: &str = env!("CARGO_BIN_EXE_throng");

pub struct WorkDir(tempfile::TempDir);

impl WorkDir {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env("XDG_RUNTIME_DIR", self.0.path());
        command
    }

    /// Runs the `throng` command with the arguments in `line`, which is split at spaces.
    pub fn throng(&self, line: &str) -> Output {
        self.command(THRONG).args(line.split_whitespace()).output().unwrap()
    }

    pub fn succeed(&self, line: &str) -> Output {
        let output = self.throng(line);
        assert!(output.status.success(), "{line}: {}", stderr_of(&output));
        output
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_slice(&self.succeed(line).stdout).unwrap()
    }

    /// Checks that a run ends with this status, and returns its error message.
    pub fn fail(&self, line: &str, status: i32) -> String {
        let output = self.throng(line);
        assert_eq!(output.status.code(), Some(status), "{line}: {}", stderr_of(&output));
        assert!(output.stdout.is_empty() && !stderr_of(&output).contains("panicked"));
        stderr_of(&output)
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.join(name)).unwrap().into_rgba8()
    }
}

pub fn stderr_of(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Returns the fraction of a picture's pixels whose red, green and blue pass `test`.
pub fn pixel_fraction(picture: &RgbaImage, test: impl Fn([i32; 3]) -> bool) -> f64 {
    let passing = picture
        .pixels()
        .filter(|pixel| test([pixel[0], pixel[1], pixel[2]].map(i32::from)))
        .count();
    passing as f64 / f64::from(picture.width() * picture.height())
}

pub fn is_red_cloth([red, green, blue]: [i32; 3]) -> bool {
    red > 90 && red > 2 * green && red > 2 * blue
}

pub fn is_blue_cloth([red, green, blue]: [i32; 3]) -> bool {
    blue > 90 && blue > 2 * red && blue > green + 40
}
