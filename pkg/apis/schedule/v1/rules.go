package v1

import "k8s.io/apimachinery/pkg/util/intstr"

// The rule on equal times must not fail to evaluate on a malformed time, since
// such a failure would block status writes. So it compares the ways to spell each
// time, and does no arithmetic.

// Window is a recurring stretch of local time with a count. It belongs to the day on which it starts.
// +kubebuilder:validation:XValidation:rule="!has(self.endTime) || (has(self.startTime) ? ![string(self.startTime), '0' + string(self.startTime), string(self.startTime) + ':00', '0' + string(self.startTime) + ':00'].exists(t, t in [string(self.endTime), '0' + string(self.endTime), string(self.endTime) + ':00', '0' + string(self.endTime) + ':00']) : !string(self.endTime).matches('^00?(:00)?$'))",message="startTime equals endTime, which is ambiguous: for the whole day write 0 to 24, or leave both out"
// +kubebuilder:validation:XValidation:rule="has(self.replica)",message="say how many pods run in this window, as in replica: 3"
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
	// +kubebuilder:validation:XValidation:rule="string(self).matches('^([01]?[0-9]|2[0-3])(:[0-5][0-9])?$')",message="write an hour from 0 to 23, or a 24-hour time such as \"08:30\""
	StartTime *intstr.IntOrString `json:"startTime,omitempty"`

	// When the window shuts, in the same form. 0, 24 or absent is the coming midnight.
	// An end before the start is on the next day.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="string(self).matches('^(([01]?[0-9]|2[0-3])(:[0-5][0-9])?|24(:00)?)$')",message="write an hour from 0 to 24, or a 24-hour time such as \"17:30\""
	EndTime *intstr.IntOrString `json:"endTime,omitempty"`

	Count `json:",inline"`
}

// Count is what a rule asks for while it applies.
type Count struct {
	// How many pods run while this rule decides.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100000
	Replica *int64 `json:"replica,omitempty"`
}
