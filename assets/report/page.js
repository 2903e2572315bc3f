// Draws the cases. Text reaches the page only as text nodes, and a case is built when it is opened.
"use strict";

const PAGE_SIZE = 50;
const PREVIEW_CHARS = 200;
const HUES = 6;
const JUDGEMENTS = { right: "right", valid: "valid", wrong: "valid but wrong", failed: "failed" };
const ASKS = {
  append: "after feedback",
  regenerate: "asked afresh, with feedback",
  patch: "asked for a patch",
  resample: "asked again",
  grow: "with a higher token limit",
  continue: "continued",
};

const byId = (id) => document.getElementById(id);
const { sides, cases } = JSON.parse(byId("data").textContent);

// `path` is null, or a key of a run with the name that it must list.
const view = { side: sides.length - 1, filter: "all", path: null, matches: [] };

const anyRun = (test) => (item) => item.runs[view.side].some(test);
const FILTERS = {
  all: { name: "All", test: () => true },
  wrong: { name: "Wrong", test: anyRun((run) => run.judgement === "wrong") },
  failed: { name: "Failed", test: anyRun((run) => run.judgement === "failed") },
  fixed: { name: "Fixed", test: (item) => item.changes[view.side] === "fixed", needsOpponent: true },
  broken: { name: "Broken", test: (item) => item.changes[view.side] === "broken", needsOpponent: true },
  repaired: { name: "Repaired", test: anyRun((run) => run.is_repaired) },
  damaged: { name: "Damaged", test: anyRun((run) => run.damage.length > 0) },
};

// Elements

/** `kind` is a tag and its classes, as in "span.pill.wrong". Children that are null or false are skipped. */
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const pill = (tone, text) => make(`span.pill.${tone}`, text);
const sideName = (side) => make(`span.side.side-${side % HUES}`, make("bdi", sides[side].name));
const plain = (pieces) => (pieces ?? []).map((piece) => piece.text ?? (piece.left_out ? " " : piece)).join("");

function lit(pieces) {
  return pieces.map((piece) => {
    if (piece.left_out) return make("span.gap", `${counted(piece.left_out, "character")} left out`);
    return piece.light ? make(`mark.${piece.light}`, piece.text) : piece;
  });
}

const block = (title, pieces) => make("div", make("h4", title), make("pre", lit(pieces)));

/** Scrolls long texts, all alike, to a line above the first lit place in any of them. */
function scrollToMark(texts) {
  const mark = texts.map((text) => text.querySelector("mark")).find(Boolean);
  if (!mark || mark.offsetTop + mark.offsetHeight <= mark.parentElement.clientHeight) return;
  const line = parseFloat(getComputedStyle(mark).lineHeight);
  const top = (Math.round(mark.offsetTop / line) - 1) * line;
  for (const text of texts) text.scrollTop = top;
}

function remarks(items) {
  const line = ({ light, text }) => make(`li.${light ?? "note"}`, light && make("b", light), text);
  return items.length > 0 && make("ul.remarks", items.map(line));
}

// A case's row

/** Of repeats, the one that says most. */
function worst(runs) {
  const withJudgement = (judgement) => runs.find((run) => run.judgement === judgement);
  return withJudgement("failed") ?? withJudgement("wrong") ?? runs[0];
}

function judgementPills(runs) {
  return Object.entries(JUDGEMENTS).map(([judgement, name]) => {
    const count = runs.filter((run) => run.judgement === judgement).length;
    return count > 0 && pill(judgement, runs.length > 1 ? `${name} ×${count}` : name);
  });
}

function why(run) {
  if (run.judgement === "failed") {
    const error = run.attempts.at(-1)?.remarks.find((remark) => remark.light === "error");
    return error?.text ?? run.reason;
  }
  if (run.wrong.length === 0) return run.damage[0]?.text;
  const { place, expected, got } = run.wrong[0];
  const first = `${place}: expected ${expected ?? "nothing"}; got ${got ?? "nothing"}`;
  const total = run.wrong.length + run.wrong_left_out;
  return total > 1 ? `${total} fields · ${first}` : first;
}

function whyLine(run) {
  const text = why(run);
  return text && make("div.why", text);
}

