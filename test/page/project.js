// Makes reports as a maintainer does: a batch Emacs runs specs, with calls from standard input.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const EMACS = process.env.EMACS ?? "emacs";
const LISP = fileURLToPath(new URL("../../lisp", import.meta.url));

export const PASS = { tool: "pass-test", reason: "As described." };
export const FAIL = { tool: "fail-test", reason: "It differs." };
export const check = (evidence) => ({
  tool: "check",
  expectation: JSON.stringify(evidence),
  timeout: 0,
  ...evidence,
});
export const hasX =
  spawnSync(fileURLToPath(new URL("../../scripts/has-x", import.meta.url))).status === 0;

export class Project {
  folder = mkdtempSync(join(tmpdir(), "project"));

  constructor() {
    after(() => rmSync(this.folder, { recursive: true }));
  }

  write(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  /** JSON is YAML. */
  spec(group, tests, keys = {}) {
    this.write(`llm-tests/${group}.yaml`, JSON.stringify({ group, ...keys, tests }, null, 1));
  }

  run({ calls = [], env = {}, action = ["ert-run-tests-batch-and-exit"], status }) {
    const result = spawnSync(
      EMACS,
      ["-Q", "--batch", "-L", LISP, "-l", "llm-test", "-f", ...action],
      {
        cwd: this.folder,
        env: {
          PATH: process.env.PATH,
          HOME: this.folder,
          LANG: "C.UTF-8",
          LLM_TEST_MODEL: "stdio",
          LLM_TEST_REPORT_DIR: "out",
          ...env,
        },
        input: calls.map((call) => `${JSON.stringify(call)}\n`).join(""),
        encoding: "utf8",
        maxBuffer: 1 << 28,
      },
    );
    if (result.status !== status) throw new Error(`Status ${result.status}: ${result.stderr}`);
    return result.stdout + result.stderr;
  }

  report(folder = "out") {
    return pathToFileURL(join(this.folder, folder, "index.html")).href;
  }
}

/** Starts the system's Chromium, and gives a function that opens a page for one test. */
export async function startBrowser() {
  const executablePath = spawnSync("sh", ["-c", "command -v chromium"]).stdout.toString().trim();
  const browser = await chromium.launch({ executablePath });
  after(() => browser.close());
  return async (context, address, { width = 1280, height = 720 } = {}) => {
    const page = await browser.newPage({
      viewport: { width, height },
      offline: true,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const problems = [];
    page.on("pageerror", (error) => problems.push(error));
    page.on(
      "request",
      (request) => /^(file|data):/.test(request.url()) || problems.push(request.url()),
    );
    context.after(async () => {
      await page.close();
      if (problems.length) throw new Error(problems.join("\n"));
    });
    await page.goto(address);
    return page;
  };
}

/** Whether all of the element is in the window, and inside every box that scrolls it. */
export function isInView(locator) {
  return locator.evaluate(
    (element) =>
      new Promise((resolve) => {
        new IntersectionObserver(([entry]) =>
          resolve(entry.isIntersecting && entry.intersectionRatio > 0.98),
        ).observe(element);
      }),
  );
}

/** The ids of the header's parts that are cut off, or have no room. The run's facts may be cut. */
export function cutPartsOfHeader(page) {
  return page.locator("header > *").evaluateAll((parts) =>
    parts
      .filter((part) => part.checkVisibility())
      .filter((part) => {
        const { right, width } = part.getBoundingClientRect();
        return right > innerWidth || width + 1 < (part.id === "run" ? 50 : part.scrollWidth);
      })
      .map((part) => part.id),
  );
}
