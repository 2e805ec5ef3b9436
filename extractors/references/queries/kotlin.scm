(package_header (qualified_identifier) @package) @import
(import) @import
(import (qualified_identifier) @import.path "*" @import.all)
(import (qualified_identifier) @import.path (identifier) @import.alias)
(import (qualified_identifier) @import.path)

(object_literal (delegation_specifiers . (delegation_specifier) @scope.base) (class_body) @scope)
((call_expression (navigation_expression . (_) @scope.base (identifier) @_name .) (annotated_lambda (lambda_literal) @scope))
  (#any-of? @_name "apply" "run"))
((call_expression (call_expression . (identifier) @_name (value_arguments . (value_argument (_) @scope.base .))) (annotated_lambda (lambda_literal) @scope))
  (#eq? @_name "with"))
[(class_declaration) (function_declaration) (secondary_constructor) (anonymous_function) (lambda_literal) (block) (for_statement)
 (catch_block) (when_expression) (setter)] @scope

(function_declaration name: (_) @symbol (function_value_parameters) . [(user_type) (nullable_type)] @symbol.returns)
(function_declaration name: (_) @symbol (function_value_parameters) . (function_body "=" (_) @symbol.result))
(function_declaration [(user_type) (nullable_type)] @symbol.base . name: (_) @symbol)
[(function_declaration name: (_) @symbol (function_value_parameters) @symbol.parameters)
 (secondary_constructor "constructor" @symbol (function_value_parameters) @symbol.parameters)]
; A default value and a modifier are siblings of their parameter.
(function_value_parameters (parameter) @optional . "=" . (_) @optional)
(function_value_parameters (parameter_modifiers) @rest . (parameter) @rest)
(_ name: (identifier) @symbol (delegation_specifiers (delegation_specifier) @symbol.base))
(type_alias type: (_) @symbol (user_type) @symbol.base)
(class_declaration name: (_) @symbol (type_parameters (type_parameter (identifier) @type_parameter)))
(type_parameter (identifier) @type_parameter)
(class_body (property_declaration (variable_declaration . (identifier) @symbol [(user_type) (nullable_type)] @symbol.returns)))
(class_body (property_declaration (variable_declaration . (identifier) @symbol .) "=" . (_) @symbol.result))

(function_value_parameters (parameter_modifiers) . (parameter . (identifier) @local))
[(parameter . (identifier) @local . (_) @local.type) (class_parameter (identifier) @local . [(user_type) (nullable_type) (function_type)] @local.type)
 (catch_block (identifier) @local . (user_type) @local.type)]
(property_declaration (variable_declaration (identifier) @local . (_) @local.type)) @local.after
(variable_declaration (identifier) @local . (_) @local.type)
(property_declaration (variable_declaration (identifier) @local .) "=" . (_) @local.value)
(for_statement (variable_declaration (identifier) @local .) . (_) @local.item)
(variable_declaration (identifier) @local)

((call_expression . (navigation_expression . (_) @same.value (identifier) @_name .) . (annotated_lambda)) @same (#any-of? @_name "apply" "also"))
(call_expression . (call_expression . (_) @call.function (value_arguments) @call.arguments .) @call @same.value . (annotated_lambda) @call.argument)
(call_expression . (call_expression (value_arguments) .) @same.value . (annotated_lambda)) @same
(call_expression . (_) @call.function (value_arguments) @call.arguments .) @call
(call_expression . (_) @call.function) @call
(infix_expression . (_) @call.object . (identifier) @call.function . (_) .) @call
(constructor_invocation (user_type) @new.type (value_arguments) @new.arguments) @new
(constructor_delegation_call ["this" "super"] @new.type (value_arguments) @new.arguments) @new
(navigation_expression . (_) @member.object (identifier) @member.name .) @member
(callable_reference (identifier) @member.name .)
; A named argument of a constructor, or of `copy`, sets a field.
((call_expression . (identifier) @member.object (value_arguments (value_argument . (identifier) @member.name . "=")))
  (#match? @member.object "^[A-Z]"))
((call_expression . (navigation_expression . (_) @member.object (identifier) @_name .) (value_arguments (value_argument . (identifier) @member.name . "=")))
  (#eq? @_name "copy"))
(value_argument . (identifier) @ignore . "=")
(value_argument (spread_expression)) @spread

(this_expression (identifier)) @ignore
[(this_expression) "this"] @self
[(super_expression) "super"] @super
(as_expression right: (_) @cast.type) @cast
[(parenthesized_expression (_) @same.value) (unary_expression argument: (_) @same.value operator: "!!") (nullable_type (user_type) @same.value)
 (type_projection (_) @same.value .) (explicit_delegation . (_) @same.value) (delegation_specifier (_) @same.value .)] @same
(binary_expression left: (_) @same.value operator: "?:" right: [(return_expression) (throw_expression)]) @same
(user_type (identifier) @member.object . (identifier) @member.name @member)
(user_type (identifier) @generic.base . (type_arguments) @generic.arguments .) @generic
(user_type (identifier) @same.value .) @same
(index_expression . (_) @element.of) @element
(identifier) @reference
