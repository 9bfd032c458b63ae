// Practice on a search's tree: the student's boxes and cuts, and checking them.

const BOX = 30; // the height of a box to type in
const PARTS = { a: "α at", b: "β at", n: "The value of" }; // by the letters that begin their ids
const TASK = "Type the value that each visited node returns (inf for ∞)" +
  (data.cuts ? ", and click each arc that is cut." : ".") +
  (svg.querySelector("[id^=a].node") ? " You may fill in α and β too." : "") + " Enter checks.";
const work = memory.work ?? {}; // by id: what is typed in each box, and whether each arc is marked
const controls = new Map(); // by the same ids
const layer = svgElement("g", { id: "controls" });

function change(id, answer) {
  work[id] = answer;
  remember("work", work);
  controls.get(id).classList.remove("wrong");
  byId(id).classList.remove("wrong");
  byId("sentence").textContent = TASK; // the last verdict no longer holds
  byId("mistakes").replaceChildren();
}

function addBox(part, number, place) {
  const holder = svgElement("foreignObject", { ...place, height: BOX });
  const input = Object.assign(element("input"), { autocomplete: "off", spellcheck: false });
  input.setAttribute("autocapitalize", "off");
  input.setAttribute("aria-label", `${PARTS[part]} ${data.nodes[number].name}`);
  input.addEventListener("input", () => change(part + number, input.value));
  input.addEventListener("focus", () => follow(holder, byId(`n${number}`)));
  holder.append(input);
  layer.append(holder);
  controls.set(part + number, input);
}

function addBoxes(number) {
  for (const part of "ab") {
    const letter = byId(part + number)?.querySelector("text");
    const at = (axis) => Number(letter.getAttribute(axis));
    if (letter) addBox(part, number, { x: at("x") + 12, y: at("y") - 19, width: data.windowWidth - 12 });
  }
  const shape = byId(`n${number}`).querySelector("polygon, ellipse");
  const { x, y, width, height } = shape.getBBox();
  if (!shape.points) return addBox("n", number, { x, y: y + (height - BOX) / 2, width });
  const pointsUp = [...shape.points].slice(0, 3).filter((corner) => corner.y < y + 1).length === 1;
  addBox("n", number, { x: x + 0.13 * width, y: pointsUp ? y + height - BOX - 2 : y + 2, width: 0.74 * width });
}

function addGrip(number) {
  const id = `e${number}`, path = byId(id).querySelector("path"), { x, y } = crossOf(number);
  const grip = svgElement("g", { class: "grip" });
  // Arcs crowd together where they fork, so only the far part of each can be clicked.
  const far = [0.3, 0.6, 0.9, 1].map((share) => path.getPointAtLength(share * path.getTotalLength()));
  grip.append(svgElement("polyline", { points: far.map((point) => `${point.x},${point.y}`).join(" ") }));
  const name = byId(`m${number}`)?.getBBox();
  if (name) grip.append(svgElement("rect", { x: name.x - 6, y: name.y - 2, width: name.width + 12, height: name.height + 4 }));
  const spot = svgElement("circle", {
    cx: x, cy: y, r: 14, tabindex: 0, role: "checkbox", "aria-label": `Cut the arc to ${data.nodes[number].name}`,
  });
  grip.append(spot);
  const toggle = () => {
    change(id, !work[id]);
    showWork(id);
  };
  grip.addEventListener("click", toggle);
  spot.addEventListener("keydown", (event) => event.key === " " && (event.preventDefault(), toggle()));
  spot.addEventListener("focus", () => spot.matches(":focus-visible") && follow(spot));
  layer.append(grip);
  controls.set(id, spot);
}

/** Add the controls in the order in which a search would fill them in, which Tab then follows. */
function addControls(number) {
  for (const child of data.nodes[number].children) {
    if (data.cuts) addGrip(child);
    addControls(child);
  }
  if (!data.nodes[number].leaf) addBoxes(number);
}

function showWork(id) {
  const control = controls.get(id);
  if (id[0] === "e") {
    control.setAttribute("aria-checked", byId(id).classList.toggle("cut", Boolean(work[id])));
  } else {
    control.value = work[id] ?? "";
    if (id[0] !== "n") byId(id).querySelector("text").textContent = PARTS[id[0]][0];
  }
}

