package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// meanSweep returns the seconds that a sweep takes, by the server's own
// metrics, over length or at least two of its sweeps.
func (p *parley) meanSweep(length time.Duration) (float64, error) {
	sweepsBefore, secondsBefore, err := p.sweepTotals()
	if err != nil {
		return 0, err
	}
	time.Sleep(max(length, 2*time.Second))
	sweeps, seconds, err := p.sweepTotals()
	if err != nil {
		return 0, err
	}
	if sweeps == sweepsBefore {
		return 0, errors.New("the server did not sweep")
	}
	return (seconds - secondsBefore) / (sweeps - sweepsBefore), nil
}

func (p *parley) sweepTotals() (sweeps, seconds float64, err error) {
	page, err := p.fetch("GET", p.metricsAddr+"/metrics", "", "")
	if err != nil {
		return 0, 0, err
	}
	if sweeps, err = metric(string(page), "parley_sweeps_total"); err != nil {
		return 0, 0, err
	}
	seconds, err = metric(string(page), "parley_sweep_seconds_total")
	return sweeps, seconds, err
}

func metric(page, name string) (float64, error) {
	for line := range strings.Lines(page) {
		if value, ok := strings.CutPrefix(line, name+" "); ok {
			return strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
	}
	return 0, fmt.Errorf("the metrics have no %s", name)
}
