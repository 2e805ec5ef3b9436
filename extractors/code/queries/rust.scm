(function_item name: (_) @name body: (_) @body) @definition.function
(foreign_mod_item (declaration_list (function_signature_item name: (_) @name @declared) @definition.function))
(function_signature_item name: (_) @name) @definition.function

(struct_item name: (_) @name body: (field_declaration_list)? @body) @definition.struct
(union_item name: (_) @name body: (_) @body) @definition.struct
(enum_item name: (_) @name body: (_) @body) @definition.enum
(trait_item name: (_) @name body: (_) @body) @definition.trait
[(type_item name: (_) @name) (associated_type name: (_) @name)] @definition.type
(mod_item name: (_) @name body: (_) @body) @definition.module
(macro_definition name: (_) @name . ["{" "(" "["] @body) @definition.macro

((const_item name: (_) @ignore) (#eq? @ignore "_"))
(const_item name: (_) @name value: (_)? @value) @definition.constant
(static_item name: (_) @name value: (_)? @value) @definition.variable

(impl_item type: [(reference_type type: (_) @owner) (pointer_type type: (_) @owner) (dynamic_type trait: (_) @owner)] body: (_) @body) @scope.class
(impl_item type: (_) @owner body: (_) @body) @scope.class

; Items in a macro's braces, as in `cfg_if!` and `lazy_static!`.
(source_file (macro_invocation (token_tree "{" @opaque) @body) @scope.module)
(declaration_list (macro_invocation (token_tree "{" @opaque) @body) @scope.module)

(field_declaration name: (_) @name) @definition.field
(enum_variant name: (_) @name body: (field_declaration_list)? @body) @definition.field
