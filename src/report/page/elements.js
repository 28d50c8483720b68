// Makes the page's elements. All text goes in as text nodes, and never as markup.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** A button that is on or off.
 * @param {string} label @param {string} tone @param {() => void} act */
function makeChip(label, tone, act) {
  const chip = make("button", tone, label);
  chip.onclick = (event) => {
    // After a click with the mouse, Left and Right must go on stepping, and not choose a chip.
    if (event.detail > 0) chip.blur();
    act();
  };
  return chip;
}

/** Turns on the chip of `bar` at `index`. The bar is one stop for Tab.
 * @param {HTMLElement} bar @param {number} index */
function pressChip(bar, index) {
  [...bar.querySelectorAll("button")].forEach((chip, at) => {
    chip.setAttribute("aria-pressed", String(at === index));
    chip.tabIndex = at === Math.max(index, 0) ? 0 : -1;
  });
}

/** An item of a list that is one stop for Tab.
 * @param {string} id @param {() => void} act @param {...(Node | string)} children */
function makeOption(id, act, ...children) {
  const option = Object.assign(make("div", "", ...children), { id, role: "option" });
  option.onclick = act;
  return option;
}

/** Chooses the item of `list` at `index`, and scrolls only that list to show it.
 * @param {HTMLElement} list @param {number} index */
function chooseOption(list, index) {
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  const option = list.children[index];
  if (!option) return;
  option.setAttribute("aria-selected", "true");
  list.setAttribute("aria-activedescendant", option.id);
  const [inner, outer] = [option.getBoundingClientRect(), list.getBoundingClientRect()];
  const [top, bottom] = [outer.top + list.clientTop, outer.bottom - list.clientTop];
  list.scrollTop += Math.ceil(Math.min(inner.top - top, Math.max(0, inner.bottom - bottom)));
}

/** @param {string} address @param {...(Node | string)} children */
function makeLink(address, ...children) {
  return Object.assign(make("a", "", ...children), { href: address });
}

/** A button that copies `text`. Where there is no clipboard, as over plain HTTP, it shows the text.
 * @param {string} label @param {string} text */
function makeCopyButton(label, text) {
  const button = Object.assign(make("button", "copy", label), { title: text });
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => button.replaceChildren(label), 1500);
    } catch {
      prompt(label, text);
    }
  };
  return button;
}

/** @param {number} seconds */
function formatDuration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
