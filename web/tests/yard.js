// A blue wall with 25 red crates behind it, as a .gltf and its buffer.

export const isWall = (red, green, blue) => blue > 100 && red < 20 && green < 20;
export const isCrate = (red, green, blue) => red > 100 && green < 20 && blue < 20;

/** `wall` is the wall's `extras`. */
export function yard(wall = {}) {
  const corners = Float32Array.from({ length: 24 }, (_, at) => ((at / 3) & (1 << at % 3) ? 1 : -1));
  const faces = [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
  const once = faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
  // Each crate is many triangles over, so that culling pays.
  const indices = Uint16Array.from(Array(60).fill(once).flat());
  const material = (baseColorFactor) => ({ pbrMetallicRoughness: { baseColorFactor }, extensions: { KHR_materials_unlit: {} } });
  const mesh = (material) => ({ primitives: [{ attributes: { POSITION: 0 }, indices: 1 + material, material }] });
  const crate = (_, cell) => ({ mesh: 1, scale: [0.3, 0.3, 0.3], translation: [(cell % 5) - 2, 0, -10 - Math.floor(cell / 5)] });
  const nodes = [{ mesh: 0, scale: [2, 1.2, 0.2], translation: [0, 0, -5], extras: wall }, ...Array.from({ length: 25 }, crate)];
  const document = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_unlit"],
    scenes: [{ nodes: [...nodes.keys()], extras: { occluxTour: [[0, 0, 0, 0, 0, -1]] } }],
    nodes,
    meshes: [mesh(0), mesh(1)],
    materials: [material([0, 0, 1, 1]), material([1, 0, 0, 1])],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 8, type: "VEC3", min: [-1, -1, -1], max: [1, 1, 1] },
      ...[once, indices].map(({ length }) => ({ bufferView: 1, componentType: 5123, count: length, type: "SCALAR" })),
    ],
    bufferViews: [
      { buffer: 0, byteLength: 96 },
      { buffer: 0, byteOffset: 96, byteLength: indices.byteLength },
    ],
    buffers: [{ uri: "parts/the%20yard.bin", byteLength: 96 + indices.byteLength }],
  };
  const buffer = Buffer.concat([corners, indices].map(({ buffer }) => Buffer.from(buffer)));
  return { "yard.gltf": JSON.stringify(document), "the yard.bin": buffer };
}

/** The page's address for a light first scene. */
export const LIGHT = "/site/#scene=train";

/** Drops the yard on a page that has started. */
export async function openYard(tab, wall) {
  await tab.title(/drawn/);
  await tab.drop(yard(wall));
  await tab.title(/^yard/);
}
