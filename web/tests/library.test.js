import assert from "node:assert/strict";
import { test } from "node:test";

import { withPage } from "./browser.js";

test("the example draws in a page, and culls", () =>
  withPage("/example/", {}, async (tab) => {
    await tab.until("culling", async () => /^[1-9]\d* drawn, [1-9]\d* occluded$/.test(await tab.page.textContent("p")));
    await tab.sees("the wall", (red, green, blue) => red > green * 1.3 && green > blue * 1.3, 5000);
  }));

// One test has a submit rejected on purpose.
const REJECTED = /^No pipeline set|^\[Invalid CommandBuffer\] is invalid due to a previous error/;

for (const [name, least] of Object.entries({ culling: 100, rendering: 30 })) {
  test(`the ${name} tests pass`, (context) =>
    withPage("/blank.html", { allows: REJECTED }, async (tab) => {
      // The harness prints nothing here, so the cullers that its tests make are the proof that they ran.
      const [status, cullers] = await tab.page.evaluate(async (name) => {
        let cullers = 0;
        const create = GPUDevice.prototype.createComputePipeline;
        GPUDevice.prototype.createComputePipeline = function (descriptor) {
          cullers += Number(descriptor.compute.entryPoint === "cull_members");
          return create.call(this, descriptor);
        };
        const suite = await import(`/suite/${name}.js`);
        await suite.default();
        return [await suite.runTests().catch(String), cullers];
      }, name);
      context.diagnostic(`with ${cullers} cullers`);
      assert.deepEqual([status, tab.complaints], [0, []]);
      assert.ok(cullers > least);
    }));
}
