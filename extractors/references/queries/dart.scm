[(import_or_export) (part_directive) (part_of_directive) (library_name)] @import
(import_specification (configurable_uri . (uri) @import.module) (identifier) @import.alias)
[(import_specification (configurable_uri . (uri) @import.module @import.all)) (library_export (configurable_uri . (uri) @import.module @import.all))
 (part_directive (uri) @import.module @import.all) (part_of_directive (uri) @import.module @import.all)]

; A function's body is the sibling of its signature, so a parameter's scope is the two of them.
([(method_signature) (function_signature)] @scope . (function_body) @scope.end)
[(declaration) (class_definition) (extension_declaration) (mixin_declaration) (function_expression) (function_type) (type_alias)
 (block) (for_statement) (for_element) (try_statement)] @scope

[(function_signature . (type_identifier) @symbol.returns . (type_arguments)? . (nullable_type)? . name: (_) @symbol)
 (getter_signature . (type_identifier) @symbol.returns . (type_arguments)? . (nullable_type)? . name: (_) @symbol)]
; A mixin comes before the base class, whose methods it replaces.
(class_definition name: (_) @symbol superclass: (superclass (mixins (type_identifier) @symbol.base)))
(class_definition name: (_) @symbol superclass: (superclass (type_identifier) @symbol.base))
(class_definition name: (_) @symbol interfaces: (interfaces (type_identifier) @symbol.base))
(mixin_declaration (identifier) @symbol (type_identifier) @symbol.base)
(extension_declaration name: (_) @symbol class: (type_identifier) @symbol.base)
(class_definition name: (_) @symbol type_parameters: (_ (type_parameter . (type_identifier) @type_parameter)))
(type_parameter . (type_identifier) @type_parameter)

[(formal_parameter (type_identifier) @local.type . (type_arguments)? . (nullable_type)? . name: (_) @local)
 (initialized_variable_definition (type_identifier) @local.type . (type_arguments)? . (nullable_type)? . name: (_) @local)
 (declaration (type_identifier) @local.type . (type_arguments)? . (nullable_type)? . (_ (_ . (identifier) @local)))]
(initialized_variable_definition name: (_) @local [(selector) (new_expression) (const_object_expression) (unary_expression)] @local.value .)
[(initialized_identifier . (identifier) @local [(selector) (new_expression) (const_object_expression)] @local.value .)
 (static_final_declaration . (identifier) @local [(selector) (new_expression) (const_object_expression)] @local.value .)]
[(formal_parameter (identifier) @local) (initialized_variable_definition name: (_) @local) (for_loop_parts name: (_) @local)
 (catch_parameters (identifier) @local)]

; A chain is a row of siblings. Each selector stands for the chain up to its end.
((_) @call.function . (selector (argument_part)) @call)
((_) @member.object . (selector [(unconditional_assignable_selector (identifier) @member.name) (conditional_assignable_selector (identifier) @member.name)]) @member)
((_) @member.object . [(unconditional_assignable_selector (identifier) @member.name) (conditional_assignable_selector (identifier) @member.name)] @member)
(((_) @same.value . (selector) @same) (#eq? @same "!"))
(cascade_section (cascade_selector (identifier) @member.name) @member @call.function . (argument_part) @call)
[(cascade_selector (identifier) @member.name) (unconditional_assignable_selector (identifier) @member.name)
 (conditional_assignable_selector (identifier) @member.name)]
[(new_expression (type_identifier) @call.object (identifier) @call.function) (const_object_expression (type_identifier) @call.object (identifier) @call.function)
 (initializer_list_entry (super) @call.object (identifier) @call.function) (redirection (this) @call.object (identifier) @call.function)] @call
[(new_expression (type_identifier) @new.type) (const_object_expression (type_identifier) @new.type)
 (initializer_list_entry (super) @new.type) (redirection (this) @new.type)] @new
((type_identifier) @member.object . "." . (type_identifier) @member.name @member)
(constructor_param (this) @member.object (identifier) @member.name)
(label (identifier) @ignore)

(this) @self
(super) @super
[(unary_expression . (await_expression (_) @same.value .)) (parenthesized_expression (_) @same.value .)] @same
[(identifier) (type_identifier) (identifier_dollar_escaped)] @reference
