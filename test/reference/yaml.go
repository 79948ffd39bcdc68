package main

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	streams "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/yaml"
)

type yamlRequest struct {
	Text         string
	Data         json.RawMessage
	AllowMissing bool
}

func init() {
	for name, operation := range map[string]func(yamlRequest) (any, error){
		"yaml": readDocument, "manifests": readStream, "jsonpath": runJSONPath,
	} {
		operations[name] = func(line []byte) (any, error) {
			var request yamlRequest
			if err := json.Unmarshal(line, &request); err != nil {
				return nil, err
			}
			return operation(request)
		}
	}

	// Helm's versions never fail: they return nothing, or the error as data.
	helmFunctions["toYaml"] = func(value any) string {
		encoded, _ := yaml.Marshal(value)
		return strings.TrimSuffix(string(encoded), "\n")
	}
	helmFunctions["fromYaml"] = func(text string) map[string]any {
		decoded := map[string]any{}
		if err := yaml.Unmarshal([]byte(text), &decoded); err != nil {
			decoded["Error"] = err.Error()
		}
		return decoded
	}
	helmFunctions["fromYamlArray"] = func(text string) []any {
		decoded := []any{}
		if err := yaml.Unmarshal([]byte(text), &decoded); err != nil {
			return []any{err.Error()}
		}
		return decoded
	}
}

// JSON is answered as text, so that 64-bit integers arrive intact.
func readDocument(request yamlRequest) (any, error) {
	encoded, err := yaml.YAMLToJSON([]byte(request.Text))
	return map[string]string{"json": string(encoded)}, err
}

func readStream(request yamlRequest) (any, error) {
	decoder := streams.NewYAMLOrJSONDecoder(strings.NewReader(request.Text), 4096)
	objects := []json.RawMessage{}
	for {
		var document json.RawMessage
		if err := decoder.Decode(&document); err == io.EOF {
			encoded, err := json.Marshal(objects)
			return map[string]string{"json": string(encoded)}, err
		} else if err != nil {
			return nil, err
		}
		if len(document) == 0 || string(document) == "null" {
			continue
		}
		if document[0] != '{' {
			return nil, errors.New("not an object")
		}
		objects = append(objects, document)
	}
}

func runJSONPath(request yamlRequest) (any, error) {
	data, err := decodeData(request.Data)
	if err != nil {
		return nil, err
	}
	path := jsonpath.New("path").AllowMissingKeys(request.AllowMissing)
	if err := path.Parse(request.Text); err != nil {
		return nil, err
	}
	groups, err := path.FindResults(data)
	if err != nil {
		return nil, err
	}
	var printed strings.Builder
	matches := []any{}
	for _, group := range groups {
		if err := path.PrintResults(&printed, group); err != nil {
			return nil, err
		}
		for _, match := range group {
			matches = append(matches, match.Interface())
		}
	}
	encoded, err := json.Marshal(matches)
	return map[string]string{"json": string(encoded), "output": printed.String()}, err
}
