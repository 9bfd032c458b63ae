// The page of a solution: a position with its moves, and the graph with its waves.

const labels = states.map((state) => state.label);
let trail = [[0]]; // the states visited, each with the number of the move to it; the last is on show
let wave = null; // the last wave on show, or null when the analysis is not being replayed
let listed = []; // the moves, in the order of their buttons

const current = () => trail.at(-1)[0];
const tone = (answer) => ["lost", "drawn", "won"][data.answers[answer][1] + 1];
const nameOf = (move) => data.texts[move[0]];
const isBlank = () => document.body.classList.contains("blank");
const play = (move) => move && go([...trail, [move[1], states[current()].moves.indexOf(move)]]);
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

/** Return how the position on show was reached, in words. */
function lastMove() {
  const from = states[trail.at(-2)?.[0]], move = from?.moves[trail.at(-1)[1]];
  if (!move) return "";
  return from.mover === CHANCE ? `Rolled: ${nameOf(move)}` : `Last move: ${nameOf(move)}`;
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
  byId("back").disabled = trail.length < 2;
  if (hadFocus) (byId("moves").querySelector("button") ?? byId("back")).focus({ preventScroll: true });
  if (!svg) return;
  svg.querySelector(".here")?.classList.remove("here");
  byId(`n${data.nodeOf[current()]}`)?.classList.add("here");
  follow(svg.querySelector(".here"));
}

/** The address names a state by its label, or by its number if another has the same label. */
function go(visited) {
  trail = visited;
  const label = labels[current()];
  const name = labels.indexOf(label) === current() ? { at: label } : { state: current() };
  history.pushState(trail, "", `#${new URLSearchParams(name)}`);
  byId("lost").hidden = true;
  showPosition();
}

/** Return a shortest way to a state. States are numbered in the order that they were first reached. */
function wayTo(state) {
  const parents = [];
  states.forEach(({ moves }, from) => moves.forEach(([, to], by) => from < to && (parents[to] ??= [from, by])));
  const way = [];
  for (let at = state; at !== undefined; at = parents[at]?.[0]) way.push([at, parents[at]?.[1]]);
  return way.reverse();
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const named = address.has("at") ? labels.indexOf(address.get("at")) : Number(address.get("state") ?? NaN);
  const isKnown = labels[named] !== undefined, state = isKnown ? named : 0;
  const kept = history.state; // the trail, which outlives a reload
  trail = kept?.at?.(-1)[0] === state && kept.every(([one]) => one in labels) ? kept : wayTo(state);
  byId("lost").hidden = isKnown || !location.hash.slice(1);
  byId("lost").textContent = "The address names no state on this page, so here is the start.";
  showPosition();
}

function showWave(next) {
  const last = data.waves.length - 1;
  wave = next;
  const shown = wave ?? (isBlank() ? 0 : last);
  data.waveOf.forEach((own, node) => {
    byId(`n${node}`).classList.toggle("pending", own > shown);
    byId(`n${node}`).classList.toggle("fresh", own === wave);
  });
  for (const edge of svg.querySelectorAll(".edge:not(.overlay)")) {
    edge.classList.toggle("pending", data.waveOf[parseInt(edge.id.slice(1))] > shown);
  }
  const part = data.clipped ? " Only the states on this page are counted; others bear on their values." : "";
  byId("sentence").textContent = wave === null
    ? `Click a state to go there${data.dice ? "" : ", or replay retrograde analysis a wave at a time"}.`
    : `Wave ${wave} of ${last}. ${data.waves[wave]}${part}`;
  byId("wave-back").disabled = wave === 0;
  byId("wave-next").disabled = wave === last;
  if (wave !== null) follow(svg.querySelector(".fresh"));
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
  if (svg) showWave(null);
}

button("start", () => go([[0]]), "Home");
button("back", () => go(trail.slice(0, -1)), "ArrowLeft");
button("best", () => play(nextMove(states[current()])), "ArrowRight");
button("hide", () => hideValues(!isBlank()));
for (const digit of "0123456789") {
  keys[digit] = () => play(hasNumbers() ? listed.find((move) => nameOf(move) === digit) : listed[digit - 1]);
}
byId("wave-first").parentElement.hidden = document.body.classList.toggle("dice", data.dice);
if (svg && !data.dice) {
  button("wave-first", () => showWave(0));
  button("wave-back", () => showWave((wave ?? data.waves.length) - 1), "[");
  button("wave-next", () => showWave((wave ?? -1) + 1), "]");
}
if (svg) {
  data.waveOf.forEach((_, node) => byId(`n${node}`).addEventListener("click", () => {
    const onward = states[current()].moves.find((move) => data.nodeOf[move[1]] === node);
    if (onward) play(onward);
    else if (data.nodeOf[current()] !== node) go([...trail, [data.nodeOf.indexOf(node)]]);
  }));
}
byId("graph").hidden = !svg;
Object.assign(byId("missing"), { hidden: Boolean(svg), textContent: data.missing ?? "" });
addEventListener("popstate", followAddress);
new ResizeObserver(() => drawLines(states[current()])).observe(byId("board"));
followAddress();
hideValues(memory.blank ?? data.blank);
