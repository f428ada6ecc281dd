// Finds the normal of a surface, and the way to the eye.
uniform vec4 viewer;

in vec3 v_position;
in vec3 v_normal;
in vec2 v_base_uv;
#if IMPOSTOR
uniform sampler2D impostor_normals;
flat in mat3 v_turn;
#endif

#if FACES
vec3 toward_viewer() {
    return normalize(viewer.xyz - v_position * viewer.w);
}

// The normal of the side that faces the eye.
vec3 facing_normal() {
#if IMPOSTOR
    return normalize(v_turn * (texture(impostor_normals, v_base_uv).xyz - 0.5));
#endif
    vec3 flat_normal = normalize(cross(dFdx(v_position), dFdy(v_position)));
#if SMOOTH
    if (dot(v_normal, v_normal) > 1e-12) {
        return normalize(dot(v_normal, flat_normal) < 0.0 ? -v_normal : v_normal);
    }
#endif
    return flat_normal;
}
#endif
