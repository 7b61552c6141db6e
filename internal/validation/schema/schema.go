// Package schema judges an object as the API server would, with no cluster: it
// runs the server's own validation code on the CRDs that the program carries.
package schema

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/artifacts"
	"schedule.rs/tdset-controller/internal/validation/suggest"
)

// Kind is the schema of one CRD.
type Kind struct {
	metav1.TypeMeta
	namespaced bool
	structure  *structural.Structural
	values     validation.SchemaValidator
	rules      *cel.Validator
}

// Load returns the project's kinds.
func Load() (kinds []*Kind, err error) {
	for _, text := range artifacts.CRDs() {
		kind, err := load(text)
		if err != nil {
			return nil, fmt.Errorf("a built-in CRD: %w", err)
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

func load(text []byte) (k *Kind, err error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, err
	}
	version := crd.Spec.Versions[0]
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, err
	}
	k = &Kind{
		TypeMeta:   metav1.TypeMeta{APIVersion: crd.Spec.Group + "/" + version.Name, Kind: crd.Spec.Names.Kind},
		namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
	}
	if k.structure, err = structural.NewStructural(&props); err != nil {
		return nil, err
	}
	k.rules = cel.NewValidator(k.structure, true, celconfig.PerCallLimit)
	k.values, _, err = validation.NewSchemaValidator(&props)
	return k, err
}

// Check returns the reasons for which the API server would refuse to create the object.
func (k *Kind) Check(ctx context.Context, data []byte) field.ErrorList {
	var obj map[string]any
	if err := utiljson.Unmarshal(data, &obj); err != nil {
		return field.ErrorList{field.Invalid(nil, field.OmitValueType{}, err.Error())}
	}
	unknown := pruning.PruneWithOptions(obj, k.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	errs, unknownMetadata := k.checkMetadata(obj)
	for _, path := range append(unknown, unknownMetadata...) {
		dot := strings.LastIndex(path, ".")
		known := slices.Sorted(maps.Keys(k.at(path[:max(0, dot)]).Properties))
		errs = append(errs, field.Forbidden(field.NewPath(path), "unknown field"+suggest.Among(path[dot+1:], known)))
	}

	delete(obj, "status")
	defaulting.PruneNonNullableNullsWithoutDefaults(obj, k.structure)
	defaulting.Default(obj, k.structure)
	valueErrs := append(validation.ValidateCustomResource(nil, obj, k.values), listtype.ValidateListSetsAndMaps(nil, k.structure, obj)...)
	// A field that may have either of two types fails both, and one error with its path says enough.
	hasWrongType := slices.ContainsFunc(valueErrs, func(err *field.Error) bool { return err.Type == field.ErrorTypeTypeInvalid })
	seen := sets.New[string]()
	valueErrs = slices.DeleteFunc(valueErrs, func(err *field.Error) bool {
		isRepeated := err.Type == field.ErrorTypeTypeInvalid && seen.Has(err.Field)
		seen.Insert(err.Field)
		return isRepeated || err.Field == "<nil>" && hasWrongType
	})
	for _, err := range valueErrs {
		// The field's description has the form to write, which these messages lack.
		if description := k.at(err.Field).Description; err.Type == field.ErrorTypeTypeInvalid && description != "" {
			err.Detail += ". " + strings.Join(strings.Fields(description), " ")
		}
	}
	// Rules take the types and limits for granted.
	if !slices.ContainsFunc(valueErrs, func(err *field.Error) bool { return err.Type != field.ErrorTypeInvalid }) {
		ruleErrs, _ := k.rules.Validate(ctx, nil, k.structure, obj, nil, celconfig.RuntimeCELCostBudget)
		valueErrs = append(valueErrs, ruleErrs...)
	}
	return append(errs, valueErrs...)
}

func (k *Kind) checkMetadata(obj map[string]any) (errs field.ErrorList, unknown []string) {
	path := field.NewPath("metadata")
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(obj, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error()+": put numbers, yes and no in quotes")}, nil
	} else if !found {
		meta = &metav1.ObjectMeta{}
	}
	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = meta.GenerateName + "x"
	}
	if !k.namespaced {
		meta.Namespace = ""
	}
	return apivalidation.ValidateObjectMeta(meta, meta.Namespace != "", apivalidation.NameIsDNSSubdomain, path), unknown
}

// at returns the schema of a path such as spec.exceptions[0].from, or an empty one.
func (k *Kind) at(path string) structural.Structural {
	s := *k.structure
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		name, _, indexed := strings.Cut(part, "[")
		if s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
			s = *s.AdditionalProperties.Structural
		} else if s = s.Properties[name]; indexed && s.Items != nil {
			s = *s.Items
		}
	}
	return s
}
