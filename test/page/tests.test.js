// The page of a run with every kind of result, read in Chromium as a maintainer would.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  check,
  cutPartsOfHeader,
  FAIL,
  hasX,
  isInView,
  PASS,
  Project,
  startBrowser,
} from "./project.js";

const MARKUP = "</script><img src=x><b>";
const FULL_BUFFER =
  '(switch-to-buffer "full") (dotimes (n 36) (insert (format "row %02d %s\\n" n (make-string 60 ?x))))';
const FRINGE_AND_IMAGE = `(erase-buffer)
  (insert (propertize "!" 'display '(left-fringe right-triangle)) "flagged\\n")
  (insert-image (create-image (concat "P1 64 48 " (mapconcat #'identity (make-list 3072 "1") " ")) 'pbm t :scale 1))
  (insert "\\nlast")`;
const PHONE = { width: 360, height: 640 };
const LAPTOP = { width: 1280, height: 720 };
const project = new Project();

function writePackage(word, known) {
  project.write(
    "pk.el",
    `(defun pk-say () (interactive) (message "It is ${word}"))
     (defun pk-far () (interactive) (goto-char 1) (insert (make-string 75 ?-) "${word[0]}\\n"))
     (defun pk-all () (interactive) (erase-buffer) (dotimes (n 36) (insert (format "%d ${word}\\n" n))))
     (defun pk-boom () (interactive) (message "A clue") (when (equal "${word}" "WRONG") (car 1)))
     (defun pk-deep (n) (if (> n 0) (pk-deep (1- n)) (car n)))
     (defun pk-both () (interactive) (erase-buffer) (dotimes (n 4) (insert (format "%d ${word}\\n" n)))
       (when (equal "${word}" "WRONG") (pk-deep 30)))
     (defun pk-known () (interactive) (insert "${known}"))
     (provide 'pk)`,
  );
}

const command = (name) => ({ tool: "run-command", command: name });
const press = (keys) => ({ tool: "send-keys", keys });
const known = (text) => [command("pk-known"), check({ shows: text }), press("a"), FAIL];

/** Each test's keys, and the calls that run it. They run in this order. */
const RECORDED = [
  [
    { name: "prompt", tags: ["slow-ish"] },
    [press("M-x"), press("f o o"), check({ shows: "M-x foo" }), PASS],
  ],
  [{ name: "message" }, [command("pk-say"), check({ shows: "It is RIGHT" }), PASS]],
  [{ name: "column" }, [command("pk-far"), check({ shows: "-R" }), PASS]],
  [{ name: "everything" }, [command("pk-all"), check({ shows: "RIGHT" }), PASS]],
  [{ name: "boom" }, [command("pk-boom"), check({ shows: "row 01" }), PASS]],
  [{ name: "both", init: "(erase-buffer)" }, [command("pk-both"), check({ shows: "RIGHT" }), PASS]],
  [{ name: "drift" }, [press("C-p"), command("pk-say"), check({ shows: "It is" }), PASS]],
  [{ name: "known", "expected-failure": true }, known("never")],
  [{ name: "mended", "expected-failure": true }, known("mended")],
  [{ name: "far" }, [press("C-p C-e"), check({ shows: "row 35" }), PASS]],
  [
    { name: "click" },
    [
      { tool: "click", text: "row 05" },
      check({ shows: "row 07" }),
      { tool: "sleep", seconds: 0.1 },
      check({ shows: "row 08" }),
      press("C-n"),
      check({ shows: "row 09" }),
      PASS,
    ],
  ],
  [
    { name: "dark", init: "(load-theme 'wombat) (goto-char 20)" },
    [check({ shows: "row 00" }), PASS],
  ],
  [
    { name: "picture", display: "graphical", skip: !hasX },
    hasX ? [check({ shows: "row 20" }), PASS] : [],
  ],
];
const LIVE = [
  [
    { name: "live" },
    [press("a"), check({ hides: "row 03" }), { tool: "type-text", text: MARKUP }, FAIL],
  ],
  [
    { name: "advice" },
    [{ tool: "suggest-improvement", suggestion: MARKUP }, check({ shows: "row" }), PASS],
  ],
  [
    { name: "x-marks", display: "graphical", skip: !hasX, init: FRINGE_AND_IMAGE },
    hasX
      ? [
          { tool: "mouse", action: "move", text: "last" },
          check({ shows: "[image]" }),
          check({ hides: "left fringe right-triangle beside flagged" }),
          FAIL,
        ]
      : [],
  ],
  [{ name: "dead" }, [{ tool: "give-up", reason: "No printer." }]],
];

