// What the page shows of what a search has found.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Project, startBrowser } from "./project.js";

const explored = new Project();
explored.write(
  "pk.el",
  `(defun pk--peel (fruit) (car fruit))
   (defun pk-eat () (interactive) (pk--peel 'fig))
   (defun pk-count () (interactive) (aref [] 1))
   (provide 'pk)`,
);
explored.run({
  action: ["llm-test-explore"],
  env: { LLM_TEST_SEED: "7", LLM_TEST_ACTIONS: "60" },
  status: 1,
});

const open = await startBrowser();

test("a finding is told from a test, and shows the way to it first", async (context) => {
  const page = await open(context, `${explored.report()}#filter=listp`);
  assert.equal(await page.locator("#verdict").textContent(), "✗ 2 findings");
  assert.deepEqual(await page.locator("#kinds button").allTextContents(), ["⚑ 2 finding"]);
  assert.equal(await page.locator("#tests > :visible").count(), 1);
  const [start, keys, seed] = await page.locator("#cause > :first-child dd").allTextContents();
  assert.match(start, /^\(require 'pk\)/);
  assert.deepEqual([keys, seed], ["M-x pk-eat RETCopy keys", "7"]);
  assert.equal(await page.locator(".way .copy").getAttribute("title"), "M-x pk-eat RET");
});
