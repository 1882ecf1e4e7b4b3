// <occlux-viewer>, installed from its package in a page that has nothing else.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { gzipSync } from "node:zlib";

import { PHONE, ROOT, serve, withPage } from "./browser.js";
import { isCrate, isWall, yard } from "./yard.js";

const HOST = join(ROOT, "target/host");
const PACKAGE = "node_modules/occlux-viewer";

before(() => {
  rmSync(HOST, { recursive: true, force: true });
  mkdirSync(HOST);
  const npm = (...words) => execFileSync("npm", [...words, "--offline", "--silent"], { cwd: HOST, encoding: "utf8" }).trim();
  writeFileSync(join(HOST, "package.json"), '{"type": "module"}');
  npm("install", `./${npm("pack", "../site")}`);
  writeFileSync(
    join(HOST, "index.html"),
    `<!doctype html><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
     <body style="margin: 0"><input autofocus><script type="module" src="${PACKAGE}/occlux-viewer.js"></script>`,
  );
});

/** The yard in a folder of a server. `change` may alter its JSON. */
function hosted(folder, change = () => {}) {
  const files = yard({ id: 7 });
  const document = JSON.parse(files["yard.gltf"]);
  document.nodes[0].name = "<b>Wall</b>";
  change(document);
  return { [`${folder}/yard.gltf`]: JSON.stringify(document), [`${folder}/parts/the%20yard.bin`]: files["the yard.bin"] };
}

/** Adds an element, whose events gather in its `heard`. */
const add = (tab, attributes) =>
  tab.page.evaluateHandle((attributes) => {
    const viewer = Object.assign(document.createElement("occlux-viewer"), { heard: {} });
    for (const type of ["progress", "load", "error", "pick", "frame"]) {
      viewer.heard[type] = [];
      viewer.addEventListener(type, (event) => viewer.heard[type].push(event.detail));
    }
    Object.entries(attributes).forEach(([name, text]) => viewer.setAttribute(name, text));
    return document.body.appendChild(viewer);
  }, attributes);

const heard = (viewer, type) => viewer.evaluate((viewer, type) => viewer.heard[type], type);
const draws = (tab, viewer, count) => tab.until(`${count} drawn`, async () => (await heard(viewer, "frame")).at(-1)?.drawn === count);

for (const [name, device] of Object.entries({ desktop: { viewport: { width: 900, height: 560 } }, phone: PHONE })) {
  test(`on a ${name} it loads by address, toggles, picks and measures`, async (context) => {
    const server = await serve(context, hosted("/levels"));
    await withPage("/host/", { ...device, visits: server }, async (tab) => {
      const viewer = await add(tab, { src: `${server.origin}/levels/yard.gltf`, "no-panel": "", mode: "proxy" });
      await draws(tab, viewer, 1);
      assert.deepEqual(await heard(viewer, "load"), [{ src: `${server.origin}/levels/yard.gltf`, scene: null, instances: 26, warnings: [] }]);
      assert.ok((await heard(viewer, "progress")).some(({ task, share }) => /Fetching/.test(task) && share === 1));
      assert.equal(await tab.page.evaluate(() => document.activeElement.tagName), "INPUT");
      await viewer.evaluate((viewer) => viewer.setAttribute("mode", "frustum"));
      await draws(tab, viewer, 26);

      const { x, y, width, height } = await viewer.boundingBox();
      await (device.hasTouch ? tab.page.touchscreen.tap(x + width / 2, y + height / 2) : tab.page.mouse.click(x + width / 2, y + height / 2));
      const { point, ...pick } = await tab.until("a pick", async () => (await heard(viewer, "pick"))[0]);
      assert.deepEqual(pick, { node: 0, name: "<b>Wall</b>", extras: { id: 7 }, ancestors: [] });
      assert.ok(Math.abs(point[2] + 4.8) < 0.01, `${point}`);

      const { verdict, modes, page } = await viewer.evaluate(async (viewer) => {
        const { report, ...figures } = await viewer.measure();
        return { ...figures, page: await report.text() };
      });
      assert.match(verdict.join(" "), /mean frame.*lit, with shadows, at \d+x\d+ with 1 sample/);
      assert.ok(modes.proxy.wrong_pixels === 0 && modes.proxy.triangles < modes.frustum.triangles / 10);
      assert.match(page, /What culling saves on yard\.gltf/);
      assert.deepEqual(await heard(viewer, "error"), []);
    });
  });
}

