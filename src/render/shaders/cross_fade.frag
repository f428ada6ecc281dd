uniform sampler2D picture;
uniform float opacity;

out vec4 pixel;

void main() {
    pixel = vec4(texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb, opacity);
}
