[(using_declaration) (namespace_alias_definition)] @import
(using_declaration "namespace" [(identifier) (qualified_identifier)] @import.path @import.all)
[(translation_unit (using_declaration (qualified_identifier) @import.path))
 (declaration_list (using_declaration (qualified_identifier) @import.path))
 (compound_statement (using_declaration (qualified_identifier) @import.path))]
(namespace_alias_definition name: (_) @import.alias (_) @import.path .)
(namespace_definition name: (_) @import)

[(lambda_expression) (for_range_loop) (catch_clause) (if_statement)] @scope

(function_declarator
  declarator: [(identifier) @symbol (field_identifier) @symbol
               (qualified_identifier name: [(identifier) @symbol (qualified_identifier name: [(identifier) @symbol (qualified_identifier name: (identifier) @symbol)])])]
  parameters: (_) @symbol.parameters)
(_ type: (_) @symbol.returns declarator:
  [(function_declarator declarator: [(field_identifier) @symbol (qualified_identifier name: (identifier) @symbol)])
   (_ (function_declarator declarator: [(identifier) @symbol (field_identifier) @symbol (qualified_identifier name: (identifier) @symbol)]))])
(optional_parameter_declaration) @optional
[(variadic_parameter_declaration) @rest (parameter_list (_) @rest . "," . "...")]
((parameter_declaration) @optional (#eq? @optional "void"))
(_ name: (type_identifier) @symbol (base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @symbol.base))
(alias_declaration name: (_) @symbol type: (_) @symbol.base)
(template_declaration) @scope
[(type_parameter_declaration (type_identifier) @type_parameter) (optional_type_parameter_declaration name: (_) @type_parameter)
 (variadic_type_parameter_declaration (type_identifier) @type_parameter)]

(declaration type: (placeholder_type_specifier)
  declarator: (init_declarator declarator: [(identifier) @local (_ (identifier) @local)] value: (_) @local.value))
(for_range_loop type: (placeholder_type_specifier) declarator: [(identifier) @local (_ (identifier) @local)] right: (_) @local.item)
[(for_range_loop type: (_) @local.type declarator: [(identifier) @local (_ (identifier) @local)])
 (declaration type: (_) @local.type declarator: (init_declarator declarator: (reference_declarator (identifier) @local)))
 (parameter_declaration type: (_) @local.type declarator: (reference_declarator (identifier) @local))
 (optional_parameter_declaration type: (_) @local.type declarator: [(identifier) @local (_ (identifier) @local)])
 (field_declaration type: (_) @local.type declarator: (reference_declarator (field_identifier) @local))]
; To the grammar, `Lock guard(mutex);` declares a function.
(compound_statement (declaration type: (_) @local.type declarator: (function_declarator declarator: (identifier) @local)))
[(reference_declarator (identifier) @local) (structured_binding_declarator (identifier) @local) (variadic_declarator (identifier) @local)]

((call_expression function: (template_function name: (_) @_name arguments: (_ . (_) @cast.type))) @cast (#match? @_name "_cast$"))
((call_expression function: (qualified_identifier name: (template_function name: (_) @_name arguments: (_ . (type_descriptor) @new.type)))
  arguments: (_) @new.arguments) @new (#any-of? @_name "make_shared" "make_unique"))
(new_expression type: (_) @new.type arguments: (_)? @new.arguments) @new
(compound_literal_expression type: (_) @new.type value: (_) @new.arguments) @new
(declaration type: [(type_identifier) (qualified_identifier) (template_type)] @new.type
  declarator: [(init_declarator declarator: (identifier) value: [(argument_list) (initializer_list)] @new.arguments) (identifier)] @new)
(compound_statement (declaration type: (_) @new.type declarator: (function_declarator parameters: (_) @new.arguments) @new))
((field_initializer . (field_identifier) @call.function @reference (_) @call.arguments) @call)
; A smart pointer is taken for what it holds, so its own methods must not be looked up there.
((field_expression operator: "." field: (field_identifier) @member.name) @member
  (#any-of? @member.name "get" "reset" "release" "swap"))
(field_expression argument: (_) @member.object field: (template_method name: (_) @member.name)) @member
(field_expression field: (dependent_name (template_method name: (_) @member.name))) @member
(qualified_identifier !scope name: (identifier) @ignore) @path
; The grammar nests `a::b::c` to the right, so each name is described as a member of the one before it.
(qualified_identifier scope: (_) @member.object name: (qualified_identifier scope: (namespace_identifier) @member.name @member))
(qualified_identifier scope: (_) @member.object
  name: (qualified_identifier scope: (template_type name: (_) @member.name @member)))
(qualified_identifier scope: (_) @member.object
  name: [(identifier) @member.name @member (type_identifier) @member.name @member
         (template_function name: (_) @member.name @member) (template_type name: (_) @member.name @member)])
(qualified_identifier name: (_) @same.value) @same
(template_type name: (_) @generic.base arguments: (_) @generic.arguments) @generic
(template_function name: (_) @generic.base) @generic
(subscript_expression argument: (_) @element.of) @element
(parameter_pack_expansion) @spread
(this) @self
(namespace_identifier) @reference
