// A story is one edit or alarm, told part by part.
import { byId, element, link, plural, sync } from "./dom.js";

export const parts = {
  alarm: ["Alarm", "wakes the controller at a set time", "5-workqueue"],
  reflector: ["Reflector", "lists a resource, then watches it", "3-reflector"],
  fifo: ["FIFO", "keeps the changes in order", "3-reflector"],
  cache: ["Cache", "holds a copy of each object", "4-listers"],
  handler: ["Handler", "turns a change into a key: the name of an object", "7-loop"],
  queue: ["Queue", "holds each key once", "5-workqueue"],
  worker: ["Worker", "compares what is wanted with what there is", "7-loop"],
  write: ["Write", "sends the difference", "8-patches"],
};

export function partName(id) {
  const [name, purpose, lesson] = parts[id];
  return element("span", "part", link(`lessons/${lesson}/README.md`, "", name), element("small", "", purpose));
}

// linesOf sums up one part. The object's own steps come first, and then those of the workload whose page this is.
function linesOf(story, id, workload) {
  const rank = (step) => (!step.workload ? 0 : step.workload === workload ? 1 : 2);
  const urlStart = /\/apis?\/\S+\/namespaces\/[^/]+\//;
  const texts = (stage, most) => story.steps.filter((step) => step.stage === stage)
    .sort((a, b) => rank(a) - rank(b)).slice(0, most).map((step) => step.text.replace(urlStart, ""));
  const { size = 0, write = 0 } = story.counts;
  if (id === "queue") return [texts("queue", 2).join(" ")].filter(Boolean);
  if (id === "worker") return story.counts.decision ? texts("decision", 2) : texts("worker", 1);
  if (id !== "write") return texts(id, 1);
  if (size) return [...texts("size", 3).map((text) => element("b", "", text)), `${size > 3 ? `And ${size - 3} more. ` : ""}${plural(write, "write")}, with status and Events.`];
  if (write) return [...texts("write", 2), ...(write > 2 ? [`And ${write - 2} more.`] : [])];
  return story.counts.worker ? ["Nothing had to be written."] : [];
}

function outcome({ counts: { size, write } }) {
  if (size) return plural(size, "change") + " of size";
  return write ? plural(write, "write") : "no write";
}

function draw(story, zone, workload) {
  const format = (at, options) => new Date(at).toLocaleString("sv-SE", { timeZone: zone, ...options });
  const rows = Object.keys(parts).map((id) => [id, linesOf(story, id, workload)]).filter(([, lines]) => lines.length);
  const total = Object.values(story.counts).reduce((sum, n) => sum + n, 0);
  const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 };
  return element("li", "", element("details", "story",
    element("summary", "", element("b", "", story.title), " ", element("span", "soft", `${format(story.at)} · ${outcome(story)}`)),
    element("ol", "parts", ...rows.map(([id, lines]) => element("li", id, partName(id), element("div", "", ...lines.map((line) => element("p", "", line)))))),
    element("details", "steps",
      element("summary", "", total > story.steps.length ? `${story.steps.length} of its ${total} steps` : `All ${total} steps`),
      element("ol", "", ...story.steps.map((step) => element("li", "", element("time", "", format(step.at, clock).replace(",", ".")), element("b", "", step.stage), element("span", "", step.workload && step.workload + ": ", step.text)))))));
}

// The newest story opens by itself, and closes again for the next, unless the reader is in it.
let opened;
export function drawStories(stories, zone, workload) {
  sync("stories", stories, (story) => story.id, (story) => draw(story, zone, workload));
  const isWorthOpening = (story) => story.counts.write || !story.counts.alarm;
  const newest = byId("stories").children[Math.max(0, stories.findIndex(isWorthOpening))];
  if (newest?.key === opened) return;
  const before = [...byId("stories").children].find((node) => node.key === opened);
  if (before && !before.matches(":focus-within") && getSelection().isCollapsed && !before.querySelector(".steps").open) before.firstChild.open = false;
  if (newest) newest.firstChild.open = true;
  opened = newest?.key;
}
