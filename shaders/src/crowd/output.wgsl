// The last step of every colour on its way to the target.

fn output(color: vec4f) -> vec4f {
#if ENCODE
    let linear = saturate(color.rgb);
    let curved = 1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curved, 12.92 * linear, linear <= vec3f(0.0031308)), color.a);
#else
    return color;
#endif
}
