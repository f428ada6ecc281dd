uniform mat3 to_way;
uniform vec3 sun_disc;

in vec2 v_clip;

out vec4 pixel;

// The cosine of the sun's radius, which is drawn a little larger than life.
const float SUN_EDGE = 0.99992;

// A smooth wave from 0 to 1, with a period of 1.
vec4 waves(vec4 at) {
    vec4 tooth = abs(2.0 * fract(at) - 1.0);
    return tooth * tooth * (3.0 - 2.0 * tooth);
}

// Lays hills, and woods before them, over the sky. They are under 2 degrees high, and give a window something to show.
vec3 behind_skyline(vec3 sky, vec3 way) {
    // This runs from 0 to 1 round the horizon, and costs less than an angle.
    float bearing = 0.25 * way.x / (abs(way.x) + abs(way.z) + 1e-9);
    bearing = way.z < 0.0 ? 0.5 - bearing : bearing;
    vec4 slow = waves(bearing * vec4(3.0, 7.0, 17.0, 29.0) + vec4(0.1, 0.7, 0.3, 0.5));
    vec4 quick = waves(bearing * vec4(71.0, 163.0, 311.0, 523.0));
    float hills = dot(slow, vec4(0.014, 0.011, 0.004, 0.0015));
    float woods = (0.5 + slow.z * slow.w) * (0.004 + dot(quick, vec4(0.002, 0.0016, 0.0011, 0.0007)));
    vec2 cover = step(0.0, way.y) * clamp((vec2(hills, woods) - way.y) / fwidth(way.y) + 0.5, 0.0, 1.0);
    return mix(mix(sky, mix(ground, zenith * 0.5 + horizon * 0.3, 0.62), cover.x), mix(0.4 * ground, horizon, 0.13), cover.y);
}

void main() {
    vec3 way = normalize(to_way * vec3(v_clip, 1.0));
    float off = 1.0 - dot(way, sun_way);
    float glare = 0.25 / (1.0 + 150.0 * off) + 8.0 * clamp(4.0 - 4.0 * off / (1.0 - SUN_EDGE), 0.0, 1.0);
    vec3 light = sky_toward(way.y) + sun_disc * (glare * clamp(30.0 * way.y, 0.0, 1.0));
#if SKYLINE
    light = behind_skyline(light, way);
#endif
    pixel = vec4(tone_mapped(light * sky_exposure), 1.0);
}
