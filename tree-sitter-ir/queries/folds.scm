[(region) (block) (dictionary) (alias_definition) (file_metadata)] @fold
