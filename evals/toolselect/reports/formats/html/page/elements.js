// The small elements from which the page is built.
const UNPRINTABLE = new RegExp(data.unprintable, "gu");
const byId = (id) => document.getElementById(id);
const number = (value) => String(Math.round(value * 1000) / 1000);
const inWords = (name) => name.replaceAll("_", " ");
const columnName = (column) => [column.model, column.condition, column.side].filter(Boolean).join(", ");

// Spells out control characters, and the marks that reorder text on screen.
function printable(text) {
  const spelled = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, spelled);
}

// Strings become text nodes, so nothing that a user or a model wrote is ever parsed as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, name === "value" ? value : printable(value));
  }
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? printable(child) : child);
  }
  return node;
}

// Text that runs in its own direction, as Arabic does.
const prose = (text) => element("div", { class: "words", dir: "auto" }, text);
const isolated = (text) => element("bdi", {}, text);
const badge = (tone, text) => element("span", { class: `badge ${tone}` }, text);
const piece = (label, ...content) => element("div", { class: "piece" }, element("small", {}, label), content);

// Its content is made when it is first opened.
function fold(label, makeContent) {
  const node = element("details", { class: "fold" }, element("summary", {}, label));
  node.addEventListener("toggle", () => node.append(element("div", {}, makeContent())), { once: true });
  return node;
}

const SAID_IN_WORDS = new Set(["user", "assistant", "text", "result", "error", "missed", "goal"]);

// Pairs of a label and a text, such as the calls and results of one turn.
function saidList(pairs) {
  return element("dl", { class: "said" }, pairs.map(([label, text]) => [
    element("dt", { "data-label": label }, label),
    element("dd", {}, SAID_IN_WORDS.has(label) ? prose(text) : element("code", {}, text)),
  ]));
}

// A tone and a symbol. Green needs every point, every attempt at its goal, and no answer missing.
function grade(list, isComplete = true) {
  if (list.every((answer) => answer.worth === 1)) return isComplete && list.length ? ["good", "✓"] : ["missing", "?"];
  return list.some((answer) => answer.worth > 0) ? ["warning", "◐"] : ["bad", "✕"];
}

// Such as "2 of 3". Where attempts were followed, it counts those that got there.
function scoreText(list) {
  const attempts = list.filter((answer) => answer.end && answer.end !== "unanswered");
  if (attempts.length) return `${attempts.filter((answer) => answer.end === "reached").length} of ${attempts.length} got there`;
  return list.length ? `${number(points(list))} of ${list.length}` : "unanswered";
}

function scoreBadge(list, isComplete) {
  const [tone, symbol] = grade(list, isComplete && list.every((answer) => answer.end !== "unanswered"));
  return badge(tone, `${symbol} ${scoreText(list)}`);
}
