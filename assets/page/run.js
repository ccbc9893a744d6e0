// A run's inspector. Every weight comes from Python: this only draws them.
const SPAN = 60; // steps in the picture of credit
const at = { milestone: data.first, step: 0, estimator: data.recipe, gamma: data.gamma, playing: !stillness };
const sheets = data.frames.map((frames) => Object.assign(new Image(), { src: frames, onload: () => draw() }));

const episode = () => data.milestones[at.milestone];
const choices = () => episode().readings.filter((each) => each.estimator === at.estimator);
const reading = () => choices().find((each) => each.gamma === at.gamma) ?? choices()[0];
const signed = (x, digits = 3) => (x > 0 ? "+" : x < 0 ? "−" : "") + Math.abs(x).toFixed(digits);
const brief = (x) => signed(x, Number.isInteger(x) ? 0 : 2);
const tone = (x) => (x > 0 ? "up" : x < 0 ? "down" : "muted");
const ink = (x) => `var(--${tone(x)})`;

function show(canvas, step) {
  const [width, height] = data.size, across = data.across;
  Object.assign(canvas, { width, height });
  const from = [(step % across) * width, Math.floor(step / across) * height, width, height];
  canvas.getContext("2d").drawImage(sheets[at.milestone], ...from, 0, 0, width, height);
  return canvas;
}

