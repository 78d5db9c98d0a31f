//! These tests check the size of the built-in vehicles, and that their wheels and pedals follow
//! their speed.

use throng_presentation::glam::{Vec3, vec3};
use throng_presentation::{Placement, Scene, Vehicle};

/// Returns where some bones are, relative to a vehicle that has kept a speed for `seconds`.
fn bones_at<const N: usize>(
    vehicle: Vehicle,
    speed: f32,
    seconds: f32,
    bones: [&str; N],
) -> [Placement; N] {
    let mut scene = Scene::new();
    let node = scene.spawn_look(vehicle.look(), Vec3::ZERO).unwrap();
    scene.node_mut(node).unwrap().set_parameter(Vehicle::SPEED, speed).unwrap();
    scene.advance_to(seconds.into());
    bones.map(|bone| scene.node(node).unwrap().bone(bone).unwrap())
}

#[test]
fn vehicles_have_real_sizes_and_stand_centred_on_the_ground() {
    for (vehicle, size) in [
        (Vehicle::Car, vec3(1.97, 1.47, 4.3)),
        (Vehicle::Bus, vec3(2.86, 3.2, 12.0)),
        (Vehicle::Lorry, vec3(2.58, 3.3, 7.1)),
        (Vehicle::Bicycle, vec3(0.58, 1.78, 1.76)),
    ] {
        let (min, max) = vehicle.model().bounds();
        assert!((max - min).abs_diff_eq(size, 0.03), "{vehicle:?}: {min} to {max}");
        assert!((min + max).with_y(min.y).length() < 0.005, "{vehicle:?}: {min} to {max}");
        assert_eq!(vehicle.length(), size.z);
        assert!(vehicle.model().parts().any(|part| part == "paint"), "{vehicle:?}");
    }
}

#[test]
fn wheels_roll_forwards_without_slipping() {
    const STEP: f32 = 0.01;
    for (vehicle, bone) in [
        (Vehicle::Car, "axle.front"),
        (Vehicle::Bus, "axle.front"),
        (Vehicle::Lorry, "axle.front"),
        (Vehicle::Bicycle, "wheel.front"),
    ] {
        for speed in [0.0, 2.0, 13.0] {
            let [[now], [next]] =
                [1.0, 1.0 + STEP].map(|time| bones_at(vehicle, speed, time, [bone]));
            let turned = (next.rotation * now.rotation.inverse() * Vec3::Y).z.asin();
            let rolled = turned * now.translation.y / STEP;
            assert!(now.translation.z > 0.0, "{vehicle:?} faces backwards");
            assert!(
                (rolled - speed).abs() < 0.02 * speed + 1e-3,
                "{vehicle:?}: {rolled} at {speed}"
            );
        }
    }
}

#[test]
fn the_cyclist_keeps_both_feet_on_the_pedals_and_puts_one_down_to_wait() {
    let mut heights = Vec::new();
    for tenth in 0..10_u8 {
        let bones = ["toe.l", "pedal.l", "toe.r", "pedal.r"];
        let found = bones_at(Vehicle::Bicycle, 4.5, 1.0 + 0.1 * f32::from(tenth), bones);
        for [toe, pedal] in found.as_chunks().0 {
            assert!(toe.translation.distance(pedal.translation) < 0.02, "{toe:?} is off {pedal:?}");
        }
        heights.push(found[0].translation.y);
    }
    assert!(heights.iter().any(|&y| y < 0.15) && heights.iter().any(|&y| y > 0.42), "{heights:?}");
    let [toe] = bones_at(Vehicle::Bicycle, 0.0, 1.0, ["toe.l"]);
    assert!(toe.translation.y.abs() < 0.005, "{toe:?}");
}
