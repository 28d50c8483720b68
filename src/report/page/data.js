// The runs that the page holds, and what each test's result amounts to.

/**
 * @typedef {object} Result A member of `tests` in results.json.
 * @property {string} name
 * @property {"passed" | "failed" | "error" | "skipped"} outcome
 * @property {boolean} expected
 * @property {string} reason
 * @property {string} file
 * @property {number} [line]
 * @property {string[]} [tags]
 * @property {?string} [emacs]
 * @property {?string} source
 * @property {boolean} drifted
 * @property {number} seconds
 * @property {{input: number, output: number}} tokens
 * @property {string[]} suggestions
 * @property {Finding} [finding] Present if a search has found this, and no spec has it.
 */

/** @typedef {{kind: string, start: string, keys: string, seed: number, function: string,
 *   message: string}} Finding */

/** @typedef {{x: number, y: number}} Point A cell of a terminal, or a pixel of a picture. */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Region */
/** Version 1.1.0 gives the points of the first and the last cell in place of a region.
 * @typedef {{unwanted: boolean} & ({region: Region} | {first: Point, last: Point})} Mark */
/** @typedef {[sign: string, text: string]} SignedLine The sign is "-", "+" or a space. */
/** @typedef {[text: string, style: number, cells?: number]} Piece */
/** @typedef {{rows: number[], cursor: [number, number], picture: ?number}} PooledScreen */
/** @typedef {{rows: Piece[][], styles: Style[], pictures: string[]}} Pools */
/** @typedef {{call: string, file: ?string, line: ?number}} Call */
/** @typedef {{step: number, message: string, hang?: boolean, backtrace: Call[]}} LispError */
/** The conclusion has the last lines of a search.
 * @typedef {{started: string, seconds: number, emacs: string[], label?: ?string,
 *   conclusion?: string[]}} Run */

/**
 * @typedef {{foreground: ?string, background: ?string, bold: boolean, italic: boolean,
 *   underline: boolean, "strike-through": boolean, inverse: boolean}} Style
 */

/**
 * @typedef {object} Frame The start, or a step.
 * @property {string} title
 * @property {"done" | "error" | "holds" | "fails"} status
 * @property {string} answer
 * @property {string[]} errors
 * @property {?number} seconds
 * @property {PooledScreen} screen
 * @property {?PooledScreen} before What the step met, if the screen had changed by itself.
 * @property {Mark[]} marks Where a check's text stands.
 * @property {?Point} pointer Where the mouse went, in this step or before the checks up to it.
 * @property {SignedLine[]} drift
 */

/**
 * @typedef {object} Trace
 * @property {Result} result
 * @property {string} setup
 * @property {string} description
 * @property {string[]} notes
 * @property {?string} command It runs this test alone.
 * @property {Frame[]} frames
 * @property {number} opensAt The frame that tells most.
 * @property {?SignedLine[]} mismatch From the recorded screen to today's, where a replay failed.
 * @property {LispError[]} errors
 * @property {string[]} messages
 * @property {?[name: string, screen: PooledScreen]} revision What that showed after the last step.
 */

/**
 * @typedef {object} Identity
 * @property {string} name Without the prefix that every ERT name has.
 * @property {Part} part
 * @property {boolean} hasTwin Whether merging has brought another test of that name.
 * @property {string} label Names the test's job. A twin always has one, unlike any of its twins'.
 */

/** @typedef {Trace & Identity & {pools: Pools, kinds: Kind[]}} Test */

/**
 * @typedef {object} MutantData
 * @property {string} class
 * @property {{file: string, line: number, column: number, function?: ?string, kind: string,
 *   before: string, original: string, replacement: string, after: string}} change
 * @property {string} [test]
 * @property {number} [step]
 * @property {string} [reason]
 * @property {SignedLine[]} [difference]
 * @property {?string} [check] Lines for a script that would catch it.
 * @property {string} [advice] What to do about an unchecked mutant, in the console's words.
 * @property {?string} [location] Where the check goes, in a report that is too old to have advice.
 * @property {?boolean} [isFunctionRun] Whether a test runs the function of an unreached mutant.
 */

/** @typedef {MutantData & {id: string, part: Part}} Mutant */

/**
 * @typedef {object} Part One run. That of an older release has only results.
 * @property {Run[]} runs
 * @property {(Partial<Trace> & {result: Result})[]} tests
 * @property {Pools} pools
 * @property {?MutantData[]} [mutation]
 * @property {?string[]} [mutationRemarks] What limits the counts, such as a sample or a stop.
 */

/**
 * @typedef {object} Kind Something that sets a result apart. Its first kind gives a test its mark.
 * @property {string} name
 * @property {string} mark
 * @property {string} tone
 * @property {(result: Result) => boolean} fits
 */

