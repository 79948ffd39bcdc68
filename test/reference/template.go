package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/go-sprout/sprout"
	"github.com/go-sprout/sprout/group/all"
)

type templateRequest struct {
	Template   string
	Data       json.RawMessage
	Functions  string
	MissingKey string
	// Context, when set, makes Data a ManagedResource's context with these data sources.
	Context *[]dataSource
}

// helmFunctions holds what Helm adds to Sprig, apart from the two that need the template itself.
var helmFunctions = template.FuncMap{"required": required, "fromJsonArray": fromJSONArray}

var sprigFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	maps.Copy(functions, helmFunctions)
	for _, withheld := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, withheld)
	}
	return functions
})

// A Sprig name that Sprout leaves free keeps its meaning.
var sproutFunctions = sync.OnceValue(func() template.FuncMap {
	functions := maps.Clone(sprigFunctions())
	handler := sprout.New(sprout.WithLogger(slog.New(slog.DiscardHandler)), sprout.WithGroups(all.RegistryGroup()))
	maps.Copy(functions, handler.Build())
	for _, withheld := range []string{"env", "expandEnv", "expandenv"} {
		delete(functions, withheld)
	}
	return functions
})

func init() {
	operations["template"] = func(line []byte) (any, error) {
		var request templateRequest
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, err
		}
		parsed, data, err := request.prepare()
		if err != nil {
			return nil, err
		}
		var output strings.Builder
		err = parsed.Execute(&output, data)
		return map[string]string{"output": output.String()}, err
	}
	operations["functions"] = func([]byte) (any, error) {
		return map[string][]string{
			"sprig":  slices.Sorted(maps.Keys(sprigFunctions())),
			"sprout": slices.Sorted(maps.Keys(sproutFunctions())),
		}, nil
	}
}

func (request templateRequest) prepare() (*template.Template, any, error) {
	functions := sprigFunctions()
	if request.Functions == "sprout" {
		functions = sproutFunctions()
	}
	option := "missingkey=default"
	if request.MissingKey == "error" {
		option = "missingkey=error"
	}
	parsed, err := withNesting(template.New("template").Funcs(functions), option).Parse(request.Template)
	if err != nil {
		return nil, nil, err
	}
	if request.Context != nil {
		data, err := decodeContext(request.Data, *request.Context)
		return parsed, data, err
	}
	data, err := decodeData(request.Data)
	return parsed, data, err
}

// withNesting adds include and tpl, which behave as Helm's do.
func withNesting(set *template.Template, option string) *template.Template {
	return set.Option(option).Funcs(template.FuncMap{
		"include": func(name string, data any) (string, error) {
			var output strings.Builder
			err := set.ExecuteTemplate(&output, name, data)
			return output.String(), err
		},
		"tpl": func(source string, data any) (string, error) {
			clone, err := set.Clone()
			if err != nil {
				return "", err
			}
			parsed, err := withNesting(clone, option).New("tpl").Parse(source)
			if err != nil {
				return "", fmt.Errorf("cannot parse template %q: %w", source, err)
			}
			var output strings.Builder
			if err := parsed.Execute(&output, data); err != nil {
				return "", fmt.Errorf("error during tpl function execution for %q: %w", source, err)
			}
			return strings.ReplaceAll(output.String(), "<no value>", ""), nil
		},
	})
}

func fromJSONArray(text string) []any {
	decoded := []any{}
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		return []any{err.Error()}
	}
	return decoded
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}
