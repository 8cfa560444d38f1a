// Draws what the address says, and keeps the address up to date.
let drawnFilters = null;

const chosenFilters = () => new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));

// Tables that have not changed are left alone, so that they keep their focus and their scrolling.
function drawTables() {
  const chosen = String(chosenFilters());
  if (chosen === drawnFilters) return;
  drawnFilters = chosen;
  const selection = filtered();
  drawGrid(selection);
  drawMatrix(selection);
}

function followAddress() {
  const view = address();
  for (const key of FILTER_KEYS) {
    const field = filters.elements[key];
    if (!field) continue;
    field.value = view.get(key) ?? "";
    if (field.selectedIndex === -1) field.value = "";
  }
  drawTables();
  drawDetail(view);
}

function followFilters() {
  drawTables();
  history.replaceState(null, "", `#${chosenFilters()}`);
}

function followLink(event) {
  const anchor = event.target.closest("a");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit([...new URLSearchParams(anchor.hash.slice(1))]);
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

fillFilters();
for (const field of filters.elements) field.addEventListener("input", followFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
detail.addEventListener("close", () => {
  if (!detail.open && viewPairs().length) visit([]);
});
document.addEventListener("click", followLink);
window.addEventListener("hashchange", followAddress);
byId("theme").addEventListener("click", switchTheme);
byId("to-cases").addEventListener("click", () => {
  byId("cases").scrollIntoView();
  filters.elements.show.focus();
});
followAddress();
if (filterPairs().length) byId("cases").scrollIntoView();
