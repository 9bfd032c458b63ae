// A position with its moves. The page that uses it has `current`, `play`, `lastMove` and `follows`.

let listed = []; // the moves, in the order of their buttons

const tone = (answer) => ["lost", "drawn", "won"][data.answers[answer][1] + 1];
const nameOf = (move) => data.texts[move[0]];
const isBlank = () => document.body.classList.contains("blank");
const hasNumbers = () => listed.some((move) => /^\d+$/.test(nameOf(move)));

function moveButton(move) {
  const [, , answer, best] = move, { odds } = extraOf(move);
  const made = element("button", "", isBlank() ? "" : tone(answer) + (best ? " best" : ""));
  made.append(element("span", nameOf(move) + (odds ? ` (${odds})` : "")));
  if (!isBlank()) made.append(element("span", data.answers[answer][0] + (best ? " ★ best" : "")));
  made.addEventListener("click", () => play(move));
  const item = element("li");
  item.append(made);
  return item;
}

/** Play the move that was clicked on the board, or ask which is meant. */
function choose(moves) {
  if (moves.length && states[current()].mover === CHANCE) return play(nextMove(states[current()]));
  if (new Set(moves.map((move) => move[1])).size === 1) return play(moves[0]);
  byId("moves").querySelectorAll("button").forEach((one, place) => {
    one.parentElement.hidden = moves.length > 0 && !moves.includes(listed[place]);
  });
  byId("ask").textContent = !moves.length ? ""
    : `Several moves do that. ${byId("board").querySelector(".goal") ? "Click again, or choose" : "Choose"} one:`;
}

function showPosition() {
  const state = states[current()], { moves, hidden } = state;
  const finished = !moves.length && !hidden, isTold = finished || !isBlank();
  const hadFocus = byId("moves").contains(document.activeElement);
  // With values hidden, the order must not give the best move away.
  const byName = (a, b) => nameOf(a).localeCompare(nameOf(b), "en", { numeric: true }) || a[1] - b[1];
  listed = isBlank() ? [...moves].sort(byName) : moves;
  byId("card").className = (isTold ? tone(state.answer) : "") + (finished ? " finished" : "");
  byId("mover").textContent = finished ? "finished"
    : state.mover === CHANCE ? "chance decides" : `${data.players[state.mover]} to move`;
  byId("best").textContent = state.mover === CHANCE ? "Roll →" : "Best move →";
  byId("label").textContent = state.label;
  byId("verdict").textContent = isTold ? data.answers[state.answer][0] : "";
  byId("last-move").textContent = lastMove();
  byId("ask").textContent = "";
  showBoard(state);
  offerClicks(state, choose);
  byId("moves").replaceChildren(...listed.map(moveButton));
  byId("note").textContent = [
    hidden ? `This page leaves out ${hidden} of the moves from here.` : "",
    data.turns ? "To fit on a page, symmetric states are kept as one, so a move may turn the board." : "",
  ].join(" ").trim();
  byId("keys").textContent = "Keys: → best move, ← back, Home start, " +
    (hasNumbers() ? "a digit for the move of that name" : "1 to 9 for the moves as listed") +
    (svg && !data.dice ? ", [ and ] the waves." : ".");
  byId("best").disabled = !moves.length;
  byId("back").disabled = !lastMove();
  if (hadFocus) (byId("moves").querySelector("button") ?? byId("back")).focus({ preventScroll: true });
  follows();
}

/** Return the best move, or at a chance state an outcome by its probability. */
function nextMove({ mover, moves }) {
  let left = Math.random();
  return mover === CHANCE ? moves.find((move) => (left -= extraOf(move).chance) < 0) ?? moves.at(-1) : moves[0];
}

function hideValues(hide) {
  remember("blank", hide);
  document.body.classList.toggle("blank", hide);
  byId("hide").setAttribute("aria-pressed", hide);
  byId("hide").textContent = hide ? "Show values" : "Hide values";
  showPosition();
}

button("best", () => play(nextMove(states[current()])), "ArrowRight");
button("hide", () => hideValues(!isBlank()));
for (const digit of "0123456789") {
  keys[digit] = () => play(hasNumbers() ? listed.find((move) => nameOf(move) === digit) : listed[digit - 1]);
}
new ResizeObserver(() => drawLines(states[current()])).observe(byId("board"));
