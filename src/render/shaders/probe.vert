// A box around part of the world, drawn only to ask whether any of it could be seen.
uniform mat4 to_clip;
uniform vec3 low;
uniform vec3 high;

in vec3 position;

void main() {
    gl_Position = to_clip * vec4(mix(low, high, position), 1.0);
    // A few steps of the depth buffer nearer, so that rounding never hides what is inside.
    gl_Position.z -= 2e-6 * gl_Position.w;
}