function run(entries, status, callsOf = entries) {
  const specs = entries.map(([keys]) => ({ description: `Try ${keys.name}.`, ...keys }));
  project.spec("a", specs, { requires: ["pk"], init: FULL_BUFFER });
  const inOrderOfErt = callsOf.toSorted(([one], [two]) => one.name.localeCompare(two.name));
  project.run({ calls: inOrderOfErt.flatMap(([, calls]) => calls), status });
}

writePackage("RIGHT", "broken");
run(RECORDED, 0);
writePackage("WRONG", "mended");
project.spec(
  "many",
  Array.from({ length: 320 }, (_, n) => ({ name: `Case ${n}`, description: "Later." })),
  { skip: true },
);
run([...RECORDED, ...LIVE], 1, LIVE);

const FAILED = ["boom", "both", "column", "everything", "live", "message"];
if (hasX) FAILED.push("x-marks");

const openPage = await startBrowser();
const open = (context, hash = "", size = undefined) =>
  openPage(context, `${project.report()}#${hash}`, size);
const chosenStep = (page) => page.locator("#steps [aria-selected]");
const title = (page) => page.locator("#about h2").textContent();
const listed = (page) =>
  page.locator("#tests [role=option]:visible span:last-child").allTextContents();
const screenRow = (page, text) => page.locator("#screen > div", { hasText: text });

test("a laptop shows the whole screen with the step beside it", async (context) => {
  const page = await open(context, "test=a/prompt");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  assert.match(await chosenStep(page).textContent(), /f o o.*\d ms/);
  assert.ok(await isInView(screenRow(page, "M-x foo")));
  assert.ok(await isInView(chosenStep(page)));
});

test("the address holds the step, and Back returns", async (context) => {
  const page = await open(context);
  const first = await title(page);
  await page.getByRole("option", { name: "a/prompt" }).click();
  await page.getByRole("option", { name: "f o o" }).click();
  const copy = await openPage(context, page.url());
  assert.match(await chosenStep(copy).textContent(), /f o o/);
  await page.goBack();
  await chosenStep(page).getByText("start").waitFor();
  await page.goBack();
  await page.getByRole("heading", { name: first }).waitFor();
});

test("each kind of result has its own mark, count and filter", async (context) => {
  const page = await open(context);
  const marks = [];
  for (const [kind, names] of [
    [`${FAILED.length} failed`, FAILED],
    ["1 error", ["dead"]],
    ["1 unexpected pass", ["mended"]],
    ["1 expected failure", ["known"]],
    ["1 suggestion", ["advice"]],
  ]) {
    await page.getByRole("button", { name: kind }).click();
    assert.deepEqual(
      await listed(page),
      names.map((name) => `a/${name}`),
    );
    marks.push(await page.locator("#tests [role=option]:visible .mark").first().textContent());
  }
  await page.getByRole("button", { name: /32[02] skipped/ }).click();
  assert.ok((await listed(page)).length >= 320);
  assert.equal(new Set(marks).size, marks.length);
});

