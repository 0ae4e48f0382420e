"""Tables as people save them: read, answer every row, write."""
