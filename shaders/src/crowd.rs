//! The crowd renderer's programs, and the options that specialise them.

const FRAME: &str = include_str!("crowd/frame.wgsl");
const ROWS: &str = include_str!("crowd/rows.wgsl");
const SKIN: &str = include_str!("crowd/skin.wgsl");
const MATERIAL: &str = include_str!("crowd/material.wgsl");
const LIGHT: &str = include_str!("crowd/light.wgsl");
const OUTPUT: &str = include_str!("crowd/output.wgsl");

/// One WGSL module of the crowd renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Program {
    /// Culling and the choice of levels: `classify`, `allot` and `place`.
    Cull,
    /// Palettes from clips: `pose`.
    Pose,
    /// The near levels: `vertex` and `fragment`.
    Figure,
    /// The far levels: `vertex` and `fragment`.
    Painted,
    /// Shadow casters: `vertex`, and `fragment` with the option `CUTOUT` or `DITHER`.
    Caster,
    /// Whole-picture draws: `vertex`, `sky` and `layers`.
    Backdrop,
}

impl Program {
    /// The module's WGSL with these options on.
    ///
    /// In the files, the lines between `#if A B` and its `#else` or `#endif` are kept when any of
    /// the options named is on. `!A` holds when `A` is off.
    pub fn source(self, options: &[&str]) -> String {
        let files: &[&str] = match self {
            Self::Cull => &[FRAME, ROWS, include_str!("crowd/cull.wgsl")],
            Self::Pose => &[FRAME, ROWS, include_str!("crowd/pose.wgsl")],
            Self::Figure => {
                &[FRAME, SKIN, MATERIAL, LIGHT, OUTPUT, include_str!("crowd/figure.wgsl")]
            }
            Self::Painted => &[FRAME, SKIN, LIGHT, OUTPUT, include_str!("crowd/painted.wgsl")],
            Self::Caster => &[FRAME, SKIN, MATERIAL, include_str!("crowd/caster.wgsl")],
            Self::Backdrop => &[FRAME, OUTPUT, include_str!("crowd/backdrop.wgsl")],
        };
        specialise(files.iter().flat_map(|file| file.lines()), options)
    }
}

fn specialise<'a>(lines: impl Iterator<Item = &'a str>, options: &[&str]) -> String {
    let holds = |word: &str| match word.strip_prefix('!') {
        Some(name) => !options.contains(&name),
        None => options.contains(&word),
    };
    let mut branches: Vec<bool> = Vec::new();
    let mut source = String::new();
    for line in lines {
        if let Some(words) = line.strip_prefix("#if ") {
            branches.push(words.split_whitespace().any(holds));
        } else if let ("#else", Some(taken)) = (line, branches.last_mut()) {
            *taken = !*taken;
        } else if line == "#endif" {
            branches.pop();
        } else if branches.iter().all(|&taken| taken) {
            source.push_str(line);
            source.push('\n');
        }
    }
    source
}

#[cfg(test)]
mod tests {
    use super::specialise;

    #[test]
    fn nested_branches_follow_their_options() {
        let text = "a\n#if X Y\nb\n#if !Z\nc\n#else\nd\n#endif\n#else\ne\n#endif\nf";
        assert_eq!(specialise(text.lines(), &[]), "a\ne\nf\n");
        assert_eq!(specialise(text.lines(), &["Y"]), "a\nb\nc\nf\n");
        assert_eq!(specialise(text.lines(), &["X", "Z"]), "a\nb\nd\nf\n");
    }
}
