//! Assembles the crowd renderer's WGSL modules, with a small preprocessor for shader variants.

const COLOR: &str = include_str!("color.wgsl");
const CAMERA: &str = include_str!("camera.wgsl");
const FRAME: &str = include_str!("crowd/frame.wgsl");
const PAGE: &str = include_str!("crowd/page.wgsl");
const INSTANCES: &str = include_str!("crowd/instances.wgsl");
pub(crate) const TERRAIN: &str = include_str!("crowd/terrain.wgsl");
const SKINNING: &str = include_str!("crowd/skinning.wgsl");
const MATERIAL: &str = include_str!("crowd/material.wgsl");
const SKY: &str = include_str!("crowd/sky.wgsl");
const LIGHTING: &str = concat!(
    include_str!("crowd/lighting.wgsl"),
    include_str!("crowd/reflections.wgsl"),
    include_str!("crowd/shadows.wgsl"),
    include_str!("crowd/fade.wgsl"),
);
const FIGURE_COLORS: &str =
    concat!(include_str!("crowd/figure_table.wgsl"), include_str!("crowd/regions.wgsl"));
const LOD_FADE: &str = include_str!("crowd/lod_fade.wgsl");
const OUTPUT: &str = include_str!("crowd/output.wgsl");

/// One WGSL module of the crowd renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "shader")]
pub enum Program {
    /// Culls figures, selects their LODs and sorts them into draws. Its entry points are `classify`,
    /// `rank`, `allocate` and `place`, with `sum_pose_costs`, `begin_retry` and `retry_poses` for a
    /// frame that has too many poses.
    #[doc(alias("frustum culling", "LOD selection"))]
    Cull,
    /// Computes matrix palettes from clips. Its entry point is `pose`. With the option
    /// `CONSTRAINTS` it also aims, plants feet and adds additive clips.
    #[doc(alias("skeletal animation", "matrix palette"))]
    Pose,
    /// Draws the near LODs, and anything that has a surface shader or an outline. Its entry points
    /// are `vertex` and `fragment`.
    #[doc(alias("PBR", "near LOD"))]
    Figure,
    /// Draws the far LODs. Its entry points are `vertex` and `fragment`.
    #[doc(alias("far LOD", "proxy mesh"))]
    Painted,
    /// Draws shadow casters. It has `vertex`, and `fragment` with the option `CUTOUT`, `DITHER`
    /// or `POSED_WINDING`.
    #[doc(alias = "shadow map")]
    Caster,
    /// Draws a full-screen triangle. It has `vertex`, `sky`, and `layers`, which composites
    /// translucent surfaces.
    #[doc(alias("fullscreen", "sky", "OIT"))]
    Backdrop,
    /// Writes changed rows into the instance table, and advances animation. Its entry points are
    /// `scatter`, `play_clips` and `play_mixes`.
    Update,
    /// Draws outlines around the figures in a mask. It has `vertex`, `search_rows` and `outline`.
    Outline,
}

impl Program {
    /// Returns the module's WGSL with these options on.
    ///
    /// In the files, the lines between `#if A B` and its `#else` or `#endif` are kept when any of
    /// the options named is on. `!A` holds when `A` is off.
    pub fn source(self, options: &[&str]) -> String {
        let files: &[&str] = match self {
            Self::Cull => &[
                PAGE,
                INSTANCES,
                TERRAIN,
                include_str!("crowd/placement.wgsl"),
                include_str!("crowd/cull.wgsl"),
                include_str!("crowd/pose_sharing.wgsl"),
                include_str!("crowd/draw_sort.wgsl"),
            ],
            Self::Update => &[
                PAGE,
                include_str!("crowd/scatter.wgsl"),
                include_str!("crowd/playback.wgsl"),
                include_str!("crowd/blend_2d.wgsl"),
            ],
            Self::Pose => &[
                PAGE,
                INSTANCES,
                TERRAIN,
                include_str!("crowd/constraints.wgsl"),
                include_str!("crowd/pose.wgsl"),
            ],
            Self::Figure => &[
                SKINNING,
                MATERIAL,
                FIGURE_COLORS,
                LOD_FADE,
                SKY,
                LIGHTING,
                OUTPUT,
                include_str!("crowd/surface_shader.wgsl"),
                include_str!("crowd/near_lod.wgsl"),
            ],
            Self::Painted => &[
                SKINNING,
                FIGURE_COLORS,
                LOD_FADE,
                SKY,
                LIGHTING,
                OUTPUT,
                include_str!("crowd/far_lod.wgsl"),
            ],
            Self::Caster => &[SKINNING, MATERIAL, include_str!("crowd/shadow_caster.wgsl")],
            Self::Outline => &[OUTPUT, include_str!("crowd/outline.wgsl")],
            Self::Backdrop => &[SKY, OUTPUT, include_str!("crowd/fullscreen.wgsl")],
        };
        let files = [FRAME, CAMERA, COLOR].iter().chain(files);
        preprocess(files.flat_map(|file| file.lines()), options)
    }
}

/// Keeps the lines that the `#if` directives select.
pub(crate) fn preprocess<'a>(lines: impl Iterator<Item = &'a str>, options: &[&str]) -> String {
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
    use super::preprocess;

    #[test]
    fn nested_branches_follow_their_options() {
        let text = "a\n#if X Y\nb\n#if !Z\nc\n#else\nd\n#endif\n#else\ne\n#endif\nf";
        assert_eq!(preprocess(text.lines(), &[]), "a\ne\nf\n");
        assert_eq!(preprocess(text.lines(), &["Y"]), "a\nb\nc\nf\n");
        assert_eq!(preprocess(text.lines(), &["X", "Z"]), "a\nb\nd\nf\n");
    }
}
