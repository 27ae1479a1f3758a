; An operation's own scope would hide its results from what follows, so only regions and functions are scopes.
[(source_file) (region)] @local.scope
(operation !results (symbol) (region)) @local.scope

(result (value) @local.definition.var)
(block label: (label) @local.definition)
(block_argument . (value) @local.definition.parameter)
(alias_definition name: (type_name) @local.definition.type)
(alias_definition name: (attribute_name) @local.definition.constant)

; func.func @f(%a: i32)
(operation
  (symbol)
  .
  (parentheses (value) @local.definition.parameter . (type_annotation)))

; scf.for %i = ... iter_args(%sum = ...)
(operation (value) @local.definition.parameter . "=")
(parentheses (value) @local.definition.parameter . "=")

[(value) (label) (type_name) (attribute_name)] @local.reference
