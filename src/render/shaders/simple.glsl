// Shades a surface in simple light: Lambert's law, with no shadows.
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
// Plain lights come first in the list, and physical ones follow.
vec3 light_at(vec3 n) {
#if SHADED
    vec3 light = ambient * shade_of(n) * shade_of(n);
#else
    vec3 light = ambient;
#endif
    vec3 l;
    for (int lamp = 0; lamp < PLAIN_LIGHTS; lamp++) {
        vec3 arriving = beam(lamp, false, false, l);
        light += arriving * max(dot(n, l), 0.0);
    }
#if PHYSICAL_LIGHTS > 0
    vec3 lux = vec3(0.0);
    for (int lamp = PLAIN_LIGHTS; lamp < PLAIN_LIGHTS + PHYSICAL_LIGHTS; lamp++) {
        vec3 arriving = beam(lamp, true, true, l);
        // A SPOT adds up as a plain light does.
        float is_spot = lights[3 * lamp].w - 2.0;
        light += arriving * (max(dot(n, l), 0.0) * is_spot);
        lux += arriving * (max(dot(n, l), 0.0) * (1.0 - is_spot));
    }
    // Lamps share what room is left below white, so a wall beside one keeps its colour.
    light += 0.95 * max(1.0 - light, 0.0) * lux / (1.0 + max(lux.r, max(lux.g, lux.b)));
#endif
    return light;
}
#endif
