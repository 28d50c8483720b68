// @ts-check
// Shows one test and one of its screens at a time. All text goes in as text nodes, never as markup.
"use strict";

/**
 * @typedef {{title: string, status: string, answer: string, errors: string[], rows: number[], cursor: number[],
 *   picture: ?number}} Frame
 * @typedef {{name: string, outcome: string, expected: boolean, reason: string, file: string, source: ?string,
 *   drifted: boolean, seconds: number, tokens: {input: number, output: number}, suggestions: string[]}} Result
 * @typedef {{result: Result, location: ?string, setup: string, description: string, notes: string[], drift: string,
 *   mismatch: ?Record<string, [string, boolean][]>, frames: Frame[]}} Test
 * @typedef {{foreground: ?string, background: ?string, bold: boolean, italic: boolean, underline: boolean,
 *   "strike-through": boolean, inverse: boolean}} Style
 */

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{totals: string, tests: Test[], rows: [string, number, number?][][], styles: Style[], pictures: string[],
 *   mutation: ?string}} */
const run = JSON.parse(part("data").textContent ?? "");
let testIndex = 0;
let stepIndex = 0;

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** The class, the mark and the words for a result. @param {Result} result */
function standing({ outcome, expected, drifted }) {
  if (!expected) return ["bad", outcome === "error" ? "!" : "✗", outcome === "passed" ? "passed unexpectedly" : outcome];
  if (outcome === "skipped") return ["quiet", "–", outcome];
  const words = outcome === "failed" ? "failed as expected" : outcome;
  return drifted ? ["warn", "≈", `${words} with drift`] : ["good", "✓", words];
}

/** @param {HTMLElement} list @param {number} index */
function choose(list, index) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const item = /** @type {HTMLElement} */ (list.children[index]);
  item.setAttribute("aria-current", "true");
  const [inner, outer] = [item.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollTop += Math.min(0, inner.top - outer.top) || Math.max(0, inner.bottom - outer.bottom);
}

/** @param {[string, number, number?]} piece */
function drawPiece([text, number, cells]) {
  const style = run.styles[number];
  const span = make("span", "", text);
  const [ink, paper] = [style.foreground ?? "#000", style.background ?? "#fff"];
  [span.style.color, span.style.background] = style.inverse ? [paper, ink] : [ink, paper];
  if (style.bold) span.style.fontWeight = "bold";
  if (style.italic) span.style.fontStyle = "italic";
  span.style.textDecoration = [style.underline && "underline", style["strike-through"] && "line-through"].filter(Boolean).join(" ");
  if (cells) span.style.width = `${cells}ch`;
  return span;
}

/** @param {number} index */
function showStep(index) {
  const frame = run.tests[testIndex].frames[index];
  if (!frame) return;
  stepIndex = index;
  const rows = frame.rows.map((row) => make("div", "", ...run.rows[row].map(drawPiece)));
  const cursor = make("span", "cursor");
  cursor.style.left = `${frame.cursor[1]}ch`;
  rows[frame.cursor[0]]?.append(cursor);
  const picture = frame.picture === null ? null : Object.assign(new Image(), { src: run.pictures[frame.picture], alt: "" });
  part("screen").replaceChildren(...(picture ? [picture] : rows));
  choose(part("steps"), index);
}

/** @param {Frame} frame @param {number} index */
function stepButton(frame, index) {
  const [tone, word] = { holds: ["good", "HOLDS"], fails: ["bad", "FAILS"], error: ["bad", "ERROR"] }[frame.status] ?? ["quiet", ""];
  const lines = [make("span", tone, `${word} ${frame.answer}`.trim()), ...frame.errors.map((text) => make("span", "bad", `Lisp error: ${text}`))];
  const button = make("button", "", make("span", "mark quiet", index ? String(index) : ""), make("span", "", frame.title, ...lines));
  button.onclick = () => showStep(index);
  return button;
}

/** @param {Test} test */
function describe(test) {
  const { result } = test;
  const [tone, , words] = standing(result);
  const tokens = result.tokens.input + result.tokens.output;
  const facts = [test.location ?? result.file, result.source, `${result.seconds} s`, tokens && `${tokens} tokens`];
  return [
    make("h2", "", `${result.name} `, make("span", tone, words)),
    make("p", "quiet", facts.filter(Boolean).join(" · ")),
    ...(test.setup ? [make("p", "quiet", `Setup: ${test.setup}`)] : []),
    make("p", "", test.description),
    make("p", `reason ${tone}`, result.reason),
    ...result.suggestions.map((text) => make("p", "warn", `Suggestion: ${text}`)),
    ...test.notes.map((text) => make("p", "quiet", text)),
  ];
}

/** @param {[string, [string, boolean][]]} side */
function compareSide([name, lines]) {
  const drawn = lines.map(([text, differs]) => make("div", differs ? name : "", text));
  return make("div", "", make("h3", "", name === "today" ? "Today" : "Recorded"), make("pre", "", ...drawn));
}

/** @param {number} index */
function showTest(index) {
  const test = run.tests[index];
  if (!test) return;
  testIndex = index;
  choose(part("tests"), index);
  part("about").replaceChildren(...describe(test));
  part("mismatch").replaceChildren(...Object.entries(test.mismatch ?? {}).map(compareSide));
  part("mismatch").hidden = !test.mismatch;
  part("drift").replaceChildren(...(test.drift ? [make("h3", "", "Drift"), make("pre", "", test.drift)] : []));
  part("trace").hidden = !test.frames.length;
  part("steps").replaceChildren(...test.frames.map(stepButton));
  showStep(test.result.expected ? 0 : test.frames.length - 1);
}

const buttons = run.tests.map(({ result }, index) => {
  const [tone, mark, words] = standing(result);
  const button = make("button", "", make("span", `mark ${tone}`, mark), result.name.replace(/^llm-test\//, ""));
  button.title = words;
  button.onclick = () => showTest(index);
  return button;
});

/** @param {number} direction */
function moveTest(direction) {
  let index = testIndex + direction;
  while (buttons[index]?.hidden) index += direction;
  showTest(index);
}

const filter = /** @type {HTMLInputElement} */ (part("filter"));
filter.oninput = () =>
  run.tests.forEach((test, index) => {
    buttons[index].hidden = !`${test.result.name} ${test.description}`.toLowerCase().includes(filter.value.toLowerCase());
  });

document.onkeydown = (event) => {
  const tests = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const steps = event.target === filter ? 0 : { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey || !(tests || steps)) return;
  event.preventDefault();
  if (tests) moveTest(tests);
  if (steps) showStep(stepIndex + steps);
};

const unexpected = run.tests.filter((test) => !test.result.expected).length;
part("counts").append(make("strong", unexpected ? "bad" : "good", `${run.tests.length} tests, ${unexpected} unexpected`));
part("totals").append(run.totals);
if (run.mutation) part("mutants").append(make("h3", "", "Mutants"), make("pre", "", run.mutation));
part("tests").append(...buttons);
showTest(0);
