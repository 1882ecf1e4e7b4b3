// The address: #scene=offices&mode=baked+hybrid&camera=0,2,5,0,2,0

/** @import { Link } from "./messages.js" */

/** Browsers refuse a page that changes its address much more often. */
const EVERY_MS = 500;

/** @type {Link | undefined} */
let waiting;

/** @returns {Link} */
export function readLink() {
  const parts = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  return { scene: parts.get("scene"), mode: parts.get("mode"), camera: parts.get("camera") };
}

/** @param {Link} link */
export function writeLink(link) {
  if (!waiting) {
    setTimeout(() => {
      const parts = Object.entries(waiting ?? {}).filter(([, value]) => value !== null);
      if (waiting) history.replaceState(null, "", `#${parts.map((part) => part.join("=")).join("&")}`);
      waiting = undefined;
    }, EVERY_MS);
  }
  waiting = link;
}

/** @param {(link: Link) => void} follow called when the user changes the address */
export function watchLink(follow) {
  addEventListener("hashchange", () => {
    waiting = undefined;
    follow(readLink());
  });
}
