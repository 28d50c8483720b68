// The pages of merged runs and of mutation.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { schema } from "mutation-testing-report-schema";
import { check, cutPartsOfHeader, isInView, PASS, Project, startBrowser } from "./project.js";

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

const matrix = new Project();
function runJob(folder, word, label, status) {
  matrix.write("pk.el", `(defun pk-show () (interactive) (insert "${word}")) (provide 'pk)`);
  const env = { LLM_TEST_REPORT_DIR: folder, ...(label && { LLM_TEST_LABEL: label }) };
  matrix.run({ calls: [calls[0], check({ shows: "Title" }), PASS], env, status });
}
matrix.spec("a", [{ name: "show", description: "Show the page." }], { requires: ["pk"] });
runJob("green", "Title", "linux & x", 0);
runJob("red", "Wrong", "macos", 1);
runJob("unlabelled", "Title", "", 0);
cpSync(join(matrix.folder, "unlabelled"), join(matrix.folder, "again"), { recursive: true });

/** Merges `folders` of `owner` into `out`, and gives the address of that page. */
function merged(owner, out, ...folders) {
  owner.run({ action: ["llm-test-merge-reports", out, ...folders], status: 0 });
  return owner.report(out);
}

const large = new Project();
const unused = (n) => `(defun big-unused-${n} () (ding) (list ${n} "a"))`;
large.write(
  "big.el",
  `(defun big-show () (interactive) (insert "Title")\n${"(ignore 1)\n".repeat(40)})
${Array.from({ length: 40 }, (_, n) => unused(n)).join("\n")}
(provide 'big)`,
);
large.spec("a", ["Show the page."], { requires: ["big"] });
large.run({ calls: [{ ...calls[0], command: "big-show" }, ...calls.slice(1)], status: 0 });
large.run({
  action: ["llm-test-mutate"],
  env: { LLM_TEST_MUTANTS: "3", LLM_TEST_CONFINE: "0" },
  status: 0,
});
// The controller stops waiting at the first mutant, as it does after C-g.
const STOP_EARLY = `(advice-add 'llm-test--serve-until :around
  (lambda (serve task _)
    (let (has-begun)
      (setf (llm-test--task-on-notice task)
            (lambda (_ text) (setq has-begun (string-search "mutants tried" text))))
      (funcall serve task (lambda () has-begun)))))`;
large.run({
  action: ["ignore", "--eval", STOP_EARLY, "-f", "llm-test-mutate"],
  env: { LLM_TEST_JOBS: "1", LLM_TEST_REPORT_DIR: "stopped" },
  status: 2,
});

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

test("a caught mutant leads to the failing step of the sound run, and back", async (context) => {
  const page = await open(context, `${project.report()}#view=mutants&class=caught`);
  await page.locator("#mutants section", { hasText: "XTitle" }).getByText("a/1").click();
  await page.locator("#steps [aria-selected]", { hasText: "Title" }).waitFor();
  assert.match(await page.locator("#sound-run").textContent(), /without the mutant pk.el:2:11/);
  await page.goBack();
  await page.locator("#mutants .chosen", { hasText: "XTitle" }).waitFor();
});

test("many mutants are grouped by function, searched, and each has an address", async (context) => {
  const page = await open(context, `${large.report()}#view=mutants&class=unreached`);
  assert.equal(await page.locator("#mutants summary").count(), 40);
  assert.equal(await page.locator("#mutants section").count(), 0);
  await page.getByText("big-unused-35").click();
  await page.locator("#mutants section h3 a").last().click();
  const copy = await open(context, page.url());
  assert.ok(await isInView(copy.locator("#mutants .chosen", { hasText: "big-unused-35" })));
  await page.getByRole("button", { name: "unreached" }).click();
  await page.getByRole("searchbox").fill("unused-17");
  assert.deepEqual(await page.locator("#mutants summary code").allTextContents(), [
    "big-unused-17",
  ]);
});

test("the mutants say that the run was sampled, unconfined or stopped", async (context) => {
  const notes = async (folder) =>
    await (await open(context, large.report(folder))).locator("#mutants").textContent();
  assert.match(await notes("out"), /A mutant is.*unconfined.*outside the sample/);
  assert.match(await notes("stopped"), /stopped, with \d+ not tried/);
});

test("the header fits a phone with the link to the mutants", async (context) => {
  const page = await open(context, project.report(), { width: 360, height: 640 });
  assert.deepEqual(await cutPartsOfHeader(page), []);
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
  const page = await open(context, `${project.report("all")}#test=a/1&step=1`);
  assert.match(await page.locator("#screen").textContent(), /Footer/);
  await page.getByRole("option", { name: "sample/1" }).click();
  assert.match(await page.locator("#details").textContent(), /Fine\./);
});

const heading = (page) => page.locator("#about h2").textContent();
const listed = (page) => page.locator("#tests [role=option]:visible").allTextContents();

test("a plain name opens the red twin, and each has a label and an address", async (context) => {
  const report = merged(matrix, "jobs", "green", "red", "unlabelled");
  const page = await open(context, `${report}#test=a/show`);
  assert.equal(await page.locator("#about .standing").first().textContent(), "✗ failed");
  assert.equal(await heading(page), "a/show macos");
  assert.match(
    (await listed(page)).join("|"),
    /^✗a\/show macos\|✓a\/show linux & x\|✓a\/show Emacs [\d.]+$/,
  );
  await page.getByRole("searchbox").fill("linux");
  assert.deepEqual(await listed(page), ["✓a/show linux & x"]);
  await page.getByRole("option", { name: "linux" }).click();
  await page.keyboard.press("ArrowRight");
  assert.equal(await heading(await open(context, page.url())), "a/show linux & x");
  await page.goto(`${report}#test=a/show&label=windows`);
  await page.getByRole("alert").getByText("no test a/show with the label windows").waitFor();
});

test("twins that nothing else tells apart have the numbers of their runs", async (context) => {
  const page = await open(context, merged(matrix, "alike", "unlabelled", "again"));
  assert.match((await listed(page)).join("|"), /Emacs [\d.]+ run 1\|.*Emacs [\d.]+ run 2$/);
  for (const folder of ["old-1", "old-2"]) {
    matrix.write(`${folder}/index.html`, "<html></html>");
    cpSync(
      new URL("../formats/results-1.json", import.meta.url),
      join(matrix.folder, folder, "results.json"),
    );
  }
  const report = merged(matrix, "old", "old-1", "old-2");
  const old = await open(context, `${report}#test=sample/1&label=run+2`);
  assert.equal(await heading(old), "sample/1 run 2");
});

test("a test without a twin has its job's label among its facts", async (context) => {
  const page = await open(context, matrix.report("red"));
  assert.equal(await heading(page), "a/show");
  assert.match(await page.locator(".facts").textContent(), / · macos · /);
});

test("a mutant leads to the twin from its own run", async (context) => {
  const page = await open(context, merged(project, "both", "plain", "out"));
  await page.locator("#mutants section").getByRole("link", { name: "a/1" }).last().click();
  await page.locator("#sound-run").waitFor();
  assert.match(await heading(page), /run 2$/);
  assert.doesNotMatch(await page.locator("#sound-run").textContent(), /~/);
});
