// The pages of merged runs and of mutation.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { schema } from "mutation-testing-report-schema";
import { check, PASS, Project, startBrowser } from "./project.js";

const project = new Project();
project.write(
  "pk.el",
  `(defun pk-show () (interactive)
  (insert "Title")
  (message "Footer"))
(defun pk-unused () (ding))
(unless (featurep 'emacs) (pk-missing))
(provide 'pk)`,
);
project.spec("a", ["Show the page."], { requires: ["pk"] });
const calls = [{ tool: "run-command", command: "pk-show" }, check({ matches: "^Title$" }), PASS];
project.run({ calls, env: { LLM_TEST_REPORT_DIR: "plain" }, status: 0 });
project.run({ action: ["llm-test-mutate"], status: 1 });

const open = await startBrowser();

test("mutation.json follows Stryker's schema", () => {
  const report = JSON.parse(readFileSync(join(project.folder, "out/mutation.json"), "utf8"));
  const validate = new Ajv({ validateFormats: false }).compile(schema);
  assert.ok(validate(report), JSON.stringify(validate.errors));
  const statuses = new Set(report.files["pk.el"].mutants.map((mutant) => mutant.status));
  assert.deepEqual([...statuses].sort(), ["CompileError", "Killed", "NoCoverage", "Survived"]);
});

test("a mutant has its source line, and leads to the step where it shows", async (context) => {
  const page = await open(context, project.report());
  assert.equal(await page.title(), "✗ 2 unchecked mutants · llm-test");
  const mutant = page.locator("#mutants section", { hasText: "pk.el:3:12" });
  assert.equal(await mutant.locator(".added").first().textContent(), '+  (message "XFooter"))');
  await page.getByRole("button", { name: "2 unreached" }).click();
  assert.equal(await page.locator("#mutants .removed mark").first().textContent(), "(ding)");
  await page.goBack();
  await mutant.getByRole("link", { name: "a/1" }).click();
  await page.locator("#steps [aria-selected]", { hasText: "pk-show" }).waitFor();
});

test("a green run has a green tab", async (context) => {
  const page = await open(context, project.report("plain"));
  assert.equal(await page.title(), "✓ 1 test as expected · llm-test");
});

test("a merged page has each part's screens, and the results of the first release", async (context) => {
  cpSync(join(project.folder, "plain"), join(project.folder, "old"), { recursive: true });
  cpSync(
    new URL("../formats/results-1.json", import.meta.url),
    join(project.folder, "old/results.json"),
  );
  project.write("old/index.html", "<html></html>");
  project.run({ action: ["llm-test-merge-reports", "all", "old", "plain", "out"], status: 0 });
  const page = await open(context, `${project.report("all")}#test=a/1~2&step=1`);
  assert.match(await page.locator("#screen").textContent(), /Footer/);
  await page.getByRole("option", { name: "sample/1" }).click();
  assert.match(await page.locator("#details").textContent(), /Fine\./);
});
