// Space here has the world's axes and the eye at its origin, so that f32 is precise near the eye.
uniform mat4 to_space;
uniform mat3 normal_to_space;
uniform mat4 to_clip;

in vec3 position;
in vec2 uv;
in vec3 normal;
in vec4 color;

#if LIT || SHADED || FOG || NORMALS || XRAY
out vec3 v_position;
#endif
#if TEXTURED || GLOW_TEXTURED
out vec2 v_uv;
#endif
#if SMOOTH
out vec3 v_normal;
#endif
#if VERTEX_COLORS
out vec4 v_color;
#endif

// A depth pass and the pass that colours must agree exactly.
invariant gl_Position;

void main() {
    vec3 place = (to_space * vec4(position, 1.0)).xyz;
#if LIT || SHADED || FOG || NORMALS || XRAY
    v_position = place;
#endif
#if TEXTURED || GLOW_TEXTURED
    // Images are uploaded top row first, and T = 0 is the bottom row.
    v_uv = vec2(uv.x, 1.0 - uv.y);
#endif
#if SMOOTH
    v_normal = normal_to_space * normal;
#endif
#if VERTEX_COLORS
    v_color = color;
#endif
#if ON_TOP
    // Along the line of sight, so that a line or a highlight shows on the face that it lies in.
    place *= 0.998;
#endif
    gl_Position = to_clip * vec4(place, 1.0);
}
