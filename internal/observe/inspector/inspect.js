// Asks for the state twice a second, and draws it. Everything from the cluster
// goes into the page as a text node, never as HTML.
"use strict";

const byId = (id) => document.getElementById(id);
const followed = () => decodeURIComponent(location.hash.slice(1));
const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Redrawing only on a change keeps a selection or a click intact.
const drawn = new Map();
function changed(id, data) {
  const text = JSON.stringify(data);
  return drawn.get(id) !== text && drawn.set(id, text);
}

function drawList(id, items, draw) {
  if (changed(id, [items, followed()])) byId(id).replaceChildren(...items.map(draw));
}

function drawPipeline({ caches, queues, totals }) {
  const stages = [
    ["API server", totals.requests + sum(caches, "requests"), "requests sent"],
    ["Reflector", Math.max(...caches.map((c) => Number(c.reflectorVersion))), "resourceVersion"],
    ["FIFO", sum(caches, "queued"), `queued; ${sum(caches, "popped")} pops`],
    ["Cache", sum(caches, "objects"), "objects"],
    ["Handler", totals.handled, "events mapped"],
    ["Queue", sum(queues, "queued"), `keys; ${sum(queues, "merged")} merged`],
    ["Worker", sum(queues, "inWork"), queues.length ? `busy; ${sum(queues, "retries")} retries` : "standing by"],
    ["Write", totals.writes, "writes sent"],
  ];
  stages.forEach((stage, i) => {
    const box = byId("pipeline").children[i] ?? byId("pipeline").appendChild(element("li", ""));
    const isNews = changed(stage[0], stage);
    box.className = isNews && box.children.length ? "changed" : "";
    if (isNews) box.replaceChildren(element("b", "", stage[0]), element("span", "", stage[1]), element("small", "", stage[2]));
  });
}

const row = (...cells) => element("tr", "", ...cells.map((cell) => element("td", "", cell)));

function objectLink(object) {
  const link = element("a", "", object.replace("/", " "));
  link.href = "#" + object;
  if (object === followed()) link.setAttribute("aria-current", "true");
  return element("li", "", link);
}

function stepLine(step, i, steps) {
  const at = new Date(step.at);
  const stage = step.echo ? "echo" : step.stage;
  const afterAPause = i > 0 && at - new Date(steps[i - 1].at) > 1000;
  const text = step.echo ? "Our own write comes back: " + step.text : step.text;
  return element("li", stage + (afterAPause ? " gap" : ""),
    element("time", "", at.toISOString().slice(11, 23)), element("b", "", stage), element("span", "", text));
}

// Each pod that starts is an event and a reconcile, which would bury the edit that began it all.
function withoutIdleEvents(steps) {
  const episodes = [[]];
  for (const step of steps) {
    if (step.stage === "watch" && !step.echo) episodes.push([]);
    episodes.at(-1).push(step);
  }
  return episodes.filter((episode) => episode.some((step) => step.stage === "write")).flat();
}

function draw(state) {
  for (const list of ["queues", "objects", "steps"]) state[list] ??= [];
  drawPipeline(state);
  drawList("caches", state.caches, (c) => row(c.resource, c.last, c.reflectorVersion, c.queued, c.objects, c.cacheVersion));
  drawList("queues", state.queues, (q) => row(q.name, q.queued, q.waiting, q.inWork, q.merged, q.retries));
  drawList("objects", state.objects, objectLink);
  drawList("steps", byId("brief").checked ? withoutIdleEvents(state.steps) : state.steps, stepLine);
  if (followed()) byId("followed").textContent = followed().replace("/", " ") + ": what happened, in UTC";

  const week = byId("week");
  week.hidden = !/^(Cluster)?TDSet\//.test(followed());
  const lastStep = state.steps.at(-1)?.at ?? "";
  if (!week.hidden && changed("week", [followed(), lastStep])) {
    week.src = "week.svg?" + new URLSearchParams({ object: followed(), after: lastStep });
  }
}

async function refresh() {
  try {
    const answer = await fetch("state?" + new URLSearchParams({ object: followed(), filter: byId("filter").value }));
    draw(await answer.json());
    byId("live").textContent = "Live";
  } catch {
    byId("live").textContent = "The controller does not answer";
  }
  setTimeout(refresh, 500);
}

refresh();
