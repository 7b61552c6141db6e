package plugin

import (
	"io"
	"time"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/observe/timeline"
	"schedule.rs/tdset-controller/internal/scaling"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// Programs read this output: keys may be added, but none may change or go.
type (
	jsonPlan struct {
		Namespace    string        `json:"namespace"`
		Name         string        `json:"name"`
		ClusterTDSet string        `json:"clusterTDSet,omitempty"`
		OverrideBy   string        `json:"overrideBy,omitempty"`
		Kinds        []string      `json:"kinds,omitempty"`
		Stages       []jsonStage   `json:"stages,omitempty"`
		GracePeriod  string        `json:"gracePeriod,omitempty"`
		Segments     []jsonSegment `json:"segments"`
	}
	jsonStage struct {
		Name    string `json:"name"`
		Timeout string `json:"timeout"`
	}
	jsonSegment struct {
		From     time.Time `json:"from"`
		Replicas *int32    `json:"replicas"`
		*schedulev1.RelativeCount
		MaxReplicas int32  `json:"maxReplicas,omitempty"`
		Size        *int32 `json:"size,omitempty"`
		Rule        string `json:"rule"`
		Suspended   bool   `json:"suspended,omitempty"`
	}
)

func writeJSON(w io.Writer, plans []planned) error {
	list := make([]jsonPlan, len(plans))
	for i, plan := range plans {
		tds := plan.tds
		list[i] = jsonPlan{Namespace: tds.Namespace, Name: tds.Name, OverrideBy: tds.Annotations[schedulev1.OverrideByAnnotation], Kinds: tds.Spec.Kinds, GracePeriod: tds.Spec.GracePeriod}
		if policy.IsFromCluster(tds) {
			list[i].ClusterTDSet = tds.Name
		}
		for _, stage := range plan.stages {
			list[i].Stages = append(list[i].Stages, jsonStage{stage.Name, timeline.Duration(stage.Timeout)})
		}
		for _, s := range plan.Segments {
			segment := jsonSegment{From: s.From, Replicas: scaling.CountOf(s.Decision), RelativeCount: scaling.RelativeOf(s.Decision), MaxReplicas: s.MaxReplicas, Rule: s.Rule, Suspended: s.Suspended}
			if plan.OwnSize != nil {
				segment.Size = new(s.Size(*plan.OwnSize, plan.IsCap))
			}
			list[i].Segments = append(list[i].Segments, segment)
		}
	}
	return writeIndented(w, list)
}
