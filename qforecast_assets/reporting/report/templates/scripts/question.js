// One question, opened.

const linkTo = (row, ...children) =>
  element("a", { href: address("", { open: row.id, of: row.cohort.name }) }, children);
const SETS = new Map([
  ["census", ["Problems", "problem"]],
  ["themes", ["Themes", "theme"]],
  ["generated", ["Questions", "question"]],
]);
const listName = ({ set, cutoff }) => `${SETS.get(set)?.[0] ?? `Set “${set}”`} at ${cutoff}`;
const nounOf = (cohort) => (cohort ? (SETS.get(cohort.set)?.[1] ?? "question") : "item");
const soft = (...children) => element("p", { class: "soft" }, children);

function outcomeTags(row) {
  const tag = (words, kind) => [element("span", { class: `tag ${kind}` }, words), " "];
  if (!row.outcomes && isUncounted(row)) return tag("not counted", "unknown");
  if (!row.outcomes) return tag(row.cohort.embargoed ? "embargoed" : "no label", "unknown");
  return row.outcomes.map((one) =>
    tag(one.words, `${one.happened ? "yes" : "no"}${one.provisional ? " provisional" : ""}`),
  );
}

function provenance(track) {
  const model = track.model ? `model ${track.model}` : "no forecast";
  return `${model}; instrument ${track.instrument}${track.standing && `; standing ${track.standing}`}.`;
}

function citation(paper, sentence) {
  const title = typeset(paper.title);
  const attributes = { href: paper.url, target: "_blank", rel: "noreferrer" };
  return element(
    "li",
    {},
    paper.url ? element("a", attributes, title) : element("cite", {}, title),
    element("span", { class: "soft" }, paper.year && ` (${paper.year}) `, typeset(paper.authors)),
    sentence && sentence !== paper.title && element("blockquote", {}, typeset(sentence)),
  );
}

function part(heading, ...children) {
  return present(children).length > 0 && [element("h3", {}, heading), children];
}

const bullets = (items = [], make) =>
  items.length > 0 &&
  element(
    "ul",
    {},
    items.map((item) => make(item)),
  );
const reasons = (lines) => bullets(lines, (line) => element("li", {}, typeset(line)));
const chance = (text, of, track, words) => [
  element(
    "p",
    { class: "chance" },
    element("b", {}, text, element("small", {}, `chance of ${of}`)),
    element("span", {}, words),
  ),
  soft(track.verdict),
];
const soFar = (track) =>
  track.provisional ? ` This is provisional: it rests on papers up to ${track.seen_through}.` : "";

function attentionForecast(row) {
  const { attention } = row.cohort;
  const words = [row.path && element("div", {}, `${row.path}.`), element("div", {}, row.outlook_text)];
  return [
    row.rise_text ? chance(row.rise_text, "rising", attention, words) : element("p", {}, words),
    row.coverage && !row.outlook_text.includes(row.coverage) && element("p", { class: "banner" }, row.coverage),
  ];
}

const factsOf = (row) => [
  row.topic ?? row.subfield,
  !["open problem", "theme"].includes(row.kind) && row.kind,
  row.groups > 1 && [`raised by ${row.groups} groups`, row.course],
  row.emerging && "emerging",
  row.fading ? "fading" : row.outlook !== "unclear" && row.outlook,
  row.neglected && "neglected",
];

// The statement that gave the wording, and then all of them under a bar for each year.
function statementsOf(evidence = [], data, quotes) {
  if (evidence.length <= 2) return quotes(evidence);
  const years = Map.groupBy(evidence, ([id]) => data.papers.get(id).year);
  const papersIn = (statements) => new Set(statements.map(([id]) => id)).size;
  const most = Math.max(...[...years.values()].map(papersIn));
  const ofYear = ([year, statements]) => {
    const bar = element("i", { style: `width: ${(60 * papersIn(statements)) / most}%` });
    const size = element("span", {}, bar, counted(papersIn(statements), "paper"));
    const summary = element("summary", {}, element("span", {}, year ?? "?"), size);
    return element("details", { class: "year" }, summary, quotes(statements));
  };
  return [
    quotes(evidence.slice(0, 1)),
    soft("Open a year to read its statements."),
    [...years].sort(([one], [other]) => other - one).map(ofYear),
  ];
}

function seenWords(row) {
  if (!row.seen_times) return "";
  const bar = row.share_now >= row.share_past ? "its share at the cutoff" : "its long-run share";
  return `${row.seen_text}, which is ${row.seen_times} ${bar}.`;
}

function problemsOf(row, data) {
  const census = data.cohorts.find(({ cutoff, set }) => cutoff === row.cohort.cutoff && set === "census");
  const problems = row.problems?.map((id) => census?.questions.find((one) => one.id === id));
  return bullets(present(problems ?? []), (one) => element("li", {}, linkTo(one, typeset(one.question))));
}

