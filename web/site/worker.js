// Runs the program, so that the page stays alive while it loads a scene. Implements `Page` of `cli/page.rs`.

/** @import { FileSet, ToPage, ToWorker, ViewerEvent } from "./messages.js" */
import { find } from "./files.js";
import start, { soak, view } from "./occlux.js";

/** @param {ToPage} message */
const send = (message) => self.postMessage(message);
const animationFrame = () => new Promise(requestAnimationFrame);

/** @type {ViewerEvent[]} */
const events = [];
/** Ends the program's rest. @type {(value?: unknown) => void} */
let wake = () => {};
/** The files that the program may still read. @type {FileSet[]} */
let sets = [];
let numberInUse = 0;
/** @type {WebAssembly.Memory | undefined} */
let memory;

const setInUse = () => sets.find((set) => set.number === numberInUse);
/** @param {string} path */
const fileAt = (path) => find(setInUse(), path);

const page = {
  /** @param {string} line */
  print: (line) => send({ type: "print", line }),
  /** @param {string} line */
  note: (line) => send({ type: "note", line }),
  /** @param {string} cause */
  crash: (cause) => send({ type: "crash", cause }),
  /** @param {string} message */
  tell: (message) => send({ ...JSON.parse(message), memory: memory?.buffer.byteLength }),
  /** @param {string} name @param {number} share */
  progress: (name, share) => send({ type: "progress", task: `Loading ${name}…`, share }),
  choose: () => send({ type: "choose" }),
  /** @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
  download: (name, bytes) => send({ type: "download", name, file: new Blob([bytes]) }),
  nextFrame: () => animationFrame().then(animationFrame),

  /** @param {number} mostMilliseconds */
  async events(mostMilliseconds) {
    if (events.length === 0 && mostMilliseconds > 0) {
      const timer = setTimeout(() => wake(), mostMilliseconds);
      await new Promise((done) => (wake = done));
      clearTimeout(timer);
    }
    await animationFrame();
    return JSON.stringify(events.splice(0));
  },

  /** @param {number} number */
  useFiles: (number) => void (numberInUse = number),
  /** @param {string} path */
  fileSize: (path) => fileAt(path)?.size ?? setInUse()?.fetched?.failures.get(path) ?? "it is not among the files that were chosen",

  /** @param {string} path @param {number} position @param {Uint8Array} into */
  read(path, position, into) {
    const slice = fileAt(path)?.slice(position, position + into.length) ?? new Blob();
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
    case "files":
      return (sets = data.sets);
    case "event":
      events.push(data.event);
      return wake();
  }
};

// Running out of memory ends the program with no panic, and so comes only this way.
self.addEventListener("unhandledrejection", (event) => page.crash(String(event.reason)));
self.addEventListener("error", (event) => {
  event.preventDefault();
  page.crash(event.message);
});
