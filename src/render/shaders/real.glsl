// Shades a surface in real light, from the lightmap or an ambient cube, with GGX highlights.
uniform float exposure;
// The white balance, which the sun's colour already includes.
uniform vec3 balance;
uniform vec3 sun_color;

#if CHARTED
uniform sampler2D atlas, page_table;
uniform bool mirrored;

// A place among a chart's page table entries. `v_page` has the first one's number and their counts.
centroid in vec3 v_chart;
flat in vec3 v_page;
// The cosine between the front's normal and the way to the sun.
in float v_sun;

vec4 entry_at(float number) {
    int index = int(number);
    return texelFetch(page_table, ivec2(index & (PAGE_TABLE_WIDTH - 1), index >> PAGE_TABLE_SHIFT), 0);
}

bool is_front() {
    return gl_FrontFacing != mirrored;
}

vec2 place_in_atlas() {
    // llvmpipe divides a centroid by the depth of its pixel's centre. Homogeneous coordinates cancel that.
    vec2 at = clamp(v_chart.xy / v_chart.z, vec2(0.0), v_page.yz);
    vec2 cell = floor(min(at, v_page.yz - 1.0));
    vec4 entry = entry_at(v_page.x + (cell.y + (is_front() ? 0.0 : v_page.z)) * v_page.y + cell.x);
#if DEEP
    for (int depth = 0; depth < 8 && entry.w > 0.0; depth++) {
        cell = floor(clamp(at * entry.z + entry.xy, 0.0, SUBTABLE_SIDE - 1.0));
        entry = entry_at(entry.w + cell.y * SUBTABLE_SIDE + cell.x);
    }
#endif
    return (at * entry.z + entry.xy) * (1.0 / ATLAS_SIZE);
}

vec4 decoded(vec4 texel) {
    return vec4(texel.rgb * texel.rgb * (TEXEL_LIGHT * balance), texel.a);
}

// All irradiance but the main sun's, and that sun's visibility.
vec4 stored_light(vec3 n) {
    return decoded(texture(atlas, place_in_atlas()));
}
#elif INSTANCED
flat in vec4 v_probe;

vec4 stored_light(vec3 n) {
    return vec4(balance * v_probe.rgb * (1.0 + 0.24 * n.y + 0.1 * n.x), v_probe.a);
}
#else
// The columns are the light on what faces along each axis, and against it.
uniform mat3 probe_along, probe_against;
uniform float probe_sun;

vec4 stored_light(vec3 n) {
    vec3 along = max(n, 0.0), against = n - along;
    return vec4(balance * (probe_along * (along * along) + probe_against * (against * against)), probe_sun);
}
#endif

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
uniform sampler2D direct_atlas;
uniform float direct_share;

// An occlusion map dims only indirect light, as glTF says.
vec3 occluded(vec3 light) {
#if CHARTED
    vec3 direct = decoded(texture(direct_atlas, place_in_atlas())).rgb * direct_share;
#else
    vec3 direct = light * direct_share;
#endif
    float open = mix(1.0, texture(occlusion_image, v_occlusion_uv).r, occlusion_strength);
    return mix(min(direct, light), light, open);
}
#endif

#if GLOSSY
// Roughness and metal.
uniform vec2 finish;
uniform sampler2D finish_image;
in vec2 v_finish_uv;
uniform sampler2D environment_map;
// The luminance of the environment map's irradiance along each axis, and against it.
uniform vec3 environment_along, environment_against;

// The environment map's level at a roughness of 1, and the most that it is brightened.
const float ENVIRONMENT_BLUR = 5.0;
const float MOST_SCALED = 1.5;
const float BACKLIGHT = 1.5;
// On a surface less rough than this, a point light's highlight would be smaller than a pixel.
const float SMOOTHEST = 0.1;
// The share of direct light that a metal mirrors from all round, so that it is never black.
const float SCATTER = 0.2;

float fifth_power(float x) {
    return x * x * x * x * x;
}

// glTF's specular term (GGX, Smith and Schlick), times pi and the cosine to the light.
vec3 highlight(vec3 n, vec3 v, vec3 l, vec3 f0, float roughness) {
    vec3 h = normalize(v + l);
    float a = max(roughness, SMOOTHEST) * max(roughness, SMOOTHEST);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = dot(n, h);
    float spread = a / (nh * nh * (a * a - 1.0) + 1.0);
    float seen = 0.5 * nl / mix(2.0 * nl * nv, nl + nv, a);
    return mix(f0, vec3(1.0), fifth_power(1.0 - dot(v, h))) * (spread * spread * seen);
}

