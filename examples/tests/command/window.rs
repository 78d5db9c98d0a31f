//! These tests open the command's real window on a virtual X server, and drive it with xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::harness::{THRONG, WorkDir, is_blue_cloth, is_red_cloth, pixel_fraction};

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct VirtualDisplay {
    work_dir: WorkDir,
    name: String,
    _server: KillOnDrop,
}

impl VirtualDisplay {
    fn new() -> Self {
        let work_dir = WorkDir::new();
        let flags = [
            "-displayfd",
            "1",
            "-screen",
            "0",
            "800x500x24",
            "-nolisten",
            "tcp",
            "-noreset",
            "-fbdir",
            ".",
        ];
        let mut server = KillOnDrop(
            work_dir
                .command("Xvfb")
                .args(flags)
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is installed"),
        );
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { work_dir, name: format!(":{}", number.trim()), _server: server }
    }

    /// Starts the `throng` command, and returns its process and the id of its window.
    fn open(&self, line: &str) -> (KillOnDrop, String) {
        let program = KillOnDrop(
            self.work_dir
                .command(THRONG)
                .args(line.split(' '))
                .env("DISPLAY", &self.name)
                .spawn()
                .unwrap(),
        );
        let window = eventually("a window", || {
            Some(self.xdotool("search --onlyvisible --name ^Throng:")).filter(|id| !id.is_empty())
        });
        self.xdotool(&format!("windowfocus --sync {window}"));
        (program, window)
    }

