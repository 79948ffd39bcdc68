package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"syscall"
	"time"

	streams "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

type benchRequest struct {
	templateRequest
	Decode       bool
	Milliseconds int
}

func init() {
	// The template is parsed and the data decoded before the clock starts. One untimed render warms up.
	operations["bench"] = func(line []byte) (any, error) {
		var request benchRequest
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, err
		}
		parsed, data, err := request.prepare()
		if err != nil {
			return nil, err
		}
		var output bytes.Buffer
		render := func() error {
			output.Reset()
			if err := parsed.Execute(&output, data); err != nil || !request.Decode {
				return err
			}
			return decodeObjects(&output)
		}
		err = render()
		runs, start, processorStart := 0.0, time.Now(), processorMicroseconds()
		for ; err == nil && time.Since(start).Milliseconds() < int64(request.Milliseconds); runs++ {
			err = render()
		}
		return map[string]float64{
			"wall": float64(time.Since(start).Microseconds()) / runs,
			"cpu":  (processorMicroseconds() - processorStart) / runs,
		}, err
	}
}

func decodeObjects(stream io.Reader) error {
	reader := streams.NewYAMLReader(bufio.NewReader(stream))
	for {
		document, err := reader.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		var object map[string]any
		if err := yaml.Unmarshal(document, &object); err != nil {
			return err
		}
	}
}

func processorMicroseconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1000
}
