// What a glossy surface mirrors: the highlights of lights, and its surroundings.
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
// The levels that distances are read from, that glass mirrors, and that hides the noise of single rays.
const float PARALLAX_BLUR = 3.0;
const float GLASS_BLUR = 2.5;
const float LEAST_BLUR = 1.0;
// A surface is a mirror up to the first roughness, and none from the second.
const vec2 MIRROR = vec2(0.2, 0.6);
const float BACKLIGHT = 1.5;
// On a surface less rough than this, a point light's highlight would be smaller than a pixel.
const float SMOOTHEST = 0.06;
// A rough metal mirrors some direct light from all round, so that it is never black. The share is the first
// of these times the square of its roughness, up to the second.
const float SCATTER = 2.0;
const float MOST_SCATTER = 0.2;
// The eye adapts to a reflection as to a surface of this albedo: fully in a mirror, and by this share in a sheen.
const float USUAL_ALBEDO = 0.55;
const float SHEEN_ADAPTATION = 0.2;
// The most that highlights add to the exposed light, at and below the first roughness, and from the second.
const vec2 SATIN = vec2(0.08, 0.3);
const float POLISHED_GLARE = 4.0, SATIN_GLARE = 0.22;
// Each face of a pane shows this share of its reflection in sRGB, so that two faces add up as they should.
const float SHEEN = 0.7;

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
vec4 around_the_eye(vec3 way, float level) {
    way /= abs(way.x) + abs(way.y) + abs(way.z);
    vec2 at = way.y >= 0.0 ? way.xz : (1.0 - abs(way.zx)) * (2.0 * step(0.0, way.xz) - 1.0);
    return textureLod(environment_map, 0.5 + 0.5 * at, level);
}

#if POLISHED
uniform vec3 environment_origin;

// The way from the map's origin to where a mirrored ray ends, by the distances in the map (Szirmay-Kalos and others, 2005).
vec3 without_parallax(vec3 way) {
    vec3 start = v_position - environment_origin, end = way;
    float along = dot(start, way), aside = dot(start, start) - along * along;
    for (int guess = 0; guess < 2; guess++) {
        // Lengths are in the distance that the map gives, which for the sky is endless.
        float nearness = around_the_eye(end, PARALLAX_BLUR).a;
        float reach = sqrt(max(1.0 - aside * nearness * nearness, 0.0)) - along * nearness;
        end = start * nearness + way * max(reach, 0.1);
    }
    return end;
}
#else
vec3 without_parallax(vec3 way) {
    return way;
}
#endif

// The luminance that falls on a surface at the eye.
float shed_on(vec3 n) {
    vec3 along = max(n, 0.0), against = n - along;
    return dot(environment_along, along * along) + dot(environment_against, against * against);
}

// What is mirrored is what the eye has around it, as much brighter or darker as this place is.
vec3 surroundings(vec3 n, vec3 v, vec3 light, float roughness) {
#if BLENDED
    // A large flat pane would show how coarse the picture is.
    return balance * around_the_eye(reflect(-v, n), max(GLASS_BLUR, ENVIRONMENT_BLUR * roughness)).rgb;
#endif
    vec3 mirrored = balance * around_the_eye(without_parallax(reflect(-v, n)), max(LEAST_BLUR, ENVIRONMENT_BLUR * roughness)).rgb;
    // Where the eye has little but lamps around it, there is nothing to mirror but the light itself.
    // A mirror is never brightened, since the light that falls on it is no part of its picture.
    float scale = luminance(light) / (shed_on(n) + 1e-9);
    scale = mix(min(scale, 1.0), scale, smoothstep(MIRROR.x, MIRROR.y, roughness));
    float used = min(scale, MOST_SCALED);
    return mix(mirrored * used + light * (1.0 - used / max(scale, 1e-9)), light, roughness * roughness);
}
#endif