for (const width of [390, 640, 850, 1280]) {
  test(`at ${width} pixels the changes, the screen and the step fit`, async (context) => {
    for (const [name, removed, added] of [
      ["message", "RIGHT", "WRONG"],
      ["column", "R", "W"],
    ]) {
      const page = await open(context, `test=a/${name}`, {
        width,
        height: width > 400 ? 720 : 844,
      });
      const marks = page.locator("#cause mark");
      assert.deepEqual(await marks.allTextContents(), [removed, added]);
      for (const mark of await marks.all()) assert.ok(await isInView(mark));
      await page.locator("#stage").evaluate((stage) => stage.scrollIntoView(false));
      assert.ok(await isInView(page.locator("#screen")));
      assert.ok(await isInView(chosenStep(page)));
      assert.ok((await page.locator("#cause .difference").boundingBox()).width > 350);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
  });
}

for (const width of [360, 600, 760, 900]) {
  test(`at ${width} pixels a long cause does not shrink the screen`, async (context) => {
    for (const height of [560, 740]) {
      const page = await open(context, "test=a/everything", { width, height });
      const screen = await page.locator("#screen").boundingBox();
      // At 475 pixels each of the 80 columns has nearly 6, which can be read.
      assert.ok(screen.width > Math.min(475, width - 35), `${screen.width} at height ${height}`);
      const steps = await page.locator("#steps").boundingBox();
      assert.ok(steps.x >= screen.x + screen.width || steps.y >= screen.y + screen.height);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
  });
}

test("a narrow window opens the list with a button", async (context) => {
  const page = await open(context, "", { width: 390, height: 844 });
  await page.getByRole("button", { name: "Tests" }).click();
  await page.getByRole("option", { name: "a/prompt" }).click();
  assert.equal(await title(page), "a/prompt");
  assert.ok(await page.locator("nav").isHidden());
});

test("Esc closes the narrow list, and keeps the choice and the search", async (context) => {
  const page = await open(context, "test=a/everything", PHONE);
  const button = page.getByRole("button", { name: "Tests" });
  await button.click();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Escape");
  assert.ok(await page.locator("nav").isHidden());
  await page.keyboard.press("ArrowDown");
  assert.equal(await title(page), "a/live");
  await button.click();
  await page.getByRole("searchbox").fill("failed");
  await page.keyboard.press("Escape");
  assert.equal(await button.getAttribute("aria-expanded"), "false");
  assert.equal(await page.locator("#filter").inputValue(), "failed");
});

test("the filter takes a name, an outcome, a file or a tag, and says when nothing fits", async (context) => {
  const page = await open(context);
  const filtered = async (text) => {
    await page.getByRole("searchbox").fill(text);
    return listed(page);
  };
  assert.deepEqual(await filtered("Case 217"), ["many/case-217"]);
  assert.equal((await filtered("failed")).length, FAILED.length);
  assert.equal((await filtered("many.yaml")).length, 320);
  assert.deepEqual(await filtered("slow-ish"), ["a/prompt"]);
  assert.deepEqual(await filtered("nothing like it"), []);
  assert.ok(await page.getByText("No test matches.").isVisible());
});

test("PageDown scrolls, and another test opens at its top", async (context) => {
  const page = await open(context, "test=a/boom");
  // Chromium drops a key that would scroll a page which it has yet to paint.
  const isAtBottom = () => scrollY >= document.documentElement.scrollHeight - innerHeight - 1;
  for (let presses = 0; !(await page.evaluate(isAtBottom)); presses++) {
    assert.ok(presses < 100, "PageDown does not scroll");
    await page.keyboard.press("PageDown", { delay: 200 });
  }
  assert.ok(await isInView(page.locator("#details .code", { hasText: "A clue" })));
  await page.getByRole("option", { name: "a/message" }).click();
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("Down scrolls a difference or the page, and stays with the test", async (context) => {
  const page = await open(context, "test=a/everything");
  await page.locator("#cause h3").click();
  await page.keyboard.press("ArrowDown");
  await page.waitForFunction(() => document.getElementById("cause").scrollTop > 0);
  assert.equal(await title(page), "a/everything");
  await page.locator("#about h2").click();
  await page.keyboard.press("ArrowDown");
  assert.equal(await title(page), "a/everything");
  await page.waitForFunction(() => scrollY > 0);
});

test("Down moves on in the list that has the focus", async (context) => {
  const page = await open(context);
  await page.getByRole("option", { name: "a/everything" }).click();
  await page.keyboard.press("ArrowDown");
  assert.equal(await title(page), "a/live");
  await page.locator("#step-0").click();
  await page.keyboard.press("ArrowDown");
  assert.match(await chosenStep(page).textContent(), /^1send-keys/);
});

test("the keys in the header change the test, except in the search field", async (context) => {
  const page = await open(context, "test=a/everything");
  const [previous, next] = await page.locator(".keys kbd").allTextContents();
  assert.deepEqual([previous, next], ["p", "n"]);
  await page.keyboard.press(next);
  assert.equal(await title(page), "a/live");
  await page.keyboard.press(previous);
  assert.equal(await title(page), "a/everything");
  await page.getByRole("searchbox").press(next);
  assert.equal(await page.getByRole("searchbox").inputValue(), next);
  assert.equal(await title(page), "a/everything");
});

test("the list of tests is one stop for Tab", async (context) => {
  const page = await open(context);
  await page.getByRole("searchbox").focus();
  const stops = [];
  for (let count = 0; count < 3; count++) {
    await page.keyboard.press("Tab");
    stops.push(await page.evaluate(() => document.activeElement.closest("[id]").id));
  }
  assert.deepEqual(stops, ["kinds", "tests", "about"]);
});

test("an expected failure and a live one open at the failing check", async (context) => {
  for (const name of ["known", "live"]) {
    const page = await open(context, `test=a/${name}`);
    assert.match(await chosenStep(page).textContent(), /^2check.*FAILS/);
  }
});

test("the cursor shows on a dark theme", async (context) => {
  const page = await open(context, "test=a/dark");
  const picture = await page.locator(".cursor").screenshot();
  const brightness = await page.evaluate(async (base64) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
    await image.decode();
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.drawImage(image, -2, -2);
    return canvas.getImageData(0, 0, 1, 1).data[0];
  }, picture.toString("base64"));
  assert.ok(brightness > 150, `${brightness}`);
});

test("a check's text and a click are marked where they are", async (context) => {
  const page = await open(context, "test=a/click&step=1");
  const assertOver = async (selector, text, cells) => {
    const [mark, row] = [
      await page.locator(selector).boundingBox(),
      await screenRow(page, text).boundingBox(),
    ];
    const gaps = [mark.x - row.x, mark.y - row.y, mark.width - (cells * row.width) / 80];
    assert.ok(
      gaps.every((gap) => Math.abs(gap) < 1.5),
      `${gaps}`,
    );
  };
  await assertOver(".pointer", "row 05", 1);
  await page.keyboard.press("ArrowRight");
  await assertOver(".evidence", "row 07", 6);
  await page.goto(`${project.report()}#test=a/live`);
  await assertOver(".evidence.unwanted", "row 03", 6);
});

test("the mouse's ring stays through checks and waits, until a key", async (context) => {
  const page = await open(context, "test=a/click&step=1");
  const ring = page.locator(".pointer");
  const place = await ring.getAttribute("style");
  const places = [];
  for (let step = 2; step <= 6; step++) {
    await page.keyboard.press("ArrowRight");
    places.push((await ring.count()) ? await ring.getAttribute("style") : null);
  }
  assert.deepEqual(places, [place, place, place, null, null]);
  const before = await open(context, "test=a/click&step=2&moment=before");
  assert.equal(await before.locator(".pointer").count(), 1);
});

test("a step that drifted is marked, and the screen before it can be seen", async (context) => {
  const page = await open(context, "test=a/drift&step=2");
  assert.deepEqual(await page.locator("#steps [role=option]:has(.warn) .mark").allTextContents(), [
    "2",
  ]);
  assert.equal(await screenRow(page, "It is WRONG").count(), 1);
  await page.getByRole("button", { name: "Before the step" }).click();
  assert.equal(await screenRow(page, "It is").count(), 0);
});

test("a Lisp error has its backtrace in view", async (context) => {
  const page = await open(context, "test=a/boom");
  assert.ok(
    await isInView(page.locator("#cause .code div", { hasText: /pk-boom\(\) +at pk.el:4/ })),
  );
});

test("a graphical test has its picture, with marks", { skip: !hasX }, async (context) => {
  const page = await open(context, "test=a/picture&step=1");
  const [picture, mark] = [
    await page.locator("#screen img").boundingBox(),
    await page.locator(".evidence").boundingBox(),
  ];
  assert.ok(await isInView(page.locator("#screen img")));
  assert.ok(mark.x - picture.x < picture.width / 20 && mark.width < picture.width / 10);
});

test("a fringe mark, an image and the mouse are marked on X", { skip: !hasX }, async (context) => {
  const page = await open(context, "test=a/x-marks");
  const pixelsOf = async (selector) => {
    const { naturalWidth } = await page
      .locator("#screen img")
      .evaluate((image) => ({ naturalWidth: image.naturalWidth }));
    const picture = await page.locator("#screen img").boundingBox();
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    const lengths = [x - picture.x, y - picture.y, width, height];
    return lengths.map((length) => (length * naturalWidth) / picture.width);
  };
  const assertNear = (seen, wanted) =>
    assert.ok(
      seen.every((length, at) => Math.abs(length - wanted[at]) < 3),
      `${seen}`,
    );
  assert.match(await chosenStep(page).textContent(), /^3check.*FAILS/);
  assertNear(await pixelsOf(".evidence.unwanted"), [0, 0, 8, 17]);
  await page.keyboard.press("ArrowLeft");
  assertNear(await pixelsOf(".evidence"), [8, 17, 64, 48]);
  await page.keyboard.press("ArrowLeft");
  assertNear(await pixelsOf(".pointer"), [8, 65, 8, 17]);
});

test("a link takes the full name, and says so if there is no such test", async (context) => {
  const page = await open(context, "test=llm-test/a/prompt&step=1");
  assert.match(await chosenStep(page).textContent(), /M-x/);
  await page.goto(`${project.report()}#test=a/gone`);
  await page.getByRole("alert").getByText("no test a/gone").waitFor();
  assert.ok(await page.locator("#test").isHidden());
});

test("arrows step on after a click on a chip, and add nothing to the history", async (context) => {
  const page = await open(context, "test=a/click&step=1");
  const entries = await page.evaluate(() => history.length);
  await page.getByRole("button", { name: "Before the step" }).click();
  assert.equal(await page.locator(".pointer").count(), 0);
  await page.keyboard.press("ArrowRight");
  assert.match(await chosenStep(page).textContent(), /^2check/);
  assert.equal(await page.getByRole("button", { name: "After", pressed: true }).count(), 1);
  await page.keyboard.press("p");
  assert.equal(await page.evaluate(() => history.length), entries);
});

test("a small screen can be enlarged", async (context) => {
  const page = await open(context, "test=a/message", { width: 390, height: 844 });
  await page.getByRole("button", { name: "Enlarge" }).click();
  assert.ok((await page.locator("#screen").boundingBox()).width > 640);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

for (const size of [PHONE, LAPTOP]) {
  test(`at ${size.width} pixels Enlarge follows the cursor and the check`, async (context) => {
    const page = await open(context, "test=a/prompt&step=1", size);
    await page.getByRole("button", { name: "Enlarge" }).click();
    assert.ok(await isInView(page.locator(".cursor")));
    assert.ok(await isInView(chosenStep(page)));
    // The cursor is in the last row of text, and the check's text is in the fourth.
    await page.goto(`${project.report()}#test=a/live&step=1&zoom=1`);
    await chosenStep(page).getByText('send-keys "a"').waitFor();
    assert.ok(await isInView(page.locator(".cursor")));
    await page.keyboard.press("ArrowRight");
    assert.ok(await isInView(page.locator(".evidence")));
    await page.keyboard.press("ArrowRight");
    assert.ok(await isInView(page.locator(".cursor")));
  });
}

test("Enlarge scrolls sideways too", async (context) => {
  const page = await open(context, "test=a/far&step=1&zoom=1", PHONE);
  assert.ok(await isInView(page.locator(".cursor")));
});

test("Enlarge finds the cursor in a picture", { skip: !hasX }, async (context) => {
  const page = await open(context, "test=a/picture&step=0&zoom=1");
  const hiddenBelow = (room) => room.scrollHeight - room.clientHeight - room.scrollTop;
  assert.ok((await page.locator("#room").evaluate(hiddenBelow)) < 50);
});

test("a long backtrace leaves the end of the difference in view", async (context) => {
  const page = await open(context, "test=a/both");
  assert.ok(await isInView(page.locator("#cause .difference .added").last()));
  assert.ok(await isInView(page.locator("#cause .backtrace h3", { hasText: "definition" })));
});

test("the header and the tab tell of the run", async (context) => {
  const page = await open(context);
  assert.equal(await page.title(), `✗ ${FAILED.length + 2} of 337 tests unexpected · llm-test`);
  assert.match(
    await page.locator("#run").textContent(),
    /20\d\d.* · [\d.]+ (ms|s|min).* · Emacs \d+\./,
  );
});

test("the header fits a phone", async (context) => {
  assert.deepEqual(await cutPartsOfHeader(await open(context, "", PHONE)), []);
});

test("a button copies the command", async (context) => {
  const page = await open(context, "test=a/boom");
  await page.getByRole("button", { name: "Copy command" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.match(
    await page.evaluate(() => navigator.clipboard.readText()),
    /^LLM_TEST_ONLY=llm-test\/a\/boom .*--batch/,
  );
});

test("a note that ends in any command has a button that copies it", async (context) => {
  const page = await open(context, "test=a/message");
  assert.match(await page.locator("#details .copy").getAttribute("title"), /a\/message.*accept/);
  const commandsOf = (note) =>
    page.evaluate((text) => [...drawNote(text).children].map((button) => button.title), note);
  assert.deepEqual(await commandsOf("Run:\n  llm-test record a/b"), ["llm-test record a/b"]);
  for (const note of ["Rows.\n  one", "Rows:\n  one\n  two", "Rows:\n    one", "Rows:\none"])
    assert.deepEqual(await commandsOf(note), [], note);
});

test("a test's text is never markup", async (context) => {
  for (const hash of ["test=a/live&step=3", "test=a/advice"]) {
    const page = await open(context, hash);
    assert.ok((await page.locator("main").textContent()).includes(MARKUP));
    assert.equal(await page.locator("img, b").count(), 0);
  }
});
