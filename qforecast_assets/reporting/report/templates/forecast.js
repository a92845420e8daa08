const PAGE = 25;
const body = document.querySelector("#questions tbody");
const [search, cohort, count, more] = ["search", "cohort", "count", "more"].map((id) => document.getElementById(id));
const rows = [...body.rows];
const searchable = new Map(
  rows.map((row) => [row, `${row.querySelector("summary").textContent} ${row.dataset.subfield} ${row.dataset.source}`.toLowerCase()]),
);
let limit = PAGE;

function show(newLimit) {
  limit = newLimit;
  const words = search.value.toLowerCase().split(/\s+/);
  const matches = rows.filter(
    (row) => ["", row.dataset.cohort].includes(cohort.value) && words.every((word) => searchable.get(row).includes(word)),
  );
  body.replaceChildren(...matches.slice(0, limit));
  count.textContent = `${Math.min(limit, matches.length)} of ${matches.length} questions shown.`;
  more.hidden = matches.length <= limit;
  for (const note of document.querySelectorAll("[data-about]")) note.hidden = !["", note.dataset.about].includes(cohort.value);
}

for (const header of document.querySelectorAll("#questions th")) {
  header.querySelector("button").addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = (row) => row.dataset[header.dataset.key] ?? searchable.get(row);
    rows.sort((a, b) => sign * key(a).localeCompare(key(b)));
    show(PAGE);
  });
}
rows.sort((a, b) => b.dataset.probability - a.dataset.probability);
search.addEventListener("input", () => show(PAGE));
cohort.addEventListener("change", () => show(PAGE));
more.addEventListener("click", () => show(limit + 8 * PAGE));
show(PAGE);
