// Our own page: one viewer that fills the window, whose view is the address, and which opens what is dropped on it.

import { dropped } from "./files.js";
import { readLink, watchLink, writeLink } from "./link.js";
import "./occlux-viewer.js";
import { VIEW_KEYS, formatView, parseView } from "./view.js";

const viewer = /** @type {import("./occlux-viewer.js").OccluxViewer} */ (document.querySelector("occlux-viewer"));
const openButton = /** @type {HTMLButtonElement} */ (document.getElementById("open"));
/** How many addresses are still being followed. The view on show must not take their place meanwhile. */
let following = 0;

async function follow() {
  const link = readLink();
  const faults = [...link.keys()].filter((key) => !["src", "scene", ...VIEW_KEYS].includes(key)).map((key) => `${key} is not a part of an address`);
  const view = parseView((key) => link.get(key), (error) => faults.push(error.message));
  const [src, scene, { loaded }] = [link.get("src"), link.get("scene"), viewer];
  const isShown = loaded && (src ? URL.parse(src, location.href)?.href === loaded.src : !scene || scene === loaded.scene);
  following++;
  const done = isShown ? viewer.setView(view) : viewer.load(src || { scene: scene || "city" }, view);
  if (faults.length > 0) viewer.showMessage(`In this address, ${faults.join(", and ")}`);
  try {
    await done;
  } catch (error) {
    const { name, message } = /** @type {Error} */ (error);
    // Either the next address has come, or the viewer says that it cannot run.
    if (["AbortError", "NotSupportedError"].includes(name)) return;
    if (!viewer.loaded) viewer.load({ scene: "city" }).catch(() => {});
    viewer.showMessage(viewer.loaded ? message : `${message}. This is the built-in city instead`);
  } finally {
    following--;
  }
}

viewer.addEventListener("change", () => {
  const { loaded, view, summary } = viewer;
  document.title = summary || "Occlux";
  if (!loaded || !view || following > 0) return;
  // Nothing of a user's own file goes into an address.
  const [key, source] = loaded.src ? ["src", loaded.src] : ["scene", loaded.scene];
  writeLink(source ? [[key, source], ...formatView(view)] : [["mode", view.mode]]);
});
viewer.addEventListener("load", () => viewer.focus());
openButton.onclick = () => viewer.chooseFiles();
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  if (!event.dataTransfer?.types.includes("Files")) return;
  // The viewer tells of a load that fails.
  const load = (/** @type {Map<string, File>} */ files) => viewer.load(files).catch(() => {});
  dropped(event.dataTransfer).then(load, (error) => viewer.showMessage(String(error)));
});
addEventListener("beforeunload", (event) => viewer.hasUnsavedEdits && event.preventDefault());
watchLink(follow);
void follow();
