// One question, opened.

const QUOTED = 3;
const linkTo = (row, ...children) =>
  element("a", { href: address("", { open: row.id, of: row.cohort.name }) }, children);
const soft = (...children) => element("p", { class: "soft" }, children);
const multiple = (ratio) => ratio.toFixed(ratio < 0.1 || Math.abs(ratio - 1) < 0.1 ? 2 : 1);

function outcomeTags(row) {
  const tag = (words, kind) => [element("span", { class: `tag ${kind}` }, words), " "];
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
const chance = (text, track, words) => [
  element("p", { class: "chance" }, element("b", {}, text), element("span", {}, words)),
  soft(track.verdict),
];
const soFar = (track) =>
  track.provisional ? ` This is provisional: it rests on papers up to ${track.seen_through}.` : "";

function attentionForecast(row) {
  if (row.rise === undefined)
    return row.cohort.attention.model && soft("Too few papers are near it for a forecast of attention.");
  const range = `${multiple(row.ratio_low)} to ${multiple(row.ratio_high)}`;
  return chance(
    row.rise_text,
    row.cohort.attention,
    `chance of rising in ${row.cohort.window}. Its share of the field is forecast at ${multiple(row.ratio)} times what it was (80% interval ${range}).`,
  );
}

// Without a label there is no count either, which would be the outcome under another name.
function readingSince(row, cite) {
  const { cutoff, embargoed, listed_through, window_end } = row.cohort;
  const outcome = embargoed ? `The outcome is embargoed until the papers reach ${window_end}.` : "";
  if (!listed_through || (!embargoed && !row.later_papers)) return outcome && soft(outcome);
  if (listed_through === cutoff) return soft(`The study has no papers from after ${cutoff} yet. ${outcome}`);
  if (!row.later_papers) return soft(`No paper up to ${listed_through} is near it. ${outcome}`);
  return [
    soft(`The closest papers up to ${listed_through}, for reading. They are neither counted nor judged. ${outcome}`),
    bullets(row.later_papers, cite),
  ];
}

function papersSince(row, cite) {
  const { attention } = row.cohort;
  if (row.seen_ratio === undefined) return readingSince(row, cite);
  const count = yearsOf(row).reduce((sum, year) => sum + (year.later ? year.near : 0), 0);
  const closest = count > row.later_papers?.length ? " The closest:" : "";
  return [
    element(
      "p",
      {},
      `${counted(count, "near paper")}, or ${multiple(row.seen_ratio)} times its earlier share.${soFar(attention)}${closest}`,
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
    soft(
      [data.simulated && "Simulated", row.cohort.name, row.subfield, row.kind, row.neglected && "neglected"]
        .filter(Boolean)
        .join(" · "),
    ),
    element("h2", { id: "opened-title" }, typeset(row.question)),
    row.control && element("p", { class: "banner" }, "A control: this question was made weak on purpose."),
    attention && attentionForecast(row),
    row.uptake_text && chance(row.uptake_text, uptake, `chance that a paper of ${window} takes it up.`),
    element("p", {}, "Outcome: ", outcomeTags(row)),
    row.near && trendFigure(row, data.simulated, width),
    row.trend &&
      element("p", {}, `The topic's trend is ${row.trend}.`.replace("is too few", "is unknown, with too few")),
    part(row.uptake_reasons ? "Why it may rise or fade" : "Why", reasons(row.rise_reasons)),
    part(row.rise_reasons ? "Why it may be taken up, or not" : "Why", reasons(row.uptake_reasons)),
    part(
      `Raised by ${counted(raisers, "paper")}${raisers > 1 && row.groups ? `, from ${counted(row.groups, "group")}` : ""}`,
      quotes(row.evidence?.slice(0, QUOTED)),
      row.evidence?.length > QUOTED &&
        element("details", {}, element("summary", {}, "Show the rest"), quotes(row.evidence.slice(QUOTED))),
    ),
    part("Papers since", papersSince(row, cite)),
    judged &&
      part(
        judged.happened ? "Taken up by" : "No paper was judged to take it up",
        bullets(row.supporting_ids?.filter(Boolean), cite),
        soft(row.rationale && ["The judge: ", typeset(row.rationale)], soFar(uptake)),
      ),
    part(
      "In other cohorts",
      bullets(others, (other) =>
        element(
          "li",
          {},
          linkTo(other, other.cohort.name),
          other.rise_text && `: ${other.rise_text} chance of rising`,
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
