uniform mat3 to_way;
uniform vec3 sun_disc;

in vec2 v_clip;

out vec4 pixel;

// The cosine of the sun's radius, which is drawn a little larger than life.
const float SUN_EDGE = 0.99992;

void main() {
    vec3 way = normalize(to_way * vec3(v_clip, 1.0));
    float off = 1.0 - dot(way, sun_way);
    float glare = 0.25 / (1.0 + 150.0 * off) + 8.0 * clamp(4.0 - 4.0 * off / (1.0 - SUN_EDGE), 0.0, 1.0);
    vec3 light = sky_toward(way.y) + sun_disc * (glare * clamp(30.0 * way.y, 0.0, 1.0));
    pixel = vec4(tone_mapped(light * sky_exposure), 1.0);
}
