"""Reading a Hugo site."""
