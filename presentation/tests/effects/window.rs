//! These tests check the real window. A process gets only one event loop, so each test runs itself
//! again in a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use throng_presentation::glam::Vec3;
use throng_presentation::winit::dpi::PhysicalSize;
use throng_presentation::winit::event::WindowEvent;
use throng_presentation::{
    Canvas, Emitter, Frame, Host, Overlay, Scene, Window, WindowError, winit,
};

const CHILD_PROCESS_VARIABLE: &str = "THRONG_TEST_CHILD_PROCESS";

/// Returns whether the test passes in a new process that has only this display.
fn passes_with(display: Option<&str>, test: &str) -> bool {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--include-ignored"]).env(CHILD_PROCESS_VARIABLE, "1");
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        command.env_remove(name);
    }
    let output = command.envs(display.map(|display| ("DISPLAY", display))).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    println!("{report}");
    report.contains("1 passed")
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Step {
    #[default]
    Opening,
    Resizing,
    Hidden,
    Shown,
    LostInFrame,
    LostInOverlay,
    Done,
}

/// This host goes through each [`Step`] in turn. It moves on once a step has had its effect for
/// three frames.
#[derive(Default)]
struct ScriptedHost {
    scene: Scene,
    step: Step,
    frames: u32,
    settled: u32,
    drawn_size: [u32; 2],
    replacements: u32,
    closings: u32,
    saw_resize: bool,
    destroys_device: bool,
}

impl Host for ScriptedHost {
    fn frame(&mut self, frame: &mut Frame<'_>) {
        self.frames += 1;
        assert!(self.frames < 2000, "stuck at {:?}", self.step);
        self.scene.advance_to(self.scene.time() + frame.elapsed().as_secs_f64());
        let drawn = std::mem::take(&mut self.drawn_size);
        let is_working = frame.is_drawn() && drawn == frame.size() && frame.stats().draw_calls > 0;
        self.settled += u32::from(match self.step {
            Step::Opening | Step::Shown => is_working,
            Step::Resizing => is_working && drawn == [123, 77] && self.saw_resize,
            Step::Hidden => !frame.is_drawn() && drawn == [0; 2],
            Step::LostInFrame => is_working && self.replacements == 1,
            Step::LostInOverlay => is_working && self.replacements == 2,
            Step::Done => panic!("called after quitting"),
        });
        if self.settled < 3 {
            return;
        }
        self.settled = 0;
        self.step = match self.step {
            Step::Opening => {
                let _ = frame.window().request_inner_size(PhysicalSize::new(123, 77));
                Step::Resizing
            }
            Step::Resizing => {
                frame.window().set_visible(false);
                Step::Hidden
            }
            Step::Hidden => {
                frame.window().set_visible(true);
                Step::Shown
            }
            Step::Shown => {
                frame.gpu().device().destroy();
                Step::LostInFrame
            }
            Step::LostInFrame => {
                self.destroys_device = true;
                Step::LostInOverlay
            }
            Step::LostInOverlay | Step::Done => {
                frame.quit();
                Step::Done
            }
        };
    }

    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn overlay(&mut self) -> Option<&mut dyn Overlay> {
        Some(self)
    }

    fn window_closed(&mut self) {
        self.closings += 1;
    }
}

impl Overlay for ScriptedHost {
    fn event(&mut self, _: &winit::window::Window, event: &WindowEvent) -> bool {
        self.saw_resize |= *event == WindowEvent::Resized(PhysicalSize::new(123, 77));
        false
    }

    fn draw(&mut self, canvas: &Canvas<'_>) {
        self.drawn_size = canvas.size;
        if std::mem::take(&mut self.destroys_device) {
            canvas.device.destroy();
        }
    }

    fn device_replaced(&mut self) {
        self.replacements += 1;
    }
}

#[test]
fn no_display_is_an_error_that_can_be_told_from_others() {
    if std::env::var_os(CHILD_PROCESS_VARIABLE).is_none() {
        return assert!(passes_with(
            None,
            "window::no_display_is_an_error_that_can_be_told_from_others"
        ));
    }
    let mut host = ScriptedHost::default();
    let error = Window::new("none").run(&mut host).unwrap_err();
    assert!(matches!(error, WindowError::NoDisplay { .. }), "{error}");
    assert!(!error.to_string().contains(".rs"), "{error}");
    assert_eq!((host.frames, host.closings), (0, 0));
}

#[test]
#[ignore = "needs Xvfb"]
fn the_window_survives_resizing_hiding_and_lost_devices() {
    if std::env::var_os(CHILD_PROCESS_VARIABLE).is_none() {
        let mut server = Command::new("Xvfb")
            .args([
                "-displayfd",
                "1",
                "-screen",
                "0",
                "640x480x24",
                "-nolisten",
                "tcp",
                "-terminate",
            ])
            .stdout(Stdio::piped())
            .spawn()
            .expect("install Xvfb");
        let mut number = String::new();
        let is_up = BufReader::new(server.stdout.take().unwrap())
            .read_line(&mut number)
            .is_ok_and(|bytes| bytes > 0);
        let test = "window::the_window_survives_resizing_hiding_and_lost_devices";
        let passed = is_up && passes_with(Some(&format!(":{}", number.trim())), test);
        server.kill().and_then(|()| server.wait()).unwrap();
        return assert!(passed);
    }
    let mut host = ScriptedHost::default();
    let torch = host.scene.spawn(Vec3::Y);
    host.scene.add(torch, Emitter::torch());
    Window::new("scripted").size(320, 200).run(&mut host).unwrap();
    assert_eq!((host.step, host.replacements, host.closings), (Step::Done, 2, 1));
}
