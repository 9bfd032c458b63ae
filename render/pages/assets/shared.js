"use strict";
// What both pages use: the data, keys, the theme, and panning and zooming the picture.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#viewer > svg");
const keys = {};

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Give a button its action, and optionally a key that presses it. */
function button(id, action, key) {
  byId(id).addEventListener("click", action);
  if (key) keys[key] = () => byId(id).offsetParent && byId(id).click();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  const action = (event.shiftKey && keys[`Shift ${event.key}`]) || keys[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});

button("theme", () => {
  const root = document.documentElement.dataset;
  const darkSystem = matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = root.theme === "dark" || (root.theme === "auto" && darkSystem) ? "light" : "dark";
});

function enablePanAndZoom() {
  const box = svg.viewBox.baseVal;
  const whole = svg.getAttribute("viewBox");
  const pointAt = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());

  function pan(x, y) {
    box.x += x;
    box.y += y;
  }

  function zoom(factor, fixed = { x: box.x + box.width / 2, y: box.y + box.height / 2 }) {
    pan((fixed.x - box.x) * (1 - factor), (fixed.y - box.y) * (1 - factor));
    box.width *= factor;
    box.height *= factor;
  }

  button("zoom-in", () => zoom(0.7), "+");
  button("zoom-out", () => zoom(1 / 0.7), "-");
  button("zoom-fit", () => svg.setAttribute("viewBox", whole), "0");
  const ways = { Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] };
  for (const [name, [x, y]] of Object.entries(ways)) {
    keys[`Shift Arrow${name}`] = () => pan((x * box.width) / 8, (y * box.height) / 8);
  }
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 500), pointAt(event));
  }, { passive: false });

  let grip = null;
  svg.addEventListener("pointerdown", (event) => {
    grip = event.target.matches("input") ? null : { at: pointAt(event), began: event };
  });
  svg.addEventListener("pointermove", (event) => {
    if (!grip || !event.buttons) return;
    if (Math.hypot(event.x - grip.began.x, event.y - grip.began.y) > 4) {
      svg.setPointerCapture(event.pointerId); // a drag is no click on what lies under it
    }
    if (!svg.hasPointerCapture(event.pointerId)) return;
    const now = pointAt(event);
    pan(grip.at.x - now.x, grip.at.y - now.y);
  });
}

if (svg) enablePanAndZoom();
