"""What other software emits, read for its meaning. A page and its summary both need that."""
