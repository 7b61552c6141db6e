package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

func (e *env) create(group, resource, manifest string) *rest.Request {
	return e.kube.Discovery().RESTClient().Post().AbsPath("/apis", group, "v1/namespaces", e.namespace, resource).
		Param("fieldValidation", metav1.FieldValidationStrict).SetHeader("Content-Type", "application/json").Body(e.json(manifest))
}

// admit asks the API server whether it would store a namespaced object.
func (e *env) admit(group, resource, manifest string) error {
	return e.create(group, resource, manifest).Param("dryRun", metav1.DryRunAll).Do(e.Context()).Error()
}

func exception(fields string) string {
	return `selector: {matchLabels: {matches: nothing}}, exceptions: [{replica: 1, ` + fields + `}]`
}

const target = `scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, `

func window(fields string) string {
	return shop + `defaultReplica: 1, schedulingConfig: [{replica: 1, ` + fields + `}]`
}

// schemaCases maps specs to the words of their refusal, or to "" if they are fine.
var schemaCases = map[string]string{
	exception(`from: 12-24, to: 01-02`):                                        "",
	exception(`from: 02-29`):                                                   "",
	exception(`from: "2027-11-26 06:00", to: "2027-11-26T06:00:30"`):           "",
	exception(`from: "2027-11-26T06:00:00+01:00", to: "2027-11-27T06:00:00Z"`): "",
	exception(`calendar: holidays`):                                            "",
	exception(``):                                                              "either from",
	exception(`from: 12-24, calendar: holidays`):                               "either from",
	exception(`from: 24/12/2027`):                                              "as 2027-12-24",
	exception(`from: 04-31`):                                                   "a date that exists",
	exception(`from: "2027-11-26T06:00"`):                                      "needs a to",
	exception(`from: 2027-12-24, to: 12-26`):                                   "the same form",
	exception(`from: 2027-12-24, to: 2027-12-23`):                              "the earlier date first",
	exception(`from: 12-24, release: true`):                                    "or release: true",
	exception(`from: 12-24, maxReplica: 0`):                                    "no lower than it",
	target + `defaultReplica: 0, leadTime: 24h, ramp: {step: 1, every: 10s}, override: {release: true, until: "2020-01-01T00:00:00Z"}`: "",
	target + `override: {replica: 1, until: "18:00"}`: "with its zone",
	target + `readyTimeout: 1h30m`:                    "",
	target + `readyTimeout: 0s`:                       "1s to 24h",
	target + `readyTimeout: 10 minutes`:               "such as 10m",
	target + `leadTime: 5m`:                           "",
	target + `ramp: {step: 1, every: 1m}`:             "needs defaultReplica",
	target + `leadTime: 5m, gracePeriod: 24h, schedulingConfig: [{percent: 1000}, {minReplica: 2, maxReplica: 2}]`: "",
	target + `gracePeriod: 25h`:                                                          "up to 24h",
	target + `schedulingConfig: [{percent: 0}]`:                                          "greater than or equal to 1",
	target + `schedulingConfig: [{percent: 50, minReplica: 1}]`:                          "one of percent and minReplica",
	target + `schedulingConfig: [{percent: 50, maxReplica: 9}]`:                          "beside replica or minReplica",
	target + `kinds: ["*"]`:                                                              "spec.kinds: Invalid value",
	target + `stages: [{name: a, selector: {}}]`:                                         "spec.stages: Invalid value",
	shop + `defaultReplica: 1, gracePeriod: 5m`:                                          "spec.gracePeriod: Invalid value",
	shop + `defaultReplica: 1, schedulingConfig: [{percent: 50}]`:                        "percent and minReplica do not go with container",
	shop + `defaultReplica: 1, override: {minReplica: 2, until: "2020-01-01T00:00:00Z"}`: "spec.override: Invalid value",
	`selector: {}, kinds: ["*", CronJob, postgresql.acid.zalan.do], stages: [{name: a, kinds: [CronJob], selector: {}, timeout: 1s}]`: "",
	`selector: {}, stages: [{name: CronJobs, kinds: [CronJob]}]`:                                                                      "choose another",
	`selector: {}, kinds: []`:                                                                     "at least 1 items",
	`selector: {}, kinds: [apps/v1/Deployment]`:                                                   "such as Rollout.argoproj.io",
	`selector: {}, stages: [{name: a}]`:                                                           "with kinds, selector or both",
	`selector: {}, stages: [{name: a, selector: {}}, {name: a, selector: {}}]`:                    "a name of its own",
	`selector: {}, stages: [{name: a, selector: {}, timeout: 0s}]`:                                "1s to 24h",
	target + `defaultReplica: 1, leadTime: 25h`:                                                   "up to 24h",
	target + `defaultReplica: 1, leadTime: 5 minutes`:                                             "such as 5m",
	target + `defaultReplica: 1, ramp: {step: 1, every: 9s}`:                                      "from 10s",
	target + `defaultReplica: 1, ramp: {step: 1, every: 1m}, schedulingConfig: [{release: true}]`: "write replica instead",
	target + `selector: {}`:                                                                       "exactly one of",
	target + `service: {port: 80}`:                                                                "container only",
	`defaultReplica: 1`:                                                                           "exactly one of",
	`selector: {matchExpressions: [{key: a, operator: In}]}`:                                      "with values",
	shop + `defaultReplica: 1, exceptions: [{from: 12-24, release: true}]`:                        "write replica instead",
	window(`startTime: 9.30`):                                                                     "must be of type",
	shop + `defaultReplica: 0`:                                                                    "",
	target + `defaultReplica: 100000, schedulingConfig: []`:                                       "",
	window(`startTime: "9", endTime: "09:30"`):                                                    "",
	window(`startTime: 0, endTime: 24`):                                                           "",
	window(`startTime: 19, endTime: 0`):                                                           "",
	window(`days: [monday, FRI-Mon], daysOfMonth: [-31, 31]`):                                     "",
	shop:                            "defaultReplica: 1",
	shop + `defaultReplica: -1`:     "greater than or equal to 0",
	shop + `defaultReplica: 100001`: "less than or equal to 100000",
	shop + `defaultReplica: 1, intervalMint: 1441`:                                          "less than or equal to 1440",
	shop + `defaultReplica: 1, service: {port: 65536}`:                                      "less than or equal to 65535",
	shop + `defaultReplica: 1, schedulingConfig: [{startTime: 9}]`:                          "as in replica: 3",
	`container: {image: "a b", port: 80}, defaultReplica: 1`:                                "without spaces",
	`container: {image: a, port: 0}, defaultReplica: 1`:                                     "greater than or equal to 1",
	`container: {image: a, port: 1, resources: {limits: {memory: 1GB}}}, defaultReplica: 1`: "64Mi",
	window(`startTime: 9, endTime: "09:00"`):                                                "write 0 to 24",
	window(`startTime: 0, endTime: 0`):                                                      "write 0 to 24",
	window(`endTime: 0`):                                                                    "write 0 to 24",
	window(`startTime: 24`):                                                                 "from 0 to 23",
	window(`endTime: 5pm`):                                                                  `such as "17:30"`,
	window(`endTime: "9:60"`):                                                               `such as "17:30"`,
	window(`startTime: "09", endTime: "9:00"`):                                              "write 0 to 24",
	window(`startTime: -1`):                                                                 "from 0 to 23",
	window(`startTime: ""`):                                                                 "from 0 to 23",
	window(`startTime: "24"`):                                                               "from 0 to 23",
	window(`endTime: "25:00"`):                                                              "from 0 to 24",
	window(`startTime: "23:59", endTime: "24:00"`):                                          "",
	window(`startTime: "9h"`):                                                               "should match",
	window(`endTime: 25`):                                                                   "from 0 to 24",
	window(`endTime: "24:01"`):                                                              "should match",
	`container: {image: a, port: 1, resources: {limits: {cpu: -1}}}, defaultReplica: 1`:     "64Mi",
	`container: {image: a, port: 1, resources: {limits: {cpu: "1e-999"}}}, defaultReplica: 1`:       "should match",
	`container: {image: a, port: 1, resources: {limits: {cpu: 2, memory: 1Gi}}}, defaultReplica: 1`: "",
	window(`days: [Mo]`):       "such as Mon-Fri",
	window(`daysOfMonth: [0]`): "write 1 to 31",
	window(`start: 9`):         `unknown field "spec.schedulingConfig[0].start"`,
	shop + `defaultReplica: 1, schedulingConfig: [` + strings.Repeat(`{replica: 1},`, 200) + `]`: "",
	shop + `defaultReplica: 1, schedulingConfig: [` + strings.Repeat(`{replica: 1},`, 201) + `]`: "at most 200",
}

