// Textures and the framebuffer hold sRGB as plain bytes. All conversion is here, so a colour is
// the same in a clear, a draw, a window and a file.
uniform vec4 base_color;
uniform sampler2D base_image;
uniform vec3 glow;
uniform sampler2D glow_image;
uniform float cutoff;
uniform vec3 background;
uniform vec2 fog;
uniform vec3 ambient;
uniform vec4 viewer;
uniform float near;

in vec3 v_position;
in vec2 v_base_uv;
in vec2 v_glow_uv;
in vec3 v_normal;
in vec4 v_color;

out vec4 pixel;

// The sRGB curves, fitted in square roots to within 0.2 of a level in 255. On a software
// renderer, pow() would cost more than the rest of the pixel.
vec3 to_linear(vec3 c) {
    vec3 t = (c + 0.055) * (1.0 / 1.055);
    vec3 s = sqrt(t);
    vec3 curve = t * t * (0.084970 + s * (1.040787 + s * -0.126286));
    return mix(curve, c * (1.0 / 12.92), lessThanEqual(c, vec3(0.04045)));
}

vec3 to_srgb(vec3 c) {
    vec3 s = sqrt(c);
    vec3 q = sqrt(s);
    vec3 curve = -0.064613 + q * (0.196147 - 0.335470 * s) + 1.122653 * s + 0.081318 * c;
    return mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

#if LIT || SHADED || NORMALS || XRAY
vec3 toward_viewer() {
    return normalize(viewer.xyz - v_position * viewer.w);
}

// The normal of the side that faces the eye.
vec3 facing_normal() {
    vec3 flat_normal = normalize(cross(dFdx(v_position), dFdy(v_position)));
#if SMOOTH
    if (dot(v_normal, v_normal) > 1e-12) {
        return normalize(dot(v_normal, flat_normal) < 0.0 ? -v_normal : v_normal);
    }
#endif
    return flat_normal;
}
#endif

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

void main() {
#if LIT || SHADED || NORMALS || XRAY
    // Derivatives need all four pixels of a quad, so this comes before any discard.
    vec3 n = facing_normal();
#endif
    vec4 texel = vec4(1.0);
#if BASE_MAP
    texel = texture(base_image, v_base_uv);
#endif
    vec4 tint = base_color;
#if VERTEX_COLORS || BY_HEIGHT
    // With multisampling, a pixel's centre can lie outside the triangle.
    tint *= clamp(v_color, 0.0, 1.0);
#endif
    float alpha = texel.a * tint.a;

#if NORMALS
    vec3 shown = n * 0.5 + 0.5;
#elif XRAY
    vec3 shown = vec3(0.08, 0.13, 0.19) * (1.5 - 0.8 * abs(dot(n, toward_viewer())));
#elif !LINEAR
    // Nothing here needs linear space, and the colour has come as sRGB.
    vec3 shown = texel.rgb * tint.rgb;
#if SHADED
    shown *= shade_of(n);
#endif
#else
    vec3 surface = tint.rgb;
#if BASE_MAP
    surface *= to_linear(texel.rgb);
#endif
#if LIT
    surface *= light_at(n);
#elif SHADED
    surface *= to_linear(vec3(shade_of(n)));
#endif
#if GLOW_MAP
    surface += glow * to_linear(texture(glow_image, v_glow_uv).rgb);
#elif GLOWING
    surface += glow;
#endif
    vec3 shown = to_srgb(clamp(surface, 0.0, 1.0));
#endif

#if FOG
    shown = mix(shown, background, clamp((length(v_position) - fog.x) / fog.y, 0.0, 1.0));
#endif
#if CUTOUT
    if (alpha < cutoff) {
        discard;
    }
#endif
#if SPECK
    if (dot(gl_PointCoord - 0.5, gl_PointCoord - 0.5) > 0.25) {
        discard;
    }
#endif
#if WRITES_DEPTH
    gl_FragDepth = near * gl_FragCoord.w;
#endif
#if BLENDED
    pixel = vec4(shown, alpha);
#else
    pixel = vec4(shown, 1.0);
#endif
}
