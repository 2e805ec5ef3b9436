(pair key: (_) @name) @key
(array) @list
(array (object) @item)
(pair value: [(string) (number) (true) (false) (null)] @scalar)
(array [(string) (number) (true) (false) (null)] @scalar)