// See `light::environment_map` for the way that directions are folded into a square.
vec3 around_the_eye(vec3 way, float level) {
    way /= abs(way.x) + abs(way.y) + abs(way.z);
    vec2 at = way.y >= 0.0 ? way.xz : (1.0 - abs(way.zx)) * (2.0 * step(0.0, way.xz) - 1.0);
    return textureLod(environment_map, 0.5 + 0.5 * at, level).rgb;
}

// The luminance that falls on a surface at the eye.
float shed_on(vec3 n) {
    vec3 along = max(n, 0.0), against = n - along;
    return dot(environment_along, along * along) + dot(environment_against, against * against);
}

// What is mirrored is what the eye has around it, as much brighter or darker as this place is.
vec3 surroundings(vec3 n, vec3 v, vec3 light, float roughness) {
#if BLENDED
    // A large flat pane would show how coarse the picture is.
    return vec3(shed_on(reflect(-v, n)));
#endif
    vec3 mirrored = balance * around_the_eye(reflect(-v, n), ENVIRONMENT_BLUR * roughness);
    // Where the eye has little but lamps around it, there is nothing to mirror but the light itself.
    float scale = luminance(light) / (shed_on(n) + 1e-9), used = min(scale, MOST_SCALED);
    return mix(mirrored * used + light * (1.0 - used / max(scale, 1e-9)), light, roughness * roughness);
}
#endif

// The eye also adapts from place to place, so a sunlit patch in a dim room keeps its colours.
float exposure_at(vec3 light) {
#if ADAPTS
    float dimming = 1.0 + LOCAL_ADAPTATION * sqrt(exposure * light.g);
    return exposure / (dimming * dimming);
#else
    return exposure;
#endif
}

vec3 sunlight(vec3 n, float seen) {
#if !SUNLIT
    return vec3(0.0);
#elif CHARTED && !NORMAL_MAP
    return sun_color * (seen * max(is_front() ? v_sun : -v_sun, 0.0));
#else
    return sun_color * (seen * max(dot(n, sun_way), 0.0));
#endif
}

#if !LINEAR
// This short path serves most surfaces. Both the colour and the result are sRGB.
vec3 matte_in_real_light(vec3 color, vec3 n) {
    vec4 stored = stored_light(n);
    vec3 root = sqrt((stored.rgb + sunlight(n, stored.a)) * exposure);
    return rolled_off(color * root, 1.0 + LOCAL_ADAPTATION * root.g);
}
#endif

// Shades a linear colour and returns sRGB. A highlight on glass hides what is behind, so it adds to `alpha`.
vec3 in_real_light(vec3 color, vec3 glow, vec3 n, inout float alpha) {
    vec4 stored = stored_light(n);
    vec3 light = stored.rgb, sun = sun_color * stored.a;
#if OCCLUSION_MAP
    light = occluded(light);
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
    vec3 lit = color * (light + direct);

#if GLOSSY
    vec2 own = finish;
#if FINISH_MAP
    own *= texture(finish_image, v_finish_uv).gb;
#endif
    vec3 v = toward_viewer(), f0 = mix(vec3(0.04), color, own.y);
    vec3 mirrors = mix(f0, max(f0, 1.0 - own.x), fifth_power(1.0 - max(dot(n, v), 0.0)));
    vec3 shine = mirrors * (surroundings(n, v, light, own.x) + SCATTER * direct);
#if SUNLIT
    shine += sun * highlight(n, v, sun_way, f0, own.x);
#endif
#if MOVING_LAMPS + STILL_LAMPS > 0
    for (int lamp = 0; lamp < MOVING_LAMPS + STILL_LAMPS; lamp++) {
        vec3 l;
        vec3 arriving = beam(lamp, lights[3 * lamp].w > 1.0, true, l);
        // A lamp cannot be reaching a place that is darker than it would make it.
        float seen = min(luminance(stored.rgb) / (luminance(arriving) * max(dot(n, l), 0.0) + 1e-9), 1.0);
        shine += arriving * highlight(n, v, l, f0, own.x) * (lamp < MOVING_LAMPS ? 1.0 : seen * seen * seen);
    }
#endif
    lit *= (1.0 - own.y) * (1.0 - mirrors);
#if BLENDED
    // A window is lit from behind as well, or it would grey the sky.
    lit += color * (BACKLIGHT * (1.0 - alpha) * shed_on(-n));
    float cover = mix(alpha, 1.0, clamp(max(mirrors.g, luminance(shine) * exposure), 0.0, 1.0));
    lit = (lit * alpha + shine) / max(cover, 1e-3);
    alpha = cover;
#else
    lit += shine;
#endif
#endif

    lit = lit * exposure_at(light + direct) + glow * exposure;
#if HAZY
    lit = mix(lit, horizon * sky_exposure, haze(min(-toward_viewer().y, 0.0)));
#endif
    return tone_mapped(lit);
}
