// A run's inspector, and an audit's. Every weight comes from Python: this only draws them.
const SPAN = 60; // steps in the picture of credit
const STRIP = 10; // pictures side by side in one file
// A long episode keeps its start and its end, so a row is a place among the steps that were kept.
const at = { milestone: 0, answer: 0, row: 0, estimator: "", gamma: 1, playing: false, pixels: false, first: 0 };

const milestone = () => data.milestones[at.milestone];
const episode = () => milestone().episodes[at.answer];
const choices = (of = episode()) => of.readings.filter((each) => each.estimator === at.estimator);
const asked = (of = episode()) => choices(of).find((each) => each.gamma === at.gamma) ?? choices(of)[0];
const own = (of) => of.readings.find((each) => each.caption?.startsWith("Weighed")) ?? of.readings[0];
const reading = (of = episode()) => (asked(of)?.weight ? asked(of) : own(of));
const signed = (x) => (x > 0 ? "+" : x < 0 ? "−" : "") + Math.abs(x).toFixed(3);
const tone = (x) => (x > 0 ? "up" : x < 0 ? "down" : "muted");
const toneOf = (text) => ({ "+": "up", "−": "down" })[text[0]] ?? "";
const cells = (tag, texts) => texts.map((text) => make(tag, {}, text));
const isUnfair = (row) => reading().verdicts?.[row][1] === false;

function picture(row) {
  const { pictures, art } = episode(), [width, height] = pictures.size;
  if (art?.length && !at.pixels) return Object.assign(make("svg:svg", { viewBox: "0 0 16 16" }), { innerHTML: art[row] });
  const strip = make("svg:image", { href: pictures.strips[Math.floor(row / STRIP)], width: width * STRIP, height });
  const frame = make("svg:svg", { viewBox: `${(row % STRIP) * width} 0 ${width} ${height}`, width, height }, strip);
  return make("svg:svg", { viewBox: `0 0 ${width} ${height}` }, frame);
}

