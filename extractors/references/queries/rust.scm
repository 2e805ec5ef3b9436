[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
(mod_item name: (_) @import.module !body)
(scoped_use_list path: (_) @import.prefix)
[(use_declaration argument: [(identifier) (scoped_identifier)] @import.path)
 (use_list [(identifier) (scoped_identifier) (self)] @import.path)
 (use_as_clause path: (_) @import.path alias: (_) @import.alias)
 (extern_crate_declaration name: (_) @import.path alias: (_) @import.alias)]
(use_wildcard) @import.path @import.all

[(function_item) (function_signature_item) (closure_expression) (block) (match_arm) (for_expression) (if_expression)
 (while_expression) (impl_item) (struct_item) (enum_item) (trait_item) (type_item)] @scope

[(function_item name: (_) @symbol return_type: (_) @symbol.returns)
 (function_signature_item name: (_) @symbol return_type: (_) @symbol.returns)]
(impl_item trait: (_) @symbol.base type: [(type_identifier) @symbol (generic_type type: (type_identifier) @symbol)])
(trait_item name: (_) @symbol bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @symbol.base))
(type_item name: (_) @symbol type: (_) @symbol.base)
(_ name: (_) @symbol type_parameters: (type_parameters (type_parameter name: (_) @type_parameter)))
(type_parameter name: (_) @type_parameter)

(parameter pattern: (identifier) @local type: (_) @local.type)
[(field_declaration name: (_) @local type: (_) @local.type) (const_item name: (_) @local type: (_) @local.type)
 (static_item name: (_) @local type: (_) @local.type)]
(let_declaration pattern: (identifier) @local type: (_) @local.type) @local.after
(let_declaration pattern: (identifier) @local value: (_) @local.value)
(let_declaration pattern: (tuple_pattern (identifier) @local @local.position) value: (_) @local.value)
(for_expression pattern: (identifier) @local value: (_) @local.item)
([(let_condition pattern: (tuple_struct_pattern type: (_) @_variant (identifier) @local .) value: (_) @local.item)
  (let_declaration pattern: (tuple_struct_pattern type: (_) @_variant (identifier) @local .) value: (_) @local.item)]
  (#any-of? @_variant "Some" "Ok"))
; In a pattern, a name with a capital is a constant or a variant.
([(let_declaration pattern: (identifier) @local) (let_condition pattern: (identifier) @local) (closure_parameters (identifier) @local)
  (tuple_pattern (identifier) @local) (slice_pattern (identifier) @local) (ref_pattern (identifier) @local)
  (mut_pattern (identifier) @local) (reference_pattern (identifier) @local) (captured_pattern . (identifier) @local)
  (match_pattern . (identifier) @local) (tuple_struct_pattern type: (_) (identifier) @local)
  (field_pattern pattern: (identifier) @local) (field_pattern name: (shorthand_field_identifier) @local)]
  (#match? @local "^[a-z_]"))

; A `Result` or an `Option` is opened as a container of its first argument.
(try_expression (_) @item.of) @item
((call_expression function: (field_expression value: (_) @item.of field: (_) @_name)) @item (#any-of? @_name "unwrap" "expect"))
(call_expression function: (_) @call.function) @call
(macro_invocation macro: (_) @call.function) @call
(struct_expression name: (_) @new.type) @new
(struct_expression name: (_) @member.object
  body: (_ [(field_initializer field: (_) @member.name) (shorthand_field_initializer (identifier) @member.name)]))
(struct_pattern type: (_) @member.object (field_pattern name: (_) @member.name))
[(field_expression value: (_) @member.object field: (field_identifier) @member.name)
 (scoped_identifier path: (_) @member.object name: (_) @member.name)
 (scoped_type_identifier path: (_) @member.object name: (_) @member.name)] @member

; A macro's arguments are only tokens. There a name stands for the path that it ends, and brackets for the call.
(token_tree (_) @member.object . ["." "::"] . (identifier) @member.name @member)
(token_tree (identifier) @call.function . (token_tree . "(") @call)

(scoped_identifier path: (self) @reference)
(scoped_type_identifier path: (self) @reference)
(self) @self
(type_cast_expression type: (_) @cast.type) @cast
[(reference_expression value: (_) @same.value) (parenthesized_expression (_) @same.value) (await_expression (_) @same.value)
 (unary_expression "*" (_) @same.value) (reference_type type: (_) @same.value) (pointer_type type: (_) @same.value)
 (dynamic_type trait: (_) @same.value) (abstract_type trait: (_) @same.value)] @same
[(generic_type type: (_) @generic.base type_arguments: (_) @generic.arguments)
 (generic_type_with_turbofish type: (_) @generic.base type_arguments: (_) @generic.arguments)
 (generic_function function: (_) @generic.base)] @generic
(array_type element: (_) @array.element) @array
(index_expression . (_) @element.of . [(identifier) (integer_literal)]) @element
[(tuple_expression) (tuple_type)] @tuple
(primitive_type) @builtin
[(lifetime (identifier) @ignore) (label (identifier) @ignore)]
[(identifier) (type_identifier) (crate) (super)] @reference
