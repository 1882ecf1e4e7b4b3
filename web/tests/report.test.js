import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, withPage } from "./browser.js";
import { yard } from "./yard.js";

const NAME = '<img src=x onerror="document.title=1"> & </table>';

test("the report of compare stands alone, and a name in it stays text", async (context) => {
  const folder = join(ROOT, "target/report");
  await mkdir(join(folder, "parts"), { recursive: true });
  context.after(() => rm(folder, { recursive: true }));
  const files = yard();
  const document = JSON.parse(files["yard.gltf"]);
  for (const node of document.nodes) node.name = NAME;
  await writeFile(join(folder, "yard.gltf"), JSON.stringify(document));
  await writeFile(join(folder, "parts/the yard.bin"), files["the yard.bin"]);
  await writeFile(join(folder, "eye.path"), "0 0 0 0 0 -1\n0 0 -1 0 0 -2\n9 1 -1 0 0 -12\n");
  const options = "compare yard.gltf --path eye.path --size 160x90 --cull frustum,hybrid --report index.html";
  execFileSync(process.env.OCCLUX_PROGRAM, options.split(" "), { cwd: folder, stdio: "pipe" });

  const fetched = [];
  const prepare = (page) => page.on("request", (request) => fetched.push(request.url()));
  await withPage("/report/", { prepare, viewport: { width: 360, height: 640 } }, async ({ page }) => {
    assert.equal(await page.title(), "What culling saves on yard.gltf");
    assert.match(await page.textContent("#verdict"), /picture is the same/);
    assert.equal(await page.locator("#meshes td").first().textContent().then((text) => text.replace(/ \(node \d+\)$/, "")), NAME);
    assert.deepEqual(await page.locator(".key").allTextContents(), ["frustum", "hybrid", "ideal"]);
    assert.equal(await page.locator("polyline.mode:visible").count(), 3);
    assert.ok(await page.locator("svg.plan").first().isVisible());
    const widths = await page.$$eval("#frames img", (images) => images.map((image) => image.naturalWidth));
    assert.ok(widths.length >= 2 && widths.every((width) => width === 160), String(widths));
    assert.ok(await page.$eval("html", (html) => html.scrollWidth <= html.clientWidth), "it fits a phone");
    assert.deepEqual(fetched, [page.url()]);
  });
});
