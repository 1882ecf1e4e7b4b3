// Fetches a model, and the files that it names under its own folder. It fetches nothing else.

/** @import { FileSet } from "./messages.js" */
import { MOST_BYTES } from "./files.js";

/** Browsers refuse a page that has thousands of requests open. */
const AT_ONCE = 8;

/** @param {number} bytes */
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

/**
 * Rejects with a cause in plain words, which does not name the file.
 * @param {URL} url
 * @param {AbortSignal} signal
 * @param {(bytes: number, all: number) => void} report with 0 for all if the server does not say
 */
async function fetchFile(url, signal, report) {
  /** @param {string} cause @returns {never} */
  const fail = (cause) => {
    signal.throwIfAborted();
    throw new Error(cause);
  };
  // A browser does not tell a page which of these it was.
  const unreached = url.origin === self.origin ? "cannot be reached" : "cannot be reached, or does not let this page read it (CORS)";
  const response = await fetch(url, { signal, credentials: "same-origin" }).catch(() => fail(`its server ${unreached}`));
  const all = Number(response.headers.get("content-length"));
  if (!response.ok || all > MOST_BYTES) {
    void response.body?.cancel();
    fail(response.ok ? `it has ${megabytes(all)}, and the limit is ${megabytes(MOST_BYTES)}` : `its server answered ${response.status} ${response.statusText}`.trim());
  }

  let bytes = 0;
  const counter = new TransformStream({
    transform(chunk, next) {
      bytes += chunk.length;
      if (bytes > MOST_BYTES) return next.error();
      next.enqueue(chunk);
      report(bytes, all);
    },
  });
  const stopped = () => fail(bytes > MOST_BYTES ? `it is over the limit of ${megabytes(MOST_BYTES)}` : `the download was cut off after ${bytes} bytes`);
  return new File([await new Response(response.body?.pipeThrough(counter)).blob().catch(stopped)], "");
}

/**
 * @param {string | URL} src
 * @param {number} number
 * @param {(set: FileSet) => Promise<string[]>} list gives the paths that a model names under its folder
 * @param {{ signal: AbortSignal, progress(task: string, share: number | null): void }} watcher
 * @returns {Promise<FileSet>} Files other than the model may have failed.
 */
export async function download(src, number, list, { signal, progress }) {
  const url = URL.canParse(src, document.baseURI) ? new URL(src, document.baseURI) : undefined;
  if (!url || !["http:", "https:", "blob:", "data:"].includes(url.protocol)) throw new Error(`${src} is no address of a model`);
  const hasFolder = url.protocol.startsWith("http");
  const [, folder = "/", last] = (hasFolder && url.pathname.replace(/\/+/g, "/").match(/(.*\/)(.*)/)) || [];
  // A form's decoder lets a stray % pass.
  const name = new URLSearchParams(`=${last?.replace(/[+&]/g, encodeURIComponent) ?? ""}`).get("")?.replaceAll("/", " ") || "model";
  const path = folder + (name.includes(".") ? name : `${name}.glb`);

  const report = (/** @type {number} */ bytes, /** @type {number} */ all) => progress(`Fetching ${name}…`, bytes <= all && all ? bytes / all : null);
  report(0, 0);
  const model = await fetchFile(url, signal, report).catch((error) => {
    throw signal.aborted ? error : new Error(`${name} could not be loaded: ${error.message}`);
  });
  const [files, failures] = [new Map([[path, model]]), new Map()];
  const set = { number, path, files, fetched: { src: url.href, failures } };

  const waiting = (await list(set)).filter((other) => other !== path);
  const all = waiting.length;
  const fetchWaiting = async () => {
    for (let other; (other = waiting.pop()); ) {
      // The program has resolved every `..`, and no character that is left can leave the folder once it is encoded.
      const under = other.slice(folder.length).split("/").map(encodeURIComponent).join("/");
      try {
        if (!hasFolder) throw new Error("the model's address has no folder to find it in");
        files.set(other, await fetchFile(new URL(`./${under}`, url), signal, () => {}));
      } catch (error) {
        signal.throwIfAborted();
        failures.set(other, /** @type {Error} */ (error).message);
      }
      progress(`Fetching the files of ${name}…`, (files.size - 1 + failures.size) / all);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, fetchWaiting));
  return set;
}
