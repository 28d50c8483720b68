// The mutants of one class, each with its lines of source.

/** Each class with its tone and its meaning. */
const CLASSES = [
  ["unchecked", "bad", "The screen changed, and every test stayed green."],
  ["unseen", "warn", "The code ran, and nothing that the tests look at changed."],
  ["unreached", "quiet", "No test runs this code."],
  ["caught", "good", "A test went red, or ran out of time."],
];

/** @param {string} name */
const mutantsOf = (name) => mutants.filter((mutant) => mutant.class === name);

/** @param {Mutant} mutant */
function drawTestOfMutant({ test = "", step, reason = "" }) {
  const link = make("a", "", shortName(test));
  link.setAttribute(
    "href",
    addressWith({ ...placeOfTest(shortName(test)), step: step?.toString() }),
  );
  return make("p", "", link, `: ${reason}`);
}

/** @param {Mutant} mutant */
function drawMutant(mutant) {
  const { file, line, column, kind, before, original, replacement, after } = mutant.change;
  const source = make(
    "div",
    "difference",
    drawLine("-", before, make("mark", "", original), after),
    drawLine("+", before, make("mark", "", replacement), after),
  );
  const section = makeSection(`${file}:${line}:${column} · ${kind}`, source);
  if (mutant.test) section.append(drawTestOfMutant(mutant));
  if (mutant.difference) section.append(drawDifference(mutant.difference));
  if (mutant.check) {
    const place = mutant.location ? `before ${mutant.location}` : "to the script.";
    const check = make("pre", "", mutant.check);
    section.append(
      make("p", "", `To catch it, add these lines ${place} `, makeCopyButton("Copy", mutant.check)),
      check,
    );
  }
  return section;
}

/** @param {Place} place */
function showMutants(place) {
  const index = Math.max(
    0,
    CLASSES.findIndex(([name]) => name === place.class),
  );
  const [chosen, , meaning] = CLASSES[index];
  const chips = CLASSES.map(([name, tone]) =>
    makeChip(`${mutantsOf(name).length} ${name}`, tone, () =>
      goTo({ view: "mutants", class: name }),
    ),
  );
  const bar = Object.assign(make("div", "chips", ...chips), { role: "toolbar" });
  const hadFocus = byId("mutants").contains(document.activeElement);
  const listed = mutantsOf(chosen).map(drawMutant);
  pressChip(bar, index);
  byId("mutants").replaceChildren(
    make("h2", "", "Mutants"),
    bar,
    make("p", "quiet", listed.length ? meaning : `No mutant is ${chosen}.`),
    ...listed,
  );
  if (hadFocus) chips[index].focus();
}
