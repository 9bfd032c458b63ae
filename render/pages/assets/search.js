// The page of a search: its steps on the tree.

let step = 0; // how many steps have been taken

/** Return the point at which the arc to a node is struck out. */
function crossOf(number) {
  const path = byId(`e${number}`).querySelector("path");
  return path.getPointAtLength(path.getTotalLength() * data.cross);
}

function followNode(number) {
  follow(...[..."nhab"].map((part) => byId(part + number)));
}

function showLook(number, [status, text, alpha, beta], active) {
  for (const part of "nehflm") {
    const classes = byId(part + number)?.classList;
    for (const name of ["faded", "chosen"]) classes?.toggle(name, status === name);
  }
  byId(`n${number}`).classList.toggle("active", active && status !== "chosen");
  byId(`e${number}`)?.classList.toggle("cut", status === "faded" && data.nodes[number].cut);
  for (const [part, words] of [["n", text], ["a", alpha], ["b", beta]]) {
    const place = byId(part + number)?.querySelector("text");
    if (place) place.textContent = words;
  }
}

function showStep(next) {
  step = next;
  const taken = data.steps.slice(0, step);
  const looks = data.nodes.map((node) => node.first);
  for (const { looks: changed } of taken) Object.assign(looks, changed);
  looks.forEach((look, number) => showLook(number, look, number === taken.at(-1)?.at));
  byId("sentence").textContent =
    taken.at(-1)?.sentence ?? "Step through the search with Next, or with the arrow keys.";
  byId("count").textContent = `Step ${step} of ${data.steps.length}`;
  byId("first").disabled = byId("back").disabled = step === 0;
  byId("last").disabled = byId("next").disabled = step === data.steps.length;
  followNode(taken.at(-1)?.at ?? 0);
}

function goToStep(next) {
  remember("step", next);
  showStep(next);
}

data.nodes.forEach((_, number) => {
  byId(`n${number}`).classList.add("shape");
  if (!number) return;
  const { x, y } = crossOf(number);
  const cross = svgElement("text", { x, y, class: "cross" });
  cross.textContent = "✕";
  byId(`e${number}`).append(cross);
});
button("first", () => goToStep(0), "Home");
button("back", () => goToStep(step - 1), "ArrowLeft");
button("next", () => goToStep(step + 1), "ArrowRight");
button("last", () => goToStep(data.steps.length), "End");
