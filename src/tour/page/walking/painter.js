// Draws a frame: what is solid, then the sky, then glass and the doors that are fading.

import { linearPart, toClip, toWay } from "./camera.js";
import { floats, integers, minus, world } from "./data.js";
import { lightUniforms, loadLight, mirroredAt, probeUniforms } from "./light.js";
import { lampsFrom, motions, opacityOf } from "./movers.js";
import { farthestFirst, mesh } from "./triangles.js";
import { eyePlace, walker } from "./walker.js";
import { ATTRIBUTES, SAMPLERS, bindTable, bufferOf, compile, halfFloatTexture, imageTexture, isSoftware, samplerOf } from "./webgl.js";

/** @typedef {import("./data.js").Uniforms} Uniforms */
/** @typedef {{gl: WebGL2RenderingContext, programs: import("./webgl.js").Program[], images: WebGLTexture[],
 * samplers: Map<import("./data.js").Sampler, WebGLSampler>, environmentMaps: WebGLTexture[]}} Painter */

/** The floats in the shaders' block of lights. */
const LAMP_FLOATS = 4 * 128;
/** A surface that wins over another in its plane is this share nearer, which outweighs the rounding of positions. */
const TIE_BREAK = 5e-4;
/** A phone's screen can have more pixels than this for each of the page's, and more than its GPU can fill. */
const MOST_PIXEL_RATIO = 2;

/** @type {(canvas: HTMLCanvasElement) => Promise<Painter>} The triangles must have been loaded. */
export async function painterFor(canvas) {
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: !isSoftware });
  if (!gl) throw new Error("WebGL 2 is missing or switched off");
  const { geometry, shading, baked } = world;
  for (const [name, { width, values }] of Object.entries(geometry.attributes)) {
    bufferOf(gl, gl.ARRAY_BUFFER, name === "position" ? mesh.positions : await floats(values));
    gl.enableVertexAttribArray(ATTRIBUTES.indexOf(name));
    gl.vertexAttribPointer(ATTRIBUTES.indexOf(name), width, gl.FLOAT, false, 0, 0);
  }
  bufferOf(gl, gl.ELEMENT_ARRAY_BUFFER, mesh.indices);
  gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, bufferOf(gl, gl.UNIFORM_BUFFER, new Float32Array(LAMP_FLOATS)));
  const images = await Promise.all(world.images.map((image) => imageTexture(gl, image)));
  const environmentMaps = [];
  if (baked) {
    const side = baked.environmentSide;
    for (const { texels } of baked.environmentMaps) {
      environmentMaps.push(halfFloatTexture(gl, [side, side], Math.log2(side) + 1, Uint16Array.from(await integers(texels), (it) => it * texels.unit)));
    }
    // It is the last to be made, so it stays bound to the first unit.
    halfFloatTexture(gl, baked.size, 1, await loadLight(baked));
    gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf("sheets"));
    bindTable(gl, await floats(baked.sheets));
  }
  const maps = geometry.batches.flatMap(({ call, door }) => Object.values(call.maps).concat(Object.values(door?.call.maps ?? {})));
  for (const switched of [gl.DEPTH_TEST, gl.POLYGON_OFFSET_FILL]) gl.enable(switched);
  gl.depthFunc(gl.LEQUAL);
  gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  const samplers = new Map(maps.map((map) => [map, samplerOf(gl, map)]));
  return { gl, programs: shading.programs.map((program) => compile(gl, program)), images, samplers, environmentMaps };
}

/** @type {(painter: Painter, program: number, uniforms: Uniforms) => void} */
function use({ gl, programs }, program, uniforms) {
  gl.useProgram(programs[program].id);
  programs[program].setters.forEach((set, name) => name in uniforms && set(uniforms[name]));
}

/** @type {(painter: Painter, eye: number[]) => Uniforms} Binds the environment map that serves here. */
function mirror({ gl, environmentMaps }, eye) {
  const index = world.baked ? mirroredAt(walker.feet.on.viewpoint) : -1;
  if (!world.baked || index < 0) return {};
  const { origin, sides } = world.baked.environmentMaps[index];
  gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf("environment_map"));
  gl.bindTexture(gl.TEXTURE_2D, environmentMaps[index]);
  const [along, against] = [0, 1].map((way) => sides.filter((_, side) => side % 2 === way));
  return { environment_origin: minus(origin, eye), environment_along: along, environment_against: against };
}

