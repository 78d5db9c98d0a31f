//! These tests check how window events become a frame's input.

use std::time::Duration;

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::winit::event::{DeviceId, ElementState, WindowEvent};
use throng_presentation::{Input, MouseButton, Orbit};

fn move_to(input: &mut Input, x: f64, y: f64) {
    input.handle(&WindowEvent::CursorMoved {
        device_id: DeviceId::dummy(),
        position: (x, y).into(),
    });
}

fn left(input: &mut Input, state: ElementState) {
    input.handle(&WindowEvent::MouseInput {
        device_id: DeviceId::dummy(),
        state,
        button: MouseButton::Left,
    });
}

#[test]
fn a_click_may_wobble_and_lasts_one_frame() {
    let mut input = Input::default();
    move_to(&mut input, 50.0, 60.0);
    left(&mut input, ElementState::Pressed);
    move_to(&mut input, 52.0, 61.0);
    left(&mut input, ElementState::Released);
    assert_eq!(input.click(MouseButton::Left), Some(Vec2::new(50.0, 60.0)));
    assert_eq!(input.drag(MouseButton::Left), Vec2::ZERO);
    input.end_frame();
    assert_eq!(input.click(MouseButton::Left), None);
}

#[test]
fn a_drag_turns_an_orbit_gives_a_rectangle_and_is_no_click() {
    let (mut input, mut orbit) = (Input::default(), Orbit::looking_at(Vec3::Z, Vec3::ZERO));
    move_to(&mut input, 50.0, 60.0);
    left(&mut input, ElementState::Pressed);
    move_to(&mut input, 53.0, 60.0);
    move_to(&mut input, 150.0, 60.0);
    assert_eq!(input.drag(MouseButton::Left), Vec2::X * 100.0);
    orbit.steer(&input, [800, 600], Duration::ZERO);
    assert!(orbit.camera().eye.x < -0.4);
    input.end_frame();
    move_to(&mut input, 51.0, 61.0);
    left(&mut input, ElementState::Released);
    assert_eq!(
        input.dragged(MouseButton::Left),
        Some([Vec2::new(50.0, 60.0), Vec2::new(51.0, 61.0)])
    );
    assert_eq!(input.click(MouseButton::Left), None);
}

#[test]
fn losing_the_focus_lets_go_of_buttons() {
    let mut input = Input::default();
    left(&mut input, ElementState::Pressed);
    assert!(input.is_button_held(MouseButton::Left));
    input.handle(&WindowEvent::Focused(false));
    assert!(!input.is_button_held(MouseButton::Left));
}
