//! Prints what a trajectory file holds: `summary FILE [RATE [UNIT [COLUMNS]]]`.

use throng_trajectory_reader::{Error, ReadOptions, Trajectories};

fn summarise(path: &str, settings: &[String]) -> Result<(), Error> {
    let options = ReadOptions::new()
        .rate(settings.first().and_then(|rate| rate.parse().ok()))
        .unit(settings.get(1).map(|unit| unit.parse()).transpose()?)
        .columns(settings.get(2).into_iter().flat_map(|names| names.split(',')));
    let data = Trajectories::read(path, &options)?;
    data.assumptions().iter().chain(data.warnings()).for_each(|note| eprintln!("{note}"));
    let ((first, last), (least, greatest)) = (data.span(), data.bounds());
    println!(
        "{} agents and {} samples, from {first:.3} s to {last:.3} s",
        data.agents().len(),
        data.times().len()
    );
    println!("between {:.3} and {:.3}", data.on_file_axes(least), data.on_file_axes(greatest));
    let sum: throng_trajectory_reader::glam::DVec2 =
        data.positions().iter().map(|&at| data.on_file_axes(at)).sum();
    println!("around {:.4}", sum / data.times().len() as f64);
    Ok(())
}

fn main() -> std::process::ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let Some((path, settings)) = arguments.split_first() else {
        eprintln!("Usage: summary FILE [RATE [UNIT [COLUMNS]]]");
        return 2.into();
    };
    summarise(path, settings).map_or_else(
        |error| {
            eprintln!("{error}");
            1.into()
        },
        |()| 0.into(),
    )
}
