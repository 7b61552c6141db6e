package tdset

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubefake "k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/app/informers"
	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation/container"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
	customfake "schedule.rs/tdset-controller/pkg/generated/clientset/versioned/fake"
)

func at(hour int) time.Time { return time.Date(2027, 3, 1, hour, 0, 0, 0, time.UTC) }

func shop(t *testing.T, extra string) *schedulev1.TDSet {
	tds := &schedulev1.TDSet{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "shop", UID: "shop-uid", Generation: 1}}
	const spec = `{container: {image: "shop:1", port: 8000}, defaultReplica: 1, schedulingConfig: [{name: office, startTime: 9, endTime: 17, replica: 5}]}`
	for _, text := range []string{spec, extra} {
		if err := yaml.UnmarshalStrict([]byte(text), &tds.Spec); err != nil {
			t.Fatal(err)
		}
	}
	return tds
}

// running is the Deployment of shop, with all its pods ready.
func running(t *testing.T, replicas int32, edits ...func(*appsv1.Deployment)) *appsv1.Deployment {
	tds := shop(t, "{}")
	d := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "shop", UID: "child", Labels: container.PodLabels("shop"),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(tds, Kind)}},
		Spec:   appsv1.DeploymentSpec{Replicas: &replicas},
		Status: appsv1.DeploymentStatus{Replicas: replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas},
	}
	d.Labels["app.kubernetes.io/managed-by"] = "tdset-controller"
	pods, errs := container.Parse(tds)
	if errs != nil {
		t.Fatal(errs)
	}
	pods.Shape(d)
	for _, edit := range edits {
		edit(d)
	}
	return d
}

// A row is a TDSet, what else exists, and the exact writes that one reconcile makes.
func TestReconcile(t *testing.T) {
	ownerless := func(d *appsv1.Deployment) { d.OwnerReferences = nil }
	foreign := func(d *appsv1.Deployment) { d.Spec.Selector.MatchLabels = map[string]string{"app": "other"} }
	for name, c := range map[string]struct {
		spec   string
		exists []runtime.Object
		now    time.Time
		writes []string
		wakeAt time.Time
	}{
		"a new TDSet starts at the count of the hour": {
			spec: `{service: {port: 80}}`, now: at(10), wakeAt: at(17),
			writes: []string{"create Deployment of 5", "create services", "event Created", "event Created", "status desired=5 Progressing"},
		},
		"a boundary costs one write": {
			exists: []runtime.Object{running(t, 1)}, now: at(9), wakeAt: at(17),
			writes: []string{"scale to 5", "event Scaled", "status desired=5 Progressing"},
		},
		"a moment before it nothing is scaled": {
			exists: []runtime.Object{running(t, 1)}, now: at(9).Add(-time.Nanosecond), wakeAt: at(9),
			writes: []string{"status desired=1 Reconciled"},
		},
		"intervalMint bounds the wait": {
			spec: `{intervalMint: 60}`, exists: []runtime.Object{running(t, 5)}, now: at(10), wakeAt: at(11),
			writes: []string{"status desired=5 Reconciled"},
		},
		"port 0 is no Service": {
			spec: `{service: {port: 0}}`, exists: []runtime.Object{running(t, 5)}, now: at(10), wakeAt: at(17),
			writes: []string{"status desired=5 Reconciled"},
		},
		"an invalid schedule leaves the workload alone": {
			spec: `{timeZone: Mars/Olympus}`, exists: []runtime.Object{running(t, 3)}, now: at(10), wakeAt: at(34),
			writes: []string{"status desired=none InvalidSchedule", "event InvalidSchedule"},
		},
		"an invalid container does not hold up the count": {
			spec: `{container: {port: 70000}}`, exists: []runtime.Object{running(t, 1)}, now: at(10), wakeAt: at(17),
			writes: []string{"scale to 5", "event Scaled", "status desired=5 InvalidSpec", "event InvalidSpec"},
		},
		"nothing is scaled while suspended": {
			spec: `{suspend: true}`, exists: []runtime.Object{running(t, 3)}, now: at(10), wakeAt: at(17),
			writes: []string{"status desired=5 Suspended"},
		},
		"an override beats both suspension and an invalid schedule": {
			spec: `{suspend: true, timeZone: Mars/Olympus, override: {replica: 5, until: "2027-03-01T04:00:00Z"}}`, exists: []runtime.Object{running(t, 3)}, now: at(3), wakeAt: at(4),
			writes: []string{"scale to 5", "event Scaled", "status desired=5 InvalidSchedule", "event InvalidSchedule"},
		},
		"the rest runs while a Calendar is missing": {
			spec: `{exceptions: [{calendar: gone, replica: 0}]}`, exists: []runtime.Object{running(t, 1)}, now: at(10), wakeAt: at(17),
			writes: []string{"scale to 5", "event Scaled", "status desired=5 CalendarNotFound", "event CalendarNotFound"},
		},
		"a start in mid-ramp finds its step": {
			spec: `{leadTime: 1h, ramp: {step: 2, every: 1h}}`, exists: []runtime.Object{running(t, 3)}, now: at(7), wakeAt: at(8),
			writes: []string{"status desired=3 Reconciled"},
		},
		"a stranger of the same name is left alone": {
			exists: []runtime.Object{running(t, 3, ownerless, foreign)}, now: at(10), wakeAt: at(10).Add(status.RetryEvery),
			writes: []string{"status desired=5 Conflict", "event Conflict"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tds := shop(t, c.spec)
			r, writes := fakeReconciler(t, tds, c.exists)
			wakeAt, err := r.Reconcile(t.Context(), cache.MetaObjectToName(tds), c.now)
			_, reportErr := r.Report(t.Context(), cache.MetaObjectToName(tds), c.now)
			err = errors.Join(err, reportErr)
			if err != nil || !wakeAt.Equal(c.wakeAt) {
				t.Errorf("got a wake-up at %v and error %v, want %v", wakeAt, err, c.wakeAt)
			}
			if diff := cmp.Diff(c.writes, *writes); diff != "" {
				t.Errorf("writes (-want +got):\n%s", diff)
			}
		})
	}
}