// Places run from 0 to 1 across the picture. The shaded stretch is within the action's bounds.
function bell([mean, sampled, low, high, spread]) {
  const xs = [0, ...Array.from({ length: 41 }, (_, k) => mean + (spread * (k - 20)) / 5), 1].sort((a, b) => a - b);
  const points = xs.map((x) => `${100 * x},${38 - 34 * Math.exp(-0.5 * ((x - mean) / spread) ** 2)}`).join(" ");
  const thin = { fill: "none", "stroke-width": 2.5, "vector-effect": "non-scaling-stroke" };
  return make("svg:svg", { class: "bell", viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": true },
    make("svg:rect", { x: 100 * low, width: 100 * (high - low), height: 40, fill: "var(--background)" }),
    make("svg:polyline", { points, stroke: "var(--up)", ...thin }),
    make("svg:line", { x1: 100 * sampled, x2: 100 * sampled, y2: 40, stroke: "var(--accent)", ...thin }));
}

function drawChoice() {
  const { choice, actions } = episode(), truth = episode().truths[reading().gamma];
  const cells = (tag, texts) => texts.map((text) => make(tag, {}, text));
  const { bars, bells } = choice[at.step];
  const curves = bells.map(({ name, places, figures }) => make("tr", {}, ...cells("td", [name, bell(places), ...figures])));
  const rows = bars.map(([name, numbers], index) => {
    const known = truth ? [truth.q[at.step][index], truth.advantage[at.step][index]].map((x) => signed(x)) : [];
    const bar = make("td", { class: "bar" }, make("div", { style: `width: ${100 * numbers}%` }));
    const chance = numbers === null ? "illegal" : `${(100 * numbers).toFixed(1)}%`;
    const row = make("tr", { class: index === actions[at.step] ? "accent" : "" });
    row.append(...cells("td", [name]), bar, ...cells("td", [chance, ...known]));
    return row;
  });
  const headings = bells.length ? ["", "", "sampled", "mean", "spread"] : ["", "", "chance"];
  $("choice").replaceChildren(make("tr", {}, ...cells("th", [...headings, ...(truth ? ["true Q", "advantage"] : [])])), ...rows, ...curves);
  $("verdict").textContent = reading().verdicts ? data.verdicts[reading().verdicts[at.step]] : "";
}

function drawFacts() {
  $("facts").replaceChildren(...reading().facts[at.step].flatMap(([name, x]) => [make("dt", {}, name), make("dd", {}, x)]));
}

function drawFormula() {
  const terms = reading().terms[at.step].map(([symbol, number, name, role]) =>
    make("div", { class: role }, make("span", {}, symbol), make("b", {}, number || symbol), make("small", {}, name)));
  $("formula").replaceChildren(...terms);
  $("sum").textContent = reading().sums[at.step];
}

function drawFlow() {
  const { paid, paid_words, actions } = episode(), { weight, arcs } = reading(), truth = episode().truths[reading().gamma];
  const width = $("flow").clientWidth, floor = 96, count = Math.min(SPAN, weight.length);
  const first = clamp(Math.floor((at.step - 12) / 30) * 30, 0, weight.length - count);
  const steps = Array.from({ length: count }, (_, k) => first + k), gap = (width - 28) / count;
  const x = (step) => 14 + (step - first + 0.5) * gap;
  const strips = { weight, ...(truth && { "true advantage": actions.map((a, t) => truth.advantage[t][a]) }) };
  const height = floor + 24 + 70 * Object.keys(strips).length;
  const shapes = [
    make("svg:line", { x1: 0, x2: width, y1: floor, y2: floor, stroke: "var(--line)" }),
    make("svg:line", { x1: x(at.step), x2: x(at.step), y1: floor, y2: height, stroke: "var(--accent)", "stroke-width": 2 }),
  ];
  const largest = Math.max(...steps.map((step) => Math.abs(paid[step])));
  for (const [step, factor] of arcs[at.step].filter(([t, f]) => steps.includes(t) && f > 0.004)) {
    const reward = paid[step], top = floor - 50 - Math.min(70, Math.abs(x(step) - x(at.step)) / 4);
    shapes.push(make("svg:path", {
      d: `M${x(step)} ${floor} C${x(step)} ${top} ${x(at.step)} ${top} ${x(at.step)} ${floor}`,
      fill: "none", stroke: ink(reward), "stroke-width": 1 + (7 * factor * Math.abs(reward)) / largest,
    }));
  }
  const rewarded = steps.filter((step) => paid[step]);
  const wide = 8 + 9 * Math.max(...rewarded.map((step) => paid_words[step].length));
  const roomy = rewarded.slice(1).every((step, k) => x(step) - x(rewarded[k]) >= wide);
  for (const step of rewarded) {
    const [across, down] = roomy ? [wide / 2, 13] : [3, 3], middle = clamp(x(step), across, width - across);
    shapes.push(make("svg:rect", { x: middle - across, y: floor - down, width: 2 * across, height: 2 * down, rx: down, class: tone(paid[step]) }));
    if (roomy) shapes.push(make("svg:text", { x: middle, y: floor + 4, fill: "var(--background)" }, paid_words[step]));
  }
  Object.entries(strips).forEach(([name, values], row) => {
    const axis = floor + 66 + 70 * row, reach = 24 / (Math.max(...steps.map((step) => Math.abs(values[step]))) || 1);
    shapes.push(make("svg:text", { x: 14, y: axis - 28, class: "muted", style: "text-anchor: start" }, name));
    for (const step of steps) {
      const tall = Math.max(1, Math.abs(values[step]) * reach), y = values[step] > 0 ? axis - tall : axis;
      shapes.push(make("svg:rect", { x: x(step) - gap / 2, y, width: Math.max(1, gap - 1), height: tall, class: tone(values[step]) }));
    }
  });
  $("flow").style.height = `${height}px`;
  $("flow").replaceChildren(...shapes);
  $("flow").onpointerdown = $("flow").onpointermove = (event) => {
    const place = (event.clientX - $("flow").getBoundingClientRect().left - 14) / gap;
    if (event.buttons) goTo(first + clamp(Math.floor(place), 0, count - 1));
  };
  const part = Math.ceil(count / 6);
  $("film").replaceChildren(...steps.filter((_, k) => k % part === 0).map((start) => {
    const here = start <= at.step && at.step < start + part;
    const step = here ? at.step : rewarded.find((t) => start <= t && t < start + part) ?? start;
    return make("div", { class: here ? "accent" : "muted" }, show(make("canvas"), step), `step ${step}`);
  }));
}

function drawCurve() {
  if (!data.curve) return ($("curve").parentElement.hidden = true);
  const width = $("curve").clientWidth, { right, low, high, points, levels, end } = data.curve;
  const x = (steps) => 12 + ((width - 24) * steps) / right, y = (value) => 150 - (130 * (value - low)) / (high - low);
  const label = (text, left, top, anchor) => make("svg:text", { x: left, y: top, class: "muted", style: `text-anchor: ${anchor}` }, text);
  $("curve").style.height = "176px";
  $("curve").replaceChildren(
    ...levels.flatMap(([value, name]) => [
      make("svg:line", { x1: 0, x2: width, y1: y(value), y2: y(value), stroke: "var(--line)" }),
      label(`${name} ${brief(value)}`, name === "goal" ? 12 : width - 12, y(value) - 5, name === "goal" ? "start" : "end"),
    ]),
    make("svg:polyline", { points: points.map(([s, v]) => `${x(s)},${y(v)}`).join(" "), fill: "none", stroke: "var(--up)", "stroke-width": 2.5 }),
    ...data.milestones.map(({ steps, height }, index) =>
      make("svg:circle", { cx: x(steps), cy: y(height), r: index === at.milestone ? 8 : 4, class: index === at.milestone ? "accent" : "up" })),
    label("0", 12, 172, "start"), label(end, width - 12, 172, "end"),
  );
  $("curve").onclick = (event) => {
    const gaps = data.milestones.map(({ steps }) => Math.abs(x(steps) + $("curve").getBoundingClientRect().left - event.clientX));
    choose(gaps.indexOf(Math.min(...gaps)));
  };
}

function draw() {
  if (!data.milestones) return;
  const names = [...new Set(episode().readings.map((each) => each.estimator))];
  if (!names.includes(at.estimator)) at.estimator = data.recipe;
  if ($("estimator").length !== names.length) $("estimator").replaceChildren(...names.map((name) => make("option", {}, name)));
  $("estimator").value = at.estimator;
  Object.assign($("step"), { max: episode().paid.length - 1, value: at.step });
  Object.assign($("milestone"), { max: data.milestones.length - 1, value: at.milestone });
  Object.assign($("gamma"), { max: choices().length - 1, value: choices().indexOf(reading()), disabled: choices().length < 2 });
  $("gamma-label").textContent = `γ = ${reading().gamma}`;
  $("play").textContent = at.playing ? "❚❚" : "▶";
  $("where").textContent = `Step ${at.step} · score ${episode().score[at.step]} · ${episode().about}`;
  $("no-picture").textContent = data.no_picture;
  $("lesson").textContent = reading().caption;
  show($("screen"), at.step);
  for (const part of [drawChoice, drawFacts, drawFormula, drawFlow, drawCurve]) part();
}

function change(news) {
  Object.assign(at, news);
  at.step = clamp(at.step, 0, episode().paid.length - 1);
  draw();
}
const goTo = (step) => change({ step, playing: false });
const choose = (index) => change({ milestone: clamp(index, 0, data.milestones.length - 1) });
const setGamma = (index) => change({ gamma: choices()[clamp(index, 0, choices().length - 1)].gamma });
const playOrPause = () => change({ playing: !at.playing });

$("title").textContent = data.title;
$("play").onclick = playOrPause;
$("back").onclick = () => goTo(at.step - 1);
$("on").onclick = () => goTo(at.step + 1);
$("step").oninput = (event) => goTo(+event.target.value);
$("milestone").oninput = (event) => choose(+event.target.value);
$("gamma").oninput = (event) => setGamma(+event.target.value);
$("estimator").onchange = (event) => change({ estimator: event.target.value });
$("screen").onpointerdown = (down) => {
  const from = at.step;
  $("screen").onpointermove = (event) => event.buttons && goTo(from + Math.round((event.clientX - down.clientX) / 12));
};
listen({
  " ": playOrPause,
  ArrowLeft: $("back").onclick,
  ArrowRight: $("on").onclick,
  Home: () => goTo(0),
  End: () => goTo(Infinity),
  "[": () => choose(at.milestone - 1),
  "]": () => choose(at.milestone + 1),
  ",": () => setGamma(+$("gamma").value - 1),
  ".": () => setGamma(+$("gamma").value + 1),
  e: () => change({ estimator: $("estimator")[($("estimator").selectedIndex + 1) % $("estimator").length].value }),
  t: switchTheme,
});
addEventListener("resize", draw);
unpack(data.packed).then((milestones) => {
  data.milestones = milestones;
  setInterval(() => at.playing && change({ step: (at.step + 1) % episode().paid.length }), 2000 / data.fps);
  draw();
  document.body.dataset.ready = "";
});
