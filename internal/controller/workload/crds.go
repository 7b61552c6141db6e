package workload

import (
	"context"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
)

// This file tells the watch of a missing kind when to look for it again.

var crds = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// Discovery lags behind a CRD, so a kind is looked for several times after its group has changed.
const triesAfterCRD = 6

// watchCRDs nudges the watches of a group whenever one of its CRDs changes. It needs the
// events and no cache, so it is no informer. Without the right to it, it nudges all once a minute.
func (ws *Watches) watchCRDs(ctx context.Context) {
	started := func() { close(ws.crdsWatched) }
	for {
		pause := time.Second
		if err := ws.followCRDs(ctx, started); err != nil {
			klog.FromContext(ctx).V(2).Info("Cannot watch CRDs, so new kinds are looked for once a minute", "cause", err)
			pause = time.Minute
		}
		select {
		case <-time.After(pause):
			started = func() { ws.nudge("", 0) }
		case <-ctx.Done():
			return
		}
	}
}

// followCRDs calls started once it knows where its watch begins, or that there will be none.
func (ws *Watches) followCRDs(ctx context.Context, started func()) error {
	list, err := ws.Client.metadata.Resource(crds).List(ctx, metav1.ListOptions{Limit: 1})
	started()
	if err != nil {
		return err
	}
	events, err := ws.Metadata.Resource(crds).Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	if err != nil {
		return err
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		if crd, ok := event.Object.(*metav1.PartialObjectMetadata); ok {
			// A CRD's name is its plural, a dot and its group.
			_, group, _ := strings.Cut(crd.Name, ".")
			ws.nudge(group, triesAfterCRD)
		}
	}
	return nil
}

// nudge has the watches of a group, or with "" of all, try again if they have failed.
func (ws *Watches) nudge(group string, tries int) {
	ws.mu.RLock()
	defer ws.mu.RUnlock()
	for _, watches := range ws.running {
		for _, w := range watches {
			if group == "" || group == w.name.Group {
				select {
				case w.nudges <- tries:
				default:
				}
			}
		}
	}
}
