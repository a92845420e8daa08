// Finding questions by their words or id, or by a paper of theirs.

// Each word has a space before it, so a term is found only at the start of one.
const searchable = (text) =>
  ` ${text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()}`;

// What is in quotes is one term. So is "gamma-ray" or an id, and a paper's address stands for its id.
function termsOf(query) {
  const bare = query.replace(/(https?:\/\/)?(arxiv\.org\/(abs|pdf)\/|(dx\.)?doi\.org\/|aclanthology\.org\/)|\b(arxiv|doi):/gi, "");
  const pieces = bare.replace(/(\d{4})v\d+\b/g, "$1").match(/["“][^"”]*["”]?|\S+/g) ?? [];
  return pieces.map((piece) => searchable(piece).replace(/(\p{L}{3})s$/u, "$1")).filter((term) => term.trim());
}

const papersOf = (row) => [
  ...(row.evidence ?? []).map(([id]) => id),
  ...(row.supporting_ids ?? []),
  ...(row.later_papers ?? []),
];

// The rows that match, each with its `rank` (0 is best) and any paper `via` which it was found.
function search(rows, query, papers) {
  const terms = termsOf(query);
  if (!terms.length) return query.trim() ? [] : rows.map((row) => ({ row, rank: 0 }));
  const phrase = searchable(query);
  const holdsAll = (text) => terms.every((term) => text.includes(term));
  const inPaper = (id) => {
    const paper = papers.get(id);
    return paper && holdsAll((paper.text ??= searchable(`${plain(paper.title)} ${plain(paper.authors)} ${id}`)));
  };
  return rows.flatMap((row) => {
    row.text ??= searchable([plain(row.question), row.id, row.subfield, row.kind, row.kind === "theme" ? row.query : ""].join(" "));
    if (holdsAll(row.text)) return { row, rank: row.text.includes(phrase) ? 0 : 1 };
    const via = papersOf(row).find(inPaper);
    return via ? { row, via, rank: row.evidence?.some(([id]) => id === via) ? 2 : 3 } : [];
  });
}
