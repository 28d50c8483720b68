// Explains the marks in pinned rows, where a text on the page has them.

/** How a check says that its rows have marks, in a step's title and in a script. */
const PIN_ARGUMENT = /\bpin(="|: )(styled|marked)\b/;

/** A « before one of the signs makes that sign text. */
const ESCAPED_SIGN = /«[«»→‸]/g;

/** Each mark, with a sample and its meaning. @type {[RegExp, string, string][]} */
const PIN_MARKS = [
  [/«[\p{L}\p{N}]+:/u, "«a:text»", "text in the style a"],
  [/«[\p{L}\p{N}]+#/u, "«a#text»", "text in the style a, which has a background"],
  [/→»/, "→", "the style fills the row"],
  [/‸/, "‸", "the cursor"],
];

/** Without a pin the same signs are only text from the screen. @param {string} checkText */
const hasPin = (checkText) => PIN_ARGUMENT.test(checkText);

/** A legend of the marks that `texts` have, or nothing if they have none.
 * @param {string[]} texts @returns {HTMLElement[]} */
function drawPinLegend(texts) {
  const text = texts.join("\n");
  const unescaped = text.replace(ESCAPED_SIGN, " ");
  const entries = PIN_MARKS.filter(([pattern]) => pattern.test(unescaped)).map(
    ([, sample, meaning]) => [sample, meaning],
  );
  const escaped = text.match(ESCAPED_SIGN)?.[0];
  if (escaped) entries.push([escaped, `${escaped[1]} as text`]);
  const items = entries.map(([sample, meaning]) =>
    make("span", "", make("code", "", sample), ` ${meaning}`),
  );
  return items.length ? [make("p", "legend quiet", ...items)] : [];
}
