// Draws the profile. Names and source reach the page only as text nodes.
"use strict";

const { report, timelines, sources } = JSON.parse(document.getElementById("data").textContent);

const COLOURS = { S: "#8a93a3", V: "#2e9e6b", M: "#8e5bd0", Matmul: "#8e5bd0", MTE1: "#2aa5b8", MTE2: "#3b7de0", MTE3: "#e58a2b", FIX: "#d4577b" };
const PIPES = ["S", "MTE2", "MTE1", "Matmul", "M", "FIX", "V", "MTE3"];
const colourOf = (pipe) => COLOURS[pipe.replace("cube ", "")];
const inPipeOrder = (pipes) => [...pipes].sort((a, b) => PIPES.indexOf(a.replace("cube ", "")) - PIPES.indexOf(b.replace("cube ", "")));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== null) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
const faint = (text) => html("p", { class: "faint" }, text);
const card = (id, title, ...children) => html("section", { id }, html("h2", {}, title), children);
const rowOf = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
const table = (head, rows) => html("table", {}, rowOf("th", head), rows.map((row) => rowOf("td", row)));

const count = (number) => number.toLocaleString("en-US");
const rounded = (number, digits = 3) => number.toLocaleString("en-US", { maximumSignificantDigits: digits });
const percent = (share) => `${Math.round(100 * share)}%`;
const time = (us) => `${rounded(us, 4)} µs`;
function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${rounded(bytes / 1024 ** power, 4)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}
const range = (least, most, text) => (least === most ? text(least) : `${text(least)} to ${text(most)}`);
const placeOf = ({ file, line }) => file.split("/").pop() + (line > 0 ? `:${line}` : "");
const files = [...new Set(report.kernels.flatMap((kernel) => placesOf(kernel).map((place) => place.file)))];
const anchorOf = ({ file, line }) => `line-${files.indexOf(file)}-${line}`;
const boundOf = (estimate) => (estimate.limit === "pipe" ? estimate.bounding_pipe : estimate.limit);

function placesOf(kernel) {
  return [...kernel.lines, ...kernel.advice.flatMap((advice) => advice.lines)];
}

function copySizes({ copies, smallest_copy: smallest, largest_copy: largest }) {
  return copies === 0 ? "" : range(smallest, largest, size);
}

function showKernels(chosen) {
  const rows = report.kernels.map(({ name, chip, launches, estimate, advice, longest_launch: launch }, index) => [
    html("button", { onclick: () => show(index) }, name),
    chip,
    count(launches),
    count(launch.blocks),
    ...(estimate ? [time(estimate.us), boundOf(estimate), percent(estimate.roofline.reached), count(advice.length)] : ["none", "", "", ""]),
  ]);
  const list = table(["Kernel", "Chip", "Launches", "Blocks", "Estimate per launch", "Bound by", "Of the roofline", "Advice"], rows);
  list.rows[chosen + 1].className = "chosen";
  document.getElementById("kernels").replaceChildren(list);
}

function adviceCard({ advice, estimate }) {
  const items = advice.map((each) =>
    html("div", { class: "advice" },
      html("b", {}, `about ${percent(each.estimated_gain)}`),
      html("div", {}, html("b", {}, each.kind), each.lines.map((line) => html("a", { href: `#${anchorOf(line)}` }, placeOf(line))), html("div", {}, each.text))));
  return card("advice", "Advice, with what it would take off the estimate", items.length > 0 ? items : faint("The model has none for this kernel."),
    estimate.guessed >= 0.01 ? faint(`${percent(estimate.guessed)} of this kernel's work has no published cost, and is guessed.`) : null);
}

