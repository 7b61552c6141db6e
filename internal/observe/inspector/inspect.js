// Asks for the state twice a second, and draws it.
import { byId, element, link, plural, setText, sync } from "./dom.js";
import { drawStories, partName } from "./stories.js";

const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

function followed() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

function drawEntry(entry, namespace = "") {
  const about = [entry.kind, entry.namespace !== namespace && "in " + entry.namespace, entry.note && "· " + entry.note].filter(Boolean).join(" ");
  return element("li", "", link("#" + entry.object, "", element("b", "", entry.name), entry.mark && element("mark", "", entry.mark), element("small", "", about)));
}

function drawList({ entries, total }) {
  sync("objects", entries, (entry) => entry.object, drawEntry);
  for (const item of byId("objects").children) item.firstChild.ariaCurrent = item.key === followed() ? "true" : null;
  if (total === 0) setText("count", byId("filter").value.trim() ? "No match." : "There is no TDSet or Book yet.");
  else setText("count", total > entries.length ? `${entries.length} of ${total}. Type to find the others.` : "");
}

// A line may end in a command.
function drawLine(line) {
  const [, text, command] = line.match(/^(.*: )(kubectl \S+ \S+ [^.]*-n \S+|kubectl describe .*)$/s) ?? [];
  return command ? element("p", "", text, element("code", "", command)) : element("p", "", line);
}

// The changes that one cause has made within a minute are one item.
function groupChanges(changes) {
  const groups = [];
  const objectOf = (change) => change.text.split(" from ")[0];
  for (const change of changes) {
    const same = [change.when.slice(0, 20), change.cause, change.rule].join();
    if (groups.at(-1)?.same !== same || groups.at(-1).changes.some((other) => objectOf(other) === objectOf(change))) groups.push({ same, changes: [] });
    groups.at(-1).changes.push(change);
  }
  return groups;
}

function drawChanges({ changes }) {
  const { when, cause, rule } = changes.at(-1);
  const lines = changes.toSorted((a, b) => a.text.localeCompare(b.text)).map((change) => element("p", "", link("#" + change.object, "", change.text)));
  return element("li", "",
    element("p", "soft", [when, cause, rule ? `by the rule "${rule}"` : "released"].filter(Boolean).join(" · ")),
    ...lines.slice(0, 3),
    lines.length > 3 ? element("details", "", element("summary", "", `and ${lines.length - 3} more`), ...lines.slice(3)) : "");
}

function drawFollowed(f, isStandby) {
  const isWorkload = f.object.startsWith("Workload/");
  const [related, changes, stories] = [f.related ?? [], f.changes ?? [], f.stories ?? []];
  const isScaled = related[0]?.kind === "TDSet";
  sync("followed", [[f.kind, f.name, f.namespace, f.mark]], () => f.object,
    () => element("span", "", element("small", "", f.kind + (f.namespace && " in " + f.namespace)), f.name, f.mark && element("mark", "", f.mark)));
  document.title = `${f.name} · tdset-controller inspector`;
  setText("question", isWorkload ? "Why is this workload this size?" : f.kind === "TDSet" ? "Why are its workloads this size?" : "How is it doing?");
  sync("answer", f.lines, (_, i) => i, drawLine);

  // A long list would push the changes out of sight.
  const shown = byId("related").className === "all" ? related : related.slice(0, 6);
  sync("related", shown, (entry) => entry.object, (entry) => drawEntry(entry, f.namespace));
  sync("more-related", f.relatedTotal > shown.length ? [[shown.length, f.relatedTotal]] : [], () => 0, () => {
    const button = Object.assign(element("button", "", `Show ${related.length}`), { onclick: () => (byId("related").className = "all") });
    return element("span", "", `${shown.length} of ${f.relatedTotal}. `, shown.length < related.length ? button : "Find the others by name.");
  });

  byId("sizes").hidden = f.kind !== "TDSet" && !(isWorkload && (isScaled || changes.length));
  sync("changes", groupChanges(changes), (group) => group.same + group.changes.at(-1).when + group.changes.at(-1).text, drawChanges);
  if (changes.length === 0) setText("more-changes", "This replica has made none since it started.");
  else setText("more-changes", f.changesKept > changes.length ? `The latest ${changes.length} of ${f.changesKept}.` : "");

  drawStories(stories, f.zone, f.object.replace("Workload/", ""));
  const notes = [stories.length && `Times are in ${f.zone}.`, f.quiet && `Left out: ${plural(f.quiet, "event")} with no edit, as when a pod turns ready.`];
  if (isStandby) notes.push("A standby handles no edits. Ask the leader.");
  else if (isWorkload && related.length === 0) notes.push(stories.length ? "These are of the TDSet that last scaled it." : "Edits are kept only for a workload that a TDSet scales.");
  else if (!f.isWhole && f.mark !== "not found") notes.push(stories.length ? "Earlier edits are no longer kept." : "Its earlier edits are no longer kept. The next will show here.");
  setText("more-stories", notes.filter(Boolean).join(" "));
}

