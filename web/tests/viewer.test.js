import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { PHONE, ROOT, serve, withPage } from "./browser.js";
import { LIGHT, isCrate, isWall, openYard, yard } from "./yard.js";

const camera = (tab) => new URL(tab.page.url()).hash.match(/camera=([^&]*)/)?.[1].split(",").map(Number);

test("a dropped scene toggles, freezes and resizes", () =>
  withPage(`${LIGHT}&mode=proxy`, {}, async (tab) => {
    await openYard(tab);
    await tab.title(/^yard - proxy - 1 of 26 drawn/);
    await tab.sees("the wall", isWall, 20_000);
    const [wall] = await tab.count(isWall);

    await tab.press("Space", /^yard - frustum - 26 of 26 drawn/);
    assert.deepEqual(await tab.count(isWall, isCrate), [wall, 0]);
    await tab.press("f", /26 of 26 drawn - frozen/);
    await tab.sees("crates over the wall", isCrate, 200);
    await tab.press("Space", /proxy - 1 of 26 drawn - frozen/);
    await tab.until("the crates to go", async () => (await tab.count(isCrate))[0] === 0);
    await tab.sees("their outlines", (red, green, blue) => red > 120 && green < red * 0.6 && Math.abs(green - blue) < 12, 100);
    await tab.press("f", /1 of 26 drawn - Occlux/);

    await tab.page.setViewportSize({ width: 900, height: 500 });
    await tab.sees("a larger wall", isWall, wall * 1.6);
    // Each debug view, and then the picture against no culling.
    for (const key of "tbxlv") await tab.page.keyboard.press(key);
    await tab.page.$eval("occlux-viewer", (viewer) => viewer.addEventListener("progress", ({ detail }) => (self.task = detail.task)));
    await tab.press("k", /1 of 26 drawn - 0 wrong/);
    assert.match(await tab.page.evaluate(() => self.task), /Drawing everything/);
    await tab.until("the address to forget the built-in scene", () => tab.page.url().endsWith("#mode=proxy"));
  }));

test("the tree, section planes and the views of clusters and overdraw work", () =>
  withPage(LIGHT, {}, async (tab) => {
    await openYard(tab, { occluder: false });
    await tab.sees("the wall", isWall, 20_000);
    await tab.page.mouse.click(460, 190);
    await tab.sees("the wall's outline", (...channels) => channels.every((channel) => channel === 255), 300);
    await tab.press("y", /drawn - section - Occlux/);
    await tab.press("Minus", /1 hidden - section/);
    await tab.until("the wall to go", async () => (await tab.count(isWall))[0] === 0);
    await tab.press("0", /drawn - Occlux/);
    await tab.sees("the wall again", isWall, 20_000);
    await tab.page.keyboard.press("z");
    await tab.until("clusters", async () => (await tab.count(isWall))[0] < 1000);
    await tab.page.keyboard.press("z");
    await tab.sees("overdraw", (red, green, blue) => red > 90 && green < red / 1.5 && blue < green, 20_000);
  }));

test("an occluder is placed, downloaded and opened again", () =>
  withPage(`${LIGHT}&mode=proxy`, {}, async (tab) => {
    await openYard(tab, { occluder: false });
    await editYard(tab);
    const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.press("Control+s", /^yard - /)]);
    assert.equal(download.suggestedFilename(), "yard-occluders.gltf");
    await tab.drop({ "saved.gltf": await readFile(await download.path()), "the yard.bin": yard()["the yard.bin"] });
    await tab.title(/^saved - proxy - 1 of 26 drawn/);
  }));

test("an address gives its scene, mode and camera, and a phone steers by touch", () => {
  const first = [7.6, 1.6, 4.4, 13.6, 1.4, 15];
  return withPage(`/site/#scene=offices&mode=portal+hybrid&camera=${first}`, PHONE, async (tab) => {
    const numbers = await tab.title(/^offices - portal\+hybrid - ([\d,]+) of ([\d,]+) drawn/);
    const [drawn, all] = numbers.slice(1).map((number) => Number(number.replaceAll(",", "")));
    assert.ok(drawn > 0 && drawn < all / 10, `${drawn} of ${all}`);
    await tab.until("the address to be written", () => tab.page.url().includes("7.600"));
    assert.deepEqual(camera(tab), first);
    assert.deepEqual(await tab.page.$eval("canvas", ({ width, height }) => [width, height]), [540, 960]);

    const session = await tab.page.context().newCDPSession(tab.page);
    const gesture = async (...steps) => {
      for (const [index, columns] of [...steps, []].entries()) {
        const type = index === 0 ? "touchStart" : columns.length ? "touchMove" : "touchEnd";
        await session.send("Input.dispatchTouchEvent", { type, touchPoints: columns.map((x, id) => ({ x, y: 150, id })) });
        // A gesture is made of frames.
        await tab.worker.evaluate(async () => {
          for (let frame = 0; frame < 2; frame++) await self.device.queue.onSubmittedWorkDone().then(() => new Promise(requestAnimationFrame));
        });
      }
    };
    await gesture([100], [130], [160], [190]);
    await tab.until("one finger to turn the camera", () => camera(tab)[3] !== first[3]);
    assert.deepEqual(camera(tab).slice(0, 3), first.slice(0, 3));
    await gesture([160, 200], [150, 210], [130, 230], [110, 250]);
    await tab.until("two fingers to move it", () => camera(tab)[0] !== first[0]);

    await tab.page.evaluate(() => (location.hash = "scene=nowhere&mode=frustum"));
    await tab.warning(/no scene called nowhere/);
    await tab.title(/^offices - portal/);
  });
});

