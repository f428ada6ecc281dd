// Textures and the framebuffer hold sRGB as plain bytes. All conversion is here, so a colour is
// the same in a clear, a draw, a window and a file.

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

float luminance(vec3 light) {
    return dot(light, vec3(0.2126, 0.7152, 0.0722));
}
