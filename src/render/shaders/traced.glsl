// Finds the ray that was traced for a fragment. See `light::pixels`.
#if TRACED
uniform sampler2D traced_nearness, traced_direct, traced_reflection;
uniform vec4 to_picture;

// A ray met this surface if its depth is within this share, and surely so within the second.
const float NEAR_ENOUGH = 0.02;
const float SURELY = 1e-4;

// At an edge, the ray of a pixel may have met another surface than this fragment's, and a neighbour's serves.
// The x is negative if no ray around met it.
ivec2 find_ray() {
    ivec2 size = textureSize(traced_nearness, 0), best = ivec2(-1);
    vec2 scale = to_picture.xy * vec2(size), at = gl_FragCoord.xy * scale + to_picture.zw * vec2(size);
    // One over the depth is linear across the screen.
    float own = gl_FragCoord.w, least = NEAR_ENOUGH * own;
    vec2 slope = vec2(dFdx(own), dFdy(own)) / scale;
    float sure = SURELY * own + 0.02 * (abs(slope.x) + abs(slope.y));
    for (int index = 4; index < 13 && (index == 4 || least > sure); index++) {
        ivec2 pixel = clamp(ivec2(at) + ivec2(index % 3, index / 3 % 3) - 1, ivec2(0), size - 1);
        float met = texelFetch(traced_nearness, pixel, 0)[BLENDED];
        float error = abs(met - own - dot(slope, vec2(pixel) + 0.5 - at));
        best = error < least ? pixel : best;
        least = min(least, error);
    }
    return best;
}
#else
ivec2 find_ray() {
    return ivec2(-1);
}
#endif
