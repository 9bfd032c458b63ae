// The page that holds a whole solution: moving through it, and the graph with its waves.

const labels = states.map((state) => state.label);
let trail = [[0]]; // the states visited, each with the number of the move to it; the last is on show
let wave = null; // the last wave on show, or null when the analysis is not being replayed

const current = () => trail.at(-1)[0];
const play = (move) => move && go([...trail, [move[1], states[current()].moves.indexOf(move)]]);
/** Return how the position on show was reached, in words. */
function lastMove() {
  const from = states[trail.at(-2)?.[0]], move = from?.moves[trail.at(-1)[1]];
  if (!move) return "";
  return from.mover === CHANCE ? `Rolled: ${nameOf(move)}` : `Last move: ${nameOf(move)}`;
}

/** Keep the graph in step with the position. */
function follows() {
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

button("start", () => go([[0]]), "Home");
button("back", () => go(trail.slice(0, -1)), "ArrowLeft");
byId("wave-first").parentElement.hidden = document.body.classList.toggle("dice", data.dice);
if (svg && !data.dice) {
  button("wave-first", () => showWave(0));
  button("wave-back", () => showWave((wave ?? data.waves.length) - 1), "[");
  button("wave-next", () => showWave((wave ?? -1) + 1), "]");
}
if (svg) {
  button("hide", () => showWave(null));
  data.waveOf.forEach((_, node) => byId(`n${node}`).addEventListener("click", () => {
    const onward = states[current()].moves.find((move) => data.nodeOf[move[1]] === node);
    if (onward) play(onward);
    else if (data.nodeOf[current()] !== node) go([...trail, [data.nodeOf.indexOf(node)]]);
  }));
}
byId("graph").hidden = !svg;
Object.assign(byId("missing"), { hidden: Boolean(svg), textContent: data.missing ?? "" });
addEventListener("popstate", followAddress);
followAddress();
hideValues(memory.blank ?? data.blank);
if (svg) showWave(null);