function answerAtAGlance(item, side) {
  const run = worst(item.runs[side]);
  const answer = run.answer ?? run.attempts.at(-1)?.reply;
  const headline = make("div.headline", sideName(side), judgementPills(item.runs[side]));
  return make("div", headline, answer && make("pre", lit(answer)), whyLine(run));
}

function glance(item) {
  if (!item.changes[view.side]) return make("div.glance", whyLine(worst(item.runs[view.side])));
  return make("div.glance.columns", [sides[view.side].against, view.side].map((side) => answerAtAGlance(item, side)));
}

function caseRow(item) {
  const runs = item.runs[view.side];
  const ids = [...new Set(runs.map((run) => run.id))];
  const name = ids.length > 3 ? `${ids.slice(0, 3).join(", ")} and ${ids.length - 3} more` : ids.join(", ");
  const change = item.changes[view.side];
  const headline = make(
    "div.headline",
    make("b", make("bdi", name)),
    make("bdi.preview", plain(item.input).slice(0, PREVIEW_CHARS)),
    FILTERS.damaged.test(item) && pill("damage", "damaged"),
    change && pill(change, change),
    judgementPills(runs),
  );
  const row = make("details.case", make("summary", headline, glance(item)));
  const fill = () => {
    const body = row.appendChild(caseBody(item));
    for (const text of body.querySelectorAll("pre")) scrollToMark([text]);
  };
  row.addEventListener("toggle", fill, { once: true });
  return row;
}

// An opened case

function caseBody(item) {
  const given = make(
    "div.columns",
    block("Input", item.input),
    item.vars && block("Vars", item.vars),
    item.attachments.length > 0 && block("Attachments", [item.attachments.join("\n")]),
    item.labels.map((label) => block(item.labels.length > 1 ? "Label, of some runs" : "Label", label)),
  );
  // The two that are compared come first, so that they stand side by side.
  const order = new Set([sides[view.side].against ?? view.side, view.side, ...sides.keys()]);
  const ran = [...order].filter((side) => item.runs[side].length > 0);
  const columns = ran.map((side) => make("div", item.runs[side].map(runsOf(side))));
  return make("div.body", given, make("div.columns", columns));
}

const runsOf = (side) => (run, index, runs) => {
  const headline = make(
    "div.headline",
    sideName(side),
    runs.length > 1 && make("bdi", `${run.id}, run ${index + 1} of ${runs.length}`),
    judgementPills([run]),
  );
  return make(
    `div.run.side-${side % HUES}`,
    headline,
    make("p.quiet", run.spent),
    run.reason && remarks([{ light: "error", text: run.reason }]),
    run.answer && block("Accepted value", run.answer),
    wrongFields(run),
    run.damage.length > 0 && [make("h4", "Damage that this value still carries"), remarks(run.damage)],
    run.attempts.map((attempt, index) => attemptOf(run, attempt, index)),
  );
};

function wrongFields(run) {
  if (run.wrong.length === 0) return null;
  const value = (json) => (json === null ? make("span.gap", "nothing") : make("code", json));
  const fault = ({ place, expected, got, source }) =>
    make(
      "div.fault.wrong",
      make("b", place),
      [make("span.quiet", "expected"), value(expected)],
      [make("span.quiet", "got"), value(got)],
      source && [make("span.quiet", "input"), make("span", lit(source))],
    );
  return [
    make("h4", counted(run.wrong.length + run.wrong_left_out, "wrong field")),
    run.wrong.map(fault),
    run.wrong_left_out > 0 && make("p.gap", `and ${number(run.wrong_left_out)} more`),
  ];
}

function attemptOf(run, attempt, index) {
  const verdict = attempt.is_valid ? judgementPills([run]) : pill("failed", attempt.verdict);
  return make(
    "div.attempt",
    make("div.headline", make("b", `Attempt ${index + 1}`), verdict, make("span.quiet", ASKS[attempt.ask])),
    make("pre.reply", lit(attempt.reply)),
    remarks(attempt.remarks),
    attempt.feedback && [make("h4", "Fed back to the model"), make("pre.feedback", lit(attempt.feedback))],
  );
}

// Searching and filtering

/** Letter case and character width make no difference. */
const folded = (text) => text.normalize("NFKC").toLowerCase();