function practise(on) {
  remember("practising", on);
  document.body.classList.toggle("practising", on);
  byId("watch").hidden = on;
  byId("practice").hidden = byId("conventions").hidden = !on;
  byId("mistakes").replaceChildren();
  for (const wrong of svg.querySelectorAll(".wrong")) wrong.classList.remove("wrong");
  showStep(on ? 0 : memory.step ?? 0);
  if (!on) return;
  for (const id of controls.keys()) showWork(id);
  byId("sentence").textContent = TASK;
  let first = 0; // where the work begins: the first leaf, with its parent
  while (data.nodes[data.nodes[first].children[0]]?.children.length) first = data.nodes[first].children[0];
  follow(byId(`n${first}`), ...data.nodes[first].children.slice(0, 1).map((leaf) => byId(`n${leaf}`)));
}

/** Return a typed answer's sign of a bound, and its number. What is no number stays text. */
function read(typed) {
  const plain = typed.toLowerCase().replace(/\s|\+/g, "").replace(/[−–]/, "-").replace(",", ".")
    .replace(/∞|oo|inf(inity|ty)?/, "Infinity").replace(/<=|=</, "≤").replace(/>=|=>/, "≥");
  const [, sign, rest] = plain.match(/^([≤≥]?)=?(.*)$/);
  const [top, bottom = 1, ...more] = rest.split("/");
  const number = top && !more.length ? top / bottom : NaN;
  return [sign, Number.isNaN(number) ? rest : number];
}

/** Return what is wrong with a box that is filled in, if anything. It never tells the answer. */
function faultIn(part, node, typed) {
  if (!node.visited) return `The search never visits ${node.name}, so leave its boxes empty.`;
  const [sign, number] = read(typed);
  if (!node.right[part].some((right) => read(right)[1] === number)) {
    return `${PARTS[part]} ${node.name} is not ${typed}.`;
  }
  const signs = part === "n" ? node.signs : "";
  return !signs.includes(sign) && `${PARTS[part]} ${node.name} has the right number, but not the sign ${sign}.`;
}

function check() {
  const mistakes = new Set();
  let isWhole = true;
  const judge = (thing, fault) => {
    thing.classList.toggle("wrong", Boolean(fault));
    if (fault) mistakes.add(fault);
  };
  data.nodes.forEach((node, number) => {
    const typed = (part) => work[part + number]?.trim();
    for (const part of "nab") {
      const box = controls.get(part + number);
      if (box) judge(box, typed(part) && faultIn(part, node, typed(part)));
    }
    if (node.leaf || !node.visited) return; // marks under a cut do not matter
    const missed = node.children.some((child) => data.nodes[child].cut && !work[`e${child}`]);
    judge(byId(`n${number}`), typed("n") && missed && `An arc from ${node.name} is cut, and not yet marked.`);
    for (const child of node.children) {
      const { cut, name } = data.nodes[child];
      judge(byId(`e${child}`), work[`e${child}`] && !cut && `The arc to ${name} is searched, not cut.`);
    }
    isWhole &&= Boolean(typed("n"));
  });
  byId("mistakes").replaceChildren(...[...mistakes].map((mistake) => element("li", mistake)));
  byId("sentence").textContent = mistakes.size
    ? `${mistakes.size} to look at again, marked on the tree and listed below it.`
    : isWhole ? "All correct." : "Nothing is wrong so far, but some visited node has no value yet.";
  follow(svg.querySelector(".wrong"));
}

svg.querySelector(".graph").append(layer);
addControls(0);
layer.addEventListener("keydown", (event) => event.key === "Enter" && check());
byId("conventions").append(...data.conventions.map((words) => element("li", words)));
button("practise", () => practise(true));
button("leave", () => practise(false));
button("check", check);
button("clear", () => {
  if (!confirm("Clear all your answers?")) return;
  for (const id in work) delete work[id];
  remember("work", work);
  practise(true);
});
practise(memory.practising ?? data.blank);
