// The dialog, which shows what the address names: a case, a tool, or a confusion.
const detail = byId("detail");

function gridSection(title, rows, shown) {
  return rows.length > 0 && element("section", {}, element("h3", {}, title), caseGrid(rows, shown));
}

// The cell that the address names, or else the one that best shows what went wrong.
function chosenCell(one, view) {
  const cells = currentCells([...one.cells.values()]);
  const isAt = ({ column }, model, condition) => column.model === model && column.condition === condition;
  const named = cells.filter((cell) => isAt(cell, view.get("on"), view.get("in")));
  if (named.length) return named.find((cell) => cell.column.base?.model === view.get("against")) ?? named[0];
  const found = one.findings.toSorted((a, b) => b.rank - a.rank).find((finding) => finding.model);
  return cells.find((cell) => isAt(cell, found?.model, found?.condition)) ??
    cells.toSorted((a, b) => changeOf(b) - changeOf(a) || lossOf(b) - lossOf(a))[0];
}

function cellSwitch(one, chosen) {
  const cells = [...one.cells.values()].filter(isCurrent);
  return cells.length > 1 && element("nav", { "aria-label": "The cells of this case" }, cells.map((cell) =>
    link(cellAddress(cell), { "aria-current": String(cell === chosen) },
      isolated(`${cell.column.model}, ${cell.column.condition}`), " ", scoreBadge(cell.answers, !lacksAnswers(cell)))));
}

function caseView(one, view) {
  const found = one.findings.map(({ flag, tone, text }) => element("p", { class: "finding" }, badge(tone, flag), " ", text));
  const cell = chosenCell(one, view);
  if (!cell) return [found, piece("user", prose(one.asks[0])), element("p", {}, "This case was not compared.")];
  // In a run, the plain condition is shown beside distractors only where the two were tested against each other.
  const base = (isComparison || cell.draws.length > 0) && baseOf(cell);
  const sides = base ? [base, cell] : [cell];
  const roles = rolesIn(sides);
  const panes = element("div", { class: "panes" }, requestPane(sides),
    base && repliesPane(base, cell.draws.map((draws) => draws.base)),
    repliesPane(cell, cell.draws.map((draws) => draws.head)));
  return [found, cellSwitch(one, cell), panes, editsPane([...roles.keys(), cell.column.model]), toolsPane(roles, sides)];
}

function casesView(ids, view) {
  const chosen = ids.map((id) => casesById.get(id)).filter(Boolean);
  if (!chosen.length) return element("p", {}, "This report has no such case.");
  if (chosen.length === 1) return caseView(chosen[0], view);
  return gridSection("The cases that start with these words", sortedRows(chosen, columns), columns) ||
    element("p", {}, "These cases were not compared.");
}

function toolView(name) {
  const wants = (cell) => cell.setting.roles.get(name) === "wanted";
  const takes = (cell) => cell.answers.some((answer) => answer.worth < 1 && answer.tools.includes(name));
  const rows = sortedRows(cases, columns);
  const own = rows.filter((row) => row.cells.some(wants));
  const taken = rows.filter((row) => !row.cells.some(wants) && row.cells.some(takes));
  // Cases may have their own tools of one name, so the tool is read from a case that concerns it.
  const offering = [...own, ...taken, ...rows].find((row) => row.cells.some((cell) => toolOf(cell, name)));
  if (!offering) return element("p", {}, "This report has no such tool.");
  return [
    toolPieces([[name, ""]], offering.cells),
    edits.filter((edit) => edit.subject === name).map(editPiece),
    gridSection(`Cases that it wrongly takes (${taken.length})`, taken, columns),
    gridSection(`Cases that want it (${own.length})`, own, columns),
  ];
}

function confusionView(wanted, pick) {
  const selection = filtered();
  const isMiss = (answer) => answer.pick === pick && answer.credit < 1;
  const cells = matrixCells(selection).filter((cell) => cell.setting.wanted === wanted && cell.answers.some(isMiss));
  if (!cells.length) return element("p", {}, "This report has no such confusion.");
  const roles = new Map([...cells[0].setting.roles].filter(([, role]) => role === "wanted"));
  const [picked] = cells[0].answers.find(isMiss).tools;
  if (!roles.has(picked)) roles.set(picked, "picked instead");
  const rows = sortedRows(unique(cells.map((cell) => cell.case)), selection.shown);
  return [toolsPane(roles, [cells[0]]), gridSection(`Cases (${rows.length})`, rows, selection.shown)];
}

// Each part is a title and its content.
function partsOf(view) {
  const parts = [];
  const ids = view.getAll("case");
  if (ids.length) parts.push([ids.length === 1 ? ids[0] : `${ids.length} cases`, casesView(ids, view)]);
  for (const name of view.getAll("tool")) parts.push([name, toolView(name)]);
  if (view.has("wanted")) {
    parts.push([`${view.get("picked")} instead of ${view.get("wanted")}`, confusionView(view.get("wanted"), view.get("picked"))]);
  }
  return parts;
}

function drawDetail(view) {
  const [first, ...others] = partsOf(view);
  if (!first) {
    detail.close();
    return;
  }
  const [title, content] = first;
  byId("detail-title").replaceChildren(isolated(title));
  byId("detail-body").replaceChildren(element("div", {}, content,
    others.map(([name, more]) => [element("h2", {}, "The tool ", isolated(name)), more])));
  // What had the focus in an open dialog is gone now.
  if (detail.open) (detail.querySelector("[aria-current=true]") ?? byId("close")).focus();
  else detail.showModal();
  detail.scrollTop = 0;
}
