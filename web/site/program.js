// One run of the program, in a worker of its own, from the element's side.

/** @import { Call, FileSet, ToPage, ViewerEvent } from "./messages.js" */
import { forwardInput } from "./input.js";

export const NEEDS_WEBGPU =
  "Occlux needs WebGPU. Use a current Chrome, Edge, Safari or Firefox, over HTTPS or on localhost, with " +
  "graphics acceleration turned on. On Linux, WebGPU may have to be enabled in the browser's settings.";

export async function hasWebGpu() {
  const gpu = /** @type {{ gpu?: { requestAdapter(): Promise<unknown> } }} */ (navigator).gpu;
  return Boolean(await gpu?.requestAdapter());
}

function startWorker() {
  // Bundlers look for exactly this form.
  if (new URL(import.meta.url).origin === self.origin) return new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  // A worker's first script must be of the page's own origin, though what that imports need not be.
  const script = new Blob([`import ${JSON.stringify(import.meta.resolve("./worker.js"))};`], { type: "text/javascript" });
  const address = URL.createObjectURL(script);
  const worker = new Worker(address, { type: "module" });
  URL.revokeObjectURL(address);
  return worker;
}

export class Program {
  #worker = startWorker();
  #ending = new AbortController();
  #lastId = 0;
  /** @type {Map<number, PromiseWithResolvers<unknown>>} */
  #unanswered = new Map();

  /**
   * @param {HTMLCanvasElement} canvas which no other program can have afterwards
   * @param {(message: ToPage) => void} receive gets all but the answers to calls
   */
  constructor(canvas, receive) {
    this.#worker.onerror = () => receive({ type: "stop", cause: "its files could not be fetched. Check the connection" });
    this.#worker.onmessage = (/** @type {MessageEvent<ToPage>} */ { data }) => {
      if (data.type !== "answer") return receive(data);
      const call = this.#unanswered.get(data.id);
      this.#unanswered.delete(data.id);
      if (data.error === undefined) call?.resolve(data.value);
      else call?.reject(new Error(data.error));
    };
    const offscreen = canvas.transferControlToOffscreen();
    this.#worker.postMessage({ type: "view", canvas: offscreen }, [offscreen]);
    forwardInput(canvas, (event) => this.#send(event), this.#ending.signal);
  }

  /** @param {ViewerEvent} event */
  #send(event) {
    this.#worker.postMessage({ type: "event", event });
  }

  /** @param {Call} call */
  async call(call) {
    this.#ending.signal.throwIfAborted();
    const [id, answer] = [++this.#lastId, Promise.withResolvers()];
    this.#send({ type: "call", id, call });
    this.#unanswered.set(id, answer);
    return answer.promise;
  }

  /** Replaces the files that the program may read. @param {FileSet[]} sets */
  setFiles(sets) {
    this.#worker.postMessage({ type: "files", sets });
  }

  /** Frees all its memory, on the GPU too. Calls that wait are rejected with an `AbortError`. */
  end() {
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#ending.abort();
    this.#unanswered.forEach((call) => call.reject(this.#ending.signal.reason));
  }
}
