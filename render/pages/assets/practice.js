// Practice on a search's tree: the student's boxes and cuts, and checking them.

const BOX = 30; // the height of a box to type in
const PARTS = { a: "α at", b: "β at", n: "The value of" }; // by the letters that begin their ids
const TASK = "Type the value that each visited node returns (inf for ∞)" +
  (data.cuts ? ", and click each arc that is cut." : ".") +
  (svg.querySelector("[id^=a].node") ? " You may fill in α and β too." : "") + " Enter checks.";
const NUMBER = /^-?(Infinity|(\d+\.?\d*|\.\d+)(e-?\d\d?)?|\d+\/0*[1-9]\d*)$/;
let work = memory.work ?? {}; // by id: what is typed in each box, and whether each arc is marked
const controls = new Map(); // by the same ids
const layer = svgElement("g", { id: "controls" });

function change(id, answer) {
  remember("work", work = { ...recall().work, [id]: answer });
  controls.get(id).classList.remove("wrong");
  byId(id).classList.remove("wrong");
  tell(TASK); // the last verdict no longer holds
}

function tell(sentence, mistakes = []) {
  byId("sentence").textContent = sentence;
  byId("mistakes").replaceChildren(...mistakes.map((mistake) => element("li", mistake)));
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

/** Return a typed answer's sign of a bound, its text, its number or NaN, and how far that may be rounded. */
function read(typed) {
  const mixed = (_, whole, top, bottom) => `${whole * bottom + Number(top)}/${bottom}`;
  const plain = typed.replace(/(\d)([¼-¾⅐-⅞])/, "$1 $2").normalize("NFKC").toLowerCase().replace(/\s*([/⁄])\s*/g, "/")
    .replace(/(?<![.\d])(\d+) +(\d+)\/(\d+)/, mixed).replace(/[−–]/, "-")
    .replace(",", ".").replace(/∞|oo|inf(inity|ty)?/, "Infinity").replace(/<=|=</, "≤").replace(/>=|=>/, "≥");
  const [, sign, rest] = plain.trim().match(/^([≤≥]?)[=≈~\s]*\+?(.*)$/s), text = rest.trim().replace(/^-\s+/, "-");
  const [top, bottom = 1] = text.split("/"), places = text.match(/^-?\d*\.(\d\d+)$/)?.[1].length;
  const slack = places ? 0.5 / 10 ** places + 1e-12 : 0;
  return { sign, text: text.replace(/\s/g, ""), number: NUMBER.test(text) ? top / bottom : NaN, slack };
}

/** A decimal is right if it has two places or more, and the value rounds to it. */
function isRight(part, node, typed) {
  const { text, number, slack } = read(typed ?? "");
  return (node.right?.[part] ?? []).map(read).some((right) =>
    right.text === text || right.number === number || Math.abs(right.number - number) <= slack);
}

/** Return what is wrong with a box that is filled in, if anything. It never tells the answer. */
function faultIn(part, node, typed, isKnownCut) {
  const { sign, number, text } = read(typed), box = `${PARTS[part]} ${node.name}`;
  if (isKnownCut) return `The search never visits ${node.name}, so leave its boxes empty.`;
  if (!isRight(part, node, typed)) {
    const isUnread = Number.isNaN(number) && text !== "?";
    return isUnread ? `${box} cannot be read: “${typed}”. Type a number.` : `${box} is not ${typed}.`;
  }
  return !(part === "n" ? node.signs : "").includes(sign) && `${box} has the right number, but not the sign ${sign}.`;
}

/** Guessing must not uncover the cuts, so a node's are spoken of only once its value is right. */
function check() {
  const mistakes = new Set(), knownCut = new Set();
  let isWhole = true, hasWrongMark = false;
  const judge = (thing, fault) => {
    thing.classList.toggle("wrong", Boolean(fault));
    if (fault) mistakes.add(fault);
  };
  data.nodes.forEach((node, number) => {
    const typed = (part) => work[part + number]?.trim(), isValued = isRight("n", node, typed("n"));
    for (const part of "nab") {
      const box = controls.get(part + number);
      if (box) judge(box, typed(part) && faultIn(part, node, typed(part), knownCut.has(number)));
    }
    for (const child of node.children) {
      if (knownCut.has(number) || (isValued && data.nodes[child].cut)) knownCut.add(child);
    }
    if (node.leaf || !node.visited) return; // marks under a cut do not matter
    const missed = node.children.some((child) => data.nodes[child].cut && !work[`e${child}`]);
    judge(byId(`n${number}`), isValued && missed && `An arc from ${node.name} is cut, and not yet marked.`);
    for (const child of node.children) { // one wrong mark is told in any case, which gives no more away
      const { cut, name } = data.nodes[child];
      const isTold = work[`e${child}`] && !cut && (isValued || !hasWrongMark);
      judge(byId(`e${child}`), isTold && `The arc to ${name} is searched, not cut.`);
      hasWrongMark ||= isTold && !isValued;
    }
    isWhole &&= Boolean(typed("n"));
  });
  tell(mistakes.size ? `${mistakes.size} to look at again, marked on the tree:`
    : isWhole ? "All correct." : "Nothing is wrong so far, but some visited node has no value yet.", [...mistakes]);
  follow(svg.querySelector(".wrong"));
  byId("sentence").scrollIntoView({ block: "nearest" });
}

svg.querySelector(".graph").append(layer);
addControls(0);
layer.addEventListener("keydown", (event) => event.key === "Enter" && check());
byId("conventions").append(...data.conventions.map((words) => element("li", words)));
addEventListener("storage", ({ key }) => {
  const before = work;
  if (key === storageName) work = recall().work ?? {};
  const changed = [...controls.keys()].filter((id) => before[id] !== work[id]);
  if (byId("practice").hidden || !changed.length) return;
  changed.forEach(showWork);
  tell(TASK);
});
button("practise", () => practise(true));
button("leave", () => practise(false));
button("check", check);
button("clear", () => {
  if (!confirm("Clear all your answers?")) return;
  remember("work", work = {});
  practise(true);
});
practise(memory.practising ?? data.blank);
