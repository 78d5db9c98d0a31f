//! Any bytes give a model or an error, never a panic. The `models` tests write the seeds:
//!
//! ```sh
//! cargo test --workspace --test models
//! mkdir -p fuzz/corpus/model
//! cargo +nightly fuzz run -s none model fuzz/corpus/model target/tmp/model-seeds -- -max_total_time=600
//! ```

#![no_main]

use throng::presentation::level_file::LevelFile;
use throng::presentation::{Model, ModelLoader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(LevelFile::from_bytes(&ModelLoader::new(), "fuzz.glb", bytes));
    match Model::from_bytes("fuzz.glb", bytes) {
        Ok(model) => {
            assert!(model.bounds().0.is_finite() && model.bounds().1.is_finite());
            for clip in 0..model.clips().len().min(4) {
                model.bounds_at(Some(clip), 0.5);
            }
            drop(model.with_clips_trimmed().with_clips_from(&model));
        }
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
});
