// The part of the address after "#" holds the filters and what is open, so that any view can be linked to.
const FILTER_KEYS = ["show", "model", "condition", "tag", "text", "side"];

const address = () => new URLSearchParams(location.hash.slice(1));
const filterPairs = () => [...address()].filter(([key]) => FILTER_KEYS.includes(key));
const viewPairs = () => [...address()].filter(([key]) => !FILTER_KEYS.includes(key));

const link = (pairs, attributes, ...children) =>
  element("a", { href: `#${new URLSearchParams(pairs)}`, ...attributes }, children);

// Opens a view, or closes it if there are no pairs. The filters stay.
function visit(pairs) {
  const hash = `#${new URLSearchParams([...filterPairs(), ...pairs])}`;
  if (hash !== (location.hash || "#")) history.pushState(null, "", hash);
  followAddress();
}

function cellAddress(cell) {
  // A cell of the base opens beside the one that it is compared with.
  const partner = [...cell.case.cells.values()].find((other) => baseOf(other) === cell);
  const { column } = isCurrent(cell) ? cell : partner ?? cell;
  const pairs = [["case", cell.case.id], ["on", column.model], ["in", column.condition]];
  if (column.base && column.base.model !== column.model) pairs.push(["against", column.base.model]);
  return pairs;
}
