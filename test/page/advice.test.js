// What the page explains: the marks of pins, and what to do about a mutant.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, FAIL, PASS, Project, startBrowser } from "./project.js";

const pins = new Project();
const writeRow = (face) =>
  pins.write(
    "pk.el",
    `(defun pk-show () (interactive)
       (switch-to-buffer "pk") (insert (propertize "fig" 'face '${face}) " plum"))
     (provide 'pk)`,
  );
const SHOW = { tool: "run-command", command: "pk-show" };
const SIGNS = "«a:fig→»‸";
const named = (...names) => names.map((name) => ({ name, description: `Try ${name}.` }));
writeRow("bold");
pins.spec("a", named("pinned", "signs"), { requires: ["pk"] });
pins.run({
  calls: [
    ...[SHOW, check({ rows: ["fig plum"], pin: true }), PASS],
    ...[{ tool: "type-text", text: SIGNS }, check({ shows: SIGNS }), PASS],
  ],
  env: { LLM_TEST_REPORT_DIR: "green" },
  status: 0,
});
writeRow("highlight");
pins.run({ status: 1 });

const mutated = new Project();
mutated.write(
  "pk.el",
  `(defun pk-show () (interactive)
  (switch-to-buffer "pk")
  (insert (propertize "fig" 'face 'bold))
  (when (bobp) (message "Never")))
(defun pk-known () (interactive) (message "Known"))
(defun pk-unused () (ding))
(when (featurep 'absent) (ding))
(provide 'pk)`,
);
mutated.spec("a", [{ ...named("known")[0], "expected-failure": true }, ...named("show")], {
  requires: ["pk"],
});
mutated.run({
  calls: [
    ...[{ ...SHOW, command: "pk-known" }, check({ shows: "Mended" }), FAIL],
    ...[SHOW, check({ shows: "fig" }), PASS],
  ],
  status: 0,
});
const consoleText = mutated.run({ action: ["llm-test-mutate"], status: 1 });

const open = await startBrowser();
const samples = (page, part) => page.locator(`${part} .legend code`).allTextContents();

test("a pin has a legend of the marks that it shows", async (context) => {
  const green = await open(context, `${pins.report("green")}#test=a/pinned`);
  assert.deepEqual(await samples(green, "#stage"), ["«a:text»", "‸"]);
  assert.deepEqual(await samples(green, "#details"), []);
  const red = await open(context, `${pins.report()}#test=a/pinned`);
  for (const part of ["#stage", "#details"])
    assert.deepEqual(await samples(red, part), ["«a:text»", "«a#text»", "‸"]);
  await red.getByRole("option", { name: "a/signs" }).click();
  assert.ok((await red.locator("#steps").textContent()).includes(SIGNS));
  assert.equal(await red.locator(".legend").count(), 0);
});

test("a suggested check has a legend if it is a pin", async (context) => {
  const page = await open(context, mutated.report());
  const sectionsWith = (options) => page.locator("#mutants section", options).allTextContents();
  const pinned = await sectionsWith({ hasText: "pin: styled" });
  assert.ok(pinned.length > 0);
  assert.deepEqual(await sectionsWith({ has: page.locator(".legend") }), pinned);
});

test("each unchecked mutant has the console's advice", async (context) => {
  const page = await open(context, mutated.report());
  const advice = await page
    .locator("#mutants section .advice")
    .evaluateAll((paragraphs) => paragraphs.map((paragraph) => paragraph.firstChild.textContent));
  assert.equal(advice.length, await page.locator("#mutants section").count());
  for (const words of advice) assert.ok(consoleText.includes(words), words);
  for (const remedy of [/add these lines/, /Add a test that passes/])
    assert.match(advice.join("\n"), remedy);
});

test("a function that tests run in part has other advice than an unused one", async (context) => {
  const page = await open(context, `${mutated.report()}#view=mutants&class=unreached`);
  const group = (name) => page.locator("#mutants details", { hasText: name }).textContent();
  assert.match(await group("pk-show"), /Tests run this function, but not this part/);
  assert.match(await group("pk-unused"), /No test runs this function/);
  assert.match(await group("top level"), /Add a test that reaches this code/);
  assert.equal(await page.getByText("Add a test that uses").count(), 1);
});
