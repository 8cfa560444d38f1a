// Tools' descriptions, and what an edit changed.
const MOST_EDITS_UNFOLDED = 3;
const DIFF_TAGS = { same: "span", removed: "del", added: "ins" };

function editPiece({ subject, what, words }) {
  const diff = words.map(([kind, text]) => [element(DIFF_TAGS[kind], {}, text), " "]);
  return piece(subject ? [isolated(subject), `, ${what}`] : what, prose(diff));
}

// The edits to these tools come first, since they are the likeliest cause.
function editsPane(names) {
  const near = edits.filter((edit) => names.includes(edit.subject));
  const shown = edits.length <= MOST_EDITS_UNFOLDED ? unique([...near, ...edits]) : near;
  const others = edits.filter((edit) => !shown.includes(edit));
  return edits.length > 0 && element("section", { class: "edits" }, element("h3", {}, "What was edited"),
    shown.map(editPiece),
    others.length > 0 && fold(`Edits to other things (${others.length})`, () => others.map(editPiece)));
}

function toolPiece(tool, role) {
  return piece([role, ...tool.traits].filter(Boolean).join(", "),
    link([["tool", tool.name]], {}, element("code", {}, element("b", {}, tool.name))),
    prose(tool.description || "(no description)"),
    element("small", {}, tool.place),
    tool.parameters && fold("Parameters", () => jsonBlock(tool.parameters)));
}

// The tools that the case names or that were called, each with its role.
function rolesIn(sides) {
  const roles = new Map(sides.at(-1).setting.roles);
  const given = sides.flatMap((cell) => [...cell.answers, ...cell.draws.flatMap((draws) => draws.head)]);
  for (const { tools: [first], credit } of given) {
    if (first && credit < 1 && !roles.has(first)) roles.set(first, "picked instead");
  }
  for (const name of given.flatMap((answer) => answer.tools)) if (!roles.has(name)) roles.set(name, "also called");
  return roles;
}

// `cells` are searched from the last, so that a tool is shown in its newest form.
function toolPieces(roles, cells) {
  const pieces = [];
  for (const [name, role] of roles) {
    const cell = cells.findLast((one) => toolOf(one, name));
    if (!cell) continue;
    const notes = [role, cell.setting.distractors.byName.has(name) && "a distractor", !isCurrent(cell) && "only before"];
    pieces.push(toolPiece(toolOf(cell, name), notes.filter(Boolean).join(", ")));
  }
  return pieces;
}

function toolsPane(roles, cells) {
  const pieces = toolPieces(roles, cells);
  return pieces.length > 0 &&
    element("section", {}, element("h3", {}, "Descriptions"), element("div", { class: "tools" }, pieces));
}
