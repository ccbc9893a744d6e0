// What both pages share. Outside text reaches the page through textContent, or as SVG that Python escaped.
"use strict";
let data;
const $ = (id) => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const stillness = matchMedia("(prefers-reduced-motion: reduce)").matches;
const root = document.documentElement;

function make(tag, attributes = {}, ...children) {
  const isShape = tag.startsWith("svg:");
  const element = isShape
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// The address is the place, and then the theme if one was chosen: #9.2 or #9.2/light.
let place = "";

function remember(here = place) {
  place = here;
  try {
    history.replaceState(null, "", `#${place}${root.dataset.theme ? `/${root.dataset.theme}` : ""}`);
  } catch {} // a notebook's frame has no address
}

function switchTheme() {
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
  remember();
}

// Only a slider or a list keeps its arrows, and only the keyboard's own focus keeps Enter.
function listen(keys) {
  addEventListener("keydown", (event) => {
    const own = { INPUT: /^(Arrow|Home|End|Page)/, SELECT: /^Arrow(Up|Down)/ }[event.target.tagName];
    if (!keys[event.key] || own?.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  addEventListener("keyup", (event) => event.key === " " && event.preventDefault()); // or Firefox clicks
}

// Until this has worked, the stills stay. `goToPlace` is given the address's place.
async function open(begin, goToPlace) {
  const bytes = new Blob([Uint8Array.from(atob($("data").textContent), (letter) => letter.charCodeAt(0))]);
  data = await new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const follow = () => {
    const [here, theme] = location.hash.slice(1).split("/");
    if (theme === "light" || theme === "dark") root.dataset.theme = theme;
    goToPlace(here);
  };
  document.body.dataset.ready = "";
  $("theme").onclick = switchTheme;
  begin();
  addEventListener("hashchange", follow);
  follow();
}
