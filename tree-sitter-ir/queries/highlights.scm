; Where two patterns capture one node, the later wins.

(comment) @comment @spell

((comment) @keyword.directive @nospell
  (#match? @keyword.directive "^// *(-----|expected-[a-z]+|[A-Z][A-Z0-9_-]*([{]LITERAL[}])?:)"))

(identifier) @keyword
["attributes" "loc"] @keyword

(operation_name) @function.builtin
(symbol) @function
(label) @label
[(value) (result_index)] @variable

(block_argument . (value) @variable.parameter)

(operation
  (symbol)
  .
  (parentheses (value) @variable.parameter . (type_annotation)))

(scalar_type) @type.builtin
["tensor" "memref" "vector" "complex" "tuple"] @type.builtin
(type_name) @type

(attribute_name) @attribute
(builtin_attribute name: _ @attribute.builtin)
(builtin_attribute (parameters (parentheses (identifier) @variable)))
(builtin_attribute (parameters (brackets (identifier) @variable)))

((identifier) @keyword.operator
  (#any-of? @keyword.operator "mod" "floordiv" "ceildiv"))

(string) @string
[(number) (dimensions)] @number
(boolean) @boolean

(named_attribute name: _ @property)
(parameters (identifier) @property . "=")

[(operator) "=" "->"] @operator
["," ":" "::"] @punctuation.delimiter
["(" ")" "[" "]" "{" "}" "<" ">" "{-#" "#-}"] @punctuation.bracket
