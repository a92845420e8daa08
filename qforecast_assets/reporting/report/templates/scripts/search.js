// Looking a search up in what each item answers to. topics.py works that out, and its rules for words come with the data.

const holds = (text, phrase) => ` ${text} `.includes(` ${phrase} `);

function rewritten(text, rules) {
  return rules.reduce((done, [pattern, replacement]) => done.replace(new RegExp(pattern, "g"), replacement), text);
}

function stems(text, rules) {
  const words = rewritten(text.normalize("NFKD").toLowerCase(), rules.text).match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => rewritten(word, rules.word)).join(" ");
}

// Each with the alternatives that OR gives it.
function termsOf(topic, phrases, rules) {
  const pieces = (topic.match(new RegExp(rules.piece, "g")) ?? []).filter((piece) => stems(piece, rules));
  const stemmed = pieces.map((piece) => stems(piece, rules));
  const terms = [];
  for (let start = 0, end; start < pieces.length; start = end) {
    end = pieces.length;
    while (end > start + 1 && !phrases.includes(stemmed.slice(start, end).join(" "))) end--;
    const term = stemmed.slice(start, end).join(" ");
    if (terms.length && pieces[start - 1] === "OR") terms.at(-1).push(term);
    else if (!rules.small_words.includes(pieces.slice(start, end).join(" ").toLowerCase())) terms.push([term]);
  }
  return terms;
}

// The rows that match, in the order that they came in. One that only its papers' words find is `bySources`.
function search(rows, topic, data) {
  if (!topic.trim()) return rows.map((row) => ({ row }));
  const whole = stems(topic, data.search);
  const termsAt = new Map(Object.entries(data.phrases).map(([day, all]) => [day, termsOf(topic, all, data.search)]));
  return rows.flatMap((row) => {
    const terms = termsAt.get(row.cohort.cutoff);
    if (!terms.length) return [];
    const found = row.texts.findIndex((text) => terms.every((term) => term.some((form) => holds(text, form))));
    return found >= 0 || row.names.includes(whole) ? { row, bySources: found > 0 } : [];
  });
}
