import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { withPage } from "./browser.js";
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
    await tab.press("f", /1 of 26 drawn - Occlux/);

    await tab.page.setViewportSize({ width: 900, height: 500 });
    await tab.sees("a larger wall", isWall, wall * 1.6);
    // Each debug view, and then the picture against no culling.
    for (const key of "tbxlv") await tab.page.keyboard.press(key);
    await tab.press("k", /1 of 26 drawn - 0 wrong/);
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
  const phone = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 1.5, isMobile: true, hasTouch: true };
  const first = [7.6, 1.6, 4.4, 13.6, 1.4, 15];
  return withPage(`/site/#scene=offices&mode=portal+hybrid&camera=${first}`, phone, async (tab) => {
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
    await tab.warning(/names the scene nowhere/);
    await tab.title(/^offices - frustum/);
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