function ticksBetween(from, to) {
  const power = 10 ** Math.floor(Math.log10((to - from) / 5));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => (to - from) / each <= 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

function timelineCard({ megahertz, lines, tracks }) {
  const [WIDTH, LEFT, ROW, FIRST_SHOWN] = [1200, 170, 20, 64];
  const lanes = tracks.flatMap(({ core, spans }) => {
    const timed = spans.map(([line, begin, end]) => ({ line: lines[line], begin: begin / megahertz, end: end / megahertz }));
    return inPipeOrder(new Set(timed.map((span) => span.line.pipe))).map((pipe) => ({ core, pipe, spans: timed.filter((span) => span.line.pipe === pipe) }));
  });
  if (lanes.length === 0) return null;
  const all = lanes.flatMap((lane) => lane.spans);
  const whole = [all.reduce((least, span) => Math.min(least, span.begin), Infinity), all.reduce((most, span) => Math.max(most, span.end), 0)];
  whole[1] = Math.max(whole[1], whole[0] + 0.01);
  let [from, to] = [whole[0], tracks[0].spans.length > FIRST_SHOWN ? Math.max(...tracks[0].spans.slice(0, FIRST_SHOWN).map((span) => span[2])) / megahertz : whole[1]];
  const height = lanes.length * ROW + 24;
  const picture = svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "The estimated timeline of each pipe" });
  const pointed = html("p", { id: "pointed", class: "faint" }, "Drag to move, and click an instruction for its line.");
  let dragged = 0;

  function boxesOf({ pipe, spans }, y, x) {
    let drawn = -Infinity;
    return spans.map((span) => {
      // Of the spans within one pixel, one is enough.
      if (span.end < from || span.begin > to || x(span.end) < drawn + 1) return null;
      const left = Math.max(x(span.begin), LEFT);
      drawn = x(span.end);
      return svg("rect", {
        x: left, y: y + 2, width: Math.max(Math.min(drawn, WIDTH) - left - 0.7, 1), height: ROW - 4, fill: colourOf(pipe),
        onpointerenter: () => pointed.replaceChildren(`${span.line.instruction} at ${placeOf(span.line)}: an estimated ${time(span.end - span.begin)}, from ${time(span.begin)}`),
        onclick: () => dragged < 4 && location.assign(`#${anchorOf(span.line)}`),
      });
    });
  }

  function look(start, length) {
    length = Math.min(Math.max(length, 0.01), whole[1] - whole[0]);
    from = Math.min(Math.max(start, whole[0]), whole[1] - length);
    to = from + length;
    const x = (us) => LEFT + ((us - from) / length) * (WIDTH - LEFT);
    const ticks = ticksBetween(from, to).filter((tick) => x(tick) < WIDTH - 30);
    picture.replaceChildren(svg("g", {},
      ticks.map((tick) => [svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: 0, y2: height - 20 }), label(x(tick), height - 6, "middle", `${rounded(tick, 8)} µs`)]),
      lanes.map((lane, index) => [
        lanes[index - 1]?.core === lane.core ? null : [svg("line", { class: "grid", x1: 0, x2: WIDTH, y1: index * ROW, y2: index * ROW }), label(0, index * ROW + 14, "start", lane.core)],
        label(LEFT - 8, index * ROW + 14, "end", lane.pipe),
        boxesOf(lane, index * ROW, x),
      ])));
  }

  const zoom = (factor) => () => look(from === whole[0] ? from : (from + to - factor * (to - from)) / 2, factor * (to - from));
  picture.addEventListener("pointerdown", () => (dragged = 0));
  picture.addEventListener("pointermove", ({ buttons, movementX }) => {
    if (buttons === 0 || (dragged += Math.abs(movementX)) < 4) return;
    look(from - (movementX / picture.clientWidth) * (WIDTH / (WIDTH - LEFT)) * (to - from), to - from);
  });
  look(from, to - from);
  return html("section", { id: "timeline" },
    html("div", { class: "controls" }, html("h2", {}, "Estimated timeline of the longest launch"),
      html("button", { onclick: zoom(0.5) }, "Zoom in"), html("button", { onclick: zoom(2) }, "Zoom out"), html("button", { onclick: zoom(1e9) }, "Show all")),
    pointed, picture,
    faint(`This shows the first block, and the slowest core if that is another${tracks.some((track) => track.is_cut) ? `, up to ${count(Math.max(...tracks.map((track) => track.spans.length)))} instructions each` : ""}.`));
}

