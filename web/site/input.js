// Turns what happens to a canvas into the viewer's events.

/** @import { ViewerEvent } from "./messages.js" */

/** The viewer's shortcuts with Ctrl or Command. The browser keeps all others, and its function keys. */
const TAKEN = ["a", "o", "s", "y", "z"];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(event: ViewerEvent) => void} send
 * @param {AbortSignal} signal lets go of the canvas
 */
export function forwardInput(canvas, send, signal) {
  let modifiers = "";
  /** @param {KeyboardEvent | MouseEvent} event */
  const sendModifiers = ({ altKey: alt, ctrlKey: ctrl, shiftKey: shift, metaKey: meta }) => {
    const now = String([alt, ctrl, shift, meta]);
    if (now !== modifiers) send({ type: "modifiers", alt, ctrl, shift, meta });
    modifiers = now;
  };

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const { key, code, repeat } = event;
    const pressed = event.type === "keydown";
    const isCommand = event.ctrlKey || event.metaKey;
    sendModifiers(event);
    if (pressed && (/^F([2-9]|1\d)$/.test(key) || (isCommand && !TAKEN.includes(key.toLowerCase())))) return;
    send({ type: "key", key, code, pressed, repeat });
    if (pressed && !isCommand && [...key].length === 1) send({ type: "text", text: key });
    if (key !== "Tab" && !event.altKey) event.preventDefault();
  };

  /** @param {PointerEvent} event @param {"start" | "move" | "end"} phase */
  const onPointer = (event, phase) => {
    const [x, y, isTouch] = [event.offsetX, event.offsetY, event.pointerType === "touch"];
    sendModifiers(event);
    if (phase === "start") {
      canvas.focus({ preventScroll: true });
      canvas.setPointerCapture(event.pointerId);
    }
    if (isTouch) send({ type: "touch", x, y, id: event.pointerId, phase });
    // The first finger is also the mouse.
    if (!event.isPrimary) return;
    if (event.type !== "pointercancel") send({ type: "move", x, y });
    if (phase !== "move") send({ type: "button", x, y, button: Math.max(event.button, 0), pressed: phase === "start" });
    if (isTouch && phase === "end") send({ type: "gone" });
  };

  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    // Until the viewer is clicked, the wheel scrolls the page that it is in.
    if (!canvas.matches(":focus")) return;
    sendModifiers(event);
    send({ type: "wheel", x: event.deltaX, y: event.deltaY, lines: event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL });
    event.preventDefault();
  };

  canvas.onkeydown = canvas.onkeyup = onKey;
  canvas.onpointerdown = (event) => onPointer(event, "start");
  canvas.onpointermove = (event) => onPointer(event, "move");
  canvas.onpointerup = canvas.onpointercancel = (event) => onPointer(event, "end");
  canvas.onpointerleave = (event) => event.pointerType === "touch" || send({ type: "gone" });
  canvas.onfocus = canvas.onblur = (event) => send({ type: "focus", focused: event.type === "focus" });
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.addEventListener("wheel", onWheel, { passive: false });
  send({ type: "focus", focused: canvas.matches(":focus") });
  if (matchMedia("(pointer: coarse)").matches) send({ type: "touchable" });
  forwardSize(canvas, send, signal);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(event: ViewerEvent) => void} send
 * @param {AbortSignal} signal lets go of the canvas
 */
function forwardSize(canvas, send, signal) {
  const sendSize = () => {
    const [{ width, height }, scale] = [canvas.getBoundingClientRect(), devicePixelRatio];
    send({ type: "size", width: Math.round(width * scale), height: Math.round(height * scale), scale });
  };
  // Moving to another screen changes the ratio and not the size.
  const watchRatio = () => {
    sendSize();
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchRatio, { once: true, signal });
  };
  const observer = new ResizeObserver(sendSize);
  observer.observe(canvas);
  signal.addEventListener("abort", () => observer.disconnect());
  watchRatio();
}