/** @param {Result["outcome"]} outcome @param {boolean} expected @returns {Kind["fits"]} */
const ended = (outcome, expected) => (result) =>
  result.outcome === outcome && result.expected === expected && !result.finding;

/** @param {boolean} expected @returns {Kind["fits"]} */
const found = (expected) => (result) => Boolean(result.finding) && result.expected === expected;

/** @type {Kind[]} */
const KINDS = [
  { name: "finding", mark: "⚑", tone: "bad", fits: found(false) },
  { name: "difference", mark: "±", tone: "warn", fits: found(true) },
  { name: "failed", mark: "✗", tone: "bad", fits: ended("failed", false) },
  { name: "error", mark: "!", tone: "bad", fits: ended("error", false) },
  { name: "unexpected pass", mark: "↯", tone: "bad", fits: ended("passed", false) },
  { name: "expected failure", mark: "⊘", tone: "known", fits: ended("failed", true) },
  { name: "suggestion", mark: "✎", tone: "warn", fits: (result) => result.suggestions.length > 0 },
  { name: "drifted", mark: "≈", tone: "warn", fits: (result) => result.drifted },
  { name: "passed", mark: "✓", tone: "good", fits: ended("passed", true) },
  { name: "skipped", mark: "–", tone: "quiet", fits: ended("skipped", true) },
];

/** @type {Omit<Trace, "result">} */
const NO_TRACE = {
  setup: "",
  description: "",
  notes: [],
  command: null,
  frames: [],
  opensAt: 0,
  mismatch: null,
  errors: [],
  messages: [],
  revision: null,
};

/** Gives a function that returns a name as it is the first time, and then with a number. */
function makeNumberer() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (/** @type {string} */ name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count > 1 ? `${name}~${count}` : name;
  };
}

/** A test that has started no child has no version of its own, so its run's serves.
 * @param {Test} test */
function versionLabel({ result, part }) {
  const ofRuns = part.runs.flatMap((run) => run.emacs);
  const version = result.emacs ?? (ofRuns.length === 1 ? ofRuns[0] : "");
  return version && `Emacs ${version}`;
}

/** Gives each of `twins` a label of its own: its job's, or else its version of Emacs. Where those
 * are missing or alike, the number of the run tells the twins apart.
 * @param {Test[]} twins @param {Part[]} runParts */
function labelTwins(twins, runParts) {
  const labels = twins.map((test) => test.label || versionLabel(test));
  const runs = twins.map((test) => runParts.indexOf(test.part) + 1);
  // A merged report of the first release is one part, and does not tell its runs apart.
  const numbers = new Set(runs).size === runs.length ? runs : runs.map((_, index) => index + 1);
  twins.forEach((test, index) => {
    const label = labels[index];
    const isOwn = label && labels.indexOf(label) === labels.lastIndexOf(label);
    test.label = isOwn ? label : `${label} run ${numbers[index]}`.trim();
    test.hasTwin = true;
  });
}

/** The unexpected first. @param {Part[]} runParts @returns {Test[]} */
function collectTests(runParts) {
  const collected = runParts.flatMap((part) =>
    part.tests.map((trace) => ({
      ...NO_TRACE,
      ...trace,
      name: shortName(trace.result.name),
      part,
      hasTwin: false,
      label: (part.runs.length === 1 && part.runs[0].label) || "",
      pools: part.pools,
      kinds: KINDS.filter((kind) => kind.fits(trace.result)),
    })),
  );
  for (const namesakes of Map.groupBy(collected, (test) => test.name).values())
    if (namesakes.length > 1) labelTwins(namesakes, runParts);
  return collected.sort((one, two) => Number(one.result.expected) - Number(two.result.expected));
}

/** @param {MutantData} mutant */
const positionOf = ({ change }) => `${change.file}:${change.line}:${change.column}`;

/** Each mutant is named after its place. @param {Part[]} runParts @returns {Mutant[]} */
function collectMutants(runParts) {
  const numbered = makeNumberer();
  return runParts.flatMap((part) =>
    (part.mutation ?? []).map((mutant) => ({ ...mutant, id: numbered(positionOf(mutant)), part })),
  );
}

/** @param {string} name */
function shortName(name) {
  return name.replace(/^llm-test\//, "");
}

/** @type {Part[]} */
const parts = JSON.parse(document.getElementById("data")?.textContent ?? "").parts;
const tests = collectTests(parts);
const conclusion = parts.flatMap((part) => part.runs).flatMap((run) => run.conclusion ?? []);
const hasMutation = parts.some((part) => part.mutation);
const mutants = collectMutants(parts);
