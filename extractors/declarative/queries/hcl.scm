(block (block_start) @body) @definition
(attribute . (identifier) @name) @definition
