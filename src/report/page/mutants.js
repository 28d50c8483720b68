// The mutants of one class, grouped by file and function, each with its lines of source.

const WHAT_A_MUTANT_IS =
  "A mutant is your package with one small change that is probably a bug. The tests were " +
  "replayed on each mutant, to see whether they notice it.";

/** Each class with its tone, its meaning and what to do about a mutant of it. */
const CLASSES = [
  [
    "unchecked",
    "bad",
    "The screen changed, and every test stayed green. If a user would mind the change, follow " +
      "the advice below the mutant.",
  ],
  [
    "unseen",
    "warn",
    "The code ran, and nothing that the tests look at changed. If the code matters to a user, " +
      "add a test in which it shows.",
  ],
  ["unreached", "quiet", "No test runs this code."],
  ["caught", "good", "A test went red, or ran out of time. There is nothing to do."],
];

/** With more mutants than these, each function's are drawn only when it is opened. */
const MOST_OPEN_MUTANTS = 60;

/** What the filter searches, for each mutant. */
const searchedMutants = mutants.map(({ id, change, test }) =>
  searchedTextOf([id, change.function ?? "", change.kind, change.original, test ?? ""]),
);

/** @param {string} name */
const mutantsOf = (name) => mutants.filter((mutant) => mutant.class === name);

/** @param {string} id @returns {Place} */
const placeOfMutant = (id) => ({ ...NO_CHOICE, view: "mutants", class: "", mutant: id });

/** The link is to the test in the mutant's own run, and not to a twin. @param {Mutant} mutant */
function drawTestOfMutant({ id, part, test: name = "", step, reason = "" }) {
  const test = tests.find((one) => one.part === part && one.result.name === name);
  if (!test) return make("p", "", `${shortName(name)}: ${reason}`);
  const place = { ...placeOfTest(test), step: step?.toString(), mutant: id };
  const link = makeLink(addressWith(place), ...drawName(test));
  link.title = "Shows this step without the mutant";
  // Back then returns to this mutant, and not to the top of the list.
  link.onclick = () => history.replaceState(null, "", addressWith(placeOfMutant(id)));
  return make("p", "", link, `: ${reason}`);
}

/** What would catch an unchecked mutant. @param {Mutant} mutant */
function drawRemedy({ advice, location, check }) {
  if (!check) return advice ? [make("p", "advice", advice)] : [];
  return [
    make("p", "advice", advice ?? location ?? "", makeCopyButton("Copy", check)),
    make("pre", "code", check),
    ...(hasPin(check) ? drawPinLegend([check]) : []),
  ];
}

/** @param {Mutant} mutant */
function drawMutant(mutant) {
  const { kind, before, original, replacement, after } = mutant.change;
  const source = make(
    "div",
    "difference",
    drawLine("-", before, make("mark", "", original), after),
    drawLine("+", before, make("mark", "", replacement), after),
  );
  const link = makeLink(addressWith(placeOfMutant(mutant.id)), positionOf(mutant));
  const section = make("section", "", make("h3", "", link, ` · ${kind}`), source);
  section.classList.toggle("chosen", mutant.id === currentPlace().mutant);
  if (mutant.test) section.append(drawTestOfMutant(mutant));
  if (mutant.difference) section.append(drawDifference(mutant.difference));
  section.append(...drawRemedy(mutant));
  return section;
}

/** What to do about the unreached mutants of one function, or of a file's top level.
 * @param {Mutant[]} members */
function adviceForUnreached(members) {
  if (members.some((mutant) => mutant.isFunctionRun))
    return "Tests run this function, but not this part of it. Add a test that takes this branch.";
  if (members.every((mutant) => mutant.isFunctionRun === false))
    return "No test runs this function. Add a test that uses it.";
  return "Add a test that reaches this code.";
}

/** @param {string} name @param {Mutant[]} members @param {boolean} isOpen */
function drawFunction(name, members, isOpen) {
  const count = make("span", "quiet", ` · ${counted(members.length, "mutant")}`);
  const summary = make("summary", "", make("code", "", name), count);
  const group = Object.assign(make("details", "", summary), { open: isOpen });
  if (members[0].class === "unreached")
    group.append(make("p", "advice", adviceForUnreached(members)));
  const fill = () => group.querySelector("section") || group.append(...members.map(drawMutant));
  if (isOpen) fill();
  else group.ontoggle = fill;
  return group;
}

/** @param {Mutant[]} listed @param {Mutant | undefined} chosen */
function drawFiles(listed, chosen) {
  const byFile = Map.groupBy(listed, (mutant) => mutant.change.file);
  return [...byFile].flatMap(([file, ofFile]) => {
    const byFunction = Map.groupBy(ofFile, (mutant) => mutant.change.function ?? "top level");
    const groups = [...byFunction].map(([name, members]) => {
      const holdsChosen = members.some((mutant) => mutant === chosen);
      return drawFunction(name, members, holdsChosen || listed.length <= MOST_OPEN_MUTANTS);
    });
    return [make("h3", "file", `${file} · ${counted(ofFile.length, "mutant")}`), ...groups];
  });
}

/** What limits the counts, and that the address names a mutant which is not there.
 * @param {Place} place @param {Mutant | undefined} chosen */
function drawMutationRemarks(place, chosen) {
  const remarks = new Set(parts.flatMap((part) => part.mutationRemarks ?? []));
  if (place.mutant && !chosen) remarks.add(`this report has no mutant ${place.mutant}`);
  return [...remarks].map((remark) => make("p", "warn", `Note: ${remark}.`));
}

/** @param {Place} place */
function showMutants(place) {
  const chosen = mutants.find((mutant) => mutant.id === place.mutant);
  const wantedClass = chosen?.class ?? place.class;
  const index = Math.max(
    0,
    CLASSES.findIndex(([name]) => name === wantedClass),
  );
  const [className, , meaning] = CLASSES[index];
  const matches = matchesOf(searchedMutants, place.filter);
  const matching = mutants.filter((mutant, at) => matches[at] || mutant === chosen);
  const matchingOf = (/** @type {string} */ name) => matching.filter((one) => one.class === name);
  const chips = CLASSES.map(([name, tone]) =>
    makeChip(`${matchingOf(name).length} ${name}`, tone, () =>
      goTo({ view: "mutants", class: name, mutant: "" }),
    ),
  );
  const bar = Object.assign(make("div", "chips", ...chips), { role: "toolbar" });
  const hadFocus = Boolean(document.activeElement?.closest("#mutants .chips"));
  const listed = matchingOf(className);
  const none = `No mutant${place.filter ? " that matches the search" : ""} is ${className}.`;
  pressChip(bar, index);
  byId("mutants").replaceChildren(
    make("h2", "", "Mutants"),
    make("p", "quiet", WHAT_A_MUTANT_IS),
    ...drawMutationRemarks(place, chosen),
    bar,
    make("p", "", listed.length ? meaning : none),
    ...drawFiles(listed, chosen),
  );
  if (hadFocus) chips[index].focus();
  byId("mutants").querySelector(".chosen")?.scrollIntoView();
}

/** A test that was opened from a mutant says that its screens are not the mutant's.
 * @param {Place} place */
function showWayBackToMutant(place) {
  const mutant = mutants.find(({ id }) => id === place.mutant);
  byId("sound-run").hidden = !mutant;
  if (!mutant) return;
  const link = makeLink(addressWith(placeOfMutant(mutant.id)), positionOf(mutant));
  byId("sound-run").replaceChildren("These are the screens without the mutant ", link, ".");
}
