uniform vec4 base_color;
uniform sampler2D base_image;
uniform vec3 glow;
uniform sampler2D glow_image;
uniform float cutoff;
uniform vec3 background;
uniform vec2 fog;
uniform float gain;

in vec2 v_glow_uv;
in vec4 v_color;

out vec4 pixel;

void main() {
#if FACES
    // Derivatives need all four pixels of a quad, so this comes before any discard.
    vec3 n = facing_normal();
#else
    vec3 n = vec3(0.0);
#endif
    vec4 texel = vec4(1.0);
#if BASE_MAP
    texel = texture(base_image, v_base_uv);
#endif
#if BASE_MAP && CUTOUT && !IMPOSTOR
    // A mipmap blurs holes into what is solid, so far leaves would darken and then vanish.
    vec4 sharp = textureLod(base_image, v_base_uv, 0.0);
    texel = mix(sharp, texel, smoothstep(0.9, 1.0, texel.a));
#endif
#if WHITE
    texel.rgb = vec3(1.0);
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
    vec3 shown = vec3(0.06, 0.11, 0.19) * (gain * (1.5 - 0.8 * abs(dot(n, toward_viewer()))));
#elif !LINEAR
    // Nothing here needs linear space, and the colour has come as sRGB.
    vec3 shown = texel.rgb * tint.rgb;
#if REAL
    shown = matte_in_real_light(shown, n);
#elif SHADED
    shown *= shade_of(n);
#endif
#else
    vec3 surface = tint.rgb;
#if BASE_MAP && ADAPTS
    surface *= texel.rgb * texel.rgb;
#elif BASE_MAP
    surface *= to_linear(texel.rgb);
#endif
#if GLOW_MAP
    vec3 given_off = glow * to_linear(texture(glow_image, v_glow_uv).rgb);
#elif GLOWING
    vec3 given_off = glow;
#else
    vec3 given_off = vec3(0.0);
#endif
#if REAL
    vec3 shown = in_real_light(surface, given_off, n, alpha);
#else
#if LIT
    surface *= light_at(n);
#elif SHADED
    surface *= to_linear(vec3(shade_of(n)));
#endif
    vec3 shown = to_srgb(clamp(surface + given_off, 0.0, 1.0));
#endif
#endif

#if LIFTED
    shown *= gain / (1.0 + (gain - 1.0) * max(shown.r, max(shown.g, shown.b)));
#endif
#if FOG
#if FOG_IS_SKY
    vec3 far = tone_mapped(sky_toward(-toward_viewer().y) * sky_exposure);
#else
    vec3 far = background;
#endif
    shown = mix(shown, far, clamp((length(v_position) - fog.x) / fog.y, 0.0, 1.0));
#endif
#if CUTOUT
    if (alpha < cutoff) {
        discard;
    }
#endif
#if SPLAT
    if (dot(gl_PointCoord - 0.5, gl_PointCoord - 0.5) > 0.25) {
        discard;
    }
#endif
#if BLENDED
    pixel = vec4(shown, alpha);
#else
    pixel = vec4(shown, 1.0);
#endif
}
