//! Synthesizes the battle's sounds by adding damped sines and white noise.

use std::f32::consts::TAU;

use throng::Sound;

/// Returns a sine that dies away, `decay` times a second by a factor of e.
fn damped_sine(time: f32, hertz: f32, decay: f32) -> f32 {
    (TAU * hertz * time).sin() * (-decay * time).exp()
}

/// Returns a generator of noise from -1 to 1, the same in every run.
fn white_noise() -> impl FnMut() -> f32 {
    let mut state: u32 = 1;
    move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 8) as f32 / 8_388_608.0 - 1.0
    }
}

/// Returns the sound of steel on steel: a click, then partials that are out of tune with each
/// other.
pub fn clash() -> Sound {
    let mut noise = white_noise();
    let partials = [(1870.0, 14.0), (2710.0, 18.0), (4130.0, 24.0), (5980.0, 35.0)];
    let steel = move |time: f32| {
        partials.iter().map(|&(hertz, decay)| 0.17 * damped_sine(time, hertz, decay)).sum::<f32>()
    };
    Sound::synthesize(0.4, move |time| steel(time) + 0.3 * noise() * (-90.0 * time).exp())
        .volume(0.35)
        .range(45.0)
}

pub fn thud() -> Sound {
    let mut noise = white_noise();
    Sound::synthesize(0.2, move |time| {
        0.8 * damped_sine(time, 120.0 - 200.0 * time, 26.0) + 0.15 * noise() * (-60.0 * time).exp()
    })
    .volume(0.4)
    .range(30.0)
}

pub fn twang() -> Sound {
    Sound::synthesize(0.3, |time| {
        0.5 * damped_sine(time, 165.0, 18.0) + 0.3 * damped_sine(time, 332.0, 26.0)
    })
    .volume(0.25)
    .range(30.0)
}

pub fn chime() -> Sound {
    Sound::synthesize(0.6, |time| {
        0.4 * damped_sine(time, 1319.0, 12.0)
            + 0.4 * damped_sine((time - 0.07).max(0.0), 1760.0, 10.0)
    })
    .volume(0.5)
    .range(60.0)
}
