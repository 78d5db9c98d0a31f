//! This program runs a server and a viewer over loopback TCP. They are two threads here so that one
//! command runs both. The server's half builds with `throng = { default-features = false }`, which
//! has no graphics.

use std::error::Error;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use throng::glam::Vec3;
use throng::{
    Animator, App, Attachment, Bridge, Capturer, Color, Encoder, Exit, FixedStep, Model, Prefab,
    secs,
};
use throng_battle::{Battle, RATE, Velocity};

fn serve(listener: &TcpListener) -> Result<(), Box<dyn Error>> {
    let mut battle = Battle::new(300, 1);
    let mut capturer = Capturer::new();
    capturer.bind("speed", |velocity: &Velocity| velocity.0.length());
    let mut encoder = Encoder::new();
    let mut viewers: Vec<TcpStream> = Vec::new();
    let (mut clock, mut last) = (FixedStep::new(RATE), Instant::now());
    listener.set_nonblocking(true)?;
    loop {
        let now = Instant::now();
        for _ in 0..clock.advance(now - std::mem::replace(&mut last, now)) {
            battle.tick();
            let bytes = encoder.encode(&capturer.capture(&mut battle.world))?;
            viewers.retain_mut(|viewer| viewer.write_all(bytes).is_ok());
        }
        while let Ok((mut viewer, _)) = listener.accept() {
            viewer.set_nonblocking(false)?;
            viewer.set_nodelay(true)?;
            // A viewer that stops reading is dropped before it can hold up the simulation for long.
            viewer.set_write_timeout(Some(Duration::from_millis(100)))?;
            // A late joiner starts from a full capture.
            if viewer.write_all(encoder.full()?).is_ok() {
                viewers.push(viewer);
            }
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn view(server: TcpStream) -> Result<(), Box<dyn Error>> {
    let animator = Animator::blend("speed", [(0.0, "Idle"), (1.5, "Walk"), (4.0, "Run")])
        .match_speed()
        .on_cue("attack", "Attack")
        .on_cue("shoot", "Shoot");
    let fighter = Prefab::new(Model::soldier())
        .animator(animator)
        .tint_parts(["cloth"])
        .exit(Exit::play("Death").hold(secs(2)).fade(secs(1)));
    let swordsman = fighter.clone().attach(Attachment::new(Model::sword(), "hand.r"));
    let archer = fighter.attach(Attachment::new(Model::bow(), "hand.l"));

    let mut bridge = Bridge::new();
    for (team, color) in [("red", Color::hex(0xc9302c)), ("blue", Color::hex(0x2f62d0))] {
        bridge.prefab(format!("{team} soldier"), swordsman.clone().tint(color))?;
        bridge.prefab(format!("{team} archer"), archer.clone().tint(color))?;
    }
    bridge.prefab("hero", swordsman)?;
    bridge.prefab("arrow", Model::arrow())?;
    bridge.prefab("loot", Prefab::empty())?;
    bridge.scene_mut().spawn_look(Model::ground(500.0, Color::hex(0x6f8f4a)), Vec3::ZERO)?;
    // The delay leaves room for captures that come unevenly.
    bridge.set_delay(secs(0.1));

    let inbox = bridge.inbox();
    std::thread::spawn(move || {
        inbox.read_from(server).inspect_err(|error| eprintln!("viewer: {error}"))
    });
    App::new(bridge)
        .high_quality()
        .camera([18.0, 8.0, 12.0], Vec3::ZERO)
        .run_or_screenshot("server_and_viewer.png", secs(3))?;
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        serve(&listener).unwrap_or_else(|error| eprintln!("server: {error}"))
    });
    std::thread::sleep(Duration::from_millis(500));
    view(TcpStream::connect(address)?)
}
