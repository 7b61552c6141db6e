// Package manifest reads Kubernetes objects from files as people save them. It
// uses kubectl's YAML parser, so a value means here what it will mean when applied.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

const maxInput = 32 << 20

var errTooLarge = errors.New("the input is over 32 MiB: pass fewer or smaller files")

// Document is one object, or the reason why a document could not be read.
type Document struct {
	// Place says where it is, as in "shop.yaml: document 2".
	Place string
	metav1.TypeMeta
	JSON []byte
	Err  error
}

// Read reads files, folders with their subfolders, and stdin for "-".
func Read(paths []string, stdin io.Reader) (documents []Document, err error) {
	files, err := expand(paths)
	if err != nil {
		return nil, err
	}
	// All is read before any is parsed, so that too much is refused at once.
	contents, room := make([][]byte, len(files)), int64(maxInput)
	for i, file := range files {
		if contents[i], err = readAtMost(file, stdin, room); err != nil {
			return nil, err
		}
		room -= int64(len(contents[i]))
	}
	var aliases aliasBudget
	for i, file := range files {
		if file == "-" {
			file = "stdin"
		}
		documents = append(documents, parse(file, contents[i], &aliases)...)
	}
	return documents, nil
}

func expand(paths []string) (files []string, err error) {
	for _, root := range paths {
		if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		// The slash makes a link to a folder count as that folder.
		err := filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || path == root+"/":
				return err
			case strings.HasPrefix(entry.Name(), "."):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func readAtMost(path string, from io.Reader, room int64) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	data, err := io.ReadAll(io.LimitReader(from, room+1))
	if int64(len(data)) > room {
		return nil, errTooLarge
	}
	return data, err
}

// Parse splits the content of one file. A List gives its items.
func Parse(file string, data []byte) []Document { return parse(file, data, &aliasBudget{}) }

func parse(file string, data []byte, aliases *aliasBudget) (documents []Document) {
	texts, err := split(PlainUTF8(data))
	number := 0
	for _, text := range texts {
		asJSON, err := toJSON(text, aliases)
		// A document of comments alone is null, and nobody would count it.
		if string(asJSON) != "null" {
			number++
			documents = append(documents, objects(fmt.Sprintf("%s: document %d", file, number), asJSON, err)...)
		}
	}
	if err != nil {
		documents = append(documents, Document{Place: fmt.Sprintf("%s: document %d", file, number+1), Err: err})
	}
	return documents
}

// PlainUTF8 undoes what editors do to a file: UTF-16, a BOM, and other line ends.
func PlainUTF8(data []byte) []byte {
	withoutBOM := unicode.UTF8
	switch bytes.IndexByte(data[:min(2, len(data))], 0) {
	case 0:
		withoutBOM = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		withoutBOM = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	// These decoders replace what they cannot read, and so never fail.
	text, _, _ := transform.String(unicode.BOMOverride(withoutBOM.NewDecoder()), string(data))
	// Files that were joined have a BOM at the start of a later line.
	return []byte(strings.ReplaceAll(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n\ufeff", "\n") + "\n")
}

func split(data []byte) (texts [][]byte, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); err == nil; {
		var text json.RawMessage
		if err = decoder.Decode(&text); err == nil {
			texts = append(texts, text)
		}
	}
	if errors.Is(err, io.EOF) {
		return texts, nil
	}
	texts = nil
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))); ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return texts, err
		}
		texts = append(texts, text)
	}
}

func toJSON(text []byte, aliases *aliasBudget) ([]byte, error) {
	if json.Valid(text) {
		return bytes.TrimSpace(text), nil
	}
	if err := aliases.spend(text); err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON(text)
}

func objects(place string, data []byte, err error) (documents []Document) {
	if err != nil {
		return []Document{{Place: place, Err: err}}
	}
	var head struct {
		metav1.TypeMeta
		Items []json.RawMessage `json:"items"`
	}
	// A document with no apiVersion and kind is skipped, like one of another kind.
	_ = json.Unmarshal(data, &head)
	// To kubectl, whatever has items is a list.
	if head.Items == nil && !strings.HasSuffix(head.Kind, "List") || strings.Count(place, ", item ") > 8 {
		return []Document{{Place: place, TypeMeta: head.TypeMeta, JSON: data}}
	}
	for i, item := range head.Items {
		documents = append(documents, objects(fmt.Sprintf("%s, item %d", place, i+1), item, nil)...)
	}
	return documents
}
