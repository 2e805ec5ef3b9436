; What JavaScript and TypeScript share.

[(function_declaration name: (_) @name body: (_) @body)
 (generator_function_declaration name: (_) @name body: (_) @body)] @definition.function
(class_declaration name: (_) @name body: (_) @body) @definition.class

(method_definition ["get" "set"] name: (_) @name body: (_) @body) @definition.property
(method_definition name: (_) @name body: (_) @body) @definition.method

; A function or class takes the name that it is assigned to.
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @definition.function
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @definition.method
((assignment_expression
  left: [(identifier) (member_expression)] @path
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @definition.function
  (#not-eq? @path "module.exports"))
((assignment_expression left: [(identifier) (member_expression)] @path right: (class body: (_) @body)) @definition.class
  (#not-eq? @path "module.exports"))

; Its own name counts too, unless it only repeats the assigned one.
[(function_expression name: (_) @name body: (_) @body) (generator_function name: (_) @name body: (_) @body)] @definition.function
(class name: (_) @name body: (_) @body) @definition.class

; A call that takes a function first and is known to return one.
((variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
    arguments: (arguments .
      [(arrow_function body: (_) @body)
       (function_expression body: (_) @body)
       (call_expression arguments: (arguments . [(arrow_function body: (_) @body) (function_expression body: (_) @body)]))]))) @definition.function
  (#match? @_wrapper "^(memo|memoize|forwardRef|observer|useCallback|debounce|throttle|once|cache|wrap\\w*|with[A-Z]\\w*|\\w*(Handler|Middleware))$"))

((variable_declarator name: (identifier) @ignore value: [(call_expression) (member_expression) (await_expression)] @_value)
  (#match? @_value "^(require|\\(?await import)\\s*\\("))

(program
  [(lexical_declaration "const" (variable_declarator name: (identifier) @name value: (_)? @value) @definition.constant)
   (lexical_declaration "let" (variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable)
   (variable_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable)])
(export_statement
  [(lexical_declaration "const" (variable_declarator name: (identifier) @name value: (_)? @value) @definition.constant)
   (lexical_declaration "let" (variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable)
   (variable_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable)])
(export_statement
  (lexical_declaration (variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name) value: (_) @value) @definition.constant))

((assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(object) (array) (string) (number) (regex) (call_expression) (new_expression)] @value) @definition.variable
  (#any-of? @_exports "exports" "module.exports"))

; Objects lend their names to their methods.
(variable_declarator name: (identifier) @name value: (object) @body) @scope.module
(assignment_expression left: (member_expression) @path right: (object) @body) @scope.module

(assignment_expression left: (member_expression object: (this) @assigned property: (_) @name) right: (_) @value) @definition.field
