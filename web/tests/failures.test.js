import assert from "node:assert/strict";
import { test } from "node:test";

import { withPage } from "./browser.js";
import { LIGHT, openYard } from "./yard.js";

const cause = (tab) => tab.page.locator("#failure:visible #cause").textContent();

test("a browser with no WebGPU is told so", () => {
  const prepare = (page) => page.addInitScript(() => delete Navigator.prototype.gpu);
  return withPage(LIGHT, { prepare }, async (tab) => assert.match(await cause(tab), /needs WebGPU/));
});

test("a lost device and a crash are explained, and the scene comes back", () =>
  withPage(LIGHT, { allows: /unreachable/ }, async (tab) => {
    await openYard(tab);
    await tab.worker.evaluate(() => self.device.destroy());
    assert.match(await cause(tab), /device was lost/);
    await tab.page.evaluate(() => (document.title = ""));
    await tab.page.click("#again");
    await tab.title(/^yard .*drawn/);

    // Running out of memory traps, as this does.
    await tab.worker.evaluate(() => {
      GPUDevice.prototype.createShaderModule = () => {
        throw new WebAssembly.RuntimeError("unreachable");
      };
    });
    await tab.drop({ "vast.gltf": '{"asset": {"version": "2.0"}}' });
    await tab.warning(/vast\.gltf could not be opened/);
    await tab.page.evaluate(() => (document.title = ""));
    await tab.title(/^yard .*drawn/);
    await tab.press("Space", /^yard - frustum/);
  }));
