"use strict";
const { cases, columns, cells, tools, texts } = JSON.parse(document.getElementById("data").textContent);
const filters = document.getElementById("filters");
const CASES_A_PAGE = 100, TOOLS_A_PAGE = 24, CELLS_IN_DETAIL = 24;
let caseLimit = CASES_A_PAGE, toolLimit = TOOLS_A_PAGE;

// Strings become text nodes, so nothing that a user or a model wrote is ever parsed as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.addEventListener("click", value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== ""));
  return node;
}

const number = (value) => String(Math.round(value * 1000) / 1000);
const lost = (cell) => cell.answers.length - cell.score;
const columnName = (column) => [column.model, column.condition, column.side].filter(Boolean).join(", ");
const ranked = (counts) => [...counts].sort((a, b) => b[1] - a[1]).map(([key]) => key);
const add = (counts, key, amount) => counts.set(key, (counts.get(key) ?? 0) + amount);

function grade(score, possible) {
  if (!possible) return ["", "?"];
  return score >= possible ? ["good", "✓"] : score > 0 ? ["warning", "◐"] : ["bad", "✕"];
}

function visibleCells() {
  const { model, condition, tag, text } = Object.fromEntries(new FormData(filters));
  const words = text.trim().toLowerCase();
  const mentions = (cell) =>
    [cases[cell.case].id, cases[cell.case].ask, ...cases[cell.case].wordings, texts[cell.wanted],
      ...cell.answers.map((answer) => texts[answer[1]])]
      .some((value) => value.toLowerCase().includes(words));
  const chosen = cells.filter((cell) =>
    (!model || columns[cell.column].model === model) &&
    (!condition || columns[cell.column].condition === condition) &&
    (!tag || cases[cell.case].tags.includes(tag)));
  const found = new Set(chosen.filter((cell) => !words || mentions(cell)).map((cell) => cell.case));
  return chosen.filter((cell) => found.has(cell.case));
}

function gridButton(cell, row) {
  const [tone, symbol] = grade(cell.score, cell.answers.length);
  const score = cell.answers.length ? `${number(cell.score)} of ${cell.answers.length}` : "unanswered";
  const misses = new Map();
  for (const [, choice, , credit] of cell.answers) if (credit < 1) add(misses, texts[choice], 1);
  const [miss = null] = ranked(misses);
  const { id } = cases[cell.case];
  const both = row.filter((other) => columns[other.column].slot === columns[cell.column].slot);
  const label = `${id}, ${columnName(columns[cell.column])}: ${score}`;
  return element("button", { type: "button", class: tone, "aria-label": label, onclick: () => openDetail(id, both) },
    `${symbol} ${score}`, miss && element("small", {}, miss));
}

function drawGrid(visible) {
  const shown = [...new Set(visible.map((cell) => cell.column))].sort((a, b) => a - b);
  const weight = (row) => Math.abs(row.reduce(
    (sum, cell) => sum + (columns[cell.column].side === "before" ? -lost(cell) : lost(cell)), 0));
  const rows = [...Map.groupBy(visible, (cell) => cell.case).values()].sort((a, b) => weight(b) - weight(a));
  const heading = ({ model, condition, side }) =>
    element("th", { scope: "col" }, element("b", {}, model), side ? `${condition}, ${side}` : condition);
  const body = rows.slice(0, caseLimit).map((row) => {
    const { id, ask, wordings } = cases[row[0].case];
    const summary = wordings.length ? `${wordings.length} wordings: ${ask}` : ask;
    const own = shown.map((column) => row.find((cell) => cell.column === column));
    return element("tr", {}, element("th", { scope: "row", title: ask }, id, element("small", {}, summary)),
      own.map((cell) => element("td", {}, cell ? gridButton(cell, row) : null)));
  });
  const header = element("tr", {}, element("th", { scope: "col" }, "Case"), shown.map((index) => heading(columns[index])));
  fillTable("grid", header, body, "No case matches these filters.");
  document.getElementById("more-cases").hidden = rows.length <= caseLimit;
  document.getElementById("matches").value = `${rows.length} of ${cases.length} cases`;
}

function drawMatrix(visible) {
  const current = visible.filter((cell) => columns[cell.column].side !== "before");
  const groups = Map.groupBy(current, (cell) => cell.wanted);
  const losses = new Map([...groups].map(([wanted, own]) => [wanted, own.reduce((sum, cell) => sum + lost(cell), 0)]));
  const losers = ranked(losses).filter((wanted) => losses.get(wanted) > 1e-9);
  const rows = losers.slice(0, toolLimit).map((wanted) => {
    const answers = groups.get(wanted).flatMap((cell) => cell.answers), misses = new Map();
    for (const [, choice, , credit] of answers) if (credit < 1) add(misses, choice, 1);
    return { wanted, total: answers.length, right: answers.filter((answer) => answer[3] === 1).length, misses };
  });
  // Every row's main taker comes first, so the largest confusions run down the diagonal.
  const takers = new Map();
  for (const row of rows) for (const [choice, count] of row.misses) add(takers, choice, count);
  const all = [...new Set([...rows.map((row) => ranked(row.misses)[0]), ...ranked(takers)])];
  const picks = all.slice(0, toolLimit);
  const button = ({ wanted, total, misses }, choice) => {
    const title = `${texts[choice]} takes ${misses.get(choice)} of ${total} answers meant for ${texts[wanted]}`;
    const open = () => openDetail(title, groups.get(wanted).filter((cell) => cell.answers.some((a) => a[1] === choice)));
    const look = { type: "button", title, "aria-label": title, style: `--share:${misses.get(choice) / total}` };
    return element("button", { ...look, onclick: open }, String(misses.get(choice)));
  };
  const header = element("tr", {}, element("th", { scope: "col" }, "wanted"),
    element("th", { scope: "col", class: "right" }, "right"),
    picks.map((choice) => element("th", { scope: "col", title: texts[choice] }, element("span", {}, texts[choice]))));
  const body = rows.map((row) => element("tr", {},
    element("th", { scope: "row", title: texts[row.wanted] }, texts[row.wanted]),
    element("td", { class: "right" }, `${row.right} of ${row.total}`),
    picks.map((choice) => element("td", {}, row.misses.has(choice) ? button(row, choice) : null))));
  fillTable("matrix", header, body, "No points were lost here.");
  document.getElementById("more-tools").hidden = Math.max(losers.length, all.length) <= toolLimit;
}

