// What the page shows of what a search has found.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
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

const compared = new Project();
const git = (...words) =>
  execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...words], {
    cwd: compared.folder,
  });
const writeGreeting = (word) =>
  compared.write(
    "pk.el",
    `(defun pk () (interactive) (switch-to-buffer "pk") (erase-buffer) (insert "A ${word} fig"))
     (defun pk--idle () "${word}")
     (provide 'pk)`,
  );
writeGreeting("ripe");
git("init", "-q");
git("add", "pk.el");
git("commit", "-qm", "Greet");
writeGreeting("rare");
compared.run({
  action: ["llm-test-compare"],
  env: { LLM_TEST_SEED: "1", LLM_TEST_ACTIONS: "30" },
  status: 0,
});

test("a difference has both screens side by side, with its cells marked", async (context) => {
  const page = await open(context, compared.report());
  assert.equal(await page.locator("#verdict").textContent(), "✓ 1 difference");
  assert.deepEqual(await page.locator("#sides figcaption").allTextContents(), ["HEAD", "Now"]);
  const [old, today] = await page.locator("#sides .screen").all();
  assert.match(await old.textContent(), /A ripe fig/);
  assert.match(await today.textContent(), /A rare fig/);
  const [left, right] = [await old.boundingBox(), await today.boundingBox()];
  assert.ok(left.y === right.y && left.x + left.width <= right.x);
  const mark = await today.locator(".differing").boundingBox();
  const inCells = (pixels) => Math.round((80 * pixels) / right.width);
  assert.deepEqual([inCells(mark.x - right.x), inCells(mark.width)], [3, 2]);
  assert.match(await page.locator("#conclusion").textContent(), /pk.el:2: not reached/);
});
