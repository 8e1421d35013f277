"""The readers of each format. `data_source` chooses among them."""
