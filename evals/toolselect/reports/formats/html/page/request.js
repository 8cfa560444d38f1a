// What a cell asks: in words, and exactly as it is sent.

// The JSON text of a piece. It is never parsed, which would round large numbers and reorder keys.
function pieceText(number) {
  const stored = data.pieces[number];
  if (typeof stored === "string") return stored;
  const [bracket, ...inside] = stored;
  const parts = inside.map(pieceText);
  if (bracket === "[") return `[${parts.join(",")}]`;
  const fields = [];
  for (let index = 0; index < parts.length; index += 2) fields.push(`${parts[index]}:${parts[index + 1]}`);
  return `{${fields.join(",")}}`;
}

function indented(json) {
  let depth = 0;
  const newLine = (change) => `\n${"  ".repeat(depth += change)}`;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]/g, (token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    return token === ":" ? ": " : token;
  });
}

const jsonBlock = (json) => element("pre", { class: "json", tabindex: "0" }, indented(json));

// `repeat` counts from 0. The repeats take the wordings in turn.
function requestBlock(cell, repeat) {
  const [path, body] = data.requests[cell.requests[repeat] ?? cell.requests[0]];
  const { asks } = cell.case;
  const words = JSON.stringify(asks[repeat % asks.length]).slice(1, -1);
  return [element("p", {}, element("code", {}, `POST ${path}`)), jsonBlock(pieceText(body).split(data.wordsMark).join(words))];
}

function exactRequest(cell) {
  const place = element("div", {}, requestBlock(cell, 0));
  const variants = Math.max(cell.requests.length, cell.case.asks.length);
  if (variants === 1) return place;
  const options = Array.from({ length: variants }, (_, repeat) => element("option", {}, String(repeat + 1)));
  const change = (event) => place.replaceChildren(...requestBlock(cell, event.target.selectedIndex));
  return [element("label", {}, "Repeat ", element("select", { change }, options)), place];
}

// What stands before the case's own turns.
function promptFolds({ setting }) {
  const instructions = unique([setting.own.instructions, setting.distractors.instructions]).filter(Boolean);
  const parts = [
    ["System prompt", setting.system],
    ["Server instructions", instructions.join("\n\n")],
    ["The agent's context", setting.context],
  ];
  return parts.filter(([, text]) => text).map(([label, text]) => fold(label, () => prose(text)));
}

function wordingPiece(ask, index, sides) {
  const scores = sides.map((cell) => {
    const own = cell.repeats.filter((_, repeat) => repeat % cell.case.asks.length === index);
    return scoreBadge(own.filter(Boolean), own.every(Boolean));
  });
  const label = [`user, wording ${index + 1} `, scores.length > 1 ? [scores[0], " to ", scores[1]] : scores];
  return piece(label, prose(ask));
}

// `sides` is the cell, after its base if that is shown too.
function requestPane(sides) {
  const cell = sides.at(-1);
  const { asks, history, endsInHistory, note, tags } = cell.case;
  const turns = [history.length > 0 && piece("history", saidList(history))];
  if (asks.length > 1) turns.push(asks.map((ask, index) => wordingPiece(ask, index, sides)));
  else if (!endsInHistory) turns.push(piece("user", prose(asks[0])));
  const { rules } = cell.setting;
  const oldRules = sides[0].setting.rules;
  return element("section", {}, element("h3", {}, "Request"), promptFolds(cell), turns,
    String(oldRules) !== String(rules) && piece("wanted before", saidList(oldRules)),
    piece("wanted", saidList(rules)),
    note && piece("note", prose(note)),
    tags.length > 0 && piece("tags", tags.map((tag) => badge("", isolated(tag)))));
}
