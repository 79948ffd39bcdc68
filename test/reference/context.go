package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

type dataSource struct{ Name, Type string }

// decodeContext builds what a ManagedResource's template sees, around the real corev1.Namespace.
func decodeContext(raw json.RawMessage, sources []dataSource) (any, error) {
	var input struct {
		Namespace corev1.Namespace
		Data      map[string]map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&input); err != nil {
		return nil, err
	}
	data := map[string]any{}
	for _, source := range sources {
		object := input.Data[source.Name]
		if source.Type == "Secret" {
			for key, encoded := range object {
				decoded, err := base64.StdEncoding.DecodeString(encoded.(string))
				if err != nil {
					return nil, err
				}
				object[key] = string(decoded)
			}
		}
		data[source.Name] = convertNumbers(object, func(whole int64) any { return int(whole) })
	}
	return struct {
		Namespace corev1.Namespace
		Data      map[string]any
	}{input.Namespace, data}, nil
}
