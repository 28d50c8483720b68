// One test: what it is about, its steps, and the cause of its result.

/** The word and the tone for each status of a step. */
const STATUSES = {
  done: ["", "quiet"],
  holds: ["HOLDS", "good"],
  fails: ["FAILS", "bad"],
  error: ["ERROR", "bad"],
};

/** @param {Test} test */
function describeTest(test) {
  const { result, kinds, description, command } = test;
  const tokens = result.tokens.input + result.tokens.output;
  const place = result.line ? `${result.file}:${result.line}` : result.file;
  const facts = [
    place,
    !test.hasTwin && test.label,
    result.source,
    formatDuration(result.seconds),
    tokens && counted(tokens, "token"),
    ...(result.tags ?? []).map((tag) => `#${tag}`),
  ];
  const standing = kinds.map((kind) =>
    make("span", `standing ${kind.tone}`, `${kind.mark} ${kind.name}`),
  );
  const isPlainPass = result.expected && result.outcome === "passed" && !result.finding;
  const summary = isPlainPass ? description.replaceAll("\n", " ") : result.reason.split("\n")[0];
  return [
    make(
      "div",
      "heading",
      make("h2", "", ...drawName(test)),
      ...standing,
      command ? makeCopyButton("Copy command", command) : "",
    ),
    make("p", "facts quiet", facts.filter(Boolean).join(" · ")),
    make("p", `summary ${isPlainPass ? "" : kinds[0].tone}`, summary),
  ];
}

/** @param {Frame} frame @param {number} index */
function makeStepOption(frame, index) {
  const [word, tone] = STATUSES[frame.status];
  const remarks = [
    make("span", tone, `${word} ${frame.answer}`.trim()),
    ...frame.errors.map((message) => make("span", "bad", `Lisp error: ${message}`)),
    frame.drift.length ? make("span", "warn", "≈ drifted") : "",
  ];
  return makeOption(
    `step-${index}`,
    () => goToStep(index),
    make("span", "mark quiet", index ? String(index) : ""),
    make("span", "words", frame.title, ...remarks),
    make("span", "time quiet", frame.seconds === null ? "" : formatDuration(frame.seconds)),
  );
}

/** @param {string} title @param {...(Node | string)} content */
const makeSection = (title, ...content) => make("section", "", make("h3", "", title), ...content);

/** @param {LispError} error */
function drawError({ step, message, hang, backtrace }) {
  const calls = backtrace.map(({ call, file, line }) =>
    make("div", "", call, file ? make("span", "quiet", `  at ${file}:${line}`) : ""),
  );
  const subject = `${hang ? "Hang" : "Lisp error"} ${step ? `at step ${step}` : "in set-up"}`;
  const hasPlaces = backtrace.some((call) => call.file);
  const section = makeSection(
    hasPlaces ? `${subject} · each line number is that of a definition` : subject,
    make("div", "code", hang ? "" : make("div", "bad", message), ...calls),
  );
  section.className = "backtrace";
  return section;
}

/** A note may end in a command, which gets a button. The command is indented by two spaces, below
 * a line that ends in a colon. @param {string} note */
function drawNote(note) {
  const command = note.trimEnd().match(/:\n {2}(\S.*)$/)?.[1];
  return make("p", "", note, command ? makeCopyButton("Copy", command) : "");
}

/** What is below the screen. @param {Test} test */
function drawDetails({ result, setup, description, notes, messages, frames }) {
  const isPinned = frames.some((frame) => hasPin(frame.title));
  /** @param {string} note */
  const drawWithLegend = (note) => [drawNote(note), ...(isPinned ? drawPinLegend([note]) : [])];
  /** @type {[string, HTMLElement[]][]} */
  const sections = [
    [
      "Description",
      [setup && `Setup: ${setup}`, description].filter(Boolean).map((text) => make("p", "", text)),
    ],
    ["Result", [result.reason, ...notes].flatMap(drawWithLegend)],
    ["The end of *Messages*", messages.length ? [make("div", "code", messages.join("\n"))] : []],
  ];
  return sections
    .filter(([, content]) => content.length)
    .map(([title, content]) => makeSection(title, ...content));
}

/** The difference that tells most at the step `index`. @param {Test} test @param {number} index */
function drawTellingDifference({ frames, mismatch }, index) {
  const isOwnDrift = frames[index]?.drift.length > 0;
  if (mismatch && (!isOwnDrift || index === frames.length - 1)) {
    const title = `Step ${frames.length - 1}: recorded (−) and today (+)`;
    const differs = mismatch.some(([sign]) => sign !== " ");
    return [makeSection(title, differs ? drawDifference(mismatch) : "The screen is as recorded.")];
  }
  const drifted = isOwnDrift ? index : frames.findIndex((frame) => frame.drift.length);
  if (drifted < 0) return [];
  const title = `Drift at ${drifted ? `step ${drifted}` : "the start"}: recorded (−) and today (+)`;
  return [makeSection(title, drawDifference(frames[drifted].drift))];
}

/** How to get to what a search has found. @param {Finding} finding */
function drawWayTo({ start, keys, seed }) {
  /** @param {string} term @param {...(Node | string)} content */
  const entry = (term, ...content) => [make("dt", "quiet", term), make("dd", "", ...content)];
  const typed = keys ? [make("code", "", keys), makeCopyButton("Copy keys", keys)] : ["None"];
  const entries = [
    entry("Start", make("code", "start", start)),
    entry("Keys", ...typed),
    entry("Seed", String(seed)),
  ];
  return make("section", "", make("dl", "way", ...entries.flat()));
}

/** @param {Test} test @param {number} index */
function drawCause(test, index) {
  const suggestions = test.result.suggestions.map((text) =>
    makeSection("Suggestion", make("p", "warn", text)),
  );
  return [
    ...(test.result.finding ? [drawWayTo(test.result.finding)] : []),
    ...test.errors.map(drawError),
    ...drawTellingDifference(test, index),
    ...suggestions,
  ];
}

/** @param {Test} test */
function showTest(test) {
  byId("about").replaceChildren(...describeTest(test));
  showSides(test);
  byId("steps").replaceChildren(...test.frames.map(makeStepOption));
  const pins = test.frames.filter((frame) => hasPin(frame.title));
  const legend = drawPinLegend(pins.flatMap(({ title, answer }) => [title, answer]));
  byId("legend-of-steps").replaceChildren(...legend);
  byId("details").replaceChildren(...drawDetails(test));
  byId("stage").classList.toggle("without-screens", !test.frames.length);
  for (const id of ["steps", "cause"]) byId(id).scrollTop = 0;
}

/** @param {Test} test @param {number} index @param {Place} place */
function showStep(test, index, { moment, zoom }) {
  const cause = drawCause(test, index);
  byId("cause").replaceChildren(...cause);
  byId("cause").hidden = !cause.length;
  if (!test.frames.length) return;
  const isBefore = moment === "before" && index > 0;
  pressChip(byId("moments"), isBefore ? 0 : 1);
  byId("zoom").setAttribute("aria-pressed", String(Boolean(zoom)));
  byId("room").classList.toggle("enlarged", Boolean(zoom));
  byId("room").classList.toggle("before", isBefore);
  showScreen(test, index, isBefore);
  chooseOption(byId("steps"), index);
  if (zoom) scrollToTellingBox();
}

function buildMoments() {
  byId("moments").append(
    makeChip("Before the step", "", () => amendPlace({ moment: "before" })),
    makeChip("After", "", () => amendPlace({ moment: "" })),
  );
  byId("zoom").onclick = () => amendPlace({ zoom: currentPlace().zoom ? "" : "1" });
}
