// What narrows the list, and what orders it.

const had = (outcome, happened) => (row) =>
  row.outcomes?.some((one) => one.outcome === outcome && one.happened === happened && !one.provisional);
const isWithheld = (row) => Boolean(row.withheld);
// No outcome will ever come.
const isUncounted = (row) => isWithheld(row) && !row.cohort.uptake;
const OUTCOMES = {
  rose: ["Rose", had("attention", true)],
  "not-rose": ["Did not rise", had("attention", false)],
  "taken-up": ["Taken up", had("uptake", true)],
  "not-taken-up": ["Not taken up", had("uptake", false)],
  provisional: ["Provisional", (row) => row.outcomes?.some((one) => one.provisional)],
  unknown: ["Not known yet", (row) => !row.outcomes && !isUncounted(row)],
  uncounted: ["Not counted", (row) => !row.outcomes && isUncounted(row)],
};
// The values under which each filter finds a row.
const FACETS = {
  topic: (row) => [row.topic],
  subfield: (row) => [row.subfield ?? "none"],
  kind: (row) => [row.kind],
  outlook: (row) => [row.outlook ?? (isWithheld(row) && "no forecast"), ...["neglected", "recent", "emerging", "fading"].filter((view) => row[view] && view !== row.outlook)],
  outcome: (row) => Object.keys(OUTCOMES).filter((name) => OUTCOMES[name][1](row)),
};
// The highest value comes first, and a row without one last.
const ORDERS = {
  rise: ["Likeliest to rise", (row) => row.rise],
  fade: ["Least likely to rise", (row) => -row.rise],
  uptake: ["Likeliest to be taken up", (row) => row.uptake],
  "no-uptake": ["Least likely to be taken up", (row) => -row.uptake],
  raised: ["Raised by most groups", (row) => row.groups ?? row.evidence?.length],
  neglect: ["Most neglected", (row) => row.neglect],
  emerging: ["Emerging themes first", (row) => row.rank && -row.place],
  fading: ["Fading themes first", (row) => row.rank && row.rank + (row.fading ? 1e6 : 0)],
  grew: ["Grew most", (row) => row.seen_ratio],
};
const FIRST_ORDERS = new Map([
  ["census", "raised"],
  ["themes", "emerging"],
]);

// Of the matches of a search, those that every filter lets through, or every filter but one.
function filtered(matches, state, except) {
  const wanted = Object.entries(FACETS).filter(([name]) => state[name] && name !== except);
  return matches.filter(({ row }) => wanted.every(([name, values]) => values(row).includes(state[name])));
}

// Ties keep the order in which the commands list them.
function ordered(matches, order) {
  const valueOf = ORDERS[order][1];
  const key = ({ row }) => (Number.isFinite(valueOf(row)) ? valueOf(row) : -Number.MAX_VALUE);
  return matches.toSorted((one, other) => key(other) - key(one) || one.row.place - other.row.place);
}
