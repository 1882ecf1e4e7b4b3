// A view as text, which is the same in the element's attributes and in our page's address.

/** @import { Point, Pose, Sections, View } from "./occlux-viewer.js" */

export const VIEW_KEYS = /** @type {const} */ (["mode", "camera", "frozen", "sections"]);

/** @param {string} key @param {string} text */
function parsePose(key, text) {
  const numbers = text.trim().split(/[\s,]+/).map(Number);
  if (numbers.length !== 6 || !numbers.every(Number.isFinite)) throw new Error(`${key} is "${text}", and should be six numbers: an eye and a target`);
  return /** @type {Pose} */ ({ eye: numbers.slice(0, 3), target: numbers.slice(3) });
}

/** @param {string} text @returns {Sections} */
function parseSections(text) {
  const side = (/** @type {string} */ part) => {
    const [name, at, more] = part.split(":").map((half) => half.trim());
    if (!at || more !== undefined || !Number.isFinite(Number(at))) throw new Error(`sections has "${part}", and should be like top:2.5,-x:10`);
    return [name, Number(at)];
  };
  return Object.fromEntries(text.split(",").filter((part) => part.trim()).map(side));
}

/**
 * A key whose text is `null` goes back to its default, and one with none is left as it is.
 * @param {(key: string) => string | null | undefined} textOf
 * @param {(error: Error) => void} complain hears of each text that is left out for being wrong
 * @returns {Partial<View>}
 */
export function parseView(textOf, complain) {
  /** @type {Record<keyof View, (text: string | null) => unknown>} */
  const parsers = {
    mode: (text) => text || "hybrid",
    camera: (text) => (text ? parsePose("camera", text) : undefined),
    frozen: (text) => (text ? parsePose("frozen", text) : null),
    sections: (text) => parseSections(text ?? ""),
  };
  const entries = VIEW_KEYS.flatMap((key) => {
    const text = textOf(key);
    try {
      return text === undefined ? [] : [[key, parsers[key](text)]];
    } catch (error) {
      complain(/** @type {Error} */ (error));
      return [];
    }
  });
  return Object.fromEntries(entries);
}

/** The text of each key that is not at its default. @param {View} view @returns {[string, string][]} */
export function formatView({ mode, camera, frozen, sections }) {
  // Millimetres, or finer in a scene that is tiny.
  const reach = Math.hypot(...camera.eye.map((at, axis) => at - (camera.target[axis] ?? 0)));
  const decimals = Math.min(Math.max(3, 3 - Math.floor(Math.log10(reach))), 20);
  const numbers = (/** @type {Point} */ point) => point.map((at) => at.toFixed(decimals));
  const pose = (/** @type {Pose | null} */ it) => (it ? [it.eye, it.target].flatMap(numbers).join() : "");
  const sides = Object.entries(sections).map(([name, at]) => `${name}:${Number(at.toFixed(decimals))}`);
  return Object.entries({ mode, camera: pose(camera), frozen: pose(frozen), sections: sides.join() }).filter(([, text]) => text);
}
