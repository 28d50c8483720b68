// Draws a child's screen. The style sheet scales it, so every place on it is a percentage.

/** The pixels of a character in a graphical frame. */
const CHARACTER = { x: 8, y: 17 };

/** @param {Piece} piece @param {Style[]} styles */
function drawPiece([text, number, cells], styles) {
  const style = styles[number];
  const span = make("span", "", text);
  const [ink, paper] = [style.foreground ?? "#000", style.background ?? "#fff"];
  [span.style.color, span.style.background] = style.inverse ? [paper, ink] : [ink, paper];
  if (style.bold) span.style.fontWeight = "bold";
  if (style.italic) span.style.fontStyle = "italic";
  const lines = [style.underline && "underline", style["strike-through"] && "line-through"];
  span.style.textDecoration = lines.filter(Boolean).join(" ");
  span.style.width = `${cells ?? text.length}ch`;
  return span;
}

/** The width and the height of the PNG at the data address `url`, from its header.
 * @param {string} url @returns {Point} */
function pictureSize(url) {
  const header = atob(url.split(",", 2)[1].slice(0, 32));
  const bytes = new DataView(Uint8Array.from(header, (byte) => byte.charCodeAt(0)).buffer);
  return { x: bytes.getUint32(16), y: bytes.getUint32(20) };
}

/**
 * @typedef {object} Drawing
 * @property {HTMLElement[]} content
 * @property {Point} size In the units of a point.
 * @property {Point} cell The size of a character in those units.
 * @property {Point} origin How far a cell's point is from its corner.
 */

/** Emacs never writes a terminal's last cell, which would stand out from a theme like a cursor.
 * @param {Piece[]} row @returns {Piece[]} */
function withCornerPainted(row) {
  const [neighbour, corner] = row.slice(-2);
  return corner?.[0] === " " ? row.with(-1, [" ", neighbour[1]]) : row;
}

/** @param {PooledScreen} screen @param {Pools} pools @returns {Drawing} */
function drawRows(screen, pools) {
  const rows = screen.rows.map((number) => pools.rows[number]);
  rows.push(withCornerPainted(rows.pop() ?? []));
  /** @param {Piece[]} row */
  const width = (row) => row.reduce((sum, [text, , cells]) => sum + (cells ?? text.length), 0);
  return {
    content: rows.map((row) =>
      make("div", "", ...row.map((piece) => drawPiece(piece, pools.styles))),
    ),
    size: { x: Math.max(1, ...rows.map(width)), y: rows.length },
    cell: { x: 1, y: 1 },
    origin: { x: 0, y: 0 },
  };
}

/** @param {string} url @returns {Drawing} */
function drawPicture(url) {
  return {
    content: [Object.assign(new Image(), { src: url, alt: "" })],
    size: pictureSize(url),
    cell: CHARACTER,
    origin: { x: CHARACTER.x / 2, y: CHARACTER.y / 2 },
  };
}

/** @param {PooledScreen} screen @param {Pools} pools */
const drawingOf = (screen, pools) =>
  screen.picture === null ? drawRows(screen, pools) : drawPicture(pools.pictures[screen.picture]);

/** Tells the style sheet how large the screen inside `element` is.
 * @param {Drawing} drawing @param {HTMLElement} element */
function giveSizeOf({ size, cell }, element) {
  element.style.setProperty("--columns", String(size.x / cell.x));
  element.style.setProperty("--rows", String(size.y / cell.y));
}

/** The region of the cells from `first` to `last`, which are in one row.
 * @param {Drawing} drawing @param {Point} first @param {Point} last @returns {Region} */
function regionOfCells({ cell, origin }, first, last = first) {
  const [left, top] = [first.x - origin.x, first.y - origin.y];
  return { left, top, right: last.x - origin.x + cell.x, bottom: top + cell.y };
}

/** @param {Drawing} drawing @param {string} className @param {Region} region */
function drawBox({ size }, className, { left, top, right, bottom }) {
  const box = make("i", className);
  box.style.left = `${(100 * left) / size.x}%`;
  box.style.top = `${(100 * top) / size.y}%`;
  box.style.width = `${(100 * (right - left)) / size.x}%`;
  box.style.height = `${(100 * (bottom - top)) / size.y}%`;
  return box;
}

/** The place of the cursor. A picture has the cursor drawn in, so its box shows nothing.
 * @param {Drawing} drawing @param {PooledScreen} screen */
function drawCursor(drawing, { cursor: [row, column], picture }) {
  const { cell, origin } = drawing;
  const point = { x: column * cell.x + origin.x, y: row * cell.y + origin.y };
  const className = picture === null ? "cursor" : "cursor-in-picture";
  return drawBox(drawing, className, regionOfCells(drawing, point));
}

/** The boxes for what a step has checked, and for where the mouse is.
 * @param {Drawing} drawing @param {Pick<Frame, "marks" | "pointer">} frame */
function drawMarks(drawing, { marks, pointer }) {
  const boxes = marks.map((mark) => {
    const region = "region" in mark ? mark.region : regionOfCells(drawing, mark.first, mark.last);
    return drawBox(drawing, mark.unwanted ? "evidence unwanted" : "evidence", region);
  });
  return pointer ? [...boxes, drawBox(drawing, "pointer", regionOfCells(drawing, pointer))] : boxes;
}

/** Shows the screen before or after a step, with its check's text and its click marked.
 * @param {Test} test @param {number} index @param {boolean} isBefore */
function showScreen({ frames, pools }, index, isBefore) {
  const frame = frames[index];
  const screen = isBefore ? (frame.before ?? frames[index - 1].screen) : frame.screen;
  const drawing = drawingOf(screen, pools);
  const boxes = drawMarks(drawing, isBefore ? { ...frames[index - 1], marks: [] } : frame);
  boxes.push(drawCursor(drawing, screen));
  giveSizeOf(drawing, byId("display"));
  byId("screen").replaceChildren(...drawing.content, ...boxes);
}

/** The boxes that an enlarged screen scrolls to, the most telling first. */
const TELLING_BOXES = [".unwanted", ".evidence", ".pointer", ".cursor", ".cursor-in-picture"];

/** How far to scroll so that a stretch is in the middle of a view, or its start if it is longer.
 * @param {number} offset From the view's start to the stretch's.
 * @param {number} length @param {number} viewLength */
const distanceToMiddle = (offset, length, viewLength) =>
  offset - Math.max(0, (viewLength - length) / 2);

/** Brings the enlarged screen into the window, and its most telling box into the middle. */
function scrollToTellingBox() {
  const room = byId("room");
  const box = TELLING_BOXES.map((selector) => room.querySelector(selector)).find(Boolean);
  if (!box) return;
  byId("display").scrollIntoView({ block: "nearest" });
  const [inner, outer] = [box.getBoundingClientRect(), room.getBoundingClientRect()];
  room.scrollBy(
    distanceToMiddle(inner.left - outer.left, inner.width, room.clientWidth),
    distanceToMiddle(inner.top - outer.top, inner.height, room.clientHeight),
  );
}
