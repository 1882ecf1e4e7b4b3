// A real Chromium on SwiftShader, and a server of the built files on this machine.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };
const QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
// With only the first, a canvas loses its device.
const WEBGPU = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader";
const PATIENCE_MS = Number(process.env.OCCLUX_PATIENCE_MS ?? 300_000);
export const PHONE = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 1.5, isMobile: true, hasTouch: true };

let server, browser;
const requests = [];

before(async () => {
  server = createServer((request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    requests.push(`${request.method} ${request.url}`);
    if (path === "/blank.html") return response.writeHead(200).end('<!doctype html><link rel="icon" href="data:,">');
    readFile(join(ROOT, "target", path)).then(
      (body) => response.writeHead(200, { "content-type": TYPES[extname(path)] }).end(body),
      () => response.writeHead(404).end(),
    );
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  const name = process.env.OCCLUX_CHROMIUM ?? "chromium";
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: `${QUIET} ${WEBGPU}`.split(" ") });
});

after(async () => {
  await browser?.close();
  server.close();
});

/** Another origin, for one test. `files` maps paths to contents, which any page may read, or to functions that answer. */
export async function serve(context, files) {
  const requests = [];
  const other = createServer((request, response) => {
    requests.push(request);
    const file = files[request.url];
    if (typeof file === "function") return file(response);
    const headers = { "access-control-allow-origin": "*", "content-type": TYPES[extname(request.url)] ?? "application/octet-stream" };
    response.writeHead(file ? 200 : 404, { ...headers, "content-length": Buffer.byteLength(file ?? "") }).end(file);
  });
  await new Promise((done) => other.listen(0, "127.0.0.1", done));
  context.after(() => other.close());
  return { origin: `http://127.0.0.1:${other.address().port}`, requests };
}

/** Runs in the worker before the program: keeps the device, and counts its submits and the bytes that are not destroyed. */
function watchTheDevice() {
  [self.live, self.submits] = [new Map(), 0];
  const submit = GPUQueue.prototype.submit;
  GPUQueue.prototype.submit = function (commands) {
    self.submits++;
    submit.call(this, commands);
  };
  const sizes = {
    createBuffer: (buffer) => buffer.size,
    createTexture: (texture) => 4 * texture.width * texture.height * texture.depthOrArrayLayers * texture.sampleCount,
  };
  for (const [name, size] of Object.entries(sizes)) {
    const create = GPUDevice.prototype[name];
    GPUDevice.prototype[name] = function (descriptor) {
      self.device = this;
      const made = create.call(this, descriptor);
      self.live.set(made, size(made));
      return made;
    };
  }
  for (const { prototype } of [GPUBuffer, GPUTexture]) {
    const destroy = prototype.destroy;
    prototype.destroy = function () {
      self.live.delete(this);
      destroy.call(this);
    };
  }
}

/** Gives `test` a page at `address`, and fails if its console has a warning or it asks any server but its own and the one that it `visits`. */
export async function withPage(address, options, test) {
  const { prepare, allows, visits, ...contextOptions } = options;
  const context = await browser.newContext({ viewport: { width: 620, height: 360 }, ...contextOptions });
  context.setDefaultTimeout(PATIENCE_MS);
  const [page, complaints, origin] = [await context.newPage(), [], `http://127.0.0.1:${server.address().port}`];
  const complain = (text) => allows?.test(text) || complaints.push(text);
  page.on("console", (message) => ["warning", "error"].includes(message.type()) && complain(message.text()));
  page.on("pageerror", (error) => complain(error.stack));
  context.on("request", (request) => [origin, visits?.origin].some((known) => request.url().includes(known)) || complain(`fetched ${request.url()}`));
  await context.route(`${origin}/**/worker.js`, async (route) => {
    const source = await readFile(join(ROOT, "target/site/worker.js"), "utf8");
    await route.fulfill({ contentType: "text/javascript", body: `(${watchTheDevice})();\n${source}` });
  });
  try {
    await prepare?.(page);
    await page.goto(origin + address);
    await test(new Tab(page, complaints));
    assert.deepEqual(complaints, []);
    assert.deepEqual(requests.filter((request) => !/^GET [\w/.-]+$/.test(request)), []);
  } finally {
    await context.close();
  }
}

class Tab {
  constructor(page, complaints) {
    Object.assign(this, { page, complaints });
  }

  /** Waits until `probe` gives something true, and returns that. */
  async until(what, probe) {
    for (const end = Date.now() + PATIENCE_MS; ; await new Promise((done) => setTimeout(done, 100))) {
      const found = await probe();
      if (found) return found;
      assert.deepEqual(this.complaints, [], `while waiting for ${what}`);
      const failure = await this.page.locator("#failure:visible").allTextContents().then(String);
      assert.ok(!failure, `while waiting for ${what}: ${failure}`);
      assert.ok(Date.now() < end, `gave up on ${what}; the title is ${await this.page.title()}`);
    }
  }

  title(pattern) {
    return this.until(String(pattern), async () => (await this.page.title()).match(pattern));
  }

  async press(key, pattern) {
    await this.page.keyboard.press(key);
    return this.title(pattern);
  }

  warning(pattern) {
    return this.until(String(pattern), async () => (await this.page.textContent("#warning")).match(pattern));
  }

  /** `files` maps names to contents. */
  async drop(files) {
    const listed = Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]);
    const dataTransfer = await this.page.evaluateHandle((listed) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of listed) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, listed);
    await this.page.dispatchEvent("body", "drop", { dataTransfer });
  }

  /** How many pixels of the page pass each test of red, green and blue. */
  count(...tests) {
    return this.countIn(undefined, ...tests);
  }

  async countIn(clip, ...tests) {
    const { data } = PNG.sync.read(await this.page.screenshot({ clip }));
    const counts = tests.map(() => 0);
    for (let at = 0; at < data.length; at += 4) {
      tests.forEach((passes, index) => (counts[index] += passes(data[at], data[at + 1], data[at + 2])));
    }
    return counts;
  }

  sees(what, test, pixels) {
    return this.until(what, async () => (await this.count(test))[0] >= pixels);
  }

  /** Waits until the program has submitted nothing for many of the browser's frames. */
  rests() {
    const isResting = async () => {
      const before = self.submits;
      for (let frame = 0; frame < 20; frame++) await self.device.queue.onSubmittedWorkDone().then(() => new Promise(requestAnimationFrame));
      return self.submits === before;
    };
    return this.until("a rest", () => this.worker.evaluate(isResting));
  }

  get worker() {
    return this.page.workers().at(-1);
  }
}