function rooflineCard({ us, roofline: { operations, memory_bytes: bytes, memory_us: memoryTime, compute_us: computeTime, reached } }) {
  const title = "Roofline of the estimate";
  if (operations === 0 || memoryTime === 0 || computeTime === 0)
    return card("roofline", title, faint(`The kernel computes or moves too little for a chart. It reaches ${percent(reached)} of the roofline.`));
  // Powers of ten: of operations per byte, and of billions per second.
  const [intensity, speed, peak, bandwidth] = [operations / bytes, operations / us / 1e3, operations / computeTime / 1e3, bytes / memoryTime / 1e3].map(Math.log10);
  const ridge = peak - bandwidth;
  const [left, right] = [Math.floor(Math.min(intensity, ridge) - 0.5), Math.ceil(Math.max(intensity, ridge) + 0.5)];
  const [low, high] = [Math.floor(Math.min(speed - 0.3, left + bandwidth)), Math.ceil(peak + 0.1)];
  const x = (power) => 50 + ((power - left) / (right - left)) * 300;
  const y = (power) => 170 - ((power - low) / (high - low)) * 150;
  const powers = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const short = (power) => (10 ** power).toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 1 });
  return card("roofline", title,
    svg("svg", { viewBox: "0 0 370 205", role: "img", "aria-label": title },
      powers(left, right).map((power) => [svg("line", { class: "grid", x1: x(power), x2: x(power), y1: y(low), y2: y(high) }), label(x(power), 185, "middle", short(power))]),
      powers(low, high).map((power) => [svg("line", { class: "grid", x1: x(left), x2: x(right), y1: y(power), y2: y(power) }), label(44, y(power) + 4, "end", short(power))]),
      label(200, 201, "middle", "operations per byte of memory"), label(0, 10, "start", "billion operations per second"),
      svg("polyline", { class: "roof", points: `${x(left)},${y(left + bandwidth)} ${x(ridge)},${y(peak)} ${x(right)},${y(peak)}` }),
      svg("line", { class: "gap", x1: x(intensity), x2: x(intensity), y1: y(speed), y2: y(Math.min(peak, intensity + bandwidth)) }),
      svg("circle", { class: "mark", cx: x(intensity), cy: y(speed), r: 5 }),
      label(x(intensity) + 9, y(speed) + 12, "start", `${percent(reached)} of the roof`)));
}

function busyCard({ busy, launch_us: launch }) {
  const pipes = inPipeOrder(Object.keys(busy));
  return card("busy", "Estimated busy share of each pipe",
    svg("svg", { viewBox: `0 0 370 ${pipes.length * 26 + 1}` }, pipes.map((pipe, index) => [
      label(72, index * 26 + 17, "end", pipe),
      svg("rect", { x: 80, y: index * 26 + 4, width: 250, height: 18, fill: "var(--page)" }),
      svg("rect", { x: 80, y: index * 26 + 4, width: 250 * Math.min(busy[pipe], 1), height: 18, fill: colourOf(pipe) }),
      label(368, index * 26 + 17, "end", percent(busy[pipe])),
    ])),
    faint(`Each is on the core where it is busiest. The launch itself takes an estimated ${time(launch)}.`));
}

function coresCard({ cores, estimated_us: total, vector_cores: vectors, cube_cores: cubes }) {
  const most = total ?? Math.max(1, ...cores.map((core) => core.instructions));
  const step = Math.min(150 / cores.length, 18);
  const bars = cores.map((core, index) => {
    const [begin, end] = total === null ? [0, core.instructions] : [core.estimated_begin_us, core.estimated_end_us];
    return svg("rect", { x: (370 * begin) / most, y: index * step, width: (370 * (end - begin)) / most, height: 0.8 * step, fill: COLOURS[core.name.startsWith("cube") ? "M" : "V"] },
      svg("title", {}, `${core.name}: ${count(core.instructions)} instructions, ${size(core.bytes)} copied`));
  });
  const summary = (kind, balance) => balance && faint(`${kind}: ${count(balance.cores)}, of which ${count(balance.idle_cores)} idle, with ${range(balance.fewest_instructions, balance.most_instructions, count)} instructions each.`);
  return card("cores", total === null ? "Instructions of each core" : "Estimated run of each core",
    svg("svg", { viewBox: `0 0 370 ${cores.length * step + 16}` }, bars, label(0, cores.length * step + 13, "start", "0"), label(370, cores.length * step + 13, "end", total === null ? count(most) : time(total))),
    summary("Vector cores", vectors), summary("Cube cores", cubes));
}

const orBlank = (number) => (number ? count(number) : "");
const lanesOf = (counts) => (counts.lanes_offered > 0 ? percent(counts.lanes_used / counts.lanes_offered) : "");

