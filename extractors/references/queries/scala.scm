(package_clause name: (_) @package @import)
(import_declaration) @import
(import_declaration (identifier) @import.prefix)
(import_declaration (identifier) @import.path .)
(namespace_selectors (identifier) @import.path)
[(arrow_renamed_identifier name: (_) @import.path alias: (_) @import.alias) (as_renamed_identifier name: (_) @import.path alias: (_) @import.alias)]
(namespace_wildcard) @import.path @import.all

(instance_expression . (_) @scope.base (template_body) @scope)
[(class_definition) (trait_definition) (function_definition) (function_declaration) (given_definition)
 (type_definition) (lambda_expression) (block) (indented_block) (case_clause) (for_expression)] @scope

[(function_definition name: (_) @symbol return_type: (_) @symbol.returns) (function_declaration name: (_) @symbol return_type: (_) @symbol.returns)]
[(function_definition name: (_) @symbol . (type_parameters)? . (parameters) @symbol.parameters)
 (function_declaration name: (_) @symbol . (type_parameters)? . (parameters) @symbol.parameters)]
(parameter default_value: (_)) @optional
(parameter type: (repeated_parameter_type)) @rest
(parameters ["implicit" "using"] (parameter) @optional)
(_ name: (_) @symbol extend: (extends_clause type: (_) @symbol.base))
(type_definition name: (_) @symbol type: (_) @symbol.base)
[(class_definition name: (_) @symbol type_parameters: (_ name: (_) @type_parameter))
 (trait_definition name: (_) @symbol type_parameters: (_ name: (_) @type_parameter))]
[(type_parameters name: (_) @type_parameter) (covariant_type_parameter name: (_) @type_parameter) (contravariant_type_parameter name: (_) @type_parameter)]

[(parameter name: (_) @local type: (_) @local.type) (class_parameter name: (_) @local type: (_) @local.type)
 (binding name: (_) @local type: (_) @local.type) (typed_pattern pattern: (identifier) @local type: (_) @local.type)
 (val_definition pattern: (identifier) @local type: (_) @local.type) (var_definition pattern: (identifier) @local type: (_) @local.type)
 (val_declaration name: (_) @local type: (_) @local.type)]
[(val_definition pattern: (identifier) @local value: (_) @local.value) (var_definition pattern: (identifier) @local value: (_) @local.value)]
([(binding name: (_) @local) (lambda_expression parameters: (identifier) @local) (enumerator . (identifier) @local)
  (tuple_pattern (identifier) @local) (case_class_pattern pattern: (identifier) @local) (case_clause pattern: (identifier) @local)
  (capture_pattern name: (_) @local) (infix_pattern left: (identifier) @local) (infix_pattern right: (identifier) @local)]
  (#match? @local "^[a-z_]"))

(call_expression function: (_) @call.function arguments: (arguments) @call.arguments) @call
(call_expression function: (_) @call.function) @call
(infix_expression left: (_) @call.object operator: (identifier) @call.function) @call
(infix_expression operator: (operator_identifier) @member.name)
(postfix_expression (identifier) @member.name .)
(instance_expression . [(type_identifier) (generic_type) (stable_type_identifier)] @new.type) @new
[(field_expression value: (_) @member.object field: (_) @member.name)
 (stable_type_identifier . (_) @member.object (type_identifier) @member.name .)
 (stable_identifier . (_) @member.object (identifier) @member.name .)] @member
; A named argument of a constructor, or of `copy`, sets a field.
((call_expression function: (identifier) @member.object arguments: (arguments (assignment_expression left: (identifier) @member.name)))
  (#match? @member.object "^[A-Z]"))
((call_expression function: [(identifier) @_name (field_expression field: (_) @_name)]
   arguments: (arguments (assignment_expression left: (identifier) @member.name)))
  (#eq? @_name "copy"))
(arguments (assignment_expression left: (identifier) @ignore))

((identifier) @self (#eq? @self "this"))
((identifier) @super (#eq? @super "super"))
[(parenthesized_expression (_) @same.value) (lazy_parameter_type type: (_) @same.value)] @same
[(generic_type type: (_) @generic.base type_arguments: (_) @generic.arguments) (generic_function function: (_) @generic.base)] @generic
[(identifier) (type_identifier)] @reference