func fakeReconciler(t *testing.T, tds *schedulev1.TDSet, exists []runtime.Object) (*Reconciler, *[]string) {
	kube, custom := kubefake.NewClientset(exists...), customfake.NewSimpleClientset(tds)
	var writes []string
	record := func(action clienttesting.Action) (bool, runtime.Object, error) {
		writes = append(writes, describe(action))
		// The fake knows no /scale. A newer resourceVersion lets the cache show the write at once.
		if update, ok := action.(clienttesting.UpdateAction); ok && action.GetSubresource() == "scale" {
			scale := update.GetObject().(*autoscalingv1.Scale)
			scale.ResourceVersion = "100"
			return true, scale, nil
		}
		return false, nil, nil
	}
	for _, verb := range []string{"create", "update", "patch", "delete"} {
		kube.PrependReactor(verb, "*", record)
		custom.PrependReactor(verb, "*", record)
	}
	shared := informers.New(kube, custom, metav1.NamespaceAll, false)
	children, childrenErr := owned.NewKinds(kube, shared.Services, shared.ConfigMaps, shared.Deployments, shared.OwnedDeployment)
	policies, policiesErr := policy.NewStore(shared.TDSets, shared.Calendars.Lister(), true, scaling.Table{})
	caches, cachesErr := workload.NewCaches(policies, map[*scaling.Kind]workload.Informer{
		scaling.Deployment: shared.Deployments, scaling.StatefulSet: shared.StatefulSets, scaling.HPA: shared.HPAs,
	}, cache.ObjectName{})
	if err := errors.Join(childrenErr, policiesErr, cachesErr); err != nil {
		t.Fatal(err)
	}
	r := &Reconciler{Kube: kube, Custom: custom, Children: children, Policies: policies, Now: time.Now,
		Announcer:   &Announcer{Queue: func(Namespace, time.Duration) {}},
		Workloads:   &workload.Reconciler{Caches: caches, Watches: &workload.Watches{}},
		QueueReport: func(cache.ObjectName, time.Duration) {},
	}
	if err := errors.Join(shared.Start(t.Context(), func(err error) { t.Error(err) }), shared.WaitUntilFull(t.Context())); err != nil {
		t.Fatal(err)
	}
	return r, &writes
}

func describe(action clienttesting.Action) string {
	what := action.GetVerb() + " " + action.GetResource().Resource
	switch action := action.(type) {
	case clienttesting.PatchAction:
		return what + " " + string(action.GetPatch())
	case clienttesting.CreateAction:
		switch obj := action.GetObject().(type) {
		case *autoscalingv1.Scale:
			return fmt.Sprint("scale to ", obj.Spec.Replicas)
		case *corev1.Event:
			return "event " + obj.Reason
		case *appsv1.Deployment:
			return fmt.Sprint("create Deployment of ", *obj.Spec.Replicas)
		case *schedulev1.TDSet:
			desired := "none"
			if obj.Status.DesiredReplicas != nil {
				desired = fmt.Sprint(*obj.Status.DesiredReplicas)
			}
			return fmt.Sprintf("%s desired=%s %s", action.GetSubresource(), desired, meta.FindStatusCondition(obj.Status.Conditions, status.TypeReady).Reason)
		}
	}
	return what
}
