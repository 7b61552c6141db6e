package test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// player carries out the steps of one sequence. Steps do not wait for the controller, so they race
// with it, except where docs/deploys.md says that a write leaves no trace unless the controller has seen it.
type player struct {
	*env
	tool tool
	ref  string
	// own is the model: the size that the owner last asked for.
	own string
	// deployed has the size in each manifest since the last install.
	deployed []string
	version  int
	// controller is nil while none runs.
	controller *controller
	// tdsets is by role, a or b.
	tdsets map[string]*modelTDSet
}

type modelTDSet struct {
	name string
	// count is a number, a rule such as percent=50, or empty for a release.
	count    string
	inactive bool
}

func (e *env) play(sequence string) {
	setting, steps, _ := strings.Cut(sequence, ": ")
	toolName, resource, _ := strings.Cut(setting, " ")
	p := &player{env: e, ref: resource + "/web", tdsets: map[string]*modelTDSet{}}
	p.tool = tools[slices.IndexFunc(tools, func(t tool) bool { return t.name == toolName })]
	done := setting + ":"
	defer func() {
		if e.Failed() {
			e.Logf("It failed in the last step of:\n%s\nThe object is %s", done, e.read(p.ref))
		}
	}()
	p.start()
	for step := range strings.SplitSeq(steps, "; ") {
		done += " " + step + ";"
		words := append(strings.Fields(step), "", "")
		p.do(words[0], words[1], words[2])
	}
}

func (p *player) do(verb, first, second string) {
	steps := map[string]func(){
		"deploy": func() { p.deploySize(first) }, "reinstall": func() { p.reinstall(first) }, "drop": p.drop, "rollback": p.rollback,
		"edit": func() { p.edit(first) }, "scale": func() { p.scale(first) }, "undo": p.undo, "restart": p.restart, "restore": p.restore,
		"count": func() { p.setCount(first, second) }, "release": func() { p.setCount(first, "") }, "boundary": func() { p.setBoundary(first, second) },
		"suspend": func() { p.deactivate(first, `suspend: true`) }, "spoil": func() { p.deactivate(first, `timeZone: Nowhere`) },
		"delete": func() { p.deleteTDSet(first) },
		"kill":   p.kill, "start": p.start, "settle": p.settle, "finish": p.finish, "uninstall": p.uninstall,
	}
	if steps[verb] == nil {
		p.Fatalf("there is no step %q", verb)
	}
	steps[verb]()
}

func (p *player) isHPA() bool { return p.ref == webHPA }

// isPatched says that the kind has no /scale for us to write through.
func (p *player) isPatched() bool { return p.isHPA() || requiredFields[p.workloadResource()] != "" }

func (p *player) isSwitch() bool  { return strings.HasPrefix(p.ref, "cron") }
func (p *player) hasBounds() bool { return p.isHPA() || p.ref == scaledObject }
func (p *player) isHeld() bool    { return strings.Contains(p.state(p.ref), "own") }

// What the workload's owner does.

// ourConflict matches a manager that only we can have caused to be in a deploy's way.
var ourConflict = regexp.MustCompile(`conflicts? with "(tdset|before-first-apply)`)

// run does not hold it against us if a server-side apply conflicts with the sequence's own kubectl edit, scale or rollout.
func (p *player) run(deploy func(flags ...string) (string, error)) {
	if p.isPatched() && len(p.deployed) > 0 && (p.tool.name == helm4.name || p.tool.name == serverSideApply.name) {
		// We own such a size for the moment between two patches.
		p.settleThenResume()
	}
	out, err := deploy()
	if err != nil && strings.Contains(out, "conflict") && !ourConflict.MatchString(out) {
		_, err = deploy("--force-conflicts")
	}
	p.must(err)
}

func (p *player) deploySize(size string) {
	p.version++
	manifest := p.manifest(p.ref, size, p.version)
	if p.isHPA() {
		manifest += "\n---\n" + p.manifest(web, "", p.version)
	}
	p.run(func(flags ...string) (string, error) { return p.tool.deploy(p.env, manifest, flags...) })
	p.noteDeployed(size)
}

func (p *player) noteDeployed(size string) {
	// Of a custom kind, Helm 3 sends only what differs from its last manifest.
	isUnsent := p.tool.name == helm3.name && (p.ref == "widgets/web" || p.ref == "prometheuses/web") && len(p.deployed) > 0 && size == p.deployed[len(p.deployed)-1]
	if size != "" && !isUnsent {
		p.own = size
	}
	p.deployed = append(p.deployed, size)
}

