package v1

import "k8s.io/apimachinery/pkg/util/intstr"

// Before Kubernetes 1.34, CEL takes any int-or-string to be 3 MiB long, and refuses a rule
// that reads all of it. So patterns decide what a time is, and the rules look only at single
// characters, and write "in [x]" for "== x". The rule on each time is there to answer the usual
// mistakes in plain words.
//
// The rule on equal times spells both as four digits: 9, "09" and "9:00" are all 0, 9, 0, 0.
// It does no arithmetic, since a rule that fails to evaluate would block status writes.

// Window is a recurring stretch of local time with a count. It belongs to the day on which it starts.
// +kubebuilder:validation:XValidation:rule="!has(self.endTime) || [[has(self.startTime) ? self.startTime : dyn(0), self.endTime].map(t, type(t) == int ? dyn(string(int(t))) : t).map(s, size(s) == 1 ? ['0', s.charAt(0), '0', '0'] : size(s) == 2 ? [s.charAt(0), s.charAt(1), '0', '0'] : size(s) == 4 ? ['0', s.charAt(0), s.charAt(2), s.charAt(3)] : size(s) == 5 ? [s.charAt(0), s.charAt(1), s.charAt(3), s.charAt(4)] : [string(size(s))])].all(p, !(p[0] in [p[1]]))",message="startTime equals endTime, which is ambiguous: for the whole day write 0 to 24, or leave both out"
type Window struct {
	// A name for the window, shown in status.activeRule and in Events.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name,omitempty"`

	// The days of the week on which the window opens: English names, short or long, in any letter case,
	// or ranges of them such as Mon-Fri or Fri-Mon. Every day when absent.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=14
	// +kubebuilder:validation:items:MaxLength=32
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^(?i)(mon(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|fri(day)?|sat(urday)?|sun(day)?)(-(mon(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|fri(day)?|sat(urday)?|sun(day)?))?$')",message="write a day such as Mon or Monday, or a range such as Mon-Fri"
	Days []string `json:"days,omitempty"`

	// The days of the month on which the window opens: 1 to 31, or -1 (the last) to -31.
	// With days, both must hold: days [Mon] and daysOfMonth 1 to 7 is the first Monday.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=62
	// +kubebuilder:validation:items:XValidation:rule="self != 0 && self >= -31 && self <= 31",message="write 1 to 31, or -1 (the last day of the month) to -31"
	DaysOfMonth []int32 `json:"daysOfMonth,omitempty"`

	// When the window opens: an hour such as 9, or a time such as "08:30". Midnight when absent.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^([01]?[0-9]|2[0-3])(:[0-5][0-9])?$`
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self >= 0 && self <= 23 : (size(self) in [1, 2] || size(self) in [4, 5] && self.charAt(size(self) - 3) in [':'] && self.charAt(size(self) - 2) in ['0', '1', '2', '3', '4', '5']) && (size(self) in [1, 4] || self.charAt(0) in ['0', '1'] || self.charAt(0) in ['2'] && self.charAt(1) in ['0', '1', '2', '3'])",message="write an hour from 0 to 23, or a 24-hour time such as \"08:30\""
	StartTime *intstr.IntOrString `json:"startTime,omitempty"`

	// When the window shuts, in the same form. 0, 24 or absent is the coming midnight.
	// An end before the start is on the next day.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^(([01]?[0-9]|2[0-3])(:[0-5][0-9])?|24(:00)?)$`
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self >= 0 && self <= 24 : (size(self) in [1, 2] || size(self) in [4, 5] && self.charAt(size(self) - 3) in [':'] && self.charAt(size(self) - 2) in ['0', '1', '2', '3', '4', '5']) && (size(self) in [1, 4] || self.charAt(0) in ['0', '1'] || self.charAt(0) in ['2'] && self.charAt(1) in ['0', '1', '2', '3', '4'])",message="write an hour from 0 to 24, or a 24-hour time such as \"17:30\""
	EndTime *intstr.IntOrString `json:"endTime,omitempty"`

	Count `json:",inline"`
}

// Count is what a rule asks for while it applies.
// +kubebuilder:validation:XValidation:rule="[has(self.replica), has(self.release) && self.release, has(self.percent), has(self.minReplica)].exists_one(given, given)",message="say either how many pods run, as in replica: 3, or release: true, or one of percent and minReplica"
// +kubebuilder:validation:XValidation:rule="!has(self.maxReplica) || has(self.replica) && self.maxReplica >= self.replica || has(self.minReplica) && self.maxReplica >= self.minReplica",message="write maxReplica beside replica or minReplica, and no lower than it"
type Count struct {
	// How many pods run while this rule decides. With an HPA, its minReplicas.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	Replica *int64 `json:"replica,omitempty"`

	// The maxReplicas of the workload's HPA while this rule decides. Its own when absent.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	MaxReplica *int64 `json:"maxReplica,omitempty"`

	// Give the workload its own size back and leave it alone, in place of replica. Not with container.
	// +optional
	Release bool `json:"release,omitempty"`

	// Run this share of the workload's own size, rounded up, in place of replica. With an HPA, of both its bounds. Not with container.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Percent *int32 `json:"percent,omitempty"`

	// Run the workload's own size but at least this many, in place of replica. An own size of 0 stays. Not with container.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	MinReplica *int64 `json:"minReplica,omitempty"`
}

// Exception is a count for certain dates or times. It beats every window.
// +kubebuilder:validation:XValidation:rule="has(self.from) != has(self.calendar)",message="write either from, as in from: 2027-12-24, or calendar"
type Exception struct {
	Dates `json:",inline"`

	// The name of a Calendar whose dates this exception covers, in place of from and to.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Calendar string `json:"calendar,omitempty"`

	Count `json:",inline"`
}

// Dates is a stretch of days or of time.
// +kubebuilder:validation:XValidation:rule="!has(self.from) || size(self.from) <= 10 || has(self.to)",message="a from with a time of day needs a to"
// +kubebuilder:validation:XValidation:rule="!has(self.to) || has(self.from) && (size(self.from) > 10 ? size(self.to) > 10 : size(self.to) == size(self.from))",message="write from and to in the same form"
// +kubebuilder:validation:XValidation:rule="!has(self.to) || !has(self.from) || size(self.from) != 10 || size(self.to) != 10 || self.from <= self.to",message="to is before from: write the earlier date first"
type Dates struct {
	// A name for people to read. An exception's is shown in status.activeRule and in Events.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name,omitempty"`

	// The start: a day such as 2027-12-24, a day of every year such as 12-24, a local time such as
	// 2027-11-26T06:00, or an instant such as 2027-11-26T06:00:00Z.
	// +optional
	From Date `json:"from,omitempty"`

	// The end, in the same form as from. A day is included, and is from's day when absent.
	// A time is excluded, and is required.
	// +optional
	To Date `json:"to,omitempty"`
}

// Date is a day, a day of every year, a local time or an instant.
// +kubebuilder:validation:MaxLength=40
// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{4}-)?(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$|^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])[T ]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d([.]\\d+)?)?(Z|[+-]\\d\\d:\\d\\d)?$') && !self.matches(r'(^|-)(02-3|(04|06|09|11)-31)')",message="write a date that exists, as 2027-12-24, 12-24 (every year), 2027-11-26T06:00 or 2027-11-26T06:00:00Z"
type Date string

// Override is a count that beats the schedule, and lifts itself.
type Override struct {
	// When the override ends: an instant such as 2027-11-26T18:00:00Z.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])T([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d([.]\\d+)?(Z|[+-]\\d\\d:\\d\\d)$') && !self.matches(r'-(02-3|(04|06|09|11)-31)')",message="write an instant with its zone, such as 2027-11-26T18:00:00Z"
	Until string `json:"until"`

	Count `json:",inline"`
}

// Ramp spreads a change of count over time.
type Ramp struct {
	// How many pods are added or removed at a time.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000
	Step int32 `json:"step"`

	// The time between steps, such as 1m. At least 10s.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches(r'^(\\d{1,5}([.]\\d+)?[hms]){1,3}$') && duration(self) >= duration('10s') && duration(self) <= duration('24h')",message="write a duration from 10s to 24h, such as 1m"
	Every string `json:"every"`
}
