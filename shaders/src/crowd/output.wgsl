// Converts a fragment's linear colour to what the target stores.

fn encode_output(color: vec4f) -> vec4f {
#if ENCODE_SRGB
    return vec4f(linear_to_srgb(saturate(color.rgb)), color.a);
#else
    return color;
#endif
}