// drop takes the size out of the manifest. Unless the workload is held, Kubernetes itself resets it.
func (p *player) drop() {
	// A CronWorkflow's suspend has no default, so taking it out states its absence.
	if p.tool.patches || p.hasBounds() || p.ref == "cronworkflows/web" {
		return
	}
	if p.settleThenResume(); p.isHeld() {
		p.deploySize("")
	}
}

func (p *player) rollback() {
	if helms[p.tool.name] == "" || len(p.deployed) < 2 || p.deployed[len(p.deployed)-2] == "" {
		return
	}
	// By number, since an upgrade that met a conflict is a revision too.
	history, err := p.tryHelm(p.tool.name, "", "history", "app")
	p.must(err)
	revisions := regexp.MustCompile(`(?m)^(\d+)\s.*(Install complete|Upgrade complete|Rollback to)`).FindAllStringSubmatch(history, -1)
	if len(revisions) < 2 {
		return
	}
	p.run(func(flags ...string) (string, error) {
		return p.tryHelm(p.tool.name, "", append([]string{"rollback", "app", revisions[len(revisions)-2][1]}, flags...)...)
	})
	p.noteDeployed(p.deployed[len(p.deployed)-2])
}

func (p *player) reinstall(size string) {
	if p.isHPA() {
		p.settleThenResume()
	}
	switch {
	case helms[p.tool.name] != "":
		p.helm(p.tool.name, "uninstall", "app")
	case p.isHPA():
		p.kubectl("delete", web, webHPA)
	default:
		p.kubectl("delete", p.qualified(p.ref))
	}
	p.deployed = nil
	p.deploySize(size)
}

func (p *player) edit(size string) {
	if p.ref == scaledObject || p.isSwitch() {
		return
	}
	if !p.isHPA() {
		if p.kubectlEdit(p.ref, sizeField[strings.TrimSuffix(p.ref, "/web")], size) {
			p.own = size
		}
	} else if p.kubectlEdit(p.ref, "maxReplicas", size) {
		low, _, _ := strings.Cut(p.own, "-")
		p.own = low + "-" + size
	}
}

// scale asks for a size only if the workload is not held.
func (p *player) scale(size string) {
	if p.isPatched() {
		return
	}
	if p.settleThenResume(); !p.isHeld() {
		p.own = size
	}
	p.kubectl("scale", p.qualified(p.ref), "--replicas", size)
}

func (p *player) undo() {
	if p.ref != web && !p.isHPA() {
		return
	}
	if p.tool.name == clientSideApply.name && slices.Contains([]string{"0", "1", "4", "9"}, p.own) {
		// The only trace of this deploy may be a checksum that differs from the record's, and the undo replaces that.
		p.settleThenResume()
	}
	p.awaitRevision("web")
	if out, err := p.tryKubectl("", "rollout", "undo", web); !strings.Contains(out, "no rollout history") {
		p.must(err)
	}
}

func (p *player) restart() {
	if p.ref == web || p.ref == "statefulsets/web" {
		// kubectl refuses a second restart within one second.
		if out, err := p.tryKubectl("", "rollout", "restart", p.ref); !strings.Contains(out, "within the past second") {
			p.must(err)
		}
	}
}

func (p *player) restore() {
	p.settleThenResume()
	b := p.backUp(p.ref)
	p.kubectl("delete", p.qualified(p.ref))
	b.create(p.env)
	b.restoreManagers(p.env)
}

// What the TDSets' owner does.

func (p *player) setCount(role, count string) {
	if p.tdsets[role] == nil {
		// A new name each time, since the last may still be waiting for its finalizer.
		p.version++
		p.tdsets[role] = &modelTDSet{name: fmt.Sprint(role, p.version)}
		scope := p.targeting(strings.Replace(p.ref, webHPA, web, 1))
		if role == "b" {
			scope = fmt.Sprintf(`selector: {}, kinds: ["*", Widget.%s], leadTime: 1s, stages: [{name: first, selector: {}}], `, p.widgetGroup)
		}
		p.must(p.create("schedule.rs", "tdsets", tdset(p.tdsets[role].name, scope+`schedulingConfig: [{`+ruleOf(count)+`}]`)).Do(p.Context()).Error())
	}
	*p.tdsets[role] = modelTDSet{name: p.tdsets[role].name, count: count}
	p.editTDSet(p.tdsets[role].name, `suspend: false, timeZone: UTC, exceptions: null, schedulingConfig: [{`+ruleOf(count)+`}]`)
}

func ruleOf(count string) string {
	if key, value, isRelative := strings.Cut(count, "="); isRelative {
		return key + ": " + value
	} else if count == "" {
		return "release: true"
	}
	return "replica: " + count
}

