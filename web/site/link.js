// Our page's address: #src=levels/hotel.glb&mode=proxy&camera=0,2,5,0,2,0&sections=top:2.5

/** Browsers refuse a page that changes its address much more often. */
const EVERY_MS = 500;

/** @type {[string, string][] | undefined} */
let waiting;

/** A plus is itself, as in `portal+hybrid`. */
export const readLink = () => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));

/** Escapes only what would be misread, so that an address stays legible. @param {string} text */
const escaped = (text) => text.replace(/[%&#]/g, encodeURIComponent);

/** @param {[string, string][]} parts */
export function writeLink(parts) {
  if (!waiting) {
    setTimeout(() => {
      if (waiting) history.replaceState(null, "", `#${waiting.map(([key, text]) => `${key}=${escaped(text)}`).join("&")}`);
      waiting = undefined;
    }, EVERY_MS);
  }
  waiting = parts;
}

/** @param {() => void} follow called when the user changes the address */
export function watchLink(follow) {
  addEventListener("hashchange", () => {
    waiting = undefined;
    follow();
  });
}
