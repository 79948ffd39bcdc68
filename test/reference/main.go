// Command reference answers questions with the real Go libraries, so that Tenon can be compared with them.
// It reads one JSON request per line and writes one JSON answer per line.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime/debug"
)

// operations holds a handler for each value of a request's "op". An error becomes the answer {"error": "..."}.
var operations = map[string]func(line []byte) (any, error){}

func main() {
	debug.SetMaxStack(64 << 20)
	input := bufio.NewScanner(os.Stdin)
	input.Buffer(nil, 1<<30)
	output := json.NewEncoder(os.Stdout)
	for input.Scan() {
		result, err := answer(input.Bytes())
		if err != nil {
			result = map[string]string{"error": err.Error()}
		}
		if err := output.Encode(result); err != nil {
			log.Fatal(err)
		}
	}
	if err := input.Err(); err != nil {
		log.Fatal(err)
	}
}

func answer(line []byte) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	var request struct{ Op string }
	if err := json.Unmarshal(line, &request); err != nil {
		return nil, err
	}
	operation, known := operations[request.Op]
	if !known {
		log.Fatalf("unknown op %q", request.Op)
	}
	return operation(line)
}

// decodeData reads JSON as Kubernetes does: whole numbers are int64 and others float64.
func decodeData(raw json.RawMessage) (any, error) {
	if len(raw) == 0 {
		return map[string]any{}, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var data any
	err := decoder.Decode(&data)
	return convertNumbers(data, func(whole int64) any { return whole }), err
}

func convertNumbers(value any, integer func(int64) any) any {
	switch typed := value.(type) {
	case json.Number:
		if whole, err := typed.Int64(); err == nil {
			return integer(whole)
		}
		fraction, _ := typed.Float64()
		return fraction
	case map[string]any:
		for key, item := range typed {
			typed[key] = convertNumbers(item, integer)
		}
	case []any:
		for index, item := range typed {
			typed[index] = convertNumbers(item, integer)
		}
	}
	return value
}
