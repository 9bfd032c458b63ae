
// The page of a solution: a position with its moves, and the graph with its waves.

const labels = data.states.map((state) => state[0]);
let trail = [0]; // the states visited; the last is on show
let wave = null; // the last wave on show, or null when the analysis is not being replayed

const current = () => trail.at(-1);
const tone = (answer) => ["lost", "drawn", "won"][data.answers[answer][2] + 1];
const words = (answer) => `${data.answers[answer][1]} (${data.answers[answer][0]})`;
const isBlank = () => document.body.classList.contains("blank");

function showBoard(board) {
  byId("board").replaceChildren(...board.map((cells) => {
    const row = element("tr");
    row.append(...cells.map((cell) => {
      const mark = data.texts[cell];
      const owner = ["max", "min"][data.players.indexOf(mark)];
      return element("td", mark, mark === " " ? "gap" : owner);
    }));
    return row;
  }));
}

function moveButton([name, target, answer, best]) {
  const move = element("button", "", tone(answer) + (best ? " best" : ""));
  move.append(
    element("span", data.texts[name]),
    element("span", words(answer) + (best ? " ★ best" : ""), "answer"),
  );
  move.addEventListener("click", () => go([...trail, target]));
  const item = element("li");
  item.append(move);
  return item;
}

function showPosition() {
  const [label, board, turn, answer, moves, hidden] = data.states[current()];
  const finished = !moves.length && !hidden;
  const hadFocus = byId("moves").contains(document.activeElement);
  // With values hidden, the order must not give the best move away.
  const byName = (a, b) => data.texts[a[0]].localeCompare(data.texts[b[0]]);
  showBoard(board);
  byId("card").className = tone(answer) + (finished ? " finished" : "");
  byId("mover").textContent = finished ? "finished" : `${data.players[turn]} to move`;
  byId("label").textContent = label;
  byId("verdict").textContent = words(answer);
  byId("moves").replaceChildren(...(isBlank() ? [...moves].sort(byName) : moves).map(moveButton));
  byId("note").textContent = [
    hidden ? `This page leaves out ${hidden} of the moves from here.` : "",
    data.symmetry ? "Symmetric states are shown as one, so a move may turn the board." : "",
  ].join(" ").trim();
  byId("best").disabled = !moves.length;
  byId("back").disabled = trail.length < 2;
  if (hadFocus) (byId("moves").querySelector("button") ?? byId("back")).focus();
  svg?.querySelector(".here")?.classList.remove("here");
  byId(`n${current()}`)?.classList.add("here");
}

/** The address names a state by its label, or by its number if another has the same label. */
function go(states) {
  trail = states;
  const label = labels[current()];
  const unique = labels.indexOf(label) === labels.lastIndexOf(label);
  location.hash = new URLSearchParams(unique ? { at: label } : { state: current() });
  showPosition();
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const named = address.has("at") ? labels.indexOf(address.get("at")) : +address.get("state");
  const state = labels[named] === undefined ? 0 : named;
  if (state === current()) return;
  trail = state === trail.at(-2) ? trail.slice(0, -1) : [...trail, state];
  showPosition();
}

function showWave(next) {
  const last = data.waves.length - 1;
  wave = next;
  const shown = wave ?? (isBlank() ? 0 : last);
  data.waveOf.forEach((own, state) => {
    byId(`n${state}`).classList.toggle("pending", own > shown);
    byId(`n${state}`).classList.toggle("fresh", own === wave);
  });
  for (const edge of svg.querySelectorAll(".edge")) {
    edge.classList.toggle("pending", data.waveOf[parseInt(edge.id.slice(1))] > shown);
  }
  byId("sentence").textContent = wave === null
    ? "Click a state to go there, or replay retrograde analysis a wave at a time."
    : `Wave ${wave} of ${last}. ${data.waves[wave]}`;
  byId("wave-back").disabled = wave === 0;
  byId("wave-next").disabled = wave === last;
}

function hideValues(hide) {
  document.body.classList.toggle("blank", hide);
  byId("hide").setAttribute("aria-pressed", hide);
  byId("hide").textContent = hide ? "Show values" : "Hide values";
  showPosition();
  if (svg) showWave(null);
}

button("start", () => go([0]), "Home");
button("back", () => go(trail.slice(0, -1)), "ArrowLeft");
button("best", () => go([...trail, data.states[current()][4][0][1]]), "ArrowRight");
button("hide", () => hideValues(!isBlank()));
for (let place = 1; place <= 9; place++) {
  keys[place] = () => byId("moves").querySelectorAll("button")[place - 1]?.click();
}
if (svg) {
  button("wave-first", () => showWave(0));
  button("wave-back", () => showWave((wave ?? data.waves.length) - 1), "[");
  button("wave-next", () => showWave((wave ?? -1) + 1), "]");
  labels.forEach((_, state) => byId(`n${state}`).addEventListener("click", () => go([...trail, state])));
}
byId("graph").hidden = !svg;
addEventListener("hashchange", followAddress);
followAddress();
hideValues(data.blank);
