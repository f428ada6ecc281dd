// Space here has the world's axes and the eye at its origin, so that f32 is precise near the eye.
uniform mat4 to_clip;
uniform vec4 viewer;
// Rows that take (S, T, 1) to a place in each image.
uniform vec3 base_u, base_v, glow_u, glow_v, finish_u, finish_v, normal_u, normal_v, occlusion_u, occlusion_v;

#if INSTANCED
in vec4 row0, row1, row2;
#else
uniform mat4 to_space;
uniform mat3 normal_to_space;
#endif
#if CLIPPED
// Always six, since glium cannot reflect an array of one.
uniform vec4 planes[6];
out float gl_ClipDistance[6];
#endif

#if SPLAT
// The pixels in one unit at a distance of 1, and the least and most that a point may take.
uniform vec3 splat;
// The lowest height, and the span from there to the highest.
uniform vec2 heights;
#endif

in vec3 position;
in vec2 uv0, uv1;
in vec3 normal;
in vec4 color;

// The linker drops the outputs that a variant does not read.
out vec3 v_position, v_normal;
out vec2 v_base_uv, v_glow_uv, v_finish_uv, v_normal_uv, v_occlusion_uv;
out vec4 v_color;
#if IMPOSTOR
flat out mat3 v_turn;
#endif
#if CHARTED
uniform vec3 sun_way;
in vec2 chart;
in vec3 page;
centroid out vec3 v_chart;
flat out vec3 v_page;
out float v_sun;
#elif BAKED
uniform sampler2D sheets;
centroid out vec3 v_chart;
flat out vec4 v_sheet;
#elif REAL && INSTANCED
in vec4 probe;
flat out vec4 v_probe;
#endif

// A depth pass and the pass that colours must agree exactly.
invariant gl_Position;

// A map's UV set is 1 or 2. The compiler drops the other, so the vertices need not have it.
#define ST(set) (set == 1 ? uv0 : uv1)

vec2 mapped(vec2 st, vec3 u, vec3 v) {
    return vec2(dot(st, u.xy) + u.z, dot(st, v.xy) + v.z);
}

vec3 placed(vec4 point) {
#if INSTANCED
    return vec3(dot(row0, point), dot(row1, point), dot(row2, point));
#else
    return (to_space * point).xyz;
#endif
}

// A mirrored copy may get a reversed normal, since the side that faces the eye is the one that is lit.
vec3 turned(vec3 direction) {
#if INSTANCED
    float shrink = inversesqrt(dot(row0.xyz, row0.xyz) + dot(row1.xyz, row1.xyz) + dot(row2.xyz, row2.xyz));
    vec3 a = row0.xyz * shrink, b = row1.xyz * shrink, c = row2.xyz * shrink;
    return direction * mat3(cross(b, c), cross(c, a), cross(a, b));
#else
    return normal_to_space * direction;
#endif
}

// The colours, in sRGB, run from slate blue through teal and green to sand.
vec3 height_color(float share) {
    vec3 low = mix(vec3(0.33, 0.42, 0.72), vec3(0.3, 0.72, 0.7), clamp(2.5 * share, 0.0, 1.0));
    return mix(low, vec3(0.98, 0.88, 0.6), clamp((share - 0.4) / 0.6, 0.0, 1.0));
}

void main() {
    vec3 place = placed(vec4(position, 1.0));
#if FACES || FOG
    v_position = place;
#endif
#if BASE_MAP
    v_base_uv = mapped(ST(BASE_MAP), base_u, base_v);
#endif
#if GLOW_MAP
    v_glow_uv = mapped(ST(GLOW_MAP), glow_u, glow_v);
#endif
#if FINISH_MAP
    v_finish_uv = mapped(ST(FINISH_MAP), finish_u, finish_v);
#endif
#if NORMAL_MAP
    v_normal_uv = mapped(ST(NORMAL_MAP), normal_u, normal_v);
#endif
#if OCCLUSION_MAP
    v_occlusion_uv = mapped(ST(OCCLUSION_MAP), occlusion_u, occlusion_v);
#endif
#if CHARTED
    // The factor keeps a compiler from taking the last component as a constant.
    v_chart = vec3(chart, 1.0) * page.y;
    v_page = page;
#if SUNLIT
    v_sun = dot(normalize(turned(normal)), sun_way);
#endif
#elif BAKED
    // See `BakedLight::second_uv`.
    v_sheet = texelFetch(sheets, ivec2(uv1), 0);
    v_chart = vec3(mix(v_sheet.xy, v_sheet.zw, 2.0 * fract(uv1) - 0.5), 1.0) * v_sheet.z;
#elif REAL && INSTANCED
    v_probe = probe;
#endif
#if SMOOTH
    v_normal = turned(normal);
#endif
#if IMPOSTOR
    v_turn = mat3(turned(vec3(1.0, 0.0, 0.0)), turned(vec3(0.0, 1.0, 0.0)), turned(vec3(0.0, 0.0, 1.0)));
    // Turning reverses the normals of a mirrored copy.
    v_turn *= sign(dot(placed(vec4(1.0, 0.0, 0.0, 0.0)), v_turn[0]));
#endif
#if VERTEX_COLORS
    v_color = color;
#endif
#if BY_HEIGHT
    v_color = vec4(height_color((place.y - heights.x) / heights.y), 1.0);
#endif
#if CLIPPED
    for (int i = 0; i < 6; i++) {
        gl_ClipDistance[i] = dot(planes[i], vec4(place, 1.0));
    }
#endif
#if ON_TOP
    // Moving along the line of sight lets a line or a highlight show on the face that it lies in.
    place += 0.002 * (viewer.xyz - place * viewer.w);
#elif BLENDED
    // Glass moves just enough to win cleanly over a wall in the same plane.
    place += 1e-5 * (viewer.xyz - place * viewer.w);
#endif
    gl_Position = to_clip * vec4(place, 1.0);
#if SPLAT
    float width = length(placed(vec4(uv0.x, 0.0, 0.0, 0.0)));
    gl_PointSize = clamp(width * splat.x / gl_Position.w, splat.y, splat.z);
#endif
}