/** @type {(painter: Painter, batch: import("./data.js").Batch, opacity: number, frame: Uniforms, eye: number[]) => void} */
function drawBatch(painter, batch, opacity, frame, eye) {
  const [{ gl }, { program, uniforms, maps }] = [painter, batch.door && opacity < 1 ? batch.door.call : batch.call];
  const motion = batch.mover === null ? new DOMMatrix() : motions[batch.mover];
  use(painter, program, {
    ...frame,
    ...uniforms,
    ...(batch.probe && probeUniforms(batch.probe)),
    base_color: uniforms.base_color.map((value, at) => (at === 3 ? value * opacity : value)),
    to_space: new DOMMatrix().scale3d(1 - TIE_BREAK * batch.nearer).translate(-eye[0], -eye[1], -eye[2]).multiply(motion).toFloat32Array(),
    normal_to_space: linearPart(motion),
  });
  for (const [name, map] of Object.entries(maps)) {
    gl.activeTexture(gl.TEXTURE0 + SAMPLERS.indexOf(name));
    gl.bindTexture(gl.TEXTURE_2D, painter.images[map.image]);
    gl.bindSampler(SAMPLERS.indexOf(name), painter.samplers.get(map) ?? null);
  }
  if (batch.isGlass) {
    const { x, y, z } = motion.inverse().transformPoint({ x: eye[0], y: eye[1], z: eye[2] });
    const ordered = farthestFirst(batch, [x, y, z]);
    if (ordered) gl.bufferSubData(gl.ELEMENT_ARRAY_BUFFER, 4 * batch.first, ordered);
  }
  gl[batch.isTwoSided ? "disable" : "enable"](gl.CULL_FACE);
  gl.polygonOffset(0, -4 * batch.nearer);
  gl.drawElements(gl.TRIANGLES, batch.count, gl.UNSIGNED_INT, 4 * batch.first);
}

/** @type {(eye: number[]) => {batch: import("./data.js").Batch, opacity: number}[]} Each takes one draw call. */
function merged(eye) {
  const all = /** @type {ReturnType<typeof merged>} */ ([]);
  for (const batch of world.geometry.batches) {
    const [last, opacity] = [all[all.length - 1], batch.door ? opacityOf(batch.door.bounds, eye) : 1];
    if (batch.isLikeLast && opacity === 1 && last.opacity === 1) last.batch.count += batch.count;
    else all.push({ batch: { ...batch }, opacity });
  }
  return all;
}

export function paint(/** @type {Painter} */ painter) {
  const [{ gl }, { shading }, eye] = [painter, world, eyePlace()];
  const [width, height] = [innerWidth, innerHeight].map((side) => Math.round(side * Math.min(devicePixelRatio, MOST_PIXEL_RATIO)));
  if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
  const frame = { ...shading.uniforms, ...lightUniforms(), ...mirror(painter, eye), to_clip: toClip().toFloat32Array(), to_way: toWay() };
  const batches = merged(eye);
  const draw = (/** @type {boolean} */ isBlended) => {
    gl[isBlended ? "enable" : "disable"](gl.BLEND);
    for (const { batch, opacity } of batches) if (opacity > 0 && (batch.isGlass || opacity < 1) === isBlended) drawBatch(painter, batch, opacity, frame, eye);
  };
  const [red, green, blue] = shading.clear ?? [0, 0, 0];
  gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  gl.bufferSubData(gl.UNIFORM_BUFFER, 0, new Float32Array(lampsFrom(eye)));
  gl.depthMask(true);
  gl.clearColor(red, green, blue, 1);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  draw(false);
  gl.depthMask(false);
  if (shading.real && shading.real.sky !== null) {
    use(painter, shading.real.sky, frame);
    gl.disable(gl.CULL_FACE);
    gl.polygonOffset(0, 0);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
  draw(true);
}
