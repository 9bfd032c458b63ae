
// The page of a search: its steps on the tree, and a mode in which to practise.

const inputs = new Map();
let step = 0; // how many steps have been taken

function svgElement(tag, attributes) {
  const made = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function addCross(node, number) {
  const edge = byId(`e${number}`);
  const path = edge.querySelector("path");
  const { x, y } = path.getPointAtLength(path.getTotalLength() * (byId(`m${number}`) ? 0.42 : 0.55));
  const cross = svgElement("text", { x, y, class: "cross" });
  cross.textContent = "✕";
  edge.append(cross);
  if (!data.cuts) return;
  const grip = svgElement("path", {
    d: `${path.getAttribute("d")} M${x - 5},${y} h10`, class: "grip", tabindex: 0,
    role: "checkbox", "aria-checked": false, "aria-label": `Cut the arc to ${node.name}`,
  });
  const toggle = () => grip.setAttribute("aria-checked", edge.classList.toggle("cut"));
  grip.addEventListener("click", toggle);
  grip.addEventListener("keydown", (event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    toggle();
  });
  edge.append(grip);
}

function addInput(node, number) {
  const shape = byId(`n${number}`);
  const corners = [...shape.querySelector("polygon").points].slice(0, 3);
  const centre = (axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / 3;
  const holder = svgElement("foreignObject", {
    x: centre("x") - 14, y: centre("y") - 8, width: 28, height: 16,
  });
  const input = element("input");
  input.setAttribute("aria-label", `The value of ${node.name}`);
  holder.append(input);
  shape.append(holder);
  inputs.set(number, input);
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
}

function practise(on) {
  document.body.classList.toggle("practising", on);
  byId("watch").hidden = on;
  byId("practice").hidden = !on;
  byId("mistakes").replaceChildren();
  for (const wrong of svg.querySelectorAll(".wrong")) wrong.classList.remove("wrong");
  for (const grip of svg.querySelectorAll(".grip")) grip.setAttribute("aria-checked", false);
  for (const input of inputs.values()) input.value = "";
  showStep(0);
  if (!on) return;
  byId("sentence").textContent = "Type the value that each visited node returns (inf for ∞)" +
    (data.cuts ? ", and click each arc that is cut." : ".");
}

/** Whether the text is the node's value. A bound's sign may be left out, but not be wrong. */
function isRight(typed, node) {
  const plain = (text) => text.toLowerCase().replace(/\s|\+/g, "").replace("−", "-")
    .replace(/∞|infinity/, "inf").replace("<=", "≤").replace(">=", "≥").replace(",", ".");
  const [, sign, number] = plain(typed).match(/^([≤≥]?)(.*)$/);
  const [, rightSign, shown] = plain(node.text).match(/^([≤≥]?)(.*)$/);
  const same = number === shown || (number !== "" && Number(number) === node.value);
  return same && (!sign || sign === rightSign);
}

function check() {
  const mistakes = [];
  const judge = (thing, complaint) => {
    thing.classList.toggle("wrong", Boolean(complaint));
    if (complaint) mistakes.push(complaint);
  };
  data.nodes.forEach((node, number) => {
    const typed = inputs.get(number)?.value.trim();
    if (typed !== undefined && node.visited) {
      const wrote = typed ? `you wrote ${typed}` : "you left it empty";
      judge(inputs.get(number), !isRight(typed, node) && `At ${node.name} the value is ${node.text}; ${wrote}.`);
    } else if (typed !== undefined) {
      judge(inputs.get(number), typed && `The search never visits ${node.name}, so it has no value.`);
    }
    const edge = byId(`e${number}`);
    if (!edge || !data.nodes[node.parent].visited) return; // marks under a cut do not matter
    const truth = node.cut ? "is cut" : "is searched, not cut";
    judge(edge, edge.classList.contains("cut") !== node.cut && `The arc to ${node.name} ${truth}.`);
  });
  byId("mistakes").replaceChildren(...mistakes.map((mistake) => element("li", mistake)));
  byId("sentence").textContent = mistakes.length
    ? `${mistakes.length} to look at again. They are dashed in the tree, and listed below it.`
    : "All correct.";
}

data.nodes.forEach((node, number) => {
  byId(`n${number}`).classList.add("shape");
  if (node.parent !== null) addCross(node, number);
  if (!node.leaf) addInput(node, number);
});
button("first", () => showStep(0), "Home");
button("back", () => showStep(step - 1), "ArrowLeft");
button("next", () => showStep(step + 1), "ArrowRight");
button("last", () => showStep(data.steps.length), "End");
button("practise", () => practise(true));
button("leave", () => practise(false));
button("check", check);
practise(data.blank);
