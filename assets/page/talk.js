// A talk. Each frame is a list of shapes that Python laid out, the same ones that the window paints.
const HOLD_SECONDS = 4; // on a result, before its film starts again
const at = { click: 0, frame: 0, held: 0, playing: !stillness };
const upright = matchMedia("(orientation: portrait)");
const layout = () => (upright.matches ? "upright" : "wide");
const click = () => data.clicks[at.click];
const opening = (scene) => data.clicks.findIndex((each) => each.scene === scene);

function draw() {
  const { width, height } = data.boxes[layout()];
  $("scene").setAttribute("viewBox", `0 0 ${width} ${height}`);
  $("scene").innerHTML = click()[layout()][at.frame].map((index) => data.shapes[index]).join("");
  $("play").textContent = at.playing ? "❚❚" : "▶";
  $("play").disabled = click().wide.length < 2;
}

function goTo(index) {
  at.click = clamp(index, 0, data.clicks.length - 1);
  const { scene, words, notes, still } = click(), within = at.click - opening(scene) + 1;
  Object.assign(at, { frame: at.playing ? 0 : still, held: 0 });
  $("words").textContent = words;
  $("notes").textContent = notes;
  $("scenes").value = scene;
  remember(within > 1 ? `${scene}.${within}` : `${scene}`);
  draw();
}

// What led up to a click plays once. What follows it loops, and rests on its last frame.
function advance() {
  const { still, wide } = click(), last = wide.length - 1;
  if (!at.playing || (at.frame === last && (last === still || ++at.held < HOLD_SECONDS * data.fps))) return;
  Object.assign(at, { frame: at.frame < last ? at.frame + 1 : still + 1, held: 0 });
  draw();
}

function playOrPause() {
  at.playing = !at.playing;
  draw();
}

function begin() {
  const on = () => goTo(at.click + 1), back = () => goTo(at.click - 1);
  const toggleNotes = () => ($("notes").hidden = !$("notes").hidden);
  const fillScreen = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
  const openings = data.clicks.filter((each, index) => index === opening(each.scene));
  $("scenes").append(...openings.map(({ scene, title }) => make("option", { value: scene }, `${scene}. ${title}`)));
  $("scenes").onchange = (event) => goTo(opening(+event.target.value));
  $("on").onclick = $("scene").onclick = on;
  $("back").onclick = back;
  $("play").onclick = playOrPause;
  Object.assign($("show-notes"), { onclick: toggleNotes, hidden: !data.clicks.some((each) => each.notes) });
  upright.onchange = draw;
  listen({
    PageDown: on, ArrowRight: on, " ": on, PageUp: back, ArrowLeft: back, Home: () => goTo(0), End: () => goTo(Infinity),
    p: playOrPause, n: toggleNotes, t: switchTheme, f: fillScreen, F: fillScreen,
  });
  setInterval(advance, 1000 / data.fps);
}

open(begin, (here) => {
  const [scene, within = 1] = here.split(".").map((each) => Math.floor(each) || 1);
  const first = Math.max(opening(scene), 0), last = data.clicks.findLastIndex((each) => each.scene === scene);
  goTo(clamp(first + within - 1, first, Math.max(last, 0)));
});
