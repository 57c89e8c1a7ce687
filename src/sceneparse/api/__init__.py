"""One public call a file."""
