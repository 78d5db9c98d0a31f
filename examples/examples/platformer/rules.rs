//! These are a side-on platformer's rules. They know nothing of graphics, so their tests need none.

use throng::glam::Vec2;
use throng::{Component, Entity, Phase, Schedule, Visual, World};

const RUN_SPEED: f32 = 4.0;
const JUMP_SPEED: f32 = 8.0;
const GRAVITY: f32 = 20.0;

/// Each platform has a left end, right end and height. They can be jumped through from below.
pub const PLATFORMS: [[f32; 3]; 4] =
    [[-30.0, 30.0, 0.0], [2.0, 5.0, 1.2], [6.0, 9.0, 2.4], [-7.0, -3.0, 1.2]];

/// This resource holds what the player is pressing.
#[derive(Clone, Copy, Default)]
pub struct Buttons {
    pub left: bool,
    pub right: bool,
    pub jump: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Idle,
    MoveLeft,
    MoveRight,
    Jump,
}
impl Component for State {}

#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub position: Vec2,
    pub velocity: Vec2,
    /// This is -1 for left and 1 for right.
    pub facing: f32,
    pub grounded: bool,
}
impl Component for Body {}

pub fn new_game() -> (World, Schedule, Entity) {
    let mut world = World::with_rate(60);
    world.insert_resource(Buttons::default());
    let body = Body { position: Vec2::ZERO, velocity: Vec2::ZERO, facing: 1.0, grounded: true };
    let player = world.spawn((body, State::Idle, Visual::new("player")));
    let mut schedule = Schedule::new();
    schedule
        .add(Phase::Simulation, control)
        .add(Phase::Simulation, fall_and_land)
        .add(Phase::Late, choose_state);
    (world, schedule, player)
}

fn control(world: &mut World) {
    let buttons = world.resource::<Buttons>().copied().unwrap_or_default();
    let way = f32::from(buttons.right) - f32::from(buttons.left);
    for body in world.query_mut::<&mut Body>() {
        body.velocity.x = way * RUN_SPEED;
        if way != 0.0 {
            body.facing = way;
        }
        if buttons.jump && body.grounded {
            body.velocity.y = JUMP_SPEED;
        }
    }
}

fn fall_and_land(world: &mut World) {
    let delta = world.delta_seconds();
    for body in world.query_mut::<&mut Body>() {
        body.velocity.y -= GRAVITY * delta;
        let (from, mut to) = (body.position, body.position + body.velocity * delta);
        to.x = to.x.clamp(PLATFORMS[0][0], PLATFORMS[0][1]);
        let crossed = |&&[left, right, top]: &&[f32; 3]| {
            (left..=right).contains(&to.x) && from.y >= top && to.y <= top
        };
        let landing = PLATFORMS.iter().filter(crossed).map(|platform| platform[2]).reduce(f32::max);
        body.grounded = landing.is_some();
        body.position = Vec2::new(to.x, landing.unwrap_or(to.y));
        if body.grounded {
            body.velocity.y = 0.0;
        }
    }
}

fn choose_state(world: &mut World) {
    for (body, state) in world.query_mut::<(&Body, &mut State)>() {
        *state = match body.velocity.x {
            _ if !body.grounded => State::Jump,
            ..0.0 => State::MoveLeft,
            0.0 => State::Idle,
            _ => State::MoveRight,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIGHT: Buttons = Buttons { left: false, right: true, jump: false };
    const LEFT: Buttons = Buttons { left: true, right: false, jump: false };
    const JUMP: Buttons = Buttons { left: false, right: false, jump: true };
    const NONE: Buttons = Buttons { left: false, right: false, jump: false };

    /// Holds each set of buttons for so many ticks.
    fn play(moves: &[(Buttons, u32)]) -> (Body, State) {
        let (mut world, mut schedule, player) = new_game();
        for &(buttons, ticks) in moves {
            world.insert_resource(buttons);
            (0..ticks).for_each(|_| schedule.run(&mut world));
        }
        (*world.get(player).unwrap(), *world.get(player).unwrap())
    }

    #[test]
    fn with_no_buttons_the_player_stands_on_the_floor() {
        let (body, state) = play(&[(NONE, 60)]);
        assert_eq!((body.position, state), (Vec2::ZERO, State::Idle));
    }

    #[test]
    fn a_second_of_running_covers_four_metres_either_way() {
        for (buttons, x, expected) in
            [(RIGHT, 4.0, State::MoveRight), (LEFT, -4.0, State::MoveLeft)]
        {
            let (body, state) = play(&[(buttons, 60)]);
            assert!((body.position.x - x).abs() < 1e-3);
            assert_eq!(state, expected);
        }
    }

    #[test]
    fn the_player_keeps_facing_the_way_that_it_last_went() {
        let (body, state) = play(&[(LEFT, 5), (NONE, 5)]);
        assert_eq!((body.facing, state), (-1.0, State::Idle));
    }

    #[test]
    fn a_jump_rises_about_one_and_a_half_metres_and_lands() {
        let (top, state) = play(&[(JUMP, 24)]);
        assert!((1.5..1.6).contains(&top.position.y), "holding jump in the air adds nothing");
        assert_eq!(state, State::Jump);
        let (body, state) = play(&[(JUMP, 1), (NONE, 60)]);
        assert_eq!((body.position.y, state), (0.0, State::Idle));
    }

    #[test]
    fn the_player_lands_on_a_platform_and_falls_off_its_end() {
        let onto = [(RIGHT, 45), (JUMP, 1), (NONE, 60)];
        assert_eq!(play(&onto).0.position.y, 1.2);
        assert_eq!(play(&[&onto[..], &[(LEFT, 20)]].concat()).1, State::Jump);
        assert_eq!(play(&[&onto[..], &[(LEFT, 20), (NONE, 60)]].concat()).0.position.y, 0.0);
    }
}
