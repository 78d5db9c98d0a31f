//! Simulates a hall that empties through one door, and writes `evacuation.csv` and `evacuation.wkt`.
//! It stands for any program in any language: `throng show` needs only these two text files.
//!
//! ```sh
//! throng show evacuation.csv --geometry evacuation.wkt --color speed
//! ```
//!
//! People move by the collision-free speed model of Tordeux, Chraibi and Seyfried (2016).

use std::fmt::Write;

use throng::glam::{Vec2, vec2};

/// The hall's corners in metres, with a passage that leads east into a yard.
const OUTLINE: [Vec2; 12] = [
    vec2(0.0, 0.0),
    vec2(11.0, 0.0),
    vec2(11.0, 3.2),
    vec2(12.5, 3.2),
    vec2(12.5, 1.0),
    vec2(18.0, 1.0),
    vec2(18.0, 7.0),
    vec2(12.5, 7.0),
    vec2(12.5, 4.8),
    vec2(11.0, 4.8),
    vec2(11.0, 8.0),
    vec2(0.0, 8.0),
];
const PILLAR: [Vec2; 4] = [vec2(5.9, 4.0), vec2(6.7, 4.4), vec2(7.5, 4.0), vec2(6.7, 3.6)];
/// People are this many metres wide, and keep this many seconds behind the one ahead.
const DIAMETER: f32 = 0.42;
const TIME_GAP: f32 = 0.7;
const STEP: f32 = 0.02;

struct Person {
    id: u32,
    at: Vec2,
    free_speed: f32,
    height: f32,
    /// This is the y at which the person leaves the yard.
    exit: f32,
}

/// Returns a number from 0 to 1 that looks random.
fn noise(id: u32, salt: u32) -> f32 {
    let seed = (id * 8 + salt + 1).wrapping_mul(0x9e37_79b9);
    ((seed ^ seed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
}

fn sides(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn velocity(person: &Person, crowd: &[Person], step: u32) -> Vec2 {
    let goal = match person.at.x {
        ..11.0 => vec2(11.4, person.at.y.clamp(3.7, 4.3)),
        ..12.5 => person.at + Vec2::X,
        _ => vec2(18.0, person.exit),
    };
    let others =
        || crowd.iter().filter(|other| other.id != person.id).map(|other| other.at - person.at);
    let repulsion = |to: Vec2, gap: f32| -3.0 * ((gap - to.length()) / 0.08).exp() * to.normalize();
    let walls = sides(&OUTLINE).chain(sides(&PILLAR)).map(|(from, to)| {
        let share = (person.at - from).dot(to - from) / from.distance_squared(to);
        repulsion(from.lerp(to, share.clamp(0.0, 1.0)) - person.at, 0.5 * DIAMETER)
    });
    let push: Vec2 = others().map(|to| repulsion(to, DIAMETER)).chain(walls).sum();
    // A little wavering breaks the ties that would block the door for good.
    let waver = 0.25 * (0.05 * step as f32 + 7.0 * noise(person.id, 5)).sin() * Vec2::Y;
    let way = ((goal - person.at).normalize() + push + waver).normalize();
    let ahead = others().filter(|to| to.dot(way) > 0.0 && to.perp_dot(way).abs() < DIAMETER);
    let room = ahead.map(Vec2::length).fold(f32::MAX, f32::min);
    way * ((room - DIAMETER) / TIME_GAP).clamp(0.0, person.free_speed)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let place = |id: u32| Person {
        id,
        at: 0.72 * vec2((id / 10) as f32, (id % 10) as f32)
            + 0.6
            + 0.25 * vec2(noise(id, 0), noise(id, 1)),
        free_speed: 0.7 + 0.8 * noise(id, 2),
        height: 1.58 + 0.32 * noise(id, 3),
        exit: 2.0 + 4.0 * noise(id, 4),
    };
    let mut crowd: Vec<Person> = (0..70).map(place).collect();
    let mut csv = String::from("id,time,x,y,height\n");
    for step in 0..6000 {
        if step % 5 == 0 {
            for Person { id, at, height, .. } in &crowd {
                writeln!(
                    csv,
                    "{id},{:.1},{:.3},{:.3},{height:.2}",
                    step as f32 * STEP,
                    at.x,
                    at.y
                )?;
            }
        }
        let velocities: Vec<Vec2> =
            crowd.iter().map(|person| velocity(person, &crowd, step)).collect();
        crowd
            .iter_mut()
            .zip(velocities)
            .for_each(|(person, velocity)| person.at += STEP * velocity);
        crowd.retain(|person| person.at.x < 17.4);
    }
    let ring = |corners: &[Vec2]| {
        let closed = corners.iter().chain(&corners[..1]);
        closed.map(|at| format!("{} {}", at.x, at.y)).collect::<Vec<_>>().join(", ")
    };
    std::fs::write("evacuation.csv", csv)?;
    std::fs::write(
        "evacuation.wkt",
        format!("POLYGON (({}), ({}))\n", ring(&OUTLINE), ring(&PILLAR)),
    )?;
    Ok(())
}
