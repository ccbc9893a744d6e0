// What both pages share. Outside text only ever reaches the page through textContent.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const stillness = matchMedia("(prefers-reduced-motion: reduce)").matches;

function make(tag, attributes = {}, ...children) {
  const isShape = tag.startsWith("svg:");
  const element = isShape
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function unpack(packed) {
  const bytes = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
  return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

let theme = matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark";

function paintTheme() {
  const style = document.documentElement.style;
  style.colorScheme = theme;
  for (const [name, colour] of Object.entries(data.palettes[theme])) style.setProperty(`--${name}`, colour);
}

function switchTheme() {
  theme = theme === "dark" ? "light" : "dark";
  paintTheme();
  draw();
}

// A control that has the focus keeps the keys that it uses itself.
function listen(keys) {
  addEventListener("keydown", (event) => {
    const own = { BUTTON: /^( |Enter)$/, INPUT: /^(Arrow|Home|End|Page)/, SELECT: /./ }[event.target.tagName];
    if (!keys[event.key] || own?.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}

$("theme").onclick = switchTheme;
paintTheme();
