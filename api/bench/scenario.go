package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// A scenario is one part of the table, which -only can pick by name.
type scenario struct {
	name    string
	measure func(*bench) ([]row, error)
}

func scenarios() []scenario {
	return []scenario{
		{"throughput", (*bench).throughput},
		{"latency", (*bench).latency},
		{"memory", (*bench).memory},
		{"poll", (*bench).longPoll},
		{"pilot", (*bench).pilot},
		{"fdatasync", (*bench).fdatasync},
		{"stored", (*bench).stored},
		{"history", (*bench).history},
		{"closing", (*bench).closing},
	}
}

func scenarioNames() string {
	var names []string
	for _, s := range scenarios() {
		names = append(names, s.name)
	}
	return strings.Join(names, ",")
}

func chooseScenarios(list string) ([]scenario, error) {
	all := scenarios()
	var chosen []scenario
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(s scenario) bool { return strings.EqualFold(s.name, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("-only: no scenario is called %q; choose from %s", name, scenarioNames())
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// medians calls once for each run. Every call measures all the figures that
// will be compared, so a machine that slows down slows each of them alike.
func (b *bench) medians(show unit, once func() ([]float64, error)) ([]float64, error) {
	var samples [][]float64 // by figure, then run
	for run := range b.runs {
		figures, err := once()
		if err != nil {
			return nil, err
		}
		if samples == nil {
			samples = make([][]float64, len(figures))
		}
		var shown []string
		for i, figure := range figures {
			samples[i] = append(samples[i], figure)
			shown = append(shown, show(figure))
		}
		log.Printf("  run %d: %s", run+1, strings.Join(shown, "; "))
	}
	return medianOfEach(samples), nil
}

// mediansOf measures each subject in turn, in every run.
func mediansOf[T any](b *bench, show unit, subjects []T, measure func(T) (float64, error)) ([]float64, error) {
	return b.medians(show, func() ([]float64, error) {
		figures := make([]float64, len(subjects))
		for i, subject := range subjects {
			var err error
			if figures[i], err = measure(subject); err != nil {
				return nil, err
			}
		}
		return figures, nil
	})
}
