(operation (symbol) . (parentheses) (region) @function.inner) @function.outer

(operation) @statement.outer
(operation results: (result_list) @assignment.lhs) @assignment.outer
[(region) (block)] @block.outer

(block_argument) @parameter.inner
(parentheses (value) @parameter.inner)
(named_attribute) @attribute.outer

(number) @number.inner
(comment) @comment.outer
