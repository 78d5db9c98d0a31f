//! These tests check each agent's colour, and the legend that explains it. They need no GPU.

use throng_trajectories::{ColorMap, Options, Player};

use crate::runs::{companion, player, table, texts, three_walkers};

fn tint(player: &Player, id: u64) -> [u8; 4] {
    companion(player.scene(), id).tint().to_bytes()
}

fn by(color: &str, map: &str) -> Options {
    Options::new().color(color).color_map(map.parse().unwrap())
}

#[test]
fn speeds_at_the_ends_of_the_range_take_the_ends_of_the_map() {
    let (dark, bright) = ([68, 1, 84, 255], [253, 231, 37, 255]);
    for (map, slow, fast) in [("viridis", dark, bright), ("Viridis_r", bright, dark)] {
        let player = player(&three_walkers(), &by("speed", map).color_range(0.5, 1.5));
        assert_eq!([tint(&player, 0), tint(&player, 2)], [slow, fast]);
        assert!(texts(player.scene()).contains(&"Speed\n(m/s)".to_owned()));
    }
}

#[test]
fn every_named_map_parses_and_another_name_lists_them() {
    assert!(ColorMap::names().all(|name| name.parse::<ColorMap>().is_ok()));
    assert!("jet".parse::<ColorMap>().unwrap_err().to_string().contains("viridis, plasma"));
}

#[test]
fn the_density_inside_a_lattice_of_four_people_a_square_metre_is_four() {
    let lattice = table(400, 1.0, 1.0, |id, _| [(id % 20) as f64 * 0.5, (id / 20) as f64 * 0.5]);
    let grey_for =
        |low, high| tint(&player(&lattice, &by("density", "Greys").color_range(low, high)), 210)[0];
    assert_eq!([grey_for(4.05, 5.0), grey_for(3.0, 3.95)], [255, 0]);
}

#[test]
fn a_text_column_gets_a_colour_and_a_legend_row_for_each_label() {
    let teams = ["red\u{1b}[2J", "blue", "blue"].map(|team| [team; 101]).concat();
    let player = player(&three_walkers().texts("team", teams), &Options::new().color("TEAM"));
    assert!(tint(&player, 0) != tint(&player, 1) && tint(&player, 1) == tint(&player, 2));
    assert_eq!(texts(player.scene())[..3], ["team", "blue", "red [2J"]);
}

#[test]
fn a_few_whole_numbers_are_categories_unless_a_gradient_is_asked_for() {
    let table =
        three_walkers().numbers("exit", [3.0, 7.0, f64::NAN].map(|exit| [exit; 101]).concat());
    let categorical = player(&table, &Options::new().color("exit"));
    assert_eq!(texts(categorical.scene())[..3], ["exit", "3", "7"]);
    let continuous = player(&table, &by("exit", "Greys"));
    assert!(!texts(continuous.scene()).contains(&"7".to_owned()));
    assert_eq!([tint(&continuous, 0)[0], tint(&continuous, 1)[0]], [255, 0]);
    let [red, green, blue, _] = tint(&categorical, 2);
    assert!(red == green && green == blue, "a missing value is grey");
}

#[test]
fn many_categories_all_differ_and_the_legend_counts_those_that_it_leaves_out() {
    let crowd = table(40, 1.0, 1.0, |id, time| [id as f64, time]);
    let player = player(&crowd, &Options::new().color("id"));
    let tints: std::collections::HashSet<_> = (0..40).map(|id| tint(&player, id)).collect();
    assert_eq!(tints.len(), 40);
    assert!(texts(player.scene()).contains(&"and 25 more".to_owned()));
}

#[test]
fn the_clock_shows_the_files_own_time_and_each_annotation_can_be_left_out() {
    let mut shown = player(&three_walkers(), &Options::new().title("Corridor"));
    shown.seek(7.25).unwrap();
    assert_eq!(texts(shown.scene())[..2], ["Corridor", "t = 7.3 s"]);
    let bare = Options::new().color("speed").legend(false).clock(false).scale_bar(false);
    assert_eq!(player(&three_walkers(), &bare).scene().hud().widgets().count(), 0);
}
