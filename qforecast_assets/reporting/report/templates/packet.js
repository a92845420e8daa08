const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const screens = all("section"), items = all(".item"), packet = document.body.dataset.packet;
const WORDS = { yes: "Yes", no: "No", unsure: "Can't tell" };
const FILE = `answers-${packet}.csv`;
let current;

// Each answer has a key of its own, so that two tabs never overwrite each other's work.
const unkept = new Map();
function recall(name) {
  try {
    return unkept.get(name) ?? localStorage.getItem(`qforecast/${packet}/${name}`) ?? "";
  } catch {
    return "";
  }
}
function keep(name, value) {
  try {
    localStorage.setItem(`qforecast/${packet}/${name}`, value);
    unkept.delete(name);
  } catch {
    unkept.set(name, value);
    one("#forgetful").hidden = false;
  }
}
const answerTo = (item) => recall(`${item.id}/answer`);
const noteOn = (item) => recall(`${item.id}/note`);
const touched = () => items.filter((item) => answerTo(item) || noteOn(item));
const unanswered = () => items.filter((item) => !answerTo(item));

function sheet() {
  const cell = (text) => `"${text.replace(/^(?=\s*[-=+@＝＋－＠]|\t)/, "'").replaceAll('"', '""')}"`;
  const rows = touched().map((item) => `${item.id},${answerTo(item)},${cell(noteOn(item))}\n`);
  return `\ufeffitem_id,addressed,notes\n${rows.join("")}`;
}
const isSaved = () => recall("saved") === sheet();

function save() {
  const href = URL.createObjectURL(new Blob([sheet()], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: FILE }).click();
  keep("saved", sheet());
  refresh();
}

function clearAnswers() {
  save();
  if (!confirm(`Clear your answers from this browser? Check first that ${FILE} has been saved.`)) return;
  // Another tab may have added to them while the question was open.
  if (!isSaved()) save();
  for (const item of touched()) for (const part of ["answer", "note"]) keep(`${item.id}/${part}`, "");
  go(screens[0]);
}

function linkTo(item, index) {
  const row = document.createElement("li"), answer = answerTo(item);
  const link = { href: `#${item.id}`, textContent: `${index + 1}. ${WORDS[answer] ?? "–"}`, className: answer && "answered" };
  row.append(Object.assign(document.createElement("a"), link));
  return row;
}

function refresh() {
  const left = unanswered().length, done = items.length - left, begun = touched().length > 0;
  one("progress").value = done;
  one("#count").textContent = `${done} of ${items.length} answered`;
  one("#begin").textContent = begun ? "Continue" : "Start";
  const progress = left ? `${left} still to answer.` : "That was all. Thank you.";
  const saving = isSaved() ? `Saved as ${FILE}: please return it.` : "Save the sheet, and return it.";
  one("#state").textContent = begun ? `${progress} ${saving}` : progress;
  one("#answers").replaceChildren(...items.map(linkTo));
  for (const button of all(".save, #clear")) button.disabled = !begun;
  for (const button of all("[data-answer]")) button.setAttribute("aria-pressed", button.dataset.answer === answerTo(current));
}

function show() {
  current = screens.find((screen) => `#${screen.id}` === location.hash) ?? screens[0];
  for (const screen of screens) screen.hidden = screen !== current;
  one("#answering").hidden = !items.includes(current);
  one("#note").value = noteOn(current);
  refresh();
  current.querySelector("h1, h2").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function go(screen) {
  if (!screen) return;
  history.pushState(null, "", `#${screen.id}`);
  show();
}
const step = (by) => go(screens[screens.indexOf(current) + by]);

function answer(value) {
  keep(`${current.id}/answer`, value);
  one("#last").textContent = `Item ${items.indexOf(current) + 1}: ${WORDS[value]}`;
  step(1);
}

function toggle(abstracts) {
  const open = abstracts.some((abstract) => !abstract.open);
  for (const abstract of abstracts) abstract.open = open;
  abstracts[0]?.scrollIntoView({ block: "nearest" });
}

const KEYS = {
  y: () => answer("yes"),
  n: () => answer("no"),
  c: () => answer("unsure"),
  a: () => toggle(all("details", current)),
  arrowleft: () => step(-1),
  arrowright: () => step(1),
};
addEventListener("keydown", (event) => {
  // A key that is held down would answer items unseen.
  if (!items.includes(current) || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === one("#note")) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) event.target.blur();
  } else if (/^[1-9]$/.test(event.key)) toggle(all("details", current).slice(event.key - 1, event.key));
  else KEYS[event.key.toLowerCase()]?.();
});

// So would the second half of a double click.
for (const button of all("[data-answer]")) button.onclick = (event) => event.detail > 1 || answer(button.dataset.answer);
for (const button of all(".save")) button.onclick = save;
one("#clear").onclick = clearAnswers;
one("#begin").onclick = () => go(unanswered()[0] ?? screens.at(-1));
one("#previous").onclick = () => step(-1);
one("#next").onclick = () => step(1);
one("#note").oninput = (event) => {
  keep(`${current.id}/note`, event.target.value);
  refresh();
};
addEventListener("hashchange", show);
addEventListener("storage", () => {
  // Or the next key here would write over a note from another tab.
  if (one("#note").value !== noteOn(current)) one("#note").value = noteOn(current);
  refresh();
});
addEventListener("beforeunload", (event) => unkept.size && touched().length && !isSaved() && event.preventDefault());

document.body.classList.add("running");
keep("opened", "yes");
show();
