((call target: (identifier) @_macro) @import (#any-of? @_macro "alias" "import" "require"))
((call target: (identifier) @_macro (arguments . (alias) @import.path (keywords (pair key: (_) @_key value: (alias) @import.alias))))
  (#any-of? @_macro "alias" "require") (#match? @_key "^as:"))
((call target: (identifier) @_macro (arguments . (alias) @import.path)) (#eq? @_macro "alias"))
((call target: (identifier) @_macro (arguments . (dot left: (alias) @import.prefix right: (tuple (alias) @import.path)))) (#eq? @_macro "alias"))
((call target: (identifier) @_macro (arguments . (alias) @import.path @import.all)) (#eq? @_macro "import"))

((call target: (identifier) @_macro (arguments .
  [(call target: (identifier) @symbol (arguments) @symbol.parameters)
   (binary_operator left: (call target: (identifier) @symbol (arguments) @symbol.parameters) operator: "when")]))
  (#match? @_macro "^def"))
(binary_operator operator: "\\\\") @optional

; A specification repeats the name of its function, and is no use of it.
((unary_operator operator: "@" operand: (call target: (identifier) @_attribute (arguments
  [(binary_operator left: (call target: (identifier) @ignore) operator: "::")
   (binary_operator left: (binary_operator left: (call target: (identifier) @ignore)) operator: "when")])))
  (#eq? @_attribute "spec"))

; What is piped in, and a `do` block, are arguments too.
(binary_operator left: (_) @call.argument operator: "|>" right: (call target: (_) @call.function (arguments) @call.arguments (do_block)? @call.argument) @call)
(call target: (_) @call.function (arguments) @call.arguments (do_block)? @call.argument) @call
(call target: (_) @call.function) @call
(dot left: (_) @member.object right: (identifier) @member.name) @member
(dot left: (_) @member.object right: (alias) @member.name) @member
(map (struct (_) @member.object) (map_content (keywords (pair key: (keyword) @member.name))))
; An atom may name a function, as in `plug :check` and `apply(module, :run, [])`.
(arguments (atom) @member.name)

((identifier) @self.type (#eq? @self.type "__MODULE__"))
(dot left: (atom) @builtin)
(alias) @path
; Any other bare name is a variable.
[(call target: (identifier) @reference) (unary_operator operator: "@" operand: (identifier) @reference)
 (binary_operator operator: "|>" right: (identifier) @reference)
 (unary_operator operator: "&" operand: (binary_operator left: (identifier) @reference operator: "/"))]
