// The files that a user drops or chooses. They are read where they lie, and never sent anywhere.

/** @import { Choice } from "./messages.js" */

/** @param {string} path */
const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1).normalize().toLowerCase();

/**
 * The file at a path. A dialog gives files without their folders, so a name alone will do if only one has it.
 * @param {Map<string, File>} files
 * @param {string} path
 * @returns {File | undefined}
 */
export function find(files, path) {
  const named = [...files].filter(([other]) => nameOf(other) === nameOf(path));
  return files.get(path) ?? (named.length === 1 ? named[0]?.[1] : undefined);
}

/**
 * Which of some files to open. A single file of any kind is tried, and the viewer says what is wrong with it.
 * @param {Map<string, File>} files
 * @returns {Choice | string} or why none
 */
export function choose(files) {
  const paths = [...files.keys()];
  const scenes = paths.length === 1 ? paths : paths.filter((path) => /\.(glb|gltf)$/i.test(path));
  const [path] = scenes;
  if (path === undefined) return "None of those files is a .glb or .gltf";
  if (scenes.length > 1) return `Those files hold ${scenes.length} scenes. Choose one, with the files that it needs`;
  // A file that is merely called `city` is not the built-in scene.
  return { path: path.includes(".") ? path.slice(1) : path, files };
}

/**
 * @param {Iterable<File>} files
 * @returns {Map<string, File>}
 */
export const byName = (files) => new Map([...files].map((file) => [`/${file.name}`, file]));

/**
 * All that was dropped, with what is in its folders.
 * @param {DataTransfer} transfer
 * @returns {Promise<Map<string, File>>}
 */
export async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some((entry) => entry.isDirectory)) return byName(transfer.files);
  const files = /** @type {Map<string, File>} */ (new Map());
  for (const entry of entries) {
    if (entry.isFile) {
      const file = /** @type {FileSystemFileEntry} */ (entry);
      files.set(entry.fullPath, await new Promise((done, fail) => file.file(done, fail)));
      continue;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    // A folder is listed in batches, and an empty one is the end.
    for (let before = -1; before < entries.length; ) {
      before = entries.length;
      /** @type {FileSystemEntry[]} */
      const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
      entries.push(...batch.filter(({ name }) => !name.startsWith(".") && name !== "__MACOSX"));
    }
  }
  return files;
}
