package main

import "slices"

// quantile interpolates between the two nearest samples, of one or more.
func quantile(samples []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	rank := q * float64(len(sorted)-1)
	below := int(rank)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (rank-float64(below))*(sorted[above]-sorted[below])
}

func median(samples []float64) float64 { return quantile(samples, 0.5) }

func medianOfEach(series [][]float64) []float64 {
	medians := make([]float64, len(series))
	for i, samples := range series {
		medians[i] = median(samples)
	}
	return medians
}