func (p *player) setBoundary(role, count string) {
	if p.tdsets[role] == nil || p.tdsets[role].inactive {
		p.setCount(role, "")
	}
	t := p.tdsets[role]
	t.count = count
	boundary := time.Now().Add(2 * time.Second)
	p.editTDSet(t.name, fmt.Sprintf(`exceptions: [{from: %q, to: %q, %s}]`, stamp(boundary), stamp(boundary.Add(time.Hour)), ruleOf(count)))
}

func (p *player) deactivate(role, spec string) {
	if t := p.tdsets[role]; t != nil {
		t.inactive = true
		p.editTDSet(t.name, spec)
	}
}

func (p *player) deleteTDSet(role string) {
	if t := p.tdsets[role]; t != nil {
		delete(p.tdsets, role)
		p.must(p.kube.Discovery().RESTClient().Delete().AbsPath(p.pathOf("tdsets/" + t.name)).Do(p.Context()).Error())
	}
}

// What becomes of the controller.

func (p *player) kill() {
	if p.controller != nil {
		p.controller.Kill()
		p.controller = nil
	}
}

func (p *player) start() {
	if p.controller == nil {
		p.controller = p.startController()
	}
}

func (p *player) finish() {
	p.deleteTDSet("a")
	p.deleteTDSet("b")
	p.settle()
}

// uninstall removes the controller first, and leaves the release to the plugin.
func (p *player) uninstall() {
	p.kill()
	p.deleteTDSet("a")
	p.deleteTDSet("b")
	p.plugin("release")
	expect(p.env, "after kubectl tdset release", p.mismatch(), "")
}

// The checks.

// settle waits until the controller has caught up and the cluster matches the model.
func (p *player) settle() {
	p.start()
	eventually(p.env, "what differs from the model", "", p.mismatch)
	if p.isPatched() {
		p.awaitDisowned(p.ref)
	}
}

func (p *player) workloadResource() string {
	return strings.TrimSuffix(strings.Replace(p.ref, webHPA, web, 1), "/web")
}

// settleThenResume leaves the controller dead if it was.
func (p *player) settleThenResume() {
	wasDead := p.controller == nil
	if p.settle(); wasDead {
		p.kill()
	}
}

func (p *player) mismatch() string {
	list, err := p.custom.ScheduleV1().TDSets(p.namespace).List(p.Context(), metav1.ListOptions{})
	p.must(err)
	contested := false
	for _, tds := range list.Items {
		next := tds.Status.NextChangeTime
		if tds.DeletionTimestamp != nil || tds.Status.ObservedGeneration != tds.Generation || next != nil && time.Until(next.Time) < time.Minute {
			return "TDSet " + tds.Name + " is behind"
		}
		contested = contested || strings.Contains(stallMessage(tds.Status.Conditions), "keeps changing")
	}

	state := p.state(p.ref)
	size, own, held := strings.Cut(state, " own ")
	if !held {
		own = size
	}
	holder, isCap := p.tdsets["a"], false
	if holder == nil {
		holder, isCap = p.tdsets["b"], true
	}
	switch {
	case own != p.own:
		return fmt.Sprintf("it is at %s, and its owner asked for %s", state, p.own)
	case holder == nil || holder.count == "" && !holder.inactive:
		if p.isHPA() && p.state(web) == "0" {
			return "the HPA's workload is left at zero"
		}
		return p.leftovers(p.ref) + p.leftovers(p.workloadResource()+"/web")
	case holder.inactive || contested:
		return ""
	case p.isHPA() && holder.count == "0":
		size, _, _ = strings.Cut(p.state(web), " ")
		own = "1"
	}
	// Of bounds these are the minimums.
	got, want := fmt.Sprint(leadingNumber(size)), fmt.Sprint(sizeUnder(holder.count, leadingNumber(own), isCap))
	switch {
	case p.isSwitch():
		got, want = size, fmt.Sprint(holder.count == "0" || own == "true")
	case strings.HasSuffix(size, "paused at 0"):
		got = "0"
	}
	if got != want {
		return fmt.Sprintf("it is at %s, and TDSet %s asks for %s", state, holder.name, want)
	}
	return ""
}

func sizeUnder(count string, own int, isCap bool) int {
	switch key, value, _ := strings.Cut(count, "="); {
	case key == "percent":
		return (own*leadingNumber(value) + 99) / 100
	case key == "minReplica" && own == 0:
		return 0
	case key == "minReplica":
		return max(own, leadingNumber(value))
	case isCap:
		return min(own, leadingNumber(count))
	}
	return leadingNumber(count)
}

func leadingNumber(size string) int {
	low, _, _ := strings.Cut(size, "-")
	n, _ := strconv.Atoi(low)
	return n
}
