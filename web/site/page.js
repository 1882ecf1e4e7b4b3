// The page round the viewer: starts its worker, and shows what the canvas cannot.

/** @import { Choice, Status, ToPage, ToWorker, ViewerEvent } from "./messages.js" */
import { byName, choose, dropped, forgetBefore, hasChanged } from "./files.js";
import { forwardInput } from "./input.js";
import { readLink, watchLink, writeLink } from "./link.js";

const NEEDS_WEBGPU =
  "Occlux needs WebGPU. Use a current Chrome, Edge, Safari or Firefox, over HTTPS or on localhost, with " +
  "graphics acceleration turned on. On Linux, WebGPU may have to be enabled in the browser's settings.";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const picker = /** @type {HTMLInputElement} */ (element("files"));

/** @type {Worker | undefined} */
let worker;
/** The files that were chosen last, and those of the scene that shows. @type {Choice | undefined} */
let offered;
/** @type {Choice | undefined} */
let shown;
/** Every choice from the one on show onward. @type {Map<number, Choice>} */
const choices = new Map();
let lastNumber = 0;
/** Each choice is copied before it is opened, and they must open in the order that they were made. */
let opening = Promise.resolve();
/** The edits are kept here, since the worker may end at any time. @type {Pick<Status, "edits" | "isUnsaved">} */
let kept = { edits: null, isUnsaved: false };

/** @param {ToWorker} message @param {Transferable[]} [moved] */
const send = (message, moved = []) => worker?.postMessage(message, moved);
/** @param {ViewerEvent} event */
const sendEvent = (event) => send({ type: "event", event });

/** @param {string} task @param {number} [share] */
function showProgress(task, share) {
  element("loading").hidden = false;
  element("task").textContent = task;
  if (share === undefined) element("progress").removeAttribute("value");
  else element("progress").setAttribute("value", String(share));
}

/** @param {string} cause */
function stop(cause) {
  worker?.terminate();
  worker = undefined;
  element("cause").textContent = kept.isUnsaved ? `${cause}. Try again to go on with your edits` : cause;
  element("failure").hidden = false;
  element("loading").hidden = element("open").hidden = true;
}

/** @param {Status} now @param {number} memory */
function showStatus(now, memory) {
  // A worker that has just started shows nothing until its scene has loaded.
  if (now.link) shown = choices.get(now.files ?? 0);
  forgetBefore(choices, now.files);
  kept = now;
  if (now.link && !now.isLoading) writeLink(now.link);
  element("loading").hidden = !now.isLoading;
  element("open").hidden = false;
  element("warning").textContent = now.warning;
  element("canvas").style.cursor = now.cursor;
  element("canvas").dataset.memory = String(memory);
}

/** A worker that fails cannot go on. If a file did that, the scene before it comes back. @param {string} cause */
function recover(cause) {
  const file = offered !== shown && !element("loading").hidden ? offered : undefined;
  if (!file) return stop(`Occlux stopped, perhaps for lack of memory: ${cause}`);
  void start().then(() => {
    sendEvent({ type: "warn", text: `${file.path} could not be opened: it is too large for this browser's memory` });
  });
}

/** @param {ToPage} message */
function receive(message) {
  switch (message.type) {
    case "status":
      return showStatus(message.status, message.memory);
    case "progress":
      return showProgress(message.task, message.share);
    case "title":
      return void (document.title = message.title);
    case "choose":
      return picker.click();
    case "download": {
      const href = URL.createObjectURL(message.file);
      Object.assign(document.createElement("a"), { href, download: message.name }).click();
      void warnIfOutdated(message.name);
      return void setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
    case "stop":
      return stop(`Occlux stopped: ${message.cause}`);
    case "crash":
      return recover(message.cause);
  }
}

/** Starts the viewer on the last scene that showed, or on what the address names. */
async function start() {
  worker?.terminate();
  [worker, offered] = [undefined, shown];
  element("failure").hidden = true;
  showProgress("Starting Occlux…");
  const gpu = /** @type {{ gpu?: { requestAdapter(): Promise<unknown> } }} */ (navigator).gpu;
  if (!(await gpu?.requestAdapter())) return stop(NEEDS_WEBGPU);

  const started = (worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
  started.onmessage = ({ data }) => started === worker && receive(data);
  started.onerror = () => started === worker && stop("Occlux could not fetch its files. Check the connection.");
  // A canvas can be given away only once.
  const canvas = Object.assign(document.createElement("canvas"), { id: "canvas" });
  element("canvas").replaceWith(canvas);
  const offscreen = canvas.transferControlToOffscreen();
  send({ type: "view", canvas: offscreen }, [offscreen]);
  forwardInput(canvas, sendEvent);
  if (kept.edits) sendEvent({ type: "restore", edits: kept.edits });
  sendEvent({ type: "link", ...readLink() });
  if (shown) send({ type: "open", choice: shown });
}

/** @param {Map<string, File>} files */
function open(files) {
  opening = opening.then(async () => {
    const choice = await choose(files, ++lastNumber);
    if (typeof choice === "string") return sendEvent({ type: "warn", text: choice });
    choices.set(choice.number, (offered = choice));
    send({ type: "open", choice });
    element("canvas").focus();
  });
}

/** @param {string} name a download */
async function warnIfOutdated(name) {
  if (!/\.(glb|gltf)$/i.test(name) || !shown?.original || !(await hasChanged(shown.original))) return;
  const text = `Saved ${name}, but ${shown.path} has changed since it was opened. The copy is of the older version`;
  sendEvent({ type: "warn", text });
}

element("open").onclick = () => picker.click();
element("again").onclick = start;
picker.onchange = () => {
  if (picker.files?.length) open(byName(picker.files));
  picker.value = "";
};
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  if (!event.dataTransfer?.types.includes("Files")) return;
  dropped(event.dataTransfer).then(open, (error) => sendEvent({ type: "warn", text: String(error) }));
});
addEventListener("beforeunload", (event) => kept.isUnsaved && event.preventDefault());
watchLink((link) => sendEvent({ type: "link", ...link }));
await start();