function fillTable(id, header, rows, whenEmpty) {
  const table = document.getElementById(id);
  if (rows.length) table.replaceChildren(element("thead", {}, header), element("tbody", {}, rows));
  else table.replaceChildren(element("caption", {}, whenEmpty));
  // One tab stop a table. The arrow keys do the rest.
  table.querySelectorAll("button").forEach((button, index) => { button.tabIndex = index ? -1 : 0; });
}

function moveFocus(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const from = event.target.closest("td");
  if (!step || !from) return;
  event.preventDefault();
  const [down, across] = step, buttons = [...event.currentTarget.querySelectorAll("button")];
  const next = across ? buttons[buttons.indexOf(event.target) + across] : buttons
    .filter((button) => button.closest("tr").rowIndex === from.parentElement.rowIndex + down)
    .sort((a, b) => Math.abs(a.parentElement.cellIndex - from.cellIndex) - Math.abs(b.parentElement.cellIndex - from.cellIndex))[0];
  if (!next) return;
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

function panes(cell) {
  const { id, turns, wordings, note } = cases[cell.case];
  const piece = (label, ...content) => element("div", { class: "piece" }, element("small", {}, label), ...content);
  const system = texts[cell.system], context = texts[cell.context];
  const asks = wordings.map((text, index) => {
    const credits = cell.answers.filter(([, , , , , wording]) => wording === index).map(([, , , credit]) => credit);
    const score = credits.reduce((sum, credit) => sum + credit, 0);
    const [tone, symbol] = grade(score, credits.length);
    const badge = element("span", { class: `badge ${tone}` }, `${symbol} ${number(score)} of ${credits.length}`);
    return piece(`user, wording ${index + 1}`, badge, ` ${text}`);
  });
  const replies = cell.answers.map(([repeat, , outcome, credit, words, wording]) => {
    const asked = wordings.length ? `, wording ${wording + 1}` : "";
    const [tone, symbol] = grade(texts[outcome].endsWith("misreported") ? 0 : credit, 1);
    return element("div", { class: "piece" }, element("span", { class: `badge ${tone}` }, `${symbol} ${texts[outcome]}`),
      ` repeat ${repeat}${asked}, credit ${number(credit)}`, element("pre", {}, texts[words]));
  });
  const descriptions = cell.tools.map((index) => {
    const { name, description, place, readOnly } = tools[index];
    const picked = cell.answers.some((answer) => texts[answer[1]].startsWith(`${name} `) || texts[answer[1]] === name);
    const role = cell.expected.includes(index) ? "wanted" : picked ? "picked instead" : "second choice";
    return piece(`${role}${readOnly ? "" : ", has side effects"}`, element("code", {}, element("b", {}, name)),
      element("div", {}, description || "(no description)"), element("small", {}, place));
  });
  return element("div", { class: "panes" },
    element("div", {}, element("h3", {}, `Request: ${id}`),
      system && element("details", { class: "piece" }, element("summary", {}, "system prompt"), system),
      context && element("details", { class: "piece" }, element("summary", {}, "the agent's context"), context),
      turns.map(([role, text]) => piece(role, text)), asks,
      piece("wanted", texts[cell.labels]), note && piece("note", note)),
    element("div", {}, element("h3", {}, `Replies: ${columnName(columns[cell.column])}`), replies,
      cell.unanswered ? piece("unanswered", `${cell.unanswered} not recorded`) : null),
    element("div", {}, element("h3", {}, "Descriptions"), descriptions));
}

function openDetail(title, chosen) {
  const rest = chosen.length - CELLS_IN_DETAIL;
  document.getElementById("detail-title").textContent = title;
  document.getElementById("detail-body").replaceChildren(...chosen.slice(0, CELLS_IN_DETAIL).map(panes),
    rest > 0 ? element("p", {}, `And ${rest} more. Narrow the filters to see them.`) : "");
  document.getElementById("detail").showModal();
}

function draw() {
  const visible = visibleCells();
  drawGrid(visible);
  drawMatrix(visible);
}

for (const [name, values] of Object.entries({
  model: columns.map((column) => column.model),
  condition: columns.map((column) => column.condition),
  tag: cases.flatMap((one) => one.tags).sort(),
})) filters.elements[name].append(...[...new Set(values)].map((value) => element("option", { value }, value)));

filters.addEventListener("input", draw);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const id of ["grid", "matrix"]) document.getElementById(id).addEventListener("keydown", moveFocus);
document.getElementById("more-cases").addEventListener("click", () => { caseLimit += 2 * CASES_A_PAGE; draw(); });
document.getElementById("more-tools").addEventListener("click", () => { toolLimit += TOOLS_A_PAGE; draw(); });
document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
draw();
