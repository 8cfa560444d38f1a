// The confusion matrix: which tool was wanted, and what was picked instead.
const TOOLS_A_PAGE = 24;

function matrixRows(cells) {
  const rows = [...Map.groupBy(cells, (cell) => cell.setting.wanted)].map(([wanted, own]) => {
    const all = own.flatMap((cell) => cell.answers);
    const missed = all.filter((answer) => answer.credit < 1);
    return { wanted, missed, total: all.length, lost: all.length - points(all), picks: counted(missed.map((answer) => answer.pick)) };
  });
  return rows.filter((row) => row.missed.length).sort((a, b) => b.lost - a.lost);
}

function matrixButton({ wanted, total, picks }, pick) {
  const title = `${pick} takes ${picks.get(pick)} of ${total} answers meant for ${wanted}`;
  const look = { type: "button", title, "aria-label": title, style: `--share:${picks.get(pick) / total}` };
  return element("button", { ...look, click: () => visit([["wanted", wanted], ["picked", pick]]) }, String(picks.get(pick)));
}

function matrixTable(rows, picks) {
  const header = element("tr", {},
    element("th", { scope: "col" }, "wanted"),
    element("th", { scope: "col", class: "right" }, "right"),
    picks.map((pick) => element("th", { scope: "col", title: pick }, element("span", {}, pick))));
  const body = rows.map((row) => element("tr", {},
    element("th", { scope: "row", title: row.wanted }, row.wanted),
    element("td", { class: "right" }, `${row.total - row.missed.length} of ${row.total}`),
    picks.map((pick) => element("td", {}, row.picks.has(pick) && matrixButton(row, pick)))));
  return element("table", { id: "matrix" }, element("thead", {}, header), element("tbody", {}, body));
}

function whyNoMatrix(cells, others) {
  const all = cells.flatMap((cell) => cell.answers);
  if (!all.length) return cells.length ? "No answer is recorded here." : "There is no case to show.";
  const sentences = [`No points were lost in these ${all.length} answers.`];
  if (all.some((answer) => answer.worth < 1)) sentences.push("Some attempts went astray after their first call.");
  if (cells.some(lacksAnswers)) sentences.push("Other answers are not recorded.");
  const lost = sum(others, (cell) => cell.answers.length - points(cell.answers));
  if (lost > 0) sentences.push(`The side ${others[0].column.side} lost ${number(lost)}.`);
  return sentences.join(" ");
}

// The cells of the chosen side, or of the only one that the filters leave.
function matrixCells({ rows }) {
  const all = rows.flatMap((row) => row.cells);
  const chosen = all.filter((cell) => cell.column.side === (filters.elements.side?.value || "after"));
  return chosen.length ? chosen : all;
}

function drawMatrix(selection, limit = TOOLS_A_PAGE) {
  const cells = matrixCells(selection);
  const side = cells[0]?.column.side;
  byId("matrix-title").textContent = side ? `Confusions, ${side}` : "Confusions";
  const allRows = matrixRows(cells);
  if (!allRows.length) {
    const others = selection.rows.flatMap((row) => row.cells).filter((cell) => cell.column.side !== side);
    byId("matrix-place").replaceChildren(element("p", { class: "empty" }, whyNoMatrix(cells, others)));
    return;
  }
  const rows = allRows.slice(0, limit);
  // Every row's main taker comes first, so the largest confusions run down the diagonal.
  const takers = counted(rows.flatMap((row) => row.missed.map((answer) => answer.pick)));
  const picks = unique([...rows.map((row) => [...row.picks.keys()][0]), ...takers.keys()]);
  const table = matrixTable(rows, picks.slice(0, limit));
  makeTabStop(table, table.querySelector("button"));

  function showMore() {
    drawMatrix(selection, limit + TOOLS_A_PAGE);
    const larger = byId("matrix");
    const row = larger.tBodies[0].rows[limit] ?? larger;
    makeTabStop(larger, row.querySelector("button")).focus();
  }
  const more = element("button", { type: "button", class: "more", click: showMore }, "Show more tools");
  more.hidden = Math.max(allRows.length, picks.length) <= limit;
  byId("matrix-place").replaceChildren(scroller(table), more);
}
