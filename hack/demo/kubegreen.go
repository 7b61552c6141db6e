package main

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"text/template"
	"time"
	_ "time/tzdata"

	"schedule.rs/tdset-controller/internal/testenv"
)

var (
	//go:embed sleepinfo-crd.yaml
	sleepInfoCRD string
	//go:embed kubegreen.yaml
	kubeGreenTemplate string
)

// stageKubeGreen makes 20 namespaces that kube-green has put to sleep. kube-green itself does not run.
func stageKubeGreen(ctx context.Context, cluster *testenv.Cluster) error {
	scene := struct {
		Zone       string
		Namespaces []string
	}{Zone: zoneAtNight(time.Now())}
	for i := range 20 {
		scene.Namespaces = append(scene.Namespaces, fmt.Sprint("team-", i+1))
	}
	var manifests strings.Builder
	if err := template.Must(template.New("").Parse(kubeGreenTemplate)).Execute(&manifests, scene); err != nil {
		return err
	}
	for _, step := range []struct{ input, command string }{
		{sleepInfoCRD, "create -f -"}, {sleepInfoCRD, "wait --for=condition=Established -f -"}, {manifests.String(), "create -f -"},
	} {
		if _, err := cluster.Kubectl(ctx, step.input, strings.Fields(step.command)...); err != nil {
			return err
		}
	}
	fmt.Printf(`It is night in %s, and kube-green has put team-1 to team-20 to sleep. It has been stopped since.
The README has the steps to take them over. To act as a tenant of team-7, pass --as tenant.

`, scene.Zone)
	return nil
}

// zoneAtNight returns a zone in which it is between 20:00 and 04:00.
func zoneAtNight(now time.Time) string {
	for _, name := range []string{"Europe/Berlin", "America/New_York", "America/Los_Angeles"} {
		if zone, err := time.LoadLocation(name); err == nil && (now.In(zone).Hour()+4)%24 < 8 {
			return name
		}
	}
	return "Asia/Tokyo"
}