function peopleOf(row, cite) {
  const names = row.authors?.map(([name, papers], index) => [
    index > 0 && ", ",
    element("a", { href: address("explore", { cohort: row.cohort.name, q: plain(name) }) }, typeset(name)),
    ` (${papers})`,
  ]);
  return [
    names && element("p", {}, "Most active, by matching papers: ", names),
    row.latest_papers && [soft("The latest papers up to the cutoff:"), bullets(row.latest_papers, cite)],
  ];
}

// Without a label there is no count either, which would be the outcome under another name.
function readingSince(row, cite) {
  const { cutoff, embargoed, listed_through, window_end } = row.cohort;
  const outcome = embargoed ? `The outcome is embargoed until the papers reach ${window_end}.` : "";
  if (!listed_through || (!embargoed && !row.later_papers)) return outcome && soft(outcome);
  if (listed_through === cutoff) return soft(`The study has no papers from after ${cutoff} yet. ${outcome}`);
  if (!row.later_papers) return soft(`No paper up to ${listed_through} matches it. ${outcome}`);
  return [
    soft(`The latest papers up to ${listed_through}, for reading. They are neither counted nor judged. ${outcome}`),
    bullets(row.later_papers, cite),
  ];
}

function papersSince(row, cite) {
  const { attention } = row.cohort;
  if (!row.seen_text) return readingSince(row, cite);
  const count = yearsOf(row).reduce((sum, year) => sum + (year.later ? year.near : 0), 0);
  const latest = count > row.later_papers?.length ? " The latest:" : "";
  return [
    element(
      "p",
      {},
      `${row.seen_text} of the field, with ${counted(count, "matching paper")}.${soFar(attention)}${latest}`,
    ),
    bullets(row.later_papers, cite),
  ];
}

function questionView(row, data, width) {
  const { attention, uptake, window } = row.cohort;
  const cite = (id, sentence) => citation(data.papers.get(id), sentence);
  const quotes = (evidence) => bullets(evidence, ([id, sentence]) => cite(id, sentence));
  const raisers = new Set(row.evidence?.map(([id]) => id)).size;
  const others = data.rows.filter((other) => other.id === row.id && other !== row);
  const judged = row.outcomes?.find((one) => one.outcome === "uptake");
  return [
    soft(present([data.simulated && "Simulated", listName(row.cohort), factsOf(row)]).join(" · ")),
    element("h2", { id: "opened-title" }, typeset(row.question)),
    row.control && element("p", { class: "banner" }, "A control: this question was made weak on purpose."),
    attention && attentionForecast(row),
    row.uptake_text &&
      chance(row.uptake_text, "uptake", uptake, `It is taken up if a paper of ${window} investigates it.`),
    element("p", {}, "Outcome: ", outcomeTags(row), seenWords(row)),
    row.near && trendFigure(row, data, width),
    row.trend &&
      element("p", {}, `The topic's trend is ${row.trend}.`.replace("is too few", "is unknown, with too few")),
    part(
      "What is counted",
      row.query && [
        element("p", {}, element("code", {}, row.query)),
        soft(
          "A paper counts if its title or opening matches this query. If that is wider or narrower than the subject, so is the path.",
          row.evidence && " The few papers that it was drawn from are left out, since they are bound to match.",
        ),
      ],
    ),
    part(row.uptake_reasons ? "Why it may rise or fade" : "Why", reasons(row.rise_reasons)),
    part(row.rise_reasons ? "Why it may be taken up, or not" : "Why", reasons(row.uptake_reasons)),
    part(
      `Raised by ${counted(raisers, "paper")}${raisers > 1 && row.groups ? `, from ${counted(row.groups, "group")}` : ""}`,
      statementsOf(row.evidence, data, quotes),
    ),
    part("Drawn with it, but only related", quotes(row.related_evidence)),
    part("Its open problems", problemsOf(row, data)),
    part("Who works on it", peopleOf(row, cite)),
    part("Papers since", papersSince(row, cite)),
    judged &&
      part(
        judged.happened ? "Taken up by" : "No paper was judged to take it up",
        bullets(row.supporting_ids?.filter(Boolean), cite),
        soft(row.rationale && ["The judge: ", typeset(row.rationale)], soFar(uptake)),
      ),
    part(
      "In other lists",
      bullets(others, (other) =>
        element(
          "li",
          {},
          linkTo(other, listName(other.cohort)),
          other.rise_text && `: ${other.rise_text} chance of rising${other.superseded ? " (superseded)" : ""}`,
          " ",
          outcomeTags(other),
        ),
      ),
    ),
    element(
      "footer",
      {},
      [row.id, attention && `Attention: ${provenance(attention)}`, uptake && `Uptake: ${provenance(uptake)}`].map(
        (line) => line && element("div", {}, line),
      ),
    ),
  ];
}
