[(import_statement) (import_from_statement) (future_import_statement)] @import
(import_statement name: (dotted_name) @import.module)
(import_statement name: (aliased_import name: (_) @import.module alias: (_) @import.alias))
(import_from_statement module_name: (_) @import.module name: (dotted_name) @import.name)
(import_from_statement module_name: (_) @import.module name: (aliased_import name: (_) @import.name alias: (_) @import.alias))
(import_from_statement module_name: (_) @import.module (wildcard_import) @import.all)

[(function_definition) (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(block) @branch

; What a context manager yields is what `with` binds, and that is all that its result is used for.
((decorated_definition
  (decorator) @_decorator
  (function_definition
    name: (_) @symbol
    return_type: (type [(generic_type (type_parameter . (_) @symbol.returns)) (subscript value: (_) . (_) @symbol.returns)])))
  (#match? @_decorator "contextmanager$"))
(function_definition name: (_) @symbol return_type: (_) @symbol.returns)
(function_definition name: (_) @symbol !return_type body: (block (return_statement (_) @symbol.result)))
(class_definition name: (_) @symbol superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @symbol.base))

; A parameter is seen from the body on, so that it hides nothing in an annotation or a default.
(function_definition
  parameters: (parameters
    [(identifier) @local
     (default_parameter name: (identifier) @local)
     (typed_parameter . (identifier) @local type: (_) @local.type)
     (typed_default_parameter name: (_) @local type: (_) @local.type)])
  ":" @local.after)
(lambda_parameters [(identifier) @local (default_parameter name: (identifier) @local)])
[(list_splat_pattern (identifier) @local) (dictionary_splat_pattern (identifier) @local)]
(assignment left: (identifier) @local type: (_) @local.type) @local.after
(assignment left: (identifier) @local right: (_) @local.value)
(assignment left: [(pattern_list (identifier) @local @local.position) (tuple_pattern (identifier) @local @local.position)] right: (_) @local.value)
(named_expression name: (_) @local value: (_) @local.value)
(for_statement left: (identifier) @local right: (_) @local.item)
(for_statement left: (pattern_list (identifier) @local @local.position) right: (_) @local.item)
(for_in_clause left: (identifier) @local @hoisted right: (_) @local.item)
(for_in_clause left: [(pattern_list (identifier) @local) (tuple_pattern (identifier) @local)] @hoisted)
[(pattern_list (identifier) @local) (tuple_pattern (identifier) @local) (list_pattern (identifier) @local)]
(except_clause (as_pattern . (_) @local.type alias: (as_pattern_target (identifier) @local)))
(as_pattern . (_) @local.value alias: (as_pattern_target (identifier) @local))
((assignment left: (attribute object: (identifier) @_self attribute: (_) @attribute) type: (_) @local.type) (#eq? @_self "self"))
((assignment left: (attribute object: (identifier) @_self attribute: (_) @attribute) !type right: (_) @local.value) (#eq? @_self "self"))

((identifier) @self (#eq? @self "self"))
((identifier) @self.type (#eq? @self.type "cls"))
((call function: (identifier) @_name) @super (#eq? @_name "super"))
((call function: (_) @_name arguments: (argument_list . (_) @cast.type)) @cast (#any-of? @_name "cast" "typing.cast" "t.cast"))
(call function: (_) @call.function) @call
(decorator [(identifier) (attribute)] @same.value) @same
(attribute object: (_) @member.object attribute: (_) @member.name) @member
(member_type . (_) @member.object (identifier) @member.name .) @member
((call function: (identifier) @member.object arguments: (argument_list (keyword_argument name: (_) @member.name)))
  (#match? @member.object "^[A-Z]"))
(keyword_argument name: (_) @ignore)

; A quoted annotation is a name.
((type (string (string_content) @path @same.value)) @same (#match? @path "^[\\w.]+$"))
[(type (_) @same.value) (parenthesized_expression (_) @same.value) (await (_) @same.value) (assignment right: (_) @same.value)] @same
(generic_type . (_) @generic.base (type_parameter) @generic.arguments) @generic
((subscript value: (_) @generic.base) @generic @generic.arguments (#match? @generic.base "(^|\\.)[A-Z]\\w*[a-z]\\w*$"))
(subscript value: (_) @element.of) @element
[(union_type) (boolean_operator) (binary_operator operator: "|")] @either
(conditional_expression . (_) @either.option (_) (_) @either.option .) @either
[(tuple) (expression_list)] @tuple
(list . (_) @array.element) @array
(list_comprehension body: (_) @array.element) @array
[(string) (concatenated_string)] @literal.str
(dictionary) @literal.dict
(list) @literal.list
(set) @literal.set
(none) @literal.null
(identifier) @reference
