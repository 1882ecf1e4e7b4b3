// Runs the program, so that the page stays alive while it loads a scene. Implements `Page` of `cli/page.rs`.

/** @import { Choice, Status, ToPage, ToWorker, ViewerEvent } from "./messages.js" */
import { find, forgetBefore } from "./files.js";
import start, { soak, view } from "./occlux.js";

/** @param {ToPage} message */
const send = (message) => self.postMessage(message);

/** @type {ViewerEvent[]} */
const events = [];
/** @type {Choice[]} */
const choices = [];
/** The choices that the program may still read, by their numbers. @type {Map<number, Choice>} */
const opened = new Map();
let inUse = 0;
let isLoading = false;
let lastStatus = "";
/** @type {WebAssembly.Memory | undefined} */
let memory;

const page = {
  /** @param {string} line */
  print: (line) => send({ type: "print", line }),
  /** @param {string} line */
  note: (line) => send({ type: "note", line }),
  /** @param {string} cause */
  crash: (cause) => send({ type: "crash", cause }),
  /** @param {string} title */
  title: (title) => send({ type: "title", title }),
  /** @param {string} name @param {number} share */
  progress: (name, share) => send({ type: "progress", task: `Loading ${name}…`, share }),
  choose: () => send({ type: "choose" }),
  /** @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
  download: (name, bytes) => send({ type: "download", name, file: new Blob([bytes]) }),

  async events() {
    await new Promise(requestAnimationFrame);
    const choice = isLoading ? undefined : choices.shift();
    if (choice) {
      [isLoading, lastStatus] = [true, ""];
      opened.set(choice.number, choice);
      events.push({ type: "open", path: choice.path, files: choice.number });
    }
    return JSON.stringify(events.splice(0));
  },

  /** @param {string} text */
  status(text) {
    if (text === lastStatus) return;
    const status = /** @type {Status} */ (JSON.parse(text));
    forgetBefore(opened, status.files);
    [isLoading, lastStatus] = [status.isLoading, text];
    send({ type: "status", status, memory: memory?.buffer.byteLength ?? 0 });
  },

  /** @param {number} number */
  useFiles: (number) => void (inUse = number),
  /** @param {string} path */
  file: (path) => find(opened.get(inUse)?.files ?? new Map(), path),
  /** @param {string} path */
  fileSize: (path) => page.file(path)?.size,

  /** @param {string} path @param {number} position @param {Uint8Array} into */
  read(path, position, into) {
    const slice = page.file(path)?.slice(position, position + into.length) ?? new Blob();
    const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(slice));
    into.set(bytes);
    return bytes.length;
  },
};

/** @param {() => Promise<ToPage>} work */
async function run(work) {
  // Browsers that give a page WebGPU but not its workers.
  if (!("gpu" in navigator)) return send({ type: "stop", cause: "this browser has no WebGPU in workers" });
  try {
    ({ memory } = await start());
  } catch (error) {
    return send({ type: "stop", cause: `the program could not be fetched or started (${String(error)})` });
  }
  send(await work());
}

self.onmessage = (/** @type {MessageEvent<ToWorker>} */ { data }) => {
  switch (data.type) {
    case "view":
      return run(async () => ({ type: "stop", cause: await view(page, data.canvas) }));
    case "soak":
      return run(async () => ({ type: "soaked", passed: await soak(page, data.options) }));
    case "open":
      return choices.push(data.choice);
    case "event":
      return events.push(data.event);
  }
};

// Running out of memory ends the program with no panic, and so comes only this way.
self.addEventListener("unhandledrejection", (event) => page.crash(String(event.reason)));
self.addEventListener("error", (event) => {
  event.preventDefault();
  page.crash(event.message);
});
