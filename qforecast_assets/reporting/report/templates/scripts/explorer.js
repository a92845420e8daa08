// The list of questions, drawn from the address each time that changes.

const [PAGE, MORE, ALL] = [20, 100, "all"];
const [form, table, dialog] = ["filters", "questions", "opened"].map(byId);
const had = (words) => (row) => row.outcomes?.some((one) => one.words === words);
const OUTCOMES = {
  rose: ["Rose", had("rose")],
  "not-rose": ["Did not rise", had("did not rise")],
  "taken-up": ["Taken up", had("taken up")],
  "not-taken-up": ["Not taken up", had("not taken up")],
  provisional: ["Provisional", (row) => row.outcomes?.some((one) => one.provisional)],
  unknown: ["Not known yet", (row) => !row.outcomes],
};
// The values under which each filter finds a row.
const FACETS = {
  topic: (row) => [row.topic],
  subfield: (row) => [row.subfield ?? "none"],
  kind: (row) => [row.kind],
  outlook: (row) => [row.outlook, row.neglected && "neglected", row.emerging && "emerging"],
  outcome: (row) => Object.keys(OUTCOMES).filter((name) => OUTCOMES[name][1](row)),
};
// The highest value comes first, and a row without one last.
const ORDERS = {
  rise: ["Likeliest to rise", (row) => row.rise],
  fade: ["Least likely to rise", (row) => -row.rise],
  uptake: ["Likeliest to be taken up", (row) => row.uptake],
  "no-uptake": ["Least likely to be taken up", (row) => -row.uptake],
  raised: ["Raised by most groups", (row) => row.groups ?? row.evidence?.length ?? 0],
  neglect: ["Most neglected", (row) => row.neglect],
  emerging: ["Emerging themes first", (row) => -row.place],
  grew: ["Grew most", (row) => row.seen_ratio],
};
const FIRST_ORDERS = new Map([
  ["census", "raised"],
  ["themes", "emerging"],
]);

async function unpack() {
  const text = atob(byId("packed").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const rows = data.cohorts.flatMap((cohort) => cohort.questions.map((row) => Object.assign(row, { cohort })));
  const papers = Object.entries(data.papers).map(([id, [title, authors, year, url]]) => [
    id,
    { title, authors, year, url },
  ]);
  return { ...data, rows, papers: new Map(papers) };
}

const data = await unpack();
const cohortNamed = (name) => data.cohorts.find((cohort) => cohort.name === name);

function matching(rows, state) {
  const wanted = Object.entries(FACETS).filter(([name]) => state[name]);
  const passes = (row) => wanted.every(([name, values]) => values(row).includes(state[name]));
  return search(rows.filter(passes), state.q ?? "", data);
}

// A value that these rows lack stays on offer while it is chosen, so the controls always show what filters the list.
function offer(name, options, chosen) {
  const select = form.elements[name];
  if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, `${chosen} (none here)`]);
  const drawn = JSON.stringify(options);
  if (select.drawn !== drawn)
    fill(
      select,
      options.map(([value, words]) => element("option", { value }, words)),
    );
  Object.assign(select, { drawn, value: chosen });
}

function showFacet(name, rows, chosen = "") {
  const counts = new Map();
  for (const value of present(rows.map(FACETS[name]))) counts.set(value, (counts.get(value) ?? 0) + 1);
  const values =
    name === "outcome"
      ? Object.keys(OUTCOMES).filter((value) => counts.has(value))
      : [...counts.keys()].sort(Intl.Collator("en").compare);
  const words = (value) => `${name === "outcome" ? OUTCOMES[value][0] : value} (${thousands(counts.get(value))})`;
  offer(name, [["", "Any"], ...values.map((value) => [value, words(value)])], chosen);
  form.elements[name].parentNode.hidden = !values.length && !chosen;
}

function showRows(matches, withCohort) {
  const column = (name, heading) => [heading, "number", (row) => row[name], matches.some(({ row }) => row[name])];
  const about = (row, bySources) => present([factsOf(row), bySources && "found by its papers' words"]).join(" · ");
  const columns = [
    [
      "Question",
      "question",
      (row, bySources) => [
        linkTo(row, typeset(row.question)),
        element("div", { class: "soft" }, about(row, bySources)),
        element("div", { class: "soft" }, present([row.path, !row.outlook && row.outlook_text]).join(". ")),
      ],
      true,
    ],
    ["Cohort", "figure", (row) => row.cohort.name, withCohort],
    column("rise_text", "Chance of rising"),
    column("uptake_text", "Chance of uptake"),
    ["Outcome", "outcome", outcomeTags, true],
  ].filter(([, , , shown]) => shown);
  const cells = ({ row, bySources }) =>
    columns.map(([heading, kind, of]) => element("td", { class: kind, "data-heading": heading }, of(row, bySources)));
  fill(
    table.tHead,
    element(
      "tr",
      {},
      columns.map(([heading, kind]) => element("th", { scope: "col", class: kind }, heading)),
    ),
  );
  fill(
    table.tBodies[0],
    matches.map((match) => element("tr", {}, cells(match))),
  );
  table.hidden = !matches.length;
}

function describe(cohort) {
  if (!cohort) return "Cohorts differ in their models, instruments, standing and verdicts. An opened question gives its own.";
  return present([
    `Outcome window ${cohort.window}${cohort.embargoed ? ", embargoed" : ""}.`,
    cohort.attention && `Attention: ${provenance(cohort.attention)}`,
    cohort.attention?.verdict,
    cohort.uptake && `Uptake: ${provenance(cohort.uptake)}`,
    cohort.uptake?.verdict,
  ]).join(" ");
}

