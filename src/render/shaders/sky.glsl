// The sky's gradient and the tone mapping, which the sky and surfaces share in real light.
uniform vec3 zenith, horizon, ground;
uniform vec3 sun_way;
uniform float sky_exposure;

// How much of the ground is lost in the horizon, at this height of a unit direction.
float haze(float height) {
    return 0.16 / (1.0 + height * (900.0 * height - 30.0));
}

vec3 sky_toward(float height) {
    float low = 1.0 - height;
    return height < 0.0 ? mix(ground, horizon, haze(height)) : mix(zenith, horizon, low * low * low);
}

#if ADAPTS
// The tone curve takes a square root in place of the sRGB curve, which would cost a software renderer more
// than all the rest. All channels shrink alike, keeping the hue. The root is divided by `dimming` first, in
// the same division.
vec3 rolled_off(vec3 root, float dimming) {
    const float ROOM = 1.0 - KNEE;
    float peak = max(max(root.r, KNEE * dimming), max(root.g, root.b));
    float room = ROOM * dimming, beyond = peak - KNEE * dimming + room;
    float inverse = 1.0 / (beyond * peak), spent = 1.0 - room * peak * inverse;
    // What is far too bright also pales, or a lamp would look like paint.
    spent *= spent;
    return mix(root * ((beyond - ROOM * room) * inverse), vec3(1.0), PALING * spent * spent);
}
#endif

// Maps exposed light to sRGB.
vec3 tone_mapped(vec3 light) {
#if ADAPTS
    return rolled_off(sqrt(light), 1.0);
#else
    return to_srgb(clamp(light, 0.0, 1.0));
#endif
}
