// Keeps the view in the page's address, as `#at=X,Y,Z&yaw=A&pitch=A`.

/** @typedef {{at: number[], yaw?: number, pitch?: number}} Address */

/** The address is written this long after the last change, since browsers limit how often it may be. */
const SETTLING_MS = 200;

let pending = { timer: 0, hash: "" };

function flushAddress() {
  clearTimeout(pending.timer);
  if (pending.hash) history.replaceState(null, "", pending.hash);
  pending = { timer: 0, hash: "" };
}

/** @type {(view: Required<Address>, isNewPlace?: boolean) => void} Back returns to where a new place was come from. */
export function writeAddress({ at, yaw, pitch }, isNewPlace = false) {
  const hash = `#at=${at}&yaw=${Number(yaw.toFixed(1))}&pitch=${Number(pitch.toFixed(1))}`;
  if (isNewPlace) {
    flushAddress();
    history.pushState(null, "", hash);
  } else {
    clearTimeout(pending.timer);
    pending = { timer: setTimeout(flushAddress, SETTLING_MS), hash };
  }
}

/** @type {() => Address | null} Whatever was waiting to be written is dropped. */
export function readAddress() {
  clearTimeout(pending.timer);
  pending = { timer: 0, hash: "" };
  const parts = new URLSearchParams(location.hash.slice(1));
  const at = (parts.get("at") ?? "").split(",").map(parseFloat);
  const [yaw, pitch] = ["yaw", "pitch"].map((name) => [parseFloat(parts.get(name) ?? "")].find(Number.isFinite));
  return at.length === 3 && at.every(Number.isFinite) ? { at, yaw, pitch } : null;
}
