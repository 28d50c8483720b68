// Shows the screens of a revision and of the working tree side by side.

/** Each cell of each row of `screen`, as a text that is equal for cells that look alike.
 * @param {PooledScreen} screen @param {Pools} pools */
function cellsOf(screen, pools) {
  /** @param {Piece} piece */
  const ofPiece = ([text, style, cells]) =>
    (cells === undefined ? [...text] : Array(cells).fill(text)).map((own) => `${style} ${own}`);
  return screen.rows.map((number) => pools.rows[number].flatMap(ofPiece));
}

/** The runs of cells in which two screens differ, in cells.
 * @param {string[][]} one @param {string[][]} other @returns {Region[]} */
function differingRuns(one, other) {
  /** @type {Region[]} */
  const runs = [];
  for (let top = 0; top < Math.max(one.length, other.length); top++) {
    const [own, its] = [one[top] ?? [], other[top] ?? []];
    for (let left = 0; left < Math.max(own.length, its.length); left++) {
      if (own[left] === its[left]) continue;
      const last = runs.at(-1);
      if (last?.top === top && last.right === left) last.right++;
      else runs.push({ left, top, right: left + 1, bottom: top + 1 });
    }
  }
  return runs;
}

/** One screen under its `title`, with `runs` marked.
 * @param {string} title @param {PooledScreen} screen @param {Pools} pools @param {Region[]} runs */
function drawSide(title, screen, pools, runs) {
  const drawing = drawingOf(screen, pools);
  const { x, y } = drawing.cell;
  const boxes = runs.map(({ left, top, right, bottom }) =>
    drawBox(drawing, "differing", {
      left: left * x,
      top: top * y,
      right: right * x,
      bottom: bottom * y,
    }),
  );
  const drawn = make("div", "screen", ...drawing.content, ...boxes, drawCursor(drawing, screen));
  const side = make("figure", "", make("figcaption", "quiet", title), drawn);
  giveSizeOf(drawing, side);
  return side;
}

/** @param {Test} test */
function showSides({ revision, frames, pools }) {
  const today = frames.at(-1)?.screen;
  byId("sides").hidden = !(revision && today);
  if (!(revision && today)) return;
  const [name, old] = revision;
  const runs = differingRuns(cellsOf(old, pools), cellsOf(today, pools));
  byId("sides").replaceChildren(
    drawSide(name, old, pools, runs),
    drawSide("Now", today, pools, runs),
  );
}
