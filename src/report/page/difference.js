// Shows how two screens differ, in one pane whose lines wrap, with the changed characters marked.

/** How many shared lines stay in view on each side of a change. */
const CONTEXT = 1;

/** How many items `one` and `two` start with alike. @param {string[]} one @param {string[]} two */
function sharedStart(one, two) {
  const index = one.findIndex((item, at) => item !== two[at]);
  return index < 0 ? one.length : index;
}

/** How many characters `text` shares with `other` at its start, and then at its end.
 * @param {string} text @param {string} other */
function sharedEnds(text, other) {
  const [one, two] = [[...text], [...other]];
  const start = sharedStart(one, two);
  return [start, sharedStart(one.slice(start).reverse(), two.slice(start).reverse())];
}

/** The line of `others` that `text` is a changed form of. Both start with the same label.
 * @param {string} text @param {string[]} others */
function counterpart(text, others) {
  /** @param {string} other */
  const likeness = (other) => sharedEnds(text, other).reduce((start, end) => start + end);
  const alike = others.filter((other) => other.split(/[ ,:]/, 1)[0] === text.split(/[ ,:]/, 1)[0]);
  return alike.sort((one, two) => likeness(two) - likeness(one))[0];
}

/** @param {SignedLine} line @param {SignedLine[]} lines All of the difference. */
function drawChange([sign, text], lines) {
  const opposites = lines.filter(([other]) => other !== " " && other !== sign);
  const other = counterpart(
    text,
    opposites.map(([, otherText]) => otherText),
  );
  const [start, end] = other === undefined ? [0, 0] : sharedEnds(text, other);
  const characters = [...text];
  const pieces = [
    characters.slice(0, start).join(""),
    make("mark", "", characters.slice(start, characters.length - end).join("")),
    characters.slice(characters.length - end).join(""),
  ];
  return drawLine(sign, ...pieces);
}

/** @param {string} sign @param {...(Node | string)} pieces */
function drawLine(sign, ...pieces) {
  const className = { "-": "removed", "+": "added" }[sign] ?? "";
  return make("div", className, make("span", "sign", sign), make("span", "", ...pieces));
}

/** @param {SignedLine[]} lines */
function drawDifference(lines) {
  /** @param {number} index */
  const isNearChange = (index) =>
    lines.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(([sign]) => sign !== " ");
  const pane = make("div", "difference");
  /** @type {?HTMLElement} */
  let fold = null;
  lines.forEach(([sign, text], index) => {
    const row = sign === " " ? drawLine(sign, text) : drawChange([sign, text], lines);
    if (isNearChange(index)) {
      fold = null;
      pane.append(row);
      return;
    }
    fold ??= pane.appendChild(make("details", "", make("summary", "quiet")));
    fold.append(row);
    fold.children[0].textContent = `${counted(fold.children.length - 1, "line")} alike`;
  });
  return pane;
}
