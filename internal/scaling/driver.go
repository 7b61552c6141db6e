package scaling

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// driver is one way of having a size. The rules that its goal calls are in sizes.go.
type driver interface {
	// goal returns where a policy wants an object.
	goal(p *Policy, h withRecord) Write
	// spell writes a size as a record has it, and parse reads that.
	spell(size Size) string
	parse(text string) (size Size, ok bool)
	// example shows a person how to spell one.
	example() string
}

// A record spells a ScaledObject with a minimum of 1, no maximum and an annotation of 2 as "1-absent paused at 2".
const (
	absent   = "absent"
	pausedAt = " paused at "
)

// replicas is one number, written through the /scale subresource. Every other driver writes with a patch.
type replicas struct{}

func (replicas) goal(p *Policy, h withRecord) Write { return p.workloadGoal(h) }
func (replicas) spell(size Size) string             { return size.String() }
func (replicas) example() string                    { return "a number" }

func (replicas) parse(text string) (Size, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return Size{Min: int32(n)}, err == nil
}

// number is one number in a field, which may be absent.
type number struct{}

func (number) goal(p *Policy, h withRecord) Write { return p.workloadGoal(h) }
func (number) spell(size Size) string             { return spellNumber(size.Min, size.noMin) }
func (number) example() string                    { return "a number, or " + absent }

func (number) parse(text string) (size Size, ok bool) {
	size.Min, size.noMin, ok = parseNumber(text, 1)
	return size, ok
}

// bounds is an HPA's minimum and maximum.
type bounds struct{}

func (bounds) goal(p *Policy, h withRecord) Write { return p.autoscalerGoal(h) }
func (bounds) spell(size Size) string             { return size.String() }
func (bounds) example() string                    { return "MIN-MAX" }

func (bounds) parse(text string) (Size, bool) {
	first, second, _ := strings.Cut(text, "-")
	low, lowOK := replicas{}.parse(first)
	high, highOK := replicas{}.parse(second)
	return Size{Min: low.Min, Max: high.Min}, lowOK && highOK && high.Min >= max(1, low.Min)
}

// onOff is a field or an annotation with one value that means asleep.
type onOff struct {
	// asleep is JSON, and gives the field its type.
	asleep string
}

func (d onOff) goal(p *Policy, h withRecord) Write { return p.switchGoal(h, d.asleep) }
func (onOff) spell(size Size) string               { return spellSwitch(size.switchValue) }
func (onOff) example() string                      { return "the value that it has when awake, or " + absent }

func (d onOff) parse(text string) (Size, bool) {
	value, ok := parseSwitch(text, d.asleep)
	return Size{switchValue: value}, ok
}

// pausable is a ScaledObject's bounds, and the annotation that pauses it at a number.
type pausable struct{}

// kedaBounds are those of a ScaledObject that states none. pausedAtZero is the JSON of its annotation at night.
var kedaBounds = Size{Min: 0, Max: 100}

const pausedAtZero = `"0"`

func (pausable) goal(p *Policy, h withRecord) Write { return p.scaledObjectGoal(h) }
func (pausable) example() string                    { return "MIN-MAX, of which either may be " + absent }

func (pausable) spell(size Size) string {
	text := spellNumber(size.Min, size.noMin) + "-" + spellNumber(size.Max, size.noMax)
	if size.IsPaused() {
		text += pausedAt + spellSwitch(size.switchValue)
	}
	return text
}

func (pausable) parse(text string) (size Size, ok bool) {
	numbers, pause, isPaused := strings.Cut(text, pausedAt)
	first, second, _ := strings.Cut(numbers, "-")
	minOK, maxOK, pauseOK := false, false, true
	size.Min, size.noMin, minOK = parseNumber(first, kedaBounds.Min)
	size.Max, size.noMax, maxOK = parseNumber(second, kedaBounds.Max)
	if isPaused {
		size.switchValue, pauseOK = parseSwitch(pause, pausedAtZero)
	}
	return size, minOK && maxOK && pauseOK && size.Max >= max(1, size.Min)
}

func spellNumber(n int32, isAbsent bool) string {
	if isAbsent {
		return absent
	}
	return fmt.Sprint(n)
}

func parseNumber(text string, byDefault int32) (n int32, isAbsent, ok bool) {
	if text == absent {
		return byDefault, true, true
	}
	size, ok := replicas{}.parse(text)
	return size.Min, false, ok
}

var plainWord = regexp.MustCompile(`^[\w.-]+$`)

// spellSwitch drops the quotes of a string, unless they are needed to read it back.
func spellSwitch(value string) string {
	if word := strings.Trim(value, `"`); plainWord.MatchString(word) && word != absent {
		return word
	} else if value == "" {
		return absent
	}
	return value
}

// parseSwitch returns JSON of the same type as like, or "" for an absent field.
func parseSwitch(text, like string) (value string, ok bool) {
	if text == absent {
		return "", true
	}
	if strings.HasPrefix(like, `"`) && plainWord.MatchString(text) {
		text = strconv.Quote(text)
	}
	return text, scalarType(text) == scalarType(like)
}

// scalarType names the type of some JSON, and returns "" for any that a switch cannot have.
func scalarType(text string) string {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil && json.Valid([]byte(text)) {
		return "whole number"
	} else if text == "true" || text == "false" {
		return "boolean"
	} else if strings.HasPrefix(text, `"`) && json.Valid([]byte(text)) {
		return "string"
	}
	return ""
}
