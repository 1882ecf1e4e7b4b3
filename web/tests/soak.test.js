import assert from "node:assert/strict";
import { test } from "node:test";

import { withPage } from "./browser.js";

const FRAMES = Number(process.env.OCCLUX_SOAK_FRAMES ?? 150);

test("the soak finds no wrong pixel", (context) =>
  withPage("/blank.html", {}, async (tab) => {
    const { passed, lines } = await tab.page.evaluate((frames) => {
      const [worker, lines] = [new Worker("/site/worker.js", { type: "module" }), []];
      worker.postMessage({ type: "soak", options: ["--json", "--frames", String(frames)] });
      return new Promise((done) => {
        worker.onmessage = ({ data }) => (data.line ? lines.push(data.line) : done({ passed: data.passed ?? data.cause, lines }));
      });
    }, FRAMES);
    assert.equal(passed, true, lines.join("\n"));
    context.diagnostic(lines.at(-1));
    const { frames, wrong_pixels, occluded } = JSON.parse(lines.at(-1));
    assert.ok(frames >= FRAMES && occluded > 0);
    assert.equal(wrong_pixels, 0);
  }));
