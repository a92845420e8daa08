// Building the page. Text only ever becomes text nodes, so none of it can run.

const byId = (id) => document.getElementById(id);
const thousands = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...present(children));
  return node;
}

const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fill = (node, ...children) => node.replaceChildren(...present(children));

// Typeset text is escaped, and its only tags are <sub> and <sup>.
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#34;": '"', "&#39;": "'" };
const plain = (text = "") => text.replace(/<\/?su[bp]>/g, "").replace(/&#?\w+;/g, (found) => ENTITIES[found] ?? found);

function typeset(text = "") {
  const open = [element("span", {})];
  for (const piece of text.split(/(<\/?su[bp]>)/)) {
    if (/^<su[bp]>$/.test(piece)) open.push(open.at(-1).appendChild(element(piece.slice(1, -1), {})));
    else if (/^<\/su[bp]>$/.test(piece) && open.length > 1) open.pop();
    else open.at(-1).append(plain(piece));
  }
  return open[0];
}
