[(region) (dictionary) (parentheses) (brackets) (parameters) (file_metadata)] @indent.begin

["}" ")" "]" ">" "#-}"] @indent.branch @indent.end

; A block's label lines up with the operation that owns the region.
(block label: (label) @indent.branch)

(comment) @indent.auto
