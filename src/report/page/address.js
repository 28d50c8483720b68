// What is shown is all in the address, so that it can be linked to, reloaded and gone back to.

/**
 * @typedef {object} Place A member that is absent or empty has its default.
 * @property {string} [view] "mutants", or else a test.
 * @property {string} [test]
 * @property {string} [label] Which of the merged runs has the test, if several do.
 * @property {string} [step]
 * @property {string} [moment] "before", or else after the step.
 * @property {string} [zoom] "1" for a screen that is enlarged.
 * @property {string} [filter]
 * @property {string} [only] The name of a kind of test.
 * @property {string} [class] Of the mutants.
 * @property {string} [mutant] The chosen one, or that from which a test was opened.
 */

/** @returns {Place} */
function currentPlace() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The address of the current place with `changes`. @param {Place} changes */
function addressWith(changes) {
  const members = Object.entries({ ...currentPlace(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(members).toString().replace(/%2F|%3A|%7E/g, decodeURIComponent)}`;
}

/** Goes to another place, from which Back returns. @param {Place} changes */
function goTo(changes) {
  location.hash = addressWith(changes);
  showPlace();
}

/** The same, with no entry in the history. @param {Place} changes */
function amendPlace(changes) {
  location.replace(addressWith(changes));
  showPlace();
}

/** @type {Place} */
const NO_CHOICE = { view: "", test: "", label: "", step: "", moment: "", mutant: "" };

/** The members of an address that name `test`. @param {Test} test @returns {Place} */
const membersNaming = ({ name, label, hasTwin }) => ({ test: name, label: hasTwin ? label : "" });

/** @param {Test} test @returns {Place} */
const placeOfTest = (test) => ({ ...NO_CHOICE, ...membersNaming(test) });
