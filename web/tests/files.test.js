import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, withPage } from "./browser.js";
import { LIGHT, isWall, openYard, yard } from "./yard.js";

const fixture = (name) => join(ROOT, "tests/import/fixtures", name);

test("chosen files open, and after a bad one the last scene is still there", (context) =>
  withPage(LIGHT, {}, async (tab) => {
    await tab.title(/drawn/);
    for (const name of ["draco-sequential-webp", "meshopt-jpeg"]) {
      const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.page.click("#open")]);
      await chooser.setFiles(fixture(`${name}.glb`));
      await tab.title(new RegExp(`^${name} - hybrid - [1-9]`));
    }
    await openYard(tab);

    await tab.drop({ "<b>broken.glb": "glTF" });
    await tab.warning(/^<b>broken\.glb: /);
    // The last drop's buffer has this name, and must not stand in.
    await tab.drop({ "alone.gltf": yard()["yard.gltf"] });
    await tab.warning(/the%20yard\.bin.*not among the files that were chosen/);
    await tab.drop({ "a.txt": "", "b.png": "" });
    await tab.warning(/None of those files/);

    const folder = await mkdtemp(join(tmpdir(), "occlux-"));
    context.after(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, "huge.glb"), "glTF");
    await truncate(join(folder, "huge.glb"), 3 * 2 ** 30);
    await tab.page.setInputFiles("#files", join(folder, "huge.glb"));
    await tab.warning(/^huge\.glb: .*memory/);

    await tab.title(/^yard/);
    await tab.sees("the wall", isWall, 10_000);
  }));

test("memory is flat over 20 loads", (context) =>
  withPage(LIGHT, {}, async (tab) => {
    await tab.title(/drawn/);
    const [file, sizes] = [await readFile(fixture("meshopt-jpeg.glb")), []];
    for (let load = 0; load < 20; load++) {
      await tab.drop({ [`scene${load}.glb`]: file });
      await tab.title(new RegExp(`^scene${load} .*drawn`));
      await tab.rests();
      const [gpu, count] = await tab.worker.evaluate(() => [self.live.values().reduce((a, b) => a + b), self.live.size]);
      sizes.push({ gpu, count, wasm: Number(await tab.page.getAttribute("canvas", "data-memory")) });
    }
    const [early, late] = [sizes[2], sizes.at(-1)];
    context.diagnostic(`after 3 loads ${JSON.stringify(early)}, after 20 ${JSON.stringify(late)}`);
    assert.ok(early.gpu > 0 && late.gpu < early.gpu * 1.02);
    // Leaking one object at each load would add 17.
    assert.ok(late.count < early.count + 8);
    assert.ok(early.wasm > 0 && late.wasm < early.wasm * 1.02);
  }));
