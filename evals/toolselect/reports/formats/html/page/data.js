"use strict";
// Unpacks what data.py wrote. A cell is one case in one column.
const data = JSON.parse(document.getElementById("data").textContent);
const { texts, edits } = data;

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const unique = (items) => [...new Set(items)];

// The values, each with how often it occurs, the most frequent first.
function counted(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

// From 0 to 1, for colours and for sorting. An attempt that went astray is worth nothing, whatever its first call.
function worthOf(credit, end) {
  if (!end || end === "unanswered") return credit;
  return end === "reached" ? (1 + credit) / 2 : 0;
}

const answers = data.answers.map(([pick, outcome, credit, end, searchFailure, version, tools, turns]) =>
  ({ pick, outcome, credit, end, searchFailure, version, tools, turns, worth: worthOf(credit, end) }));
const findings = data.findings.map(([flag, text, tone, rank, model, condition]) =>
  ({ flag, text, tone, rank, model, condition }));
const tools = data.tools.map((tool) =>
  ({ ...tool, description: texts[tool.description], parameters: texts[tool.parameters] }));
const toolLists = data.toolLists.map((list) => ({
  byName: new Map(list.tools.map((number) => [tools[number].name, tools[number]])),
  instructions: texts[list.instructions],
}));
const settings = data.settings.map(([marking, system, context, own, distractors]) => {
  const [wanted, rules, roles] = data.markings[marking];
  return {
    wanted, rules, roles: new Map(roles), system: texts[system], context: texts[context],
    own: toolLists[own], distractors: toolLists[distractors],
  };
});

const cases = data.cases.map((row) => ({
  history: [], tags: [], note: "", ...row,
  findings: (row.findings ?? []).map((number) => findings[number]),
  cells: new Map(),
}));
const casesById = new Map(cases.map((one) => [one.id, one]));

const columns = data.columns.map(({ model, condition, side }, number) => ({ model, condition, side, number }));
const isComparison = columns.some((column) => column.side);

for (const column of columns) {
  const { base, cells, draws } = data.columns[column.number];
  const look = (numbers) => numbers.map((number) => answers[number] ?? null);
  column.base = columns[base] ?? null;
  for (const [caseNumber, setting, numbers, requests] of cells) {
    // A repeat that is not recorded is null in `repeats`, and is not among `answers`.
    const repeats = look(numbers);
    const cell = { case: cases[caseNumber], column, setting: settings[setting], requests, repeats, draws: [] };
    cell.answers = repeats.filter(Boolean);
    cell.case.cells.set(column, cell);
  }
  for (const draw of draws) cases[draw.case].cells.get(column).draws.push({ base: look(draw.base), head: look(draw.head) });
}

const baseOf = (cell) => cell.case.cells.get(cell.column.base);
const cellsOf = (one, shown) => shown.map((column) => one.cells.get(column)).filter(Boolean);
const isCurrent = (cell) => cell.column.side !== "before";
const points = (list) => sum(list, (answer) => answer.credit);
const lossOf = (cell) => sum(cell.answers, (answer) => 1 - answer.worth);
const lacksAnswers = (cell) => cell.repeats.some((answer) => !answer || answer.end === "unanswered");
const toolOf = (cell, name) => cell.setting.own.byName.get(name) ?? cell.setting.distractors.byName.get(name);

// How far a cell is from its base, either way, in points.
function changeOf(cell) {
  const base = baseOf(cell);
  if (!isComparison || !base?.answers.length || !cell.answers.length) return 0;
  return Math.abs(lossOf(cell) - lossOf(base) * cell.answers.length / base.answers.length);
}
