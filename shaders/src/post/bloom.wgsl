// Blurs the light that is brighter than white, down a pyramid of ever smaller textures and back up.

// A sample blooms as if it were no brighter than this, so that a glint which comes and goes between
// frames does not flash.
const MAX_BRIGHTNESS = 24.0;
// Each level takes this share of its light from the blurrier levels.
const SCATTER = 0.6;

// Halves the picture, keeping only what is above white. Colours that must stay exact never are.
@fragment
fn threshold(in: Fragment) -> @location(0) vec4f {
    var sum = vec3f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let pixel = on_screen(2 * vec2i(in.pixel.xy) + vec2i(corner & 1, corner >> 1u));
        for (var index = 0; index < SAMPLES; index++) {
            let color = load_light(pixel, index).rgb;
            let peak = max(peak_of(color), 1.0);
            // The curve starts level, so that sunlit white hardly glows.
            let excess = min(peak, MAX_BRIGHTNESS) - 1.0;
            sum += color * (excess * excess / ((excess + 1.0) * peak));
        }
    }
    return vec4f(sum / f32(4 * SAMPLES), 1.0);
}

// Averages three by three bilinear taps, `texels` apart. The outer ones weigh `side` on each axis.
fn filtered(uv: vec2f, texels: f32, side: f32) -> vec3f {
    let spacing = texels / vec2f(textureDimensions(source));
    var sum = vec3f(0.0);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let weights = select(vec2f(side), vec2f(1.0 - 2.0 * side), vec2i(x, y) == vec2i(0));
            sum += weights.x * weights.y * textureSampleLevel(source, bilinear, uv + spacing * vec2f(vec2i(x, y)), 0.0).rgb;
        }
    }
    return sum;
}

// The taps make a binomial filter of six texels.
@fragment
fn downsample(in: Fragment) -> @location(0) vec4f {
    return vec4f(filtered(in.uv, 5.0 / 3.0, 6.0 / 32.0), 1.0);
}

// This is blended over the next larger level.
@fragment
fn upsample(in: Fragment) -> @location(0) vec4f {
    return vec4f(filtered(in.uv, 1.0, 0.25), SCATTER);
}