// Places run from 0 to 1 across the picture. The shaded stretch is within the action's bounds.
function bell([mean, sampled, low, high, spread]) {
  const xs = [0, ...Array.from({ length: 41 }, (_, k) => mean + (spread * (k - 20)) / 5), 1].sort((a, b) => a - b);
  const points = xs.map((x) => `${100 * x},${38 - 34 * Math.exp(-0.5 * ((x - mean) / spread) ** 2)}`).join(" ");
  const thin = { fill: "none", "stroke-width": 2.5, "vector-effect": "non-scaling-stroke" };
  return make("svg:svg", { class: "bell", viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": true },
    make("svg:rect", { x: 100 * low, width: 100 * (high - low), height: 40, fill: "var(--background)" }),
    make("svg:polyline", { points, stroke: "var(--muted)", ...thin }),
    make("svg:line", { x1: 100 * sampled, x2: 100 * sampled, y2: 40, stroke: "var(--accent)", ...thin }));
}

function drawChoice() {
  const truth = episode().truths[reading().gamma], { bars, bells } = episode().choice[at.row];
  const curves = bells.map(([name, places, figures]) => make("tr", {}, ...cells("td", [name, bell(places), ...figures])));
  const rows = bars.map(([name, chance, words, chosen], index) => {
    const known = (truth ?? []).map((values) => signed(values[at.row][index]));
    const bar = make("td", { class: "bar" }, make("div", { style: `width: ${100 * chance}%` }));
    return make("tr", { class: chosen ? "accent" : "" }, make("td", {}, name), bar, ...cells("td", [words, ...known]));
  });
  const chance = reading().answer ? "before → after" : "chance";
  const headings = bells.length ? ["action", "", "sampled", "mean", "spread"] : [reading().answer ? "token" : "action", "", chance];
  $("choice").replaceChildren(make("tr", {}, ...cells("th", [...headings, ...(truth ? ["true Q", "advantage"] : [])])), ...rows, ...curves);
}

function drawAnswers() {
  const rows = milestone().episodes.map((each, answer) => {
    const { tokens, tints, figures, headings } = reading(each).answer;
    const spans = tokens.map((token, row) => {
      const tint = `color-mix(in srgb, var(--surface), var(--${tone(tints[row])}) ${50 * Math.abs(tints[row]) ** 0.6}%)`;
      const span = make("span", { style: `background: ${tint}`, class: answer === at.answer && row === at.row ? "here" : "" }, token);
      return Object.assign(span, { onclick: () => change({ answer, row, playing: false }) });
    });
    const numbers = figures.map((text, k) => make("td", { class: headings[k].endsWith("weight") ? toneOf(text) : "" }, text));
    return make("tr", {}, make("td", {}, make("div", {}, ...spans)), ...numbers);
  });
  const { prompt, headings } = reading().answer;
  $("answers").replaceChildren(make("tr", {}, make("th", {}, make("b", {}, prompt)), ...cells("th", headings)), ...rows);
  const here = $("answers").querySelector(".here");
  here.parentElement.scrollLeft = here.offsetLeft - 60;
}

function drawWorking() {
  const terms = reading().terms[at.row].map(([symbol, number, name, role]) =>
    make("div", { class: role }, make("span", {}, symbol), make("b", {}, number || symbol), make("small", {}, name)));
  $("formula").replaceChildren(...terms);
  $("sum").textContent = reading().sums[at.row];
  const reason = asked()?.obstacle ?? "This milestone was trained under another recipe";
  $("lesson").textContent = (asked()?.weight ? "" : `No what-if here. ${reason}. `) + reading().caption;
  $("estimator").value = at.estimator;
  Object.assign($("gamma"), { max: choices().length - 1, value: choices().indexOf(asked()), disabled: choices().length < 2 });
  $("gamma-label").textContent = `γ = ${(asked() ?? reading()).gamma}`;
}

// The stretch in sight moves only when the step leaves it, so that it holds still under a finger.
function rowsInSight() {
  const total = episode().steps.length, count = Math.min(SPAN, total);
  if (at.row < at.first || at.row >= at.first + count) at.first = at.row - 15;
  at.first = clamp(at.first, 0, total - count);
  return Array.from({ length: count }, (_, k) => at.first + k);
}

function drawFlow() {
  const { paid, paid_words, steps } = episode(), { weight, arcs, beside } = reading(), rows = rowsInSight();
  const width = $("flow").clientWidth, floor = arcs ? 92 : 20, gap = (width - 28) / rows.length;
  const x = (row) => 14 + (row - at.first + 0.5) * gap;
  const strips = [[data.findings ? "your weight" : "weight", weight], ...(beside ? [beside] : [])];
  const height = floor + 22 + 66 * strips.length;
  const shapes = [
    make("svg:line", { x1: 0, x2: width, y1: floor, y2: floor, stroke: "var(--line)" }),
    make("svg:line", { x1: x(at.row), x2: x(at.row), y1: floor, y2: height, stroke: "var(--accent)", "stroke-width": 2 }),
  ];
  const label = (text, left, y, more) => shapes.push(make("svg:text", { x: left, y, class: "muted", ...more }, text));
  const largest = Math.max(...rows.map((row) => Math.abs(paid[row])));
  for (const [step, factor] of arcs?.[at.row] ?? []) {
    const row = steps.indexOf(step), top = floor - 40 - Math.min(55, Math.abs(x(row) - x(at.row)) / 4);
    if (rows.includes(row) && factor > 0.004) shapes.push(make("svg:path", {
      d: `M${x(row)} ${floor} C${x(row)} ${top} ${x(at.row)} ${top} ${x(at.row)} ${floor}`,
      fill: "none", stroke: `var(--${tone(paid[row])})`, "stroke-width": 1 + (7 * factor * Math.abs(paid[row])) / largest,
    }));
  }
  if (arcs) label("Each reward pays the steps before it", 14, 12, { style: "text-anchor: start" });
  const rewarded = rows.filter((row) => paid[row]);
  const wide = 8 + 8 * Math.max(...rewarded.map((row) => paid_words[row].length));
  const roomy = rewarded.slice(1).every((row, k) => x(row) - x(rewarded[k]) >= wide);
  for (const row of rewarded) {
    const [across, down] = roomy ? [wide / 2, 12] : [3, 3], middle = clamp(x(row), across, width - across);
    shapes.push(make("svg:rect", { x: middle - across, y: floor - down, width: 2 * across, height: 2 * down, rx: down, class: tone(paid[row]) }));
    if (roomy) shapes.push(make("svg:text", { x: middle, y: floor + 4, fill: "var(--background)" }, paid_words[row]));
  }
  strips.forEach(([name, values], index) => {
    const scaled = data.findings ? [...weight, ...beside[1]] : rows.map((row) => values[row]); // an audit's share one scale
    const axis = floor + 60 + 66 * index, reach = 22 / (Math.max(...scaled.map(Math.abs)) || 1);
    label(name, 14, axis - 26, { style: "text-anchor: start" });
    for (const row of rows) {
      const tall = Math.max(1, Math.abs(values[row]) * reach), y = values[row] > 0 ? axis - tall : axis;
      shapes.push(make("svg:rect", { x: x(row) - gap / 2, y, width: Math.max(1, gap - 1), height: tall, class: tone(values[row]) }));
      if (!index && !data.findings && isUnfair(row)) label("✖", x(row), values[row] > 0 ? axis + 14 : axis - 4, { class: "unfair" });
    }
  });
  for (const row of rows.filter((row) => row && steps[row] > steps[row - 1] + 1 && !data.findings)) {
    shapes.push(make("svg:line", { x1: x(row - 0.5), x2: x(row - 0.5), y1: 20, y2: height, stroke: "var(--text)", "stroke-dasharray": 4 }));
    label(`${steps[row] - steps[row - 1] - 1} steps left out`, clamp(x(row), 60, width - 60), floor + 26);
  }
  $("flow").style.height = `${height}px`;
  $("flow").replaceChildren(...shapes);
  if (episode().pictures) drawFilm(rows, rewarded);
}

function drawFilm(rows, rewarded) {
  const part = Math.ceil(rows.length / 6);
  $("film").replaceChildren(...rows.filter((_, k) => k % part === 0).map((start) => {
    const isWithin = (row) => start <= row && row < start + part, row = [at.row, ...rewarded, start].find(isWithin);
    const thumbnail = make("div", { class: row === at.row ? "accent" : "muted" }, picture(row), `${episode().steps[row]}`);
    return Object.assign(thumbnail, { onclick: () => goTo(row) });
  }));
}

function draw() {
  const { steps, score, about = "", pictures, choice } = episode(), { facts, verdicts, answer, terms } = reading();
  Object.assign($("step"), { max: steps.length - 1, value: at.row });
  $("milestone").value = at.milestone;
  $("play").textContent = at.playing ? "❚❚" : "▶";
  $("where").textContent = `Step ${steps[at.row]} of ${steps.at(-1)}${score ? ` · score ${score[at.row]}` : ""}${about}`;
  $("about").textContent = milestone().about;
  $("verdict").textContent = verdicts?.[at.row][0] ?? "";
  $("unfair").disabled = !steps.some((_, row) => isUnfair(row));
  $("facts").replaceChildren(...facts[at.row].flatMap(([name, x]) =>
    [make("dt", {}, name), make("dd", { class: /(weight|reward|expected)$/.test(name) ? toneOf(x) : "" }, x)]));
  const shown = { screen: pictures, answers: answer, choosing: choice, working: terms, judging: verdicts, glossary: verdicts && terms };
  for (const [id, isShown] of Object.entries(shown)) $(id).hidden = !isShown;
  if (pictures) $("screen").replaceChildren(picture(at.row));
  if (answer) drawAnswers();
  if (choice) drawChoice();
  if (terms) drawWorking();
  if (data.curve) ["cx", "cy"].forEach((name, k) => $("marker").setAttribute(name, milestone().place[k]));
  drawFlow();
}

function change(news) {
  Object.assign(at, news);
  at.milestone = clamp(at.milestone, 0, data.milestones.length - 1);
  at.answer = clamp(at.answer, 0, milestone().episodes.length - 1);
  at.row = clamp(at.row, 0, episode().steps.length - 1);
  draw();
  if (!at.playing) remember([at.milestone, at.answer, at.row, encodeURIComponent(at.estimator ?? ""), at.gamma].join());
}
const goTo = (row) => change({ row, playing: false });
const choose = (index) => change({ milestone: index });
const setGamma = (index) => choices().length && change({ gamma: choices()[clamp(index, 0, choices().length - 1)].gamma });

// A tap, or a drag that goes sideways. A swipe up or down only scrolls.
function followFinger(element, rowAt, onTap) {
  element.onclick = (event) => onTap && goTo(rowAt(event));
  element.onpointerdown = (down) => {
    const from = at.row;
    element.onpointermove = (event) => {
      const across = event.clientX - down.clientX;
      if (!event.buttons || Math.abs(across) < Math.max(8, Math.abs(event.clientY - down.clientY))) return;
      element.setPointerCapture(event.pointerId);
      goTo(rowAt(event, from, across));
    };
  };
}

function showCurve() {
  $("curve").innerHTML = data.curve;
  const svg = $("curve").firstChild, places = data.milestones.map((each) => each.place);
  svg.append(...places.map(([cx, cy]) => make("svg:circle", { cx, cy, r: 6, fill: "var(--s0)" })));
  svg.append(make("svg:circle", { id: "marker", r: 12, class: "accent" }));
  svg.onclick = (event) => {
    const tapped = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const gaps = places.map(([x, y]) => Math.hypot(x - tapped.x, y - tapped.y));
    choose(gaps.indexOf(Math.min(...gaps)));
  };
}

function begin() {
  Object.assign(at, { milestone: data.first ?? 0, estimator: data.recipe, gamma: data.gamma });
  at.playing = !stillness && !data.findings && !reading().answer;
  const names = [...new Set(data.milestones.flatMap((each) => each.episodes[0].readings.map((one) => one.estimator)))];
  const playOrPause = () => change({ playing: !at.playing });
  const nextUnfair = () => {
    const rows = [...episode().steps.keys()].filter(isUnfair);
    goTo(rows.find((row) => row > at.row) ?? rows[0] ?? at.row);
  };
  $("title").textContent = document.title;
  $("note").textContent = data.note ?? "";
  $("estimator").append(...names.map((name) => make("option", {}, name)));
  $("milestone").max = data.milestones.length - 1;
  $("milestones").hidden = data.milestones.length < 2;
  if (data.curve) showCurve();
  if (data.findings) {
    $("findings").append(...cells("p", data.findings));
    $("findings").hidden = false;
    $("keys").hidden = true;
    $("first-name").textContent = "episode";
    $("last-name").textContent = "";
    $("unfair").textContent = "Next that differs";
  }
  $("play").onclick = playOrPause;
  $("unfair").onclick = nextUnfair;
  $("back").onclick = () => goTo(at.row - 1);
  $("on").onclick = () => goTo(at.row + 1);
  $("step").oninput = (event) => goTo(+event.target.value);
  $("milestone").oninput = (event) => choose(+event.target.value);
  $("gamma").oninput = (event) => setGamma(+event.target.value);
  $("estimator").onchange = (event) => change({ estimator: event.target.value });
  followFinger($("screen"), (_, from, across) => from + Math.round(across / 12), false);
  followFinger($("flow"), (event) => {
    const { left, width } = $("flow").getBoundingClientRect(), count = rowsInSight().length;
    return at.first + clamp(Math.floor(((event.clientX - left - 14) / (width - 28)) * count), 0, count - 1);
  }, true);
  listen({
    " ": playOrPause,
    ArrowLeft: $("back").onclick,
    ArrowRight: $("on").onclick,
    ...(reading().answer && { ArrowUp: () => change({ answer: at.answer - 1 }), ArrowDown: () => change({ answer: at.answer + 1 }) }),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    "[": () => choose(at.milestone - 1),
    "]": () => choose(at.milestone + 1),
    ",": () => setGamma(+$("gamma").value - 1),
    ".": () => setGamma(+$("gamma").value + 1),
    e: () => change({ estimator: names[(names.indexOf(at.estimator) + 1) % names.length] }),
    j: nextUnfair,
    v: () => change({ pixels: !at.pixels }),
    t: switchTheme,
  });
  addEventListener("resize", draw);
  setInterval(() => at.playing && change({ row: (at.row + 1) % episode().steps.length }), 2000 / (data.fps ?? 8));
}

open(begin, (here) => {
  const [milestone, answer, row, name, gamma] = here.split(","), whole = (text) => Math.floor(text) || 0;
  const estimator = [...$("estimator").options].map((each) => each.value).find((each) => encodeURIComponent(each) === name);
  const asked = { milestone: whole(milestone), answer: whole(answer), row: whole(row), playing: false };
  change(row === undefined ? {} : { ...asked, estimator: estimator ?? data.recipe, gamma: +gamma });
});
