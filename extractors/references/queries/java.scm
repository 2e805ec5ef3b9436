(package_declaration [(identifier) (scoped_identifier)] @package) @import
(import_declaration) @import
(import_declaration [(identifier) (scoped_identifier)] @import.module (asterisk) @import.all)
(import_declaration (scoped_identifier scope: (_) @import.module name: (_) @import.name) . ";")

(object_creation_expression type: (_) @scope.base (class_body) @scope)
(enum_constant body: (_) @scope)
[(class_declaration) (interface_declaration) (record_declaration) (method_declaration) (constructor_declaration) (lambda_expression)
 (block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)] @scope

(method_declaration type: (_) @symbol.returns name: (_) @symbol parameters: (_) @symbol.parameters)
(constructor_declaration name: (_) @symbol parameters: (_) @symbol.parameters)
(spread_parameter) @rest
(class_declaration name: (_) @symbol superclass: (superclass (_) @symbol.base))
(_ name: (identifier) @symbol [(super_interfaces (type_list (_) @symbol.base)) (extends_interfaces (type_list (_) @symbol.base))])
(_ name: (identifier) @symbol type_parameters: (type_parameters (type_parameter (type_identifier) @type_parameter)))
(type_parameter (type_identifier) @type_parameter)

(formal_parameter type: (_) @local.type name: (_) @local)
(spread_parameter (variable_declarator name: (_) @local)) @local.type
((local_variable_declaration type: (_) @_type declarator: (variable_declarator name: (_) @local value: (_) @local.value)) (#eq? @_type "var"))
[(local_variable_declaration type: (_) @local.type declarator: (variable_declarator name: (_) @local))
 (field_declaration type: (_) @local.type declarator: (variable_declarator name: (_) @local))
 (constant_declaration type: (_) @local.type declarator: (variable_declarator name: (_) @local))]
((enhanced_for_statement type: (_) @_type name: (_) @local value: (_) @local.item) (#eq? @_type "var"))
(enhanced_for_statement type: (_) @local.type name: (_) @local)
((resource type: (_) @_type name: (_) @local value: (_) @local.value) (#eq? @_type "var"))
(resource type: (_) @local.type name: (_) @local)
(catch_formal_parameter (catch_type) @local.type name: (_) @local)
(instanceof_expression right: (_) @local.type name: (_) @local)
(type_pattern . (_) @local.type (identifier) @local .)
(lambda_expression parameters: [(identifier) @local (inferred_parameters (identifier) @local @local.position)]) @local.callback
(enum_declaration name: (_) @local.type body: (enum_body (enum_constant name: (_) @local)))

(method_invocation object: (_) @call.object name: (_) @call.function arguments: (_) @call.arguments) @call
(method_invocation !object name: (_) @call.function arguments: (_) @call.arguments) @call
(object_creation_expression type: (_) @new.type arguments: (_) @new.arguments) @new
(explicit_constructor_invocation constructor: (_) @new.type arguments: (_) @new.arguments) @new
(method_reference . (_) @new.type "new") @new
(method_reference . (_) @member.object (identifier) @member.name .)
(field_access object: (_) @cast.type field: (this)) @cast
[(field_access object: (_) @member.object field: (identifier) @member.name)
 (scoped_type_identifier . (_) @member.object (type_identifier) @member.name .)
 (scoped_identifier scope: (_) @member.object name: (_) @member.name)] @member
; A case's label may be a constant of any enum.
(switch_label (identifier) @member.name)
[(annotation name: (_) @member.object arguments: (_ (element_value_pair key: (_) @member.name)))]
[(labeled_statement . (identifier) @ignore) (break_statement (identifier) @ignore) (continue_statement (identifier) @ignore)]

(this) @self
(super) @super
(cast_expression type: (_) @cast.type) @cast
[(parenthesized_expression (_) @same.value) (assignment_expression left: (_) @same.value) (annotated_type (_) @same.value .)
 (wildcard "extends" (_) @same.value .) (unary_expression operand: (_) @same.value)] @same
(generic_type . (_) @generic.base (type_arguments) @generic.arguments) @generic
[(array_type element: (_) @array.element) (array_creation_expression type: (_) @array.element)
 (spread_parameter (_) @array.element . (variable_declarator))] @array
(array_access array: (_) @element.of) @element
(catch_type) @either
(ternary_expression consequence: (_) @either.option alternative: (_) @either.option) @either
[(integral_type) (floating_point_type) (boolean_type)] @builtin
[(string_literal) (binary_expression left: (string_literal) operator: "+") (binary_expression operator: "+" right: (string_literal))] @literal.String
(binary_expression left: (binary_expression [left: (string_literal) right: (string_literal)]) operator: "+") @literal.String
[(true) (false) (instanceof_expression) (binary_expression operator: ["==" "!=" "<" ">" "<=" ">=" "&&" "||"])] @literal.boolean
([(decimal_integer_literal) (hex_integer_literal)] @literal.long (#match? @literal.long "[lL]$"))
[(decimal_integer_literal) (hex_integer_literal)] @literal.int
((decimal_floating_point_literal) @literal.float (#match? @literal.float "[fF]$"))
(decimal_floating_point_literal) @literal.double
(character_literal) @literal.char
(class_literal) @literal.Class
(null_literal) @literal.null
[(identifier) (type_identifier)] @reference
