// Makes WebGL's objects: programs, buffers and textures.

import { blobOf, world } from "./data.js";

/** @typedef {WebGL2RenderingContext} GL */
/** @typedef {{id: WebGLProgram, setters: Map<string, (value: ArrayLike<number>) => void>}} Program */

/** Each has its index as its location. */
export const ATTRIBUTES = ["position", "uv0", "uv1", "normal", "color"];
/** Each has its index as its texture unit. */
export const SAMPLERS = ["atlas", "sheets", "environment_map", "base_image", "glow_image", "finish_image", "normal_image", "occlusion_image"];
const ANISOTROPY = 8;

/** @type {(gl: GL, program: {head: string, sources: number[]}) => Program} */
export function compile(gl, { head, sources }) {
  const id = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((stage, at) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
    gl.shaderSource(shader, head + world.shading.sources[sources[at]]);
    gl.compileShader(shader);
    gl.attachShader(id, shader);
    return shader;
  });
  ATTRIBUTES.forEach((name, location) => gl.bindAttribLocation(id, location, name));
  gl.linkProgram(id);
  if (!gl.getProgramParameter(id, gl.LINK_STATUS)) {
    throw new Error(`a shader failed: ${shaders.map((shader) => gl.getShaderInfoLog(shader)).join("")}${gl.getProgramInfoLog(id)}`);
  }
  gl.useProgram(id);
  SAMPLERS.forEach((name, unit) => gl.uniform1i(gl.getUniformLocation(id, name), unit));
  const uniforms = Array.from({ length: gl.getProgramParameter(id, gl.ACTIVE_UNIFORMS) }, (_, at) => gl.getActiveUniform(id, at));
  return { id, setters: new Map(uniforms.filter((it) => it !== null).map(({ name, type }) => [name, setter(gl, gl.getUniformLocation(id, name), type)])) };
}

/** @type {(gl: GL, location: WebGLUniformLocation | null, type: number) => (value: ArrayLike<number>) => void} */
function setter(gl, location, type) {
  return (value) => {
    const values = Float32Array.from(value);
    if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, false, values);
    else if (type === gl.FLOAT_MAT3) gl.uniformMatrix3fv(location, false, values);
    else [gl.uniform1fv, gl.uniform2fv, gl.uniform3fv, gl.uniform4fv][values.length - 1].call(gl, location, values);
  };
}

/** @type {(gl: GL, target: number, data: ArrayBufferView) => WebGLBuffer} It is left bound. */
export function bufferOf(gl, target, data) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, data, gl.STATIC_DRAW);
  return buffer;
}

/** @type {(gl: GL, size: number[], levels: number, texels: Uint16Array) => WebGLTexture} The levels follow each other in `texels`. */
export function halfFloatTexture(gl, [width, height], levels, texels) {
  const [texture, largest] = [gl.createTexture(), gl.getParameter(gl.MAX_TEXTURE_SIZE)];
  if (Math.max(width, height) > largest) throw new Error(`it takes no texture over ${largest} pixels wide`);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, levels, gl.RGBA16F, width, height);
  for (let [level, first] = [0, 0]; level < levels; first += 4 * (width >> level) * (height >> level), level++) {
    gl.texSubImage2D(gl.TEXTURE_2D, level, 0, 0, width >> level, height >> level, gl.RGBA, gl.HALF_FLOAT, texels, first);
  }
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
  return texture;
}

/** @type {(gl: GL, entries: Float32Array) => void} Makes and binds a square texture with four floats in each entry. */
export function bindTable(gl, entries) {
  const side = Math.sqrt(entries.length / 4);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, side, side);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, side, side, gl.RGBA, gl.FLOAT, entries);
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
}

/** @type {(gl: GL, base64: string) => Promise<WebGLTexture>} Its bytes stay as they are, since the shaders do all conversion. */
export async function imageTexture(gl, base64) {
  const pixels = await createImageBitmap(blobOf(base64), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  gl.generateMipmap(gl.TEXTURE_2D);
  pixels.close();
  return texture;
}

/** Whether there is no GPU. Antialiasing and anisotropy would then slow a walk to a frame a second. */
export const isSoftware = (() => {
  const gl = document.createElement("canvas").getContext("webgl2");
  const name = gl?.getParameter(gl.RENDERER) ?? "";
  const hidden = /webkit/i.test(name) && gl?.getExtension("WEBGL_debug_renderer_info");
  return /llvmpipe|swiftshader|software|basic render/i.test(hidden ? gl?.getParameter(hidden.UNMASKED_RENDERER_WEBGL) : name);
})();

/** @type {(gl: GL, sampler: import("./data.js").Sampler) => WebGLSampler} */
export function samplerOf(gl, { wrap, isNearest, hasMipmaps }) {
  const [sampler, anisotropic] = [gl.createSampler(), gl.getExtension("EXT_texture_filter_anisotropic")];
  const [near, far] = isNearest ? [gl.NEAREST, gl.NEAREST_MIPMAP_LINEAR] : [gl.LINEAR, gl.LINEAR_MIPMAP_LINEAR];
  gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, near);
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, hasMipmaps ? far : near);
  [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis, at) => gl.samplerParameteri(sampler, axis, [gl.REPEAT, gl.MIRRORED_REPEAT, gl.CLAMP_TO_EDGE][wrap[at]]));
  if (anisotropic && hasMipmaps && !isNearest && !isSoftware) gl.samplerParameterf(sampler, anisotropic.TEXTURE_MAX_ANISOTROPY_EXT, ANISOTROPY);
  return sampler;
}
