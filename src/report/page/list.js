// The list of tests, with its counts and its filter.

const filterField = /** @type {HTMLInputElement} */ (byId("filter"));
const presentKinds = KINDS.filter((kind) => tests.some((test) => test.kinds.includes(kind)));

/** A name has hyphens where its spec has spaces, so only letters and digits count.
 * @param {string} text */
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** @param {string[]} facts */
const searchedTextOf = (facts) => facts.map((fact) => wordsOf(fact).join(" ")).join("\n");

/** What the filter searches, for each test. */
const searchedTexts = tests.map(({ label, description, result, kinds }) => {
  const facts = [`${result.name} ${label}`, result.file, ...(result.tags ?? []), description];
  if (result.finding) facts.push(result.finding.function, result.finding.message);
  return searchedTextOf([...facts, ...kinds.map((kind) => kind.name)]);
});

/** Whether `filter` lets each of `texts` through.
 * A phrase that some text has is meant as a phrase; otherwise its words may stand anywhere.
 * @param {string[]} texts @param {string} filter */
function matchesOf(texts, filter = "") {
  const words = wordsOf(filter);
  const phrase = words.join(" ");
  const wanted = texts.some((text) => text.includes(phrase)) ? [phrase] : words;
  return texts.map((text) => wanted.every((word) => text.includes(word)));
}

/** The tests that the filters of `place` let through. @param {Place} place */
function matchingTests({ filter, only }) {
  const matches = matchesOf(searchedTexts, filter);
  return tests.filter(
    (test, index) => matches[index] && (!only || test.kinds.some((kind) => kind.name === only)),
  );
}

/** A test's name, with its label where that is needed to tell it from a twin.
 * @param {Test} test */
function drawName({ name, label, hasTwin }) {
  return hasTwin ? [name, " ", make("small", "label", label)] : [name];
}

/** @param {Test} test @param {number} index */
function makeTestOption(test, index) {
  const { mark, tone } = test.kinds[0];
  const choose = () => {
    setListOpen(false);
    goTo(placeOfTest(test));
  };
  const option = makeOption(
    `test-${index}`,
    choose,
    make("span", `mark ${tone}`, mark),
    make("span", "", ...drawName(test)),
  );
  option.title = test.kinds.map((kind) => kind.name).join(", ");
  return option;
}

/** @param {Kind} kind */
function makeKindChip(kind) {
  const count = tests.filter((test) => test.kinds.includes(kind)).length;
  const toggle = () => amendPlace({ only: currentPlace().only === kind.name ? "" : kind.name });
  return makeChip(`${kind.mark} ${count} ${kind.name}`, kind.tone, toggle);
}

const isListOpen = () => document.body.classList.contains("list-open");

/** In a narrow window the list is shown only on request. The focus goes with it, so that Up and
 * Down act on what is in front. @param {boolean} isOpen */
function setListOpen(isOpen) {
  byId("open-list").setAttribute("aria-expanded", String(isOpen));
  document.body.classList.toggle("list-open", isOpen);
  byId(isOpen ? "tests" : "open-list").focus({ preventScroll: true });
}

function buildList() {
  byId("tests").append(...tests.map(makeTestOption));
  byId("kinds").append(...presentKinds.map(makeKindChip));
  filterField.oninput = () => amendPlace({ filter: filterField.value });
  byId("open-list").onclick = () => setListOpen(!isListOpen());
}

/** @param {Place} place @param {Test | undefined} chosen */
function showList(place, chosen) {
  const matching = new Set(matchingTests(place));
  const options = /** @type {HTMLCollectionOf<HTMLElement>} */ (byId("tests").children);
  tests.forEach((test, index) => {
    options[index].hidden = !matching.has(test);
  });
  filterField.value = place.filter ?? "";
  byId("no-match").textContent = matching.size ? "" : "No test matches.";
  pressChip(
    byId("kinds"),
    presentKinds.findIndex((kind) => kind.name === place.only),
  );
  chooseOption(byId("tests"), chosen ? tests.indexOf(chosen) : -1);
}
