// Shows the place that the address names, and moves on from it by key.

/** What is on the page. There is no test while the mutants are, or if the address names none of
 * this report's.
 * @type {{test?: Test, step: number, address?: string}} */
const shown = { step: 0 };

/** @param {Place} place */
const isOfMutants = (place) => hasMutation && (place.view === "mutants" || !place.test);

/** A name without a label means the first of its twins, which is a red one if there is any.
 * @param {Place} place */
function testAt(place) {
  if (isOfMutants(place)) return undefined;
  const { test: name, label } = place;
  if (name) {
    const namesakes = tests.filter((test) => test.name === shortName(name));
    return namesakes.find((test) => !label || test.label === label);
  }
  return matchingTests(place)[0] ?? shown.test ?? tests[0];
}

/** @param {Place} place @param {Test} test */
function stepAt(place, test) {
  const asked = place.test ? Number.parseInt(place.step ?? "", 10) : Number.NaN;
  return Number.isNaN(asked) ? test.opensAt : Math.max(0, Math.min(asked, test.frames.length - 1));
}

function showPlace() {
  if (shown.address === location.hash) return;
  const place = currentPlace();
  const test = testAt(place);
  const isOtherTest = test !== shown.test;
  Object.assign(shown, { test, step: test ? stepAt(place, test) : 0, address: location.hash });
  byId("test").hidden = !test;
  byId("mutants").hidden = !isOfMutants(place);
  byId("missing").hidden = Boolean(test) || isOfMutants(place) || !place.test;
  const asked = place.label ? `${place.test} with the label ${place.label}` : place.test;
  byId("missing").textContent = `This report has no test ${asked}. Choose one from the list.`;
  showList(place, test);
  if (isOtherTest) scrollTo(0, 0);
  if (test && isOtherTest) showTest(test);
  showWayBackToMutant(place);
  if (test) showStep(test, shown.step, place);
  else if (isOfMutants(place)) showMutants(place);
}

/** @param {number} index @param {typeof goTo} go */
function goToStep(index, go = goTo) {
  if (!shown.test?.frames[index]) return;
  go({ ...membersNaming(shown.test), step: String(index), moment: "" });
}

/** @param {number} direction */
function goToNextTest(direction) {
  const matching = matchingTests(currentPlace());
  const index = shown.test ? matching.indexOf(shown.test) : -1;
  const next = matching[index < 0 ? 0 : index + direction];
  if (next) amendPlace(placeOfTest(next));
}

/** What an arrow key does with the focus on `target`. Nothing where the browser has a use for it.
 * Arrows add nothing to the history, so that Back undoes the last click.
 * @param {HTMLElement} target @param {boolean} isVertical @param {number} direction */
function actionOfArrow(target, isVertical, direction) {
  const stepOn = () => goToStep(shown.step + direction, amendPlace);
  if (isVertical) {
    if (target.id === "steps") return stepOn;
    return target.closest("nav") ? () => goToNextTest(direction) : null;
  }
  if (target.closest(".chips")) {
    const neighbour = direction < 0 ? target.previousElementSibling : target.nextElementSibling;
    return () => /** @type {?HTMLElement} */ (neighbour)?.focus();
  }
  return target === filterField || target.id === "room" ? null : stepOn;
}

/** What `key` does with the focus on `target`, if the page has a use for it there.
 * @param {string} key @param {HTMLElement} target */
function actionOfKey(key, target) {
  if (key === "Escape") return isListOpen() ? () => setListOpen(false) : null;
  const testDirection = { p: -1, n: 1 }[key];
  if (testDirection) return target === filterField ? null : () => goToNextTest(testDirection);
  const direction = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[key];
  if (!direction) return null;
  return actionOfArrow(target, ["ArrowUp", "ArrowDown"].includes(key), direction);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const target = event.target instanceof HTMLElement ? event.target : document.body;
  const action = actionOfKey(event.key, target);
  if (!action) return;
  event.preventDefault();
  action();
}

/** Whether the runs are green, and the words for that. @returns {[boolean, string]} */
function verdict() {
  const red = tests.filter((test) => !test.result.expected).length;
  const unchecked = mutantsOf("unchecked").length;
  if (conclusion.length && tests.every((test) => test.result.finding)) {
    const differences = tests.length - red;
    const counts = [
      red && counted(red, "finding"),
      differences && counted(differences, "difference"),
    ];
    return [!red, counts.filter(Boolean).join(", ") || "Nothing was found"];
  }
  if (red) return [false, `${red} of ${counted(tests.length, "test")} unexpected`];
  if (unchecked) return [false, counted(unchecked, "unchecked mutant")];
  if (tests.every((test) => test.result.outcome === "skipped"))
    return [false, "Nothing was tested"];
  return [true, `${counted(tests.length, "test")} as expected`];
}

/** When the runs were, how long the longest took, and with what. */
function describeRuns() {
  const runs = parts.flatMap((part) => part.runs);
  if (!runs.length) return "";
  const start = new Date(runs.map((run) => run.started).sort()[0]);
  const versions = [...new Set(runs.flatMap((run) => run.emacs))];
  const tokens = tests.reduce(
    (sum, { result }) => sum + result.tokens.input + result.tokens.output,
    0,
  );
  const facts = [
    start.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    formatDuration(Math.max(...runs.map((run) => run.seconds))),
    runs.length > 1 && counted(runs.length, "run"),
    versions.length && `Emacs ${versions.join(", ")}`,
    tokens && counted(tokens, "token"),
  ];
  return facts.filter(Boolean).join(" · ");
}

function buildHeader() {
  const [isGreen, words] = verdict();
  const headline = `${isGreen ? "✓" : "✗"} ${words}`;
  document.title = `${headline} · llm-test`;
  byId("verdict").replaceChildren(make("span", isGreen ? "good" : "bad", headline));
  byId("run").textContent = describeRuns();
  byId("to-mutants").hidden = !hasMutation;
}

function buildConclusion() {
  byId("conclusion").hidden = !conclusion.length;
  byId("conclusion").append(
    make("h3", "", "The end of the search"),
    make("div", "code", conclusion.join("\n")),
  );
}

history.scrollRestoration = "manual";
buildHeader();
buildConclusion();
buildList();
buildMoments();
addEventListener("hashchange", showPlace);
addEventListener("keydown", onKey);
showPlace();
