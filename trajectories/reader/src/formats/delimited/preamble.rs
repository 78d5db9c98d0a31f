//! Finds the frame rate and the unit in the comments and titles above a table, as PeTrack and JuPedSim write them.

use crate::build::rows::Stated;
use crate::cell::decode;
use crate::options::Unit;

pub(super) fn read<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Stated {
    let lines: Vec<_> = lines.map(|line| decode(line).to_lowercase()).collect();
    let rate = |keywords: &[&str]| lines.iter().find_map(|line| rate_after(line, keywords));
    Stated {
        rate: rate(&["framerate", "frame rate", "frame_rate", "frame-rate", "frames per second"])
            .or_else(|| lines.iter().find_map(|line| rate_beside_fps(line))),
        unit: lines.iter().find_map(|line| unit(line)),
        degrees: false,
    }
}

fn as_rate(word: &str) -> Option<f64> {
    word.trim_matches([',', '.'])
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|rate: &f64| *rate > 0.0 && rate.is_finite())
}

fn rate_after(line: &str, keywords: &[&str]) -> Option<f64> {
    let (_, rest) = keywords.iter().find_map(|keyword| line.split_once(keyword))?;
    let start = rest.find(|letter: char| letter.is_ascii_digit()).filter(|&start| start < 16)?;
    let number = rest[start..]
        .split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter))
        .next()?;
    as_rate(number).filter(|_| !rest[..start].ends_with('-'))
}

fn words(line: &str) -> Vec<&str> {
    line.split(|letter: char| letter.is_whitespace() || "#:;=()[]\"".contains(letter))
        .map(|word| word.trim_matches([',', '.']))
        .filter(|word| !word.is_empty())
        .collect()
}

fn rate_beside_fps(line: &str) -> Option<f64> {
    words(line).windows(2).find_map(|pair| match *pair {
        ["fps", number] | [number, "fps"] => as_rate(number),
        _ => None,
    })
}

fn unit(line: &str) -> Option<Unit> {
    let words = words(line);
    let has = |wanted: &[&str]| wanted.iter().any(|wanted| line.contains(wanted));
    let is_about_others =
        has(&["height", "width", "radius", "length", "axes"]) && !has(&["coordinate", "position"]);
    let after_word = |pair: &[&str]| {
        matches!(pair[0], "in" | "unit" | "units").then(|| pair[1].parse().ok()).flatten()
    };
    (words.iter().find_map(|word| word.strip_prefix("x/")?.parse().ok()))
        .or_else(|| words.windows(2).filter(|_| !is_about_others).find_map(after_word))
}