    fn xdotool(&self, line: &str) -> String {
        let output = self
            .work_dir
            .command("xdotool")
            .args(line.split(' '))
            .env("DISPLAY", &self.name)
            .output()
            .expect("xdotool is installed");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn await_title(&self, window: &str, words: &str) {
        eventually(words, || {
            self.xdotool(&format!("getwindowname {window}")).contains(words).then_some(())
        });
    }

    /// Returns the screen. The server keeps it in an XWD file, which ends with the pixels as blue,
    /// green, red and a spare byte.
    fn screen(&self) -> RgbaImage {
        let file = std::fs::read(self.work_dir.join("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 800 * 500 * 4..]
            .chunks(4)
            .flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]);
        RgbaImage::from_raw(800, 500, pixels.collect()).unwrap()
    }

    /// Returns the screen once it has stopped changing.
    fn settled_screen(&self) -> RgbaImage {
        eventually("a still picture", || {
            let first = self.screen();
            std::thread::sleep(Duration::from_millis(1500));
            (self.screen() == first).then_some(first)
        })
    }
}

/// Polls until there is a result. The time limit only keeps a failure from hanging the run.
fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "{what} never came");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn lit_fraction(screen: &RgbaImage) -> f64 {
    pixel_fraction(screen, |color| color != [0; 3])
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_battle_takes_keys_a_click_a_drag_and_a_resize() {
    let display = VirtualDisplay::new();
    let (mut program, window) =
        display.open("battle --count 40 --size 400x250 --eye=9,6,7 --target=0,0,0");
    display.xdotool("key F1");
    eventually("both armies", || {
        Some(display.screen()).filter(|screen| {
            pixel_fraction(screen, is_red_cloth) > 0.0005
                && pixel_fraction(screen, is_blue_cloth) > 0.0005
        })
    });
    display.xdotool("key space");
    display.await_title(&window, "paused");
    let paused = display.settled_screen();
    assert!((lit_fraction(&paused) - 0.25).abs() < 0.01, "the window is a quarter of the screen");

    let is_cloth =
        |x: u32, y: u32| is_blue_cloth([0, 1, 2].map(|lane| paused[(x, y)][lane].into()));
    let (x, y, _) = paused
        .enumerate_pixels()
        .find(|&(x, y, _)| x < 399 && is_cloth(x, y) && is_cloth(x + 1, y) && is_cloth(x, y + 1))
        .unwrap();
    display.xdotool(&format!("mousemove {x} {y} sleep 0.2 click 1"));
    display.await_title(&window, "entity");

    let selected = display.settled_screen();
    display
        .xdotool("mousemove 100 100 mousedown 1 sleep 0.2 mousemove 200 110 sleep 0.2 mouseup 1");
    eventually("a turned camera", || {
        Some(display.screen()).filter(|screen| {
            screen.pixels().zip(selected.pixels()).filter(|(a, b)| a != b).count() > 20_000
        })
    });

    display.xdotool(&format!("windowsize {window} 1 1 sleep 0.5 windowsize {window} 800 375"));
    eventually("a picture of the new size", || {
        ((lit_fraction(&display.screen()) - 0.75).abs() < 0.01).then_some(())
    });
    display.xdotool("key Escape");
    assert!(eventually("the end", || program.0.try_wait().unwrap()).success());
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_viewer_steps_through_clips_and_plays_them() {
    let display = VirtualDisplay::new();
    let (_program, window) = display.open("view --size 320x240");
    display.await_title(&window, "rest pose");
    display.xdotool("key F1 key n");
    display.await_title(&window, "0: Idle");
    display.xdotool("key n");
    display.await_title(&window, "1: Walk");
    let mut pictures: Vec<RgbaImage> = Vec::new();
    eventually("motion", || {
        pictures.push(display.screen());
        pictures.dedup();
        (pictures.len() > 5).then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn trajectories_take_steps_a_click_and_the_timeline() {
    let display = VirtualDisplay::new();
    std::fs::write(display.work_dir.join("walk.csv"), crate::show::WALK).unwrap();
    let line = "show walk.csv --rate 2 --at 2.5 --size 640x400 --color team --center 500004,22,1";
    let (mut program, window) = display.open(line);
    display.await_title(&window, "2.50 s, paused");
    display.xdotool("mousemove 320 200 sleep 0.5 click 1");
    display.await_title(&window, "selected b7");
    display.xdotool("key --delay 0 period period period");
    display.await_title(&window, "4.00 s, paused");
    display.xdotool("key F1 sleep 0.5 key --delay 0 comma comma sleep 0.5 key F1");
    display.await_title(&window, "3.00 s, paused");
    display.xdotool("key f");
    display.await_title(&window, "following b7");
    display.xdotool("mousemove 400 15 sleep 0.5 mousedown 1 sleep 0.5 mousemove 20 15");
    display.await_title(&window, "0.00 s, paused");
    display.xdotool("mouseup 1 sleep 0.5 mousemove 453 15 sleep 0.5 click 1");
    display.await_title(&window, "Throng: 3.");
    display.xdotool("mousemove 600 300 sleep 0.5 key space");
    display.await_title(&window, "5.00 s, paused");
    display.xdotool("key Escape");
    assert!(eventually("the end", || program.0.try_wait().unwrap()).success());
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_dragged_box_shows_in_its_exact_colour_and_selects_what_is_in_it() {
    let display = VirtualDisplay::new();
    let program = std::path::Path::new(THRONG).with_file_name("examples").join("hud");
    let mut command = display.work_dir.command(program);
    let _program = KillOnDrop(command.env("DISPLAY", &display.name).spawn().unwrap());
    let yellow = |screen: &RgbaImage| pixel_fraction(screen, |color| color == [0xff, 0xe1, 0x4d]);
    let before =
        eventually("a picture", || Some(display.screen()).filter(|it| lit_fraction(it) > 0.9));
    assert_eq!(yellow(&before), 0.0);

    display.xdotool("mousemove 200 150 mousedown 1 mousemove 300 200 mousemove 450 400");
    let has_box = |screen: &RgbaImage| screen[(449, 390)].0 == [0xff, 0xe1, 0x4d, 255];
    eventually("the box", || Some(display.screen()).filter(has_box));
    display.xdotool("mouseup 1");
    let after = eventually("the rings", || {
        Some(display.screen()).filter(|screen| !has_box(screen) && yellow(screen) > 0.0005)
    });
    let crop = |screen: &RgbaImage, [x, y, width, height]: [u32; 4]| {
        image::imageops::crop_imm(screen, x, y, width, height).to_image()
    };
    let (score, legend) = ([300, 16, 200, 32], [17, 200, 14, 100]);
    assert_ne!(crop(&before, score), crop(&after, score));
    assert_eq!(crop(&before, legend), crop(&after, legend));
}
