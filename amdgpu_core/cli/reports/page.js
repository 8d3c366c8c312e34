"use strict";
// Only the visible rows of the listing exist, so the size of a kernel does not affect scrolling.
const ROW_HEIGHT = 18;
const MAX_EXTENT = 8e6; // Browsers limit an element's height.
const COLORS = ["#2f7de1", "#d9730d", "#1f9d63", "#a35bd6"];
const report = JSON.parse(document.getElementById("data").textContent);
const view = Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => [element.id, element]));
let kernel, selectedIndex, depths, blockStarts, findingsByIndex;

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function createLink(index, ...children) {
  const button = createElement("button", "", ...children);
  if (index !== null) button.onclick = () => selectInstruction(index, true);
  return button;
}

function setChildren(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

const formatOffset = (offset) => `${offset < 0 ? "-" : "+"}0x${Math.abs(offset).toString(16)}`;
const formatPosition = (index) => (kernel.lines[index] ? `line ${kernel.lines[index]}` : formatOffset(kernel.offsets[index]));
const getText = (index) => report.strings[kernel.texts[index]];

function createRow(className, offset, line, counts, depth, text) {
  const positions = kernel.lines[0] ? [offset, line] : [offset];
  return createElement(
    "div",
    `row ${className}`,
    ...positions.map((position) => createElement("span", "position", position)),
    ...counts.map((count) => createElement("span", "", count)),
    createElement("span", "depth", depth),
    createElement("span", "text", text),
  );
}

// The rows that one pixel of scrolling passes.
function getScrollScale() {
  const height = view.listing.clientHeight, total = kernel.offsets.length * ROW_HEIGHT;
  return (total > MAX_EXTENT ? (total - height) / (MAX_EXTENT - height) : 1) / ROW_HEIGHT;
}

function renderRows() {
  const position = view.listing.scrollTop * getScrollScale(), first = Math.floor(position), rows = [];
  const end = Math.min(first + Math.ceil(view.listing.clientHeight / ROW_HEIGHT) + 1, kernel.offsets.length);
  for (let index = first; index < end; index++) {
    const severities = (findingsByIndex.get(index) ?? []).map((finding) => finding.severity);
    const severity = severities.includes("error") ? "error" : (severities[0] ?? "");
    const classes = [severity, blockStarts.has(index) ? "leader" : "", index === selectedIndex ? "selected" : ""];
    const counts = kernel.files.map((file) => file.counts[index]);
    const text = getText(index) + (severity && `  ; ${severity}`);
    const row = createRow(classes.join(" "), formatOffset(kernel.offsets[index]), kernel.lines[index], counts, "│".repeat(depths[index]), text);
    row.dataset.index = index;
    rows.push(row);
  }
  view.rows.style.top = `${view.listing.scrollTop - (position - first) * ROW_HEIGHT}px`;
  setChildren(view.rows, rows);
}

// Each pixel column shows the maximum of its instructions, so no peak is lost.
function renderPlot() {
  const width = view.plot.clientWidth, height = view.plot.clientHeight, count = kernel.offsets.length;
  view.plot.width = width * devicePixelRatio;
  view.plot.height = height * devicePixelRatio;
  const context = view.plot.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const limit = Math.max(1, ...kernel.files.map((file) => file.peak));
  const getY = (value) => height - 8 - (value / limit) * (height - 24);
  const getMaximum = (values, x) => {
    const first = Math.floor((x * count) / width);
    return values.slice(first, Math.max(first + 1, Math.floor(((x + 1) * count) / width))).reduce((a, b) => Math.max(a, b), 0);
  };
  for (let x = 0; x < width; x++) {
    context.fillStyle = `rgb(59 130 246 / ${Math.min(getMaximum(depths, x), 4) * 0.09})`;
    context.fillRect(x, 0, 1, height);
  }
  context.font = "11px sans-serif";
  for (const value of new Set([0, Math.round(limit / 2), limit])) {
    context.fillStyle = "#8884";
    context.fillRect(0, Math.round(getY(value)), width, 1);
    context.fillStyle = "#888";
    context.fillText(value, 3, getY(value) - 3);
  }
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  kernel.files.forEach((file, fileIndex) => {
    context.strokeStyle = COLORS[fileIndex % COLORS.length];
    context.beginPath();
    for (let x = 0; x < width; x++) context.lineTo(x + 0.5, getY(getMaximum(file.counts, x)));
    context.stroke();
  });
  for (const { index, severity } of kernel.findings) {
    context.fillStyle = severity === "error" ? "#e5484d" : "#d4a017";
    if (index !== null) context.fillRect(((index + 0.5) * width) / count - 1.5, height - 6, 3, 6);
  }
  context.fillStyle = "#888";
  context.fillRect(((selectedIndex + 0.5) * width) / count - 0.5, 0, 1.5, height);
}

function describeFinding(finding) {
  const hint = finding.hint && ` (${finding.hint})`;
  return [createElement("b", finding.severity, `${finding.severity} [${finding.code}] `), finding.message + hint];
}

function renderDetails() {
  const entries = kernel.files.flatMap((file) => [
    [`live ${file.name}`, file.live],
    [`free ${file.name}`, file.free],
  ]);
  const cells = [...entries, ["also live", kernel.special]].flatMap(([name, column]) => [
    createElement("dt", "", name),
    createElement("dd", "", report.strings[column[selectedIndex]] || "none"),
  ]);
  const block = kernel.blocks.find((item) => item.end === selectedIndex + 1);
  if (block?.successors.length) {
    const starts = block.successors.slice(0, 100).map((index) => kernel.blocks[index].start);
    const links = starts.flatMap((start) => [createLink(start, createElement("u", "", formatPosition(start))), " "]);
    cells.push(createElement("dt", "", "continues at"), createElement("dd", "", ...links));
  }
  const findings = (findingsByIndex.get(selectedIndex) ?? []).map((item) => createElement("div", "", ...describeFinding(item)));
  const heading = createElement("code", "", `${formatPosition(selectedIndex)}: ${getText(selectedIndex)}`);
  setChildren(view.details, kernel.offsets.length ? [heading, createElement("dl", "", ...cells), ...findings] : []);
}

function selectInstruction(index, isCentered) {
  selectedIndex = Math.max(0, Math.min(index, kernel.offsets.length - 1));
  const visibleCount = view.listing.clientHeight / ROW_HEIGHT, scale = getScrollScale();
  const first = Math.min(selectedIndex, Math.max(view.listing.scrollTop * scale, selectedIndex + 1 - visibleCount));
  view.listing.scrollTop = (isCentered ? selectedIndex - visibleCount / 2 : first) / scale;
  renderRows();
  renderPlot();
  if (kernel.offsets.length) renderDetails();
}

function showKernel(kernelIndex) {
  kernel = report.kernels[kernelIndex];
  depths = new Uint8Array(kernel.offsets.length);
  for (const block of kernel.blocks) depths.fill(Math.min(kernel.loops[block.loop]?.depth ?? 0, 4), block.start, block.end);
  blockStarts = new Map(kernel.blocks.map((block) => [block.start, kernel.offsets[block.start]]));
  findingsByIndex = Map.groupBy(kernel.findings, (finding) => finding.index);
  const indices = new Map([...blockStarts].map(([index, offset]) => [offset, index]));
  const peakIndices = kernel.files.map((file) => file.counts.indexOf(file.peak));

  view.title.textContent = kernel.title;
  view.details.replaceChildren();
  setChildren(view.notes, kernel.notes.map((note) => createElement("div", "", note)));
  setChildren(view.legend, kernel.files.map((file, index) => {
    const link = createLink(peakIndices[index], `━ ${file.name}: peak ${file.peak} of ${file.available}`);
    link.style.color = COLORS[index % COLORS.length];
    return link;
  }));
  view["loops-title"].textContent = `Loops (${kernel.loops.length})`;
  setChildren(view.loops, kernel.loops.map((loop) => {
    const index = indices.get(loop.offset), size = `${formatPosition(index)}: ${loop.instruction_count} instructions`;
    const link = createLink(index, createElement("b", "", size), createElement("div", "", loop.mix));
    link.style.paddingLeft = `${Math.min(loop.depth - 1, 8)}em`;
    return link;
  }));
  view["findings-title"].textContent = `Findings (${kernel.findings.length})`;
  setChildren(view.findings, kernel.findings.map((finding) =>
    createLink(finding.index, finding.index === null ? "" : `${formatPosition(finding.index)}: `, ...describeFinding(finding)),
  ));
  view.columns.replaceChildren(...createRow("", "offset", "line", kernel.files.map((file) => file.name), "", "instruction").children);
  view.extent.style.height = `${Math.min(kernel.offsets.length * ROW_HEIGHT, MAX_EXTENT)}px`;
  selectInstruction(peakIndices[0] ?? 0, true);
}

function findNext(query) {
  const count = kernel.offsets.length;
  for (let step = 1; step <= count; step++) {
    const index = (selectedIndex + step) % count;
    const isMatch = /^\d+$/.test(query) && kernel.lines[0]
      ? kernel.lines[index] === Number(query)
      : formatOffset(kernel.offsets[index]) === query || getText(index).toLowerCase().includes(query);
    if (isMatch) return selectInstruction(index, true);
  }
  view.search.setCustomValidity("No instruction matches.");
  view.search.reportValidity();
}

document.title = `${report.file}: amdgpu analyze`;
setChildren(view.kernels, report.kernels.map((item, index) => new Option(item.title.slice(0, 300), index)));
view.kernels.hidden = report.kernels.length < 2;
if (report.kernels.length) {
  view.kernels.onchange = () => showKernel(view.kernels.selectedIndex);
  view.listing.onscroll = renderRows;
  view.rows.onclick = (event) => {
    const row = event.target.closest(".row");
    if (row && getSelection().isCollapsed) selectInstruction(Number(row.dataset.index), false);
  };
  view.listing.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) selectInstruction(selectedIndex + step, false);
    return !step;
  };
  view.plot.onclick = (event) => selectInstruction(Math.floor((event.offsetX / view.plot.clientWidth) * kernel.offsets.length), true);
  view.search.oninput = () => view.search.setCustomValidity("");
  view.search.onkeydown = (event) => {
    if (event.key === "Enter") findNext(view.search.value.trim().toLowerCase());
  };
  window.onresize = () => selectInstruction(selectedIndex, false);
  showKernel(0);
} else {
  view.title.textContent = `${report.file} has no code`;
}
