[(method) (singleton_method) (block) (do_block) (lambda)] @scope
[(then) (else) (rescue) (if_modifier) (unless_modifier) (while) (until) (block) (do_block)] @branch

(class name: [(constant) @symbol (scope_resolution name: (_) @symbol)] superclass: (superclass (_) @symbol.base))
((_ name: [(constant) @symbol (scope_resolution name: (_) @symbol)]
   body: (body_statement (call !receiver method: (identifier) @_name arguments: (argument_list [(constant) (scope_resolution)] @symbol.base))))
  (#any-of? @_name "include" "extend" "prepend"))
[(singleton_method name: (_) @symbol) (singleton_class body: (_ (method name: (_) @symbol)))] @symbol.class

[(method_parameters (identifier) @local) (block_parameters (identifier) @local) (lambda_parameters (identifier) @local)
 (destructured_parameter (identifier) @local) (optional_parameter name: (_) @local) (keyword_parameter name: (_) @local)
 (splat_parameter name: (_) @local) (hash_splat_parameter name: (_) @local) (block_parameter name: (_) @local)
 (left_assignment_list (identifier) @local) (exception_variable (identifier) @local) (for pattern: (identifier) @local)]
(assignment left: [(identifier) (constant)] @local right: (_) @local.value)
(operator_assignment left: (identifier) @local)
[(assignment left: (instance_variable) @attribute right: (_) @local.value)
 (operator_assignment left: (instance_variable) @attribute right: (_) @local.value)]

((call receiver: (self) method: (identifier) @_name) @self.type (#eq? @_name "class"))
((call receiver: (_) @same.value method: (identifier) @_name) @same (#any-of? @_name "freeze" "dup" "tap"))
(call receiver: (_) @call.object method: (_) @call.function) @call
((call !receiver method: (identifier) @new.type @self.type) @new (#eq? @new.type "new"))
(call !receiver method: (_) @call.function) @call
(scope_resolution !scope name: (_) @ignore) @path
(scope_resolution scope: (_) @member.object name: (_) @member.name) @member
; A symbol may name a method of anything, as in `before_action :check` and `map(&:name)`.
(simple_symbol) @member.name
(pair key: (hash_key_symbol) @reference !value)

(self) @self
(parenthesized_statements . (_) @same.value .) @same
[(string) (heredoc_beginning)] @literal.String
(array) @literal.Array
(hash) @literal.Hash
(nil) @literal.null
(setter (identifier) @ignore)
[(identifier) (constant) (instance_variable)] @reference
