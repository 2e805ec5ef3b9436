(package_clause (_) @package)
(import_declaration) @import
(import_spec name: (dot) @import.all path: (_) @import.module)
(import_spec name: (package_identifier) @import.alias path: (_) @import.module)
(import_spec !name path: (_) @import.module)

[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (type_spec) (block) (if_statement)
 (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case) (default_case)
 (communication_case)] @scope

[(function_declaration name: (_) @symbol result: (_) @symbol.returns)
 (method_declaration name: (_) @symbol result: (_) @symbol.returns)
 (method_elem name: (_) @symbol result: (_) @symbol.returns)
 (var_spec name: (_) @symbol value: (expression_list . (func_literal result: (_) @symbol.returns) .))]
[(function_declaration name: (_) @symbol parameters: (_) @symbol.parameters)
 (method_declaration name: (_) @symbol parameters: (_) @symbol.parameters)
 (method_elem name: (_) @symbol parameters: (_) @symbol.parameters)]
(variadic_parameter_declaration) @rest
(type_spec name: (_) @symbol type: (struct_type (field_declaration_list (field_declaration !name type: (_) @symbol.base))))
(type_spec name: (_) @symbol type: (interface_type (type_elem . (_) @symbol.base .)))
(type_spec name: (_) @symbol type: [(type_identifier) (qualified_type) (generic_type) (slice_type) (map_type) (function_type)] @symbol.base)
(type_alias name: (_) @symbol type: (_) @symbol.base)
(type_spec name: (_) @symbol type_parameters: (_ (type_parameter_declaration name: (_) @type_parameter)))
(type_parameter_declaration name: (_) @type_parameter)

; A parameter is seen after its list, so that it hides no package in the types beside it.
(parameter_list (parameter_declaration name: (_) @local type: (_) @local.type)) @local.after
(variadic_parameter_declaration name: (_) @local) @local.type
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @local type: (_) @local.type))))
[(var_spec name: (identifier) @local type: (_) @local.type) (const_spec name: (identifier) @local type: (_) @local.type)]
[(var_spec name: (identifier) @local value: (expression_list . (_) @local.value .)) (const_spec name: (identifier) @local)]
(var_spec name: (identifier) @local)
(short_var_declaration
  left: (expression_list . (identifier) @local)
  right: (expression_list . [(type_assertion_expression) (index_expression) (unary_expression)] @local.value .))
(short_var_declaration left: (expression_list (identifier) @local @local.position) right: (_) @local.value)
(range_clause left: (expression_list (_) . (identifier) @local) right: (_) @local.item)
(range_clause left: (expression_list . (identifier) @local) right: (_) @local.after)
(receive_statement left: (expression_list (identifier) @local) right: (_) @local.value)
(type_switch_statement alias: (expression_list (identifier) @local) value: (_) @local.after)

((call_expression function: (identifier) @_name arguments: (argument_list . (_) @cast.type)) @cast (#any-of? @_name "new" "make"))
((call_expression function: (identifier) @_name arguments: (argument_list . (_) @same.value)) @same (#eq? @_name "append"))
(call_expression function: (_) @call.function arguments: (_) @call.arguments) @call
(variadic_argument) @spread
(type_conversion_expression type: (generic_type type: (_) @call.function)) @call
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @new.type) @new
[(composite_literal type: (_) @cast.type) (type_assertion_expression type: (_) @cast.type) (type_conversion_expression type: (_) @cast.type)] @cast
(selector_expression operand: (_) @member.object field: (_) @member.name) @member
(qualified_type package: (_) @member.object name: (_) @member.name) @member

; The keys of a struct's literal are its fields.
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type) (struct_type)] @member.object
  body: (literal_value (keyed_element key: (literal_element (identifier) @member.name))))
(composite_literal
  type: [(slice_type element: (_) @member.object) (map_type value: (_) @member.object)]
  body: (literal_value
    [(literal_element (literal_value (keyed_element key: (literal_element (identifier) @member.name))))
     (keyed_element value: (literal_element (literal_value (keyed_element key: (literal_element (identifier) @member.name)))))]))

(unary_expression operator: "<-" operand: (_) @element.of) @element
[(unary_expression operand: (_) @same.value) (parenthesized_expression (_) @same.value) (slice_expression operand: (_) @same.value)
 (pointer_type (_) @same.value) (parenthesized_type (_) @same.value) (type_elem . (_) @same.value .)
 (parameter_declaration type: (_) @same.value)] @same
(index_expression operand: (_) @element.of) @element
(generic_type type: (_) @generic.base type_arguments: (_) @generic.arguments) @generic
[(slice_type element: (_) @array.element) (array_type element: (_) @array.element) (map_type value: (_) @array.element)
 (implicit_length_array_type element: (_) @array.element) (channel_type value: (_) @array.element)
 (variadic_parameter_declaration type: (_) @array.element)] @array
[(function_type result: (_) @function.returns) (func_literal result: (_) @function.returns)] @function
(struct_type (field_declaration_list (field_declaration name: (_) @record.name type: (_) @record.type))) @record
[(expression_list) (parameter_list)] @tuple
[(interpreted_string_literal) (raw_string_literal)] @literal.string
(nil) @literal.null
[(identifier) (type_identifier)] @reference
(qualified_type package: (_) @reference)
