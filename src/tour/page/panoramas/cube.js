// Shows a stop as a cube of six pictures around the eye. CSS does the perspective, so it needs no WebGL.

import { RADIAN, figures } from "../document.js";
import { eye, focal, seen, sides, spread, stops } from "./common.js";

/** @typedef {{element: HTMLElement, stop: number}} Cube */

/** @type {(stop: number) => Promise<Cube>} Its pictures are ready to draw. */
export async function cubeOf(stop) {
  const element = Object.assign(document.createElement("div"), { className: "cube" });
  const pictures = [...figures[stop].querySelectorAll("img")].map(({ src }) => Object.assign(new Image(), { src, alt: "" }));
  await Promise.allSettled(pictures.map((picture) => picture.decode()));
  element.append(...pictures);
  return { element, stop };
}

/** @type {(cube: Cube, shift: number[]) => void} The shift of the eye is in halves of the cube's width. */
export function drawCube({ element, stop }, [x, y, z]) {
  const corner = Math.atan(Math.hypot(innerWidth, innerHeight) / 2 / focal());
  // From the middle of a side to its corner is 55°, and more from an eye that has moved.
  const widest = Math.cos(Math.min(corner + (x || z ? 80 : 57) * RADIAN, Math.PI));
  element.querySelectorAll("img").forEach((side, at) => {
    const [yaw, pitch] = [stops[stop].yaw + sides[at][0], sides[at][1]];
    const [level, half] = [Math.cos(pitch * RADIAN), side.naturalWidth / 2 / spread];
    const normal = [-Math.sin(yaw * RADIAN) * level, Math.sin(pitch * RADIAN), -Math.cos(yaw * RADIAN) * level];
    side.style.visibility = seen(normal)[2] > widest ? "" : "hidden";
    side.style.transform = `translate(-50%, -50%) perspective(${focal()}px) translateZ(${focal()}px)
      rotateX(${eye.pitch}deg) rotateY(${-eye.yaw}deg) translate3d(${-x * half}px, ${y * half}px, ${-z * half}px)
      rotateY(${yaw}deg) rotateX(${-pitch}deg) translateZ(${-half}px)`;
  });
}