func TestTheSchemaRefusesInPlainWords(t *testing.T) { newEnv(t).expectSchemaVerdicts() }

func (e *env) expectSchemaVerdicts() {
	for spec, want := range schemaCases {
		err := e.admit("schedule.rs", "tdsets", tdset("shop", spec))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			e.Errorf("%.200s\n got %v\nwant %q", spec, err, want)
		}
	}
}

func TestExplainDocumentsEveryField(t *testing.T) {
	e := newEnv(t)
	eventually(e, "explaining TDSets", nil, func() error {
		_, err := e.tryKubectl("", "explain", "tdsets")
		return err
	})
	type schema struct {
		Description string
		Properties  map[string]schema
		Items       *schema
	}
	var crds struct {
		Items []struct {
			Metadata metav1.ObjectMeta
			Spec     struct {
				Versions []struct {
					Schema struct{ OpenAPIV3Schema schema }
				}
			}
		}
	}
	e.must(json.Unmarshal([]byte(e.kubectl("get", "crds", "-o", "json")), &crds))
	fields := 0
	var walk func(path string, s schema)
	walk = func(path string, s schema) {
		if s.Items != nil {
			s = *s.Items
		}
		for name, property := range s.Properties {
			if fields++; property.Description == "" && name != "metadata" {
				t.Errorf("%s.%s has no description", path, name)
			}
			walk(path+"."+name, property)
		}
	}
	for _, crd := range crds.Items {
		// Other tests install kinds of their own.
		if !strings.HasSuffix(crd.Metadata.Name, ".test") {
			walk(crd.Metadata.Name, crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
		}
	}
	expect(e, "fields were found", fields > 50, true)
	e.expectText("explain", e.kubectl("explain", "tds.spec.schedulingConfig.endTime"), "When the window shuts")
}

func TestWhatATDSetScalesCannotChange(t *testing.T) {
	e := newEnv(t)
	e.apply(tdset("shop", target))
	_, err := e.tryKubectl(tdset("shop", `selector: {}`), "apply", "-f", "-")
	e.expectText("the refusal", fmt.Sprint(err), "make a new one")
}

func TestTheSizeOfACalendar(t *testing.T) {
	e := newEnv(t)
	for dates, want := range map[int]string{2000: "created", 2001: "at most 2000"} {
		out, _ := e.tryKubectl("{apiVersion: schedule.rs/v1, kind: Calendar, metadata: {name: large}, spec: {dates: ["+
			strings.Repeat(`{name: sale, from: "2027-11-26T06:00:00+01:00", to: "2027-11-27T06:00:00+01:00"},`, dates)+"]}}", "create", "--dry-run=server", "-f", "-")
		e.expectText("the answer", out, want)
	}
}
