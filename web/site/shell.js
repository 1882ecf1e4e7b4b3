// What the element shows beside its canvas: progress, a warning, or why it has stopped.

/** @import { Progress } from "./occlux-viewer.js" */

const STYLE = `
  :host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; container-type: inline-size;
    background: #0f1116; color: #dde1ea; color-scheme: dark; font: 15px/1.45 system-ui, sans-serif; text-align: left }
  :host([hidden]), [hidden] { display: none !important }
  canvas { position: absolute; inset: 0; width: 100%; height: 100%; outline: none; touch-action: none }
  p { margin: 0 0 8px; overflow-wrap: anywhere }
  progress { display: block; width: 100%; accent-color: #54d6a0 }
  button { margin-top: 6px; padding: 6px 12px; border: 1px solid #3a404e; border-radius: 6px; background: #2e3440;
    color: inherit; font: inherit; cursor: pointer }
  .card { position: absolute; top: 40%; left: 50%; box-sizing: border-box; width: min(460px, 90%); max-height: 75%;
    padding: 14px 18px; overflow: auto; transform: translate(-50%, -50%); border-radius: 8px; background: #181b22 }
  #notice { top: auto; bottom: 12px; width: min(560px, 94%); transform: translateX(-50%); border-left: 3px solid #ff5c78 }
`;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {Node[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} id @param {string} role @param {Node[]} children */
const card = (id, role, ...children) => make("div", { id, role, className: "card", hidden: true }, ...children);
/** @param {string} id @param {string} textContent */
const button = (id, textContent) => make("button", { id, textContent, type: "button" });

export class Shell {
  canvas = make("canvas", {});
  picker = make("input", { id: "files", type: "file", multiple: true, hidden: true });
  cancel = button("cancel", "Cancel");
  again = button("again", "Try again");
  #dismiss = button("dismiss", "Dismiss");
  #task = make("p", { id: "task" });
  #bar = make("progress", {});
  #cause = make("p", { id: "cause" });
  #warning = make("p", { id: "warning" });
  #loading = card("loading", "status", this.#task, this.#bar, this.cancel);
  #failure = card("failure", "alert", this.#cause, this.again);
  #notice = card("notice", "alert", this.#warning, this.#dismiss);

  /** @param {HTMLElement} host */
  constructor(host) {
    const [root, sheet] = [host.attachShadow({ mode: "open" }), new CSSStyleSheet()];
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    root.append(this.canvas, this.picker, this.#loading, this.#failure, this.#notice);
    this.#dismiss.addEventListener("click", () => this.showWarning(null));
    this.renewCanvas();
  }

  /** A canvas can be given to a worker only once, and holds its last picture for as long as it lives. */
  renewCanvas() {
    const hadFocus = this.canvas.matches(":focus");
    const canvas = make("canvas", { tabIndex: 0, role: "application", ariaLabel: "3D viewer" });
    this.canvas.replaceWith(canvas);
    if (hadFocus) canvas.focus({ preventScroll: true });
    return (this.canvas = canvas);
  }

  /** @param {Progress | null} progress */
  showProgress(progress, canCancel = false) {
    [this.#loading.hidden, this.cancel.hidden, this.#task.textContent] = [!progress, !canCancel, progress?.task ?? ""];
    if (typeof progress?.share === "number") this.#bar.value = progress.share;
    else this.#bar.removeAttribute("value");
  }

  /** @param {string | null} text */
  showWarning(text) {
    [this.#notice.hidden, this.#warning.textContent] = [!text, text ?? ""];
  }

  /** @param {string | null} text */
  showFailure(text) {
    [this.#failure.hidden, this.#cause.textContent] = [!text, text ?? ""];
  }
}
