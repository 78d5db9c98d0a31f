//! Who is where at a time.

use crate::files::{place, read};

#[test]
fn map_coordinates_keep_their_millimetres() {
    let data = read("id,t,x,y\n1,0,691234.567,5334567.891\n1,2,691236.567,5334567.893\n");
    assert_eq!(place(&data, 0, 1.0), [691_235.567, 5_334_567.892]);
    assert!(data.positions().iter().all(|position| position.length() < 2.0));
}

#[test]
fn those_present_are_exactly_those_whose_spans_hold_the_time() {
    let rows = (0..200).map(|id| {
        format!("{id},{},0,0\n{id},{},1,0\n", id * 37 % 101, id * 37 % 101 + 1 + id * id % 43)
    });
    let data = read(rows.fold("id,t,x,y\n".to_owned(), |text, rows| text + &rows));
    let mut present = Vec::new();
    for whole in -1..150 {
        for (offset, is_within) in [(0.0, true), (0.0009, true), (-0.0009, true), (0.002, false)] {
            let (second, time) = (f64::from(whole), f64::from(whole) + offset);
            let holds = |(first, last): (f64, f64)| {
                first <= second && (second < last || (is_within && second == last))
            };
            let expected =
                Vec::from_iter((0..200).filter(|&agent| holds(data.agents()[agent].span())));
            data.present_at(time, &mut present);
            present.sort_unstable();
            assert_eq!(present, expected, "at {time}");
            assert!(
                (0..200)
                    .all(|agent| data.state_at(agent, time).is_some() == expected.contains(&agent))
            );
        }
    }
}

#[test]
fn a_jump_across_a_wrapped_field_is_a_teleport() {
    let rows = (0..25).map(|step| format!("1,{step},{},0\n", step % 10));
    let data = read(rows.fold("id,t,x,y\n".to_owned(), |text, row| text + &row));
    assert_eq!(Vec::from_iter((0..25).filter(|&sample| data.is_teleport(sample))), [10, 20]);
    assert_eq!([8.5, 9.5, 9.9995, 10.5].map(|time| place(&data, 0, time)[0]), [8.5, 9.0, 0.0, 0.5]);
    assert!(data.state_at(0, 9.5).unwrap().before_teleport);
}

#[test]
fn a_gap_in_the_samples_is_walked_and_not_jumped() {
    let data = read("id,t,x,y\n1,0,0,0\n1,1,1,0\n1,2,2,0\n1,30,30,0\n1,31,31,0\n");
    assert_eq!(place(&data, 0, 16.0), [16.0, 0.0]);
}

#[test]
fn a_heading_turns_the_short_way_round() {
    let data = read("id,t,x,y,ori_x,ori_y\n1,0,0,0,-1,0.1\n1,1,0,0,-1,-0.1\n");
    assert!(data.state_at(0, 0.5).unwrap().heading.unwrap().cos() < -0.999);
}
