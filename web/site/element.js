// The element: turns attributes and methods into calls of the program, and its news into events.

/** @import { Call, FileSet, Status, ToPage } from "./messages.js" */
/** @import * as Public from "./occlux-viewer.js" */
import { download } from "./download.js";
import { byName, choose, hasChanged, save } from "./files.js";
import { NEEDS_WEBGPU, Program, hasWebGpu } from "./program.js";
import { Shell } from "./shell.js";
import { VIEW_KEYS, parseView } from "./view.js";

/** @typedef {FileSet | { scene: string }} Model */

/** A frozen camera comes before the one that looks at it. @param {Partial<Public.View>} view @returns {Call[]} */
function callsFor({ mode, camera, frozen, sections }) {
  /** @type {(Call | false)[]} */
  const calls = [
    mode !== undefined && { type: "mode", mode },
    frozen !== undefined && { type: "freeze", pose: frozen },
    camera !== undefined && { type: "camera", pose: camera },
    sections !== undefined && { type: "cut", sections },
  ];
  return calls.filter((call) => call !== false);
}

/** @implements {Omit<Public.OccluxViewer, keyof HTMLElement>} */
export class OccluxViewer extends HTMLElement {
  static observedAttributes = ["src", "scene", "no-panel", ...VIEW_KEYS];

  #shell = new Shell(this);
  #states = this.attachInternals().states;
  /** It starts when it is first needed. @type {Program | undefined} */
  #program;
  /** The end of all that has been asked for so far. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #downloads = new AbortController();
  /** The attributes that have not yet taken effect. @type {Set<string>} */
  #changed = new Set();
  /** What they said while there was no model to say it of. @type {Partial<Public.View>} */
  #firstView = {};
  /** The model on show, and the one that is being opened. @type {Model | undefined} */
  #shown;
  /** @type {Model | undefined} */
  #offered;
  #lastNumber = 0;
  /** How many loads have been asked for and have not ended. */
  #loads = 0;
  /** It outlives a program that stops, so that the next can go on from it. @type {Status | undefined} */
  #status;
  /** @type {Public.Loaded | null} */
  #loaded = null;
  #summary = "";

  constructor() {
    super();
    const { picker, cancel, again } = this.#shell;
    picker.onchange = () => {
      if (picker.files?.length) this.load([...picker.files]).catch(() => {});
      picker.value = "";
    };
    cancel.onclick = () => this.#cancel();
    again.onclick = () => this.#restart();
  }