function textsOf(run) {
  const ofAttempt = (attempt) => [plain(attempt.reply), attempt.remarks.map((remark) => remark.text)];
  return [run.id, run.reason, plain(run.answer), run.wrong.map((field) => field.place), run.attempts.map(ofAttempt)];
}

function searchText(item) {
  const texts = () => [plain(item.input), plain(item.vars), item.labels.map(plain), item.runs[view.side].map(textsOf)];
  item.searchTexts ??= [];
  item.searchTexts[view.side] ??= folded(texts().flat(Infinity).join("\n"));
  return item.searchTexts[view.side];
}

function candidates() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const isAtPath = anyRun((run) => !view.path || run[view.path.key].includes(view.path.name));
  return cases.filter((item) => isAtPath(item) && words.every((word) => searchText(item).includes(word)));
}

function drawFilters(found) {
  for (const chip of byId("filters").querySelectorAll("[data-filter]")) {
    const { name, test, needsOpponent } = FILTERS[chip.dataset.filter];
    chip.textContent = `${name} ${number(found.filter(test).length)}`;
    chip.hidden = Boolean(needsOpponent) && sides[view.side].against === null;
    chip.setAttribute("aria-pressed", chip.dataset.filter === view.filter);
  }
  pathChip.hidden = !view.path;
  pathChip.textContent = view.path ? `${view.path.title} ${view.path.name} ✕` : "";
}

function drawList() {
  if (FILTERS[view.filter].needsOpponent && sides[view.side].against === null) view.filter = "all";
  const found = candidates();
  view.matches = found.filter(FILTERS[view.filter].test);
  byId("side").value = view.side;
  drawFilters(found);
  byId("list").replaceChildren();
  drawMore();
}

function drawMore() {
  const list = byId("list");
  const start = list.childElementCount;
  const rows = view.matches.slice(start, start + PAGE_SIZE).map(caseRow);
  list.append(...rows);
  for (const row of rows) scrollToMark([...row.querySelectorAll("pre")]);
  const total = view.matches.length;
  const rest = total - list.childElementCount;
  const count = rest > 0 ? `The first ${number(total - rest)} of ${counted(total, "case")}` : counted(total, "case");
  byId("count").textContent = total > 0 ? count : "No case matches.";
  byId("more").hidden = rest === 0;
  byId("more").textContent = `Show ${Math.min(rest, PAGE_SIZE)} more`;
}

function change(changes) {
  Object.assign(view, changes);
  drawList();
}

/** From a figure above to its cases. */
function jump(changes) {
  byId("search").value = "";
  change({ filter: "all", path: null, ...changes });
  byId("cases").scrollIntoView();
  byId("filters").querySelector("[aria-pressed=true]").focus({ preventScroll: true });
}

/** Goes to another side if this one has no case at the path. */
function jumpToPath(path) {
  const hasPath = (side) => cases.some((item) => item.runs[side].some((run) => run[path.key].includes(path.name)));
  jump({ path, side: [view.side, ...sides.keys()].find(hasPath) ?? view.side });
}

// Start

function onClick(selector, act) {
  for (const button of document.querySelectorAll(selector)) {
    button.addEventListener("click", () => act(button.dataset));
  }
}

for (const filter of Object.keys(FILTERS)) {
  byId("filters").appendChild(make("button.chip")).dataset.filter = filter;
}
const pathChip = byId("filters").appendChild(make("button.chip.at-path"));
pathChip.setAttribute("aria-pressed", true);
sides.forEach((side, index) => byId("side").add(new Option(`Cases of ${side.name}`, index)));
byId("side").hidden = sides.length < 2;
byId("tools").hidden = false;

byId("search").addEventListener("input", drawList);
byId("side").addEventListener("change", (event) => change({ side: Number(event.target.value) }));
onClick("#more", drawMore);
onClick(".at-path", () => change({ path: null }));
onClick("[data-filter]", ({ filter }) => change({ filter }));
onClick("[data-show]", ({ side, show }) => jump({ side: Number(side), filter: show }));
onClick("[data-error]", ({ error }) => jumpToPath({ title: "Error at", key: "error_paths", name: error }));
onClick("[data-field]", ({ field }) => jumpToPath({ title: "Fault in", key: "field_paths", name: field }));
drawList();
