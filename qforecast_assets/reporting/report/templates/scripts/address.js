// The address is the explorer's only state: #section?name=value&…

function parsed(hash) {
  const [section, query] = hash.slice(1).split(/\?(.*)/s);
  return { section, state: Object.fromEntries(new URLSearchParams(query)) };
}

const here = () => parsed(location.hash);

function address(section, state) {
  const query = String(new URLSearchParams(Object.entries(state).filter(([, value]) => value)));
  return `#${section}${query && "?"}${query}`;
}

const addressWith = (changes, section = here().section) => address(section, { ...here().state, ...changes });

// A link to a section keeps the filters, and one to a question keeps the section too. Any other sets them anew.
function resolved(href) {
  const { section, state } = parsed(href);
  if (!section) return addressWith(state);
  return href.includes("?") ? address(section, state) : addressWith({ open: "", of: "" }, section);
}