function countsCard({ pipes, peak_bytes: peaks }) {
  const rows = inPipeOrder(Object.keys(pipes)).map((pipe) => {
    const counts = pipes[pipe];
    return [pipe, count(counts.instructions), size(counts.bytes), copySizes(counts), orBlank(counts.small_copies), orBlank(counts.misaligned_copies), lanesOf(counts), orBlank(counts.bank_conflicts), orBlank(counts.scalar_accesses)];
  });
  const used = Object.entries(peaks).filter(([, bytes]) => bytes > 0).map(([memory, bytes]) => `${memory} ${size(bytes)}`);
  return card("counts", "Counts, over all launches",
    table(["Pipe", "Instructions", "Bytes", "Copy size", "Copies under 16 KiB", "Misaligned copies", "Lanes used", "Bank conflicts", "Scalar accesses"], rows),
    faint(`Peak use of local memory: ${used.join(", ") || "none"}.`));
}

function sourceRows(kernel, file, cycles) {
  const [CONTEXT, COLUMNS] = [4, 8];
  const text = sources[file] ?? {};
  const numbers = new Set();
  for (const { line } of placesOf(kernel).filter((place) => place.file === file)) {
    for (let near = line - CONTEXT; near <= line + CONTEXT; ++near) if (near === line || near in text) numbers.add(near);
  }
  return [...numbers].sort((a, b) => a - b).map((line, index) => {
    const isHere = (place) => place.file === file && place.line === line;
    const entries = kernel.lines.filter(isHere);
    const rows = (entries.length > 0 ? entries : [null]).map((entry, place) => {
      const share = entry?.estimated_cycles ? entry.estimated_cycles / cycles : 0;
      const cells = entry ? [entry.pipe ?? "", count(entry.counts.instructions), entry.counts.bytes > 0 ? size(entry.counts.bytes) : "", copySizes(entry.counts) || lanesOf(entry.counts), orBlank(entry.counts.misaligned_copies || entry.counts.bank_conflicts)] : Array(5).fill("");
      return html("tr", place > 0 ? {} : { id: anchorOf({ file, line }), class: index > 0 && !numbers.has(line - 1) ? "apart" : "" },
        html("td", { class: "number" }, place === 0 && line > 0 ? line : ""),
        html("td", { class: "text" }, (place === 0 ? text[line]?.trimEnd() : null) ?? (entry ? `(${entry.instruction})` : "")),
        html("td", { style: `background: linear-gradient(to right, var(--heat) ${100 * share}%, transparent 0)` }, share > 0 ? percent(share) : ""),
        cells.map((cell) => html("td", {}, cell)));
    });
    const hints = kernel.advice.filter((advice) => advice.lines.some(isHere));
    return [rows, hints.map((advice) => html("tr", {}, html("td", {}), html("td", { class: "text hint", colspan: COLUMNS - 1 }, `${advice.kind}: ${advice.text}`)))];
  });
}

function sourceCard(kernel) {
  const cycles = kernel.lines.reduce((sum, line) => sum + line.estimated_cycles, 0);
  const head = ["", "", "Estimated work", "Pipe", "Instructions", "Bytes", "Size or lanes", "Misaligned or conflicts"];
  return card("source", "Source", [...new Set(placesOf(kernel).map((place) => place.file))].map((file) => [
    html("h3", {}, file),
    html("table", { class: "source" }, rowOf("th", head), sourceRows(kernel, file, cycles)),
  ]));
}

function show(index) {
  const kernel = report.kernels[index];
  const estimate = kernel.estimate;
  showKernels(index);
  document.getElementById("kernel").replaceChildren(html("div", {},
    estimate ? [adviceCard(kernel), timelineCard(timelines[index])] : html("section", {}, `No costs are published for ${kernel.chip}, so there are counts but no estimate.`),
    html("div", { class: "row" }, estimate && [busyCard(estimate), rooflineCard(estimate)], coresCard(kernel.longest_launch)),
    sourceCard(kernel), countsCard(kernel)));
}

document.getElementById("note").append(report.note);
if (report.kernels.length > 0) show(0);
else document.getElementById("kernels").append("No Ascend C kernel ran to its end. Built-in operators are not profiled.");
