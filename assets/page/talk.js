// A talk. Each frame is a list of shapes that Python laid out, the same ones that the window paints.
const HOLD_SECONDS = 4; // on a result, before its film starts again
const upright = matchMedia("(orientation: portrait)");
const at = {
  click: 0,
  frame: 0,
  held: 0, // for how many frames the last one has stayed
  playing: !wantsStillness,
};

function click() {
  return data.clicks[at.click];
}

function firstClickOf(scene) {
  return data.clicks.findIndex((each) => each.scene === scene);
}

function draw() {
  const layout = upright.matches ? "upright" : "wide";
  const { width, height } = data.boxes[layout];
  const frames = click()[layout];
  const shapes = frames[at.frame].map((index) => data.shapes[index]);
  $("scene").setAttribute("viewBox", `0 0 ${width} ${height}`);
  $("scene").innerHTML = shapes.join("");
  $("play").textContent = at.playing ? "❚❚" : "▶";
  $("play").disabled = frames.length < 2;
}

function goTo(index) {
  at.click = clamp(index, 0, data.clicks.length - 1);
  const { scene, words, notes, still } = click();
  at.frame = at.playing ? 0 : still;
  at.held = 0;
  $("words").textContent = words;
  $("notes").textContent = notes;
  $("scenes").value = scene;
  const withinScene = at.click - firstClickOf(scene) + 1;
  remember(withinScene > 1 ? `${scene}.${withinScene}` : `${scene}`);
  draw();
}

function goOn() {
  goTo(at.click + 1);
}

function goBack() {
  goTo(at.click - 1);
}

// What led up to a click plays once. What follows it loops, and rests on its last frame.
function advance() {
  if (!at.playing) return;
  const { still, wide } = click();
  const last = wide.length - 1;
  if (at.frame < last) {
    at.frame += 1;
  } else {
    const hasNothingToLoop = last === still;
    if (hasNothingToLoop) return;
    at.held += 1;
    if (at.held < HOLD_SECONDS * data.fps) return;
    at.frame = still + 1;
  }
  at.held = 0;
  draw();
}

function playOrPause() {
  at.playing = !at.playing;
  draw();
}

function toggleNotes() {
  $("notes").hidden = !$("notes").hidden;
}

function toggleFullScreen() {
  if (document.fullscreenElement) {
    document.exitFullscreen();
  } else {
    root.requestFullscreen();
  }
}

function begin() {
  const openings = data.clicks.filter((each, index) => index === firstClickOf(each.scene));
  for (const { scene, title } of openings) {
    $("scenes").append(make("option", { value: scene }, `${scene}. ${title}`));
  }
  $("scenes").onchange = (event) => goTo(firstClickOf(Number(event.target.value)));
  $("scene").onclick = goOn;
  $("on").onclick = goOn;
  $("back").onclick = goBack;
  $("play").onclick = playOrPause;
  $("show-notes").onclick = toggleNotes;
  $("show-notes").hidden = !data.clicks.some((each) => each.notes);
  upright.onchange = draw;
  listen({
    PageDown: goOn,
    ArrowRight: goOn,
    " ": goOn,
    PageUp: goBack,
    ArrowLeft: goBack,
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    p: playOrPause,
    n: toggleNotes,
    t: switchTheme,
    f: toggleFullScreen,
    F: toggleFullScreen,
  });
  setInterval(advance, 1000 / data.fps);
}

// Anything that is not a number counts as 1.
function countedFromOne(text) {
  const number = Math.floor(text);
  return number ? number : 1;
}

// A place is a scene, and perhaps a click within it: 9 or 9.2.
function goToPlace(place) {
  const [scene, withinScene = 1] = place.split(".").map(countedFromOne);
  const first = Math.max(firstClickOf(scene), 0);
  const last = Math.max(data.clicks.findLastIndex((each) => each.scene === scene), 0);
  goTo(clamp(first + withinScene - 1, first, last));
}

open(begin, goToPlace);
