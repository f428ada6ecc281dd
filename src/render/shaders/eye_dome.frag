// Eye-dome lighting gives a factor for each pixel. Depth is 1 / distance, so its ratios have no unit.
uniform sampler2D depth;
uniform int reach;

out vec4 pixel;

// How dark a step in depth of a given share makes a pixel, and the darkest that it gets.
const float STRENGTH = 9.0;
const float DARKEST = 0.3;

float before(ivec2 offset, float own) {
    ivec2 at = clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(depth, 0) - 1);
    return max(texelFetch(depth, at, 0).r - own, 0.0);
}

void main() {
    float own = texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r;
    float steps = before(ivec2(reach, 0), own) + before(ivec2(-reach, 0), own)
        + before(ivec2(0, reach), own) + before(ivec2(0, -reach), own);
    // The background has depth 0, and keeps its colour.
    float shade = own > 0.0 ? mix(DARKEST, 1.0, own / (own + STRENGTH * steps)) : 1.0;
    pixel = vec4(vec3(shade), 1.0);
}
