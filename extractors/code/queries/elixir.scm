; To this grammar every definition is a call. Each clause of a function is a symbol, as an overload is elsewhere.

((call target: (identifier) @_macro (arguments . [(alias) (dot)] @path) (do_block) @body) @definition.module
  (#eq? @_macro "defmodule"))
((call target: (identifier) @_macro (arguments . (alias) @path) (do_block) @body) @definition.interface
  (#eq? @_macro "defprotocol"))
; `defimpl Size, for: Map` makes the module `Size.Map`.
((call target: (identifier) @_macro (arguments . (alias) @owner (keywords . (pair value: (alias) @name))) (do_block) @body) @definition.module
  (#eq? @_macro "defimpl"))
((call target: (identifier) @_macro (arguments . (alias) @owner) (do_block) @body) @scope.module
  (#eq? @_macro "defimpl"))

; A name that is computed, as in `def unquote(name)(a)`.
((call target: (identifier) @ignore) (#eq? @ignore "unquote"))

((call target: (identifier) @_macro (arguments .
  [(identifier) @name
   (call target: (identifier) @name)
   (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")] @last)) @definition.function
  (#any-of? @_macro "def" "defp" "defdelegate" "defn" "defnp"))
((call target: (identifier) @_macro (arguments .
  [(identifier) @name
   (call target: (identifier) @name)
   (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")] @last)) @definition.macro
  (#any-of? @_macro "defmacro" "defmacrop" "defguard" "defguardp"))
((call target: (identifier) @_macro (arguments .
  [(binary_operator operator: _ @name) (binary_operator left: (binary_operator operator: _ @name) operator: "when")] @last)) @definition.function
  (#any-of? @_macro "def" "defp" "defmacro" "defmacrop") (#not-eq? @name "when"))
((call target: (identifier) @_macro (arguments . (string . (quoted_content) @name .)) @last (do_block)) @definition.function
  (#eq? @_macro "test"))

((unary_operator operator: "@" operand: (call target: (identifier) @_attribute (arguments
  (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::" right: (_) @value)))) @definition.type
  (#any-of? @_attribute "type" "typep" "opaque"))
((unary_operator operator: "@" @declared operand: (call target: (identifier) @_attribute (arguments
  [(binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::")
   (binary_operator left: (binary_operator left: (call target: (identifier) @name)) operator: "when")]))) @definition.function
  (#any-of? @_attribute "callback" "macrocallback"))
; An attribute that means nothing to the compiler or to ExUnit is a constant.
((unary_operator operator: "@" operand: (call target: (identifier) @name (arguments) @value)) @definition.constant
  (#not-match? @name "^((module|type|short)?doc|spec|typep?|opaque|(macro)?callback|optional_callbacks|impl|behaviour|derive|deprecated|compile|dialyzer|enforce_keys|external_resource|file|vsn|on_load|on_definition|(before|after)_compile|after_verify|(module|describe)?tag)$"))

((call target: (identifier) @_macro (arguments
  [(list (atom) @name @definition.field)
   (list (keywords (pair key: (keyword) @name value: (_) @value) @definition.field))
   (keywords (pair key: (keyword) @name value: (_) @value) @definition.field)]))
  (#any-of? @_macro "defstruct" "defexception"))
; The columns and associations of an Ecto schema.
((call target: (identifier) @_macro (arguments . (atom) @name) @last) @definition.field
  (#any-of? @_macro "field" "belongs_to" "has_one" "has_many" "many_to_many" "embeds_one" "embeds_many"))
