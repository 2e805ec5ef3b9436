(using_directive) @import
(using_directive name: (_) @import.alias [(identifier) (qualified_name)] @import.path .)
(using_directive !name [(identifier) (qualified_name)] @import.path @import.all)
[(namespace_declaration name: (_) @import) (file_scoped_namespace_declaration name: (_) @import)]

[(class_declaration) (struct_declaration) (record_declaration) (interface_declaration) (method_declaration)
 (constructor_declaration) (operator_declaration) (conversion_operator_declaration) (indexer_declaration)
 (delegate_declaration) (local_function_statement) (lambda_expression) (anonymous_method_expression) (block)
 (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_expression_arm) (query_expression)] @scope

[(method_declaration returns: (_) @symbol.returns name: (_) @symbol parameters: (_) @symbol.parameters)
 (local_function_statement type: (_) @symbol.returns name: (_) @symbol parameters: (_) @symbol.parameters)
 (constructor_declaration name: (_) @symbol parameters: (_) @symbol.parameters)
 (property_declaration type: (_) @symbol.returns name: (_) @symbol)]
((method_declaration name: (_) @symbol parameters: (_ . (parameter (modifier) @_modifier type: (_) @symbol.base))) (#eq? @_modifier "this"))
(parameter "=") @optional
; The type and the name of a `params` array are two children of the list.
(parameter_list type: (_) @rest name: (_) @rest)
(_ name: (identifier) @symbol (base_list [(identifier) (generic_name) (qualified_name) (primary_constructor_base_type)] @symbol.base))
(_ name: (identifier) @symbol (type_parameter_list (type_parameter name: (_) @type_parameter)))

(variable_declaration type: (implicit_type) (variable_declarator name: (_) @local (_) @local.value .))
(variable_declaration type: (_) @local.type (variable_declarator name: (_) @local))
(foreach_statement type: (implicit_type) left: (identifier) @local right: (_) @local.item)
[(parameter type: (_) @local.type name: (_) @local) (parameter_list type: (_) @local.type name: (_) @local)
 (foreach_statement type: (_) @local.type left: (identifier) @local) (catch_declaration type: (_) @local.type name: (_) @local)
 (declaration_pattern type: (_) @local.type name: (_) @local) (declaration_expression type: (_) @local.type name: (_) @local)]
[(parameter name: (_) @local) (implicit_parameter) @local (parenthesized_variable_designation (identifier) @local) (from_clause name: (_) @local)]

(invocation_expression function: (_) @call.function arguments: (_) @call.arguments) @call
(object_creation_expression type: (_) @new.type arguments: (_)? @new.arguments) @new
(variable_declaration type: (_) @new.type (variable_declarator (implicit_object_creation_expression (argument_list) @new.arguments) @new))
(constructor_initializer ["this" "base"] @new.type (argument_list) @new.arguments) @new
(object_creation_expression type: (_) @member.object initializer: (_ (assignment_expression left: (identifier) @member.name)))
[(initializer_expression (assignment_expression left: (identifier) @member.name)) (with_initializer . (identifier) @member.name)
 (subpattern . (identifier) @member.name) (attribute_argument . (identifier) @member.name "=")]
[(member_access_expression expression: _ @member.object name: [(identifier) @member.name (generic_name (identifier) @member.name)])
 (qualified_name qualifier: (_) @member.object name: [(identifier) @member.name (generic_name (identifier) @member.name)])] @member
(conditional_access_expression condition: (_) @member.object
  [(member_binding_expression name: (identifier) @member.name) @member
   (invocation_expression function: (member_binding_expression name: (identifier) @member.name) @member)])
(member_binding_expression name: [(identifier) @member.name (generic_name (identifier) @member.name)]) @member
(argument name: (_) @ignore) @spread

"this" @self
"base" @super
[(cast_expression type: (_) @cast.type) (as_expression right: (_) @cast.type) (array_creation_expression type: (_) @cast.type)] @cast
[(argument (_) @same.value .) (parenthesized_expression (_) @same.value) (await_expression (_) @same.value)
 (postfix_unary_expression (_) @same.value) (nullable_type type: (identifier) @same.value) (nullable_type type: (generic_name) @same.value)
 (primary_constructor_base_type type: (_) @same.value)] @same
(generic_name (identifier) @generic.base (type_argument_list) @generic.arguments) @generic
(array_type type: (_) @array.element) @array
(element_access_expression expression: (_) @element.of) @element
(predefined_type) @builtin
(nullable_type type: (predefined_type)) @builtin
[(string_literal) (verbatim_string_literal) (interpolated_string_expression)] @literal.string
(boolean_literal) @literal.bool
(character_literal) @literal.char
(typeof_expression) @literal.Type
(identifier) @reference
