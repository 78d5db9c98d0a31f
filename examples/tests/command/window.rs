//! The real window, on a virtual X server, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::run::{Folder, THRONG, is_blue_cloth, is_red_cloth, share};

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct Desk {
    folder: Folder,
    display: String,
    _server: Process,
}

impl Desk {
    fn new() -> Self {
        let folder = Folder::new();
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
        let mut server = Process(
            folder
                .command("Xvfb")
                .args(flags)
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is installed"),
        );
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { folder, display: format!(":{}", number.trim()), _server: server }
    }

    /// Gives the process and its window's id.
    fn open(&self, line: &str) -> (Process, String) {
        let program = Process(
            self.folder
                .command(THRONG)
                .args(line.split(' '))
                .env("DISPLAY", &self.display)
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
            .folder
            .command("xdotool")
            .args(line.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool is installed");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn await_title(&self, window: &str, words: &str) {
        eventually(words, || {
            self.xdotool(&format!("getwindowname {window}")).contains(words).then_some(())
        });
    }

    /// The server keeps its screen in an XWD file, which ends with the pixels as blue, green, red and a spare byte.
    fn screen(&self) -> RgbaImage {
        let file = std::fs::read(self.folder.join("Xvfb_screen0")).unwrap();
        let pixels = file[file.len() - 800 * 500 * 4..]
            .chunks(4)
            .flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]);
        RgbaImage::from_raw(800, 500, pixels.collect()).unwrap()
    }

    /// The screen once it has stopped changing.
    fn settled_screen(&self) -> RgbaImage {
        eventually("a still picture", || {
            let first = self.screen();
            std::thread::sleep(Duration::from_millis(1500));
            (self.screen() == first).then_some(first)
        })
    }
}

/// The time limit only keeps a failure from hanging the run.
fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(120), "{what} never came");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn lit(screen: &RgbaImage) -> f64 {
    share(screen, |color| color != [0; 3])
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_battle_takes_keys_a_click_a_drag_and_a_resize() {
    let desk = Desk::new();
    let (mut program, window) =
        desk.open("battle --count 40 --size 400x250 --eye=9,6,7 --target=0,0,0");
    desk.xdotool("key F1");
    eventually("both armies", || {
        Some(desk.screen()).filter(|screen| {
            share(screen, is_red_cloth) > 0.0005 && share(screen, is_blue_cloth) > 0.0005
        })
    });
    desk.xdotool("key space");
    desk.await_title(&window, "paused");
    let paused = desk.settled_screen();
    assert!((lit(&paused) - 0.25).abs() < 0.01, "the window is a quarter of the screen");

    let is_cloth =
        |x: u32, y: u32| is_blue_cloth([0, 1, 2].map(|lane| paused[(x, y)][lane].into()));
    let (x, y, _) = paused
        .enumerate_pixels()
        .find(|&(x, y, _)| x < 399 && is_cloth(x, y) && is_cloth(x + 1, y) && is_cloth(x, y + 1))
        .unwrap();
    desk.xdotool(&format!("mousemove {x} {y} sleep 0.2 click 1"));
    desk.await_title(&window, "entity");

    let selected = desk.settled_screen();
    desk.xdotool("mousemove 100 100 mousedown 1 sleep 0.2 mousemove 200 110 sleep 0.2 mouseup 1");
    eventually("a turned camera", || {
        Some(desk.screen()).filter(|screen| {
            screen.pixels().zip(selected.pixels()).filter(|(a, b)| a != b).count() > 20_000
        })
    });

    desk.xdotool(&format!("windowsize {window} 1 1 sleep 0.5 windowsize {window} 800 375"));
    eventually("a picture of the new size", || {
        ((lit(&desk.screen()) - 0.75).abs() < 0.01).then_some(())
    });
    desk.xdotool("key Escape");
    assert!(eventually("the end", || program.0.try_wait().unwrap()).success());
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_viewer_steps_through_clips_and_plays_them() {
    let desk = Desk::new();
    let (_program, window) = desk.open("view --size 320x240");
    desk.await_title(&window, "rest pose");
    desk.xdotool("key F1 key n");
    desk.await_title(&window, "0: Idle");
    desk.xdotool("key n");
    desk.await_title(&window, "1: Walk");
    let mut pictures: Vec<RgbaImage> = Vec::new();
    eventually("motion", || {
        pictures.push(desk.screen());
        pictures.dedup();
        (pictures.len() > 5).then_some(())
    });
}
