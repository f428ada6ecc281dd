uniform float near;

void main() {
#if WRITES_DEPTH
    gl_FragDepth = near * gl_FragCoord.w;
#endif
}
