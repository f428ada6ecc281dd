// The lights of a frame, and how they fade. `Lamp::beam` is the same formula in Rust.

#if LIT || MOVING_LAMPS + STILL_LAMPS > 0
// Each light takes three vectors. The first is its position, with w = 1 for a plain lamp, 2 for a
// physical one and 3 for a SPOT, or the way to a sun with w = 0. The second is its intensity, with
// w = 1 / (range * range). The third is its cone.
layout(std140) uniform Lights {
    vec4 lights[128];
};

// The irradiance on a surface that faces a light, and the way to that light. Where a caller's
// flags are constant, the compiler leaves out the terms that they turn off.
vec3 beam(int lamp, bool is_physical, bool has_cone, out vec3 l) {
    vec3 to_light = lights[3 * lamp].xyz - v_position * min(lights[3 * lamp].w, 1.0);
    float distance2 = max(dot(to_light, to_light), is_physical ? 1e-8 : 1e-20);
    l = to_light * inversesqrt(distance2);
    float edge = min(distance2 * lights[3 * lamp + 1].w, 1.0);
    float cone = has_cone ? clamp(lights[3 * lamp + 2].w - dot(lights[3 * lamp + 2].xyz, l), 0.0, 1.0) : 1.0;
    float fade = is_physical ? (1.0 - edge * edge) / distance2 : (1.0 - edge) * (1.0 - edge);
    return lights[3 * lamp + 1].rgb * (fade * cone * cone);
}
#endif
