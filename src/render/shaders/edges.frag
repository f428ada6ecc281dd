// A factor for each pixel that draws a fine line along creases and silhouettes.
#if SAMPLES > 1
uniform sampler2DMS depth;
#define SIZE textureSize(depth)
#else
uniform sampler2D depth;
#define SIZE textureSize(depth, 0)
#endif
// In pixels.
uniform float focal_length;

out vec4 pixel;

const float INK = 0.42;
// A crease fades in between these sines of its angle, so that the facets of a curve have no lines.
const vec2 CREASE = vec2(0.2, 0.55);
// A silhouette fades in between these steps in depth, in widths of a pixel.
const vec2 STEP = vec2(3.0, 6.0);

// Depth is 1 / distance, which is linear across a plane, so a bend is a change in its slope.
float edge_along(ivec2 at, ivec2 offset, int index, float own) {
    vec2 beside = vec2(texelFetch(depth, at - offset, index).r, texelFetch(depth, at + offset, index).r);
    vec2 slopes = vec2(own - beside.x, beside.y - own) * (focal_length / own);
    vec2 lengths = sqrt(1.0 + slopes * slopes);
    float bend = slopes.x - slopes.y, jump = bend / min(lengths.x, lengths.y);
    // Only the nearer side of a silhouette gets the line.
    float crease = smoothstep(CREASE.x, CREASE.y, abs(bend) / (lengths.x * lengths.y));
    return max(crease * (1.0 - smoothstep(STEP.x, STEP.y, -jump)), smoothstep(STEP.x, STEP.y, jump));
}

void main() {
    ivec2 at = clamp(ivec2(gl_FragCoord.xy), ivec2(1), SIZE - 2);
    float ink = 0.0;
    for (int index = 0; index < SAMPLES; index++) {
        float own = texelFetch(depth, at, index).r;
        ink += own > 0.0 ? max(edge_along(at, ivec2(1, 0), index, own), edge_along(at, ivec2(0, 1), index, own)) : 0.0;
    }
    pixel = vec4(vec3(1.0 - INK * ink / float(SAMPLES)), 1.0);
}
