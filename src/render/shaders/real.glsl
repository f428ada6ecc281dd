// Shades a surface in real light.
uniform float exposure;
uniform vec3 sun_color;

#if NORMAL_MAP
uniform sampler2D normal_image;
uniform float normal_strength;
in vec2 v_normal_uv;

// The map's axes come from how its coordinates change on the screen, so no tangents are needed.
vec3 bumped(vec3 n) {
    vec3 bump = texture(normal_image, v_normal_uv).rgb * 2.0 - 1.0;
    vec3 across = dFdx(v_position), up = dFdy(v_position);
    vec2 uv_across = dFdx(v_normal_uv), uv_up = dFdy(v_normal_uv);
    float turn = sign(uv_across.x * uv_up.y - uv_across.y * uv_up.x);
    vec3 right = across * uv_up.y - up * uv_across.y, top = across * uv_up.x - up * uv_across.x;
    right -= n * dot(n, right);
    top -= n * dot(n, top);
    vec3 tilt = right * (bump.x * inversesqrt(dot(right, right) + 1e-36)) + top * (bump.y * inversesqrt(dot(top, top) + 1e-36));
    return normalize(tilt * (turn * normal_strength) + n * max(bump.z, 0.05));
}
#endif

#if OCCLUSION_MAP
uniform sampler2D occlusion_image;
uniform float occlusion_strength;
in vec2 v_occlusion_uv;

// An occlusion map dims only indirect light, as glTF says.
vec3 occluded(vec3 light, vec3 n) {
    float open = mix(1.0, texture(occlusion_image, v_occlusion_uv).r, occlusion_strength);
    return light - min(indirect_light(cached_light(n).rgb), light) * (1.0 - open);
}
#endif

// The eye also adapts from place to place, so a sunlit patch in a dim room keeps its colours.
float exposure_at(vec3 light) {
#if ADAPTS
    return exposure / (1.0 + LOCAL_ADAPTATION * exposure * light.g);
#else
    return exposure;
#endif
}

vec3 sunlight(vec3 n, float seen) {
#if !SUNLIT
    return vec3(0.0);
#elif BAKED && !FACES
    return sun_color * seen;
#elif CHARTED && !NORMAL_MAP
    return sun_color * (seen * max(is_front() ? v_sun : -v_sun, 0.0));
#else
    return sun_color * (seen * max(dot(n, sun_way), 0.0));
#endif
}

#if !LINEAR
// This short path serves most surfaces. Both the colour and the result are sRGB.
vec3 matte_in_real_light(vec3 color, vec3 n) {
    vec4 stored = stored_light(n, find_ray());
    vec3 light = (stored.rgb + sunlight(n, stored.a)) * exposure;
    return rolled_off(color * sqrt(light), sqrt(1.0 + LOCAL_ADAPTATION * light.g));
}
#endif

// Shades a linear colour and returns sRGB. A highlight on glass hides what is behind, so it adds to `alpha`.
vec3 in_real_light(vec3 color, vec3 glow, vec3 n, inout float alpha) {
    ivec2 ray = find_ray();
    vec4 stored = stored_light(n, ray);
    vec3 light = stored.rgb, sun = sun_color * stored.a;
#if OCCLUSION_MAP
    light = occluded(light, n);
#endif
#if NORMAL_MAP
    vec3 plain = n;
    n = bumped(n);
    // Stored light has no direction, but most of it comes from above.
    light *= 1.0 + 0.35 * (n.y - plain.y);
#endif
    vec3 direct = sunlight(n, stored.a);
#if MOVING_LAMPS > 0
    for (int lamp = 0; lamp < MOVING_LAMPS; lamp++) {
        vec3 l;
        vec3 arriving = beam(lamp, lights[3 * lamp].w > 1.0, true, l);
        direct += arriving * max(dot(n, l), 0.0);
    }
#endif
    vec3 adapted_to = light + direct, lit = color * adapted_to;

#if GLOSSY
    vec2 own = finish;
#if FINISH_MAP
    own *= texture(finish_image, v_finish_uv).gb;
#endif
    vec3 v = toward_viewer(), f0 = mix(vec3(0.04), color, own.y);
    vec3 mirrors = mix(f0, max(f0, 1.0 - own.x), fifth_power(1.0 - max(dot(n, v), 0.0)));
    vec3 mirrored = surroundings(n, v, light, own.x);
#if TRACED_REFLECTIONS
    vec4 traced = decoded(texelFetch(traced_reflection, max(ray, 0), 0));
    mirrored = mix(mirrored, traced.rgb, ray.x < 0 ? 0.0 : traced.a);
#endif
    mirrored += direct * min(SCATTER * own.x * own.x, MOST_SCATTER);
    vec3 glare = vec3(0.0);
    // The eye adapts to a reflection by itself, or one in a shadow would outshine the sunlight beside it.
#if BLENDED
    float mirror = 1.0;
#else
    float mirror = own.y * (1.0 - own.x);
#endif
    vec3 reflected = (1.0 - mirror) * light + mix(SHEEN_ADAPTATION, 1.0, mirror) * mirrored / USUAL_ALBEDO;
    mirrored *= exposure_at(reflected) / exposure_at(adapted_to);
#if SUNLIT
    glare += sun * highlight(n, v, sun_way, f0, own.x);
#endif
#if MOVING_LAMPS + STILL_LAMPS > 0
    for (int lamp = 0; lamp < MOVING_LAMPS + STILL_LAMPS; lamp++) {
        vec3 l;
        vec3 arriving = beam(lamp, lights[3 * lamp].w > 1.0, true, l);
        // A lamp cannot be reaching a place that is darker than it would make it.
        float seen = min(luminance(stored.rgb) / (luminance(arriving) * max(dot(n, l), 0.0) + 1e-9), 1.0);
        glare += arriving * highlight(n, v, l, f0, own.x) * (lamp < MOVING_LAMPS ? 1.0 : seen * seen * seen);
    }
#endif
#if ADAPTS
    // A broad highlight would burn the colour out of a satin surface, so it rolls off toward a limit.
    float limit = mix(POLISHED_GLARE, SATIN_GLARE, (1.0 - own.y) * smoothstep(SATIN.x, SATIN.y, own.x));
    glare /= 1.0 + luminance(glare) * exposure_at(adapted_to) / limit;
#endif
    vec3 shine = mirrors * mirrored + glare;
    lit *= (1.0 - own.y) * (1.0 - mirrors);
#if BLENDED
    // A window is lit from behind as well, or it would grey the sky.
    lit += color * (BACKLIGHT * (1.0 - alpha) * shed_on(-n));
    // Blending is in sRGB, which is about the root of the light, so a reflection covers by its root.
    float sheen = max(0.5 * mirrors.g * (1.0 + mirrors.g), SHEEN * sqrt(luminance(shine) * exposure));
    float cover = max(mix(alpha, 1.0, min(sheen, 1.0)), 1e-3);
    lit = (lit * alpha + shine * mix(SHEEN * SHEEN, 1.0, cover) * min(sheen, cover) / (cover * cover)) / cover;
    alpha = cover;
#else
    lit += shine;
#endif
#endif

    lit = lit * exposure_at(adapted_to) + glow * exposure;
#if HAZY
    lit = mix(lit, horizon * sky_exposure, haze(min(-toward_viewer().y, 0.0)));
#endif
    return tone_mapped(lit);
}
