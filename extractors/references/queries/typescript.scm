; What TypeScript adds to JavaScript.

(import_require_clause (identifier) @import.alias source: (_) @import.module)

[(function_signature) (method_signature) (abstract_method_signature) (call_signature) (construct_signature) (function_type)
 (constructor_type) (index_signature) (class_declaration) (abstract_class_declaration) (interface_declaration)
 (type_alias_declaration)] @scope

(_ name: (_) @symbol return_type: (_) @symbol.returns)
(_ name: (_) @symbol parameters: (formal_parameters) @symbol.parameters)
[(variable_declarator name: (_) @symbol value: (_ return_type: (_) @symbol.returns))
 (public_field_definition name: (_) @symbol value: (_ return_type: (_) @symbol.returns))
 (_ name: (_) @symbol type: (type_annotation (function_type return_type: (_) @symbol.returns)))]
(variable_declarator name: (_) @symbol value: (_ parameters: (formal_parameters) @symbol.parameters))
(_ name: (_) @symbol (class_heritage (extends_clause value: (_) @symbol.base)))
(_ name: (_) @symbol (class_heritage (implements_clause (_) @symbol.base)))
(variable_declarator name: (_) @symbol value: (class (class_heritage (extends_clause value: (_) @symbol.base))))
(interface_declaration name: (_) @symbol (extends_type_clause type: (_) @symbol.base))
(type_alias_declaration name: (_) @symbol value: [(type_identifier) (nested_type_identifier) (generic_type) (union_type) (intersection_type) (function_type) (array_type)] @symbol.base)
(_ name: (_) @symbol type_parameters: (type_parameters (type_parameter name: (_) @type_parameter)))
[(type_parameter name: (_) @type_parameter) (infer_type . (type_identifier) @type_parameter) (mapped_type_clause name: (_) @type_parameter)]

[(required_parameter pattern: (identifier) @local type: (_) @local.type)
 (optional_parameter pattern: (identifier) @local type: (_) @local.type)
 (variable_declarator name: (identifier) @local type: (_) @local.type)]
(required_parameter
  pattern: (object_pattern (shorthand_property_identifier_pattern) @local @local.member)
  type: (_) @local.type)
(required_parameter pattern: (rest_pattern (identifier) @local) type: (_) @local.type)
(required_parameter pattern: (identifier) @local value: (_) @local.value)
(arguments (_ parameters: (formal_parameters (required_parameter pattern: (identifier) @local) @local.position)) @local.callback)
[(required_parameter pattern: (identifier) @local) (optional_parameter pattern: (identifier) @local) (index_signature name: (_) @local)]
(assignment_pattern left: (identifier) @local)
(public_field_definition name: (_) @attribute type: (_) @local.type)
(public_field_definition name: (_) @attribute !type value: (_) @local.value)
(interface_body (property_signature name: (_) @local type: (_) @local.type))
(type_alias_declaration value: (object_type (property_signature name: (_) @local type: (_) @local.type)))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @attribute type: (_) @local.type)

(as_expression . (_) @same.value "const") @same
(as_expression (_) @cast.type .) @cast
[(type_annotation (_) @same.value) (parenthesized_type (_) @same.value) (non_null_expression (_) @same.value)
 (satisfies_expression . (_) @same.value) (readonly_type (_) @same.value) (literal_type (_) @same.value)
 (type_query (_) @same.value) (required_parameter type: (_) @same.value) (optional_parameter type: (_) @same.value)
 (instantiation_expression . (_) @same.value)] @same
(nested_type_identifier module: (_) @member.object name: (_) @member.name) @member
(generic_type name: (_) @generic.base type_arguments: (_) @generic.arguments) @generic
(array_type (_) @array.element) @array
(function_type parameters: (_) @function.parameters return_type: (_) @function.returns) @function
[(union_type) (intersection_type)] @either
(object_type (property_signature name: (property_identifier) @record.name type: (_) @record.type)) @record
(tuple_type) @tuple
(this_type) @self.type
(predefined_type) @builtin
(type_identifier) @reference
