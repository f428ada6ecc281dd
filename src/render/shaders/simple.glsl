// A surface in simple light.
uniform vec3 ambient;

#if SHADED
// The default lighting of a model, as a factor of its sRGB colour. Floors are brightest, walls
// that meet differ, ceilings are dark, and a glint toward the eye sets near off from far.
float shade_of(vec3 n) {
    float toward_eye = dot(n, toward_viewer());
    return 0.5 + 0.32 * max(n.y, 0.0) + 0.08 * min(n.y, 0.0) + 0.15 * n.z * n.z
        + (0.045 + 0.2 * n.y) * n.x + 0.02 * n.z + 0.1 * toward_eye;
}
#endif

#if LIT
// Three vectors a light: its position, or the way to a sun with w = 0; its intensity, with
// w = 1 / (range * range); and its cone. Plain lights come first, then physical ones.
layout(std140) uniform Lights {
    vec4 lights[128];
};

vec3 light_at(vec3 n) {
#if SHADED
    vec3 light = ambient * shade_of(n) * shade_of(n);
#else
    vec3 light = ambient;
#endif
    for (int i = 0; i < PLAIN_LIGHTS; i++) {
        vec3 to_light = lights[3 * i].xyz - v_position * lights[3 * i].w;
        float distance2 = max(dot(to_light, to_light), 1e-20);
        float fade = max(1.0 - distance2 * lights[3 * i + 1].w, 0.0);
        light += lights[3 * i + 1].rgb * (fade * fade * max(dot(n, to_light), 0.0) * inversesqrt(distance2));
    }
#if PHYSICAL_LIGHTS > 0
    vec3 lux = vec3(0.0);
    for (int i = PLAIN_LIGHTS; i < PLAIN_LIGHTS + PHYSICAL_LIGHTS; i++) {
        vec3 to_light = lights[3 * i].xyz - v_position * lights[3 * i].w;
        float distance2 = max(dot(to_light, to_light), 1e-8);
        vec3 l = to_light * inversesqrt(distance2);
        float edge = distance2 * lights[3 * i + 1].w;
        float cone = clamp(lights[3 * i + 2].w - dot(lights[3 * i + 2].xyz, l), 0.0, 1.0);
        lux += lights[3 * i + 1].rgb * (max(1.0 - edge * edge, 0.0) * cone * cone * max(dot(n, l), 0.0) / distance2);
    }
    // Lamps share what room is left below white, so a wall beside one keeps its colour.
    light += 0.95 * max(1.0 - light, 0.0) * lux / (1.0 + max(lux.r, max(lux.g, lux.b)));
#endif
    return light;
}
#endif
