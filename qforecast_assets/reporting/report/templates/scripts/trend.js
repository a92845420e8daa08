// A question's share of papers by year, with what was forecast and what was seen.

const [INK, SOFT, PAST, SINCE, FORECAST] = ["#1f2933", "#596675", "#b9c4d1", "#7fb0e3", "#c2540a"];
const [PER, NOW_YEARS] = [1000, 2];

function yearsOf(row) {
  const years = row.cohort.years.map(({ end, papers, covered }, index) => {
    const near = row.near?.[index] ?? 0;
    const share = row.shares?.[index] ?? (papers ? near / papers : 0);
    // With `shares` of a subfield, the field's papers are not what was divided by.
    return {
      end,
      near,
      papers: row.shares ? null : papers,
      covered,
      share: covered ? PER * share : null,
      later: end > row.cohort.cutoff,
    };
  });
  return years.slice(
    Math.max(
      0,
      years.findIndex((year) => year.covered),
    ),
  );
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
  const heading = wrapped(plain(row.question), Math.floor(width / 7.5));
  const [left, right, top] = [52, width - 8, 32 + 17 * heading.length];
  const bottom = top + 160;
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
    label(left - 6, y(index * step) + 4, `${Number(((100 * index * step) / PER).toPrecision(3))}%`, {
      "text-anchor": "end",
    }),
  ]);
  const every = Math.ceil(34 / (x(1) - x(0)));
  const ticks = Array.from({ length: slots }, (_, slot) => {
    const year = parseInt(cohort.cutoff) + slot + 1 - pastYears;
    return (slot + 1 - pastYears) % every === 0 && label(x(slot + 0.5), bottom + 16, year, { "text-anchor": "middle" });
  });
  const hollow = { fill: "white", stroke: SOFT, "stroke-dasharray": "3 2" };
  const since = cohort.attention?.provisional ? hollow : { fill: SINCE };
  const bars = years.map((year, slot) => {
    if (!year.covered) return label(x(slot + 0.5), bottom - 4, "?", { "text-anchor": "middle" });
    const title = shape(
      "title",
      {},
      `${counted(year.near, row.query ? "matching paper" : "near paper")}${year.papers ? ` of ${thousands(year.papers)}` : ""} in the year to ${year.end}`,
    );
    return box(slot + 0.2, slot + 0.8, 0, year.share, year.later ? since : { fill: PAST }, title);
  });
  const band = { fill: FORECAST, opacity: 0.2 };
  // The forecast is of the window's average, so the fan opens from the share now and then stays level.
  const opened = pastYears + Math.min(1, ahead / 3);
  const fan = (...shares) => shares.map(([slot, share]) => `${x(slot)},${y(share)}`).join(" ");
  const edge = (share) => [
    [pastYears, levels.now],
    [opened, share],
    [slots, share],
  ];
  const dashed = { stroke: SOFT, "stroke-dasharray": "4 4" };
  const solid = { stroke: SOFT, "stroke-width": 2 };
  const key = (style) => shape("line", { x2: 16, y1: -4, y2: -4, ...style });
  const keys = present([
    years.some((year) => !year.covered) && [{ text: "?  Too few papers in that year to tell" }],
    years.some((year) => year.later) && [
      { mark: shape("rect", { y: -10, width: 16, height: 11, ...since }), text: "Years since the cutoff" },
    ],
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
    heading.map((line, index) =>
      label(0, 14 + 17 * index, line, { fill: INK, "font-weight": "bold", "font-size": 13 }),
    ),
    label(0, top - 18, `${title}, by year`),
    grid,
    ticks,
    bars,
    levels.high && shape("polygon", { points: fan(...edge(levels.high), ...edge(levels.low).reverse()), ...band }),
    levels.past && level(0, levels.past, dashed),
    levels.now !== undefined && level(Math.max(0, pastYears - NOW_YEARS), levels.now, { ...solid, x2: x(pastYears) }),
    levels.high &&
      shape("polyline", { points: fan(...edge(levels.forecast)), fill: "none", stroke: FORECAST, "stroke-width": 2 }),
    levels.seen !== undefined && level(pastYears, levels.seen, { stroke: INK, "stroke-width": 2 }),
    lines.map(({ mark, text }, index) =>
      shape("g", { transform: `translate(0 ${bottom + 40 + 16 * index})` }, mark, label(mark ? 22 : 0, 0, text)),
    ),
  );
}

function trendFigure(row, { simulated, field }, width) {
  const { attention, cutoff } = row.cohort;
  const names = { past: "past", now: "now", forecast: "expected", low: "low", high: "high", seen: "after" };
  const shares = Object.entries(names).map(([level, name]) => [level, row[`share_${name}`]]);
  const levels = row.share_past
    ? Object.fromEntries(shares.map(([level, share]) => [level, share && PER * share]))
    : {};
  const notes = present([
    simulated && "Simulated data.",
    `${simulated ? "" : `${field}. `}Cutoff ${cutoff}.`,
    row.query && `Query: ${row.query}.`,
    !cutoff.endsWith("12-31") && `Years end on ${cutoff.slice(5)}.`,
    attention && `Instrument ${attention.instrument}; standing ${attention.standing || "without a forecast"}.`,
    row.rise_text && attention.trust,
  ]).join(" ");
  const years = yearsOf(row);
  const rounded = (share) => (Number.isFinite(share) ? Number(share.toFixed(4)) : null);
  const constants = Object.fromEntries(
    Object.entries(levels).map(([name, share]) => [`${name}_per_1000`, rounded(share)]),
  );
  const rows = years.map((year) => ({
    year_end: year.end,
    near_papers: year.near,
    papers: year.papers,
    per_1000: rounded(year.share),
    ...constants,
    question_id: row.id,
    question: plain(row.question),
    about: notes,
  }));
  const saved = { "data-name": fileName(plain(row.question)) || "trend", "data-csv": asCsv(rows) };
  return withDownloads(element("figure", saved, trendChart(row, years, levels, notes, width)));
}
