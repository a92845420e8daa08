// The list of questions, drawn from the address each time that changes.

const [PAGE, MORE, ALL] = [20, 100, "all"];
const [form, table, dialog] = ["filters", "questions", "opened"].map(byId);

async function unpack() {
  const text = atob(byId("packed").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const rows = (data.questions.id ?? []).map(() => ({}));
  for (const [name, values] of Object.entries(data.questions))
    values.forEach((value, index) => value === null || (rows[index][name] = value));
  rows.sort((one, other) => one.cohort - other.cohort || one.place - other.place);
  for (const row of rows) row.cohort = data.cohorts[row.cohort];
  for (const cohort of data.cohorts) cohort.questions = rows.filter((row) => row.cohort === cohort);
  const papers = Object.entries(data.papers).map(([id, [title, authors, year, url]]) => [
    id,
    { title, authors, year, url },
  ]);
  return { ...data, rows, papers: new Map(papers) };
}

const data = await unpack();
const link = (words, href) => [" ", element("a", { href }, words)];
const cohortNamed = (name) => data.cohorts.find((cohort) => cohort.name === name);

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

// Each value is shown with the length of the list that choosing it would give.
function showFacet(name, rows, matches, chosen = "") {
  const counts = new Map(present(rows.map(FACETS[name])).map((value) => [value, 0]));
  const isUseful = counts.size > 1 || (counts.size > 0 && name !== "kind" && name !== "subfield");
  for (const value of present(matches.map(({ row }) => FACETS[name](row)))) counts.set(value, counts.get(value) + 1);
  for (const [value, count] of counts) if (!count && value !== chosen) counts.delete(value);
  const values =
    name === "outcome"
      ? Object.keys(OUTCOMES).filter((value) => counts.has(value))
      : [...counts.keys()].sort(Intl.Collator("en").compare);
  const words = (value) => `${name === "outcome" ? OUTCOMES[value][0] : value} (${thousands(counts.get(value))})`;
  offer(name, [["", "Any"], ...values.map((value) => [value, words(value)])], chosen);
  form.elements[name].parentNode.hidden = !isUseful && !chosen;
}

function showRows(matches, cohort) {
  const column = (name, heading) => [heading, "number", (row) => row[name], matches.some(({ row }) => row[name])];
  const about = (row, bySources) => present([factsOf(row), bySources && "found by its papers' words"]).join(" · ");
  const columns = [
    [
      capitalised(nounOf(cohort)),
      "question",
      (row, bySources) => [
        linkTo(row, typeset(row.question)),
        element("div", { class: "soft" }, about(row, bySources)),
        element("div", { class: "soft" }, present([row.path, !row.outlook && row.outlook_text]).join(". ")),
      ],
      true,
    ],
    ["List", "figure", (row) => listName(row.cohort), !cohort],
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
  if (!cohort) return "The lists differ in their models, instruments, standing and verdicts. Open an item for its own.";
  return present([
    `Outcome window ${cohort.window}${cohort.embargoed ? ", embargoed" : ""}.`,
    cohort.attention?.verdict,
    cohort.uptake?.verdict,
  ]).join(" ");
}

// What the controls say, less their counts.
function choices() {
  const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
  const words = (select) => select.selectedOptions[0].text.replace(/ \([\d,]+\)$/, "");
  return [
    ...(form.elements.q.value ? [["Search", form.elements.q.value]] : []),
    ...chosen.map((select) => [select.parentNode.firstChild.data, words(select)]),
  ];
}

// Where else the search finds something: the other kind of item at this cutoff or, failing all here, any list.
function elsewhere(cohort, state, isEmpty) {
  const among = (rows) =>
    filtered(
      search(
        rows.filter((row) => !row.control || state.controls),
        state.q ?? "",
        data,
      ),
      state,
    );
  const otherSet = { census: "themes", themes: "census" }[cohort.set];
  const other = cohortNamed(`${cohort.cutoff}/${otherSet}`);
  const beside = other && state.q ? among(other.questions).length : 0;
  const anywhere = isEmpty ? among(data.rows).length : 0;
  return [
    beside > 0 && link(`See ${counted(beside, nounOf(other))}.`, addressWith({ cohort: other.name }, "explore")),
    anywhere > beside && link(`See ${thousands(anywhere)} in other lists.`, addressWith({ cohort: ALL }, "explore")),
  ];
}

function showList(state) {
  const name = state.cohort || data.leading;
  const cohort = cohortNamed(name);
  const isUnknown = !cohort && name !== ALL;
  const everything = name === ALL ? data.rows : (cohort?.questions ?? []);
  const visible = (row) => !row.control || state.controls;
  const rows = everything.filter(visible);
  const usable = Object.keys(ORDERS).filter((order) => rows.some((row) => Number.isFinite(ORDERS[order][1](row))));
  const orders = usable.length ? usable : ["raised"];
  const order = [state.sort, FIRST_ORDERS.get(cohort?.set), ...orders].find((wanted) => orders.includes(wanted));
  const found = search(everything, state.q ?? "", data);
  const shown = found.filter(({ row }) => visible(row));
  const matches = ordered(filtered(shown, state), order);
  const limit = Math.max(PAGE, parseInt(state.show) || 0);

  if (form.elements.q.value !== (state.q ?? "")) form.elements.q.value = state.q ?? "";
  offer("cohort", [...data.cohorts.map((one) => [one.name, listName(one)]), [ALL, "All lists"]], name);
  offer(
    "sort",
    orders.map((one) => [one, ORDERS[one][0]]),
    order,
  );
  for (const facet in FACETS) showFacet(facet, rows, filtered(shown, state, facet), state[facet]);
  form.elements.controls.checked = Boolean(state.controls);
  form.elements.controls.parentNode.hidden = !state.controls && rows.length === everything.length;

  const isFiltered = ["q", ...Object.keys(FACETS)].some((facet) => state[facet]);
  const hidden = filtered(found, state).length - matches.length;
  const none = isUnknown ? `No list in this report is called “${name}”` : `No ${nounOf(cohort)} matches`;
  fill(
    byId("count"),
    element("b", {}, matches.length ? counted(matches.length, nounOf(cohort)) : none),
    matches.length > limit ? `, the first ${thousands(limit)} shown.` : ".",
    hidden > 0 && ` ${counted(hidden, "control")} hidden.`,
    cohort && isFiltered && elsewhere(cohort, state, !matches.length),
    isUnknown && link("See the latest list.", addressWith({ cohort: "" }, "explore")),
    isFiltered && link("Clear the filters.", `#explore?${new URLSearchParams({ cohort: state.cohort ?? "" })}`),
  );
  byId("about").textContent = isUnknown ? "" : describe(cohort);
  showRows(matches.slice(0, limit), cohort);
  byId("more").hidden = matches.length <= limit;
  byId("save").hidden = !matches.length;
  byId("save").onclick = () =>
    saveList(
      matches.map(({ row }) => row),
      choices(),
      data,
    );
}

// An address that names no list means the one on screen, or else the latest that has the item.
function viewOf(id, of, onScreen, width) {
  const named = data.rows.filter((row) => row.id === id);
  const row = named.find((one) => one.cohort.name === (of || onScreen)) ?? (!of && named[0]);
  if (row) return questionView(row, data, width);
  return [
    element("h2", { id: "opened-title" }, "Not in this report"),
    element(
      "p",
      {},
      `There is no item “${id}”${of ? ` in the list “${of}”` : ""}. The link may be from another report.`,
    ),
    part(
      "It is in",
      bullets(named, (one) => element("li", {}, linkTo(one, listName(one.cohort)))),
    ),
  ];
}

function showQuestion(id, of, onScreen) {
  if (!id) return dialog.close();
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  const body = element("div", {});
  fill(dialog, close, body);
  if (!dialog.open) dialog.showModal();
  fill(body, viewOf(id, of, onScreen, body.clientWidth));
  close.firstChild.focus();
  dialog.scrollTop = 0;
}

let listed;

function show() {
  const { open, of, ...state } = here().state;
  // The list is left alone when a question opens or closes, so that the focus returns to its link.
  if (listed !== JSON.stringify(state)) showList(state);
  listed = JSON.stringify(state);
  showQuestion(open, of, state.cohort);
}

// `cause` marks the entry as ours, and says what made it. `opened` counts the entries that open items have added.
function go(target, cause, replace = false) {
  const isStep = !replace && target !== location.hash;
  const opened = parsed(target).state.open ? (history.state?.opened ?? 0) + Number(isStep) : 0;
  history[isStep ? "pushState" : "replaceState"]({ cause, opened }, "", target);
  show();
}

// Closing takes back the steps that opening made, so that Back never opens the item again.
async function leaveItem() {
  const steps = history.state?.opened;
  if (steps) {
    const back = new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
    history.go(-steps);
    await back;
  }
  // The reader came by a link to an item.
  if (here().state.open) go(addressWith({ open: "", of: "" }), "close", true);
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
  if (!dialog.open && here().state.open) leaveItem();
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

const isWide = matchMedia("(min-width: 40rem)").matches;
// On a phone the whole map fits a screen or two with its areas folded.
for (const area of document.querySelectorAll(".areas details:not(:first-child)")) area.open = isWide;
form.hidden = false;
form.querySelector("details").open = isWide || ["cohort", ...Object.keys(FACETS)].some((name) => here().state[name]);
arrive();
