// The board of the position on show.

let states, extras;

function takeIn(fresh) {
  Object.assign(data, fresh);
  states = data.states.map(([label, cells, ground, mover, answer, moves, hidden]) => (
    { label, cells, ground, mover, answer, moves, hidden }
  ));
  extras = data.extras.map(([chance, odds, turned]) => ({ chance, odds, turned }));
}

takeIn(data);
const CHANCE = 2;
const extraOf = (move) => extras[move[4]] ?? {};
const cellAt = ([row, column]) => byId(`cell-${row}-${column}`);
const isTray = (state, cell) => data.grounds[state.ground][3].some((tray) => `${tray}` === `${cell}`);

function drawLines(state) {
  const middle = (cell) => [cell.offsetLeft + cell.offsetWidth / 2, cell.offsetTop + cell.offsetHeight / 2];
  const lines = data.grounds[state.ground][2].map((ends) => ends.map((end) => middle(cellAt(end))));
  byId("lines").replaceChildren(...lines.map((ends) => svgElement("polyline", { points: ends.join(" ") })));
}

function showBoard(state) {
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
}
