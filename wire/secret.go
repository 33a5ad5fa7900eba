package wire

import "reflect"

// Masked returns a copy of a generated struct in which each field that the schema marks as
// secret is "***" if it is text, and otherwise zero. Generated code calls it when such a struct
// is printed or logged.
func Masked[T any](v T) T {
	mask(reflect.ValueOf(&v).Elem())
	return v
}

// mask changes a value in place. What the value shares with others is copied first.
func mask(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		maskFields(v)
	case reflect.Slice:
		if v.Len() > 0 && v.Type().Elem().Kind() != reflect.Uint8 {
			v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
			maskItems(v)
		}
	case reflect.Array:
		maskItems(v)
	case reflect.Interface:
		if message := v.Elem(); v.Type() == reflect.TypeFor[Message]() &&
			message.Kind() == reflect.Pointer && !message.IsNil() {
			copied := reflect.New(message.Type().Elem())
			copied.Elem().Set(message.Elem())
			mask(copied.Elem())
			v.Set(copied)
		}
	default:
	}
}

func maskFields(v reflect.Value) {
	// A struct has this method if one of its fields is a secret only for some values of the others.
	conditions, _ := v.Interface().(interface{ WireSecret(field string) bool })
	for i := range v.NumField() {
		switch field, declared := v.Field(i), v.Type().Field(i); {
		case !declared.IsExported():
		case declared.Tag.Get("wire") != "secret", conditions != nil && !conditions.WireSecret(declared.Name):
			mask(field)
		case field.Kind() == reflect.String:
			field.SetString("***")
		default:
			field.SetZero()
		}
	}
}

func maskItems(v reflect.Value) {
	for i := range v.Len() {
		mask(v.Index(i))
	}
}
