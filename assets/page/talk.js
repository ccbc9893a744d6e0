// A talk. Each frame is a list of shapes that Python laid out, the same ones that the window paints.
const at = { click: 0, frame: 0, playing: !stillness };
let film; // every distinct shape once, and for each theme and click the frames that list them

function draw() {
  if (!film) return;
  const click = data.clicks[at.click], frames = film[theme][at.click];
  const shapes = frames[at.playing ? at.frame : click.still].map((index) => film.shapes[index]);
  $("scene").replaceChildren(...shapes.map(([tag, attributes, text]) => make(`svg:${tag}`, attributes, text)));
  $("play").textContent = at.playing ? "❚❚" : "▶";
}

function goTo(index) {
  Object.assign(at, { click: clamp(index, 0, data.clicks.length - 1), frame: 0 });
  const { words, notes } = data.clicks[at.click];
  $("words").textContent = words;
  Object.assign($("notes"), { textContent: notes, hidden: !notes });
  $("place").textContent = `${at.click + 1} of ${data.clicks.length}`;
  draw();
}

// What led up to a click plays once, and what follows it loops.
function advance() {
  const { still } = data.clicks[at.click], count = film[theme][at.click].length;
  const next = at.frame + 1 < count ? at.frame + 1 : Math.min(still + 1, count - 1);
  if (at.playing && next !== at.frame) {
    at.frame = next;
    draw();
  }
}

const on = () => goTo(at.click + 1), back = () => goTo(at.click - 1);
$("on").onclick = $("scene").onclick = on;
$("back").onclick = back;
$("play").onclick = () => {
  at.playing = !at.playing;
  draw();
};
listen({
  PageDown: on, ArrowRight: on, " ": on, PageUp: back, ArrowLeft: back,
  Home: () => goTo(0), End: () => goTo(Infinity), p: $("play").onclick, t: switchTheme,
});
$("scene").setAttribute("viewBox", data.box);

unpack(data.film).then((unpacked) => {
  film = unpacked;
  goTo(at.click);
  setInterval(advance, 1000 / data.fps);
  document.body.dataset.ready = "";
});