  connectedCallback() {
    // A page may have set these before the element was defined.
    for (const key of /** @type {const} */ (["src", "noPanel"]).filter((key) => Object.hasOwn(this, key))) {
      const value = this[key];
      delete this[key];
      Object.assign(this, { [key]: value });
    }
    queueMicrotask(() => (this.#shown && !this.#program && !this.#loads ? this.#restart() : this.#applyAttributes()));
  }

  disconnectedCallback() {
    // An element that is only moved is back by then.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#end();
      if (this.hasUnsavedEdits) return;
      [this.#shown, this.#status, this.#loaded] = [undefined, undefined, null];
      this.#changed = new Set(this.getAttributeNames());
    });
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    this.#changed.add(name);
    queueMicrotask(() => this.#applyAttributes());
  }

  get src() {
    return this.getAttribute("src") ?? "";
  }
  set src(value) {
    this.setAttribute("src", value);
  }
  get noPanel() {
    return this.hasAttribute("no-panel");
  }
  set noPanel(value) {
    this.toggleAttribute("no-panel", value);
  }
  get loaded() {
    return this.#loaded;
  }
  get view() {
    return this.#status?.view ?? null;
  }
  get summary() {
    return this.#summary;
  }
  get hasUnsavedEdits() {
    return this.#status?.isUnsaved ?? false;
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    this.#shell.canvas.focus(options);
  }

  /** @type {Public.OccluxViewer["load"]} */
  load(source, view = {}) {
    this.#applyAttributes();
    this.#downloads.abort();
    const { signal } = (this.#downloads = new AbortController());
    this.#shell.showWarning(null);
    const calls = callsFor({ ...this.#firstView, ...view });
    this.#firstView = {};
    return this.#open(calls, async (program) => {
      const number = ++this.#lastNumber;
      if (source instanceof Map || Array.isArray(source)) return choose(source instanceof Map ? source : byName(source), number);
      if (typeof source === "object" && "scene" in source) return source;
      const list = async (/** @type {FileSet} */ set) => {
        this.#offer(set);
        return /** @type {string[]} */ (await program.call({ type: "list", path: set.path, files: number }));
      };
      return download(source, number, list, { signal, progress: (task, share) => this.#progress({ task, share }) });
    });
  }

  chooseFiles() {
    this.#shell.picker.click();
  }

  /** @param {Partial<Public.View>} view */
  setView(view) {
    return this.#ask(...callsFor(view));
  }

  /** @param {Public.NodeKey[]} nodes */
  hide(...nodes) {
    return this.#ask({ type: "hide", nodes, isHidden: true });
  }

  /** @param {Public.NodeKey[]} nodes */
  show(...nodes) {
    return this.#ask({ type: "hide", nodes, isHidden: false });
  }

  /** @param {Public.NodeKey[]} nodes */
  isolate(...nodes) {
    return this.#ask({ type: "isolate", nodes });
  }

  showAll() {
    return this.#ask({ type: "showAll" });
  }

  walk(isOn = true) {
    return this.#ask({ type: "walk", isOn });
  }

  /** @param {number} x @param {number} y */
  async pick(x, y) {
    return /** @type {Public.Pick | null} */ (await this.#inTurn((program) => program.call({ type: "pick", x, y })));
  }

  /** @type {Public.OccluxViewer["measure"]} */
  async measure({ signal } = {}) {
    const cancel = () => this.#cancel();
    // It holds up the queue only until it has begun.
    const [answer] = await this.#inTurn(async (program) => {
      signal?.throwIfAborted();
      signal?.addEventListener("abort", cancel);
      return [program.call({ type: "measure" }).finally(() => signal?.removeEventListener("abort", cancel))];
    });
    const found = /** @type {{ figures: Public.Measurement, page: string } | null} */ (await answer);
    if (!found) throw new DOMException("The measurement was cancelled", "AbortError");
    return { ...found.figures, report: new Blob([found.page], { type: "text/html" }) };
  }

  /** @param {string} text */
  showMessage(text) {
    this.#shell.showWarning(text);
  }

  #applyAttributes() {
    if (!this.isConnected || this.#changed.size === 0) return;
    const changed = this.#changed;
    this.#changed = new Set();
    const [scene, errors] = [this.getAttribute("scene"), /** @type {Error[]} */ ([])];
    const source = (changed.has("src") || changed.has("scene")) && (this.src || (scene && { scene }));
    const textOf = (/** @type {string} */ key) => (changed.has(key) || (source && this.hasAttribute(key)) ? this.getAttribute(key) : undefined);
    const view = parseView(textOf, (error) => errors.push(error));
    if (source) this.load(source, view).catch(() => {});
    else if (this.#shown || this.#loads) this.setView(view).catch((error) => this.#complain(error));
    else Object.assign(this.#firstView, view);
    if (changed.has("no-panel")) this.#showPanel();
    errors.forEach((error) => this.#complain(error));
  }

  #showPanel() {
    this.#program?.call({ type: "panel", isShown: !this.noPanel }).catch(() => {});
  }

  #cancel() {
    this.#program?.call({ type: "cancel" }).catch(() => {});
  }

  /** @param {Call[]} calls */
  async #ask(...calls) {
    await this.#inTurn((program) => Promise.all(calls.map((call) => program.call(call))));
  }

  /**
   * Does some work once all that was asked for before has ended, in a program that runs.
   * @template T
   * @param {(program: Program) => Promise<T>} work
   */
  #inTurn(work) {
    this.#applyAttributes();
    const result = this.#queue.then(async () => {
      if (!this.#program && !(await hasWebGpu())) throw this.#stop(NEEDS_WEBGPU);
      if (!this.isConnected) throw new DOMException("The viewer is not in a page", "AbortError");
      if (!this.#program) {
        this.#shell.showFailure(null);
        this.#program = new Program(this.#shell.canvas, (message) => this.#receive(message));
        this.#showPanel();
      }
      return work(this.#program);
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  /**
   * @param {Call[]} then take effect before the model's first frame
   * @param {(program: Program) => Promise<Model>} getModel
   */
  async #open(then, getModel) {
    this.#loads++;
    this.#progress({ task: this.#program ? "Loading…" : "Starting Occlux…", share: null });
    try {
      await this.#inTurn(async (program) => {
        try {
          const model = await getModel(program);
          this.#offer(model);
          await program.call(
            "scene" in model
              ? { type: "openBuiltIn", name: model.scene, then }
              : { type: "open", path: model.path, files: model.number, isChosen: !model.fetched, then },
          );
          // Only images can have failed, or there would be no model.
          const [failed] = ("fetched" in model && model.fetched?.failures) || [];
          if (failed) this.#complain(new Error(`${failed[0]} could not be loaded: ${failed[1]}`));
        } finally {
          this.#offer(undefined);
        }
      });
    } catch (error) {
      if (this.#program) this.#complain(/** @type {Error} */ (error));
      throw error;
    } finally {
      if (--this.#loads === 0) this.#shell.showProgress(null);
    }
  }

  /** @param {Model | undefined} model */
  #offer(model) {
    this.#offered = model;
    this.#program?.setFiles([this.#shown, model].filter((it) => it !== undefined && "files" in it));
  }

  /** Starts another program, on the model that showed last and with its view and edits. */
  #restart() {
    const [model, { view, edits } = {}] = [this.#shown, this.#status];
    this.#end();
    if (!model) {
      this.#changed = new Set(this.getAttributeNames());
      return this.#applyAttributes();
    }
    /** @type {Call[]} */
    const restoring = edits ? [{ type: "restore", edits }] : [];
    this.#open([...restoring, ...callsFor(view ?? {})], async () => model).catch(() => {});
  }

  #end() {
    this.#downloads.abort();
    this.#program?.end();
    [this.#program, this.#summary] = [undefined, ""];
    this.#shell.renewCanvas();
    this.#shell.showProgress(null);
  }

  /** @param {string} cause */
  #stop(cause) {
    this.#end();
    this.#shell.showFailure(this.hasUnsavedEdits ? `${cause}. Try again to go on with your edits` : cause);
    this.#fire("error", { message: cause });
    return new DOMException(cause, "NotSupportedError");
  }

  /** @param {ToPage} message */
  #receive(message) {
    switch (message.type) {
      case "shown": {
        const { scene, instances, warnings } = message;
        const model = (this.#shown = scene === null ? this.#offered : { scene });
        this.#loaded = { src: (model && "fetched" in model && model.fetched?.src) || null, scene, instances, warnings };
        this.#offer(undefined);
        return this.#fire("load", this.#loaded);
      }
      case "status":
        this.#shell.canvas.style.cursor = message.cursor;
        this.#shell.canvas.dataset.memory = String(message.memory);
        if (message.task) this.#progress(message.task, message.isMeasuring);
        // One load may be waiting for the user's answer to a question, which the card would cover.
        else if (this.#loads <= Number(message.hasDialog)) this.#shell.showProgress(null);
        this.#states[message.hasDialog ? "add" : "delete"]("dialog");
        if (message.view) this.#status = message;
        return this.#fire("change", null);
      case "title":
        this.#summary = message.title;
        return this.#fire("change", null);
      case "progress":
        return this.#progress(message);
      case "frame":
        return this.#fire("frame", message.counters);
      case "pick":
        return this.#fire("pick", message.pick);
      case "warning":
        return this.#complain(new Error(message.text));
      case "choose":
        return this.chooseFiles();
      case "download":
        save(message.name, message.file);
        return void this.#warnIfOutdated(message.name);
      case "stop":
        return void this.#stop(`Occlux stopped: ${message.cause}`);
      case "crash":
        return this.#recover(message.cause);
    }
  }

  /** A program that crashes cannot go on. If a file did that, the model before it comes back. @param {string} cause */
  #recover(cause) {
    const file = this.#offered;
    if (!file || file === this.#shown || !("path" in file) || !this.#shown) {
      return void this.#stop(`Occlux stopped, perhaps for lack of memory: ${cause}`);
    }
    this.#restart();
    this.#complain(new Error(`${file.path} could not be opened: it is too large for this browser's memory`));
  }

  /** @param {string} name a download */
  async #warnIfOutdated(name) {
    const original = this.#shown && "original" in this.#shown ? this.#shown.original : undefined;
    if (!/\.(glb|gltf)$/i.test(name) || !original || !(await hasChanged(original))) return;
    this.showMessage(`Saved ${name}, but ${original.name} has changed since it was opened. The copy is of the older version`);
  }

  /** @param {Public.Progress} progress */
  #progress({ task, share }, canCancel = false) {
    this.#shell.showProgress({ task, share }, canCancel);
    this.#fire("progress", { task, share });
  }

  /** What was aborted on purpose is no fault. @param {Error} error */
  #complain({ name, message }) {
    if (name === "AbortError") return;
    this.showMessage(message);
    this.#fire("error", { message });
  }

  /** @param {keyof Public.OccluxViewerEventMap} type @param {unknown} detail */
  #fire(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
