// Moving by clicking the board. The rules name no cells, so they are read from what a move changes.

const EMPTY = /^[\s.·_0-]?$/;
const hasCounts = data.marks.some(([mark]) => mark > 2); // 1 and 2 may be the players' men
const cellsOf = (state) => state.cells.flatMap((row, r) => row.map((_, c) => [r, c]));
const isGap = (state, [r, c]) => data.marks[state.cells[r][c]][0] === " ";

function contents(number) {
  const [mark, owner] = data.marks[number] ?? ["", null];
  return { mark: EMPTY.test(mark) ? "" : mark, owner };
}

/** Return each cell that a move changes, with what goes from it and what comes. */
function changesBy(state, move) {
  const { turned } = extraOf(move);
  const after = ([r, c]) => !turned ? states[move[1]].cells[r]?.[c]
    : turned.find(([row, column]) => row === r && column === c)?.[2] ?? state.cells[r][c];
  return cellsOf(state).filter((cell) => !isGap(state, cell)).flatMap((cell) => {
    const [was, now] = [state.cells[cell[0]][cell[1]], after(cell)].map(contents);
    if (was.mark === now.mark) return [];
    // A stack gains or loses its top, and a man uncovers the square's own mark.
    const shrinks = was.mark.startsWith(now.mark), grows = now.mark.startsWith(was.mark);
    const uncovers = was.owner !== null && now.owner === null;
    const covers = was.owner === null && now.owner !== null;
    return {
      cell, was, now, tray: isTray(state, cell), left: shrinks || uncovers, filled: grows || covers,
      gone: shrinks ? was.mark.slice(now.mark.length) : was.mark,
      come: grows ? now.mark.slice(was.mark.length) : now.mark,
    };
  });
}

/** Return the ways to click a move. Each is one cell, or a piece's cell and then its target. */
function waysFor(all) {
  const changes = all.filter(({ tray }) => !tray), singly = (some) => some.map(({ cell }) => [cell]);
  const pairs = (froms, tos) => froms.flatMap((from) => tos.map((to) => [from.cell, to.cell]));
  const lessened = changes.filter(({ was, now }) => Number(now.mark) < Number(was.mark));
  if (hasCounts && lessened.length) return singly(lessened);
  const left = changes.filter((one) => one.left), filled = changes.filter((one) => one.filled);
  const reached = filled.length ? filled : changes.filter((one) => !one.left);
  const steps = left.flatMap((from) => pairs([from], reached.filter((to) => to.come === from.gone)));
  if (steps.length) return steps;
  if (!reached.length) return singly(left);
  // It is placed, perhaps from a hand, or else it changes its mark on the way.
  const isOwn = ({ was }) => was.owner === null || was.owner === reached[0].now.owner;
  const hands = all.filter((one) => one.tray && isOwn(one));
  return [...singly(reached), ...pairs([...hands, ...left.filter(isOwn)], reached)];
}

/** Return how many cells are empty and how many can be filled, and in how many columns each lie. */
function roomAt(state) {
  const empty = cellsOf(state).filter(([r, c]) => !isGap(state, [r, c]) && !contents(state.cells[r][c]).mark);
  const changes = state.moves.flatMap((move) => changesBy(state, move));
  const filled = changes.filter((one) => one.filled && !one.tray).map(({ cell }) => cell);
  const count = (cells) => ({ cells: new Set(cells.map(String)).size, columns: new Set(cells.map(([, c]) => c)).size });
  return [count(empty), count(filled)];
}

// Discs are dropped if each column with room always has just one cell to fill.
const rooms = states.slice(0, 100).filter((one) => one.moves.length && !one.hidden && one.mover !== CHANCE).map(roomAt);
const drops = rooms.some(([empty]) => empty.cells > empty.columns) &&
  rooms.every(([empty, filled]) => filled.cells === empty.columns && filled.columns === empty.columns);

/** Return every way to click every move, as the move, the cells that it changes, and the clicks. */
function optionsAt(state) {
  const options = state.moves.flatMap((move) => {
    const changes = changesBy(state, move), changed = changes.map(({ cell }) => cellAt(cell));
    let ways = waysFor(changes);
    if (drops && ways.length === 1 && ways[0].length === 1 && changes.some((one) => one.filled)) {
      ways = cellsOf(state).filter(([, c]) => c === ways[0][0][1]).map((cell) => [cell]);
    }
    const isAnywhere = state.mover === CHANCE || (!ways.length && state.moves.length === 1);
    if (isAnywhere) ways = cellsOf(state).map((cell) => [cell]);
    const takes = !isAnywhere && (hasCounts || changes.every((one) => one.left || one.tray));
    return ways.map((way) => ({ move, changed, takes, row: way[0][0], clicks: way.map(cellAt) }));
  });
  // Sowing may empty a pit of the opponent's too, but only the mover's row has a part in every move.
  const hasAll = (row) => state.moves.every((move) => options.some((one) => one.move === move && one.row === row));
  const own = options.filter(({ row }) => hasAll(row));
  return hasCounts && own.length && state.mover !== CHANCE ? own : options;
}

/** Let the cells be clicked. `choose` gets the moves that fit, which are several until the board can tell. */
function offerClicks(state, choose, options = optionsAt(state), picked = []) {
  const fresh = picked.length ? optionsAt(state) : options;
  for (const cell of byId("board").querySelectorAll("td")) {
    const startingHere = (some) => some.filter(({ clicks }) => clicks[0] === cell);
    const goesOn = picked.length > 0 && startingHere(options).length > 0;
    const fitting = picked.includes(cell) && !goesOn ? [] : startingHere(goesOn ? options : fresh);
    cell.classList.toggle("open", fitting.length > 0);
    cell.classList.toggle("picked", picked.includes(cell));
    cell.classList.toggle("goal", goesOn);
    cell.onclick = () => {
      choose([]);
      if (!fitting.length) return offerClicks(state, choose);
      const rest = fitting.map((one) => ({ ...one, clicks: one.clicks.slice(1) }));
      const done = simplest(rest.filter(({ clicks }) => !clicks.length));
      const onward = rest.filter(({ clicks }) => clicks.length);
      // A piece that can both move and leave the board leaves it at a second click.
      const next = onward.length ? [...onward, ...done.map((one) => ({ ...one, clicks: [cell] }))] : apart(done);
      offerClicks(state, choose, next, [...goesOn ? picked : [], cell]);
      if (done.length) choose([...done, ...onward].map(({ move }) => move));
    };
  }
}

/** Leave out the moves that take all that another takes, and more: taking ends at the click. */
function simplest(options) {
  const within = (small, large) =>
    small.changed.length < large.changed.length && small.changed.every((cell) => large.changed.includes(cell));
  return options.filter((one) => !one.takes || !options.some((other) => within(other, one)));
}

/** Return the clicks that tell moves apart: the cells that some of them change, but not all. */
function apart(options) {
  const differs = (cell) => options.some(({ changed }) => !changed.includes(cell));
  return options.flatMap((one) => one.changed.filter(differs).map((cell) => ({ ...one, clicks: [cell] })));
}
