// Reads the light that was stored for a surface: in the lightmap, in an ambient cube, or for its very pixel.

// The white balance, which the sun's colour already includes.
uniform vec3 balance;

vec4 decoded(vec4 texel) {
    return vec4(texel.rgb * texel.rgb * (TEXEL_LIGHT * balance), texel.a);
}

#if CHARTED
uniform sampler2D atlas, page_table;
uniform bool mirrored;

// A place among a chart's page table entries. `v_page` has the first one's number and their counts.
centroid in vec3 v_chart;
flat in vec3 v_page;
// The cosine between the front's normal and the way to the sun.
in float v_sun;

// Eight levels of subtables reach a tile of any size.
const int DEEPEST = 9;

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
    float number = v_page.x + (cell.y + (is_front() ? 0.0 : v_page.z)) * v_page.y + cell.x;
    vec4 entry;
    int depth = 0;
    // llvmpipe runs a loop's body to its end after the test has failed, so the test comes last.
    do {
        entry = entry_at(number);
        cell = floor(clamp(at * entry.z + entry.xy, 0.0, SUBTABLE_SIDE - 1.0));
        // llvmpipe goes on fetching for a pixel that is done, until its neighbours are.
        number = entry.w > 0.0 ? entry.w + cell.y * SUBTABLE_SIDE + cell.x : number;
    } while (entry.w > 0.0 && ++depth < DEEPEST);
    return (at * entry.z + entry.xy) * (1.0 / ATLAS_SIZE);
}

// All irradiance but the main sun's, and that sun's visibility.
vec4 cached_light(vec3 n) {
    return decoded(texture(atlas, place_in_atlas()));
}
#elif BAKED
uniform sampler2D atlas;
centroid in vec3 v_chart;
// On a sliver, a software rasteriser's centroid can land far off the triangle, so it is kept to its sheet.
flat in vec4 v_sheet;

// The sun's visibility was baked times its cosine, which is taken out again wherever there is a normal.
vec4 cached_light(vec3 n) {
    vec4 light = decoded(texture(atlas, clamp(v_chart.xy / v_chart.z, v_sheet.xy, v_sheet.zw)));
#if FACES
    light.a = min(light.a / max(dot(n, sun_way), 0.02), 1.0);
#endif
    return light;
}
#elif INSTANCED
flat in vec4 v_probe;

vec4 cached_light(vec3 n) {
    return vec4(balance * v_probe.rgb * (1.0 + 0.24 * n.y + 0.1 * n.x), v_probe.a);
}
#else
// The columns are the light on what faces along each axis, and against it.
uniform mat3 probe_along, probe_against;
uniform float probe_sun;

vec4 cached_light(vec3 n) {
    vec3 along = max(n, 0.0), against = n - along;
    return vec4(balance * (probe_along * (along * along) + probe_against * (against * against)), probe_sun);
}
#endif

#if TRACED || OCCLUSION_MAP
uniform sampler2D indirect_atlas;
uniform float direct_share;

// The part of the cached light that does not come straight from lamps.
vec3 indirect_light(vec3 cached) {
#if CHARTED
    return decoded(texture(indirect_atlas, place_in_atlas())).rgb;
#else
    return cached * (1.0 - direct_share);
#endif
}
#endif

// As the cached light, but with the shadows of a traced ray, if there is one.
vec4 stored_light(vec3 n, ivec2 ray) {
    vec4 cached = cached_light(n);
#if TRACED && !BLENDED
    vec4 direct = decoded(texelFetch(traced_direct, max(ray, 0), 0));
    direct.rgb += indirect_light(cached.rgb);
    return ray.x < 0 ? cached : direct;
#else
    return cached;
#endif
}
