// A question's share of papers by year, with what was forecast and what was seen.

const [INK, SOFT, PAST, SINCE, FORECAST] = ["#1f2933", "#596675", "#a9b8c9", "#1d5fa8", "#c2540a"];
const [PER, NOW_YEARS] = [1000, 2];

function yearsOf(row) {
  return row.cohort.years.map(({ end, papers }, index) => {
    const near = row.near?.[index] ?? 0;
    const share = row.shares?.[index] ?? (papers ? near / papers : 0);
    return { end, near, papers, share: PER * share, later: end > row.cohort.cutoff };
  });
}

function roundStep(top) {
  const power = 10 ** Math.floor(Math.log10(top / 4));
  return power * [1, 2, 5, 10].find((times) => top / (times * power) <= 5);
}

function wrapped(text, length) {
  return text.match(new RegExp(`\\S.{0,${length - 1}}(?=\\s|$)|\\S{${length}}`, "g")) ?? [];
}

function trendChart(row, years, levels, notes, width) {
  const { cohort } = row;
  const label = (x, y, text, more) => shape("text", { x, y, fill: SOFT, ...more }, text);
  const [left, right, top, bottom] = [48, width - 8, 30, 190];
  const pastYears = years.filter((year) => !year.later).length;
  const ahead = cohort.attention ? parseInt(cohort.window_end) - parseInt(cohort.cutoff) : 0;
  const slots = Math.max(years.length, pastYears + ahead);
  const highest = Math.max(...years.map((year) => year.share), levels.high ?? 0) || 1;
  const step = roundStep(highest);
  const steps = Math.ceil(highest / step);
  const x = (slot) => left + ((right - left) * slot) / slots;
  const y = (share) => bottom - ((bottom - top) * share) / (steps * step);
  const level = (from, share, style) => shape("line", { x1: x(from), x2: right, y1: y(share), y2: y(share), ...style });
  const box = (from, to, low, high, style, ...title) =>
    shape("rect", { x: x(from), width: x(to) - x(from), y: y(high), height: y(low) - y(high), ...style }, title);

  const grid = Array.from({ length: steps + 1 }, (_, index) => [
    level(0, index * step, { stroke: index ? "#e8ecf0" : SOFT }),
    label(left - 6, y(index * step) + 4, `${Number(((100 * index * step) / PER).toPrecision(3))}%`, { "text-anchor": "end" }),
  ]);
  const every = Math.ceil(34 / (x(1) - x(0)));
  const ticks = Array.from({ length: slots }, (_, slot) => {
    const year = parseInt(cohort.cutoff) + slot + 1 - pastYears;
    return (slot + 1 - pastYears) % every === 0 && label(x(slot + 0.5), bottom + 16, year, { "text-anchor": "middle" });
  });
  const hollow = { fill: "white", stroke: SINCE, "stroke-dasharray": "3 2" };
  const since = cohort.attention?.provisional ? hollow : { fill: SINCE };
  const bars = years.map((year, slot) => {
    const title = shape(
      "title",
      {},
      `${counted(year.near, row.query ? "matching paper" : "near paper")}${year.papers ? ` of ${thousands(year.papers)}` : ""} in the year to ${year.end}`,
    );
    return box(slot + 0.2, slot + 0.8, 0, year.share, year.later ? since : { fill: PAST }, title);
  });
  const band = { fill: FORECAST, opacity: 0.18 };
  const dashed = { stroke: SOFT, "stroke-dasharray": "4 4" };
  const solid = { stroke: SOFT, "stroke-width": 2 };
  const key = (style) => shape("line", { x2: 16, y1: -4, y2: -4, ...style });
  const keys = present([
    levels.past && [{ mark: key(dashed), text: "Long-run share" }],
    levels.now !== undefined && [{ mark: key(solid), text: "Share now" }],
    levels.high && [
      {
        mark: [key({ stroke: FORECAST, "stroke-width": 2 }), key({ ...band, stroke: FORECAST, "stroke-width": 12 })],
        text: "Forecast average, with its 80% interval",
      },
    ],
    levels.seen !== undefined && [
      {
        mark: key({ stroke: INK, "stroke-width": 2 }),
        text: `Average since${cohort.attention.provisional ? ", so far (provisional)" : ""}`,
      },
    ],
  ]);
  const lines = [...keys, ...wrapped(notes, Math.floor(width / 6.2)).map((text) => ({ text }))];
  const height = bottom + 30 + 16 * lines.length;
  const title = `Share of the ${row.shares ? "subfield" : "field"}'s papers`;
  return shape(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${title}, by year`,
      "font-size": 12,
      "font-family": "Liberation Sans, Helvetica, Arial, sans-serif",
    },
    shape("rect", { width, height, fill: "white" }),
    label(0, 14, title, { fill: INK, "font-weight": "bold" }),
    grid,
    ticks,
    levels.high && box(pastYears, slots, levels.low, levels.high, band),
    bars,
    levels.past && level(0, levels.past, dashed),
    levels.now !== undefined && level(pastYears - NOW_YEARS, levels.now, { ...solid, x2: x(pastYears) }),
    levels.high && level(pastYears, levels.forecast, { stroke: FORECAST, "stroke-width": 2 }),
    levels.seen !== undefined && level(pastYears, levels.seen, { stroke: INK, "stroke-width": 2 }),
    lines.map(({ mark, text }, index) =>
      shape("g", { transform: `translate(0 ${bottom + 40 + 16 * index})` }, mark, label(mark ? 22 : 0, 0, text)),
    ),
  );
}

function trendFigure(row, simulated, width) {
  const { attention, cutoff } = row.cohort;
  const names = { past: "past", now: "now", forecast: "expected", low: "low", high: "high", seen: "after" };
  const shares = Object.entries(names).map(([level, name]) => [level, row[`share_${name}`]]);
  const levels = row.share_past ? Object.fromEntries(shares.map(([level, share]) => [level, share && PER * share])) : {};
  const notes = present([
    simulated && "Simulated data.",
    `Question ${row.id} at ${cutoff}.`,
    !cutoff.endsWith("12-31") && `Years end on ${cutoff.slice(5)}.`,
    attention && `Instrument ${attention.instrument}; standing ${attention.standing || "without a forecast"}.`,
  ]).join(" ");
  const years = yearsOf(row);
  // No cell begins with anyone else's text, so none can be taken for a formula.
  const constants = [...Object.values(levels).map((share) => share?.toFixed(4)), `"${notes.replaceAll('"', '""')}"`];
  const csv = [
    [
      "year_end",
      "near_papers",
      "papers",
      "per_1000",
      ...Object.keys(levels).map((name) => `${name}_per_1000`),
      "about",
    ],
    ...years.map((year) => [year.end, year.near, year.papers, year.share.toFixed(4), ...constants]),
  ];
  const saved = { "data-name": `trend_${row.id.replace(/[^\w-]/g, "_")}`, "data-csv": `${csv.join("\n")}\n` };
  return withDownloads(element("figure", saved, trendChart(row, years, levels, notes, width)));
}
