// Cross-fades a figure that is drawn at two LODs. Each sample of each pixel shows exactly one of
// the two, so the figure stays solid and needs no sorting.

#if CROSS_FADE
// Returns the share of the samples that show the coarser LOD, plus 2 if this draw is of that LOD.
fn cross_fade_of(vertex: Vertex, skinned: Skinned) -> f32 {
    let share = unpack2x16unorm(textureLoad(records, skinned.record + vec2u(3u, 0u), 0).y).y;
    return share + select(2.0, 0.0, vertex.draw.y == frame.cross_fade_view);
}

// Returns a bit for each sample of a pixel that this draw covers, and discards a pixel with none.
fn cross_fade_samples(pixel: vec2f, cross_fade: f32) -> u32 {
#if MULTISAMPLED
    let count = 4.0;
#else
    let count = 1.0;
#endif
    let is_coarser = cross_fade > 1.5;
    let coarser = (1u << u32(count * (cross_fade - select(0.0, 2.0, is_coarser)) + dither(pixel))) - 1u;
    let samples = select(~coarser, coarser, is_coarser) & ((1u << u32(count)) - 1u);
    if samples == 0u {
        discard;
    }
    return samples;
}
#endif