function showList(state) {
  const cohort = state.cohort === ALL ? null : (cohortNamed(state.cohort) ?? cohortNamed(data.leading));
  const everything = cohort?.questions ?? data.rows;
  const visible = (row) => !row.control || state.controls;
  const rows = everything.filter(visible);
  const orders = Object.entries(ORDERS).filter(
    ([name, [, of]]) => name === "raised" || rows.some((row) => Number.isFinite(of(row))),
  );
  const named = (wanted) => orders.find(([name]) => name === wanted);
  const [order, [, valueOf]] = named(state.sort) ?? named(FIRST_ORDERS.get(cohort?.set)) ?? orders[0];
  const key = ({ row }) => (Number.isFinite(valueOf(row)) ? valueOf(row) : -Number.MAX_VALUE);
  const found = matching(everything, state);
  const matches = found.filter(({ row }) => visible(row)).sort((a, b) => key(b) - key(a));
  const limit = Math.max(PAGE, parseInt(state.show) || 0);

  if (form.elements.q.value !== (state.q ?? "")) form.elements.q.value = state.q ?? "";
  const cohorts = data.cohorts.map(({ name, cutoff, set }) => [name, `${cutoff}, ${set}`]);
  offer("cohort", [...cohorts, [ALL, "All cohorts"]], cohort?.name ?? ALL);
  offer(
    "sort",
    orders.map(([name, [words]]) => [name, words]),
    order,
  );
  for (const name in FACETS) showFacet(name, rows, state[name]);
  form.elements.controls.checked = Boolean(state.controls);
  form.elements.controls.parentNode.hidden = !state.controls && rows.length === everything.length;

  const link = (words, href) => [" ", element("a", { href }, words)];
  const filtered = ["q", ...Object.keys(FACETS)].some((name) => state[name]);
  const elsewhere = cohort && filtered && !matches.length ? matching(data.rows.filter(visible), state).length : 0;
  const hidden = found.length - matches.length;
  fill(
    byId("count"),
    element("b", {}, matches.length ? counted(matches.length, "question") : "No question matches"),
    matches.length > limit ? `, the first ${thousands(limit)} shown.` : ".",
    hidden > 0 && ` ${counted(hidden, "control")} hidden.`,
    elsewhere > 0 && link(`See ${thousands(elsewhere)} in other cohorts.`, addressWith({ cohort: ALL }, "explore")),
    filtered && link("Clear the filters.", `#explore?${new URLSearchParams({ cohort: state.cohort ?? "" })}`),
  );
  byId("about").textContent = describe(cohort);
  showRows(matches.slice(0, limit), !cohort);
  byId("more").hidden = matches.length <= limit;
}

function showQuestion(id, cohort) {
  const row = (cohortNamed(cohort)?.questions ?? data.rows).find((one) => one.id === id);
  if (!row) return dialog.close();
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  const body = element("div", {});
  fill(dialog, close, body);
  if (!dialog.open) dialog.showModal();
  fill(body, questionView(row, data, body.clientWidth));
  close.firstChild.focus();
  dialog.scrollTop = 0;
}

let listed;

function show() {
  const { open, of, ...state } = here().state;
  // The list is left alone when a question opens or closes, so that the focus returns to its link.
  if (listed !== JSON.stringify(state)) showList(state);
  listed = JSON.stringify(state);
  showQuestion(open, of);
}

// `cause` marks the entry as ours, and says what made it.
function go(target, cause, replace = false) {
  history[replace || target === location.hash ? "replaceState" : "pushState"]({ cause }, "", target);
  show();
}

function reveal(section) {
  const target = byId(section);
  if (!target) return;
  target.scrollIntoView();
  if (dialog.open) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

function arrive() {
  const isNew = !history.state;
  if (isNew) history.replaceState({}, "");
  show();
  if (isNew) reveal(here().section);
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  const value = target.type === "checkbox" && !target.checked ? "" : target.value;
  // A search is one step back, however many keys it took.
  const typing = target.name === "q" && history.state?.cause === "q";
  go(addressWith({ [target.name]: value, show: "" }, "explore"), target.name, typing);
});
byId("more").addEventListener("click", () => {
  const shown = table.tBodies[0].rows.length;
  go(addressWith({ show: shown + MORE }, "explore"), "more", true);
  table.tBodies[0].rows[shown].querySelector("a").focus({ preventScroll: true });
});
document.addEventListener("click", (event) => {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(resolved(href), "link");
  reveal(parsed(href).section);
});
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => {
  if (!dialog.open && here().state.open) go(addressWith({ open: "", of: "" }), "close");
});
addEventListener("popstate", arrive);

// An area's name in the picture leads to its questions.
const topics = new Set(data.rows.map((row) => row.topic));
for (const name of document.querySelectorAll("[data-name=field] .role-axis-label text")) {
  if (!topics.has(name.textContent)) continue;
  name.classList.add("topic");
  name.addEventListener("click", () => {
    go(address("explore", { topic: name.textContent }), "link");
    reveal("explore");
  });
}

form.hidden = false;
form.querySelector("details").open =
  matchMedia("(min-width: 40rem)").matches || ["cohort", ...Object.keys(FACETS)].some((name) => here().state[name]);
arrive();
