(pair . [(bare_key) (quoted_key) (dotted_key)] @name) @key
(table [(bare_key) (quoted_key) (dotted_key)] @name) @key
(table_array_element [(bare_key) (quoted_key) (dotted_key)] @name) @item
(array) @list
(array (inline_table) @item)
[(string) (integer) (float) (boolean) (offset_date_time) (local_date_time) (local_date) (local_time)] @scalar
