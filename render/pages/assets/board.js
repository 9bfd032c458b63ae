// The board of the position on show, and moving by clicking it.

const states = data.states.map(([label, cells, ground, mover, answer, moves, hidden]) => (
  { label, cells, ground, mover, answer, moves, hidden }
));
const markAt = (state, [row, column]) => data.marks[state.cells[row]?.[column]]?.[0] ?? " ";
const cellAt = ([row, column]) => byId(`cell-${row}-${column}`);
const isTray = (state, cell) => data.grounds[state.ground][3].some((tray) => `${tray}` === `${cell}`);

/** Return the cells to click for a move: the one that it changes or fills, or a piece's from and to. */
function clicksFor(before, after) {
  const cells = before.cells.flatMap((row, r) => row.map((_, c) => [r, c]));
  const changed = cells.filter((cell) =>
    !isTray(before, cell) && markAt(before, cell) !== " " && markAt(before, cell) !== markAt(after, cell));
  const emptied = changed.filter((cell) => !markAt(after, cell));
  const filled = changed.filter((cell) => !markAt(before, cell));
  if (changed.length === 1) return changed;
  if (changed.length === 2) {
    const shrinks = (cell) => markAt(after, cell).length < markAt(before, cell).length;
    const from = changed.filter(shrinks);
    if (from.length === 1) return [from[0], changed.find((cell) => cell !== from[0])];
  }
  if (filled.length !== 1) return [];
  if (!emptied.length) return filled; // others are turned over
  const from = emptied.filter((cell) => markAt(before, cell) === markAt(after, filled[0]));
  return from.length === 1 ? [from[0], filled[0]] : []; // the rest are captured
}

/** Let the cells be clicked. `choose` gets the moves that fit, which is several if the board cannot tell. */
function offerClicks(state, choose, picked = null) {
  const options = new Map(); // each cell's moves
  const offer = (cell, move) => options.set(cellAt(cell), [...options.get(cellAt(cell)) ?? [], move]);
  for (const move of data.turns ? [] : state.moves) {
    const [first, second] = clicksFor(state, states[move[1]]);
    if (first && !second && !picked) offer(first, move);
    if (second && cellAt(first) === picked) offer(second, move);
    else if (second) offer(first, null);
  }
  for (const cell of byId("board").querySelectorAll("td")) {
    const moves = options.get(cell)?.filter(Boolean);
    cell.classList.toggle("open", Boolean(moves));
    cell.classList.toggle("picked", cell === picked);
    cell.classList.toggle("goal", Boolean(picked && moves?.length));
    cell.onclick = () => (moves?.length ? choose(moves) : offerClicks(state, choose, moves ? cell : null));
  }
}

function drawLines(state) {
  const middle = (cell) => [cell.offsetLeft + cell.offsetWidth / 2, cell.offsetTop + cell.offsetHeight / 2];
  const lines = data.grounds[state.ground][2].map((ends) => ends.map((end) => middle(cellAt(end))));
  byId("lines").replaceChildren(...lines.map((ends) => svgElement("polyline", { points: ends.join(" ") })));
}

function showBoard(state, choose) {
  const [files, ranks, links, , chequered] = data.grounds[state.ground];
  const rows = state.cells.map((cells, r) => {
    const row = element("tr");
    if (ranks.length) row.append(element("th", ranks[r]));
    cells.forEach((number, c) => {
      const [mark, owner] = data.marks[number];
      const cell = Object.assign(element("td", "", ["max", "min"][owner] ?? ""), { id: `cell-${r}-${c}` });
      cell.append(element("span", mark));
      cell.classList.toggle("gap", mark === " ");
      cell.classList.toggle("tray", isTray(state, [r, c]));
      cell.classList.toggle("shaded", chequered && (state.cells.length - r + c) % 2 === 1);
      row.append(cell);
    });
    return row;
  });
  if (files.length) {
    rows.push(element("tr"));
    rows.at(-1).append(...[...ranks.length ? [""] : [], ...files].map((name) => element("th", name)));
  }
  byId("board").replaceChildren(...rows);
  byId("board").className = `${links.length ? "points" : "squares"} ${data.wooden ? "wooden" : ""}`;
  byId("board").style.setProperty("--columns", Math.max(0, ...state.cells.map((row) => row.length)) + 1);
  drawLines(state);
  offerClicks(state, choose);
}