function drawDay({ name, pieces }) {
  return element("div", "day", element("span", "", name), element("div", "", ...pieces.map(({ from, to, count, rule, share }) => {
    const piece = element("span", share < 0 ? "own" : share > 0.6 ? "high" : "", to - from >= Math.max(1.5, count.length * 0.7) ? count : "");
    piece.title = `${count}, by the rule ${rule}`;
    Object.assign(piece.style, { left: `${from / 0.24}%`, width: `${(to - from) / 0.24}%` });
    piece.style.setProperty("--share", `${Math.round(100 * share)}%`);
    return piece;
  })));
}

const hours = { name: "", pieces: [0, 6, 12, 18].map((from) => ({ from, to: from + 6, count: `${from}:00`, rule: "", share: 0 })) };

// The week is asked for only when something has happened, since a large schedule takes a moment.
let weekFor;
async function drawWeek(f) {
  const object = f.object.startsWith("Workload/") ? f.related?.[0]?.object : f.object;
  const wanted = JSON.stringify([object, f.mark, f.stories?.[0]?.id, new Date().getMinutes()]);
  if (wanted === weekFor) return;
  weekFor = wanted;
  const answer = /^(Cluster)?TDSet\//.test(object) && await fetch("week.json?" + new URLSearchParams({ object }));
  const days = answer?.ok && await answer.json();
  if (wanted !== weekFor) return;
  byId("coming").hidden = !days;
  sync("week", days ? [hours, ...days] : [], (_, i) => i, drawDay);
}

function drawInside({ caches, queues, totals }) {
  const numbers = {
    reflector: `${plural(sum(caches, "requests"), "request")} sent`,
    fifo: `${sum(caches, "queued")} waiting, ${sum(caches, "popped")} taken out`,
    cache: plural(sum(caches, "objects"), "object"),
    handler: `called ${plural(totals.handled, "time")}`,
    queue: `${sum(queues, "queued")} queued, ${sum(queues, "merged")} merged`,
    worker: `${sum(queues, "inWork")} busy, ${sum(queues, "retries")} retried`,
    write: `${totals.writes} sent`,
  };
  const row = (...cells) => element("tr", "", ...cells.map((cell) => element("td", "", String(cell))));
  sync("pipeline", Object.entries(numbers), ([id]) => id, ([id, text]) => element("li", id, partName(id), element("span", "", text)));
  sync("caches", caches, (c) => c.resource, (c) => row(c.resource, c.last, c.reflectorVersion, c.queued, c.objects, c.cacheVersion));
  sync("queues", queues, (q) => q.name, (q) => row(q.name, q.queued, q.waiting, q.inWork, q.merged, q.retries));
}

function drawHealth(word, explanation) {
  document.body.dataset.health = word;
  setText("live", word);
  setText("banner", explanation);
  byId("banner").hidden = !explanation;
}

function draw(state) {
  for (const list of ["caches", "queues", "entries"]) state[list] ??= [];
  const isStandby = state.queues.length === 0;
  if (!state.serverAnswers) drawHealth("Stale", "The API server does not answer the controller, so its caches may be out of date.");
  else if (isStandby) drawHealth("Standby", "This replica is a standby. Its caches are current, but it reconciles nothing: the leader has the edits and the changes of size.");
  else drawHealth("Live", "");
  drawList(state);
  drawInside(state);
  byId("questions").hidden = !state.followed;
  if (state.followed) {
    drawFollowed(state.followed, isStandby);
    drawWeek(state.followed).catch(() => (weekFor = undefined));
  }
}

let timer, asked = 0, answeredAt = new Date();
async function refresh() {
  clearTimeout(timer);
  const mine = ++asked;
  let state;
  try {
    // A controller that has frozen neither answers nor refuses.
    const answer = await fetch("state?" + new URLSearchParams({ object: followed(), filter: byId("filter").value }), { signal: AbortSignal.timeout(4000) });
    state = await answer.json();
    answeredAt = new Date();
  } catch {
    if (mine === asked) drawHealth("Stale", `The controller has not answered since ${answeredAt.toLocaleTimeString()}. This is what it said then.`);
  }
  // A newer question is on its way, about another object or filter.
  if (mine !== asked) return;
  timer = setTimeout(refresh, 500);
  if (state) draw(state);
}

// Nothing of the last object may stay while the next is asked for.
function follow() {
  for (const id of ["followed", "answer", "related", "changes", "stories", "week"]) byId(id).replaceChildren();
  byId("related").className = "";
  byId("questions").hidden = byId("coming").hidden = true;
  byId("welcome").hidden = followed() !== "";
  byId("inside").open = followed() === "";
  document.title = "tdset-controller inspector";
  weekFor = undefined;
  refresh();
}

addEventListener("hashchange", follow);
byId("filter").addEventListener("input", refresh);
follow();
