// The JSON Schemas that other editors use, against the examples and against mistakes.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv";
import { parseAllDocuments } from "yaml";

const root = new URL("../../", import.meta.url);
const read = (name) => readFileSync(new URL(name, root), "utf8");
const validator = (kind) =>
  new Ajv({ strictTypes: false }).compile(JSON.parse(read(`lisp/schemas/${kind}.schema.json`)));
const [spec, script] = [validator("spec"), validator("script")];
const accepts = (validate, text) =>
  parseAllDocuments(text).every((document) => validate(document.toJS()));

test("every example follows its schema", () => {
  const names = readdirSync(new URL("examples", root), { recursive: true });
  const files = names.filter((name) => name.endsWith(".yaml"));
  assert.ok(files.length > 50);
  for (const file of files) {
    const validate = file.includes("/recordings/") ? script : spec;
    assert.ok(accepts(validate, read(`examples/${file}`)), JSON.stringify([file, validate.errors]));
  }
});

test("a misspelt key, an unknown tool and a wrong value are refused", () => {
  const steps = (step) => `{format: 3, steps: [${step}], verdict: passed}`;
  assert.ok(accepts(script, steps("restart-emacs, {focus: , away: true}, {check: a, shows: b}")));
  for (const step of [
    "{check: a, shoes: b}",
    "{press: a}",
    "{sleep: long}",
    "{paste: a, sleep: 1}",
  ])
    assert.ok(!accepts(script, steps(step)), step);
  for (const entry of ["{descripton: a}", "{description: a, width: 5}", "[a]"])
    assert.ok(!accepts(spec, `{group: a, tests: [${entry}]}`), entry);
});
