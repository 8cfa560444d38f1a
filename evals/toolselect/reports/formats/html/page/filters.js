// Chooses the cases and columns to show, and their order.
const filters = byId("filters");
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

// A model that was chosen by itself is judged by its own cells, even if it is the old one.
function currentCells(cells) {
  const current = cells.filter(isCurrent);
  return current.length ? current : cells;
}

function hasFailed(cell) {
  const drawn = cell.draws.flatMap((draws) => draws.head);
  return [...cell.answers, ...drawn].some((answer) => answer.worth < 1);
}

const SHOW = {
  failing: (cells) => currentCells(cells).some(hasFailed),
  changed: (cells) => cells.some((cell) => changeOf(cell) > 1e-9),
  unanswered: (cells) => cells.some(lacksAnswers),
};

function fillFilters() {
  const choices = {
    show: ["failing", isComparison && "changed", "unanswered", ...findings.map((finding) => finding.flag)],
    model: columns.map((column) => column.model),
    condition: columns.map((column) => column.condition),
    tag: cases.flatMap((one) => one.tags).sort(naturalOrder),
  };
  for (const [name, values] of Object.entries(choices)) {
    filters.elements[name].append(...unique(values).filter(Boolean).map((value) => element("option", { value }, value)));
  }
}

function shownColumns({ model, condition }) {
  const chosen = columns.filter((column) =>
    (!model || column.model === model) && (!condition || column.condition === condition));
  const bases = isComparison ? chosen.map((column) => column.base) : [];
  return columns.filter((column) => chosen.includes(column) || bases.includes(column));
}

function searchText(one) {
  if (one.searchText === undefined) {
    const parts = [one.id, one.note, ...one.asks, ...one.tags, ...one.history.map(([, text]) => text)];
    for (const { setting, answers: own } of one.cells.values()) {
      parts.push(setting.wanted, ...own.flatMap((answer) => [answer.pick, ...answer.tools]));
    }
    one.searchText = unique(parts).join("\n").toLowerCase();
  }
  return one.searchText;
}

// What the verdict names comes first, then the largest changes, and then the largest losses.
function rowOf(one, shown) {
  const cells = cellsOf(one, shown);
  const rank = isComparison ? Math.max(0, ...one.findings.map((finding) => finding.rank)) : 0;
  return { case: one, cells, rank, change: sum(cells, changeOf), loss: sum(currentCells(cells), lossOf) };
}

function sortedRows(chosen, shown) {
  const rows = chosen.map((one) => rowOf(one, shown)).filter((row) => row.cells.length);
  return rows.sort((a, b) => b.rank - a.rank || b.change - a.change || b.loss - a.loss);
}

function isShown(row, show) {
  if (Object.hasOwn(SHOW, show)) return SHOW[show](row.cells);
  return !show || row.case.findings.some((finding) => finding.flag === show);
}

// Cases whose ids start with the text come first, as in c13, c130, c131.
function withIdsFirst(rows, text) {
  const isNamed = (row) => row.case.id.toLowerCase().startsWith(text);
  const named = rows.filter(isNamed).sort((a, b) => naturalOrder(a.case.id, b.case.id));
  return [...named, ...rows.filter((row) => !isNamed(row))];
}

function filtered() {
  const chosen = Object.fromEntries(new FormData(filters));
  const text = chosen.text.trim().toLowerCase();
  const words = text.split(/\s+/).filter(Boolean);
  const matching = cases.filter((one) =>
    (!chosen.tag || one.tags.includes(chosen.tag)) && words.every((word) => searchText(one).includes(word)));
  const shown = shownColumns(chosen);
  const rows = sortedRows(matching, shown).filter((row) => isShown(row, chosen.show));
  return { shown, rows: text ? withIdsFirst(rows, text) : rows };
}
