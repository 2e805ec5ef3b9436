(import_declaration) @import

[(class_declaration) (function_declaration) (protocol_function_declaration) (init_declaration) (subscript_declaration) (lambda_literal)
 (computed_property) (statements) (for_statement) (if_statement) (while_statement) (switch_entry) (catch_block)] @scope

[(function_declaration name: (simple_identifier) @symbol "->" . (_) @symbol.returns)
 (protocol_function_declaration name: (simple_identifier) @symbol "->" . (_) @symbol.returns)]
[(function_declaration name: (simple_identifier) @symbol (parameter . (simple_identifier) @symbol.label))
 (protocol_function_declaration name: (simple_identifier) @symbol (parameter . (simple_identifier) @symbol.label))
 (init_declaration "init" @symbol (parameter . (simple_identifier) @symbol.label))]
[(function_declaration name: (simple_identifier) @symbol @symbol.labelled) (protocol_function_declaration name: (simple_identifier) @symbol @symbol.labelled)
 (init_declaration "init" @symbol @symbol.labelled)]
[(class_declaration name: [(type_identifier) @symbol (user_type (type_identifier) @symbol .)] (inheritance_specifier inherits_from: (_) @symbol.base))
 (protocol_declaration name: (_) @symbol (inheritance_specifier inherits_from: (_) @symbol.base))]
(typealias_declaration (type_identifier) @symbol "=" . (_) @symbol.base)
(class_declaration name: (_) @symbol (type_parameters (type_parameter . (type_identifier) @type_parameter)))
(type_parameter . (type_identifier) @type_parameter)
[(class_body (property_declaration name: (pattern (simple_identifier) @symbol) . (type_annotation) @symbol.returns))
 (enum_class_body (property_declaration name: (pattern (simple_identifier) @symbol) . (type_annotation) @symbol.returns))
 (protocol_property_declaration name: (pattern (simple_identifier) @symbol) . (type_annotation) @symbol.returns)
 (class_body (property_declaration name: (pattern (simple_identifier) @symbol) . value: (_) @symbol.result))]

(parameter (simple_identifier) @local . ":" [(user_type) (optional_type) (array_type) (existential_type) (opaque_type)] @local.type)
(parameter (simple_identifier) @local . ":")
(lambda_parameter name: (simple_identifier) @local)
(property_declaration name: (pattern (simple_identifier) @local) . (type_annotation) @local.type) @local.after
(property_declaration name: (pattern (simple_identifier) @local) . value: (_) @local.value)
(for_statement item: (pattern . (simple_identifier) @local .) collection: (_) @local.item)
[(if_statement bound_identifier: (_) @local . "=" . (_) @local.value) (guard_statement bound_identifier: (_) @local . "=" . (_) @local.value)]
[(pattern bound_identifier: (_) @local) (pattern (pattern . (simple_identifier) @local .))]

((call_expression . (_) @element.of (call_suffix (value_arguments . "["))) @element)
(call_expression . (_) @call.function (call_suffix (value_arguments) @call.arguments)) @call
(call_expression . (_) @call.function) @call
(constructor_expression constructed_type: (_) @new.type (constructor_suffix (value_arguments) @new.arguments)) @new
(navigation_expression target: (_) @member.object suffix: (navigation_suffix suffix: (simple_identifier) @member.name)) @member
; In `.name`, the type is left to inference.
(prefix_expression "." target: (simple_identifier) @member.name) @member
(pattern "." . (simple_identifier) @member.name)
; Overloads are chosen by labels, so an argument stands for its label.
(value_argument name: (_) @same.value) @same
(value_argument_label (simple_identifier) @ignore) @builtin
(parameter external_name: (_) @ignore)

(self_expression) @self
(super_expression) @super
(as_expression (as_operator) . (_) @cast.type) @cast
[(try_expression expr: (_) @same.value) (await_expression expr: (_) @same.value) (postfix_expression target: (_) @same.value operation: (bang))
 (type_annotation . (_) @same.value) (optional_type wrapped: (_) @same.value) (existential_type (_) @same.value) (opaque_type (_) @same.value)] @same
(user_type (type_identifier) @member.object . (type_identifier) @member.name @member)
(user_type (type_identifier) @generic.base . (type_arguments) @generic.arguments .) @generic
(user_type (type_identifier) @same.value .) @same
(array_type (_) @array.element) @array
[(simple_identifier) (type_identifier)] @reference
