// A box around part of the world, drawn only to ask whether any of it could be seen.
uniform mat4 to_clip;
uniform vec3 low;
uniform vec3 high;

in vec3 position;

void main() {
    // A little toward the eye, so that rounding never hides what is inside.
    gl_Position = to_clip * vec4(0.9999 * mix(low, high, position), 1.0);
}
