"""Reading a Jekyll site."""
