// What a model answered in a cell: its repeats, and its confirming draws.
const SEARCH_FAILURES = {
  not_searched: "did not search",
  not_found: "the search missed",
  chose_wrongly: "chose wrongly among what it found",
};

function outcomeBadges(answer) {
  const [tone, symbol] = grade([{ worth: answer.credit }]);
  const outcome = `${inWords(answer.outcome)}, credit ${number(answer.credit)}`;
  const badges = [];
  if (answer.end === "reached") badges.push(badge("good", "✓ got there"));
  else if (answer.end === "unanswered") badges.push(badge("missing", "? a later turn is not recorded"));
  else if (answer.end) badges.push(badge("bad", `✕ ended: ${inWords(answer.end)}`));
  // A right first call is no good news if the attempt then failed.
  if (answer.end) badges.push(badge(answer.credit === 1 ? "" : tone, `first call: ${outcome}`));
  else badges.push(badge(tone, `${symbol} ${outcome}`));
  if (answer.searchFailure) badges.push(badge("bad", SEARCH_FAILURES[answer.searchFailure]));
  return badges;
}

function turnList({ turns }) {
  if (turns.length === 1) return saidList(turns[0]);
  return turns.map((turn, index) => element("div", { class: "turn" }, element("b", {}, `Turn ${index + 1}`), saidList(turn)));
}

// Such as "1 to 4, 7".
function ranges(numbers) {
  const runs = Map.groupBy(numbers, (value, position) => value - position).values();
  return [...runs].map((run) => run.length > 2 ? `${run[0]} to ${run.at(-1)}` : run.join(", ")).join(", ");
}

// Answers that read the same, to the same wording, are shown once, the worst first. `noun` is "repeat" or "draw".
function answerPieces(list, wordings, noun) {
  const numbered = list.map((answer, index) => ({ answer, index }));
  const alike = [...Map.groupBy(numbered, (item) => item.answer).values()]
    .flatMap((same) => [...Map.groupBy(same, (item) => item.index % wordings).values()]);
  const worth = ([{ answer }]) => answer?.worth ?? 2;
  return alike.sort((a, b) => worth(a) - worth(b)).map((group) => {
    const [{ answer, index }] = group;
    const labels = [`${noun}${group.length > 1 ? "s" : ""} ${ranges(group.map((item) => item.index + 1))}`];
    if (wordings > 1) labels.push(`wording ${index % wordings + 1}`);
    if (!answer) return piece(labels.join(" · "), badge("missing", "? not recorded"));
    if (answer.version) labels.push(`answered by ${answer.version}`);
    return piece(labels.join(" · "), outcomeBadges(answer), turnList(answer));
  });
}

// `draws` holds a list of answers for each series of confirming draws.
function repliesPane(cell, draws) {
  const wordings = cell.case.asks.length;
  const takesTurns = cell.answers.some((answer) => answer.turns.length > 1);
  return element("section", { class: "replies" },
    element("h3", {}, "Replies: ", isolated(columnName(cell.column)), " ", scoreBadge(cell.answers, !lacksAnswers(cell))),
    answerPieces(cell.repeats, wordings, "repeat"),
    draws.filter((list) => list.length).map((list) =>
      fold(["Confirming draws ", scoreBadge(list, true)], () => answerPieces(list, wordings, "draw"))),
    fold(takesTurns ? "The exact request of turn 1" : "The exact request", () => exactRequest(cell)));
}
