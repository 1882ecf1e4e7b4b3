// The files that a user drops, chooses or saves. They are never sent anywhere.

/** @import { FileSet } from "./messages.js" */

/** The program cannot load a larger file. */
export const MOST_BYTES = 2 ** 31;

/** @param {string} path */
const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1).normalize().toLowerCase();

/**
 * The file at a path. A dialog gives files without their folders, so a name alone will do if only one has it.
 * @param {FileSet | undefined} set
 * @param {string} path
 * @returns {File | undefined}
 */
export function find(set, path) {
  if (!set || set.fetched || set.files.has(path)) return set?.files.get(path);
  const named = [...set.files].filter(([other]) => nameOf(other) === nameOf(path));
  return named.length === 1 ? named[0]?.[1] : undefined;
}

/**
 * Which of some files to open. A single file of any kind is tried, and the viewer says what is wrong with it.
 * @param {Map<string, File>} files
 * @param {number} number
 * @returns {Promise<FileSet>}
 */
export async function choose(files, number) {
  files = new Map([...files].map(([path, file]) => [path.replace(/^\/?/, "/"), file]));
  const paths = [...files.keys()];
  const scenes = paths.length === 1 ? paths : paths.filter((path) => /\.(glb|gltf)$/i.test(path));
  const [path] = scenes;
  if (path === undefined) throw new Error("None of those files is a .glb or .gltf");
  if (scenes.length > 1) throw new Error(`Those files hold ${scenes.length} scenes. Choose one, with the files that it needs`);
  // A file that is merely called `city` is not the built-in scene.
  const original = files.get(path);
  if (original) files.set(path, await copyOf(original));
  return { number, path: path.includes(".") ? path.slice(1) : path, files, original };
}

/**
 * A browser cannot read a file that has changed since it was chosen, and a save has to read the scene again.
 * The browser keeps this copy outside the program's memory.
 * @param {File} file
 */
async function copyOf(file) {
  if (file.size > MOST_BYTES) return file;
  const copied = new Response(file.stream()).blob();
  return copied.then((blob) => new File([blob], file.name), () => file);
}

/** @param {File} file */
export const hasChanged = (file) => file.slice(0, 1).arrayBuffer().then(() => false, () => true);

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

/** Hands a file to the browser as a download. @param {string} name @param {Blob} file */
export function save(name, file) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