test("an address names a model, its sections and a frozen camera, and its level is measured", async (context) => {
  const files = yard();
  const server = await serve(context, { "/yard.gltf?a&b": files["yard.gltf"], "/parts/the%20yard.bin": files["the yard.bin"] });
  const view = "mode=proxy&camera=0.000,9.000,0.000,0.000,0.000,-8.000&frozen=0.000,0.000,0.000,0.000,0.000,-1.000&sections=top:50,turn:10";
  await withPage(`/site/#${view}&src=${server.origin}/yard.gltf?a%26b`, { visits: server }, async (tab) => {
    await tab.title(/^yard - proxy - \d+ of 26 drawn - section - frozen/);
    await tab.until("the same address", () => tab.page.url().endsWith(`#src=${server.origin}/yard.gltf?a%26b&${view}`));
    await tab.page.keyboard.press("0");
    await tab.press("f", /drawn - Occlux/);
    await tab.until("the address to follow", () => /mode=proxy&camera=0\.000,0\.000,[^&]*$/.test(tab.page.url()));

    await tab.press("8", /measured/);
    await tab.page.locator("#open").waitFor({ state: "hidden" });
    const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.page.keyboard.press("Enter")]);
    assert.equal(download.suggestedFilename(), "occlux-yard-report.html");
    assert.match(await readFile(await download.path(), "utf8"), /proxy saves .*the mean frame/);
  });
});

test("a misspelt scene is named, and that stays said while the city's road is no grass", () =>
  withPage("/site/#scene=ofices", { viewport: { width: 900, height: 560 } }, async (tab) => {
    await tab.title(/^city .*drawn/);
    assert.match(await tab.page.locator("#warning:visible").textContent(), /no scene called ofices/);
    await tab.page.click("#dismiss");
    const [road, isGrass] = [{ x: 450, y: 480, width: 300, height: 75 }, (red, green, blue) => green > red * 1.15 && green > blue * 1.4];
    await tab.sees("the sky", (red, green, blue) => blue > 180 && blue > red * 1.2, 5000);
    assert.deepEqual(await tab.countIn(road, isGrass), [0]);
  }));

test("the address in the manual looks at many things", async () => {
  const [address] = (await readFile(join(ROOT, "docs/browser.md"), "utf8")).match(/#scene=[^`]*/);
  await withPage(`/site/${address}`, {}, async (tab) => {
    await tab.title(/drawn/);
    const nodes = await tab.page.$eval("occlux-viewer", async (viewer) => {
      const nodes = new Set();
      for (let at = 0; at < 16; at++) nodes.add((await viewer.pick(340 + (at % 4) * 80, 130 + (at >> 2) * 55))?.node);
      return nodes.size;
    });
    assert.ok(nodes >= 6, `${nodes}`);
  });
});

/** Gives the wall of the yard a box, which is not saved. */
async function editYard(tab) {
  await tab.title(/^yard - proxy - 26 of 26 drawn/);
  await tab.page.mouse.click(460, 180);
  await tab.sees("the wall's outline", (...channels) => channels.every((channel) => channel === 255), 300);
  await tab.press("n", /^yard\* - proxy - 1 of 26 drawn/);
}

/** Presses a key, and claims that it downloads the yard with one box. */
async function savesYard(tab, key) {
  const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.page.keyboard.press(key)]);
  const { nodes } = JSON.parse(await readFile(await download.path(), "utf8"));
  assert.deepEqual([nodes.length, "halfExtents" in nodes.at(-1).extras.occluder], [27, true]);
}

test("edits are saved after the file has changed, and while other files wait", (context) =>
  withPage(`${LIGHT}&mode=proxy`, {}, async (tab) => {
    const [folder, files] = [await mkdtemp(join(tmpdir(), "occlux-")), yard({ occluder: false })];
    context.after(() => rm(folder, { recursive: true }));
    for (const [name, contents] of Object.entries(files)) await writeFile(join(folder, name), contents);
    await tab.title(/drawn/);
    await tab.page.setInputFiles("#files", Object.keys(files).map((name) => join(folder, name)));
    await editYard(tab);

    await writeFile(join(folder, "yard.gltf"), "{}");
    await savesYard(tab, "Control+s");
    await tab.warning(/yard\.gltf has changed since it was opened/);

    await tab.press("Control+z", /^yard\* - proxy - 26 of 26/);
    await tab.press("n", /^yard\* - proxy - 1 of 26 drawn/);
    const empty = '{"asset": {"version": "2.0"}}';
    await tab.drop({ "second.gltf": empty });
    await tab.title(/save\?/);
    await tab.drop({ "third.gltf": empty });
    await tab.page.locator("#loading").waitFor();
    await savesYard(tab, "Enter");
    await tab.title(/^third/);
  }));

test("edits outlive a program that runs out of memory", () =>
  withPage(`${LIGHT}&mode=proxy`, { allows: /unreachable/ }, async (tab) => {
    await openYard(tab, { occluder: false });
    await editYard(tab);
    // Running out of memory traps, as this does.
    await tab.worker.evaluate(() => {
      GPUDevice.prototype.pushErrorScope = () => {
        throw new WebAssembly.RuntimeError("unreachable");
      };
    });
    const first = tab.worker;
    await tab.drop({ "vast.gltf": '{"asset": {"version": "2.0"}}' });
    await tab.until("another worker", () => tab.worker && tab.worker !== first);
    await tab.page.evaluate(() => (document.title = ""));
    await tab.title(/^yard\* - proxy - 1 of 26 drawn/);
    await savesYard(tab, "Control+s");
  }));
