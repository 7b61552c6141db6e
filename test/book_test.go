package test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
)

func book(name, spec string) string {
	return fmt.Sprintf("apiVersion: christianb93.github.com/v1\nkind: Book\nmetadata: {name: %q}\nspec: {%s}", name, spec)
}

func (e *env) awaitBook(name, reason string) (b *bookv1.Book) {
	e.Helper()
	e.awaitReason("Book "+name, reason, func() (int64, []metav1.Condition) {
		b = await(e, e.custom.BookV1().Books(e.namespace).Get, name)
		return b.Generation, b.Status.Conditions
	})
	return b
}

func (e *env) setText(name, text string) {
	e.Helper()
	_, err := e.custom.BookV1().Books(e.namespace).Patch(e.Context(), name, types.MergePatchType, e.json(fmt.Sprintf("{spec: {text: %q}}", text)), metav1.PatchOptions{})
	e.must(err)
}

func (e *env) configMap(name string) *corev1.ConfigMap {
	e.Helper()
	return await(e, e.kube.CoreV1().ConfigMaps(e.namespace).Get, name)
}

func (e *env) page(book string) string { return e.configMap(book + "-book").Data["index.html"] }

func TestABookIsPublished(t *testing.T) {
	e := newEnv(t)
	e.kubectl("label", "namespace", e.namespace, "pod-security.kubernetes.io/enforce=restricted")
	e.startController("--book-image", "mirror.test/busybox:1")
	e.apply(e.example("books.yaml"), e.example("runbook.yaml"))
	const name = "david-copperfield"
	expect(e, "the URL", e.awaitBook(name, "Reconciled").Status.URL, "http://david-copperfield-book."+e.namespace+".svc/")
	e.expectText("the page", e.page(name), "David Copperfield", "Dickens")
	e.expectText("the runbook", e.page("runbook"), "<table>", "Contents")
	expect(e, "the image", e.container(name+"-book").Image, "mirror.test/busybox:1")
	expect(e, "the Service's port", e.service(name + "-book").Spec.Ports[0].Port, 80)
	e.expectText("the table", regexp.MustCompile(` +`).ReplaceAllString(e.kubectl("get", "books"), " "), "NAME TITLE AUTHOR READY AGE", name+" David Copperfield Dickens True")

	revision := func() string { return e.deployment(name + "-book").Annotations["deployment.kubernetes.io/revision"] }
	e.kubectl("scale", "book", name, "--replicas=3")
	status := e.awaitBook(name, "Reconciled").Status
	expect(e, "pods, ready pods and revision", fmt.Sprintf("%d %d %s", status.Replicas, status.ReadyReplicas, revision()), "3 3 1")
	expect(e, "pods that the selector finds", len(strings.Fields(e.kubectl("get", "pods", "-o", "name", "-l", status.Selector))), 3)

	e.setText(name, "\ufeff# 第一章 📖\r\n<script>")
	e.awaitBook(name, "Reconciled")
	e.expectText("the edited page", e.page(name), "第一章 📖</h1>", "&lt;script&gt;")
	expect(e, "the revision after an edit", revision(), "2")
}

func TestAnUnchangedBookCausesNoWrite(t *testing.T) {
	e := newEnv(t)
	first := e.startController()
	e.apply(e.example("runbook.yaml"))
	e.awaitBook("runbook", "Reconciled")
	first.Kill()
	second := e.startController()
	second.awaitFirstReconcile("Book", "runbook")
	second.touch("runbook-book", "Book", "runbook")
	expect(e, "writes", second.takeWrites(), "")
}

func TestABooksChildrenAreMended(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(book("a", `title: T, author: A`))
	e.awaitBook("a", "Reconciled")
	page, image := e.page("a"), e.container("a-book").Image

	e.kubectl("patch", "configmap", "a-book", "-p", `{"metadata":{"labels":null},"data":{"index.html":"defaced"}}`)
	e.editDeployment("a-book", "someone", `{spec: {replicas: 0, template: {spec: {containers: [{name: httpd, image: wrong}]}}}}`)
	eventually(e, "the page is back", true, func() bool { return e.page("a") == page })
	eventually(e, "the image", image, func() string { return e.container("a-book").Image })
	e.awaitSize("a-book", 1)

	uids := func() [3]types.UID {
		return [3]types.UID{e.configMap("a-book").UID, e.deployment("a-book").UID, e.service("a-book").UID}
	}
	before := uids()
	e.kubectl("delete", "configmap,deployment,service", "a-book", "--wait=false")
	for i := range before {
		eventually(e, "a child is back", true, func() bool { return uids()[i] != before[i] })
	}

	e.kubectl("delete", "book", "a")
	eventually(e, "what is left", "", func() string {
		return e.kubectl("get", "configmap,deployment,service", "a-book", "--ignore-not-found", "-o", "name")
	})
}

