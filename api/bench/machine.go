package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// hardware describes this machine, in more detail where there is a /proc.
func hardware() string {
	parts := []string{runtime.GOOS + "/" + runtime.GOARCH, fmt.Sprintf("%d cores shared by client and server", runtime.NumCPU())}
	if model, err := procField("/proc/cpuinfo", "model name"); err == nil {
		parts = append(parts, model)
	}
	if memory, err := procBytes("/proc/meminfo", "MemTotal"); err == nil {
		parts = append(parts, fmt.Sprintf("%.1f GiB of memory", memory/(1<<30)))
	}
	return strings.Join(parts, ", ")
}

func procField(path, name string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(content)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}

func procBytes(path, name string) (float64, error) {
	field, err := procField(path, name)
	if err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(field, " kB"), 64)
	return kibibytes * 1024, err
}
