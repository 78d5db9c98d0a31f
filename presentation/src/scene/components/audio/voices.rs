//! Voice limiting: of all the sounds in a scene, only the loudest are heard, up to a cap.

use glam::Vec3;

use super::sound::Sound;
use crate::scene::Scene;
use crate::scene::graph::NodeId;

/// What a voice is known by from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// A sound that plays once is known by its serial number.
    Once(u64),
    /// A loop is known by its node, whose row may change.
    Loop(NodeId),
}

#[derive(Debug)]
pub(crate) struct Voice {
    pub source: Source,
    pub sound: Sound,
    pub position: Vec3,
    /// A one-off starts at this time on the scene's clock.
    pub start: f64,
    /// The gain is above 0.
    pub gain: f32,
}

#[derive(Debug)]
pub(crate) struct Voices {
    pub(crate) heard: Vec<Voice>,
    /// This changes when all is cleared, so that a mixer knows to fall silent.
    pub(crate) epoch: u32,
    cap: usize,
    /// A new sound must be louder than this: the quietest voice's gain, or 0 while there is room.
    threshold: f32,
    serial: u64,
    /// This is the last finite position of the camera.
    listener: Vec3,
    /// This was the clock at the last advance.
    time: f64,
    /// This is the time that the next advance will set, if that is known.
    next_time: f64,
}

impl Default for Voices {
    fn default() -> Self {
        Self {
            heard: Vec::new(),
            epoch: 0,
            cap: 32,
            threshold: 0.0,
            serial: 0,
            listener: Vec3::ZERO,
            time: 0.0,
            next_time: f64::MIN,
        }
    }
}

impl Voices {
    pub fn count(&self) -> usize {
        self.heard.len()
    }

    pub fn clear(&mut self) {
        self.heard.clear();
        self.epoch = self.epoch.wrapping_add(1);
        self.enforce_cap();
    }

    /// Makes room for the sounds of a step that will end at `time`: those over by then take no voice.
    pub fn expect_step(&mut self, time: f64) {
        self.next_time = time;
        self.heard.retain(|voice| {
            matches!(voice.source, Source::Loop(_)) || time < voice.start + voice.sound.seconds()
        });
        self.enforce_cap();
    }

    fn admit(&mut self, voice: Voice) {
        self.heard.reserve(self.cap + 1 - self.heard.len());
        self.heard.push(voice);
        self.enforce_cap();
    }

    fn enforce_cap(&mut self) {
        let quietest = |heard: &[Voice]| {
            (0..heard.len()).min_by(|&one, &other| heard[one].gain.total_cmp(&heard[other].gain))
        };
        while self.heard.len() > self.cap
            && let Some(index) = quietest(&self.heard)
        {
            self.heard.swap_remove(index);
        }
        self.threshold = if self.heard.len() < self.cap {
            0.0
        } else {
            quietest(&self.heard).map_or(f32::INFINITY, |index| self.heard[index].gain)
        };
    }
}

impl Scene {
    /// Plays a sound once at a point, starting at `at_seconds` on the scene's clock.
    ///
    /// The camera is the listener. A sound that is out of earshot, or quieter than all the voices
    /// of a full scene, is dropped at the cost of measuring one distance.
    #[inline]
    pub fn play_sound(&mut self, sound: &Sound, position: Vec3, at_seconds: f64) {
        let gain = sound.gain(position.distance_squared(self.listener()));
        if gain > self.voices.threshold
            && at_seconds.is_finite()
            && self.voices.next_time.max(self.time()) < at_seconds + sound.seconds()
        {
            self.voices.serial += 1;
            let source = Source::Once(self.voices.serial);
            self.voices.admit(Voice {
                source,
                sound: sound.clone(),
                position,
                start: at_seconds,
                gain,
            });
        }
    }

    /// Sets how many sounds are heard at once, up to 256. The loudest are kept. It starts at 32.
    pub fn set_max_voices(&mut self, count: usize) {
        self.voices.cap = count.min(Sound::MAX_VOICES);
        self.voices.enforce_cap();
    }

    /// Gives where sounds are heard from. A frame with NaN in the camera must not end them all.
    #[inline]
    fn listener(&self) -> Vec3 {
        Some(self.camera().eye).filter(|eye| eye.is_finite()).unwrap_or(self.voices.listener)
    }

    /// Ends the one-offs that are over, and chooses the loops that are heard.
    pub(crate) fn advance_voices(&mut self) {
        let (now, eye) = (self.time(), self.listener());
        let mut voices = std::mem::take(&mut self.voices);
        if now < voices.time {
            voices.clear();
        }
        (voices.time, voices.next_time, voices.listener) = (now, f64::MIN, eye);
        voices.heard.retain_mut(|voice| {
            voice.gain = voice.sound.gain(voice.position.distance_squared(eye));
            matches!(voice.source, Source::Once(_))
                && voice.gain > 0.0
                && now < voice.start + voice.sound.seconds()
        });
        voices.enforce_cap();
        let (rows, sounds) = self.store::<Sound>();
        for (&row, sound) in rows.iter().zip(sounds) {
            let (style, position) =
                (self.instances.style(row), self.instances.placement(row).translation);
            let mut gain = sound.gain(position.distance_squared(eye));
            // An exit's fade quietens a sound, but opacity does not.
            if style.fade < u8::MAX {
                gain *= f32::from(self.exit_fade(row)) / 255.0;
            }
            if gain > voices.threshold && style.is_visible() && sound.length > 0.0 {
                let source = Source::Loop(self.id(row));
                voices.admit(Voice { source, sound: sound.clone(), position, start: 0.0, gain });
            }
        }
        self.voices = voices;
    }
}

impl Sound {
    /// The highest cap that [`Scene::set_max_voices`] takes.
    pub const MAX_VOICES: usize = 256;
}
