// A grammar for MLIR that lists no ops: an operation is its results, its name, and a run of terms with balanced
// brackets. Where an operation ends, and whether `{` opens a region, takes look-ahead and is left to src/scanner.c.

const SUFFIX_ID = /[0-9]+|[a-zA-Z_$.-][a-zA-Z0-9_$.-]*/;
const STRING = /"([^"\\\n]|\\.)*"/;
const DIMENSIONS = /(([0-9]+|\?|\*|\[ *[0-9]+ *\])(x| +x +))+/;

const separated = (rule) => seq(rule, repeat(seq(",", rule)));
// A bracket that is still being typed ends with its statement, so that the rest of the file keeps its tree.
const closedBy = ($, bracket) => choice(bracket, $.unclosed);
const withParameters = ($, name) => prec.right(seq(field("name", name), optional($.parameters)));

module.exports = grammar({
  name: "ir",

  externals: ($) => [$._statement_start, $._statement_end, $._region_start, $.unclosed, $._error_recovery],
  extras: ($) => [/[\s\u00a0\ufeff]/, $.comment],
  word: ($) => $.identifier,
  supertypes: ($) => [$._type, $._attribute],

  rules: {
    source_file: ($) => repeat(choice($.operation, $.alias_definition, $.file_metadata)),

    alias_definition: ($) =>
      seq(
        $._statement_start,
        field("name", choice($.attribute_name, $.type_name)),
        "=",
        repeat1($._list_term),
        $._statement_end,
      ),

    file_metadata: ($) => seq("{-#", repeat($._list_term), "#-}"),

    operation: ($) =>
      seq(
        $._statement_start,
        optional(seq(field("results", $.result_list), "=")),
        field("name", alias(choice($.identifier, $.string), $.operation_name)),
        repeat(choice($._list_term, $.region, $._attributes_clause, ">")),
        $._statement_end,
      ),

    result_list: ($) => separated($.result),
    result: ($) => seq($.value, optional(seq(":", field("count", $.number)))),
    _attributes_clause: ($) => prec.right(seq("attributes", $._term)),

    region: ($) => seq(alias($._region_start, "{"), repeat($.operation), repeat($.block), closedBy($, "}")),
    block: ($) => seq(field("label", $.label), optional($.block_arguments), ":", repeat($.operation)),
    block_arguments: ($) => seq("(", optional(separated($.block_argument)), ")"),
    block_argument: ($) => seq($.value, repeat($._term)),

    _list_term: ($) => choice($._term, ","),
    _term: ($) =>
      choice(
        $._type,
        $._attribute,
        $.type_annotation,
        $.location,
        $.value,
        $.result_index,
        $.label,
        $.identifier,
        $.dimensions,
        $.parentheses,
        $.brackets,
        $.parameters,
        $.operator,
        "=",
        "->",
        "::",
      ),

    parentheses: ($) =>
      seq("(", repeat(choice($._list_term, $.region, alias($._comparison, $.operator))), closedBy($, ")")),
    brackets: ($) => seq("[", repeat(choice($._list_term, alias($._comparison, $.operator))), closedBy($, "]")),
    parameters: ($) => seq("<", repeat($._list_term), closedBy($, ">")),
    _comparison: () => choice(">=", "<=", ">"),

    type_annotation: ($) => prec.right(seq(":", optional(choice($._type, $.function_type, $.parentheses)))),
    function_type: ($) =>
      prec(1, seq(field("inputs", $.parentheses), "->", field("results", $._function_results))),
    _function_results: ($) => choice($._type, $.parentheses, $.parameters, $.identifier, $.value, $.label),

    _type: ($) => choice($.scalar_type, $.container_type, $.dialect_type),
    scalar_type: () => token(choice(/[su]?i[0-9]+/, /[bt]?f[0-9]+(E[0-9]+M[0-9A-Z]+)?/, "index", "none")),
    container_type: ($) =>
      prec.right(
        seq(
          choice("tensor", "memref", "vector", "complex", "tuple"),
          optional(seq("<", optional($._shape_field), repeat($._list_term), closedBy($, ">"))),
        ),
      ),
    _shape_field: ($) => field("shape", alias($._shape, $.dimensions)),
    // Outranks the hexadecimal number in `tensor<0xf32>`.
    _shape: () => token(prec(1, DIMENSIONS)),
    dimensions: () => DIMENSIONS,
    dialect_type: ($) => withParameters($, $.type_name),

    _attribute: ($) =>
      choice($.builtin_attribute, $.dialect_attribute, $.dictionary, $.symbol, $.string, $.number, $.boolean),
    builtin_attribute: ($) =>
      withParameters(
        $,
        choice("affine_map", "affine_set", "array", "dense", "dense_resource", "distinct", "sparse", "strided", "unit"),
      ),
    dialect_attribute: ($) => withParameters($, $.attribute_name),
    location: ($) => prec.right(seq("loc", optional($.parentheses))),

    // Custom syntax also puts plain lists in braces, as in `tensor<?xf32>{%size}`.
    dictionary: ($) => seq("{", separated(optional(choice($.named_attribute, $._unnamed_entry))), "}"),
    named_attribute: ($) => seq(field("name", choice($.identifier, $.string)), repeat($._term)),
    _unnamed_entry: ($) =>
      seq(
        choice(
          $.value,
          $.number,
          $.symbol,
          $.operator,
          $.dialect_type,
          $.dialect_attribute,
          $.dictionary,
          $.parentheses,
          $.brackets,
          $.parameters,
        ),
        repeat($._term),
      ),

    value: () => token(seq("%", SUFFIX_ID)),
    result_index: () => /#[0-9]+/,
    label: () => token(seq("^", SUFFIX_ID)),
    symbol: () => token(seq("@", choice(/[a-zA-Z0-9_$.]+/, STRING))),
    type_name: () => token(seq("!", SUFFIX_ID)),
    attribute_name: () => /#[a-zA-Z_$.][a-zA-Z0-9_$.-]*/,
    identifier: () => /[a-zA-Z_$][a-zA-Z0-9_$.]*/,
    string: () => STRING,
    number: () => /-?(0x[0-9a-fA-F]+|[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?)/,
    boolean: () => choice("true", "false"),
    operator: () => /[-+*?|&~\/;.']|\.\.\.|==|!=|=>|<- /,
    comment: () => /\/\/[^\n]*/,
  },
});