func TestABookLeavesStrangersAlone(t *testing.T) {
	e := newEnv(t)
	e.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a-book}, data: {index.html: theirs}}`, plainDeployment("b-book", 2), plainService("c-book"))
	e.startController()
	for name, stranger := range map[string]string{"a": "ConfigMap a-book", "b": "Deployment b-book", "c": "Service c-book"} {
		e.apply(book(name, `title: T, author: A`))
		e.expectText("the stall", stallMessage(e.awaitBook(name, "Conflict").Status.Conditions), stranger)
	}
	expect(e, "the strangers", fmt.Sprintf("%s %d %d", e.page("a"), *e.deployment("b-book").Spec.Replicas, e.service("c-book").Spec.Ports[0].Port), "theirs 2 99")
	expect(e, "pods for the stranger's page", e.kubectl("get", "deployment", "a-book", "--ignore-not-found"), "")
	e.kubectl("delete", "configmap/a-book", "deployment/b-book", "service/c-book")
	for _, name := range []string{"a", "b", "c"} {
		e.awaitBook(name, "Reconciled")
	}
}

func TestAnyLegalBookNameWorks(t *testing.T) {
	e := newEnv(t)
	e.startController()
	for _, name := range []string{"1984", "vol.2", strings.Repeat("a", 60), strings.Repeat("a", 253)} {
		e.apply(book(name, `title: T, author: A`))
		host, _, _ := strings.Cut(strings.TrimPrefix(e.awaitBook(name, "Reconciled").Status.URL, "http://"), ".")
		expect(e, "the owner of "+host, e.service(host).OwnerReferences[0].Name, name)
	}
}

func TestOnlyOurConfigMapsAndServicesAreWatched(t *testing.T) {
	e := newEnv(t)
	p, selectors := e.newProxy(), make(chan string, 100)
	p.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		// The check at the start watches for one name only.
		if request := summarize(r); (request == "WATCH configmaps" || request == "WATCH services") && !r.URL.Query().Has("fieldSelector") {
			selectors <- r.URL.Query().Get("labelSelector")
		}
		pass.ServeHTTP(w, r)
	})
	e.startThrough(p)
	for range 2 {
		expect(e, "the selector", <-selectors, "app.kubernetes.io/managed-by=tdset-controller")
	}
}

func TestBadBooksAreRefused(t *testing.T) {
	e := newEnv(t)
	refused, err := os.ReadFile("testdata/book-refused.yaml")
	e.must(err)
	_, err = e.tryKubectl(string(refused), "apply", "--validate=false", "-f", "-")
	e.expectText("the refusal", fmt.Sprint(err), "spec.title: Required", "spec.author: Required")
	for spec, want := range map[string]string{
		`title: "", author: A`:                                             "not blank",
		`title: " \t\u3000\u200b", author: A`:                              "not blank",
		`title: T, author: "\n"`:                                           "not blank",
		`title: T, author: A, replicas: -1`:                                "greater than or equal to 0",
		`title: 📖, author: 紫式部, text: ` + strings.Repeat("a", 256<<10):     "<nil>",
		`title: T, author: A, text: ` + strings.Repeat("a", 256<<10+1):     "262144",
		`title: T, author: A, text: ` + strings.Repeat("界", (256<<10)/3+1): "over 256 KiB",
	} {
		if got := fmt.Sprint(e.admit("christianb93.github.com", "books", book("a", spec))); !strings.Contains(got, want) {
			t.Errorf("%.60s: got %.200s, want %s", spec, got, want)
		}
	}
}

func TestTheLastGoodPageStays(t *testing.T) {
	e := newEnv(t)
	e.startController()
	e.apply(book("a", `title: T, author: A`))
	e.awaitBook("a", "Reconciled")
	// This fits, though it is nearly all tags.
	e.setText("a", strings.Repeat("|a", 100)+"\n"+strings.Repeat("|-", 100)+"\n"+strings.Repeat("a\n", 1020))
	e.awaitBook("a", "Reconciled")
	good := e.page("a")
	expect(e, "the page is nearly full", len(good) > 1_030_000, true)

	e.setText("a", strings.Repeat(`"`, 200_000))
	e.expectText("the stall", stallMessage(e.awaitBook("a", "PageTooBig").Status.Conditions), "the page is 120", "holds 1048576")
	e.kubectl("scale", "book", "a", "--replicas=2")
	e.awaitSize("a-book", 2)
	expect(e, "the page is the last good one", e.page("a") == good, true)
}

func TestStuckBooksDelayNoTDSet(t *testing.T) {
	e := newEnv(t)
	c := e.startController("--workers=1")
	stuck := make(chan struct{}, 100)
	c.inject(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.Contains(r.URL.Path, "/books/") {
			stuck <- struct{}{}
			<-r.Context().Done()
			return
		}
		pass.ServeHTTP(w, r)
	})
	e.apply(book("a", `title: T, author: A, text: "`+strings.Repeat("*a_ ", 60_000)+`"`))
	<-stuck
	e.apply(tdset("shop", shop+`defaultReplica: 2`))
	e.awaitTDSet("shop", "Reconciled")
	expect(e, "finished reconciles of the Book", c.reconciles("Book", "a"), 0)
}