test("it hides, isolates, cuts and cancels, and draws nothing while nothing changes", async (context) => {
  const server = await serve(context, hosted(""));
  await withPage("/host/", { visits: server }, async (tab) => {
    const viewer = await add(tab, { src: `${server.origin}/yard.gltf`, "no-panel": "", sections: "top:-0.1" });
    const shows = (what, test) => tab.until(what, async () => test(...(await tab.count(isWall, isCrate))));
    await shows("crates over the lowered wall", (wall, crates) => wall > 5000 && crates > 100);
    await viewer.evaluate((viewer) => viewer.removeAttribute("sections"));
    await shows("the whole wall", (wall, crates) => wall > 20_000 && crates === 0);
    await viewer.evaluate((viewer) => viewer.hide("<b>Wall</b>"));
    await shows("the crates alone", (wall, crates) => wall === 0 && crates > 1000);
    await viewer.evaluate((viewer) => viewer.isolate(3));
    await draws(tab, viewer, 1);
    assert.equal((await viewer.evaluate((viewer) => viewer.pick(viewer.clientWidth / 2, viewer.clientHeight / 2))).node, 3);

    const refusals = await viewer.evaluate((viewer) => {
      const [stop, here] = [new AbortController(), [0, 0, 0]];
      viewer.addEventListener("progress", ({ detail }) => /Measuring/.test(detail.task) && stop.abort());
      const views = [{ mode: "fast" }, { camera: { eye: here, target: here } }, { camera: { eye: [NaN] } }, { sections: { up: 1 } }];
      const asked = [viewer.hide("Door"), ...views.map((view) => viewer.setView(view)), viewer.measure({ signal: stop.signal })];
      return Promise.all(asked.map((each) => each.catch((error) => error.message)));
    });
    [/no node is called Door/, /fast/, /differ/, /bad arguments/, /up is no section/, /cancelled/].forEach((cause, nth) => assert.match(refusals[nth], cause));

    await tab.rests();
    await viewer.evaluate((viewer) => viewer.showAll());
    await shows("the wall again", (wall) => wall > 20_000);
    await tab.rests();
  });
});

test("a download that fails gives an event and a message, and the last model stays", async (context) => {
  const files = hosted("/good");
  const server = await serve(context, {
    ...files,
    "/closed.gltf": (response) => response.writeHead(200).end(files["/good/yard.gltf"]),
    "/cut.glb": (response) => response.writeHead(200, { "content-length": 9000, "access-control-allow-origin": "*" }).write("glTF", () => response.destroy()),
    "/alone/yard.gltf": files["/good/yard.gltf"],
  });
  await withPage("/host/", { visits: server, allows: /Failed to load resource|CORS policy/ }, async (tab) => {
    const viewer = await add(tab, { src: `${server.origin}/good/yard.gltf`, "no-panel": "" });
    await tab.sees("the wall", isWall, 20_000);
    const causes = {
      "lost%20one.glb": /^lost one\.glb could not be loaded: its server answered 404/,
      "closed.gltf": /^closed\.gltf could not be loaded: .*CORS/,
      "cut.glb": /^cut\.glb could not be loaded: the download was cut off/,
      "alone/yard.gltf": /the%20yard\.bin.*its server answered 404/,
    };
    for (const [path, cause] of Object.entries(causes)) {
      await viewer.evaluate((viewer, src) => (viewer.src = src), `${server.origin}/${path}`);
      await tab.warning(cause);
      assert.match((await heard(viewer, "error")).at(-1).message, cause);
    }
    assert.ok(await tab.page.isVisible("#warning"));
    assert.deepEqual([(await heard(viewer, "error")).length, (await heard(viewer, "load")).length], [4, 1]);
    await tab.sees("the wall", isWall, 10_000);
  });
});

