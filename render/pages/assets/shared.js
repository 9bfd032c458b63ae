"use strict";
// What both pages use: the data, keys, the theme, and what survives a reload.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#viewer > svg");
const keys = {};

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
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

/** What this page remembers in this browser. Where storage is forbidden, it lasts until a reload. */
const root = document.documentElement.dataset;
const storageName = `retrograph ${root.identity}`, memory = {};

/** Take in what is stored, which another tab may have changed. */
function recall() {
  try {
    Object.assign(memory, JSON.parse(localStorage.getItem(storageName)));
  } catch {}
  return memory;
}

function remember(name, value) {
  recall()[name] = value;
  try {
    localStorage.setItem(storageName, JSON.stringify(memory));
  } catch {}
}

root.theme = recall().theme ?? root.theme;
button("theme", () => {
  const darkSystem = matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = root.theme === "dark" || (root.theme === "auto" && darkSystem) ? "light" : "dark";
  remember("theme", root.theme);
});
