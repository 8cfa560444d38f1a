// The grid of cases, on the page and in a detail.
const CASES_A_PAGE = 100;

function drawsOf(cell) {
  if (isCurrent(cell)) return cell.draws.map((draws) => draws.head);
  const partners = [...cell.case.cells.values()].filter((other) => baseOf(other) === cell);
  // Each candidate has draws of its own against an old model, and its detail shows them.
  return partners.length === 1 ? partners[0].draws.map((draws) => draws.base) : [];
}

// The commonest way in which an attempt failed, and the commonest wrong pick.
function cellFaults(cell) {
  const notes = [];
  const [end] = counted(cell.answers.map((answer) => answer.end).filter((name) => name && name !== "reached")).keys();
  const [miss] = counted(cell.answers.filter((answer) => answer.credit < 1).map((answer) => answer.pick)).keys();
  if (end) notes.push(end === "unanswered" ? "unfinished" : inWords(end));
  if (miss) notes.push(miss);
  return notes;
}

// What the score leaves out.
function cellCounts(cell) {
  const counts = [];
  const given = cell.answers;
  if (given.some((answer) => answer.end && answer.credit < 1)) counts.push(`first call: ${number(points(given))} of ${given.length}`);
  const missing = cell.repeats.length - given.length;
  if (missing && given.length) counts.push(`${missing} unanswered`);
  for (const list of drawsOf(cell)) if (list.length) counts.push(`draws: ${scoreText(list)}`);
  return counts;
}

function cellButton(cell) {
  const [tone, symbol] = grade(cell.answers, !lacksAnswers(cell));
  const score = scoreText(cell.answers);
  const faults = cellFaults(cell);
  const counts = cellCounts(cell);
  const label = `${cell.case.id}, ${columnName(cell.column)}: ${[score, ...faults, ...counts].join(", ")}`;
  return element("button", { type: "button", class: tone, "aria-label": label, click: () => visit(cellAddress(cell)) },
    `${symbol} ${score}`,
    faults.map((fault) => element("small", {}, fault)),
    counts.map((count) => element("small", { class: "count" }, count)));
}

function caseHeading(one) {
  const [ask] = one.asks;
  const flags = new Map(one.findings.map(({ flag, tone }) => [flag, badge(tone, flag)]));
  if (one.asks.length > 1) flags.set("wordings", badge("", `${one.asks.length} wordings`));
  return element("th", { scope: "row", title: ask },
    element("b", { dir: "auto" }, one.id), element("small", { dir: "auto" }, ask), [...flags.values()]);
}

function columnHeading({ model, condition, side }) {
  return element("th", { scope: "col" }, element("b", {}, model), isolated(condition), side && `, ${side}`);
}

function gridRow(row, shown) {
  const cells = shown.map((column) => row.case.cells.get(column));
  return element("tr", {}, caseHeading(row.case), cells.map((cell) => element("td", {}, cell && cellButton(cell))));
}

// A table with a button that adds rows. The focus moves to the first of those.
function caseGrid(rows, shown, attributes = {}) {
  const body = element("tbody", {});
  const more = element("button", { type: "button", class: "more", click: () => addRows(2 * CASES_A_PAGE).focus() },
    "Show more cases");
  function addRows(count) {
    const added = rows.slice(body.rows.length, body.rows.length + count).map((row) => gridRow(row, shown));
    body.append(...added);
    more.hidden = body.rows.length === rows.length;
    return makeTabStop(body, added[0].querySelector("button"));
  }
  addRows(CASES_A_PAGE);
  const header = element("tr", {}, element("th", { scope: "col" }, "Case"), shown.map(columnHeading));
  const table = element("table", { class: "grid", ...attributes }, element("thead", {}, header), body);
  return element("div", {}, scroller(table), more);
}

function drawGrid({ rows, shown }) {
  const nothing = element("p", { class: "empty" }, columns.length ? "No case matches these filters." : "No case was asked.");
  byId("grid-place").replaceChildren(rows.length ? caseGrid(rows, shown, { id: "grid" }) : nothing);
  byId("matches").value = `${rows.length} of ${cases.length} cases`;
}

// A table scrolls under its headings, and keeps the focused cell clear of them.
function scroller(table) {
  function reveal(event) {
    // A click must not move the cell from under the pointer.
    if (!event.target.matches(":focus-visible")) return;
    const corner = table.rows[0].cells[0];
    box.style.scrollPadding = `${corner.offsetHeight + 4}px 4px 4px ${corner.offsetWidth + 4}px`;
    event.target.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  const box = element("div", { class: "scroller", keydown: moveFocus, focusin: reveal }, table);
  return box;
}

// One tab stop a table. The arrow keys do the rest.
function makeTabStop(table, chosen) {
  for (const button of table.querySelectorAll("button")) button.tabIndex = button === chosen ? 0 : -1;
  return chosen;
}

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function moveFocus(event) {
  const from = event.target.closest("td");
  if (!ARROWS[event.key] || !from || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, across] = ARROWS[event.key];
  const table = from.closest("table");
  const buttons = [...table.rows[from.parentElement.rowIndex + down]?.querySelectorAll("button") ?? []];
  const distance = (button) => Math.abs(button.parentElement.cellIndex - from.cellIndex);
  const next = across ? buttons[buttons.indexOf(event.target) + across] : buttons.sort((a, b) => distance(a) - distance(b))[0];
  if (next) makeTabStop(table, next).focus();
}
