(block_mapping_pair key: (flow_node [(plain_scalar) (single_quote_scalar) (double_quote_scalar)] @name)) @key
(flow_pair key: (flow_node [(plain_scalar) (single_quote_scalar) (double_quote_scalar)] @name)) @key
[(block_sequence) (flow_sequence)] @list
(block_sequence_item (_ [(block_mapping) (flow_mapping)])) @item
(flow_sequence (flow_node (flow_mapping)) @item)
[(plain_scalar) (single_quote_scalar) (double_quote_scalar) (block_scalar) (alias) (tag)] @scalar