test("it fetches only under the model's folder, and sends another origin no cookie", async (context) => {
  const outside = ["../a.png", "/b.png", "%2e%2e/c.png", "..%2fd.png", "..\\e.png", "../levels2/f.png", "//127.0.0.1/g.png", "http://127.0.0.1/h.png"];
  const server = await serve(context, hosted("/levels", (document) => (document.images = [...outside, "?i.png", "%252e%252e/j.png"].map((uri) => ({ uri })))));
  await withPage("/host/", { visits: server, allows: /404/ }, async (tab) => {
    // A cookie is for every port of its host.
    await tab.page.evaluate(() => (document.cookie = "secret=1; path=/"));
    const viewer = await add(tab, { src: `${server.origin}/levels/yard.gltf` });
    await tab.until("the model", async () => (await heard(viewer, "load")).length);
    const paths = ["%252e%252e/j.png", "%3Fi.png", "parts/the%20yard.bin", "yard.gltf"];
    assert.deepEqual(server.requests.map(({ url }) => url).sort(), paths.map((path) => `/levels/${path}`));
    assert.ok(server.requests.every(({ headers }) => !headers.cookie));
  });
});

test("two share a page, and one that is removed ends its worker", async (context) => {
  const server = await serve(context, hosted(""));
  await withPage("/host/", { visits: server }, async (tab) => {
    const attributes = { src: `${server.origin}/yard.gltf`, "no-panel": "", style: "width: 300px; display: inline-block" };
    const [first, second] = [await add(tab, { ...attributes, mode: "proxy" }), await add(tab, { ...attributes, mode: "frustum" })];
    await draws(tab, first, 1);
    await draws(tab, second, 26);
    await second.evaluate((viewer) => document.body.prepend(viewer));
    await first.evaluate((viewer) => viewer.remove());
    await tab.until("one worker", () => tab.page.workers().length === 1);
    await first.evaluate((viewer) => document.body.append(viewer));
    await tab.until("it to come back", async () => (await heard(first, "load")).length === 2);
    assert.equal((await heard(second, "load")).length, 1);
  });
});

test("the package may be on another origin", async (context) => {
  const installed = join(HOST, PACKAGE);
  const server = await serve(context, { ...hosted(""), ...Object.fromEntries(readdirSync(installed).map((name) => [`/${name}`, readFileSync(join(installed, name))])) });
  await withPage("/blank.html", { visits: server }, async (tab) => {
    await tab.page.addScriptTag({ type: "module", url: `${server.origin}/occlux-viewer.js` });
    await draws(tab, await add(tab, { src: `${server.origin}/yard.gltf`, mode: "proxy" }), 1);
  });
});

test("its types check a host's code", () => {
  writeFileSync(
    join(HOST, "host.ts"),
    `import "occlux-viewer";
     const viewer = document.createElement("occlux-viewer");
     viewer.addEventListener("pick", (event) => event.detail?.name.length);
     // @ts-expect-error
     viewer.addEventListener("frame", (event) => event.detail.name);`,
  );
  execFileSync(join(ROOT, "web/node_modules/.bin/tsc"), ["--strict", "--noEmit", "--module", "nodenext", "host.ts"], { cwd: HOST, stdio: "inherit" });
});

test("an optimised package is under 5 MB with gzip", { skip: process.env.OCCLUX_PROFILE !== "web" && "this build is not optimised" }, (context) => {
  const names = readdirSync(join(HOST, PACKAGE));
  const bytes = names.reduce((sum, name) => sum + gzipSync(readFileSync(join(HOST, PACKAGE, name))).length, 0);
  context.diagnostic(`${bytes} bytes`);
  assert.ok(names.includes("occlux_bg.wasm") && bytes < 5e6);
});
