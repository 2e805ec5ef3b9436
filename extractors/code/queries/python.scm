(decorated_definition
  (decorator [(identifier) (attribute)] @_decorator) @declared
  definition: (function_definition name: (identifier) @name body: (block . (expression_statement . (string) @doc .)?) @body) @definition.function
  (#match? @_decorator "(^|\\.)overload$"))

(decorated_definition
  (decorator [(identifier) (attribute)] @_decorator)
  definition: (function_definition name: (identifier) @name body: (block . (expression_statement . (string) @doc .)?) @body) @definition.property
  (#match? @_decorator "(^|[._]|abstract)property$|\\.(setter|getter|deleter)$"))

(function_definition name: (identifier) @name body: (block . (expression_statement . (string) @doc .)) @body) @definition.function
(function_definition name: (identifier) @name body: (_) @body) @definition.function
(class_definition name: (identifier) @name body: (block . (expression_statement . (string) @doc .)) @body) @definition.class
(class_definition name: (identifier) @name body: (_) @body) @definition.class

(type_alias_statement . (type [(identifier) @name (generic_type . (identifier) @name)])) @definition.type
(assignment left: (identifier) @name right: (lambda body: (_) @body)) @definition.function
((assignment left: (identifier) @name type: (_) @_type right: (_) @value) @definition.type
  (#match? @_type "(^|\\.)TypeAlias$"))
((module (expression_statement (assignment left: (identifier) @name right: (call function: (_) @_factory) @value) @definition.type))
  (#match? @_factory "(^|\\.)NewType$"))

; Assignments are matched where they can be global or a class's, which spares the many locals.
(module (expression_statement (assignment left: (identifier) @name right: (_)? @value) @definition.variable))
(module (expression_statement (assignment left: (pattern_list (identifier) @name) right: (_) @value) @definition.variable))
(module
  [(if_statement (block (expression_statement (assignment left: (identifier) @name right: (_) @value) @definition.variable)))
   (try_statement (block (expression_statement (assignment left: (identifier) @name right: (_) @value) @definition.variable)))])
(class_definition (block (expression_statement (assignment left: (identifier) @name right: (_) @value) @definition.variable)))

(class_definition (block (expression_statement (assignment left: (identifier) @name right: (_)? @value) @definition.field)))
(class_definition (block (expression_statement (assignment left: (pattern_list (identifier) @name) right: (_) @value) @definition.field)))
((assignment left: (attribute object: (identifier) @assigned attribute: (_) @name) right: (_)? @value) @definition.field
  (#eq? @assigned "self"))
((assignment left: (pattern_list (attribute object: (identifier) @assigned attribute: (_) @name)) right: (_) @value) @definition.field
  (#eq? @assigned "self"))
