// Cross-fades a figure that is drawn at two LODs. Each sample of each pixel shows exactly one of
// the two, so the figure stays solid and needs no sorting.

#if CROSS_FADE
// Returns the share of the samples that show the coarser LOD, plus 2 if this draw is of that LOD.
fn cross_fade_of(vertex: Vertex, skinned: Skinned) -> f32 {
    let share = unpack2x16unorm(textureLoad(records, skinned.record + vec2u(3u, 0u), 0).y).y;
    return share + select(2.0, 0.0, vertex.draw.y == frame.cross_fade_view);
}

// Discards a sample that the figure's other LOD covers, for a pixel with this dither. With four
// samples the shader runs for each of them, since naga writes invalid SPIR-V for a sample mask.
fn apply_cross_fade(cross_fade: f32, sample_index: u32, threshold: f32) {
#if MULTISAMPLED
    let count = 4.0;
#else
    let count = 1.0;
#endif
    let is_coarser = cross_fade > 1.5;
    let coarser_samples = u32(count * (cross_fade - select(0.0, 2.0, is_coarser)) + threshold);
    if (sample_index < coarser_samples) != is_coarser {
        discard;
    }
}

// Discards a sample that the other LOD covers in every pixel, which is safe before derivatives.
fn apply_cross_fade_early(cross_fade: f32, sample_index: u32) {
    apply_cross_fade(cross_fade, sample_index, select(0.0, 0.9995, cross_fade > 1.5));
}
#endif
