// Prints how long Chromium takes to open a report of 500 tests: copies of the one that is named.

import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Project, startBrowser } from "./project.js";

const COPIES = 9;
const project = new Project();
const parts = Array.from({ length: COPIES }, (_, number) => `part-${number}`);
for (const part of parts) cpSync(process.argv[2], join(project.folder, part), { recursive: true });
project.run({ action: ["llm-test-merge-reports", "out", ...parts], status: 0 });
const open = await startBrowser();

test("opening", async (context) => {
  const times = [];
  let title;
  for (let round = 0; round < 5; round++) {
    const page = await open(context, project.report());
    const paintedAt = () =>
      new Promise((resolve) =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))),
      );
    times.push(Math.round(await page.evaluate(paintedAt)));
    title = await page.title();
  }
  const megabytes = (statSync(join(project.folder, "out/index.html")).size / 1e6).toFixed(1);
  console.log(`${title}: ${megabytes} MB, painted after ${times.sort((a, b) => a - b)[2]} ms`);
});
