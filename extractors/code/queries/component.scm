; Vue's options API. Plain functions are methods already; these are debounced ones, and those given as `{ get, set }`
; or `{ handler }`.
((pair key: (property_identifier) @_option value: (object
  (pair key: [(property_identifier) (string)] @name value: [(call_expression) (object) (array) (string)] @value) @definition.method))
  (#any-of? @_option "methods" "computed" "watch"))
