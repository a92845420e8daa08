// The list on screen as a spreadsheet: all of its rows, in its order.

const COLUMNS = {
  question_id: (row) => row.id,
  question: (row) => plain(row.question),
  cutoff: (row) => row.cohort.cutoff,
  question_set: (row) => row.cohort.set,
  area: (row) => row.topic,
  subfield: (row) => row.subfield,
  kind: (row) => row.kind,
  groups: (row) => row.groups,
  outlook: (row) => row.outlook,
  emerging: (row) => row.emerging,
  neglected: (row) => row.neglected,
  recent: (row) => row.recent,
  chance_of_rising: (row) => row.rise,
  chance_of_uptake: (row) => row.uptake,
  ...Object.fromEntries(
    ["past", "now", "expected", "low", "high", "after"].map((name) => [`share_${name}`, (row) => row[`share_${name}`]]),
  ),
  outcome: (row) => row.outcomes?.map((one) => one.words).join("; "),
  query: (row) => row.query,
  authors: (row) => row.authors?.map(([name]) => plain(name)).join("; "),
  control: (row) => row.control || undefined,
};

// Each row says how the list was chosen and how far to trust it, so that neither is lost when rows are copied.
function saveList(rows, choices, data) {
  const columns = Object.entries(COLUMNS).filter(([, of]) => rows.some((row) => of(row) !== undefined));
  const origin = data.simulated ? "Simulated data" : data.field;
  const table = rows.map((row) => ({
    ...Object.fromEntries(columns.map(([name, of]) => [name, of(row)])),
    filters: choices.map(([name, value]) => `${name}: ${value}`).join("; "),
    about: `${origin}. ${describe(row.cohort)}`,
  }));
  const named = choices.filter(([name]) => name !== "Order").map(([, value]) => value);
  save(`${fileName(data.field, ...named)}.csv`, new Blob([asCsv(table)], { type: "text/csv" }));
}
