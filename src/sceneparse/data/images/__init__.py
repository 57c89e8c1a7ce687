"""Image files and arrays in, RGB out."""
