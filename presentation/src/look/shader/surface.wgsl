struct Surface {
    // The shader may change these five. Colours are linear, and the normal is in world space.
    color: vec3f,
    emissive: vec3f,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    // This is the point's place in the world, and the unit vector from there to the eye.
    position: vec3f,
    to_eye: vec3f,
    // This is its place in the rest pose, in metres from the model's origin, so it sticks to the body.
    model_position: vec3f,
    // This is the longest side of the rest pose, in metres.
    size: f32,
    // This is the scene's clock in seconds. It starts again from 0 every hour.
    time: f32,
    // These are the figure's own four values.
    values: vec4f,
    // This is 1 minus the figure's opacity.
    fade: f32,
    // This is a number from 0 to 1 that differs from figure to figure.
    seed: f32,
}
